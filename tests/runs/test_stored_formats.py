"""What one release stored, every later one must open. Never regenerate these folders: add one."""

import json
import shutil
from pathlib import Path

import pytest

from engine.hosting.studies import StudyFolder
from engine.inputs.load import load_inputs
from engine.runs import jobs
from engine.runs.bundle import figures_that_differ
from engine.runs.opening import open_results
from engine.runs.summary import summarise
from engine.sampling.setup import set_up
from engine.storage import FORMAT_VERSION

STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_study_opens_with_its_run_and_its_numbers(version, tmp_path):
    folder = StudyFolder(shutil.copytree(STORED / f"format-{version}", tmp_path / "study"))
    setup = set_up(load_inputs(folder.study, folder.path, folder.cache), folder.path)
    run = jobs.run_of(folder, setup)
    assert run.progress.state == "finished"
    stored = json.loads(run.summary_file.read_bytes())
    assert figures_that_differ(stored, summarise(open_results(run, setup))) == []
