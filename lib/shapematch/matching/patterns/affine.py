"""What only an affine model needs.

Its residuals are measured in a metric of their own, because the parallax between two views of a solid object lies
along one direction, and leaves the other as sharp as ever.
"""

import numpy as np

from shapematch._numeric import Floats, kernel
from shapematch.solvers.bases import determinant

FLATTEST = 1e-3  # residuals keep at least this share of their variance in every direction


@kernel
def refit_affine(sums: Floats, pose: Floats) -> None:
    """Least squares on the `moments` of some pairs. A slight pull towards the old pose settles what they leave open."""
    dimensions, pull = pose.shape[1], 1e-300
    cross, own, means = sums[:dimensions], sums[dimensions:-2], sums[-2:]
    for a in range(dimensions):
        pull += 1e-9 * own[a, a]
    for a in range(dimensions):
        own[a, a] += pull
        for b in range(dimensions):
            cross[a, b] += pull * pose[a, b]
    _invert(own)
    for b in range(dimensions):
        pose[dimensions, b] = means[1, b]
        for a in range(dimensions):
            pose[a, b] = 0.0
            for c in range(dimensions):
                pose[a, b] += own[a, c] * cross[c, b]
            pose[dimensions, b] -= means[0, a] * pose[a, b]


@kernel
def reshape_metric(metric: Floats, misses: Floats, error: float, shaped: bool, pose: Floats) -> tuple[float, float]:
    """Write the metric, of determinant 1, that suits these residuals, or the plain one if not `shaped`.

    Returns the error in that metric, and the log false alarms that the metric and the pose add.
    """
    (pairs, dimensions), square = misses.shape, 0.0
    for a in range(dimensions):
        for b in range(dimensions):
            scatter = 0.0
            for k in range(pairs):
                scatter += misses[k, a] * misses[k, b]
            metric[a, b] = (scatter / error + FLATTEST * (a == b)) if shaped else a == b
            square += pose[a, b] ** 2 / dimensions
    mean = _invert(metric) ** (1 / dimensions)
    for a in range(dimensions):
        for b in range(dimensions):
            metric[a, b] *= mean
    # A mild prior against maps that flatten the pattern, since any row of points fits a flat one.
    volume = abs(determinant(pose, np.empty(metric.shape)))
    penalty = 4 * (dimensions / 2 * np.log(square) - np.log(volume)) if volume > 0 else np.inf
    if shaped:  # pay for the choice of the metric, by the number that could be told apart
        error *= dimensions * mean
        penalty += (dimensions * (dimensions + 1) / 2 - 1) * np.log(np.sqrt(pairs) / (dimensions * mean))
    return error, float(penalty)


@kernel
def _invert(matrix: Floats) -> float:
    """Invert a positive definite matrix in place, and return its determinant."""
    product = 1.0
    for p in range(len(matrix)):
        pivot, matrix[p, p] = matrix[p, p], 1.0
        product *= pivot
        for b in range(len(matrix)):
            matrix[p, b] /= pivot
        for a in range(len(matrix)):
            if a != p:
                factor, matrix[a, p] = matrix[a, p], 0.0
                for b in range(len(matrix)):
                    matrix[a, b] -= factor * matrix[p, b]
    return product
