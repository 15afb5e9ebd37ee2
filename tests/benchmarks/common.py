"""What the benchmark scripts share. They read real data from DISTRICTLENS_TEST_DATA."""

import math
import os
import tempfile
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from districtlens.data.load import load_inputs
from districtlens.reporting.summary import execute
from districtlens.runs.folder import RunFolder
from districtlens.runs.pool import StoppedError, local_pool
from districtlens.sampling.setup import set_up

DATA = Path(os.environ["DISTRICTLENS_TEST_DATA"]).resolve()
SCRATCH = Path(tempfile.gettempdir(), "districtlens-benchmarks")  # generated inputs, kept


def setup_of(study, folder=DATA):
    return set_up(load_inputs(study, folder, SCRATCH / "cache"), folder)


def timed_run(setup, cores, most_seconds=math.inf):
    """A whole run into a fresh folder: its results, and the seconds spent in each state."""
    spent, last = Counter(), ["starting", time.perf_counter()]

    def watch(progress):
        now = time.perf_counter()
        spent[last[0]] += now - last[1]
        last[:] = progress.state, now

    def allowance():
        if spent.total() > most_seconds:
            raise StoppedError
        return cores

    with tempfile.TemporaryDirectory() as folder, local_pool(allowance) as pool:
        run = RunFolder(Path(folder))
        run.prepare(setup, DATA, copy_inputs=False)
        results = execute(run, setup, pool, watch)
        last_plan = results.ensemble.plans(results.ensemble.evenly(2))[-1]
    return results, spent, last_plan


@contextmanager
def peak_memory(pid):
    """Yields a list whose item becomes the most MB that the process and its children held."""
    peak, done = [0], threading.Event()

    def watch():
        while not done.wait(0.1):
            with suppress(psutil.Error):
                parent = psutil.Process(pid)
                family = [parent, *parent.children(recursive=True)]
                peak[0] = max(peak[0], sum(each.memory_info().rss for each in family) // 2**20)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peak
    finally:
        done.set()


def table(*headings):
    row(*headings)
    row(*["---"] * len(headings))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
