"""What every benchmark shares: the record of one figure, the clock and the data folder."""

import os
import time
import tracemalloc
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Figure:
    """One measured line of the report. `against` names the peer or reference and its value."""

    what: str
    value: str
    against: str = ""


def data_folder():
    if not os.environ.get("SHAPEMATCH_DATA"):
        raise SystemExit("Set SHAPEMATCH_DATA to the folder of public data sets (see docs/benchmarks.md).")
    return Path(os.environ["SHAPEMATCH_DATA"])


def seconds(call, budget=1.0):
    """The median time of a warm call, repeated for about `budget` seconds."""
    call()
    times = []
    while sum(times) < budget and len(times) < 200:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return sorted(times)[len(times) // 2]


def peak_megabytes(call):
    """The peak of memory allocated during the call, by Python, NumPy and numba."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def duration(time):
    return f"{time:.3g} s" if time >= 1 else f"{time * 1e3:.3g} ms"


def race(what, ours, peer, theirs):
    """Our time beside a peer's, both in seconds and measured in this run."""
    verdict = f"{theirs / ours:,.1f}x faster" if ours <= theirs else f"{ours / theirs:,.1f}x slower"
    return Figure(what, f"{duration(ours)}, {verdict}", f"{peer}: {duration(theirs)}")
