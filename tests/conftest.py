import os
from pathlib import Path

import pytest
from hypothesis import settings

from districtlens.data.sources.addresses import BASES

# No test can reach a publisher: one that downloads starts a mirror, and sets these again.
os.environ.update(dict.fromkeys(BASES, "no-mirror:"))
# Compiled code checks its indices only when asked to. Child processes inherit the request.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real states, plans and enumerations."""
    folder = os.environ.get("DISTRICTLENS_TEST_DATA")
    if not folder:
        pytest.skip("needs real data: set DISTRICTLENS_TEST_DATA to its folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    from tests.toy_state import Toy

    return Toy(tmp_path_factory.mktemp("toy"))


@pytest.fixture(scope="session")
def real_setup(data, tmp_path_factory):
    """Turns a study of the real data into its set-up."""
    from districtlens.data.load import load_inputs
    from districtlens.sampling.setup import set_up

    cache = tmp_path_factory.mktemp("real")
    return lambda study: set_up(load_inputs(study, data, cache), data)
