"""A new process: the import, and the first match of each kind, with and without compiled kernels on disk."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.harness import Figure, duration
from tests.browser.lab import NOTEBOOKS, server

PROGRAM = """
import time
start = time.perf_counter()
import shapematch as sm
cat, other = sm.datasets.shape("cat"), sm.datasets.shape("cat", 1)
{}
print(time.perf_counter() - start)
"""
FIRST_CALLS = {
    "make two shapes": "",
    "match outlines": "sm.match(cat, other)",
    "match outlines by the filter": "sm.match(cat, other, sm.ParticleFilter())",
    "match a part": "sm.match(cat.part(0.1, 0.4), other)",
    "match a pattern": "sm.match(cat.points[::36], cat.points[::12])",
    "match clouds": "sm.match(cat.points[::4], other.points[::4], model='deformable')",
    "open the workbench": "sm.explore()",
}
# Prints how many cells of the notebook compile something.
COMPILING_CELLS = """
import contextlib, json, sys
from numba.core.event import install_recorder
names, count = {}, 0
for cell in json.load(open(sys.argv[1], "rb"))["cells"]:
    if cell["cell_type"] == "code":
        with install_recorder("numba:compile") as compiled, contextlib.redirect_stdout(None):
            exec("".join(cell["source"]), names)
        count += bool(compiled.buffer)
print(count)
"""


def speed():
    yield from _after_a_first_lab()
    for what, call in FIRST_CALLS.items():
        with tempfile.TemporaryDirectory() as cache:
            command, variables = [sys.executable, "-c", PROGRAM.format(call)], os.environ | {"NUMBA_CACHE_DIR": cache}
            cold, warm = (float(subprocess.check_output(command, env=variables)) for _ in range(2))
        yield Figure(f"Import and {what}", f"{duration(cold)} after installing; {duration(warm)} later")


def _after_a_first_lab(patience=120):
    with tempfile.TemporaryDirectory() as temporary:
        home, start = Path(temporary), time.monotonic()
        cache = {"NUMBA_CACHE_DIR": str(home / "cache")}
        with server(
            [sys.executable, "-m", "shapematch", "lab", "--no-browser", "--allow-root", "--port=0"], home, **cache
        ):
            while not (done := any(home.rglob("*_finished*.nbc"))) and time.monotonic() < start + patience:
                time.sleep(0.5)
            taken = time.monotonic() - start
        yield Figure("A first `shapematch lab` has compiled for the course", duration(taken) if done else "not yet")
        options = {"env": os.environ | cache, "cwd": home, "stderr": subprocess.DEVNULL}
        commands = [[sys.executable, "-c", COMPILING_CELLS, path] for path in sorted(NOTEBOOKS.glob("*.ipynb"))]
        count = sum(int(subprocess.check_output(command, **options)) for command in commands)
        yield Figure(f"Cells that compile anything, {patience} s after a first `shapematch lab`", str(count))
