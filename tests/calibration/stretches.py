"""Fragments of every second MPEG-7 outline from the first, at jitters of 0, 0.1% and 0.3%, that share 30% to 70% of
their length; the two pieces of cracked built-in shapes; and every second pair of neighbouring countries. Seeds count
from 0. The benchmarks use other outlines.

The weights are a conditional logit: they make the true candidates of each trial as likely as possible. A common factor
then makes the odds between candidates true.
"""

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import softmax
from tests.benchmarks.part_cases import PartTrial, fragment_trial, neighbouring_countries

import shapematch as sm
from shapematch.experiments.parts import CRACK, broken
from shapematch.geometry.transforms import Similarity, procrustes
from shapematch.matching.parts.growing import grown_stretches
from shapematch.matching.parts.stretches import cues
from shapematch.matching.settings import Settings

NAMES = ("STRETCH_WEIGHTS",)
RIDGE = 0.01
HOPELESS = 0.03  # added to each chance, so that trials which no weights could solve do not steer the fit
UNMOVED = Similarity(np.eye(2), np.zeros(2))


def fit():
    outlines, trials = list(sm.datasets.mpeg7().values())[::2], []
    for seed, outline in enumerate(4 * outlines):
        jitter, overlap = (0, 0.001, 0.003, 0.003)[seed // len(outlines)], 0.3 + seed % 9 / 20
        trials.append(_candidates(fragment_trial(outline, seed, jitter=jitter, overlap=overlap)))
    for seed, kind in enumerate(25 * sm.datasets.CLASSES):
        rng = np.random.default_rng(seed)
        start = rng.random()
        pieces = broken(sm.datasets.shape(kind, seed), start, (start + rng.uniform(0.3, 0.5)) % 1, rng)
        one, other = (sm.perturb.noise(piece, 0.005 * (seed % 3), rng) for piece in pieces)
        trials.append(_candidates(PartTrial(one, other, UNMOVED, one.points[: CRACK + 1])))
    for one, other, border in neighbouring_countries()[::2]:
        trials.append(_candidates(PartTrial(one, other, UNMOVED, border)))
    trials = [(signs, true) for signs, true in trials if true.any()]

    def loss(weights):
        surprise, slope = RIDGE * weights @ weights, 2 * RIDGE * weights
        for signs, true in trials:
            odds = signs @ weights
            chance = softmax(odds)[true].sum()
            surprise -= np.log(chance + HOPELESS)
            slope += (softmax(odds) @ signs - softmax(odds[true]) @ signs[true]) * chance / (chance + HOPELESS)
        return surprise, slope

    def overconfidence(scale):
        return -sum(np.log(softmax(scale * signs @ weights)[true].sum() + 1e-300) for signs, true in trials)

    weights = minimize(loss, np.zeros(trials[0][0].shape[1]), jac=True).x
    return {"STRETCH_WEIGHTS": (weights * minimize_scalar(overconfidence, bounds=(0.1, 2)).x).round(2)}


def _candidates(trial):
    """The cues of each candidate, and whether it places the source."""
    source, target = trial.source, trial.target
    swapped = target.length < source.length  # as `match` orders them
    ours, theirs, stretches = grown_stretches(
        *(target, source) if swapped else (source, target), Settings("similarity")
    )

    def on_both(on_ours, on_theirs):
        points = ours.contour.at(on_ours), theirs.contour.at(on_theirs)
        return points[::-1] if swapped else points

    def places(rough):
        xy, uv = on_both(ours.on_contour(rough.along_source), theirs.on_contour(rough.along_target))
        if trial.gap(procrustes(xy, uv, mirrored=rough.mirrored)(trial.shared)) > 0.01 * target.length:
            return False
        fine = rough.polished(ours, theirs)
        return trial.is_placed_by(procrustes(*on_both(fine.along_source, fine.along_target), mirrored=fine.mirrored))

    return np.array([cues(each, ours, theirs) for each in stretches]), np.array(
        [places(each.placement) for each in stretches]
    )
