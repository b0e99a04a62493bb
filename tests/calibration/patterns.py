"""Copies and unrelated members of the families that the verdict was designed on, the tree paper's protocol under heavy
noise, and wings, all from seed 7. The benchmarks use other seeds, and other families too.

The two numbers that turn false alarms into trust leave the least gap between confidence and the share right in any
fifth of the scale.
"""

from itertools import product
from unittest.mock import patch

import numpy as np
from tests.benchmarks import point_families as families
from tests.benchmarks.bench_point_verdicts import PATTERNS, copies, outcome, specimens, strangers, worst_gap

from shapematch.experiments.point_sets import trial
from shapematch.matching import fitted

GRIDS = {"BENEFIT": (3.0, 4.0, 5.0), "STEEPNESS": (3.0, 4.5, 6.0, 8.0)}
NAMES = tuple(GRIDS)


def fit():
    rng, draws = np.random.default_rng(7), (families.DESIGNED_ON, PATTERNS[:4], (16, 36))
    unrelated, outcomes = list(strangers(*draws, rng)), list(copies(*draws, (0.005, 0.02, 0.06), rng))
    outcomes += [outcome(trial(10, S, jitter, rng)) for S, jitter in ((20, 10), (30, 5), (50, 6)) * 100]
    outcomes += [outcome(case, model="similarity") for case in specimens(families.wings(), 50, rng)]

    def loss(values):
        with patch.multiple(fitted, **values):
            return worst_gap(*([(m.judge().confidence, right) for m, right in part] for part in (outcomes, unrelated)))

    return min((dict(zip(GRIDS, values, strict=True)) for values in product(*GRIDS.values())), key=loss)
