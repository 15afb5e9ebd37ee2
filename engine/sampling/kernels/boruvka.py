"""Minimum spanning trees under random weights, by Borůvka's rounds of contraction.

An edge weighs a uniform number in [0, 1] plus its surcharge. Unlike Kruskal's and Prim's methods,
this one needs no sorting and hardly branches.
"""

from typing import NamedTuple

import numpy as np

from districtlens.arrays import Array, Ints
from districtlens.compiled import inlined, signed, subroutine, word
from districtlens.sampling.kernels.ledger import Problem
from districtlens.sampling.kernels.patch import Patch
from districtlens.sampling.kernels.random import bits, churn

# A key is a weight in fixed point above an edge's number, so no two keys are equal.
EDGE_BITS = 24
WEIGHT_BITS = 30


class Contraction(NamedTuple):
    ends: Ints  # (edges of the patch, 2)
    base_key: Array  # per edge: its surcharge and its number
    edge_count: Ints  # one number
    live_ends: Ints  # the edges that still join two clusters
    live_key: Array
    lightest: Array  # per cluster: the key of its lightest edge
    cluster: Ints  # per cluster: what it joins, and then its number in the next round
    number: Ints
    latest: Ints  # per edge: the exclusive-or of the clusters at its ends
    degree: Ints  # per node, in the tree


def new_contraction(problem: Problem, patch: Patch) -> Contraction:
    edges, index = len(problem.edges) + 1, patch.order.dtype
    return Contraction(
        ends=np.zeros((edges, 2), index),
        base_key=np.zeros(edges, np.uint64),
        edge_count=np.zeros(1, np.int64),
        live_ends=np.zeros((edges, 2), index),
        live_key=np.zeros(edges, np.uint64),
        lightest=np.zeros(len(patch.order), np.uint64),
        cluster=patch.order.copy(),
        number=patch.order.copy(),
        latest=np.zeros(edges, index),
        degree=patch.order.copy(),
    )


@subroutine
def list_edges(problem: Problem, patch: Patch, work: Contraction) -> None:
    """Prepare a new patch."""
    count = word(0)
    for slot in range(word(patch.first[patch.size[0]])):
        node, beside = patch.owner[slot], patch.neighbours[slot]
        work.ends[count, 0], work.ends[count, 1] = node, beside
        surcharge = signed(problem.surcharge[patch.map_slot[slot]] * (1 << WEIGHT_BITS))
        work.base_key[count] = word(surcharge) << word(EDGE_BITS) | count
        count += word(beside > node)
    work.edge_count[0] = count


@subroutine
def draw_minimum_tree(patch: Patch, work: Contraction, rng: Array) -> None:
    clusters, edges = patch.size[0], work.edge_count[0]
    for node in range(clusters):
        work.degree[node] = patch.parent[node] = 0
    state = bits(rng)
    for edge in range(edges):
        state = churn(state)
        weight = state >> word(64 - WEIGHT_BITS) << word(EDGE_BITS)
        work.live_key[edge] = work.base_key[edge] + weight
        work.live_ends[edge, 0], work.live_ends[edge, 1] = work.ends[edge, 0], work.ends[edge, 1]
    while clusters > 1:
        _find_lightest(work, clusters, edges)
        _join(patch, work, clusters)
        clusters = _renumber(work, clusters)
        edges = _drop_inner_edges(work, edges)
    _peel_leaves(patch, work.degree)


@inlined
def _find_lightest(work: Contraction, clusters: int, edges: int) -> None:
    for cluster in range(clusters):
        work.lightest[cluster] = ~word(0)
    for edge in range(edges):
        a, b, key = work.live_ends[edge, 0], work.live_ends[edge, 1], work.live_key[edge]
        work.lightest[a] = min(work.lightest[a], key)
        work.lightest[b] = min(work.lightest[b], key)
        work.latest[key & word((1 << EDGE_BITS) - 1)] = a ^ b


@inlined
def _join(patch: Patch, work: Contraction, clusters: int) -> None:
    """Add each cluster's lightest edge to the tree; only once where two chose the same."""
    for cluster in range(clusters):
        edge = work.lightest[cluster] & word((1 << EDGE_BITS) - 1)
        other = work.latest[edge] ^ cluster
        joins = (work.lightest[other] != work.lightest[cluster]) | (cluster > other)
        work.cluster[cluster] = cluster + joins * (other - cluster)
        a, b = work.ends[edge, 0], work.ends[edge, 1]
        work.degree[a] += joins
        work.degree[b] += joins
        # Until the leaves are peeled, `parent` holds the exclusive-or of all tree neighbours.
        patch.parent[a] ^= b * joins
        patch.parent[b] ^= a * joins


@inlined
def _renumber(work: Contraction, clusters: int) -> int:
    count = 0
    for cluster in range(clusters):
        work.number[cluster] = count
        count += work.cluster[cluster] == cluster
    moved = 1
    while moved:
        moved = 0
        for cluster in range(clusters):
            near = work.cluster[work.cluster[cluster]]
            far = work.cluster[near]
            work.cluster[cluster] = far
            moved |= near ^ far
    for cluster in range(clusters):
        work.cluster[cluster] = work.number[work.cluster[cluster]]
    return count


@inlined
def _drop_inner_edges(work: Contraction, edges: int) -> int:
    live = word(0)
    for edge in range(edges):
        a, b = work.cluster[work.live_ends[edge, 0]], work.cluster[work.live_ends[edge, 1]]
        work.live_ends[live, 0], work.live_ends[live, 1] = a, b
        work.live_key[live] = work.live_key[edge]
        live += word(a != b)
    return int(signed(live))


@inlined
def _peel_leaves(patch: Patch, degree: Ints) -> None:
    """Root the tree: a leaf's one remaining neighbour is its parent."""
    size, queued = patch.size[0], word(0)
    for node in range(size):
        patch.order[queued] = node
        queued += word(degree[node] <= 1)
    for position in range(size - 1):
        leaf = patch.order[position]
        parent = patch.parent[leaf]
        patch.parent[parent] ^= leaf
        degree[parent] -= 1
        patch.order[queued] = parent
        queued += word(degree[parent] == 1)
