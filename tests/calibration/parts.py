"""Three in four MPEG-7 outlines, and the built-in shapes. The benchmarks use the other outlines.

A part covers 10% to 90% of its outline, has 25, 60 or 200 vertices, and is jittered or comes from another pose. Seeds
count from 0. The score is the share of parts that are placed. Every combination of the two numbers for paced
parts is tried. A change to another number must gain twice its standard error.
"""

from itertools import cycle, product
from unittest.mock import patch

import numpy as np
from tests.benchmarks.part_cases import part_trial
from tests.calibration._search import coordinate_search, grid_search

import shapematch as sm
from shapematch.matching import fitted
from shapematch.matching.parts.tracks import is_paced, vertex_jitter

PACED = {"PACED_EVENNESS": (0.03, 0.1, 0.3, 1.0), "PACED_ERRORS": (60, 90, 120)}
GRIDS = {
    "PART_BLUR": (0.005, 0.01, 0.015),
    "WHOLE_BLUR": (0.001, 0.002, 0.004),
    "EVENNESS": (0.015, 0.03, 0.06),
    "JITTER_ERRORS": (15, 30, 60),
    "RIGID_FLOOR": (0.0003, 0.001, 0.003),
    "BENT_ERRORS": (6, 12, 24),
    "BENT_FLOOR": (0.002, 0.005, 0.01),
    "BENT_BELOW": (5, 7, 9),
}
START = {name: grid[1] for name, grid in GRIDS.items()}
NAMES = (*GRIDS, *PACED)


def fit():
    outlines = [outline for k, outline in enumerate(sm.datasets.mpeg7().values()) if k % 4 < 3]
    kinds = cycle(product((25, 60, 200), ((0.1, 0.2), (0.1, 0.3), (0.2, 0.5), (0.1, 0.9))))
    trials = [
        part_trial(outline, seed, points, shares=shares)
        for seed, (outline, (points, shares)) in enumerate(zip(5 * outlines, kinds, strict=False))
    ]
    bent = [_from_another_pose(kind, seed) for seed, kind in enumerate(40 * sm.datasets.CLASSES)]

    def placed(trials):
        return [trial.is_solved_by(sm.match(trial.source, trial.target)) for trial in trials]

    def score():
        misses = [(sm.match(part, whole).transfer(part.points) - truth) / whole.length for part, whole, truth in bent]
        return np.array(placed(trials) + [np.hypot(*each.T).mean() < 0.01 for each in misses], float)

    paced = [trial for trial in trials if is_paced(trial.source, vertex_jitter(trial.source))]
    with patch.multiple(fitted, **START):
        first = grid_search(lambda: np.mean(placed(paced)), PACED)
    with patch.multiple(fitted, **first):
        return coordinate_search(score, GRIDS, START) | first


def _from_another_pose(kind, seed):
    rng = np.random.default_rng(seed)
    one, other = sm.datasets.shape(kind, 2 * seed + 1), sm.datasets.shape(kind, 2 * seed + 2)
    rows = (rng.integers(len(one)) + np.arange(rng.uniform(0.1, 0.9) * len(one), dtype=int)) % len(one)
    return sm.Contour(one.points[rows], closed=False), other, other.points[rows]
