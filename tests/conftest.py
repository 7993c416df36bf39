import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real campaigns. They carry no licence to redistribute, so they are not in the repository."""
    folder = os.environ.get("RUNPOOL_TEST_DATA")
    if not folder:
        pytest.skip("RUNPOOL_TEST_DATA does not name a folder of real campaigns")
    return Path(folder)
