import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from districtlens.analysis.extremeness import (
    BLOCKS,
    chain_blocks,
    least_extreme,
    p_values,
    resampled,
)
from districtlens.analysis.standing import stand
from districtlens.measures.catalogue import Measure


def sorted_tails(pool, upper_only):
    def tail(values, value, upper):
        if np.isnan(value):
            return len(values)
        above, below = (values >= value).sum(), (values <= value).sum()
        return above if upper else min(above, below)

    return [
        sorted(tail(row, row[member], upper) for row, upper in zip(pool, upper_only, strict=True))
        for member in range(pool.shape[1])
    ]


def obvious_p(pool, upper_only):
    tails = sorted_tails(pool, upper_only)
    return np.mean([each <= tails[-1] for each in tails])


@given(st.integers(0, 10**6), st.integers(1, 6), st.integers(2, 40), st.sampled_from([2, 5, 1000]))
def test_p_values_and_their_resamples_match_the_definition(seed, measures, plans, levels):
    rng = np.random.default_rng(seed)
    pool = rng.integers(0, levels, (measures, plans + 1)).astype(float)
    pool[rng.random(pool.shape) < 0.1] = np.nan
    upper_only, blocks = rng.random(measures) < 0.3, np.arange(plans) * 2 // plans
    spans = [(0, measures), (measures - 1, measures)]
    noisy = pool + rng.normal(0, 1e-14, pool.shape)  # sums that differ only by rounding are ties
    table = p_values(noisy, upper_only, spans, blocks, resampled(blocks, 6))
    for column, (first, last) in zip(table.T, spans, strict=True):
        rows, upper = pool[first:last], upper_only[first:last]
        assert column[0] == pytest.approx(obvious_p(rows, upper))
        drawn = [
            np.repeat(np.arange(plans), np.take(times, blocks))
            for times in ([2, 0], [1, 1], [0, 2])
        ]
        possible = [obvious_p(rows[:, [*some, plans]], upper) for some in drawn]
        assert all(np.isclose(p, possible).any() for p in column[1:])


def test_the_least_extreme_plan():
    pool, upper_only = np.random.default_rng(0).normal(size=(5, 60)), np.arange(5) == 0
    smallest = [tails[0] for tails in sorted_tails(pool, upper_only)]
    assert smallest[least_extreme(pool, upper_only)] == max(smallest)


def test_blocks_are_stretches_of_one_chain():
    chain = np.repeat([0, 1, 3, 4], [100, 300, 50, 200])
    blocks = chain_blocks(chain)
    assert (np.diff(blocks) >= 0).all()
    assert len(set(blocks)) == len(set(zip(blocks, chain, strict=True))) == BLOCKS


def test_a_tail_includes_ties_and_an_undefined_value_is_never_ranked():
    seats, neutral = (
        Measure("seats", "Seats", "count"),
        np.array([3, 4, 4, 5, 5, 5, 5, 6, 6, np.nan]),
    )
    low = stand(seats, 4 + 1e-13, neutral)
    assert (low.below, low.equal, low.above, low.tail) == pytest.approx((0.1, 0.2, 0.6, 3 / 9))
    assert stand(seats, np.nan, neutral).tail == 1
    assert stand(Measure("index", "Index", "number", upper_only=True), 0, neutral).tail == 1
