"""The fitted families of tests/benchmarks/contour_families.py, the first 20 hands, and poses of the built-in shapes.
Seeds count from 0.

A logistic regression weighs the signs, and the threshold lets through 1.5% of the unrelated pairs. Confidence is fitted
to the pairs by maximum likelihood, with related shapes taken to be twice as common as unrelated ones.
"""

import numpy as np
from scipy.optimize import minimize
from tests.benchmarks import contour_trials as trials
from tests.benchmarks.contour_families import FITTED, family, hands

from shapematch.matching import fitted
from shapematch.matching.parts.stretches import match_stretch
from shapematch.matching.parts.task import match_part
from shapematch.matching.parts.verdict import chance_right
from shapematch.matching.settings import Settings

NAMES = ("PART_EVIDENCE", "STRETCH_EVIDENCE", "PLACEMENT_CONFIDENCE")
FALSE_ALARMS = 0.015


def fit():
    rng, poses, some = np.random.default_rng(0), family("built-in"), hands()[:20]
    parts = [trials.part_of_a_mate(one, other, rng, 0.35) for one, other in zip(poses, poses[16:], strict=False)]
    parts += [trials.part_of_a_mate(some[k % 20], some[(7 * k + 1) % 20], rng, 0.3) for k in range(100)]
    stretches = []
    for seed, outlines in enumerate(map(family, FITTED)):
        parts += [*trials.unrelated_parts(2 * outlines, seed), *trials.true_parts(outlines, seed)]
        stretches += [*trials.unrelated_stretches(outlines[:70], seed), *trials.true_stretches(outlines[:30], seed)]
    stretches = [trial for trial in stretches if trial.source.length <= trial.target.length or trial.truth is None]

    weights, pairs = [], []
    for engine, cases in ((match_part, parts), (match_stretch, stretches)):
        matches = [engine(*_ordered(case), Settings("similarity")) for case in cases]
        signs = np.array([[*m.judge.null.signs(m.judge.rough), 1] for m in matches])
        related = np.array([case.truth is not None for case in cases])
        doubted = np.array([bool(m.judge.doubt) for m in matches])
        weights.append(_weights(signs, related, doubted))
        says = np.where(related, 2 / related.sum(), 1 / (~related).sum())
        for case, m, evidence, doubt, say in zip(cases, matches, signs @ weights[-1], doubted, says, strict=True):
            pairs += [
                (evidence, agreed, doubt, right, say / len(m.pairs))
                for agreed, right in zip(m.judge.agreed, case.right(m), strict=True)
            ]
    return dict(zip(NAMES, [*weights, _confidence(*np.transpose(pairs))], strict=True))


def _ordered(case):
    return sorted([case.source, case.target], key=lambda contour: (contour.closed, contour.length))


def _weights(signs, related, doubted):
    def surprise(weights):
        return np.logaddexp(0, np.where(related, -1, 1) * (signs @ weights))[~doubted].sum()

    weights = minimize(surprise, np.zeros(signs.shape[1])).x
    weights[-1] -= np.quantile(np.where(doubted, -99, signs @ weights)[~related], 1 - FALSE_ALARMS)
    return weights.round(2)


def _confidence(evidence, agreed, doubted, right, says):
    def surprise(numbers):
        fitted.PLACEMENT_CONFIDENCE = numbers
        chances = np.clip(chance_right(evidence, agreed, doubted), 0.01, 0.99)
        return -says @ np.log(np.where(right, chances, 1 - chances))

    shipped = fitted.PLACEMENT_CONFIDENCE
    best = minimize(surprise, (1, 0, -1, 0.9), bounds=[(0, 9), (-9, 9), (-30, 0), (0.5, 1)]).x.round(2)
    fitted.PLACEMENT_CONFIDENCE = shipped
    return best
