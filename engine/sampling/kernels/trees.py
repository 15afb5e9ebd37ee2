"""Splitting a patch by cutting one edge of a random spanning tree."""

from typing import NamedTuple

from districtlens.arrays import Array, Ints
from districtlens.compiled import inlined, subroutine, word
from districtlens.sampling.kernels.boruvka import (
    Contraction,
    draw_minimum_tree,
    list_edges,
    new_contraction,
)
from districtlens.sampling.kernels.ledger import Ledger, Problem, move
from districtlens.sampling.kernels.patch import Patch, add_up, merge, new_patch
from districtlens.sampling.kernels.random import below
from districtlens.sampling.kernels.wilson import Walks, draw_uniform_tree, lay_exits, new_walks


class TreeSampler(NamedTuple):
    """The kind of tree to draw, and the space to draw it in."""

    minimum: bool
    patch: Patch
    walks: Walks
    contraction: Contraction


def new_tree_sampler(problem: Problem, minimum: bool) -> TreeSampler:
    patch = new_patch(problem)
    return TreeSampler(minimum, patch, new_walks(patch), new_contraction(problem, patch))


@subroutine
def prepare_trees(
    problem: Problem, plan: Array, tree_sampler: TreeSampler, start: int, other: int
) -> None:
    """Get ready to draw trees of the district of unit `start` together with district `other`."""
    merge(problem, plan, tree_sampler.patch, start, other)
    if tree_sampler.minimum:
        list_edges(problem, tree_sampler.patch, tree_sampler.contraction)
    else:
        lay_exits(tree_sampler.patch, tree_sampler.walks)


@inlined
def pair_window(problem: Problem, ledger: Ledger, a: int, b: int) -> tuple[int, int]:
    """The populations that district `a` may take, leaving enough and not too many for `b`."""
    people = ledger.people[a] + ledger.people[b]
    return (
        max(problem.low[a], people - problem.high[b]),
        min(problem.high[a], people - problem.low[b]),
    )


@inlined
def window(problem: Problem, ledger: Ledger, labels: Ints, uncut: int) -> tuple[int, int]:
    """The same for the last of the `uncut` first labels, whose people are all in the first."""
    least = most = ledger.people[labels[0]]
    for position in range(uncut - 1):
        least -= problem.high[labels[position]]
        most -= problem.low[labels[position]]
    new = labels[uncut - 1]
    return max(problem.low[new], least), min(problem.high[new], most)


@subroutine
def find_cuts(tree_sampler: TreeSampler, low: int, high: int, trees: int, rng: Array) -> int:
    """Draw up to so many trees, until one has edges with a side in the window. Count them."""
    patch = tree_sampler.patch
    for _ in range(trees if low <= high else 0):
        if tree_sampler.minimum:
            draw_minimum_tree(patch, tree_sampler.contraction, rng)
        else:
            draw_uniform_tree(patch, tree_sampler.walks, rng)
        cuts = _count_cuts(patch, low, high)
        if cuts:
            return cuts
    return 0


@inlined
def fits(people: int, low: int, high: int) -> bool:
    return bool(word(people - low) <= word(high - low))


@inlined
def _count_cuts(patch: Patch, low: int, high: int) -> int:
    total, cuts = add_up(patch), 0
    for node in range(patch.size[0]):
        people = patch.beneath[node]
        cuts += fits(people, low, high) | fits(total - people, low, high)
    return cuts - (fits(total, low, high) | fits(0, low, high))  # the root has no edge above it


@inlined
def _surcharge(problem: Problem, patch: Patch, node: int) -> float:
    unit, parent = patch.unit[node], patch.unit[patch.parent[node]]
    slot = word(problem.first[unit])
    while problem.neighbours[slot] != parent:
        slot += word(1)
    return float(problem.surcharge[slot])


@subroutine
def choose_cut(problem: Problem, patch: Patch, low: int, high: int, rng: Array) -> None:
    """Mark in `side` the part that fits the window, for one of the cuts that `find_cuts` counted.

    The choice is uniform among the cuts across the strongest region borders.
    """
    size = patch.size[0]
    root = patch.order[size - 1]
    total = patch.beneath[root]
    chosen, strongest, tied = 0, -1.0, 0
    for position in range(size - 1):
        node = patch.order[position]
        people = patch.beneath[node]
        if fits(people, low, high) | fits(total - people, low, high):
            strength = _surcharge(problem, patch, node)
            if strength > strongest:
                strongest, tied = strength, 0
            if strength == strongest:
                tied += 1
                if below(rng, tied) == 0:
                    chosen = position
    cut = patch.order[chosen]
    patch.side[root] = not fits(patch.beneath[cut], low, high)
    for height in range(size - 1):
        node = patch.order[word(size - 2 - height)]
        patch.side[node] = patch.side[patch.parent[node]] ^ (node == cut)


@subroutine
def assign_sides(problem: Problem, ledger: Ledger, patch: Patch, marked: int, rest: int) -> int:
    """Give the marked side to one district and the rest to another. Return how many units moved.

    The tree is spent: `order` now starts with the nodes that moved.
    """
    moved = 0
    for node in range(patch.size[0]):
        patch.order[word(moved)] = node
        moved += ledger.plan[patch.unit[node]] != rest + patch.side[node] * (marked - rest)
    swap_moved(problem, ledger, patch, moved, marked, rest)
    return moved


@subroutine
def swap_moved(problem: Problem, ledger: Ledger, patch: Patch, moved: int, a: int, b: int) -> None:
    """Move the first nodes of `order` to the other of two districts. A second call undoes it."""
    for position in range(moved):
        unit = patch.unit[patch.order[position]]
        move(problem, ledger, unit, word(a + b - ledger.plan[unit]))
