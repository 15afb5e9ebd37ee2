"""The machine's cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_THREADS = 4  # each holds working arrays of its own


def core_count() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def in_parallel(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """For work that is mostly in kernels or NumPy, which release the GIL."""
    if len(items) == 1:
        return [function(items[0])]
    with ThreadPoolExecutor(min(core_count(), MOST_THREADS)) as threads:
        return list(threads.map(function, items))
