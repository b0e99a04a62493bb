import pytest

from .lab import CHROMIUM, jupyter_lab


@pytest.fixture(scope="session", autouse=True)
def chromium():
    if CHROMIUM is None:
        pytest.skip("the browser tests need chromium on PATH")


@pytest.fixture(scope="module")
def lab():
    """JupyterLab, running in Chromium."""
    with jupyter_lab() as running:
        yield running
