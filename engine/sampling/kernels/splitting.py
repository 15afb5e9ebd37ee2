"""One stage of sequential Monte Carlo: split one more district off each of many partial plans.

A partial plan is some districts and a connected rest. Its target weight is its number of forests,
times exp(−energy). A child is proposed with probability s·c over the number of trees of its
parent's rest, where s links join the new district to the new rest and c is their `chance_of_cut`.

The same partial plan is reached by many orders of splitting, and some plans by more than others.
So each order is given a share of the target, and the shares add up to 1: the last district is the
one across a uniform link of the rest, which has S of them. That share is s/S, and the child's
weight is 1/(S·c) × exp(−Δenergy). In a finished plan any district may have been the rest, so there
S counts all the links.
"""

from typing import NamedTuple

import numpy as np

from districtlens.arrays import Array, Floats, Ints, Mask
from districtlens.compiled import inlined, kernel, signed
from districtlens.sampling.kernels.bounds import CUT_EDGES, KIND, MOST, SPLITS, breach, figure
from districtlens.sampling.kernels.forest import Woods, chance_of_cut, cut, find_links, grow
from districtlens.sampling.kernels.hierarchy import prepare_hierarchy
from districtlens.sampling.kernels.ledger import Ledger, Problem, adopt, keep
from districtlens.sampling.kernels.scorecard import Scorecard, catch_up, score
from districtlens.sampling.kernels.trees import assign_sides, swap_moved, window

# Every tree that can be cut gives a child. Trying until one can would favour awkward parents.
TREES_PER_PICK = 2


class Particles(NamedTuple):
    plans: Array
    energy: Floats
    log_weight: Floats
    parent: Ints


class SplitStage(NamedTuple):
    labels: Ints  # of one separate part; the first is the rest
    uncut: int  # how many of them the rest still holds
    counted: Mask  # per district: whether its links are among the S
    last: bool
    beta: float


@kernel
def split_off(
    problem: Problem,
    ledger: Ledger,
    card: Scorecard,
    woods: Woods,
    stage: SplitStage,
    parents: Particles,
    picks: Ints,
    children: Particles,
    made: int,
    rng: Array,
) -> tuple[int, int]:
    """Add to the `made` children until picks or room run out. Return them, and the trees drawn."""
    plan, patch, trees = ledger.plan, woods.hierarchy.patch, 0
    rest, new = stage.labels[0], stage.labels[stage.uncut - 1]
    for parent in picks:
        adopt(problem, ledger, parents.plans[parent])
        prepare_hierarchy(problem, plan, woods.hierarchy, _first_unit(plan, rest), rest)
        low, high = limits = window(problem, ledger, stage.labels, stage.uncut)
        for _ in range(TREES_PER_PICK):
            if made == len(children.plans):
                return made, trees
            ways = grow(woods.hierarchy, low, high, rng)
            trees += 1
            if ways == 0:
                continue
            cut(woods, ways, low, high, rng)
            moved = assign_sides(problem, ledger, patch, new, rest)
            energy = _energy(problem, ledger, card, stage)
            if energy < np.inf:
                links = find_links(problem, plan, woods)
                odds = chance_of_cut(
                    problem, ledger, woods, woods.fresh, links, (rest, new), limits
                )
                odds *= _count_links(problem, plan, woods.links, links, stage.counted)
                children.log_weight[made] = parents.energy[parent] - energy - np.log(odds)
                children.energy[made], children.parent[made] = energy, parent
                keep(ledger, children.plans[made])
                made += 1
            swap_moved(problem, ledger, patch, moved, new, rest)
    return made, trees


@inlined
def _first_unit(plan: Array, district: int) -> int:
    unit = 0
    while plan[unit] != district:
        unit += 1
    return int(signed(unit))


@inlined
def _count_links(problem: Problem, plan: Array, links: Ints, count: int, counted: Mask) -> int:
    found = 0
    for position in range(count):
        u, v = problem.edges[links[position], 0], problem.edges[links[position], 1]
        found += counted[plan[u]] | counted[plan[v]]
    return found


@inlined
def _energy(problem: Problem, ledger: Ledger, card: Scorecard, stage: SplitStage) -> float:
    """βJ for a finished plan, and infinite in breach of a rule. Before that, a forecast of it.

    Each forecast is divided out at the next stage, so it changes the waste but not the law.
    """
    if stage.last:
        catch_up(problem, ledger, card)
        return np.inf if breach(problem, ledger) > 0 else stage.beta * score(problem, ledger, card)
    for rule in range(len(problem.bounds)):
        kind = problem.bounds[rule, KIND]
        only_grows = (kind == CUT_EDGES) | (kind == SPLITS)
        if only_grows and figure(problem, ledger, rule) > problem.bounds[rule, MOST]:
            return np.inf
    so_far = card.objective.cut_edges * ledger.cut_edges[0]
    for column in range(len(ledger.splits)):
        so_far += card.objective.splits[column] * ledger.splits[column]
    # The rest's excess must be shared out as a sum of deviations, each uniform in the tolerance.
    rest, left = stage.labels[0], stage.uncut - 1
    variance = left * (problem.high[rest] - problem.low[rest] + 1.0) ** 2 / 12
    excess = ledger.people[rest] - left * problem.ideal
    return float(stage.beta * so_far + (left > 1) * excess**2 / (2 * variance))
