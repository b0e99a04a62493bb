"""Bent copies and unrelated members of the families that the verdict was designed on, from seed 7, wings, and
separate samples of the built-in characters. The benchmarks use other seeds, and other families too.

The three leads find the most true matches, less twenty for each unrelated pair that comes within one unit of being
found. TRUSTED leaves the least gap between confidence and the share right in any fifth.
"""

from unittest.mock import patch

import numpy as np
from tests.benchmarks import point_families as families
from tests.benchmarks.bench_point_verdicts import CLOUDS, Outcome, copies, outcome, specimens, strangers, worst_gap
from tests.calibration._search import grid_search

import shapematch as sm
from shapematch.experiments.clouds import SHARING, shared_component
from shapematch.matching import fitted
from shapematch.matching.clouds import judging

LEADS = {"LEAD_SHARE": (0.3, 0.15, 0.0), "LEAD_ROOTS": (2.0, 1.5, 1.0, 0.5), "SHAPE_SHARE": (1.0, 0.6, 0.3, 0.0)}
RATINGS = {"TRUSTED": (-1.5, -1.0, -0.5, 0.0, 0.5, 1.0)}
NAMES = (*LEADS, *RATINGS)


def weighed(outcome):
    """The nulls of a match, the pairs as they see them, and which of those are right."""
    judge, right = outcome.match.judge, outcome.right.copy()
    while judge.func is not judging.judge:  # the sides were swapped
        judge, order = judge.args
        right = right[np.argsort(order)]
    return judging.Nulls.of(judge.args[0]), judge.args[1], right


def fit():
    rng, group = np.random.default_rng(7), families.DESIGNED_ON
    unrelated = [weighed(each) for each in strangers([*group, *[families.spiral] * 3], CLOUDS, (16, 40, 100), rng)]
    true = list(copies(group, CLOUDS, (24, 80), (0.01, 0.025, 0.05), rng))
    true += [outcome(case, **CLOUDS[0]) for case in specimens(families.wings(), 20, rng)]
    true = [weighed(each) for each in true]
    for case in (shared_component(*names, seed=seed) for names in SHARING for seed in range(3)):
        m = sm.match(case.source, case.target, **CLOUDS[1])
        true.append(weighed(Outcome(m, np.zeros(len(m.pairs), bool))))  # no point has a copy of its own

    def finds():
        return sum(nulls.lead > 0 for nulls, *_ in true) - 20 * sum(nulls.lead > -1 for nulls, *_ in unrelated)

    def honesty():
        parts = ([(nulls.confidence(pairs), right) for nulls, pairs, right in part] for part in (true, unrelated))
        return -worst_gap(*parts)

    leads = grid_search(finds, LEADS)
    with patch.multiple(fitted, **leads):
        return leads | grid_search(honesty, RATINGS)
