"""Random valid plans from nothing: cut districts one by one from spanning trees."""

import math
from collections.abc import Callable, Iterator
from typing import Any, Literal, Self

import numpy as np

from districtlens.arrays import Array, Ints
from districtlens.compiled import kernel, subroutine
from districtlens.errors import InputError
from districtlens.sampling.kernels.backtracking import any_unit, take_back
from districtlens.sampling.kernels.bounds import breach
from districtlens.sampling.kernels.ledger import Ledger, Problem, in_tolerance, new_ledger
from districtlens.sampling.kernels.parts import Parts, separate_parts
from districtlens.sampling.kernels.problem import describe_breach, with_units_last
from districtlens.sampling.kernels.random import numpy_generator
from districtlens.sampling.kernels.recombination import recombine
from districtlens.sampling.kernels.trees import (
    TreeSampler,
    assign_sides,
    choose_cut,
    find_cuts,
    new_tree_sampler,
    prepare_trees,
    swap_moved,
    window,
)
from districtlens.sampling.sampler import (
    UNKNOWN_LAW,
    Options,
    Pace,
    Recipe,
    Sampler,
    blank_plans,
    choice,
)

TREES_PER_DISTRICT = 60
MENDING_ATTEMPTS = 3
HUB_NEIGHBOURS = 40
GROUP_EFFORT = 100  # tree nodes for each unit of the map


class TreeOptions(Options):
    tree: Literal["uniform", "minimum"] | None = choice(
        None, "Spanning trees", {None: "Automatic", "uniform": "Uniform", "minimum": "Minimum"}
    )


class NoBalancedPlanError(InputError):
    """The population tolerance is too tight for the units."""

    def __init__(self, message: str, workable_tolerance: float | None = None) -> None:
        super().__init__(message)
        self.workable_tolerance = workable_tolerance


class RulesNotMetError(InputError):
    """Balanced plans exist, but none was found that obeys the other rules."""

    def __init__(self, message: str, nearest: Array | None = None) -> None:
        super().__init__(message)
        self.nearest = nearest

    @classmethod
    def near(cls, problem: Problem, ledger: Ledger) -> Self:
        return cls(
            "The search found no plan that obeys every rule, which does not prove that there is "
            f"none. The nearest {describe_breach(problem, ledger)}.",
            ledger.plan,
        )


def start(recipe: Recipe, rng: Array) -> Array:
    """A random plan that obeys every rule."""
    return advance(recipe, np.empty(0), np.arange(2), rng)[1]


def advance(recipe: Recipe, state: Array, stops: Ints, rng: Array) -> tuple[Array, Array]:
    """Every draw is independent of the last, so only the kept ones are made."""
    problem, plans = recipe.problem, blank_plans(recipe, stops)
    parts, tree_sampler = separate_parts(problem), new_tree_sampler(problem, recipe.minimum_trees)
    for plan in plans:
        plan[:] = mended(
            problem, lambda: balanced_plan(problem, parts, tree_sampler, rng), tree_sampler, rng
        )
    return plans, plans[-1]


def mended(
    problem: Problem, draw: Callable[[], Ledger], tree_sampler: TreeSampler, rng: Array
) -> Array:
    """Draw a balanced plan, and bring it within the other rules."""
    steps = min(2000 * problem.districts, 10**7 * problem.districts // len(problem.population))
    for _ in range(MENDING_ATTEMPTS):
        ledger = draw()
        if not describe_breach(problem, ledger) or _mend(problem, ledger, tree_sampler, steps, rng):
            return ledger.plan
    raise RulesNotMetError.near(problem, ledger)


def balanced_plan(
    problem: Problem, parts: Parts, tree_sampler: TreeSampler, rng: Array, patience: float = 1
) -> Ledger:
    """A random plan of connected districts in tolerance. It may break the other rules."""
    if parts.counts.min() > 0:
        for weighted, trees, effort in _ways(problem, tree_sampler):
            labels = _in_cutting_order(problem, parts, rng)
            ledger, allowed = new_ledger(problem, parts.undivided(labels)), int(patience * effort)
            if all(_split(weighted, ledger, trees, own, allowed, rng) for own in labels):
                return ledger
    raise NoBalancedPlanError(
        f"No balanced plan of {problem.districts} connected districts was found. Widen the "
        "population tolerance, or use smaller units."
    )


def plan_by_groups(
    problem: Problem, parts: Parts, tree_sampler: TreeSampler, rng: Array
) -> Ledger | None:
    """Like `balanced_plan`, but far sooner for many districts. None if it does not go smoothly.

    It first cuts an area for each group of districts, so that most trees are small.
    """
    labels, units = _in_cutting_order(problem, parts, rng), len(problem.population)
    ledger = new_ledger(problem, parts.undivided(labels))
    for own in labels:
        groups = np.array_split(own, math.isqrt(len(own)))
        share = ledger.people[own[0]] / problem.ideals[own].sum()
        low, high = problem.low.copy(), problem.high.copy()
        for group in groups:
            room = np.linalg.norm(high[group] - low[group]) / 3
            due = share * problem.ideals[group].sum()
            low[group[0]], high[group[0]] = due - room, due + room
        leaders = np.array([group[0] for group in groups])
        cuts = [(problem._replace(low=low, high=high), leaders), *((problem, g) for g in groups)]
        if not all(
            _split(each, ledger, tree_sampler, some, GROUP_EFFORT * units, rng)
            for each, some in cuts
        ):
            return None
    return ledger


def _in_cutting_order(problem: Problem, parts: Parts, rng: Array) -> list[Ints]:
    """Where sizes differ, at random: the districts cut first tend to lie at the edges."""
    if np.ptp(problem.seats) == 0:
        return parts.labels()
    chance = numpy_generator(rng)
    return [chance.permutation(own) for own in parts.labels()]


def _ways(
    problem: Problem, tree_sampler: TreeSampler
) -> Iterator[tuple[Problem, TreeSampler, int]]:
    """The trees to try in turn, and how many tree nodes to spend on each."""
    units, hubs = len(problem.population), np.diff(problem.first) > HUB_NEIGHBOURS
    size = units * problem.districts
    if hubs.any():
        # A tree gathers at a long river block, in branches that are all too small for a district.
        yield problem, tree_sampler, size + 2 * TREES_PER_DISTRICT * units  # about two setbacks
        problem, tree_sampler = with_units_last(problem, hubs), tree_sampler._replace(minimum=True)
    yield problem, tree_sampler, 20 * size + min(5000 * size, 6 * 10**7)


@kernel
def _split(
    problem: Problem,
    ledger: Ledger,
    tree_sampler: TreeSampler,
    labels: Ints,
    effort: int,
    rng: Array,
) -> bool:
    """Divide district `labels[0]` among all the labels, spending at most so many tree nodes."""
    rest, uncut, setbacks = labels[0], len(labels), 0
    while uncut > 1 and effort > 0:
        if cut_district(problem, ledger, tree_sampler, labels, uncut, rng):
            uncut -= 1
            effort -= tree_sampler.patch.size[0]
            continue
        effort -= TREES_PER_DISTRICT * tree_sampler.patch.size[0] + len(ledger.plan) // 16
        setbacks += 1
        uncut = take_back(problem, ledger, labels, uncut, setbacks, rng)
    return uncut == 1 and in_tolerance(problem, ledger, rest)


@subroutine
def cut_district(
    problem: Problem,
    ledger: Ledger,
    tree_sampler: TreeSampler,
    labels: Ints,
    uncut: int,
    rng: Array,
) -> bool:
    """Cut the last of the `uncut` first labels from the first, which has the people of all."""
    rest, new = labels[0], labels[uncut - 1]
    prepare_trees(problem, ledger.plan, tree_sampler, any_unit(ledger, rest, rng), rest)
    low, high = window(problem, ledger, labels, uncut)
    if not find_cuts(tree_sampler, low, high, TREES_PER_DISTRICT, rng):
        return False
    choose_cut(problem, tree_sampler.patch, low, high, rng)
    assign_sides(problem, ledger, tree_sampler.patch, new, rest)
    return True


@kernel
def _mend(
    problem: Problem, ledger: Ledger, tree_sampler: TreeSampler, steps: int, rng: Array
) -> bool:
    """Take only ReCom steps that lead no farther from the rules, until they all hold."""
    uniform_pairs: Any = np.bool_(False)  # a literal would compile ReCom a second time
    distance = breach(problem, ledger)
    while distance > 0 and steps > 0:
        a, b, moved = recombine(problem, ledger, tree_sampler, uniform_pairs, rng)
        if moved < 0:
            break
        if breach(problem, ledger) > distance:
            swap_moved(problem, ledger, tree_sampler.patch, moved, a, b)
        distance = breach(problem, ledger)
        steps -= 1
    return distance == 0


SAMPLER = Sampler(
    name="tree-split",
    title="Tree split",
    advice="Independent plans cut from spanning trees. It starts every chain.",
    start=start,
    advance=advance,
    pace=lambda recipe: Pace(1, 0, 1e-3 + 1e-7 * math.prod(recipe.size), 400, 1000),
    options=TreeOptions,
    favours_regions=True,
    unlike_districts=True,
    caveat=lambda _: UNKNOWN_LAW,
)
