"""Flip: move one unit across a district line (DeFord, Duchin and Solomon, Algorithms 1 and 2)."""

import math

from districtlens.arrays import Array, Ints
from districtlens.compiled import inlined, kernel, signed
from districtlens.errors import InputError
from districtlens.sampling.kernels.contiguity import Search, new_search
from districtlens.sampling.kernels.flips import (
    is_first_contact,
    pick_half_edge,
    room_left,
    try_flip,
)
from districtlens.sampling.kernels.ledger import Ledger, Problem, keep, new_ledger
from districtlens.sampling.methods import starts
from districtlens.sampling.sampler import Pace, Recipe, blank_plans

# A plan with a single valid flip is wrongly called stuck with probability e to the minus this.
PATIENCE = 40
FLIP_COST = 2e-7
MIXES_BADLY = (
    "Flip moves one unit at a time and mixes badly: its plans stay near their start and grow "
    "tendrils. Prefer ReCom for any finding."
)


def advance(recipe: Recipe, state: Array, stops: Ints, rng: Array) -> tuple[Array, Array]:
    problem, plans = recipe.problem, blank_plans(recipe, stops)
    ledger = new_ledger(problem, state)
    if not _run(problem, ledger, new_search(problem), stops, plans, rng):
        raise InputError(
            "Flip is stuck: no single unit can change district without breaking a rule. Widen the "
            "population tolerance, or use ReCom."
        )
    return plans, ledger.plan


@kernel
def _run(
    problem: Problem, ledger: Ledger, search: Search, stops: Ints, plans: Array, rng: Array
) -> bool:
    for row in range(len(plans)):
        for _ in range(stops[row + 1] - stops[row]):
            if not _step(problem, ledger, search, rng):
                return False
        keep(ledger, plans[row])
    return True


@inlined
def _step(problem: Problem, ledger: Ledger, search: Search, rng: Array) -> bool:
    crossings = PATIENCE * 2 * ledger.cut_edges[0]
    while crossings > 0:
        unit, across = pick_half_edge(problem, rng)
        district = signed(ledger.plan[across])
        crosses = signed(district != ledger.plan[unit])
        crossings -= crosses
        # Most proposals fail on one of these three, and one branch on them all is seldom missed.
        if (
            (crosses - 1) | room_left(problem, ledger, unit, district) | -search.holds[unit] >= 0
            and is_first_contact(problem, ledger.plan, unit, across)
            and try_flip(problem, ledger, search, unit, district)
        ):
            return True
    return False


def _pace(recipe: Recipe) -> Pace:
    units, districts = recipe.size
    # With two districts, Flip alternates between two halves of all plans.
    return Pace.of_chain(
        2 * units + 1, FLIP_COST + 4e-8 * math.sqrt(units), periodic=districts == 2
    )


SAMPLER = starts.chain(
    name="flip",
    title="Flip",
    advice="The classic one-unit walk. Use it to see why ReCom replaced it.",
    advance=advance,
    pace=_pace,
    settles=False,
    caveat=lambda _: MIXES_BADLY,
)
