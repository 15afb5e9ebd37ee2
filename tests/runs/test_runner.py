import errno
import json
import os
import subprocess
import sys
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from districtlens.errors import InputError
from districtlens.runs import store
from districtlens.runs.folder import RUN_FORMAT, RunFolder
from districtlens.runs.opening import open_results
from districtlens.runs.pool import StoppedError
from tests.toy_state import summary, toy_study

STUDY = toy_study(rules={"counties": "match"})


@pytest.fixture(scope="module")
def undisturbed(toy, tmp_path_factory):
    out = tmp_path_factory.mktemp("undisturbed")
    toy.run(STUDY.replace(sampler={"min_steps": 30_000}), out)
    return out


@pytest.fixture
def rerun(toy, tmp_path):
    return lambda *allowance: toy.run(
        STUDY.replace(sampler={"min_steps": 30_000}), tmp_path, *allowance
    )


def stored_plans(out):
    return {file.name: file.stat().st_mtime_ns for file in (out / "plans").glob("*.npz")}


def test_the_number_of_workers_changes_nothing(rerun, tmp_path, undisturbed):
    rerun(lambda: 1)
    assert summary(tmp_path) == summary(undisturbed)
    assert summary(tmp_path)["run"]["stable"]


def test_another_seed_gives_other_plans(toy, tmp_path):
    for seed in (1, 2):
        toy.run(toy_study(steps=500, seed=seed), tmp_path / str(seed))
    assert len({summary(tmp_path / seed)["run"]["plans_digest"] for seed in "12"}) == 2


def test_burn_in_and_thinning(toy, tmp_path):
    sample = toy.run(
        toy_study(steps=1005, burn_in=100, thin=10, chains=2), tmp_path
    ).ensemble.sample
    assert sample.step.tolist() == list(range(110, 1001, 10)) * 2
    assert (summary(tmp_path)["run"]["steps"], summary(tmp_path)["run"]["kept"]) == (2010, 180)


def test_a_stopped_run_is_readable_and_resumes(toy, rerun, tmp_path, undisturbed):
    def until_some_are_drawn():
        if len(stored_plans(tmp_path)) >= 6:
            raise StoppedError
        return 2

    with pytest.raises(StoppedError):
        rerun(until_some_are_drawn)
    before = stored_plans(tmp_path)
    assert open_results(RunFolder(tmp_path), toy.setup(STUDY)).ensemble.size > 0
    rerun()
    assert summary(tmp_path) == summary(undisturbed)
    assert before.items() <= stored_plans(tmp_path).items()


def test_an_extended_run_equals_one_that_was_long_from_the_start(toy, tmp_path):
    spacing = {"burn_in": 50, "thin": 7}
    toy.run(toy_study(steps=1234, **spacing), tmp_path / "extended")
    for name in ("extended", "long"):
        toy.run(toy_study(steps=40_001, **spacing), tmp_path / name)
    assert summary(tmp_path / "extended") == summary(tmp_path / "long")


def test_a_new_election_reuses_the_stored_plans(toy, tmp_path):
    study = toy_study(steps=3000)
    toy.run(study.replace(elections=()), tmp_path)
    before = stored_plans(tmp_path)
    toy.run(study, tmp_path)
    assert stored_plans(tmp_path) == before
    assert "Governor.seats" in summary(tmp_path)["plans"]["Blocks"]["measures"]


def test_a_run_ends_at_its_budget_without_a_verdict(toy, tmp_path):
    toy.run(toy_study(method="flip", max_steps=4000), tmp_path)
    assert (summary(tmp_path)["run"]["steps"], summary(tmp_path)["run"]["stable"]) == (
        16_000,
        False,
    )


def test_the_disk_filling_at_any_write_loses_nothing(rerun, tmp_path, undisturbed, monkeypatch):
    real, failures = os.fsync, 0
    for room in count(1):
        writes = count()

        def fsync(file, writes=writes, room=room):
            if next(writes) >= room:
                raise OSError(errno.ENOSPC, "No space left on device")
            real(file)

        monkeypatch.setattr(os, "fsync", fsync)
        try:
            rerun()
            break
        except OSError:
            failures += 1
    assert failures > 3
    assert summary(tmp_path) == summary(undisturbed)


def test_a_damaged_file_is_reported_the_rest_opens_and_resuming_mends_it(
    toy, rerun, tmp_path, undisturbed
):
    whole = rerun().ensemble.size
    for file in tmp_path.rglob(min(stored_plans(tmp_path))):
        data = bytearray(file.read_bytes())
        data[len(data) // 2] ^= 0xFF
        file.write_bytes(data)
    opened = open_results(RunFolder(tmp_path), toy.setup(STUDY)).ensemble
    assert 0 < opened.size < whole
    assert "could not be read (plans/1-" in opened.sample.damage[0]
    (tmp_path / "progress.json").write_text("{broken")
    rerun()
    assert summary(tmp_path) == summary(undisturbed)


def test_other_settings_are_refused_in_a_used_folder(toy, undisturbed):
    before = summary(undisturbed)
    with pytest.raises(InputError, match="Nothing was changed"):
        toy.run(STUDY.replace(sampler={"seed": 2}), undisturbed)
    assert summary(undisturbed) == before


def test_a_run_from_a_newer_version_is_refused(tmp_path):
    (tmp_path / "run.json").write_text(
        json.dumps({"format_version": RUN_FORMAT + 1, "new": "layout"})
    )
    with pytest.raises(InputError, match="newer District Lens"):
        _ = RunFolder(tmp_path).manifest


def test_a_long_run_is_analysed_on_an_even_spread_of_its_plans(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MOST_PLANS", 1000)
    ensemble = toy.run(toy_study(steps=9000, burn_in=0, thin=3), tmp_path).ensemble
    assert (ensemble.size, ensemble.sample.kept) == (1000, 12_000)
    assert set(np.diff(ensemble.sample.step[:250])) == {36}
    again = ensemble.scorer.tallier.tally(ensemble.plans(np.arange(1000)))
    assert np.array_equal(again.totals, ensemble.sample.tallies.totals)


@pytest.mark.long
@pytest.mark.skipif(not hasattr(os, "fork"), reason="forks, to spare fifty start-ups")
def test_fifty_kills_at_random_moments_change_nothing(tmp_path):
    command = [sys.executable, "-m", "tests.runs.killing", str(tmp_path)]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    outcome = json.loads(done.stdout)
    assert outcome["kills"] == 50
    assert outcome["runs"] and all(
        summary(Path(run)) == summary(tmp_path / "calm") for run in outcome["runs"]
    )
