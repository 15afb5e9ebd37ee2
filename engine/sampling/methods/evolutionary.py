"""An evolving pool of plans (after Liu, Cho and Wang). A lower score J is fitter.

The state is the whole pool. A step breeds one child, which replaces a parent that is no fitter.
Competing only with its parents keeps the pool from collapsing into copies of one plan.
"""

import math
from typing import Literal

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from districtlens.arrays import Array, Floats, Ints
from districtlens.data.inputs import Inputs
from districtlens.data.scope import Scope
from districtlens.errors import InputError
from districtlens.measures.tally import outer_perimeter
from districtlens.sampling import needs
from districtlens.sampling.kernels import balancing, clusters
from districtlens.sampling.kernels.ledger import Ledger, Problem, new_ledger
from districtlens.sampling.kernels.parts import Parts, separate_parts
from districtlens.sampling.kernels.problem import describe_breach
from districtlens.sampling.kernels.random import numpy_generator
from districtlens.sampling.kernels.scorecard import score_of
from districtlens.sampling.methods.assembly import assemble
from districtlens.sampling.sampler import (
    UNKNOWN_LAW,
    Options,
    Pace,
    Recipe,
    Sampler,
    blank_plans,
    choice,
    number,
)
from districtlens.sampling.score import FLIP_WEIGHTS
from districtlens.study.sampler_settings import SamplerSettings

LONGEST_CHAIN = 4  # of transfers in one mutation
MOST_POOL_CELLS = 10**8  # plans in the pool, times units


class PoolOptions(Options):
    pool: int = number(200, "Plans in the pool", "Each chain breeds its own pool.", (4, 1000, 50))
    seeding: Literal["anywhere", "border"] = choice(
        "anywhere", "Seed districts", {"anywhere": "Anywhere", "border": "On the outer border"}
    )
    crossover: float = number(
        0.1, "Share of children with two parents", "The rest are mutations.", (0, 1, 0.05)
    )
    threshold: float | None = number(
        None,
        "Keep plans with a score up to",
        "Blank keeps the pool's better half.",
        (0, 10**12, 10.0),
    )


def start(recipe: Recipe, rng: Array) -> Array:
    parts, size = separate_parts(recipe.problem), PoolOptions.of(recipe.settings).pool
    pool = [assemble(_seeded, recipe, parts, rng).plan for _ in range(size)]
    return np.array(pool, np.min_scalar_type(recipe.problem.districts))


def scores(recipe: Recipe, pool: Array) -> Floats:
    return np.array([score_of(recipe, new_ledger(recipe.problem, plan)) for plan in pool])


def advance(recipe: Recipe, state: Array, stops: Ints, rng: Array) -> tuple[Array, Array]:
    """The plan at a stop is a random one of those past the threshold."""
    problem, settings, plans = recipe.problem, recipe.settings, blank_plans(recipe, stops)
    options, pool, score = PoolOptions.of(settings), state.copy(), scores(recipe, state)
    parts, chance = separate_parts(problem), numpy_generator(rng)
    for plan, stop, length in zip(plans, stops[1:], np.diff(stops), strict=True):
        for _ in range(length):
            parent, mate = chance.choice(len(pool), 2, replace=False)
            if chance.random() < options.crossover:
                child = _crossed(problem, parts, pool[parent], pool[mate], rng)
                parent = parent if score[parent] > score[mate] else mate
            else:
                child = _mutated(problem, pool[parent], chance, rng)
            valid = child and not describe_breach(problem, child)
            if child and valid and (own := score_of(recipe, child)) <= score[parent]:
                pool[parent], score[parent] = child.plan, own
        threshold = np.median(score) if options.threshold is None else options.threshold
        if score.min() > threshold and stop > (settings.burn_in or 0):
            raise InputError(
                f"After {stop:,} steps no plan has a score of {threshold:,.6g} or less; the best "
                f"has {score.min():,.6g}. Raise the threshold, or the burn-in."
            )
        plan[:] = pool[chance.choice(np.flatnonzero(score <= max(threshold, score.min())))]
    return plans, pool


def _seeded(recipe: Recipe, parts: Parts, rng: Array) -> Ledger | None:
    """Districts spread at once from random seeds, at random speeds, and are then balanced."""
    problem, chance, units = recipe.problem, numpy_generator(rng), len(parts.of_unit)
    if (np.bincount(parts.of_unit) < parts.counts).any():
        return None
    order = chance.permutation(units)
    if (on_border := recipe.data.get("on_border")) is not None:
        order = order[np.argsort(~on_border[order], kind="stable")]
    seeds = np.concatenate(
        [order[parts.of_unit[order] == part][:count] for part, count in enumerate(parts.counts)]
    )
    # Crowded units are slow to cross, so the districts start out nearer to equal.
    crowding = 1 + np.sqrt(problem.population / problem.population.mean())[problem.neighbours]
    delays = crowding * (0.1 + chance.random(len(crowding)))
    layout = (delays, problem.neighbours.astype(np.int32), problem.first.astype(np.int32))
    graph = csr_array(layout, shape=(units, units))
    source = dijkstra(graph, indices=seeds, min_only=True, return_predecessors=True)[2]
    plan = np.unique(source, return_inverse=True)[1]
    return balancing.balanced(problem, plan, None, balancing.SMOOTHEST, rng)


def _mutated(
    problem: Problem, plan: Array, chance: np.random.Generator, rng: Array
) -> Ledger | None:
    """Pass a clump of units from one district to a neighbour, from that to the next, and so on."""
    left, right = plan[problem.edges[:, 0]], plan[problem.edges[:, 1]]
    cut = left != right
    givers, takers = np.append(left[cut], right[cut]), np.append(right[cut], left[cut])
    if not len(givers):
        return None
    chain = [chance.choice(givers)]
    for _ in range(chance.integers(1, LONGEST_CHAIN + 1)):
        chain.append(chance.choice(takers[givers == chain[-1]]))
    clump = chance.integers(1, 2 + int(np.sqrt(len(plan) / problem.districts)))
    route = np.repeat(np.column_stack([chain[:-1], chain[1:]]).astype(np.int64), clump, axis=0)
    return balancing.balanced(problem, plan, None, balancing.SMOOTHEST, rng, route)


def _crossed(
    problem: Problem, parts: Parts, mother: Array, father: Array, rng: Array
) -> Ledger | None:
    """Overlay two plans, merge the pieces back into districts, and repair the populations."""
    overlay = mother.astype(np.int64) * problem.districts + father
    plan = clusters.merged_plan(problem, parts, overlay, None, clusters.SMALLEST, rng)
    if plan is None:
        return None
    return balancing.balanced(problem, plan, None, balancing.SMOOTHEST, rng)


def _pace(recipe: Recipe) -> Pace:
    units, given = recipe.size[0], PoolOptions.of(recipe.settings)
    cost = 4e-4 + 1e-7 * units + 5e-8 * given.crossover * units**1.5
    return Pace(math.ceil(given.pool / 10), 25 * given.pool, cost, segment_scale=25)


def _needs(settings: SamplerSettings, inputs: Inputs, scope: Scope) -> dict[str, Array]:
    given, graph = PoolOptions.of(settings), scope.graph
    if given.pool * graph.units > MOST_POOL_CELLS:
        raise InputError(
            f"A pool of {given.pool:,} plans of {graph.units:,} units is too large to store. "
            f"Lower pool to {MOST_POOL_CELLS // graph.units:,} or less."
        )
    if given.seeding == "anywhere":
        return {}
    _, perimeter = needs.outlines(inputs, scope, "Seeding on the border", "seeding anywhere")
    return {"on_border": outer_perimeter(perimeter, graph.edges, graph.lengths) > 1e-3 * perimeter}


SAMPLER = Sampler(
    name="evolutionary",
    title="Evolutionary",
    advice="Breeds plans with a good score. Use it to follow Liu, Cho and Wang.",
    start=start,
    advance=advance,
    pace=_pace,
    options=PoolOptions,
    needs=_needs,
    weights=FLIP_WEIGHTS,
    needs_weights=True,
    settles=False,
    caveat=lambda _: UNKNOWN_LAW,
)
