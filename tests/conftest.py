from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The real data sets, which are not part of the project. Tests that need them are skipped without them."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the real data sets in ../shared/data")
    return folder
