"""SMC and Forest ReCom on real chambers: python -m tests.benchmarks.cross_checks [NAME ...]

Each is a default run on every core, from its set-up, and is stopped after a minute.
"""

import sys
import time

from districtlens.analysis.second_opinion import METHODS
from districtlens.cores import core_count
from districtlens.runs.pool import StoppedError
from tests.benchmarks.chambers import studies
from tests.benchmarks.common import row, setup_of, table, timed_run

SECONDS = 60


def seconds_to_settle(study, method):
    setup, began = setup_of(study.replace(sampler={"method": method})), time.perf_counter()
    try:
        results = timed_run(setup, core_count(), SECONDS)[0]
    except StoppedError:
        return "Not stable"
    return (
        f"{time.perf_counter() - began:.0f} s"
        if results.ensemble.stability.stable
        else "Not stable"
    )


if __name__ == "__main__":
    for method in METHODS:  # loads the kernels
        short = {"method": method, "steps": 2, "chains": 1}
        timed_run(setup_of(studies()["NC congress"].replace(sampler=short)), 1)
    table("Chamber", *METHODS)
    for name, study in studies().items():
        if name in sys.argv[1:] or (name.endswith("congress") and not sys.argv[1:]):
            row(name, *(seconds_to_settle(study, method) for method in METHODS))
