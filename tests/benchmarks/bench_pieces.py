"""Pieces edge to edge, and put together. The design saw the jigsaw and generated breaks of smaller seeds."""

from itertools import combinations

import numpy as np
from joblib import parallel_config

import shapematch as sm
from shapematch.experiments.pieces import misplaced, scattered, shattered

from .harness import Figure, data_folder, duration, race, seconds
from .piece_cases import SQUARE, broken_shapes, cells, is_right, jittered, mixed, neighbours, read_pieces

SEED = 1000


def accuracy():
    sets = {name: read_pieces(data_folder(), name) for name in ("jigsaw", "cut")}
    for name, truth in sets.items():
        yield from pairs(name, truth)
        yield from wholes(name, truth)
    yield mixtures(mixed(*sets.values()))
    for breaker in (shattered, cells):
        for jitter in (0, 0.001, 0.003):
            yield breaks(breaker, jitter)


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


def breaks(breaker, jitter, trials=48):
    restored = wrong = 0
    for k, truth in enumerate(broken_shapes(breaker, range(SEED, SEED + trials))):
        whole = sm.assemble(jittered(truth, jitter, k))
        strays = misplaced(whole, truth)
        restored, wrong = restored + (len(whole.groups) == 1 and not strays), wrong + len(strays)
    what = f"Built-in shapes in 12 by {breaker.__name__}, jitter {jitter:.1%}: wholly restored"
    return Figure(what, f"{restored} of {trials}", f"pieces placed wrongly: {wrong} of {12 * trials}")


def speed():
    heap = scattered(read_pieces(data_folder(), "cut"), seed=SEED)
    few, many = (scattered(shattered(SQUARE, count, SEED), seed=SEED) for count in (20, 200))
    with parallel_config(n_jobs=1):
        ours, small, large = (seconds(lambda pieces=pieces: sm.assemble(pieces)) for pieces in (heap, few, many))
    all_pairs = seconds(lambda: [sm.match(a, b, partial=True) for a, b in combinations(heap.values(), 2)])
    yield race("Assemble the 36 pieces of cut, on one core", ours, "partial=True on all pairs", all_pairs)
    yield Figure("Time for 200 pieces over 20", f"{large / small:.0f}", f"{duration(large)} and {duration(small)}")
    yield Figure("Join two pieces", duration(seconds(lambda: sm.join(heap[0], heap[1]))))
