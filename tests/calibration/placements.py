"""The fitted families of tests/benchmarks/contour_families.py, the first 20 hands, and poses of the built-in shapes.
Seeds count from 0.

A logistic regression weighs the signs, and the threshold lets through 0.75% of the unrelated parts and 0.8% of the
unrelated stretches. Confidence is fitted to the pairs by maximum likelihood, with those of related and unrelated shapes
taken to be equally common.
"""

import numpy as np
from scipy.optimize import minimize
from tests.benchmarks import contour_trials as trials
from tests.benchmarks.contour_families import FITTED, family, hands

from shapematch.matching.parts.stretches import match_stretch
from shapematch.matching.parts.task import match_part
from shapematch.matching.parts.verdict import chance_right
from shapematch.matching.settings import Settings

NAMES = ("PART_EVIDENCE", "PART_CONFIDENCE", "STRETCH_EVIDENCE", "STRETCH_CONFIDENCE")


def fit():
    rng, poses, some = np.random.default_rng(0), family("built-in"), hands()[:20]
    parts = [trials.part_of_a_mate(one, other, rng, 0.35) for one, other in zip(poses, poses[16:], strict=False)]
    parts += [trials.part_of_a_mate(some[k % 20], some[(k + 1 + k // 20) % 20], rng, 0.3) for k in range(200)]
    stretches = []
    for seed, outlines in enumerate(map(family, FITTED)):
        strangers = outlines + outlines[::2] + outlines[1::2]
        parts += [*trials.unrelated_parts(strangers, seed), *trials.true_parts(outlines, seed)]
        stretches += [*trials.unrelated_stretches(strangers, seed), *trials.true_stretches(outlines, seed)]
        stretches += trials.grafts(outlines, seed)
    values = *_fit(_records(match_part, parts), 0.0075), *_fit(_records(match_stretch, stretches), 0.008)
    return dict(zip(NAMES, values, strict=True))


def _records(engine, cases):
    """For each case: its signs, and whether it is related and doubted. For each pair: `agreed` and if it is right."""
    for case in cases:
        sides = [case.source, case.target]
        if case.truth is None:  # as `match` orders them. Related sides are in order, or equally long but for a scale
            sides.sort(key=lambda contour: (contour.closed, contour.length))
        m = engine(*sides, Settings("similarity"))
        yield m.judge.signs(), case.truth is not None, bool(m.judge.polished.doubt), m.judge.agreed, case.right(m)


def _fit(records, false_alarms):
    *of_cases, agreed, right = zip(*records, strict=True)
    (signs, related, doubted), counts = map(np.array, of_cases), list(map(len, right))
    weights = _weights(signs, related, doubted, false_alarms)
    says = np.where(related, 1 / (related @ counts), 1 / (~related @ counts))
    evidence, doubted, says = (np.repeat(values, counts) for values in (signs @ weights, doubted, says))
    agreed, right = np.concatenate(agreed), np.concatenate(right)

    def surprise(scale):
        chances = np.maximum(chance_right(evidence, agreed, doubted, scale), 0.01)
        return -says @ np.log(np.where(right, chances, 1 - chances))

    return weights, minimize(surprise, (1, 0, -1, 1), bounds=[(0, 9), (-9, 9), (-30, 0), (0.5, 4)]).x.round(2)


def _weights(signs, related, doubted, false_alarms):
    def surprise(weights):
        return np.logaddexp(0, np.where(related, -1, 1) * (signs @ weights))[~doubted].sum()

    weights = minimize(surprise, np.zeros(signs.shape[1])).x
    weights[-1] -= np.quantile(np.where(doubted, -99, signs @ weights)[~related], 1 - false_alarms)
    return weights.round(2)
