"""A patch: the units of one or two districts, renumbered from 0, and a spanning tree of them."""

from typing import NamedTuple

import numpy as np

from districtlens.arrays import Array, Ints
from districtlens.compiled import inlined, subroutine, word
from districtlens.sampling.kernels.ledger import Problem


class Patch(NamedTuple):
    """Working space, made once and reused by every step. A node is a unit's number in the patch."""

    unit: Ints  # per node
    node: Ints  # per unit; 0 outside the patch, else the node + 1
    people: Ints  # per node
    first: Ints  # the patch's own adjacency, laid out like Graph's
    neighbours: Ints
    owner: Ints  # per entry of `neighbours`: the node whose neighbour it is
    map_slot: Ints  # and its place among the whole map's neighbours
    parent: Ints  # per node; the tree
    order: Ints  # every node, each before its parent; the root is last
    beneath: Ints  # per node: the people in its subtree
    side: Array  # per node: 1 if it is on the chosen side of the cut
    size: Ints  # one number


def new_patch(problem: Problem) -> Patch:
    room, slots = len(problem.population) + 1, len(problem.neighbours) + 1
    # Small node numbers keep a whole patch in the processor's fastest cache.
    index = np.uint16 if room < 2**16 - 1 else np.uint32
    return Patch(
        unit=np.zeros(room, np.uint32),
        node=np.zeros(room, index),
        people=np.zeros(room, np.int64),
        first=np.zeros(room, np.uint32),
        neighbours=np.zeros(slots, index),
        owner=np.zeros(slots, index),
        map_slot=np.zeros(slots, np.uint32),
        parent=np.zeros(room, index),
        order=np.zeros(room, index),
        beneath=np.zeros(room, np.int64),
        side=np.zeros(room, np.uint8),
        size=np.zeros(1, np.int64),
    )


@subroutine
def merge(problem: Problem, plan: Array, patch: Patch, start: int, other: int) -> None:
    """Make the patch all that `start` reaches within its own district and district `other`."""
    for node in range(patch.size[0]):
        patch.node[patch.unit[node]] = 0
    own = plan[start]
    patch.unit[0], patch.node[start] = start, 1
    node, size, found, numbered, one = word(0), word(1), word(0), word(0), word(1)
    # A ring of nodes at a time. Always write, and advance only when the write counts: a branch
    # here is a coin toss.
    while node < size:
        while node < size:
            unit = word(patch.unit[node])
            patch.people[node] = problem.population[unit]
            for slot in range(word(problem.first[unit]), word(problem.first[unit + one])):
                district = plan[problem.neighbours[slot]]
                patch.owner[found], patch.map_slot[found] = node, slot
                found += word((district == own) | (district == other))
            node += one
            patch.first[node] = found
        while numbered < found:
            beside = problem.neighbours[patch.map_slot[numbered]]
            number = word(patch.node[beside])
            unseen = word(number == 0)
            patch.unit[size] = beside
            size += unseen
            number |= size & -unseen
            patch.node[beside], patch.neighbours[numbered] = number, number - one
            numbered += one
    patch.size[0] = size


@inlined
def add_up(patch: Patch) -> int:
    """Fill `beneath` from the tree. Return the people in the whole patch."""
    size = patch.size[0]
    for node in range(size):
        patch.beneath[node] = patch.people[node]
    for position in range(size - 1):
        node = patch.order[position]
        patch.beneath[patch.parent[node]] += patch.beneath[node]
    return int(patch.beneath[patch.order[size - 1]])
