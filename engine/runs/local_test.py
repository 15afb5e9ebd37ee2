"""Local tests, each stored in a folder within its run, and run as a job of the worker."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from engine.analysis.local_test import (
    Outcome,
    Trial,
    data_key,
    family_columns,
    measures_to_test,
    plan_key,
    prepare,
    run_trial,
)
from engine.analysis.results import Results
from engine.analysis.verdict import OUTLIER, p_text
from engine.analysis.wording import supporters, value_text
from engine.errors import InputError
from engine.hosting.studies import StudyFolder
from engine.inputs.load import load_inputs
from engine.measures.catalogue import Measure
from engine.measures.families import Race
from engine.runs.folder import RunFolder
from engine.runs.queue import Queue, Ticket
from engine.sampling.catalogue import SAMPLERS
from engine.sampling.setup import set_up
from engine.storage import write_text
from engine.study.model import Study
from engine.study.sampler import LocalTest

SAVE_EVERY = 0.4  # seconds
FEW_CHANGES = 50
NULLS = {
    "uniform-flip": "every valid plan is equally likely",
    "reversible-recom": "compact plans are likelier, by their spanning trees",
}


class Record(BaseModel):
    test: LocalTest
    plan_key: str
    study: Study | None = None  # as it was when the test was asked for, until it has run
    asked: float
    done: float = 0.0
    problem: str = ""
    outcome: Outcome | None = None


@dataclass(frozen=True)
class Stored:
    path: Path

    @classmethod
    def of(cls, run: RunFolder, trial: Trial) -> "Stored":
        return cls(run.path / "local_tests" / trial.key)

    @property
    def record(self) -> Record | None:
        with suppress(OSError, ValidationError):
            return Record.model_validate_json((self.path / "test.json").read_bytes())
        return None

    def save(self, record: Record, **changes: object) -> None:
        write_text(self.path / "test.json", record.model_copy(update=changes).model_dump_json())


def _new_record(trial: Trial) -> Record:
    return Record(test=trial.test, plan_key=plan_key(trial.scope), asked=time.time())


def submit(home: Path, study: StudyFolder, run: RunFolder, trial: Trial, owner: str) -> None:
    study.require_room()
    stored = Stored.of(run, trial)
    if not ((record := stored.record) and record.outcome):
        stored.save(_new_record(trial), study=study.study)
        Queue(home).submit("local-test", stored.path, owner, study.path)


def perform(home: Path, ticket: Ticket, allowance: Callable[[], int]) -> None:
    stored, folder = Stored(home / ticket.folder), StudyFolder(home / str(ticket.study))
    if not ((record := stored.record) and record.study):
        return
    saved = time.monotonic()

    def report(done: float) -> None:
        nonlocal saved
        allowance()
        if time.monotonic() - saved > SAVE_EVERY:
            stored.save(record, done=done)
            saved = time.monotonic()

    try:
        setup = set_up(load_inputs(record.study, folder.path, folder.cache), folder.path)
        stored.save(record, outcome=run_trial(prepare(setup, record.test), report), study=None)
    except InputError as error:
        abandon(stored.path, str(error))


def abandon(folder: Path, message: str) -> None:
    with suppress(OSError):
        if record := Stored(folder).record:
            Stored(folder).save(record, problem=message)


def run_here(run: RunFolder, results: Results, trials: list[Trial]) -> list[str]:
    """For the command line. Returns what is known of every plan that was tested."""
    for trial in trials:
        stored = Stored.of(run, trial)
        if not ((record := stored.record) and record.outcome):
            stored.save(_new_record(trial), outcome=run_trial(trial))
    plans = dict.fromkeys(str(trial.test.plan) for trial in trials)
    return [sentence for plan in plans for sentence in stored_sentences(run, results, plan)]


def stored_tests(run: RunFolder, results: Results, plan: str) -> list[tuple[Stored, Record]]:
    """The oldest first. A plan is known by its districts, so renaming it hides no test."""
    if plan not in results.setup.scopes:
        return []
    key = plan_key(results.setup.scopes[plan])
    folders = map(Stored, run.path.glob("local_tests/*"))
    found = [(each, record) for each in folders if (record := each.record)]
    return sorted((pair for pair in found if pair[1].plan_key == key), key=lambda p: p[1].asked)


def stored_sentences(run: RunFolder, results: Results, plan: str) -> list[str]:
    """Every finished test of a plan, since quoting one of several would mislead."""
    outcomes = [record.outcome for _, record in stored_tests(run, results, plan) if record.outcome]
    said = [" ".join([finding(results, plan, each), *details(each)]) for each in outcomes]
    return said + ([several_tests(len(said))] if len(said) > 1 else [])


def several_tests(count: int) -> str:
    return (
        f"{count} local tests were run on this plan. The smallest of {count} p-values needs to be "
        f"under {p_text(OUTLIER / count)}, not {OUTLIER}, to carry the same weight as one alone."
    )


def direction_text(results: Results, measure: Measure | None, direction: str) -> str:
    """What follows "as": "high", or "favourable to Republicans"."""
    family = results.families.get(measure.family) if measure else None
    if measure and measure.directional and isinstance(family, Race):
        return f"favourable to {supporters(family.parties[direction == 'low'])}"
    return direction


def current_measure(results: Results, plan: str, outcome: Outcome) -> Measure | None:
    """None if the study's columns or settings for that measure have changed since the test."""
    scorer = results.unfiltered.scorer
    if measure := measures_to_test(scorer).get(outcome.test.measure):
        family = scorer.families[measure.family]
        columns = family_columns(scorer, results.setup.scopes[plan], family)
        return measure if data_key(family, columns) == outcome.data_key else None
    return None


def finding(results: Results, plan: str, outcome: Outcome) -> str:
    test, measure = outcome.test, current_measure(results, plan, outcome)
    subject = f'"{plan}"'
    if outcome.people_moved is not None:
        subject = f"the nearest valid plan to {subject} ({outcome.people_moved:,.0f} people moved)"
    what = f"{test.measure}, from figures that the study no longer uses"
    if measure:
        what = f"{measure.full_title} ({value_text(results, measure, outcome.value)})"
    call = "significant" if outcome.p < OUTLIER else "not significant"
    return (
        f"Local test of {subject} on {what}: p = {p_text(outcome.p)}, {call} at the 5% level. "
        f"Of {outcome.visited:,} plans visited, itself included, {outcome.as_extreme:,} "
        f"{'was' if outcome.as_extreme == 1 else 'were'} at least as "
        f"{direction_text(results, measure, test.direction)}."
    )


def details(outcome: Outcome) -> list[str]:
    test = outcome.test
    said = [f"The walk was {SAMPLERS[test.method].title}, in which {NULLS[test.method]}."]
    if outcome.changes < FEW_CHANGES:
        said.append("It hardly moved under these rules, so the test had little power.")
    elif outcome.p >= OUTLIER:
        said.append("The test is cautious, so this does not show that the plan is typical.")
    return said + outcome.notes
