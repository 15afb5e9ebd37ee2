import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real states, plans and enumerations."""
    folder = os.environ.get("DISTRICTLENS_TEST_DATA")
    if not folder:
        pytest.skip("needs real data: set DISTRICTLENS_TEST_DATA to its folder")
    return Path(folder).resolve()
