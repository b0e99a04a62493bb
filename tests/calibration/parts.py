"""Every fourth MPEG-7 outline from the first, and the built-in shapes. The benchmarks use other outlines.

A part covers 10% to 90% of its outline, and is jittered or comes from another pose. Seeds count from 0. The score
is the share of parts that are placed, and a change must gain half a point, which is about its standard error.
"""

import numpy as np
from tests.benchmarks.part_cases import part_trial
from tests.calibration._search import coordinate_search

import shapematch as sm

GRIDS = {
    "PART_BLUR": (0.005, 0.01, 0.015, 0.02),
    "WHOLE_BLUR": (0.001, 0.002, 0.004),
    "EVENNESS": (0.0, 0.015, 0.03, 0.06),
    "BENT_BELOW": (5, 6, 7, 8),
}
START = {"PART_BLUR": 0.01, "WHOLE_BLUR": 0.002, "EVENNESS": 0.03, "BENT_BELOW": 7}
NAMES = tuple(GRIDS)


def fit():
    outlines = list(sm.datasets.mpeg7().values())[::4]
    ranges = (0.1, 0.3), (0.2, 0.5), (0.1, 0.9)
    trials = [part_trial(outline, seed, shares=ranges[seed % 3]) for seed, outline in enumerate(3 * outlines)]
    bent = [_from_another_pose(kind, seed) for seed, kind in enumerate(10 * sm.datasets.CLASSES)]

    def score():
        placed = [trial.is_solved_by(sm.match(trial.source, trial.target)) for trial in trials]
        for part, whole, truth in bent:
            misses = sm.match(part, whole).transfer(part.points) - truth
            placed.append(np.hypot(*misses.T).mean() < 0.01 * whole.length)
        return np.mean(placed)

    return coordinate_search(score, GRIDS, START, least_gain=0.005)


def _from_another_pose(kind, seed):
    rng = np.random.default_rng(seed)
    one, other = sm.datasets.shape(kind, 2 * seed + 1), sm.datasets.shape(kind, 2 * seed + 2)
    rows = (rng.integers(len(one)) + np.arange(rng.uniform(0.1, 0.9) * len(one), dtype=int)) % len(one)
    return sm.Contour(one.points[rows], closed=False), other, other.points[rows]
