"""Cooling a plan: ReCom steps and flips, accepted by how near they bring it to the rules' aims."""

from typing import NamedTuple

import numpy as np

from districtlens.arrays import Array, Floats, Ints, Mask
from districtlens.compiled import inlined, kernel, signed, subroutine, word
from districtlens.sampling.kernels.bounds import (
    AIM_LEAST,
    AIM_MOST,
    CUT_EDGES,
    DISTRICTS,
    KIND,
    ROW,
    SPLITS,
    figure,
    margin_of,
    to_cross,
)
from districtlens.sampling.kernels.contiguity import Search, can_leave
from districtlens.sampling.kernels.flips import keeps_balance, pick_crossing
from districtlens.sampling.kernels.ledger import Ledger, Problem, move
from districtlens.sampling.kernels.random import below, uniform
from districtlens.sampling.kernels.recombination import redraw_pair
from districtlens.sampling.kernels.trees import TreeSampler, swap_moved

TREES_PER_PAIR = 3
LEAST_PROMISE = 0.1  # the weight of a cut edge that could make no region whole
CROSSING = 0.005  # added for each district that is short of a share, however narrowly
# What a flip pays besides the energy: for each cut edge beyond those that ReCom left, so that flips
# neither fray lines nor smooth them; for scattering a region that should be whole; and for making
# two populations less equal while a rule on shares pulls at them.
TIDINESS, GATHERING, CENTRING = 0.4, 1.0, 0.2


class Stage(NamedTuple):
    """A sweep is one ReCom proposal for each district, and then flips if an aim is missed."""

    weights: Floats  # (sweeps, rules): the energy of missing an aim by 1
    flips: int  # proposals after such a sweep
    # Working space for flips.
    focus: Mask  # per district: whether they may change it
    lines: Ints  # (edges, 2): once each, every edge that they may cross, among some that they could
    flipped: Mask  # per unit: whether it has moved in this sweep


def new_stage(problem: Problem, weights: Floats, flips: int) -> Stage:
    focus, flipped = (np.zeros(n, np.bool_) for n in (problem.districts, len(problem.population)))
    return Stage(weights, flips, focus, np.zeros((len(problem.edges) + 1, 2), np.uint32), flipped)


@inlined
def miss(problem: Problem, ledger: Ledger, rule: int) -> float:
    """How far a plan is from a rule's aim. Districts count by the people that they lack."""
    found = figure(problem, ledger, rule)
    short, over = problem.bounds[rule, AIM_LEAST] - found, found - problem.bounds[rule, AIM_MOST]
    if short <= 0 and over <= 0:
        return 0.0
    if problem.bounds[rule, KIND] == DISTRICTS:
        count = int(short if short > 0 else -over)
        return to_cross(problem, ledger, rule, count) + CROSSING * abs(count)
    return float(max(short, over))


@inlined
def energy(problem: Problem, ledger: Ledger, weights: Floats) -> float:
    total = 0.0
    for rule in range(len(weights)):
        if weights[rule] > 0:
            total += weights[rule] * miss(problem, ledger, rule)
    return total


@kernel
def cool(
    problem: Problem, ledger: Ledger, trees: TreeSampler, search: Search, stage: Stage, rng: Array
) -> None:
    for sweep in range(len(stage.weights) if ledger.cut_edges[0] else 0):
        weights = stage.weights[sweep]
        now = energy(problem, ledger, weights)
        for _ in range(problem.districts):
            unit, across = _pick_seam(problem, ledger, weights, rng)
            a, b = signed(ledger.plan[unit]), signed(ledger.plan[across])
            moved = redraw_pair(problem, ledger, trees, unit, b, signed(TREES_PER_PAIR), rng)
            if moved > 0:
                then = energy(problem, ledger, weights)
                if _accepts(then - now, rng):
                    now = then
                else:
                    swap_moved(problem, ledger, trees.patch, moved, a, b)
        if now > 0 and stage.flips:
            _choose_focus(problem, ledger, weights, stage.focus)
            _flip(problem, ledger, search, stage, weights, rng)


@subroutine
def _pick_seam(problem: Problem, ledger: Ledger, weights: Floats, rng: Array) -> tuple[int, int]:
    """A cut edge. While too many regions are split, rather one through a region in few pieces."""
    column = _column_to_mend(problem, ledger, weights)
    while True:
        unit, across = pick_crossing(problem, ledger, rng)
        promise = 1.0
        if column >= 0:
            region, promise = problem.regions[column, unit], 0.0
            if region >= 0 and region == problem.regions[column, across]:
                promise = 1 / (ledger.region_districts[region] - 1)
        if uniform(rng) < max(promise, LEAST_PROMISE):
            return signed(unit), signed(across)


@inlined
def _column_to_mend(problem: Problem, ledger: Ledger, weights: Floats) -> int:
    """The first with too many splits. -1 if there is none, or an aim on people is missed too."""
    column = -1
    for rule in range(len(weights)):
        kind, row = problem.bounds[rule, KIND], int(problem.bounds[rule, ROW])
        if weights[rule] == 0 or kind == CUT_EDGES:
            continue
        if kind != SPLITS:
            if miss(problem, ledger, rule) > 0:
                return -1
        elif column < 0 and ledger.splits[row] > problem.bounds[rule, AIM_MOST]:
            column = row
    return column


@inlined
def _accepts(rise: float, rng: Array) -> bool:
    return rise <= 0 or (rise < 20 and uniform(rng) < np.exp(-rise))


@inlined
def _choose_focus(problem: Problem, ledger: Ledger, weights: Floats, focus: Mask) -> None:
    """While districts are short of a share, only the nearest ones. Otherwise all."""
    focus[:] = narrowed = False
    for rule in range(len(weights)):
        needed = problem.bounds[rule, AIM_LEAST]
        if problem.bounds[rule, KIND] == DISTRICTS and figure(problem, ledger, rule) < needed:
            for district in range(problem.districts):
                ahead, margin = 0, margin_of(problem, ledger, rule, district)
                for other in range(problem.districts):
                    ahead += problem.seats[other] * (
                        margin_of(problem, ledger, rule, other) > margin
                    )
                if ahead < needed and margin <= 0:
                    focus[district] = narrowed = True
    if not narrowed:
        focus[:] = True


@inlined
def _may_cross(ledger: Ledger, stage: Stage, unit: int, across: int) -> bool:
    a, b = ledger.plan[unit], ledger.plan[across]
    return bool((a != b) & (stage.focus[a] | stage.focus[b]))


@inlined
def _list_lines(problem: Problem, ledger: Ledger, stage: Stage) -> int:
    """Few of a large map's edges are cut, so a flip would be slow to find one among them all."""
    stage.flipped[:], listed = False, word(0)
    for edge in range(len(problem.edges)):
        unit, across = problem.edges[edge, 0], problem.edges[edge, 1]
        stage.lines[listed, 0], stage.lines[listed, 1] = unit, across
        listed += word(_may_cross(ledger, stage, unit, across))
    return int(signed(listed))


@inlined
def _list_around(problem: Problem, ledger: Ledger, stage: Stage, unit: int, listed: int) -> int:
    """Add the edges of a unit that is about to move, but for those that are listed already."""
    if not stage.flipped[unit]:
        stage.flipped[unit] = True
        for slot in range(problem.first[unit], problem.first[unit + 1]):
            beside = problem.neighbours[slot]
            if not (stage.flipped[beside] or _may_cross(ledger, stage, unit, beside)):
                stage.lines[listed, 0], stage.lines[listed, 1] = unit, beside
                listed += 1
    return listed


@subroutine
def _flip(
    problem: Problem, ledger: Ledger, search: Search, stage: Stage, weights: Floats, rng: Array
) -> None:
    now, pull, free_edges = energy(problem, ledger, weights), 0.0, ledger.cut_edges[0]
    for rule in range(len(weights)):
        # A district that is pressed against its population limit cannot trade one unit for another.
        if problem.bounds[rule, KIND] == DISTRICTS and miss(problem, ledger, rule) > 0:
            room = (problem.high[0] - problem.ideals[0]) / problem.seats[0]
            pull = max(pull, CENTRING * weights[rule] / problem.ideal / max(room, 1))
    listed = _list_lines(problem, ledger, stage)
    # In an area of separate parts, a district may have no neighbour.
    for _ in range(stage.flips if listed else 0):
        while True:
            half = word(below(rng, 2 * listed))
            line, end = half >> word(1), half & word(1)
            unit, across = stage.lines[line, end], stage.lines[line, end ^ word(1)]
            if _may_cross(ledger, stage, unit, across):
                break
        former, district = signed(ledger.plan[unit]), signed(ledger.plan[across])
        if not keeps_balance(problem, ledger, unit, district):
            continue
        cut_edges, people = max(ledger.cut_edges[0], free_edges), problem.population[unit]
        taker = (ledger.people[district] + people / 2) / problem.seats[district]
        giver = (ledger.people[former] - people / 2) / problem.seats[former]
        cost = pull * people * (taker - giver)
        cost += GATHERING * _scattering(problem, ledger, weights, unit, district)
        move(problem, ledger, unit, district)
        then = energy(problem, ledger, weights)
        cost += then - now + TIDINESS * (max(ledger.cut_edges[0], free_edges) - cut_edges)
        move(problem, ledger, unit, former)
        if _accepts(cost, rng) and can_leave(problem, ledger.plan, search, unit):
            listed = _list_around(problem, ledger, stage, unit, listed)
            move(problem, ledger, unit, district)
            now = then


@inlined
def _scattering(
    problem: Problem, ledger: Ledger, weights: Floats, unit: int, district: int
) -> float:
    """The rise in the square roots of its regions' pieces, in columns with too many splits."""
    total = 0.0
    for rule in range(len(weights)):
        if problem.bounds[rule, KIND] == SPLITS:
            column = int(problem.bounds[rule, ROW])
            region = problem.regions[column, unit]
            if region >= 0 and ledger.splits[column] > problem.bounds[rule, AIM_MOST]:
                left = ledger.region_units[region, ledger.plan[unit]]
                joined = ledger.region_units[region, district]
                rise = np.sqrt(joined + 1) - np.sqrt(joined) + np.sqrt(left - 1) - np.sqrt(left)
                total += weights[rule] * rise
    return total
