"""The fitted families of tests/benchmarks/contour_families.py, the first 20 hands, and poses of the built-in shapes.
Seeds count from 0.

A logistic regression weighs the signs, and the threshold lets through 3% of the unrelated parts and 2% of the
unrelated stretches. Confidence is fitted to the pairs by maximum likelihood, with related and unrelated shapes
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
    parts += [trials.part_of_a_mate(some[k % 20], some[(7 * k + 1) % 20], rng, 0.3) for k in range(100)]
    stretches = []
    for seed, outlines in enumerate(map(family, FITTED)):
        parts += [*trials.unrelated_parts(2 * outlines, seed), *trials.true_parts(outlines, seed)]
        stretches += [*trials.unrelated_stretches(outlines[:70], seed), *trials.true_stretches(outlines[:60], seed)]
    stretches = [trial for trial in stretches if trial.source.length <= trial.target.length or trial.truth is None]

    return dict(zip(NAMES, [*_fit(match_part, parts, 0.03), *_fit(match_stretch, stretches, 0.02)], strict=True))


def _fit(engine, cases, false_alarms):
    matches = [engine(*_ordered(case), Settings("similarity")) for case in cases]
    signs = np.array([[*m.judge.null.signs(m.judge.rough), 1] for m in matches])
    related = np.array([case.truth is not None for case in cases])
    doubted = np.array([bool(m.judge.doubt) for m in matches])
    weights, counts = _weights(signs, related, doubted, false_alarms), np.array([len(m.pairs) for m in matches])
    says = np.where(related, 1 / related.sum(), 1 / (~related).sum()) / counts
    bent = [m.judge.rough.bent for m in matches]
    evidence, doubted, bent, says = (np.repeat(values, counts) for values in (signs @ weights, doubted, bent, says))
    agreed = np.concatenate([m.judge.agreed for m in matches])
    right = np.concatenate([case.right(m) for case, m in zip(cases, matches, strict=True)])

    def surprise(scale):
        chances = np.clip(chance_right(evidence, agreed, doubted, bent, scale), 0.01, 0.99)
        return -says @ np.log(np.where(right, chances, 1 - chances))

    return weights, minimize(
        surprise, (1, 0, -1, 0.9, 0.9), bounds=[(0, 9), (-9, 9), (-30, 0), (0.5, 1), (0.5, 1)]
    ).x.round(2)


def _ordered(case):
    return sorted([case.source, case.target], key=lambda contour: (contour.closed, contour.length))


def _weights(signs, related, doubted, false_alarms):
    def surprise(weights):
        return np.logaddexp(0, np.where(related, -1, 1) * (signs @ weights))[~doubted].sum()

    weights = minimize(surprise, np.zeros(signs.shape[1])).x
    weights[-1] -= np.quantile(np.where(doubted, -99, signs @ weights)[~related], 1 - false_alarms)
    return weights.round(2)
