"""Poses x -> pose[:-1].T @ x + pose[-1]: made from the images of a base, and fitted to pairs."""

import numpy as np

from shapematch._numeric import Floats, Ints, inline_kernel, kernel
from shapematch.solvers.bases import AFFINE, FLAT, RIGID, SIMILARITY, determinant


@kernel
def invert(matrix: Floats) -> float:
    """Invert a positive definite matrix in place, and return its determinant."""
    determinant = 1.0
    for p in range(len(matrix)):
        pivot, matrix[p, p] = matrix[p, p], 1.0
        determinant *= pivot
        for b in range(len(matrix)):
            matrix[p, b] /= pivot
        for a in range(len(matrix)):
            if a != p:
                factor, matrix[a, p] = matrix[a, p], 0.0
                for b in range(len(matrix)):
                    matrix[a, b] -= factor * matrix[p, b]
    return determinant


@inline_kernel
def frame(points: Floats, bases: Ints, row: int, model: int, axes: Floats, work: Floats) -> float:
    """Write the axes and origin of the coordinates that a base spans, and return their signed volume.

    The pose that takes a base to its image takes one's frame to the other's. Axes that the base leaves open
    make the frame right-handed. A flat base gives 0.
    """
    size, dimensions = bases.shape[1], points.shape[1]
    first, unit = bases[row, 0], 0.0
    for a in range(dimensions):
        axes[dimensions, a] = 0.0
        for corner in range(size):
            axes[dimensions, a] += points[bases[row, corner], a] / size
        unit += (points[bases[row, 1], a] - points[first, a]) ** 2
    if unit == 0:
        return 0.0
    unit = np.sqrt(unit)
    if size <= dimensions and not _orthonormalise(points, bases, row, unit, axes):
        return 0.0
    if model != RIGID:
        for axis in range(dimensions):
            for a in range(dimensions):
                if model == AFFINE and axis < size - 1:
                    axes[axis, a] = points[bases[row, axis + 1], a] - points[first, a]
                else:
                    axes[axis, a] *= unit
    volume = determinant(axes, work)
    if volume < 0 and size <= dimensions:
        for a in range(dimensions):
            axes[dimensions - 1, a] *= -1
        return -volume
    return volume


@inline_kernel
def _orthonormalise(points: Floats, bases: Ints, row: int, unit: float, axes: Floats) -> bool:
    """Gram-Schmidt on a base's edges, and then on unit vectors until the axes are complete. False if it is flat."""
    dimensions, first = points.shape[1], bases[row, 0]
    axis = spare = 0
    while axis < dimensions:
        is_edge = axis < bases.shape[1] - 1
        for a in range(dimensions):
            if is_edge:
                axes[axis, a] = (points[bases[row, axis + 1], a] - points[first, a]) / unit
            else:
                axes[axis, a] = 1.0 if a == spare else 0.0
        for earlier in range(axis):
            along = 0.0
            for a in range(dimensions):
                along += axes[axis, a] * axes[earlier, a]
            for a in range(dimensions):
                axes[axis, a] -= along * axes[earlier, a]
        height = 0.0
        for a in range(dimensions):
            height += axes[axis, a] ** 2
        if not is_edge:
            spare += 1
        if height > (FLAT**2 / 4 if is_edge else 0.05):
            for a in range(dimensions):
                axes[axis, a] /= np.sqrt(height)
            axis += 1
        elif is_edge:
            return False
    return True


@inline_kernel
def move(pose: Floats, points: Floats, i: int, moved: Floats, j: int) -> None:
    for a in range(points.shape[1]):
        total = pose[points.shape[1], a]
        for b in range(points.shape[1]):
            total += points[i, b] * pose[b, a]
        moved[j, a] = total


@kernel
def refit(pattern: Floats, points: Floats, images: Ints, model: int, pose: Floats) -> None:
    """Move `pose` to the least-squares fit of the pairs. It keeps what they leave open, and its handedness.

    A rotation is improved one plane at a time, which in 2D is exact at once.
    """
    dimensions = pattern.shape[1]
    means, sums = np.zeros((2, dimensions)), np.zeros((2, dimensions, dimensions))
    own, cross, pairs, size = sums[0], sums[1], 0, 0.0
    for i in range(len(images)):
        if images[i] >= 0:
            pairs += 1
            for a in range(dimensions):
                means[0, a] += (pattern[i, a] - means[0, a]) / pairs
                means[1, a] += (points[images[i], a] - means[1, a]) / pairs
    if pairs == 0:
        return
    for i in range(len(images)):
        if images[i] < 0:
            continue
        for a in range(dimensions):
            offset = pattern[i, a] - means[0, a]
            size += offset**2
            for b in range(dimensions):
                own[a, b] += offset * (pattern[i, b] - means[0, b])
                cross[a, b] += offset * (points[images[i], b] - means[1, b])
    if size > 0 and model == AFFINE:
        for a in range(dimensions):
            own[a, a] += 1e-9 * size
            for b in range(dimensions):
                cross[a, b] += 1e-9 * size * pose[a, b]
        invert(own)
        for a in range(dimensions):
            for b in range(dimensions):
                pose[a, b] = 0.0
                for c in range(dimensions):
                    pose[a, b] += own[a, c] * cross[c, b]
    elif size > 0:
        for _ in range(1 if dimensions == 2 else 200):
            if _turn(cross, pose) < 1e-12:
                break
        agreement = square = 0.0
        for a in range(dimensions):
            for b in range(dimensions):
                agreement += cross[a, b] * pose[a, b]
                square += pose[a, b] ** 2 / dimensions
        if model == SIMILARITY and agreement > 0:
            for a in range(dimensions):
                for b in range(dimensions):
                    pose[a, b] *= agreement / (square * size)
    for b in range(dimensions):
        pose[dimensions, b] = means[1, b]
        for a in range(dimensions):
            pose[dimensions, b] -= means[0, a] * pose[a, b]


@kernel
def _turn(cross: Floats, pose: Floats) -> float:
    """Turn the pose in each coordinate plane to agree best with `cross`. Returns the largest angle."""
    largest = 0.0
    for p in range(len(cross)):
        for q in range(p):
            cos = sin = 0.0
            for a in range(len(cross)):
                cos += cross[a, p] * pose[a, p] + cross[a, q] * pose[a, q]
                sin += cross[a, q] * pose[a, p] - cross[a, p] * pose[a, q]
            angle = np.arctan2(sin, cos)
            cos, sin, largest = np.cos(angle), np.sin(angle), max(largest, abs(angle))
            for a in range(len(cross)):
                pose[a, p], pose[a, q] = (
                    cos * pose[a, p] - sin * pose[a, q],
                    sin * pose[a, p] + cos * pose[a, q],
                )
    return largest
