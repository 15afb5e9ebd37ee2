"""Local tests belong to the study, whatever its rules become, so none drops out of view."""

import math
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from districtlens.analysis.local_test import (
    Outcome,
    Trial,
    plan_key,
    prepare,
    run_trial,
    whole_plan_key,
)
from districtlens.analysis.results import Results
from districtlens.errors import InputError
from districtlens.runs.folder import RunFolder
from districtlens.storage import fingerprint, write_text
from districtlens.study.sampler_settings import LocalTest
from districtlens.study.study import Study

KEY = "[0-9a-f]{20}"


class LocalTestRecord(BaseModel):
    test: LocalTest
    plan_key: str
    study: Study | None = None  # as it was when the test was asked for, until it has run
    asked: float
    done: float = 0.0
    problem: str = ""
    outcome: Outcome | None = None
    whole_plan_key: str = ""
    trial_key: str = ""
    claimed: Outcome | None = None  # what a bundle says that it gave

    @property
    def result(self) -> Outcome | None:
        return self.outcome or self.claimed

    @property
    def refuted(self) -> bool:
        ours, theirs = self.outcome, self.claimed
        if not (ours and theirs):
            return False
        return ours.p != theirs.p or not math.isclose(ours.value, theirs.value, abs_tol=1e-9)


_RECORDS = TypeAdapter(list[LocalTestRecord])


@dataclass(frozen=True)
class StoredLocalTest:
    path: Path

    @classmethod
    def of(cls, run: RunFolder, trial: Trial) -> "StoredLocalTest":
        return cls(run.home / "local_tests" / trial.key)

    @property
    def record(self) -> LocalTestRecord | None:
        with suppress(OSError, ValidationError, InputError):
            return LocalTestRecord.model_validate_json((self.path / "test.json").read_bytes())
        return None

    def save(self, record: LocalTestRecord, **changes: object) -> None:
        write_text(self.path / "test.json", record.model_copy(update=changes).model_dump_json())

    def fresh_record(self, trial: Trial) -> LocalTestRecord:
        before = self.record
        return LocalTestRecord(
            test=trial.test,
            plan_key=plan_key(trial.scope),
            whole_plan_key=whole_plan_key(trial.scope),
            trial_key=trial.key,
            asked=before.asked if before else time.time(),
            claimed=before.claimed if before else None,
        )


Found = list[tuple[StoredLocalTest, LocalTestRecord]]


def run_here(run: RunFolder, trials: list[Trial]) -> None:
    for trial in trials:
        stored = StoredLocalTest.of(run, trial)
        if not ((record := stored.record) and record.outcome):
            stored.save(stored.fresh_record(trial), outcome=run_trial(trial))


def keep_tests(run: RunFolder) -> None:
    """Format 1 kept the app's tests within a run. They must outlast it."""
    for stored, record in _tests_in(run.path):
        StoredLocalTest(run.home / "local_tests" / stored.path.name).save(record)


def _tests_in(folder: Path) -> Found:
    stored = map(StoredLocalTest, sorted(folder.glob("local_tests/*")))
    return [(each, record) for each in stored if (record := each.record)]


def all_tests(run: RunFolder) -> Found:
    """The oldest first. The same walk, stored twice, is one test."""
    runs = sorted(run.path.parent.iterdir()) if run.home != run.path else []
    found = [pair for folder in (run.home, *runs) for pair in _tests_in(folder)]
    once = {}
    for stored, record in sorted(found, key=lambda pair: pair[1].outcome is not None):
        walk = record.result and fingerprint(
            record.plan_key,
            record.test.replace(plan=None, nearest_valid=False, cap_splits=True),
            record.result.as_extreme,
            record.result.spread,
        )
        once[walk or stored.path] = (stored, record)
    return sorted(once.values(), key=lambda pair: pair[1].asked)


def stored_tests(run: RunFolder, results: Results, plan: str) -> Found:
    """A plan is known by its districts, so renaming it hides no test."""
    if (scope := results.setup.scopes.get(plan)) is None:
        return []
    part, whole = plan_key(scope), whole_plan_key(scope)
    return [
        (stored, record)
        for stored, record in all_tests(run)
        if record.plan_key == part or record.whole_plan_key == whole
    ]


def repeat_of(results: Results, plan: str, record: LocalTestRecord) -> Trial | None:
    """The same test again. None if the study's rules or figures are no longer those it ran on."""
    with suppress(InputError):
        trial = prepare(results.setup, record.test.replace(plan=plan))
        return trial if trial.key == record.trial_key else None
    return None


def packed(run: RunFolder, results: Results) -> bytes:
    """For a bundle: every finished test of the plans shown, under their present names."""
    records = {}
    for plan in results.entries:
        for stored, record in stored_tests(run, results, plan):
            if record.result:
                test = record.test.replace(plan=plan)
                claimed = record.result.model_copy(update={"test": test})
                changes = {"test": test, "claimed": claimed, "outcome": None, "study": None}
                records[stored] = record.model_copy(update=changes)
    return _RECORDS.dump_json(list(records.values()))


def unpack(data: bytes, folder: Path) -> None:
    """A bundle's results are claims until they have been run again."""
    for record in _RECORDS.validate_json(data):
        name = record.trial_key if re.fullmatch(KEY, record.trial_key) else fingerprint(record)
        StoredLocalTest(folder / "local_tests" / name).save(record, outcome=None, study=None)


def receive(source: Path, run: RunFolder, results: Results) -> list[Trial]:
    """Take in the tests of a bundle unpacked in `source`. Returns those that can be run again."""
    trials = []
    for theirs, record in _tests_in(source):
        if record.claimed:
            ours = StoredLocalTest(run.home / "local_tests" / theirs.path.name)
            ours.save(ours.record or record, claimed=record.claimed)
            trials.append(repeat_of(results, str(record.test.plan), record))
    return [trial for trial in trials if trial]
