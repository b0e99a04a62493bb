"""Fit the numbers of shapematch/matching/fitted.py again, and print them beside the shipped ones."""

import argparse
import time
from pathlib import Path

import numpy as np
from tests.calibration import rewritten, shipped, topics

from shapematch.matching import fitted

known = topics()
parser = argparse.ArgumentParser(prog="python -m tests.calibration", description=__doc__)
parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"any of {', '.join(known)}; default: all")
parser.add_argument("--write", action="store_true", help="put the fitted values into fitted.py")
arguments = parser.parse_args()
if unknown := set(arguments.topics) - set(known):
    parser.error(f"the topics are {', '.join(known)}, not {', '.join(sorted(unknown))}")

before, path = shipped(), Path(fitted.__file__)
for name in arguments.topics or known:
    topic, start = known[name], time.process_time()
    print(f"\n### {name}\n\n{topic.__doc__.strip()}\n", flush=True)
    values = {key: np.asarray(value).tolist() for key, value in topic.fit().items()}
    values = {key: tuple(value) if isinstance(value, list) else value for key, value in values.items()}
    if set(values) != set(topic.NAMES):
        raise SystemExit(f"{name}.fit() gave {sorted(values)}, but its NAMES are {sorted(topic.NAMES)}.")
    print("| | Fitted | Shipped | |\n|---|---|---|---|")
    for key, value in values.items():
        print(f"| {key} | {value} | {before.get(key)} | {'' if value == before.get(key) else 'differs'} |")
    print(f"\n{time.process_time() - start:.0f} s of processor time", flush=True)
    if arguments.write:
        path.write_text(rewritten(path.read_text(encoding="utf-8"), values), encoding="utf-8")
        vars(fitted).update(values)  # later topics build on these
