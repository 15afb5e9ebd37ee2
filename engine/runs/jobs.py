"""Runs as jobs of the background worker."""

import errno
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from engine.errors import InputError
from engine.hosting import settings
from engine.hosting.studies import StudyFolder
from engine.inputs.load import load_inputs
from engine.runs.cluster import crew_for
from engine.runs.folder import RunFolder
from engine.runs.opening import stored_setup
from engine.runs.queue import Queue, Ticket
from engine.runs.runner import execute
from engine.sampling.setup import Setup, set_up

QUOTA_SECONDS = 5
DISK_FULL = (
    "The disk is full, so the run has paused. Nothing is lost: free some space, then resume it."
)


def run_of(study: StudyFolder, setup: Setup) -> RunFolder:
    """Any change of a study that leaves its chains alone finds the same run."""
    return RunFolder(study.runs / setup.ensemble_key())


def submit(home: Path, study: StudyFolder, setup: Setup, run: RunFolder, owner: str) -> None:
    study.require_room()
    run.prepare(setup, study.path, copy_inputs=False)
    Queue(home).submit("run", run.path, owner, study.path)


def submit_run(home: Path, path: Path, owner: str) -> None:
    """Queue a stored study as it stands."""
    study = StudyFolder(path)
    setup = set_up(load_inputs(study.study, study.path, study.cache), study.path)
    submit(home, study, setup, run_of(study, setup), owner)


def perform(home: Path, ticket: Ticket, allowance: Callable[[], int]) -> None:
    run, study = RunFolder(home / ticket.folder), StudyFolder(home / str(ticket.study))
    measured = time.monotonic()

    def allowance_within_quota() -> int:
        nonlocal measured
        if time.monotonic() - measured > QUOTA_SECONDS:
            study.require_room()
            measured = time.monotonic()
        return allowance()

    try:
        with crew_for(settings.scheduler(), allowance_within_quota) as crew:
            execute(run, stored_setup(run, study.cache), crew)
    except InputError as error:
        if run.progress.problem != str(error):
            abandon(run.path, str(error))
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        abandon(run.path, DISK_FULL)


def abandon(folder: Path, message: str) -> None:
    run = RunFolder(folder)
    with suppress(OSError):
        if run.exists:
            run.save_progress(
                run.progress.model_copy(update={"state": "failed", "problem": message})
            )
