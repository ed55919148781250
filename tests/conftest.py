import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["GCNPIPE_OFFLINE"] = "1"
os.environ.pop("GCNPIPE_MIRROR", None)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real graphs, which is no part of the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the real graphs in ../shared/data")
    return folder
