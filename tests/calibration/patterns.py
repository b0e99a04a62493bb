"""Copies and unrelated members of the families that the verdict was designed on, the tree paper's protocol under heavy
noise, and wings, all from seed 7. The benchmarks use other seeds, and other families too.

The two numbers that turn a lead into trust leave the least gap between confidence and the share right in any
fifth of the scale.
"""

from unittest.mock import patch

import numpy as np
from tests.benchmarks import point_families as families
from tests.benchmarks.bench_point_verdicts import PATTERNS, copies, outcome, specimens, strangers, worst_gap
from tests.calibration._search import grid_search

from shapematch.experiments.point_sets import trial
from shapematch.matching.patterns import judging

GRIDS = {"BENEFIT": (-4.0, -3.0, -2.0, -1.5, -1.0, -0.5), "STEEPNESS": (1.0, 1.5, 2.0, 3.0, 4.0, 6.0)}
NAMES = tuple(GRIDS)


def weighed(match):
    """A match's standing, and the chances of its pairs if it stands, so that no search is run again for each trial."""
    with patch.object(judging, "Standing", wraps=judging.Standing) as made:
        confidence = match.judge().confidence
    standing = judging.Standing(*made.call_args.args)
    return standing, confidence / max(standing.trust, 1e-300)


def fit():
    rng, group = np.random.default_rng(7), families.DESIGNED_ON
    unrelated = list(strangers(group * 10, PATTERNS[:4], (16, 36), rng))
    outcomes = list(copies(group * 4, PATTERNS[:4], (16, 36), (0.005, 0.02, 0.06), rng))
    outcomes += [outcome(trial(10, S, jitter, rng)) for S, jitter in ((20, 10), (30, 5), (50, 6)) * 100]
    outcomes += [outcome(case, model="similarity") for case in specimens(families.wings(), 50, rng)]

    standings = [[(*weighed(m), right) for m, right in part] for part in (outcomes, unrelated)]

    def honesty():
        return -worst_gap(
            *([(chances * standing.trust, right) for standing, chances, right in part] for part in standings)
        )

    return grid_search(honesty, GRIDS)
