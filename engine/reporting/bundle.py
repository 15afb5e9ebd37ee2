"""The replay bundle: a study, its input files, and the numbers that running it must give again.

It holds no sampled plans. Whoever opens it draws them afresh, which is what makes it evidence.
"""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from districtlens.analysis.results import Results
from districtlens.data.files.archives import Member, companions, open_zip
from districtlens.data.files.names import safe_name
from districtlens.data.plans.extracts import with_extracts
from districtlens.errors import InputError, counted, listing
from districtlens.reporting.replay import Replay, compare_summaries
from districtlens.reporting.summary import summarise
from districtlens.runs import local_test_store
from districtlens.runs.folder import RunFolder
from districtlens.runs.side_runs import lacking, main_run, side_runs_of
from districtlens.storage import atomic, fingerprint, write_text
from districtlens.study.file import (
    map_paths,
    parse_study,
    read_study,
    study_paths,
    study_text,
    with_files_renamed,
    write_study,
)
from districtlens.study.study import Study

CLAIM = "claimed.json"  # the bundle's summary, kept beside the study that it unpacks to
TESTS = "local_tests.json"
RECORDS = {"study.toml", "summary.json", TESTS}


class ClaimedSummary(BaseModel):
    study: str
    summary: dict[str, Any]
    first_release: bool = True


def write_bundle(run: RunFolder, results: Results, path: Path) -> None:
    run, results = main_run(run, results)
    stored, extracts = with_extracts(_as_shown(run, results), results.setup.inputs, run.home)
    names = {
        source: f"inputs/{number}/{Path(source).name}"
        for number, source in enumerate(study_paths(stored), 1)
    }
    study = map_paths(stored, names.__getitem__)
    sampler = study.sampler.replace(workers=None)
    if not sampler.files:
        sampler = sampler.replace(
            steps=results.unfiltered.sample.steps,
            min_steps=None,
            segment=run.manifest.schedule.segment,
        )
    lengths = {
        each.place: RunFolder(each.path).progress.steps if each.state == "finished" else 0
        for each in side_runs_of(results)
        if each.ended
    }
    side_runs = study.side_runs.replace(replay=lengths if side_runs_of(results) else None)
    study = study.replace(sampler=sampler, side_runs=side_runs)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as bundle:
        bundle.writestr("study.toml", study_text(study))
        bundle.writestr("summary.json", json.dumps(summarise(results), indent=1))
        bundle.writestr(TESTS, local_test_store.packed(run, results))
        for source, name in names.items():
            if source in extracts:
                bundle.writestr(name, extracts[source])
                continue
            for part in companions(run.home / source):
                bundle.write(part, f"{name.rpartition('/')[0]}/{part.name}")


def _as_shown(run: RunFolder, results: Results) -> Study:
    """The study behind the results, with its paths from the run's home."""
    stored, shown = read_study(run.home / "study.toml"), results.setup.study
    run_settings = {"name", "rules", "sampler", "filters", "side_runs"}
    if _pathless(stored, run_settings) != _pathless(shown, run_settings):
        raise InputError("The study has changed since these results were opened. Open them again.")
    sampler = shown.sampler
    if sampler.files:
        sampler = sampler.replace(files=run.study_from(run.home).sampler.files)
    return stored.replace(
        **{key: getattr(shown, key) for key in run_settings} | {"sampler": sampler}
    )


def unpack_bundle(data: bytes, folder: Path) -> None:
    """Whatever the names inside, everything lands under `folder`."""
    with open_zip(Member("The bundle", lambda: data), []) as bundle:
        entries = {entry.filename: entry for entry in bundle.infolist() if not entry.is_dir()}
        if not {"study.toml", "summary.json"} <= entries.keys():
            raise InputError(
                "This zip is not a replay bundle: it has no study.toml and summary.json. To use it "
                "as data, start a study from your own files."
            )
        try:
            study = parse_study(bundle.read("study.toml"), "study.toml")
            if missing := [path for path in study_paths(study) if path not in entries]:
                raise InputError(f"The bundle lacks {listing(missing)}. Ask for it again.")
            study = with_files_renamed(study, _safe)
            summary = json.loads(bundle.read("summary.json"))
            claim = ClaimedSummary(study=_identity(study), summary=summary, first_release=False)
            if TESTS in entries:
                local_test_store.unpack(bundle.read(TESTS), folder)
            for name in entries.keys() - RECORDS:
                with atomic(folder / _safe(name)) as file:
                    file.write(bundle.read(name))
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
            raise InputError("The bundle is damaged. Download it again.") from None
    write_text(folder / CLAIM, claim.model_dump_json())
    write_study(study, folder / "study.toml")


def _safe(name: str) -> str:
    place, _, file = name.rpartition("/")
    return f"inputs/bundle-{safe_name(place)}/{safe_name(file)}"


def replay_of(folder: Path, run: RunFolder, results: Results) -> Replay | None:
    """How the results compare with those of the bundle unpacked in `folder`.

    None if there is no such bundle, or the run is unfinished or of a study changed since.
    """
    try:
        claimed = ClaimedSummary.model_validate_json((folder / CLAIM).read_bytes())
    except (OSError, ValueError):
        return None
    unchanged = claimed.study == _identity(read_study(folder / "study.toml"))
    # The first release kept an identity that cannot be worked out again.
    if run.progress.state != "finished" or not (unchanged or claimed.first_release):
        return None
    if lacking(results):
        return None
    replay = compare_summaries(claimed.summary, summarise(results))
    tests = [record for _, record in local_test_store.all_tests(run) if record.claimed]
    differences = [f"local_tests/{each.test.measure}" for each in tests if each.refuted]
    notes = replay.not_compared
    if waiting := sum(each.outcome is None for each in tests):
        notes += (f"Not run again here: {counted(waiting, 'local test')} that it holds.",)
    replay = Replay(replay.differences + differences, notes)
    return replay if unchanged or not replay.differences else None


def _identity(study: Study) -> str:
    return fingerprint(_pathless(study, {"name": True, "sampler": {"workers"}}))


def _pathless(study: Study, without: Any) -> dict[str, Any]:
    """Settings left alone stay out, so that a new one changes nothing."""
    return map_paths(study, lambda path: "").model_dump(exclude=without, exclude_defaults=True)
