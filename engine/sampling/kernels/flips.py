"""One flip: move a unit across a district line."""

from districtlens.arrays import Array
from districtlens.compiled import inlined, signed, word
from districtlens.sampling.kernels.bounds import breach
from districtlens.sampling.kernels.contiguity import Search, can_leave, note_move
from districtlens.sampling.kernels.ledger import Ledger, Problem, move
from districtlens.sampling.kernels.random import bits


@inlined
def pick_half_edge(problem: Problem, rng: Array) -> tuple[int, int]:
    """A uniform edge, in a uniform direction."""
    # The top 38 bits of one draw, scaled to twice the number of edges.
    half = (bits(rng) >> word(26)) * word(2 * len(problem.edges)) >> word(38)
    edge, end = half >> word(1), half & word(1)
    return problem.edges[edge, end], problem.edges[edge, end ^ word(1)]


@inlined
def pick_crossing(problem: Problem, ledger: Ledger, rng: Array) -> tuple[int, int]:
    """A uniform cut edge, in a uniform direction. The plan must have one."""
    while True:
        unit, across = pick_half_edge(problem, rng)
        if ledger.plan[unit] != ledger.plan[across]:
            return unit, across


@inlined
def is_first_contact(problem: Problem, plan: Array, unit: int, across: int) -> bool:
    """True for one cut edge of each (unit, district) pair, so that the pairs are equally likely."""
    slot = word(problem.first[unit])
    while plan[problem.neighbours[slot]] != plan[across]:
        slot += word(1)
    return bool(problem.neighbours[slot] == across)


@inlined
def room_left(problem: Problem, ledger: Ledger, unit: int, district: int) -> int:
    """The people to spare in the tighter of the two districts after a flip."""
    former = ledger.plan[unit]
    room = min(
        ledger.people[former] - problem.low[former],
        problem.high[district] - ledger.people[district],
    )
    return int(room - problem.population[unit])


@inlined
def keeps_balance(problem: Problem, ledger: Ledger, unit: int, district: int) -> bool:
    return room_left(problem, ledger, unit, district) >= 0


@inlined
def try_flip(problem: Problem, ledger: Ledger, search: Search, unit: int, district: int) -> bool:
    """Move the unit to a district beside it, unless that breaks contiguity or a further rule."""
    former = signed(ledger.plan[unit])
    if search.holds[unit] or not can_leave(problem, ledger.plan, search, unit):
        search.holds[unit] = max(search.holds[unit], ledger.units[former] > 1)
        return False
    move(problem, ledger, unit, district)
    if breach(problem, ledger) > 0:
        move(problem, ledger, unit, former)
        return False
    note_move(problem, ledger, search, unit, former)
    return True
