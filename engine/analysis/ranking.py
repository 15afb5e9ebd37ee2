"""Sorting the values of many measures at once, with ties found."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.compiled import kernel

SAME = 1e-10  # values this close differ only by the rounding of sums


class Ranking(NamedTuple):
    """Arrays are (measures, plans). Undefined values sort last, and tie with each other."""

    order: Ints  # the plans, from the lowest value up
    start: Ints  # per plan: how many plans are below it
    end: Ints  # per plan: how many are below it or tied with it, itself included
    defined: Ints  # per measure: how many plans have a value


def rank(values: Floats) -> Ranking:
    undefined = np.isnan(values)
    # NumPy's vectorised sort does not take NaN.
    values = np.where(undefined, np.finfo(float).max, values)
    ranking = Ranking(
        np.argsort(values, axis=1).astype(np.uint32),
        np.empty(values.shape, np.uint32),
        np.empty(values.shape, np.uint32),
        values.shape[1] - undefined.sum(axis=1),
    )
    _find_ties(values, ranking)
    return ranking


@kernel
def _find_ties(values: Floats, ranking: Ranking) -> None:
    for measure in range(len(values)):
        value, order, start = values[measure], ranking.order[measure], 0
        for end in range(1, len(order) + 1):
            if end == len(order) or value[order[end]] - value[order[end - 1]] > SAME:
                for plan in order[start:end]:
                    ranking.start[measure, plan], ranking.end[measure, plan] = start, end
                start = end
