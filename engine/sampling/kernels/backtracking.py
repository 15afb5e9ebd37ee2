"""For methods that take districts one by one from what is left: undoing some of them."""

from districtlens.arrays import Array, Ints
from districtlens.compiled import inlined, signed, subroutine
from districtlens.sampling.kernels.ledger import Ledger, Problem, move
from districtlens.sampling.kernels.random import below


@inlined
def any_unit(ledger: Ledger, district: int, rng: Array) -> int:
    while True:
        unit = below(rng, len(ledger.plan))
        if ledger.plan[unit] == district:
            return unit


@subroutine
def dissolve(problem: Problem, ledger: Ledger, district: int, into: int) -> None:
    for unit in range(len(ledger.plan) if ledger.units[district] else 0):
        if ledger.plan[unit] == district:
            move(problem, ledger, unit, into)


@inlined
def take_back(
    problem: Problem, ledger: Ledger, labels: Ints, uncut: int, setbacks: int, rng: Array
) -> int:
    """Return some districts to `labels[0]` from beside it, more after many setbacks.

    The first `uncut` labels are those still to be used. Returns how many there are afterwards.
    """
    rest = labels[0]
    for _ in range(min(1 + below(rng, 1 + setbacks // 4), len(labels) - uncut)):
        position = 0
        while position < uncut:
            edge, end = below(rng, len(problem.edges)), below(rng, 2)
            if ledger.plan[problem.edges[edge, 1 - end]] == rest:
                position = _position(labels, signed(ledger.plan[problem.edges[edge, end]]))
        dissolve(problem, ledger, labels[position], rest)
        labels[position], labels[uncut] = labels[uncut], labels[position]
        uncut += 1
    return uncut


@inlined
def _position(labels: Ints, district: int) -> int:
    """-1 for a district of another area."""
    for position in range(len(labels)):
        if labels[position] == district:
            return position
    return -1
