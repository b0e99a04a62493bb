"""Closed pieces at one scale, in the form in which they are fitted edge to edge.

Points are complex, and lengths are in steps between samples. A pose is a row (turn, shift): z -> turn * z + shift.
Face 2k is piece k as it is seen and face 2k + 1 is its back, so no pose needs a reflection.
"""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np

from shapematch._numeric import Bools, Complexes, Floats, Ints, kernel
from shapematch.geometry.contour import Contour
from shapematch.geometry.frames import flip, to_flip
from shapematch.geometry.transforms import Affine, Similarity
from shapematch.matching.dispatch import as_shape
from shapematch.matching.parts.tracks import Track, vertex_jitter

STEPS, FEWEST_STEPS, MOST_STEPS = 180, 16, 2000  # round the median piece, and round any
CELLS, MARGIN = 48, 8  # of the grid that finds the nearest sample: cells along a side, and steps beyond the piece
LEAST_NOISE = 0.04  # steps
CORNER, MOST_CORNERS = 0.6, 10  # radians, and for each piece


class Faces(NamedTuple):
    """What kernels need. Face f runs anticlockwise from row `starts[f]`, within `radii[f]` of the origin."""

    points: Complexes
    normals: Complexes
    starts: Ints
    radii: Floats
    #: How far jitter has moved the samples of each face.
    noise: Floats
    #: For each node of a square grid over each face: the nearest sample, and whether the node is inside.
    nearest: Ints
    inside: Bools


class Pieces:
    """Contours, smoothed and sampled at one spacing."""

    def __init__(self, named: Mapping[Hashable, Any]) -> None:
        self.contours = [_closed(name, shape) for name, shape in named.items()]
        calmed = [_calmed(contour) for contour in self.contours]
        lengths = np.array([Track.of(contour, 2, 1 / STEPS).length for contour in calmed])
        step = max(np.quantile(lengths, 0.5, method="lower") / STEPS, lengths.max() / MOST_STEPS)
        #: For each face: its samples, their positions on the contour, and the map from the contour's coordinates.
        self.outlines: list[Complexes] = []
        self.positions: list[Floats] = []
        self.frames: list[Affine] = []
        flips = to_flip([contour.y_down for contour in self.contours])
        for contour, given, length, flipped in zip(calmed, self.contours, lengths, flips, strict=True):
            count = max(round(length / step), FEWEST_STEPS)
            track = Track.of(contour, count + 1, 1 / count)
            z = track.points[:-1] * track.length / step
            middle = contour.at(track.positions[0]) / step + [z.real.mean(), z.imag.mean()]
            positions = np.interp(track.positions[:-1] % 1, contour.knots, given.knots)
            for back in (flipped, not flipped):
                self.outlines.append((z - z.mean())[::-1].conj() if back else z - z.mean())
                self.positions.append(positions[::-1] if back else positions)
                self.frames.append(flip(2, back) @ Similarity(np.eye(2) / step, -middle))
        self.sizes = np.array([len(z) for z in self.outlines])
        self.corners = [_corners(z) for z in self.outlines]
        normals, radii, nearest, inside = zip(*map(_surroundings, self.outlines), strict=True)
        # What smoothing leaves of the jitter is less where there were more vertices to average.
        jitter = np.array([vertex_jitter(contour) * contour.length / step for contour in self.contours])
        spacing = np.minimum(lengths / step / [len(contour) for contour in self.contours], 3)
        noise = np.hypot(0.4 * jitter * np.sqrt(spacing), LEAST_NOISE).repeat(2)
        self.faces = Faces(
            np.hstack(self.outlines),
            np.hstack(normals),
            np.append(0, self.sizes.cumsum()),
            *map(np.array, (radii, noise, nearest, inside)),
        )

    def at(self, faces: Ints, steps: Ints) -> Complexes:
        """For each face, the samples at a row of `steps`."""
        return np.asarray(self.faces.points[self.faces.starts[faces, None] + steps % self.sizes[faces, None]])

    def sites(self, faces: Ints, steps: Ints) -> Ints:
        """A number for each sample that is the same on both faces of its piece."""
        return np.asarray(self.faces.starts[faces & ~1] + np.where(faces & 1, ~steps, steps) % self.sizes[faces])

    def stretches(self, pair: Ints, seam: np.void) -> Ints:
        """The sites on both sides of a seam."""
        sides = zip(pair, seam["first"], seam["steps"], strict=True)
        return np.hstack([self.sites(face, first + np.arange(steps)) for face, first, steps in sides])

    def transform(self, faces: Ints, pose: Complexes) -> Affine:
        """The pose of one face in the frame of another, as a map between their contours."""
        turn, shift = pose
        moved = Similarity(
            np.array([[turn.real, -turn.imag], [turn.imag, turn.real]]), np.array([shift.real, shift.imag])
        )
        return self.frames[int(faces[1])].inverse @ moved @ self.frames[int(faces[0])]


def after(second: Complexes, first: Complexes) -> Complexes:
    """One pose and then another."""
    both = second[..., :1] * first
    both[..., 1] += second[..., 1]
    return both


def undone(pose: Complexes) -> Complexes:
    return np.stack([pose[..., 0].conj(), -pose[..., 0].conj() * pose[..., 1]], axis=-1)


def _closed(name: Hashable, given: Any) -> Contour:
    shape = as_shape(given)
    if not isinstance(shape, Contour):
        raise TypeError(
            f"Piece {name!r} is a set of points. Wrap ordered vertices in sm.Contour, or read with kind='contour'."
        )
    if not shape.closed:
        raise ValueError(f"Piece {name!r} is an open curve, which has no inside. Close it, or use match(partial=True).")
    return shape


def _calmed(contour: Contour) -> Contour:
    """A dense contour with its zigzags averaged out.

    Smoothing along the length would give the most weight to the wildest vertices, since their edges are longest.
    """
    calm = contour
    while len(calm) > 100:
        before, beyond = (np.roll(calm.points, way, axis=0) - calm.points for way in (1, -1))
        dense = np.maximum(np.hypot(*before.T), np.hypot(*beyond.T)) < 0.015 * calm.length
        calmer = Contour(calm.points + dense[:, None] * (before + beyond) / 4)
        if calmer.length > 0.92 * calm.length or len(calmer) < len(calm):
            break
        calm = calmer
    return calm


def _surroundings(z: Complexes) -> tuple[Complexes, float, Ints, Bools]:
    edges, radius = np.sign(np.roll(z, -1) - z), np.abs(z).max() + MARGIN
    return -1j * np.sign(edges + np.roll(edges, 1)), radius, *_grid(z, np.linspace(-radius, radius, CELLS + 1))


@kernel
def _grid(z: Complexes, nodes: Floats) -> tuple[Ints, Bools]:
    least = np.full((len(nodes), len(nodes)), np.inf)
    nearest, inside = np.zeros(least.shape, np.int16), np.zeros(least.shape, np.bool_)
    for k in range(len(z)):
        for i in range(len(nodes)):
            crosses = (z[k].real < nodes[i]) != (z[k - 1].real < nodes[i])
            for j in range(len(nodes)):
                square = (nodes[i] - z[k].real) ** 2 + (nodes[j] - z[k].imag) ** 2
                if square < least[i, j]:
                    nearest[i, j], least[i, j] = k, square
                inside[i, j] ^= crosses and nodes[j] < z[k].imag
    return nearest, inside


def _corners(z: Complexes) -> Ints:
    """The steps at which the outline turns left most sharply."""
    from scipy.ndimage import maximum_filter1d

    turns = np.angle((np.roll(z, -4) - z) * (z - np.roll(z, 4)).conj())
    peaks = np.flatnonzero((turns > CORNER) & (turns == maximum_filter1d(turns, 7, mode="wrap")))
    return peaks[np.argsort(-turns[peaks])[:MOST_CORNERS]]
