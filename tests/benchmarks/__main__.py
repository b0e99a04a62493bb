"""Measure and print Markdown tables: python -m tests.benchmarks [TOPIC ...] [--only accuracy|speed]"""

import argparse
import importlib
import os
from pathlib import Path

# Every figure is for one thread, and the libraries read these when they load.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"):
    os.environ[variable] = "1"

topics = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"any of {', '.join(topics)}; default: all")
parser.add_argument("--only", choices=["accuracy", "speed"])
arguments = parser.parse_args()

for topic in arguments.topics or topics:
    module = importlib.import_module(f"tests.benchmarks.bench_{topic}")
    for kind in [arguments.only] if arguments.only else ["accuracy", "speed"]:
        if hasattr(module, kind):
            print(f"\n### {topic.capitalize().replace('_', ' ')}: {kind}\n\n| | shapematch | Against |\n|---|---|---|")
            for figure in getattr(module, kind)():
                print(f"| {figure.what} | {figure.value} | {figure.against} |", flush=True)
