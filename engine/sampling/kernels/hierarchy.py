"""Hierarchical spanning trees: uniform among those that hold each county together.

Such a tree is a tree of the counties, with any of the edges between two of them, and a tree within
each. They are independent, so Wilson's walks draw them in turn. With one county it is any tree.
Most trees cannot be cut, and that shows once the few counties that could hold a cut are drawn.
"""

from typing import NamedTuple

import numpy as np

from districtlens.arrays import Array, Ints
from districtlens.compiled import inlined, signed, subroutine, word
from districtlens.data.geography.graph import Graph
from districtlens.sampling.kernels.ledger import Problem
from districtlens.sampling.kernels.patch import Patch, merge, new_patch
from districtlens.sampling.kernels.random import bits, churn
from districtlens.sampling.kernels.wilson import Walks, lay_exits, new_walks


class Level(NamedTuple):
    """A graph to walk on, laid out like Graph's. Two nodes may share many edges."""

    first: Ints
    targets: Ints
    joined: Array  # per node: whether the tree has reached it
    taken: Ints  # per node: the slot that leads to its parent
    children: Ints  # per node


class Hierarchy(NamedTuple):
    """A patch in which each county is one piece, and the space to draw its trees in."""

    patch: Patch
    walks: Walks
    county: Ints  # per unit
    number: Ints  # per county: its piece, while the patch is laid out; otherwise -1
    piece: Ints  # per node
    pieces: Ints  # one number
    within: Level  # of members, without the edges that cross a border
    between: Level  # of pieces
    crossings: Ints  # per slot of `between`: the member that it leaves, the node it enters
    members: Ints  # the nodes, piece by piece
    first_member: Ints  # per piece
    people: Ints  # per piece
    # The tree of pieces:
    order: Ints  # each before its parent
    place: Ints  # per piece: where its nodes begin in the patch's order; or working space
    beneath: Ints  # per piece: the people in its subtree
    heaviest: Ints  # per piece: the most beneath any of its children


def connected_counties(problem: Problem) -> Ints:
    """Each unit's piece of the map, once it is cut along every border that has a strength."""
    units = len(problem.population)
    ends = np.column_stack(
        [np.repeat(np.arange(units), np.diff(problem.first)), problem.neighbours]
    )
    inner = ends[(problem.surcharge == 0) & (ends[:, 0] < ends[:, 1])]
    return Graph(units, inner, np.empty(0)).components().astype(np.int64)


def new_hierarchy(problem: Problem) -> Hierarchy:
    patch, county = new_patch(problem), connected_counties(problem)
    nodes, slots = len(county) + 1, len(problem.neighbours) + 1

    def level() -> Level:
        first, targets, taken = (np.zeros(size, np.uint32) for size in (nodes, slots, nodes))
        return Level(first, targets, np.zeros(nodes, np.bool_), taken, taken.copy())

    return Hierarchy(
        patch=patch,
        walks=new_walks(patch),
        county=county,
        number=np.full(county.max() + 1, -1, np.int64),
        piece=np.zeros(nodes, np.uint32),
        pieces=np.zeros(1, np.int64),
        within=level(),
        between=level(),
        crossings=np.zeros((slots, 2), np.uint32),
        members=np.zeros(nodes, np.uint32),
        first_member=np.zeros(nodes, np.uint32),
        people=np.zeros(nodes, np.int64),
        order=np.zeros(nodes, patch.order.dtype),
        place=np.zeros(nodes, np.uint32),
        beneath=np.zeros(nodes, np.int64),
        heaviest=np.zeros(nodes, np.int64),
    )


@subroutine
def prepare_hierarchy(
    problem: Problem, plan: Array, hierarchy: Hierarchy, start: int, other: int
) -> None:
    """Get ready to draw trees of the district of unit `start` together with district `other`."""
    patch, pieces = hierarchy.patch, 0
    merge(problem, plan, patch, start, other)
    for node in range(patch.size[0]):
        county = hierarchy.county[patch.unit[node]]
        if hierarchy.number[county] < 0:
            hierarchy.number[county] = pieces
            pieces += 1
        hierarchy.piece[node] = hierarchy.number[county]
    for node in range(patch.size[0]):
        hierarchy.number[hierarchy.county[patch.unit[node]]] = -1
    hierarchy.pieces[0] = pieces
    if pieces == 1:
        lay_exits(patch, hierarchy.walks)
    else:
        _list_members(patch, hierarchy)
        _lay_levels(patch, hierarchy)


@inlined
def _list_members(patch: Patch, hierarchy: Hierarchy) -> None:
    first, filled, piece = hierarchy.first_member, hierarchy.place, hierarchy.piece
    for each in range(hierarchy.pieces[0]):
        filled[each] = hierarchy.people[each] = 0
    for node in range(patch.size[0]):
        filled[piece[node]] += 1
        hierarchy.people[piece[node]] += patch.people[node]
    for each in range(hierarchy.pieces[0]):
        first[each + 1], filled[each] = first[each] + filled[each], first[each]
    for node in range(patch.size[0]):
        hierarchy.members[filled[piece[node]]] = node
        filled[piece[node]] += 1


@inlined
def _lay_levels(patch: Patch, hierarchy: Hierarchy) -> None:
    """`within` is laid out by a node's place among the members, and leads to such places."""
    within, between, piece, one = hierarchy.within, hierarchy.between, hierarchy.piece, word(1)
    inner, outer, place = word(0), word(0), hierarchy.place
    for position in range(patch.size[0]):
        place[hierarchy.members[position]] = position
    for position in range(patch.size[0]):
        node = word(hierarchy.members[position])
        own = piece[node]
        for slot in range(word(patch.first[node]), word(patch.first[node + one])):
            beside = patch.neighbours[slot]
            within.targets[inner], between.targets[outer] = place[beside], piece[beside]
            hierarchy.crossings[outer, 0], hierarchy.crossings[outer, 1] = position, beside
            stays = word(piece[beside] == own)
            inner, outer = inner + stays, outer + one - stays
        within.first[position + 1], between.first[word(own) + one] = inner, outer


@subroutine
def draw_between(hierarchy: Hierarchy, rng: Array) -> None:
    """Begin a tree of several pieces: join them, and hang each one's people from its parent."""
    patch, between, pieces = hierarchy.patch, hierarchy.between, hierarchy.pieces[0]
    for node in range(patch.size[0]):
        patch.beneath[node] = patch.people[node]
    for each in range(pieces):
        hierarchy.beneath[each], hierarchy.heaviest[each] = hierarchy.people[each], 0
    _draw_level(between, word(0), word(pieces), word(0), hierarchy.order, rng)
    placed = 0
    for each in hierarchy.order[:pieces]:
        hierarchy.place[each] = placed
        placed += hierarchy.first_member[each + 1] - hierarchy.first_member[each]
        if each:
            slot, people = between.taken[each], hierarchy.beneath[each]
            parent = between.targets[slot]
            patch.beneath[hierarchy.crossings[slot, 1]] += people
            hierarchy.beneath[parent] += people
            hierarchy.heaviest[parent] = max(hierarchy.heaviest[parent], people)


@subroutine
def draw_within(hierarchy: Hierarchy, piece: int, rng: Array) -> tuple[int, int]:
    """Fill in one piece's part of the patch's tree. Return the stretch of `order` that it takes."""
    patch, within, members = hierarchy.patch, hierarchy.within, hierarchy.members
    first, end = word(hierarchy.first_member[piece]), word(hierarchy.first_member[piece + 1])
    start = signed(hierarchy.place[piece])
    nodes = patch.order[start : start + signed(end - first)]
    # It is rooted where the tree of pieces leaves it. Piece 0 holds the root of all.
    root, beyond = hierarchy.crossings[hierarchy.between.taken[piece]]
    _draw_level(within, first, end, word(root) * word(piece > 0), nodes, rng)
    for height in range(len(nodes) - 1):
        node, parent = members[nodes[height]], members[within.targets[within.taken[nodes[height]]]]
        nodes[height], patch.parent[node] = node, parent
        patch.beneath[parent] += patch.beneath[node]
    nodes[-1] = members[nodes[-1]]
    patch.parent[nodes[-1]] = beyond
    return start, start + len(nodes)


@subroutine
def _draw_level(level: Level, first: int, end: int, root: int, order: Ints, rng: Array) -> None:
    """A uniform tree of the nodes in a range, which `order` then lists, each before its parent."""
    for node in range(first, end):
        level.joined[node], level.children[node] = node == root, 0
    state, half = bits(rng), word(32)
    for start in range(first, end):
        node = start
        while not level.joined[node]:
            state, slots = churn(state), word(level.first[node])
            degree = word(level.first[node + word(1)]) - slots
            slot = slots + ((state >> half) * degree >> half)
            level.taken[node] = slot
            node = word(level.targets[slot])
        node = start
        while not level.joined[node]:
            level.joined[node] = True
            node = word(level.targets[level.taken[node]])
            level.children[node] += 1
    listed = word(0)
    for node in range(first, end):
        order[listed] = node
        listed += word(level.children[node] == 0)
    for position in range(end - first - word(1)):
        parent = level.targets[level.taken[order[position]]]
        level.children[parent] -= 1
        order[listed] = parent
        listed += word(level.children[parent] == 0)
