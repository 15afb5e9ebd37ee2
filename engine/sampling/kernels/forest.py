"""A plan as a forest, with a spanning tree for each district, and the chances of cutting to it.

A plan has as many forests as the product of its districts' tree counts. So a sampler that makes
all forests equally likely has the spanning-tree law, and never counts a tree.

With counties, every tree is hierarchical, and the plans are those that can be cut from one such
tree of the whole map: no ring of districts is joined by split counties. A *link* is a cut edge that
the whole tree can hold. Merging two districts at a link and cutting a new tree of them gives such a
plan again. Without counties, every cut edge is a link.
"""

from typing import NamedTuple

import numpy as np

from districtlens.arrays import Array, Ints
from districtlens.compiled import inlined, signed, subroutine, word
from districtlens.sampling.kernels.hierarchy import (
    Hierarchy,
    draw_between,
    draw_within,
    new_hierarchy,
)
from districtlens.sampling.kernels.ledger import Ledger, Problem
from districtlens.sampling.kernels.patch import Patch, add_up
from districtlens.sampling.kernels.random import below
from districtlens.sampling.kernels.trees import fits
from districtlens.sampling.kernels.wilson import draw_uniform_tree


class Forest(NamedTuple):
    parent: Ints  # per unit; a root is its own
    beneath: Ints  # per unit: the people in its subtree


class Woods(NamedTuple):
    hierarchy: Hierarchy
    standing: Forest  # of the whole plan
    fresh: Forest  # of the patch that was last cut
    links: Ints  # edges; `find_links` says how many
    cluster: Ints  # per district: those joined by split counties have the same


def new_woods(problem: Problem) -> Woods:
    units = len(problem.population)
    standing, fresh = (Forest(np.zeros(units, np.uint32), np.zeros(units, np.int64)) for _ in "ab")
    links = np.zeros(len(problem.edges) + 1, np.uint32)
    return Woods(
        new_hierarchy(problem), standing, fresh, links, np.zeros(problem.districts, np.int64)
    )


@subroutine
def find_links(problem: Problem, plan: Array, woods: Woods) -> int:
    edges, county, links, cluster = (
        problem.edges,
        woods.hierarchy.county,
        woods.links,
        woods.cluster,
    )
    cut = 0
    for edge in range(len(edges)):
        links[word(cut)] = edge
        cut += plan[edges[edge, 0]] != plan[edges[edge, 1]]
    for district in range(len(cluster)):
        cluster[district] = district
    for position in range(cut):
        u, v = edges[links[position], 0], edges[links[position], 1]
        a, b = cluster[plan[u]], cluster[plan[v]]
        if (county[u] == county[v]) & (a != b):
            for district in range(len(cluster)):
                cluster[district] = a if cluster[district] == b else cluster[district]
    count = 0
    for position in range(cut):
        u, v = edges[links[position], 0], edges[links[position], 1]
        links[word(count)] = links[position]
        count += (county[u] == county[v]) | (cluster[plan[u]] != cluster[plan[v]])
    return count


@inlined
def _ways(people: int, total: int, low: int, high: int) -> int:
    """How many of an edge's two sides fit the window."""
    return int(signed(fits(people, low, high)) + signed(fits(total - people, low, high)))


@subroutine
def grow(hierarchy: Hierarchy, low: int, high: int, rng: Array) -> int:
    """Draw one tree of the patch. Count the ways to cut off a side that fits the window.

    A tree with none may be left unfinished.
    """
    patch, pieces = hierarchy.patch, hierarchy.pieces[0]
    if low > high:
        return 0
    if pieces == 1:
        draw_uniform_tree(patch, hierarchy.walks, rng)
        return _count_ways(patch, patch.order[: patch.size[0] - 1], add_up(patch), low, high)
    draw_between(hierarchy, rng)
    ways, total = 0, hierarchy.beneath[0]
    for likely in (True, False):
        for piece in range(pieces if likely or ways else 0):
            if _could_be_cut(hierarchy, piece, low, high) == likely:
                start, end = draw_within(hierarchy, piece, rng)
                ways += _count_ways(
                    patch, patch.order[start : end - (piece == 0)], total, low, high
                )
    return ways


@inlined
def _could_be_cut(hierarchy: Hierarchy, piece: int, low: int, high: int) -> bool:
    """Beneath one of its nodes lies its heaviest child's subtree, or none of that."""
    most, heaviest = hierarchy.beneath[piece], hierarchy.heaviest[piece]
    total, could = hierarchy.beneath[0], False
    for least, limit in ((low, high), (total - high, total - low)):
        could |= (least <= most - heaviest) | ((least <= most) & (heaviest <= limit))
    return could


@inlined
def _count_ways(patch: Patch, nodes: Ints, total: int, low: int, high: int) -> int:
    ways = 0
    for position in range(len(nodes)):
        ways += _ways(patch.beneath[nodes[position]], total, low, high)
    return ways


@subroutine
def record(patch: Patch, forest: Forest) -> None:
    """Copy the patch's tree into a forest."""
    root = patch.order[patch.size[0] - 1]
    patch.parent[root] = root
    for node in range(patch.size[0]):
        forest.parent[patch.unit[node]] = patch.unit[patch.parent[node]]
        forest.beneath[patch.unit[node]] = patch.beneath[node]


@subroutine
def cut(woods: Woods, ways: int, low: int, high: int, rng: Array) -> None:
    """Cut the tree in a uniform one of those ways. Mark the side that fits, and fill `fresh`."""
    patch, fresh = woods.hierarchy.patch, woods.fresh
    size = patch.size[0]
    root = patch.order[size - 1]
    left, position = below(rng, ways), -1
    while left >= 0:
        position += 1
        left -= _ways(patch.beneath[patch.order[position]], patch.beneath[root], low, high)
    top = patch.order[position]
    patch.side[root] = left == -2 or not fits(patch.beneath[top], low, high)
    for height in range(size - 1):
        node = patch.order[word(size - 2 - height)]
        patch.side[node] = patch.side[patch.parent[node]] ^ (node == top)
    record(patch, fresh)
    unit = patch.unit[top]
    while fresh.parent[unit] != unit:
        unit = fresh.parent[unit]
        fresh.beneath[unit] -= patch.beneath[top]
    fresh.parent[patch.unit[top]] = patch.unit[top]


@subroutine
def chance_of_cut(
    problem: Problem,
    ledger: Ledger,
    woods: Woods,
    forest: Forest,
    links: int,
    pair: tuple[int, int],
    window: tuple[int, int],
) -> float:
    """Join the patch's two trees at a uniform link. This is the chance that `cut` parts them there.

    Times the number of their links, it is the effective boundary of Autry et al.
    """
    (a, b), (low, high), patch, plan = pair, window, woods.hierarchy.patch, ledger.plan
    total = ledger.people[a] + ledger.people[b]
    at_the_roots = _ways(ledger.people[a], total, low, high)
    for node in range(patch.size[0]):
        unit = patch.unit[node]
        at_the_roots += (forest.parent[unit] != unit) * _ways(
            forest.beneath[unit], total, low, high
        )
    chances, seam = 0.0, 0
    for position in range(links):
        edge = woods.links[position]
        here, there = plan[problem.edges[edge, 0]], plan[problem.edges[edge, 1]]
        if ((here == a) & (there == b)) | ((here == b) & (there == a)):
            ways = at_the_roots
            for end in range(2):
                # Between the link and the root, an edge cuts off the other side of its own tree.
                at = word(problem.edges[edge, end])
                own = ledger.people[plan[at]]
                while forest.parent[at] != at:
                    ways += _ways(own - forest.beneath[at], total, low, high)
                    ways -= _ways(forest.beneath[at], total, low, high)
                    at = word(forest.parent[at])
            chances += 1 / ways
            seam += 1
    return chances / seam
