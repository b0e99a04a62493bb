"""A new process: the import, and the first match of each kind, with and without compiled kernels on disk."""

import os
import subprocess
import sys
import tempfile

from tests.benchmarks.harness import Figure, duration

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


def speed():
    for what, call in FIRST_CALLS.items():
        with tempfile.TemporaryDirectory() as cache:
            command, variables = [sys.executable, "-c", PROGRAM.format(call)], os.environ | {"NUMBA_CACHE_DIR": cache}
            cold, warm = (float(subprocess.check_output(command, env=variables)) for _ in range(2))
        yield Figure(f"Import and {what}", f"{duration(cold)} after installing; {duration(warm)} later")
