"""One p-value for many measures at once.

The plan is pooled with the ensemble. Every member gets a tail count on each measure: the members
at least as far out on its nearer side. Members are ordered by their smallest count, ties by the
next smallest, and so on. The p-value is the share of members at least as extreme as the plan.
"""

from collections.abc import Sequence

import numpy as np

from districtlens.analysis.ranking import Ranking, rank
from districtlens.arrays import Floats, Ints, Mask
from districtlens.compiled import inlined, kernel, signed
from districtlens.cores import MOST_THREADS, in_parallel

BLOCKS = 40
RESAMPLES, HALVINGS = 120, 16


def chain_blocks(chain: Ints) -> Ints:
    """Cut the chains, which follow one another, into about BLOCKS stretches."""
    _, first, member_of, sizes = np.unique(
        chain, return_index=True, return_inverse=True, return_counts=True
    )
    each = -(-BLOCKS // len(sizes))
    position = np.arange(len(chain)) - first[member_of]
    blocks: Ints = member_of * each + position * each // sizes[member_of]
    return blocks


def resampled(blocks: Ints, resamples: int) -> Ints:
    """(resamples, blocks): how often each block is drawn, with replacement."""
    count = int(blocks.max()) + 1
    return np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), resamples)


def halved(blocks: Ints, halvings: int) -> Ints:
    """(2 × halvings, blocks): 1 for the blocks in a random half, and then for the others."""
    alternate = np.tile(np.arange(blocks.max() + 1) % 2, (halvings, 1))
    half = np.random.default_rng(0).permuted(alternate, axis=1)
    return np.vstack([half, 1 - half])


def p_values(
    pool: Floats, upper_only: Mask, spans: Sequence[tuple[int, int]], blocks: Ints, draws: Ints
) -> Floats:
    """(1 + draws, spans): the p-value of the pool's last member over each span of measures.

    The first row counts every member once. The others weigh whole blocks of the chains as `draws`
    says, which keeps the likeness of neighbouring plans.
    """
    ranking, count = rank(pool), int(blocks.max()) + 1
    weights = np.ones((1 + len(draws), count + 1), np.int32)
    weights[1:, :count] = draws
    block = np.append(blocks, count).astype(np.uint8)  # the plan is a block of its own
    in_order = block[ranking.order]

    def weigh(some: Ints) -> list[Floats]:
        below = np.zeros((len(pool), len(block) + 1), np.int32)
        least, rows = np.zeros(len(block), np.int64), []
        for weight in some:
            _accumulate(in_order, weight, below)
            each = weight[block]
            found = [_as_extreme(ranking, below, upper_only, *span, each, least) for span in spans]
            rows.append(np.array(found) / each.sum())
        return rows

    batches = np.array_split(weights, min(MOST_THREADS, len(weights)))
    return np.concatenate(in_parallel(weigh, batches))


def least_extreme(values: Floats, upper_only: Mask) -> int:
    """The plan whose smallest tail count is largest."""
    _, start, end, defined = rank(values)
    above = defined[:, None] - start.astype(np.int64)
    tails = np.where(upper_only[:, None], above, np.minimum(above, end))
    return int(np.where(above > 0, tails, values.shape[1]).min(axis=0).argmax())


@kernel
def _accumulate(in_order: Ints, weight: Ints, below: Ints) -> None:
    for measure in range(len(in_order)):
        blocks, running, total = in_order[measure], below[measure, 1:], 0
        for place in range(len(blocks)):
            total += weight[blocks[place]]
            running[place] = total


@inlined
def _tail(ranking: Ranking, below: Ints, upper_only: Mask, measure: int, member: int) -> int:
    start, defined = ranking.start[measure, member], ranking.defined[measure]
    if start >= defined:
        return int(below[measure, -1])
    above = below[measure, defined] - below[measure, start]
    if upper_only[measure]:
        return int(above)
    return int(min(above, below[measure, ranking.end[measure, member]]))


@inlined
def _level(
    ranking: Ranking, below: Ints, upper_only: Mask, first: int, last: int, member: int, past: int
) -> tuple[int, int]:
    """The member's smallest tail count above `past`, and on how many measures it has it."""
    smallest, times = 2**62, 0
    for measure in range(first, last):
        tail = _tail(ranking, below, upper_only, measure, member)
        if past < tail < smallest:
            smallest, times = tail, 0
        times += tail == smallest
    return smallest, times


@kernel
def _as_extreme(
    ranking: Ranking,
    below: Ints,
    upper_only: Mask,
    first: int,
    last: int,
    weight: Ints,
    least: Ints,
) -> int:
    """The weight of the members at least as extreme as the last one."""
    plan, everyone = len(weight) - 1, below[first, -1]
    bar = _level(ranking, below, upper_only, first, last, plan, signed(-1))[0]
    # Only members near an end of some measure can match the plan, so walk in from the ends.
    least[:] = everyone
    for measure in range(first, last):
        order, defined = ranking.order[measure], ranking.defined[measure]
        for from_top in (False, True):
            for depth in range(defined):
                member = order[defined - 1 - depth if from_top else depth]
                if least[member] < bar or not weight[member]:
                    continue  # already settled, and a tail count is slow to fetch
                tail = _tail(ranking, below, upper_only, measure, member)
                if tail > bar:
                    break
                least[member] = min(least[member], tail)
    total = 0
    for member in range(len(weight)):
        if least[member] < bar:
            total += weight[member]
        elif least[member] == bar and weight[member]:
            level = -1
            while True:
                theirs = _level(ranking, below, upper_only, first, last, member, level)
                ours = _level(ranking, below, upper_only, first, last, plan, level)
                if theirs != ours or ours[1] == 0:
                    break
                level = ours[0]
            if theirs[0] < ours[0] or (theirs[0] == ours[0] and theirs[1] >= ours[1]):
                total += weight[member]
    return total
