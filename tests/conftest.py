import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which are not part of the project."""
    if not os.environ.get("SHAPEMATCH_DATA"):
        pytest.skip("set SHAPEMATCH_DATA to the folder of public data sets")
    return Path(os.environ["SHAPEMATCH_DATA"])
