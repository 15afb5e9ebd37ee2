"""The nearest balanced plan: the one that moves the fewest people across district lines.

A linear program finds how many must cross each line. Each line is then moved evenly along its
length, sharing out the units that it comes to rest in, so the move favours no party or group.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linprog
from scipy.sparse.csgraph import dijkstra

from districtlens.arrays import Floats, Ints
from districtlens.data.scope import Scope
from districtlens.measures.scorer import Scorer


@dataclass(frozen=True, eq=False)
class Balanced:
    totals: Floats  # (districts, columns)
    moved: float  # as a share of the plan's people


def nearest_balanced(scorer: Scorer, scope: Scope, tolerance: float) -> Balanced | None:
    """None if no exchange between neighbouring districts can balance the plan."""
    held, columns = _holdings(scope), scorer.unit_columns
    totals, graph = scope.totals(scorer.inputs), scorer.inputs.geography.graph
    ends = scope.widen(scope.assignment)[graph.edges]
    ends = ends[(ends >= 0).all(axis=1) & (ends[:, 0] != ends[:, 1])]
    ends = ends[np.equal(*scope.homes[ends.T])]  # nobody crosses a fixed plan's line
    lines, edges = np.unique(np.vstack([ends, ends[:, ::-1]]), axis=0, return_counts=True)
    flows = _least_flows(totals[:, 0] / scorer.ideal, scope, lines, edges, tolerance)
    if flows is None:
        return None
    crossing, adjacency, left = flows > 1e-9, graph.matrix(), held.data.copy()
    for (giver, taker), flow in zip(lines[crossing], flows[crossing], strict=True):
        own = slice(*held.indptr[giver : giver + 2])
        units, theirs = held.indices[own], held.indices[slice(*held.indptr[taker : taker + 2])]
        depth = _depth(adjacency, units, theirs)
        given = left[own] * _shallowest(depth, left[own] * columns[units, 0], flow * scorer.ideal)
        left[own] -= given
        totals[giver] -= given @ columns[units]
        totals[taker] += given @ columns[units]
    return Balanced(totals, float(flows.sum() * scorer.ideal / totals[:, 0].sum()))


def _holdings(scope: Scope) -> Any:
    """(districts, all units): the fraction of each unit that each district holds."""
    plan, units = scope.plan, np.flatnonzero(scope.inside)
    cells = (np.ones(len(units)), (plan.assignment[units], units))
    if plan.portions:
        cells = (plan.portions.fraction, (plan.portions.district, plan.portions.unit))
    return sparse.csr_array(cells, (len(plan.labels), len(scope.inside)))[scope.districts]


def _least_flows(
    size: Floats, scope: Scope, lines: Ints, edges: Ints, tolerance: float
) -> Floats | None:
    """How many ideals cross each (giver, taker) line. Nobody moves twice."""
    if not len(lines):
        return None
    one = (np.ones(len(lines)), np.arange(len(lines)))
    gives, takes = (
        sparse.csr_array((one[0], (end, one[1])), (len(size), len(lines))) for end in lines.T
    )
    # A plan of a slightly different area may be off as a whole, which no move can mend.
    seats, home = scope.seats, np.unique(scope.homes, return_inverse=True)[1]
    mean = (np.bincount(home, size) / np.bincount(home, seats))[home]
    low, high = seats * np.minimum(1 - tolerance, mean), seats * np.maximum(1 + tolerance, mean)
    # Among equal moves, those over long lines shift them least. The last term settles ties.
    cost = 1 + 1e-3 / edges + 1e-5 * np.sin(one[1])
    limits = sparse.vstack([takes - gives, gives - takes, gives])
    solved = linprog(cost, limits, np.concatenate([high - size, size - low, size]))
    return solved.x if solved.success else None


def _depth(adjacency: Any, units: Ints, others: Ints) -> Floats:
    """How many borders lie between each of some units and the nearest of the others."""
    both = np.union1d(units, others)
    near = dijkstra(adjacency[both][:, both], indices=np.searchsorted(both, others), min_only=True)
    depth: Floats = near[np.searchsorted(both, units)]
    return depth


def _shallowest(depth: Floats, people: Floats, wanted: float) -> Floats:
    """The share of each unit to take: whole layers, and then the same share of all in the next."""
    layer = np.unique(depth, return_inverse=True)[1]
    holds = np.bincount(layer, people)
    still_wanted = wanted - (np.cumsum(holds) - holds)
    shares: Floats = np.clip(still_wanted / np.maximum(holds, 1e-9), 0, 1)[layer]
    return shares
