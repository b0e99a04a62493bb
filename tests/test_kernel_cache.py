"""Machine code on disk never outlives its sources, and a place to keep it is not needed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from shapematch import _numeric

FILES = {
    "__init__.py": "",
    "constants.py": "STEP = 1",
    "pair.py": "from typing import NamedTuple\nclass Pair(NamedTuple):\n    a: int\n    b: int",
    "inner.py": "from shapematch._numeric import kernel\nfrom shapematch.constants import STEP\n"
    "@kernel\ndef inner(x):\n    return x + STEP",
    "outer.py": "from shapematch._numeric import kernel\nfrom shapematch.inner import inner\n"
    "from shapematch.pair import Pair\n@kernel\ndef outer(pair):\n    return inner(pair.a)",
}
PROGRAM = "from shapematch.outer import *; print(outer(Pair(10, 0)), len(outer.stats.cache_hits))"


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "shapematch"
    folder.mkdir()
    shutil.copy(_numeric.__file__, folder)
    for name, text in FILES.items():
        (folder / name).write_text(text)
    return folder


def run(package, **variables):
    """The kernel's result, and whether it came from the cache."""
    variables = os.environ | {"PYTHONPATH": str(package.parent), "NUMBA_CACHE_DIR": ""} | variables
    result, hits = subprocess.check_output([sys.executable, "-B", "-c", PROGRAM], env=variables).split()
    return int(result), bool(int(hits))


def edit(path: Path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_a_change_to_a_called_kernel_or_its_constant_is_seen(package):
    assert run(package) == (11, False)
    edit(package / "inner.py", "x + STEP", "x - STEP")
    assert run(package) == (9, False)
    edit(package / "constants.py", "1", "3")
    assert run(package) == (7, False)
    assert len(list(package.rglob("*.nbi"))) == 2


def test_a_cache_built_into_an_image_is_used_and_one_that_names_a_moved_class_is_not(package):
    run(package, NUMBA_CPU_NAME="generic")
    for path in package.glob("*.py"):
        os.utime(path, (0, 0))
    assert run(package, NUMBA_CPU_NAME="generic") == (11, True)
    (package / "pair.py").rename(package / "moved.py")
    edit(package / "outer.py", "shapematch.pair", "shapematch.moved")
    assert run(package, NUMBA_CPU_NAME="generic") == (11, False)


def test_kernels_run_with_nowhere_to_write(package):
    # A file in a folder's place stops root as well, which permissions would not.
    (blocked := package / "__pycache__").touch()
    assert run(package, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == (11, False)
    assert not list(package.parent.rglob("*.nbi"))
