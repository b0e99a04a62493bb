"""Generalised Procrustes analysis (Gower 1975) in any dimension, where NaN marks a missing point."""

import numpy as np

from shapematch._numeric import Bools, Floats
from shapematch.retrieval.morphometrics.poses import nearest_others

UNUSUAL = 3.0  # robust standard deviations at which a specimen becomes a suspect


def superimpose(points: Floats, mirrored: Bools, pose: Floats) -> tuple[Floats, Floats]:
    """The specimens at centroid size 1, as near their mean as they can lie, and their sizes. It lies as `pose` does."""
    points = mirror(points, mirrored)
    mean = pose = np.nan_to_num(pose - np.nanmean(pose, axis=0))
    for _ in range(200):
        aligned, sizes = fit_all(points, mean)
        mean, before = fit_all(np.nanmean(aligned, axis=0)[None], pose)[0][0], mean
        if np.abs(mean - before).max() < 1e-10:
            break
    return aligned, sizes


def fit_all(points: Floats, mean: Floats) -> tuple[Floats, Floats]:
    """Each specimen turned onto the mean, and its centroid size. One with gaps is sized as if the mean filled them."""
    known = ~np.isnan(points[..., :1])

    def centred(xy: Floats) -> tuple[Floats, Floats, Floats]:
        centres = np.where(known, xy, 0).sum(axis=1, keepdims=True) / known.sum(axis=1, keepdims=True)
        moved = np.where(known, xy - centres, 0)
        return moved, centres, np.linalg.norm(moved, axis=(1, 2), keepdims=True)

    (ours, _, sizes), (theirs, centres, shares) = centred(points), centred(mean / np.linalg.norm(mean))
    left, _, right = np.linalg.svd(ours.transpose(0, 2, 1) @ theirs)
    left[..., -1] *= np.sign(np.linalg.det(left @ right))[:, None]
    return np.where(known, ours @ (left @ right) * (shares / sizes) + centres, np.nan), (sizes / shares).ravel()


def mirror(points: Floats, which: Bools) -> Floats:
    turned = points.copy()
    turned[which, :, 0] *= -1
    return turned


def typicality(aligned: Floats) -> Floats:
    """From 1 down to 0, by how far a specimen's worst point is from the median shape, or from its neighbours."""
    middle = np.nanmedian(aligned, axis=0)
    shapes = np.nan_to_num(aligned - middle) * np.sqrt(len(middle))
    near = nearest_others(shapes, min(len(shapes) // 4 + 1, 3))
    # No gap counts as less than a fiftieth of the radius, so near copies do not make the rest look strange.
    gaps = np.log(np.linalg.norm([shapes, shapes - np.median(shapes[near], axis=1)], axis=3).max(axis=2) + 0.02)
    excess = gaps - np.median(gaps, axis=1, keepdims=True)
    deviations = np.maximum(1.48 * np.median(np.abs(excess), axis=1, keepdims=True), 0.25)
    return np.asarray(1 / (1 + np.exp(2 * ((excess / deviations).max(axis=0) - UNUSUAL))))
