"""Searching for plans that meet a goal."""

import weakref
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tomli_w

from districtlens.api import running
from districtlens.api.progress import searching_bar
from districtlens.api.studies import StrPath, open_study
from districtlens.arrays import Array
from districtlens.cores import core_count
from districtlens.data.files.archives import companions
from districtlens.errors import InputError
from districtlens.reporting import search_wording
from districtlens.reporting.export_kinds import check_format
from districtlens.reporting.plan_export import obstacle, plan_bytes
from districtlens.runs.folder import RunFolder
from districtlens.runs.opening import open_results, resumed_setup
from districtlens.runs.own_files import require_no_run_file
from districtlens.runs.pool import local_pool
from districtlens.sampling.setup import set_up
from districtlens.search.plans import as_plan
from districtlens.search.searching import SearchOutcome, check, search
from districtlens.search.task import Task
from districtlens.storage import atomic
from districtlens.study.file import map_paths, study_paths
from districtlens.study.goal import Goal
from districtlens.study.refused import plain_errors
from districtlens.study.side_runs import NO_SIDE_RUNS
from districtlens.study.study import Study


class Alternatives:
    """What `find` returns: one plan, or for two measures their trade-offs, numbered from 1."""

    def __init__(self, outcome: SearchOutcome, inputs: set[Path]) -> None:
        self._outcome, self._inputs, self._task = outcome, inputs, outcome.alternatives[0].task
        self.found = outcome.found  # if not, this holds the nearest plan
        self.stopped = not outcome.complete
        self.goal = search_wording.goal_text(self._task)
        self._saved: dict[int, Path] = {}

    def __len__(self) -> int:
        return len(self._outcome.alternatives)

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each plan, with its measures."""
        found = self._outcome.alternatives
        rows = [one.scores | {"range_in_people": one.range_in_people} for one in found]
        return pd.DataFrame(rows, index=range(1, len(rows) + 1))

    @property
    def plans(self) -> Array:
        """(plans, units): each unit's district. A split unit has that of most of its people."""
        plans = (one.plan for one in self._outcome.alternatives)
        return np.array([np.array([*plan.labels, ""])[plan.assignment] for plan in plans])

    @property
    def unit_ids(self) -> Array:
        return self._task.setup.inputs.geography.ids.copy()

    def save(self, to: StrPath, number: int = 1) -> None:
        """The file's ending chooses the format."""
        if not 1 <= number <= len(self):
            raise InputError(f"There is no plan {number}. Choose 1 to {len(self)}.")
        plan, file = self._outcome.alternatives[number - 1].plan, Path(to)
        data = plan_bytes(self._task.setup.inputs, plan, _checked(file, self._inputs), self.goal)
        with atomic(file) as target:
            target.write(data)
        self._saved[number] = file

    def __str__(self) -> str:
        """As the command prints it."""
        outcome = self._outcome
        said = [search_wording.headline(outcome)]
        said += search_wording.details(outcome.alternatives[0]) if len(self) == 1 else []
        said += [search_wording.comparison(outcome).to_string(index=False)]
        said += [search_wording.NOT_NEUTRAL, *(f"Saved {file}" for file in self._saved.values())]
        if self.found and self._saved:
            number, file = next(iter(self._saved.items()))
            source = search_wording.plan_source(
                outcome.alternatives[number - 1], file.absolute().as_posix()
            )
            section = tomli_w.dumps({"plans": source.model_dump(exclude_defaults=True)})
            said += [f"To add {file.name} to the study file:"]
            said += [section.replace("[plans]", "[[plans]]", 1).rstrip()]
        return "\n".join(said)

    __repr__ = __str__


def find(
    study: Study | StrPath,
    to: StrPath | None = None,
    *,
    goal: Mapping[str, Any] | None = None,
    run: StrPath | None = None,
    progress: bool | Callable[[float], object] = True,
) -> Alternatives:
    """Search for plans that obey a study's rules and meet its goal, or else the `goal` given.

    `to` is a file to save. Trade-offs are saved beside it with numbers, and a plan that falls short
    as "-nearest". Making a plan typical needs the neutral plans, which are kept in the folder `run`
    and drawn unless it has them. `progress` is a bar, or a function that is given the share done.
    An interrupt returns the best so far.
    """
    with ExitStack() as stack:
        inputs, source, _ = stack.enter_context(open_study(study))
        with plain_errors():
            asked = inputs.study.goal if goal is None else Goal.model_validate(goal)
        paths = (part for path in study_paths(inputs.study) for part in companions(source / path))
        files = {path.resolve() for path in paths}
        task = Task(set_up(inputs, source), asked or Goal())
        if to is not None:
            blank = as_plan(task.setup, task.setup.scope.assignment)
            if reason := obstacle(inputs, blank, _checked(Path(to), files)):
                raise InputError(reason)
        if task.goal.typical or run is not None:
            _ = task.asked  # refuse a faulty goal before the run
            placed = map_paths(inputs.study, lambda path: str(source / path))
            bare = placed.replace(side_runs=NO_SIDE_RUNS, local_tests=())
            ran = running.run(bare if run is None else study, run, progress=progress is True)
            stack.callback(lambda: ran)  # a temporary run lasts as long as this refers to it
            stored = RunFolder(ran.folder)
            results = open_results(stored, resumed_setup(stored, inputs, source))
            task = Task(results.setup, task.goal, results)
        found = Alternatives(_best(task, progress), files)
        if to is not None:
            _save_all(found, Path(to))
        weakref.finalize(found, stack.pop_all().close)
    return found


def _best(task: Task, progress: bool | Callable[[float], object]) -> SearchOutcome:
    check(task)
    cores, best = task.setup.study.sampler.workers or core_count(), None
    with local_pool(lambda: cores) as pool, searching_bar(progress) as watch:
        try:
            for best in search(task, pool.map):
                watch(best.done)
        except KeyboardInterrupt:
            if best is None:
                raise
    assert best is not None
    return best


def _save_all(found: Alternatives, to: Path) -> None:
    if not found.found:
        found.save(to.with_stem(f"{to.stem}-nearest"))
    elif len(found) == 1:
        found.save(to)
    else:
        for number in range(1, len(found) + 1):
            found.save(to.with_stem(f"{to.stem}-{number}"), number)


def _checked(file: Path, inputs: set[Path]) -> str:
    """The file's ending."""
    ending = check_format("plan", file)
    require_no_run_file(file)
    if file.resolve() in inputs:
        raise InputError(
            f'"{file}" is one of the study\'s inputs. Nothing was saved. Choose another name.'
        )
    return ending
