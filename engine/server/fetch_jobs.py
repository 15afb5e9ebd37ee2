"""Downloading what a study needs, as a job of the worker, so that no page has to stay open."""

import errno
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from districtlens.data.sources.fetch import fetch_missing
from districtlens.errors import InputError
from districtlens.server import settings
from districtlens.server.queue import Queue, Ticket
from districtlens.server.run_jobs import submit_run
from districtlens.server.studies import StudyFolder
from districtlens.storage import remove, write_text
from districtlens.study.refused import plain_errors
from districtlens.study.rules import RegionRule
from districtlens.study.study import Study

REPORT_SECONDS = 0.25

SETTING_UP = "Downloaded. Laying the plan on the map, which can take a minute the first time"


class Record(BaseModel):
    """What was asked for beyond the study's own needs, and how far the job has got."""

    then_run: bool = False
    with_blocks: bool = False
    regions: tuple[RegionRule, ...] = ()  # to add, once their columns are there
    doing: str = "Getting ready"
    fraction: float = 0.0
    problem: str = ""


@dataclass(frozen=True)
class FetchJob:
    study: StudyFolder

    @property
    def folder(self) -> Path:
        return self.study.path / "fetching"

    @property
    def record(self) -> Record | None:
        """None unless the job is wanted, or ended before it was done."""
        with suppress(OSError, ValidationError):
            return Record.model_validate_json((self.folder / "record.json").read_bytes())
        return None

    @property
    def place(self) -> int | None:
        return Queue(settings.home()).place(self.folder)

    def save(self, record: Record) -> None:
        write_text(self.folder / "record.json", record.model_dump_json())

    def submit(self, owner: str, record: Record) -> None:
        self.study.require_room()
        if self.place is None:
            self.save(
                record.model_copy(update={"doing": Record().doing, "fraction": 0.0, "problem": ""})
            )
            Queue(settings.home()).submit("fetch", self.folder, owner, self.study.path)

    def stop(self) -> None:
        self.study.require_writable()
        Queue(settings.home()).cancel(self.folder)

    def forget(self) -> None:
        self.study.require_writable()
        remove(self.folder)


def perform(home: Path, ticket: Ticket, allowance: Callable[[], int]) -> None:
    study = StudyFolder(home / str(ticket.study))
    job, reported = FetchJob(study), 0.0
    record = job.record or Record()

    def report(doing: str, fraction: float) -> None:
        nonlocal reported
        if doing != record.doing or time.monotonic() - reported > REPORT_SECONDS:
            allowance()
            record.doing, record.fraction, reported = doing, fraction, time.monotonic()
            job.save(record)

    try:
        with plain_errors():
            before = study.study
            regions = dict.fromkeys([*before.rules.regions, *record.regions])
            wanted = before.replace(rules=before.rules.replace(regions=tuple(regions)))
            after = fetch_missing(
                wanted, study.path, settings.downloads(), report, study.cache, record.with_blocks
            )
        study.require_room()
        report(SETTING_UP, 1.0)
        study.edit(lambda now: _unless_changed(before, after, now))
        if record.then_run:
            with suppress(InputError):  # the pages say what is wrong, beside the way to mend it
                submit_run(home, study.path, ticket.owner)
        job.forget()
    except InputError as error:
        abandon(job.folder, str(error))
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        abandon(job.folder, "The disk is full. Free some space, and try again.")


def _unless_changed(before: Study, after: Study, now: Study) -> Study:
    if now.replace(name=before.name) != before:
        raise InputError("The study was changed in another tab meanwhile. Try again.")
    return after.replace(name=now.name)


def abandon(folder: Path, message: str) -> None:
    job = FetchJob(StudyFolder(folder.parent))
    with suppress(OSError):
        if record := job.record:
            job.save(record.model_copy(update={"problem": message}))
