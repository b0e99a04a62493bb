"""Pieces edge to edge, and put together. For the speed, set SHAPEMATCH_RELEASED to a checkout of the first release."""

import os
import pickle
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
from joblib import parallel_config

import shapematch as sm
from shapematch.experiments.pieces import misplaced, scattered, shattered

from .harness import Figure, data_folder, duration, race, seconds
from .piece_cases import (
    SQUARE,
    broken_shapes,
    cells,
    is_right,
    jittered,
    mixed,
    neighbours,
    read_pieces,
    scallops,
    waves,
    zigzags,
)

SEED = 1000
#: Run with the first release: outlines come in, and the seconds for all their pairs go out.
ALL_PAIRS = """
import itertools, pickle, sys, time
sys.path.insert(0, sys.argv[1])
import shapematch as sm
assert sm.__file__.startswith(sys.argv[1]), sm.__file__
pieces = [sm.Contour(xy) for xy in pickle.load(sys.stdin.buffer)]
sm.match(*pieces[:2], partial=True, reflection=False)
start = time.perf_counter()
for a, b in itertools.combinations(pieces, 2):
    sm.match(a, b, partial=True, reflection=False)
print(time.perf_counter() - start)
"""


def accuracy():
    sets = {name: read_pieces(data_folder(), name) for name in ("jigsaw", "cut")}
    for name, truth in sets.items():
        yield from pairs(name, truth)
        yield from wholes(name, truth)
    yield mixtures(mixed(*sets.values()))
    for breaker in (shattered, cells, waves, zigzags, scallops):
        for jitter in (0, 0.001, 0.003):
            yield breaks(breaker, jitter)
    for vertices in (120, 1000):
        yield breaks(shattered, 0.003, vertices)
    for lost in (0, 3):
        yield with_a_stranger(lost)


def pairs(name, truth):
    heap, touching = scattered(truth, seed=SEED), neighbours(truth)
    joins = {(a, b): sm.join(heap[a], heap[b]) for a, b in touching}
    right = sum(is_right(m.transform, *pair, heap, truth) for pair, m in joins.items())
    found = sum(m.found for m in joins.values())
    yield Figure(f"{name}: true neighbours joined rightly", f"{right} of {len(joins)}", f"m.found: {found}")
    strangers = [pair for pair in combinations(range(len(truth)), 2) if pair not in joins][::4]
    found = np.mean([sm.join(heap[a], heap[b]).found for a, b in strangers])
    yield Figure(f"{name}: m.found on {len(strangers)} other pairs", f"{found:.0%}")


def wholes(name, truth):
    for reflection in (False, True):
        whole = sm.assemble(scattered(truth, seed=SEED, face_down=reflection / 2), reflection)
        right = len(set(whole.groups[0]) - set(misplaced(whole, truth)))
        yield Figure(f"{name}{', half face down' * reflection}: right in the largest group", f"{right} of {len(truth)}")


def mixtures(truth, trials=10):
    results = [sm.assemble(scattered(truth, loss=0.2, seed=SEED + k)) for k in range(trials)]
    wrong = sum(len(misplaced(whole, truth)) for whole in results)
    alone = sum(len(group) == 1 for whole in results for group in whole.groups)
    return Figure(f"Both mixed, a fifth removed: placed wrongly in {trials} trials", str(wrong), f"left alone: {alone}")


def breaks(breaker, jitter, vertices=300, trials=48):
    restored = wrong = joined = 0
    for k, truth in enumerate(broken_shapes(breaker, range(SEED, SEED + trials), vertices=vertices)):
        whole = sm.assemble(jittered(truth, jitter, k))
        strays = misplaced(whole, truth)
        restored, wrong = restored + (len(whole.groups) == 1 and not strays), wrong + len(strays)
        joined += len(set(whole.groups[0]) - set(strays))
    what = f"12 pieces by {breaker.__name__}, {vertices} vertices, jitter {jitter:.1%}: wholly restored"
    pieces = f"of {12 * trials} pieces, {joined} right in the largest group and {wrong} placed wrongly"
    return Figure(what, f"{restored} of {trials}", pieces)


def with_a_stranger(lost, trials=48):
    heaps, wrong, adopted = [*broken_shapes(shattered, range(SEED, SEED + trials))], 0, 0
    for k, pieces in enumerate(heaps):
        rng = np.random.default_rng(k)
        truth = mixed([heaps[k - 1][rng.integers(12)]], [pieces[i] for i in rng.permutation(12)[lost:]])
        whole = sm.assemble(jittered(truth, 0.003, k))
        wrong, adopted = wrong + len(misplaced(whole, truth)), adopted + ([0] not in whole.groups)
    what = f"12 pieces by shattered, {lost} lost, a stranger added, jitter 0.3%: the stranger is joined"
    return Figure(what, f"{adopted} of {trials}", f"of {(13 - lost) * trials} pieces, {wrong} placed wrongly")


def speed():
    heap = scattered(read_pieces(data_folder(), "cut"), seed=SEED)
    few, many = (scattered(shattered(SQUARE, count, SEED), seed=SEED) for count in (20, 200))
    with parallel_config(n_jobs=1):
        ours, small, large = (seconds(lambda pieces=pieces: sm.assemble(pieces)) for pieces in (heap, few, many))
    peer = "the first release's partial=True on all pairs"
    yield race("Assemble the 36 pieces of cut, on one core", ours, peer, _released_on_all_pairs(heap))
    yield Figure("Time for 200 pieces over 20", f"{large / small:.0f}", f"{duration(large)} and {duration(small)}")
    yield Figure("Join two pieces", duration(seconds(lambda: sm.join(heap[0], heap[1]))))


def _released_on_all_pairs(heap):
    if not os.environ.get("SHAPEMATCH_RELEASED"):
        raise SystemExit("Set SHAPEMATCH_RELEASED to a checkout of the first release (see docs/benchmarks.md).")
    command = [sys.executable, "-c", ALL_PAIRS, str(Path(os.environ["SHAPEMATCH_RELEASED"], "lib").resolve())]
    outlines = pickle.dumps([piece.points for piece in heap.values()])
    return float(subprocess.run(command, input=outlines, stdout=subprocess.PIPE, check=True).stdout)
