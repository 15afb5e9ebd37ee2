"""Neutral plans put on trial: read rank by rank, and by the calibrated test."""

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.special import expit

from districtlens.analysis.extremeness import chain_blocks, p_values, resampled
from districtlens.analysis.standing import boxes
from districtlens.lessons.grids import Grid, Pause, Result, chain
from districtlens.sampling.kernels.random import generator

SIDE, ENSEMBLE, ACCUSED, DISCARDED = 30, 2000, 400, 20


def neutral_trials(pause: Pause, districts: int, seed: int) -> Result:
    """The accused plans come from a chain of their own, so that every one is innocent."""
    grid = Grid(SIDE, districts)
    field = gaussian_filter(np.random.default_rng(0).normal(size=(SIDE, SIDE)), 2).ravel()
    shares, ranked = expit(0.8 * (field - field.mean()) / field.std()), []
    for stream, (count, thin) in enumerate([(ENSEMBLE, 2 * districts), (ACCUSED, 4 * districts)]):
        rng = generator(seed, stream)
        plans = chain(grid.recipe("recom"), None, DISCARDED + count, thin, rng, pause)
        ranked.append(grid.scores(plans[DISCARDED:], shares)["ranked"])
    neutral, accused = ranked
    blocks, two_sided = chain_blocks(np.zeros(ENSEMBLE, np.int64)), np.zeros(districts, bool)
    tails, calibrated = [], []
    for plan in accused:
        pause()
        tails.append(np.minimum((neutral <= plan).mean(axis=0), (neutral >= plan).mean(axis=0)))
        pool = np.ascontiguousarray(np.vstack([neutral, plan]).T)
        calibrated.append(
            p_values(pool, two_sided, [(0, districts)], blocks, resampled(blocks, 0))[0, 0]
        )
    return {
        "boxes": boxes(neutral.T),
        "accused": accused,
        "tails": np.array(tails),
        "p": np.array(calibrated),
    }
