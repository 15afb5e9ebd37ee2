"""One ReCom step: pick two neighbouring districts, merge them and cut them anew."""

from districtlens.arrays import Array
from districtlens.compiled import inlined, signed, subroutine
from districtlens.sampling.kernels.ledger import Ledger, Problem
from districtlens.sampling.kernels.patch import Patch
from districtlens.sampling.kernels.random import below
from districtlens.sampling.kernels.trees import (
    TreeSampler,
    assign_sides,
    choose_cut,
    find_cuts,
    fits,
    pair_window,
    prepare_trees,
)

TREES_PER_PAIR = 100
PAIRS_PER_STEP = 500
STUCK = (
    "ReCom is stuck: it found no way to redraw any pair of districts within the population "
    "tolerance. Widen the tolerance, or use smaller units."
)


@subroutine
def recombine(
    problem: Problem, ledger: Ledger, tree_sampler: TreeSampler, uniform_pairs: bool, rng: Array
) -> tuple[int, int, int]:
    """Redraw one pair of districts. Return them and how many units moved, or -1 if stuck."""
    for _ in range(PAIRS_PER_STEP if ledger.cut_edges[0] else 0):
        unit, b = pick_pair(problem, ledger, uniform_pairs, rng)
        a = signed(ledger.plan[unit])
        moved = redraw_pair(problem, ledger, tree_sampler, unit, b, signed(TREES_PER_PAIR), rng)
        if moved >= 0:
            return a, b, moved
    return 0, 0, -1


@inlined
def redraw_pair(
    problem: Problem,
    ledger: Ledger,
    tree_sampler: TreeSampler,
    unit: int,
    b: int,
    trees: int,
    rng: Array,
) -> int:
    """Cut a unit's district and `b` anew. Return the units moved, or -1 if so many trees fail."""
    a = signed(ledger.plan[unit])
    prepare_trees(problem, ledger.plan, tree_sampler, unit, b)
    low, high = pair_window(problem, ledger, a, b)
    if not find_cuts(tree_sampler, low, high, trees, rng):
        return -1
    choose_cut(problem, tree_sampler.patch, low, high, rng)
    if problem.seats[a] == problem.seats[b]:
        return apply_cut(problem, ledger, tree_sampler.patch, a, b)
    # The marked side fits `a`. If the other does too, each is as likely to take its seats.
    either = fits(_people_unmarked(tree_sampler.patch), low, high)
    marked = b if either and below(rng, 2) else a
    return assign_sides(problem, ledger, tree_sampler.patch, marked, a + b - marked)


@inlined
def _people_unmarked(patch: Patch) -> int:
    people = 0
    for node in range(patch.size[0]):
        people += patch.people[node] * (patch.side[node] == 0)
    return people


@inlined
def pick_pair(problem: Problem, ledger: Ledger, uniform: bool, rng: Array) -> tuple[int, int]:
    """A unit on a district line, and the district across it.

    A uniform cut edge picks a pair by the length of its seam. Taking only each seam's first edge
    makes all neighbouring pairs equally likely.
    """
    while True:
        edge = below(rng, len(problem.edges))
        unit = problem.edges[edge, 0]
        a, b = ledger.plan[unit], ledger.plan[problem.edges[edge, 1]]
        if a != b and (not uniform or _opens_seam(problem, ledger.plan, edge, a, b)):
            return signed(unit), signed(b)


@inlined
def _opens_seam(problem: Problem, plan: Array, edge: int, a: int, b: int) -> bool:
    for back in range(1, edge + 1):
        c, d = plan[problem.edges[edge - back, 0]], plan[problem.edges[edge - back, 1]]
        if ((c == a) & (d == b)) | ((c == b) & (d == a)):
            return False
    return True


@inlined
def apply_cut(problem: Problem, ledger: Ledger, patch: Patch, a: int, b: int) -> int:
    """Give each side of the cut the label that moves fewer units. They have equal seats."""
    staying = 0
    for node in range(patch.size[0]):
        staying += patch.side[node] == (ledger.plan[patch.unit[node]] == a)
    marked = a if 2 * staying >= patch.size[0] else b
    return assign_sides(problem, ledger, patch, marked, a + b - marked)
