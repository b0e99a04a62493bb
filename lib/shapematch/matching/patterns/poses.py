"""Poses x -> x @ pose[:-1] + pose[-1]: made from the images of a base, and fitted to pairs."""

import numpy as np

from shapematch._numeric import Floats, Ints, kernel
from shapematch.solvers.bases import AFFINE, FLAT, RIGID


def moved_by(pose: Floats, points: Floats) -> Floats:
    return np.asarray(points.dot(pose[:-1]) + pose[-1])


@kernel
def move(pose: Floats, points: Floats, rows: Ints) -> Floats:
    """`moved_by` for kernels."""
    dimensions = points.shape[1]
    moved = np.empty((len(rows), dimensions))
    for k in range(len(rows)):
        for a in range(dimensions):
            total = pose[dimensions, a]
            for b in range(dimensions):
                total += points[rows[k], b] * pose[b, a]
            moved[k, a] = total
    return moved


@kernel
def frames_of(points: Floats, bases: Ints, model: int, frames: Floats) -> None:
    """Write the axes and the origin of the coordinates that each base spans. A flat base gets an axis of 0.

    The pose that takes a base to its image takes one's frame to the other's. The axes are the base's edges if the
    model is affine. Otherwise, and where edges run out, they come from Gram-Schmidt on the edges and unit vectors.
    """
    size, dimensions = bases.shape[1], points.shape[1]
    for row in range(len(bases)):
        first, unit = bases[row, 0], 0.0
        for a in range(dimensions):
            origin = 0.0
            for corner in range(size):
                origin += points[bases[row, corner], a]
            frames[row, dimensions, a] = origin / size
            unit += (points[bases[row, 1], a] - points[first, a]) ** 2
        axis = tried = 0
        while axis < dimensions and size <= dimensions:
            is_edge, height = tried < size - 1, 0.0
            for a in range(dimensions):
                if is_edge:
                    frames[row, axis, a] = points[bases[row, axis + 1], a] - points[first, a]
                else:
                    frames[row, axis, a] = 1.0 if a == tried - size + 1 else 0.0
            square = 1.0 if model == RIGID else unit + 1e-300  # of every finished axis
            for earlier in range(axis):
                along = 0.0
                for a in range(dimensions):
                    along += frames[row, axis, a] * frames[row, earlier, a]
                for a in range(dimensions):
                    frames[row, axis, a] -= along / square * frames[row, earlier, a]
            for a in range(dimensions):
                height += frames[row, axis, a] ** 2
            tried += 1
            if is_edge or height > 0.05:
                stretch = np.sqrt(square / height) if height > (FLAT**2 / 4 * unit if is_edge else 0.0) else 0.0
                for a in range(dimensions):
                    frames[row, axis, a] *= stretch
                axis += 1
        if model == AFFINE:
            for axis in range(size - 1):
                for a in range(dimensions):
                    frames[row, axis, a] = points[bases[row, axis + 1], a] - points[first, a]


@kernel
def moments(pattern: Floats, points: Floats, images: Ints, sums: Floats) -> None:
    """Write, one below the other, the pattern's scatter with its images and with itself, and both sides' means."""
    dimensions, pairs = pattern.shape[1], 0
    ours, theirs = 2 * dimensions, 2 * dimensions + 1
    for a in range(len(sums)):
        for b in range(dimensions):
            sums[a, b] = 0.0
    for i in range(len(images)):
        if images[i] < 0:
            continue
        pairs += 1
        for a in range(dimensions):  # Welford's update
            offset = (pattern[i, a] - sums[ours, a]) * (pairs - 1) / pairs
            for b in range(dimensions):
                sums[dimensions + a, b] += offset * (pattern[i, b] - sums[ours, b])
                sums[a, b] += offset * (points[images[i], b] - sums[theirs, b])
        for a in range(dimensions):
            sums[ours, a] += (pattern[i, a] - sums[ours, a]) / pairs
            sums[theirs, a] += (points[images[i], a] - sums[theirs, a]) / pairs


@kernel
def refit_similarity(sums: Floats, scaling: bool, pose: Floats) -> None:
    """Least squares on the `moments` of some pairs, in the pose's own hand.

    The rotation is improved one plane at a time, which in 2D is exact at once.
    """
    dimensions = pose.shape[1]
    for _ in range(1 if dimensions == 2 else 200):
        turned = 0.0
        for p in range(dimensions):
            for q in range(p):
                cos = sin = 0.0
                for a in range(dimensions):
                    cos += sums[a, p] * pose[a, p] + sums[a, q] * pose[a, q]
                    sin += sums[a, q] * pose[a, p] - sums[a, p] * pose[a, q]
                angle = np.arctan2(sin, cos)
                cos, sin, turned = np.cos(angle), np.sin(angle), turned + angle**2
                for a in range(dimensions):
                    pose[a, p], pose[a, q] = cos * pose[a, p] - sin * pose[a, q], sin * pose[a, p] + cos * pose[a, q]
        if turned < 1e-24:
            break
    agreement = square = size = 0.0
    for a in range(dimensions):
        square += pose[0, a] ** 2
        size += sums[dimensions + a, a]
        for b in range(dimensions):
            agreement += sums[a, b] * pose[a, b]
    stretch = agreement / (square * size) if scaling and agreement > 0 else 1.0
    for b in range(dimensions):
        pose[dimensions, b] = sums[-1, b]
        for a in range(dimensions):
            pose[a, b] *= stretch
            pose[dimensions, b] -= sums[-2, a] * pose[a, b]
