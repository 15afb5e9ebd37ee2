import pytest

from engine.inputs import cache, jobs
from tests.inputs.making import Folder


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A study's folder. Its files are read in this process, which is quicker than a child."""
    monkeypatch.setattr(cache, "run_child", jobs.run)
    return Folder(tmp_path)
