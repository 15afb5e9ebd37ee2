"""Compiling the default kernels before anyone needs them."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from districtlens.analysis.results import Results
from districtlens.data.geography.geography import Geography
from districtlens.data.geography.graph import Graph
from districtlens.data.inputs import COUNTIES, Group, Inputs, Plan, Region
from districtlens.processes import start
from districtlens.reporting.figures.ranks import rank_chart
from districtlens.reporting.summary import execute
from districtlens.runs.folder import RunFolder
from districtlens.runs.pool import local_pool
from districtlens.sampling.setup import set_up
from districtlens.study.study import Study


def warm_up(worker_lock: Path) -> None:
    """The default kernels here, and then the classroom's in a process that ends with this one."""
    _run_a_tiny_study()
    start("districtlens.lessons.compile_kernels", worker_lock).wait()


def rehearse() -> None:
    """Load what the pages need, so that the first visitor does not wait for it."""
    results = _run_a_tiny_study()
    entries = [(0, results.entries[results.under_review])]
    boxes = {"Neutral plans": results.boxes("Group")}
    rank_chart(results.families["Group"], boxes, entries).to_json()


def _run_a_tiny_study() -> Results:
    """Take a tiny study through a whole run."""
    study = Study.model_validate(
        {
            "units": {},
            "plans": [{"name": "Stripes", "column": "plan"}],
            "groups": [{"name": "Group", "count": "count", "of": "people"}],
            "rules": {"population_tolerance": 0.2, "counties": 0.1},
            "sampler": {"method": "cooled-recom", "steps": 100, "sweeps": 4},
        }
    )
    unit = np.arange(36)
    inputs = Inputs(
        study,
        Geography(unit.astype(str), Graph.grid(6, 6)),
        np.ones(36),
        plans=(Plan("Stripes", ("1", "2", "3"), unit // 12),),
        groups=(Group(study.groups[0], unit / 36, np.ones(36)),),
        regions={COUNTIES: Region(("West", "East"), unit % 6 // 3)},
    )
    with TemporaryDirectory() as folder, local_pool(lambda: 1) as pool:
        run, setup = RunFolder(Path(folder)), set_up(inputs)
        run.prepare(setup, run.path, copy_inputs=False)
        return execute(run, setup, pool)
