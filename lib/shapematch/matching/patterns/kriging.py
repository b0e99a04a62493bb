"""What an affine map cannot absorb: depth, perspective and lenses move neighbouring points alike.

The residuals are modelled as a Gaussian process plus noise. Each point is then sought where leave-one-out
kriging says it should be, and a match earns the evidence that its residuals are smooth.
"""

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.matching.patterns.affine import refit_affine
from shapematch.matching.patterns.false_alarms import LOG_FOUND
from shapematch.matching.patterns.poses import moments, moved_by
from shapematch.matching.patterns.refinement import Task, weigh
from shapematch.matching.patterns.search import Candidate
from shapematch.solvers.bases import AFFINE, determinant
from shapematch.solvers.ktree import distance_matrix

FEWEST, MOST = 10, 300  # points in a pattern whose residuals are modelled
REVISED = 24  # candidates
ROUNDS = 6
#: Models of one axis of the residuals: smoothness, and share of the smooth part. The first is noise alone.
_POWERS, _SHARES = np.array([(1, 0.0), (1, 0.5), (1, 0.9), (2, 0.7), (2, 0.95), (2, 0.995)]).T[:, :, None]


def with_kriging(task: Task, candidates: list[Candidate]) -> list[Candidate]:
    """The candidates of an affine search, best first, after the leading ones have been revised."""
    count, best = len(task.pattern), candidates[0]
    exact = best.images.min() >= 0 and best.variance * best.metric.trace() < (0.05 * task.field.typical) ** 2
    if task.model != AFFINE or exact or not FEWEST <= count <= MOST or count * len(task.field.spacing) > 10**6:
        return candidates
    revised = min(REVISED, 1000 // count) if best.log_chance > 3 * LOG_FOUND else 3
    met = {c.images.tobytes(): c for c in candidates}
    seen: set[bytes] = set()
    for candidate in candidates[:revised]:
        images = candidate.images
        for _ in range(ROUNDS):
            if images.tobytes() in seen or np.count_nonzero(images >= 0) < FEWEST:
                break
            seen.add(images.tobytes())
            candidate, images = _revise(task, candidate._replace(images=images))
            if candidate.mirrored == (determinant(candidate.pose, candidate.metric.copy()) < 0):
                met[candidate.images.tobytes()] = candidate
    return sorted(met.values(), key=lambda candidate: candidate.log_chance)


def _revise(task: Task, candidate: Candidate) -> tuple[Candidate, Ints]:
    """The candidate weighed with its smoothness, and the images that this smoothness suggests."""
    from scipy.optimize import linear_sum_assignment

    pattern, points, images = task.pattern, task.field.tree.points, candidate.images
    pose, metric, rows = candidate.pose.copy(), candidate.metric.copy(), np.flatnonzero(images >= 0)
    moments(pattern, points, images, sums := np.empty((2 * len(pose), len(metric))))
    refit_affine(sums, pose)
    chance, variance = weigh(task, images, len(pattern), pose, metric)
    axes = np.linalg.eigh(metric)[1]
    expected, field = moved_by(pose, pattern) @ axes, points @ axes
    modes, strengths = _modes(pattern[rows])
    spectra = 1 - _SHARES + _SHARES * strengths**_POWERS / np.mean(strengths**_POWERS, axis=1, keepdims=True)

    costs = np.zeros((len(pattern), len(points)))
    for guesses, places in zip(expected.T, field.T, strict=True):
        amplitudes = (places[images[rows]] - guesses[rows]) @ modes
        scales = np.mean(amplitudes**2 / spectra, axis=1) + 1e-6 * variance
        evidence = -(len(strengths) * np.log(scales) + np.log(spectra).sum(axis=1)) / 2
        model = evidence.argmax()
        chance -= max(evidence[model] - evidence[0] - np.log(len(spectra)), 0)
        # Leave-one-out prediction: the precision matrix gives each point's miss and its variance.
        weighted, variances = modes / spectra[model], np.full(len(pattern), 3 * scales[0])
        precision = np.maximum(np.sum(weighted * modes, axis=1), 1e-9)
        guesses[rows] = places[images[rows]] - weighted @ amplitudes / precision
        variances[rows] = scales[model] / precision
        costs += (guesses[:, None] - places) ** 2 / variances[:, None]

    gate = 12.0 if task.freedom.partial else 60.0
    costs = np.minimum(costs, gate)
    costs[task.forbidden % len(pattern), task.forbidden // len(pattern)] = gate
    pins = np.flatnonzero(task.pinned >= 0)
    costs[pins, task.pinned[pins]] = -4 * gate
    i, j = linear_sum_assignment(costs)
    weighed = Candidate(chance, images, pose, metric, variance, candidate.mirrored)
    return weighed, np.where(costs[i, j] < gate, j, -1)


def _modes(points: Floats) -> tuple[Floats, Floats]:
    """The displacements that no affine map offers, and how much of each a rough surface has."""
    centred = points - points.mean(axis=0)
    affine = np.column_stack([np.ones(len(points)), centred / (np.abs(centred).max() or 1.0)])
    others = np.linalg.svd(affine)[0][:, affine.shape[1] :]
    strengths, modes = np.linalg.eigh(-others.T @ distance_matrix(centred) @ others)
    return others @ modes, np.maximum(strengths / (strengths[-1] or 1.0), 1e-9)
