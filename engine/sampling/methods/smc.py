"""Sequential Monte Carlo (McCartan and Imai): split districts off one by one, and resample.

Each segment of a run is a batch with particles of its own. Plans of one batch share ancestors, and
plans of different batches share nothing, so errors are measured between batches.
"""

import numpy as np

from districtlens.arrays import Array, Ints
from districtlens.sampling.kernels.forest import new_woods
from districtlens.sampling.kernels.forest_moves import walk
from districtlens.sampling.kernels.ledger import new_ledger
from districtlens.sampling.kernels.scorecard import new_scorecard
from districtlens.sampling.methods.forest_recom import found_no_plan, on_forests, step_cost
from districtlens.sampling.particles import draw_batch
from districtlens.sampling.sampler import Pace, Recipe, blank_plans, number
from districtlens.sampling.score import Scored

BATCH = 50  # plans
BATCH_SECONDS, MOST_PARTICLES = 1.2, 2000  # they set the default number of particles
ATTEMPTS = 3


class SmcOptions(Scored):
    particles: int | None = number(
        None,
        "Particles in each batch",
        f"Partial plans behind every {BATCH} that are kept. More keep more diversity.",
        (1, 100_000, 500),
    )
    moves: int = number(
        80,
        "Sweeps of Forest ReCom for each plan",
        "They part plans with a common ancestor, and leave the distribution as it is.",
        (0, 10_000, 5),
    )


def _particle_cost(recipe: Recipe) -> float:
    units, districts = recipe.size
    return districts * (3e-6 + 4.5e-8 * units)


def particles_of(recipe: Recipe) -> int:
    affordable = int(round(BATCH_SECONDS / _particle_cost(recipe), -2))
    return SmcOptions.of(recipe.settings).particles or min(
        max(affordable, 2 * BATCH), MOST_PARTICLES
    )


def advance(recipe: Recipe, state: Array, stops: Ints, rng: Array) -> tuple[Array, Array]:
    """One batch. Its "state" is the record of its diversity, which the next does not read."""
    problem, plans = recipe.problem, blank_plans(recipe, stops)
    options, woods = SmcOptions.of(recipe.settings), new_woods(problem)
    size, kept = max(particles_of(recipe), len(plans)), max(BATCH, len(plans))
    batches = (draw_batch(recipe, woods, size, kept, rng) for _ in range(ATTEMPTS))
    if (batch := next(filter(None, batches), None)) is None:
        raise found_no_plan(recipe, rng)
    plans[:] = batch.plans[: len(plans)]
    ledger, moves = new_ledger(problem, plans[0]), np.array([0, options.moves * problem.districts])
    card, beta = new_scorecard(recipe, ledger), float(options.beta)
    for plan in plans if options.moves else ():
        walk(problem, ledger, card, woods, beta, plan, moves, plan[None], rng)
    return plans, batch.diversity


def _pace(recipe: Recipe) -> Pace:
    moves = SmcOptions.of(recipe.settings).moves * recipe.problem.districts
    cost = particles_of(recipe) * _particle_cost(recipe) / BATCH + moves * step_cost(recipe)
    return Pace(1, 0, cost, budget=60, least_budget=6 * BATCH)


def _describe(recipe: Recipe) -> list[str]:
    moves = SmcOptions.of(recipe.settings).moves
    then = f" Each kept plan then takes {moves:,} steps of Forest ReCom for every district."
    return [
        f"Plans come in independent batches. In each, districts are split off one by one from "
        f"{particles_of(recipe):,} partial plans (particles), which are weighted and resampled "
        f"after every split.{then * bool(moves)}"
    ]


SAMPLER = on_forests(
    name="smc",
    title="Sequential Monte Carlo",
    advice="The method of redist (SMC). It has the same distribution as Forest ReCom.",
    start=lambda *_: np.empty(0),
    advance=advance,
    pace=_pace,
    options=SmcOptions,
    batch=BATCH,
    settles_up_to=15,
    describe=_describe,
)
