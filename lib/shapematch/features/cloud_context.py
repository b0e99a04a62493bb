"""Radius-limited shape context for unordered points (section 8.8), in the plane and in space."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from shapematch._numeric import Floats, kernel
from shapematch.features.base import Feature
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import diameter
from shapematch.geometry.points import Points

RINGS, LAYERS, SECTORS = 3, 3, 12


@dataclass(frozen=True, kw_only=True)
class CloudContext(Feature):
    """A histogram of where a point's neighbours lie, by distance and direction.

    `radius` is a share of the cloud's diameter. Clouds have no tangent to measure directions from, so two
    histograms are compared at the turn that suits them best, and also in mirror image unless `reflection` is
    False. In 3D the turn is about the normal of the neighbourhood, and three layers count the points below, in
    and above its plane.

    >>> CloudContext()(Points([(0, 0), (1, 0), (0, 1), (5, 5)])).shape
    (4, 36)
    """

    radius: float = 0.2
    reflection: bool = True
    sigma_l: float = 0.3

    def __call__(self, shape: Contour | Points) -> Floats:
        return contexts(shape.points, shape.points, self.radius * (diameter(shape.points) or 1.0))[0]

    def misfit(self, ours: Floats, theirs: Floats) -> Floats:
        likeness = np.zeros((len(ours), len(theirs)))
        for turned in turns(ours, self.reflection):
            np.maximum(likeness, turned @ theirs.T, out=likeness)
        return np.asarray(np.maximum(1 - likeness, 0) * (2 / self.sigma_l**2))


def contexts(centres: Floats, points: Floats, reach: float) -> tuple[Floats, Floats]:
    """A histogram of unit length around each centre, and the axes (as columns) in which it was taken.

    Square roots of the counts are returned, whose squared differences act like chi-squared.
    """
    centres, points = (centres - points[0]) / reach, (points - points[0]) / reach
    frames = local_frames(*_moments(centres, points))
    counts = _count(centres, points, frames).reshape(len(centres), -1) + 1e-9
    return np.sqrt(counts / counts.sum(axis=1, keepdims=True)), frames


def local_frames(leans: Floats, scatters: Floats) -> Floats:
    """Right-handed principal axes, longest first. All but the second point the way of `leans`."""
    frames = np.linalg.eigh(scatters)[1][:, :, ::-1]
    frames = frames * np.where(leans[:, None] @ frames < 0, -1.0, 1.0)
    frames[:, :, 1] *= np.sign(np.linalg.det(frames))[:, None]
    return np.asarray(frames)


def turns(histograms: Floats, reflection: bool) -> Iterator[Floats]:
    """The histograms of the same neighbourhoods after each of the maps in `turn_matrices`."""
    bins = histograms.reshape(len(histograms), -1, SECTORS)
    for hand in (1, -1)[: 1 + reflection]:
        for step in range(SECTORS):
            yield bins[:, :, hand * (np.arange(SECTORS) - step) % SECTORS].reshape(histograms.shape)


def turn_matrices(dimensions: int, reflection: bool) -> Floats:
    """Turns by whole sectors in the plane of the first two axes, and then the same after a reflection."""
    angles = np.tile(np.arange(SECTORS) * 2 * np.pi / SECTORS, 1 + reflection)
    hands = np.repeat([1, -1][: 1 + reflection], SECTORS)
    matrices = np.tile(np.eye(dimensions), (len(angles), 1, 1))
    cos, sin = np.cos(angles), np.sin(angles)
    matrices[:, :2, :2] = np.transpose([[cos, -hands * sin], [sin, hands * cos]], (2, 0, 1))
    return matrices


@kernel
def _moments(centres: Floats, points: Floats) -> tuple[Floats, Floats]:
    """The summed offsets and the scatter of the points within distance 1 of each centre."""
    count, dimensions = centres.shape
    leans, scatters = np.zeros((count, dimensions)), np.zeros((count, dimensions, dimensions))
    for i in range(count):
        total = 1e-300
        for k in range(len(points)):
            weight = 1.0
            for a in range(dimensions):
                weight -= (points[k, a] - centres[i, a]) ** 2
            if weight > 0:
                total += weight
                for a in range(dimensions):
                    pull = weight * (points[k, a] - centres[i, a])
                    leans[i, a] += pull
                    for b in range(a + 1):
                        scatters[i, a, b] += pull * (points[k, b] - centres[i, b])
        for a in range(dimensions):
            for b in range(a + 1):
                scatters[i, a, b] -= leans[i, a] * leans[i, b] / total
    return leans, scatters


@kernel
def _count(centres: Floats, points: Floats, frames: Floats) -> Floats:
    """Each point is shared among its nearest bins, and fades out at the rim, so a small move changes little."""
    count, dimensions = centres.shape
    layers = 1 if dimensions == 2 else LAYERS
    counts = np.zeros((count, layers, RINGS, SECTORS))
    for i in range(count):
        for k in range(len(points)):
            square = x = y = z = 0.0
            for a in range(dimensions):
                square += (points[k, a] - centres[i, a]) ** 2
            if not 1e-12 < square < 1:
                continue
            for a in range(dimensions):
                offset = points[k, a] - centres[i, a]
                x, y = x + offset * frames[i, a, 0], y + offset * frames[i, a, 1]
                z += offset * frames[i, a, dimensions - 1]
            distance = np.sqrt(square)
            ring = distance * (RINGS + 1) - 1
            sector = np.arctan2(y, x) * (SECTORS / (2 * np.pi)) + SECTORS
            layer = (layers - 1) * min(max(0.5 + z / distance, 0.0), 1.0)
            for h in range(int(layer), min(int(layer) + 2, layers)):
                for r in range(int(ring), min(int(ring) + 2, RINGS)):
                    share = (1 - abs(layer - h)) * max(1 - abs(ring - r), 0.0)
                    for s in range(int(sector), int(sector) + 2):
                        counts[i, h, r, s % SECTORS] += share * (1 - abs(sector - s))
    return counts
