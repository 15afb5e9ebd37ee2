"""Kernels that let Python call the routines which otherwise only other kernels call."""

from engine.compiled import kernel, signed
from engine.sampling.contiguity import can_leave
from engine.sampling.ledger import UNLIMITED, move
from engine.sampling.trees import find_cuts, survey


@kernel
def draw_trees(problem, plan, forester, start, parents, rng):
    """Fill each row with every unit's parent in a tree of the district of unit `start`."""
    patch = forester.patch
    survey(problem, plan, forester, start, signed(plan[start]))
    for row in range(len(parents)):
        find_cuts(forester, 0, UNLIMITED, 1, rng)
        for position in range(patch.size[0] - 1):
            node = patch.order[position]
            parents[row, patch.unit[node]] = patch.unit[patch.parent[node]]


@kernel
def leavers(problem, plan, search, answers):
    for unit in range(len(plan)):
        answers[unit] = can_leave(problem, plan, search, unit)


@kernel
def make_moves(problem, ledger, units, districts):
    for turn in range(len(units)):
        move(problem, ledger, units[turn], districts[turn])
