"""Annealing and tempering: how much of the first plan is left at the end."""

import math
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from districtlens.arrays import Array
from districtlens.lessons.grids import Grid, Pause, Result, chain
from districtlens.sampling.kernels.random import generator
from districtlens.sampling.methods import annealing, metropolis, tempering

GRID = Grid(60, 6)
FRAMES, COOLING_FLIPS, RUNGS, ROUNDS = 20, 400_000, 6, 300
# A plan weighs 2 to the power of minus β times its cut edges, and β ends at 3.
SCORE: dict[str, Any] = {"weights": {"cut_edges": math.log(2)}, "beta": 3}


def overlap(plan: Array, other: Array) -> float:
    """The share of units in the same district, when the districts are best matched up."""
    shared = np.zeros((GRID.districts,) * 2)
    np.add.at(shared, (plan, other), 1)
    return float(shared[linear_sum_assignment(shared, maximize=True)].sum() / len(plan))


def anneal(pause: Pause, hot: int, seed: int) -> Result:
    recipe = GRID.recipe("annealing", hot_steps=hot, cooling_steps=COOLING_FLIPS, **SCORE)
    rng, cycle = generator(seed), annealing.cycle_of(recipe)
    plans = [annealing.SAMPLER.start(recipe, rng)]
    walker, heating = metropolis.Walker(recipe, plans[0]), FRAMES // 3
    steps = np.append(
        np.linspace(0, hot, heating, endpoint=False),
        np.linspace(hot, hot + COOLING_FLIPS + cycle.cold, FRAMES + 1 - heating),
    ).astype(np.int64)
    for frame in range(FRAMES):
        pause()
        plans.append(walker.walk(cycle, steps[frame : frame + 2], rng)[0])
    return {
        "plans": GRID.pictures(np.array(plans)),
        "starts": GRID.pictures(np.array([plans[0]] * len(plans))),
        "steps": steps,
        "beta": np.interp(steps, [hot, hot + COOLING_FLIPS], [0, cycle.beta]),
        "overlap": np.array([overlap(plan, plans[0]) for plan in plans]),
        "forgotten": _unrelated_overlap(plans[0], rng, pause),
    }


def temper(pause: Pause, hottest: float, seed: int) -> Result:
    recipe, rng = GRID.recipe("tempering", rungs=RUNGS, hottest=hottest, **SCORE), generator(seed)
    starts = tempering.start(recipe, rng)
    walkers = [metropolis.Walker(recipe, plan) for plan in starts]
    ladder, rungs, plans, origins = list(walkers), [], [], []
    rounds = tempering.rounds(recipe, ladder, rng)
    for number in range(ROUNDS + 1):
        rungs.append([ladder.index(walker) for walker in walkers])
        if number % (ROUNDS // FRAMES) == 0:
            pause()
            plans.append(ladder[0].ledger.plan.copy())
            origins.append(starts[walkers.index(ladder[0])])
        next(rounds)
    return {
        "plans": GRID.pictures(np.array(plans)),
        "starts": GRID.pictures(np.array(origins)),
        "steps": np.arange(FRAMES + 1)
        * (ROUNDS // FRAMES)
        * tempering.TemperingOptions().swap_every,
        "rungs": np.array(rungs).T,
        "overlap": np.array(list(map(overlap, plans, origins))),
        "forgotten": _unrelated_overlap(origins[-1], rng, pause),
    }


def _unrelated_overlap(start: Array, rng: Array, pause: Pause) -> Array:
    """What chance alone leaves: the mean overlap of ReCom plans long after that start."""
    plans = chain(GRID.recipe("recom"), start, 20, 50, rng, pause)
    return np.array(np.mean([overlap(plan, start) for plan in plans]))
