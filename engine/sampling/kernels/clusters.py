"""Merging neighbouring clusters of units until as many are left as there are districts."""

from typing import NamedTuple

import numpy as np

from districtlens.arrays import Array, Floats, Ints
from districtlens.compiled import inlined, kernel, signed, subroutine
from districtlens.sampling.kernels.ledger import Problem
from districtlens.sampling.kernels.parts import Parts
from districtlens.sampling.kernels.random import below, uniform

# A random cluster joins its nearest neighbour, or a random one; or the smallest joins its smallest.
NEAREST, RANDOM, SMALLEST = range(3)


class Clusters(NamedTuple):
    """A cluster goes by the number of one of its units."""

    of_unit: Ints
    following: Ints  # per unit: the next in its cluster, round a ring
    units: Ints
    people: Ints
    sums: Floats  # of the centres of its units
    live: Ints
    part: Ints  # per unit
    spare: Ints  # per part: its clusters less its districts


def merged_plan(
    problem: Problem, parts: Parts, pieces: Ints, centres: Floats | None, rule: int, rng: Array
) -> Ints | None:
    """Neighbours with the same number in `pieces` start out together. None if too few are apart."""
    units = len(pieces)
    clusters = Clusters(
        np.arange(units),
        np.arange(units),
        np.ones(units, np.int64),
        problem.population.copy(),
        np.zeros((units, 2)) if centres is None else centres.copy(),
        np.arange(units),
        parts.of_unit,
        np.bincount(parts.of_unit) - parts.counts,
    )
    _merge_down(problem, clusters, pieces.astype(np.int64), rule, rng)
    if clusters.spare.any():
        return None
    return np.unique(clusters.of_unit, return_inverse=True)[1]


@kernel
def _merge_down(problem: Problem, clusters: Clusters, pieces: Ints, rule: int, rng: Array) -> None:
    for edge in range(len(problem.edges)):
        u, v = problem.edges[edge, 0], problem.edges[edge, 1]
        a, b = clusters.of_unit[u], clusters.of_unit[v]
        if a != b and pieces[u] == pieces[v]:
            smaller = a if clusters.units[a] < clusters.units[b] else b
            _absorb(clusters, smaller, a + b - smaller)
    count, live = 0, clusters.live
    for unit in range(len(pieces)):
        live[count] = unit
        count += clusters.of_unit[unit] == unit
    while count > 0:
        position = below(rng, count)
        for other in range(count if rule == SMALLEST else 0):
            if clusters.people[live[other]] < clusters.people[live[position]]:
                position = other
        cluster = live[position]
        count -= 1
        live[position] = live[count]
        if clusters.spare[clusters.part[cluster]] > 0:
            _absorb(clusters, cluster, _partner(problem, clusters, cluster, rule, rng))


@inlined
def _partner(problem: Problem, clusters: Clusters, cluster: int, rule: int, rng: Array) -> int:
    chosen, least, unit = cluster, np.inf, cluster
    for _ in range(clusters.units[cluster]):
        for slot in range(problem.first[unit], problem.first[unit + 1]):
            other = clusters.of_unit[problem.neighbours[slot]]
            if other == cluster:
                continue
            cost = uniform(rng) if rule == RANDOM else float(clusters.people[other])
            if rule == NEAREST:
                cost = 0.0
                for axis in range(2):
                    own = clusters.sums[cluster, axis] / clusters.units[cluster]
                    cost += (clusters.sums[other, axis] / clusters.units[other] - own) ** 2
            if chosen == cluster or cost < least:
                chosen, least = other, cost
        unit = signed(clusters.following[unit])
    return chosen


@subroutine
def _absorb(clusters: Clusters, cluster: int, into: int) -> None:
    unit, following = cluster, clusters.following
    for _ in range(clusters.units[cluster]):
        clusters.of_unit[unit] = into
        unit = following[unit]
    following[cluster], following[into] = following[into], following[cluster]
    clusters.units[into] += clusters.units[cluster]
    clusters.people[into] += clusters.people[cluster]
    for axis in range(2):
        clusters.sums[into, axis] += clusters.sums[cluster, axis]
    clusters.spare[clusters.part[cluster]] -= 1
