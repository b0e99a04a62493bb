"""The fitted families of tests/benchmarks/contour_families.py against damaged copies of themselves, and pairs of the
first 20 hands and of built-in poses, by the default and the three solvers. Seeds count from 0.

The numbers make the record of right and wrong pairs as likely as possible.
"""

from itertools import combinations
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from tests.benchmarks import contour_trials as trials
from tests.benchmarks.contour_families import FITTED, family, hands

import shapematch as sm
from shapematch.matching import fitted
from shapematch.matching.outlines.confidence import chance_right
from shapematch.matching.outlines.task import match_outlines
from shapematch.matching.settings import Settings

NAMES = ("RIVAL_DECAY", "PAIR_WEIGHTS")
METHODS = (None, None, None, sm.ParticleFilter(), None, sm.DynamicProgramming(), None, sm.Hungarian())


def fit():
    rng, poses, records = np.random.default_rng(0), family("built-in"), []
    mates = [*combinations(hands()[:20], 2), *zip(poses, poses[16:], strict=False)]
    cases = [trials.whole_mates(one, other, rng) for one, other in mates]
    cases += [case for seed, name in enumerate(FITTED) for case in trials.damaged_wholes(family(name), seed)]
    for k, case in enumerate(cases):
        m = match_outlines(case.source, case.target, Settings("similarity", METHODS[k % len(METHODS)]))
        records.append((m.judge.signs(), case.right(m)))
    right = np.concatenate([marks for _, marks in records])

    def surprise(numbers):
        with patch.multiple(fitted, RIVAL_DECAY=numbers[0], PAIR_WEIGHTS=numbers[1:]):
            chances = np.clip(np.concatenate([chance_right(*signs) for signs, _ in records]), 1e-3, 1 - 1e-3)
        return -np.log(np.where(right, chances, 1 - chances)).mean()

    best = minimize(surprise, np.r_[8, np.zeros(records[0][0][1].shape[1])], tol=1e-4).x.round(1)
    return {"RIVAL_DECAY": best[0], "PAIR_WEIGHTS": best[1:]}
