"""The run folder: the only thing that the worker and the pages share."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal
from weakref import WeakKeyDictionary

from pydantic import BaseModel, ValidationError

from districtlens.data.files.archives import companions
from districtlens.data.inputs import Inputs
from districtlens.errors import InputError, listing
from districtlens.runs import format_1
from districtlens.runs.identity import drawn_under
from districtlens.runs.input_copies import copy_in
from districtlens.sampling.schedule import Schedule
from districtlens.sampling.setup import Setup
from districtlens.storage import file_hash, fingerprint, write_text
from districtlens.study.file import (
    check_format_version,
    map_paths,
    read_study,
    study_paths,
    write_study,
)
from districtlens.study.study import Study

_content_keys: WeakKeyDictionary[Inputs, str] = WeakKeyDictionary()


RUN_FORMAT = 2


class Versioned(BaseModel):
    format_version: int = RUN_FORMAT


class Manifest(Versioned):
    """What the stored plans are."""

    drawn_under: dict[str, Any] = {}
    ensemble_key: str | None = None  # format 1 has this instead
    units_key: str
    units: int
    districts: int
    chains: int
    schedule: Schedule
    matched: dict[str, float] | None = None  # region strengths, once the pilot runs have chosen
    tuning: dict[str, float] = {}  # whatever else they chose

    def differences(self, setup: Setup) -> list[str]:
        """The settings in which a study is not the one that the plans were drawn under."""
        if self.format_version == 1:
            same = self.ensemble_key == format_1.ensemble_key(setup)
            found = [] if same else ["units, rules or sampler settings"]
        else:
            now, then = drawn_under(setup), self.drawn_under
            found = [name for name in then | now if then.get(name) != now.get(name)]
        return found + ["segment"] * (
            setup.study.sampler.segment not in (None, self.schedule.segment)
        )


class Progress(BaseModel):
    state: Literal[
        "starting", "matching", "sampling", "checking", "finished", "stopped", "failed"
    ] = "starting"
    steps: int = 0  # what every chain has completed
    done: int = 0  # by all chains together
    expected: int = 0  # in all, as far as can be told
    kept: int = 0
    seconds: float = 0.0
    seconds_left: float | None = None
    preview: list[list[float | None]] = []  # percentiles by rank
    preview_of: str = ""
    study_key: str = ""  # of the study that it finished
    problem: str = ""
    workable_tolerance: float | None = None
    steps_before: int = 0  # at which it had finished, before it was taken up again

    @property
    def last_finished_at(self) -> int:
        return self.steps if self.state == "finished" else self.steps_before


def units_key(setup: Setup) -> str:
    """The same for any two studies whose plans can be scored side by side."""
    ids = setup.inputs.geography.ids[setup.scope.inside]
    seats = setup.scope.seats
    return fingerprint(ids.tolist(), seats.tolist() if seats.max() > 1 else len(seats))


def study_key(setup: Setup) -> str:
    """Changes whenever a finished run has to be looked at again, wherever the files lie."""
    pathless = map_paths(setup.study, lambda path: "")
    settings = pathless.replace(goal=None).model_dump(
        exclude={"name": True, "filters": True, "side_runs": True, "sampler": {"segment"}},
        exclude_defaults=True,
    )
    return fingerprint(settings, _content_key(setup.inputs))


def _content_key(inputs: Inputs) -> str:
    if inputs not in _content_keys:
        plans = [(plan.labels, fingerprint(plan.assignment)) for plan in inputs.plans]
        split = [plan.portions.fraction for plan in inputs.plans if plan.portions]
        split += [inputs.totals(plan) for plan in inputs.plans if plan.blocks]
        totals = [c for plan in inputs.totals_plans for pair in plan.totals.values() for c in pair]
        people = [column for group in inputs.groups for column in (group.count, group.of)]
        votes = [
            column for election in inputs.elections for column in (election.first, election.second)
        ]
        regions = [region.of_unit for region in inputs.regions.values()]
        _content_keys[inputs] = fingerprint(
            plans, *split, *totals, *people, *votes, *regions, inputs.incumbents
        )
    return _content_keys[inputs]


def _relative(file: Path, folder: Path) -> str:
    return Path(os.path.relpath(file, folder)).as_posix()


@dataclass(frozen=True)
class RunFolder:
    path: Path
    study_folder: Path | None = field(default=None, compare=False)  # in the app, of all its runs

    @property
    def home(self) -> Path:
        """Where the study and its local tests are kept."""
        return self.study_folder or self.path

    @property
    def study_file(self) -> Path:
        return self.path / "study.toml"

    @property
    def summary_file(self) -> Path:
        return self.path / "summary.json"

    @property
    def nearest_file(self) -> Path:
        """The nearest plan that a failed search found."""
        return self.path / "nearest-plan.csv"

    @property
    def study(self) -> Study:
        return read_study(self.study_file)

    def study_from(self, folder: Path) -> Study:
        """The study, with its paths relative to another folder."""
        return map_paths(self.study, lambda path: _relative(self.path / path, folder))

    @property
    def exists(self) -> bool:
        return (self.path / "run.json").exists()

    @property
    def manifest(self) -> Manifest:
        if not self.exists:
            raise InputError(
                f'"{self.path}" holds no run. Name the folder that a run was saved in.'
            )
        data = (self.path / "run.json").read_bytes()
        try:
            check_format_version(
                Versioned.model_validate_json(data).format_version, "This run", RUN_FORMAT
            )
            return Manifest.model_validate_json(data)
        except ValidationError:
            raise InputError(
                f'run.json in "{self.path.name}" is damaged. Restore it from a backup, or run the '
                "study afresh: the same seed gives the same plans."
            ) from None

    def save_manifest(self, manifest: Manifest) -> None:
        write_text(self.path / "run.json", manifest.model_dump_json(indent=2))

    @property
    def progress(self) -> Progress:
        """A lost record costs little: a resumed run finds its checkpoints again."""
        with suppress(OSError, ValidationError):
            return Progress.model_validate_json((self.path / "progress.json").read_bytes())
        return Progress()

    def is_current(self, setup: Setup) -> bool:
        """Whether it was last finished for this very study."""
        key = self.progress.study_key
        return key in (study_key(setup), format_1.study_key(setup, _content_key(setup.inputs)))

    def save_progress(self, progress: Progress) -> None:
        write_text(self.path / "progress.json", progress.model_dump_json())

    def input_hashes(self, shown: Study) -> dict[str, str]:
        """SHA-256 by file name. Outside the app, the files are the run's own copies."""
        paths = study_paths(shown if self.study_folder else self.study)
        files = (part for path in paths for part in companions(self.home / path))
        return {file.name: file_hash(file) for file in files}

    def prepare(self, setup: Setup, source: Path, copy_inputs: bool) -> None:
        """Make this the folder of a study whose paths are relative to `source`."""
        manifest = Manifest(
            drawn_under=drawn_under(setup),
            units_key=units_key(setup),
            units=setup.scope.graph.units,
            districts=len(setup.scope.districts),
            chains=setup.study.sampler.chains,
            schedule=Schedule.of(setup.unweighted),
        )
        if not self.exists:
            self.save_manifest(manifest)
        elif differences := self.manifest.differences(setup):
            raise InputError(
                f'"{self.path}" holds a run with other {listing(differences)}. Nothing was '
                "changed. Choose another folder."
            )

        def relocate(path: str) -> str:
            file = copy_in(source / path, self.home) if copy_inputs else source / path
            return _relative(file, self.path)

        write_study(map_paths(setup.study, relocate), self.study_file)
