"""Trials 0 to 49 of Chui and Rangarajan's fish, at two levels each of warp, outliers and occlusion, jittered by up to
2% and posed with seeds from 0. The benchmarks use trials 50 to 99.

The search stops at a conclusive fit. These thresholds stop it at the most right fits, less twenty for each wrong one.
"""

import numpy as np
from tests.benchmarks.bench_clouds import fish
from tests.calibration._search import grid_search

from shapematch.matching.clouds.annealing import QUICK, anneal
from shapematch.matching.clouds.em import converge
from shapematch.matching.clouds.problem import Cloud, Problem
from shapematch.matching.clouds.starts import whole_poses
from shapematch.matching.settings import Settings

GRIDS = {"CONCLUSIVE_NOISE": (0.1, 0.15, 0.2, 0.25, 0.3, 0.4), "CONCLUSIVE_EVIDENCE": (3.0, 2.5, 2.0, 1.5, 1.0)}
NAMES = tuple(GRIDS)


def fit():
    levels = ("def", 3), ("def", 5), ("outlier", 2), ("outlier", 4), ("occlusion", 2), ("occlusion", 4)
    fits, right = [], []
    for seed, case in enumerate(case for kind, level in levels for case in fish(kind, level, range(50))):
        case = case.damaged(0.003 * (seed % 8), seed=seed).posed(seed)
        problem = Problem(Cloud(case.source), Cloud(case.target), Settings("deformable"))
        warps = anneal(problem, whole_poses(problem), QUICK)[0]
        for k in range(len(warps)):
            fits.append(converge(problem, warps.take(np.array([k]))))
            right.append(case.right(problem.rows(fits[-1].likeliest_pairs()), 0.05).mean() > 0.98)

    return grid_search(lambda: np.where(right, 1, -20) @ [each.conclusive for each in fits], GRIDS)
