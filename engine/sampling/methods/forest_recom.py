"""Forest ReCom (Autry, Carter, Herschlag, Hunter and Mattingly): ReCom with an exact law."""

from dataclasses import replace
from functools import partial

import numpy as np

from districtlens.arrays import Array, Ints
from districtlens.errors import InputError
from districtlens.sampling.kernels.forest import new_woods
from districtlens.sampling.kernels.forest_moves import walk
from districtlens.sampling.kernels.ledger import new_ledger
from districtlens.sampling.kernels.problem import describe_breach
from districtlens.sampling.kernels.scorecard import new_scorecard
from districtlens.sampling.methods import starts
from districtlens.sampling.particles import draw_batch
from districtlens.sampling.sampler import Pace, Recipe, Sampler, blank_plans
from districtlens.sampling.score import GENTLE_WEIGHTS, Scored

FIRST_PARTICLES = (8, 64, 512)  # to try in turn for a first plan
MENDING_ROUNDS, MENDING_SWEEPS = 50, 40
PILOT_PLANS, PILOT_SWEEPS = 20, 10


def start(recipe: Recipe, rng: Array) -> Array:
    """With counties, the first plan too must be cut from hierarchical trees."""
    problem = recipe.problem
    if not problem.surcharge.any():
        return starts.start(recipe, rng)
    unruled = replace(recipe, problem=problem._replace(bounds=problem.bounds[:0]))
    batches = (draw_batch(unruled, new_woods(problem), size, 1, rng) for size in FIRST_PARTICLES)
    if batch := next(filter(None, batches), None):
        plan, stops = batch.plans[0], np.array([0, MENDING_SWEEPS * problem.districts])
        for _ in range(MENDING_ROUNDS):
            if not describe_breach(problem, new_ledger(problem, plan)):
                return np.asarray(plan)
            plan = advance(recipe, plan, stops, rng)[1]
    raise found_no_plan(recipe, rng)


def found_no_plan(recipe: Recipe, rng: Array) -> InputError:
    starts.start(recipe, rng)  # if that fails too, the rules are at fault, and it says which
    ignoring = ", ignore counties" * bool(recipe.problem.surcharge.any())
    return InputError(
        "Plans that obey the rules exist, but this method found none. Ease the tolerance or "
        f"another rule{ignoring}, or use cooled ReCom."
    )


def advance(recipe: Recipe, state: Array, stops: Ints, rng: Array) -> tuple[Array, Array]:
    problem, plans = recipe.problem, blank_plans(recipe, stops)
    ledger, beta = new_ledger(problem, state), float(Scored.of(recipe.settings).beta)
    card = new_scorecard(recipe, ledger)
    walk(problem, ledger, card, new_woods(problem), beta, ledger.plan, stops, plans, rng)
    return plans, ledger.plan


def step_cost(recipe: Recipe) -> float:
    units, districts = recipe.size
    return 2e-6 + 1.6e-7 * units / districts + 4e-9 * units


def _pace(recipe: Recipe) -> Pace:
    return Pace.of_chain(10 * max(recipe.problem.districts, 3), step_cost(recipe), 60, 500)


def _pilot(recipe: Recipe, rng: Array) -> Array:
    stops = np.arange(PILOT_PLANS + 1) * PILOT_SWEEPS * recipe.problem.districts
    return advance(recipe, start(recipe, rng), stops, rng)[0][PILOT_PLANS // 2 :]


# A sampler of the spanning-tree law, which keeps counties together by hierarchical trees.
on_forests = partial(
    Sampler,
    purpose="For cross-checks",
    weights=GENTLE_WEIGHTS,
    favours_regions=True,
    matches_counties=True,
    hierarchical=True,
    pilot=_pilot,
)

SAMPLER = on_forests(
    name="forest-recom",
    title="Forest ReCom",
    advice="The Duke group's chain. How likely each plan is can be stated, with counties too.",
    start=start,
    advance=advance,
    pace=_pace,
    options=Scored,
    settles_up_to=15,
)
