"""The classroom's experiments as jobs of the worker. Each workspace keeps its latest results."""

import json
import shutil
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from districtlens.errors import InputError
from districtlens.lessons.cutoffs import clustered_voters
from districtlens.lessons.electorates import four_starts, two_electorates
from districtlens.lessons.false_alarms import neutral_trials
from districtlens.lessons.grids import Result
from districtlens.lessons.one_step import single_steps
from districtlens.lessons.painting import every_plan
from districtlens.lessons.shapes import flip_against_recom
from districtlens.lessons.temperatures import anneal, temper
from districtlens.lessons.truth import against_the_truth
from districtlens.server.queue import Queue, Ticket
from districtlens.server.workspaces import Workspace
from districtlens.storage import atomic, fingerprint, remove, write_text
from districtlens.version import VERSION

Experiment = Callable[..., Result]  # takes a Pause, and then plain values by name
_ALL: tuple[Experiment, ...] = (
    every_plan, single_steps, flip_against_recom, two_electorates, four_starts, anneal, temper,
    against_the_truth, clustered_voters, neutral_trials,
)  # fmt: skip
EXPERIMENTS = {experiment.__name__: experiment for experiment in _ALL}
MOST_KEPT = 40  # results in a workspace; each is well under a megabyte


@dataclass(frozen=True)
class LessonJob:
    workspace: Workspace
    request: str

    @classmethod
    def of(cls, workspace: Workspace, experiment: Experiment, **choices: Any) -> "LessonJob":
        return cls(workspace, json.dumps([experiment.__name__, choices], sort_keys=True))

    @property
    def folder(self) -> Path:
        return self.workspace.path / "lessons" / fingerprint(VERSION, self.request)

    def result(self) -> Result | None:
        """None until it is ready. A failure is raised once, so that asking again tries afresh."""
        with suppress(OSError):
            message = (self.folder / "problem.txt").read_text(encoding="utf-8")
            remove(self.folder / "problem.txt")
            raise InputError(message)
        unreadable = suppress(OSError, ValueError, EOFError, zipfile.BadZipFile)
        with unreadable, (self.folder / "result.npz").open("rb") as file, np.load(file) as arrays:
            return dict(arrays)
        return None

    def submit(self, home: Path) -> None:
        self.workspace.create()
        queue = Queue(home)
        write_text(self.folder / "request.json", self.request)
        queue.submit("lesson", self.folder, self.workspace.key)
        for folder in sorted(self.folder.parent.iterdir(), key=_changed_at)[:-MOST_KEPT]:
            queue.cancel(folder)
            shutil.rmtree(folder, ignore_errors=True)


def _changed_at(folder: Path) -> float:
    with suppress(OSError):  # another tab may be clearing it away
        return folder.stat().st_mtime
    return 0


def perform(home: Path, ticket: Ticket, allowance: Callable[[], int]) -> None:
    folder = home / ticket.folder
    name, choices = json.loads((folder / "request.json").read_bytes())
    try:
        result = EXPERIMENTS[name](allowance, **choices)
    except InputError as error:
        return abandon(folder, str(error))
    with atomic(folder / "result.npz", durable=False) as file:
        np.savez_compressed(file, allow_pickle=False, **result)
    return None


def abandon(folder: Path, message: str) -> None:
    with suppress(OSError):
        write_text(folder / "problem.txt", message)
