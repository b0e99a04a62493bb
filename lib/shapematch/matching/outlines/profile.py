"""What the default distance knows about one outline.

An outline is described four times, because each version forgives a different kind of variation: as it is, stretched
until it is as wide as it is long, with its narrow inlets bridged, and by what lies near each point alone, which a
swung limb leaves as it was. Two summaries that need no correspondence add where its mass lies (polar Fourier
magnitudes) and how rough its edge is (quantiles of curvature).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from shapematch._numeric import Complexes, Floats, Ints, kernel, vector_kernel
from shapematch.features.height import heights
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import complex_points
from shapematch.matching import fitted

DENSE = 768  # points from which everything is measured
SAMPLES = 64  # points that are described
STRETCHES = 8  # heights for each
KNOTS, POSITIONS = np.linspace(0, 1, DENSE + 1), np.arange(SAMPLES) / SAMPLES

RINGS, HARMONICS = np.linspace(0, 2, 6), 9
QUANTILES = (DENSE * np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98])).astype(int)


@dataclass(frozen=True, eq=False)
class Profiles:
    """The descriptions of one or more closed outlines, stacked. Indexing takes a slice or an array of rows."""

    #: (outlines, 4 versions, STRETCHES, SAMPLES)
    heights: Floats
    mass: Floats
    roughness: Floats
    #: (outlines, 2): how far from convex, and how much the heights vary
    intricacy: Floats
    windiness: Floats

    @classmethod
    def of(cls, outlines: Sequence[Contour]) -> "Profiles":
        if not all(outline.closed for outline in outlines):
            raise ValueError("Only closed outlines have profiles. Compare open curves with match().")
        return cls(*(np.array(column, order="C") for column in zip(*map(_describe, outlines), strict=True)))

    def __len__(self) -> int:
        return len(self.heights)

    def __getitem__(self, rows: slice | list[int] | Ints) -> "Profiles":
        return Profiles(*(column[rows] for column in vars(self).values()))


def _describe(outline: Contour) -> tuple[Floats, Floats, Floats, Floats, float]:
    traced = complex_points(outline.at(outline.from_standard(KNOTS)))
    traced = (traced - traced[0]) * (1 / outline.length)
    centre, radius, elongation = _moments(traced)
    z = np.asarray((traced - centre) * (1 / radius))
    # Every direction of spread becomes equal. The cap keeps a hair from being blown up into noise.
    squeeze = min(abs(elongation), 0.999)
    rounded = z - z.conj() * (elongation / (abs(elongation) or 1) * squeeze / (1 + (1 - squeeze**2) ** 0.5))
    coarse = z[::2].copy()
    bridged = coarse[_around_inlets(coarse.real.copy(), coarse.imag.copy(), fitted.INLET_PREMIUM, fitted.INLET_WIDTH)]
    versions = coarse_heights((z, 1.0), (rounded, 1.0), (bridged, 1.0), (z, fitted.NEAR_SPAN))
    return versions, _mass(coarse), _roughness(z), _intricacy(coarse, versions[0]), outline.windiness


def coarse_heights(*views: tuple[Complexes, float]) -> Floats:
    """For each closed path and span.

    A share of each stretch's mean is taken off: every outline curves inwards on the whole, so changes say more.
    """
    found = np.empty((len(views), STRETCHES, SAMPLES), np.float32)
    for k, (path, span) in enumerate(views):
        arc = np.concatenate([[0.0], np.abs(path[1:] - path[:-1]) + 1e-12]).cumsum()
        found[k] = heights(path * (1 / arc[-1]), arc / arc[-1], POSITIONS, STRETCHES, True, span)
    return np.asarray((found - fitted.CENTRING / SAMPLES * found.sum(axis=2, keepdims=True)) / STRETCHES)


@kernel
def _moments(path: Complexes) -> tuple[complex, float, complex]:
    """The centre and radius of a closed path's area, and its elongation (0 to 1) as a doubled direction."""
    area = swept = 0.0
    for k in range(1, len(path)):
        triangle = (path[k - 1].conjugate() * path[k]).imag
        area, swept = area + triangle, swept + abs(triangle)
    solid = area > 1e-6 + 0.01 * swept  # if it crosses itself or encloses nothing, its edge stands in for its area
    centre, power, square = 0j, 0.0, 0j
    for k in range(1, len(path)):
        a, b = path[k - 1], path[k]
        weight = (a.conjugate() * b).imag / (6 * area) if solid else 1 / (3 * len(path) - 3)
        centre += (a + b) * (weight * (2.0 if solid else 1.5))
        power += weight * (a * a.conjugate() + b * b.conjugate() + a * b.conjugate()).real
        square += weight * (a * a + b * b + a * b)
    power = max(power - abs(centre) ** 2, 1e-12)
    return centre, np.sqrt(power), (square - centre * centre) * (1 / power)


@vector_kernel
def _around_inlets(x: Floats, y: Floats, premium: float, width: float) -> Ints:
    """The shortest path along a closed path's vertices. An outside chord of length d costs d (premium + d / width)."""
    n = len(x)
    costs, swept, offers, previous = np.zeros(n), np.zeros(n), np.zeros(n), np.zeros(n, np.int64)
    for j in range(1, n):
        here_x, here_y = x[j], y[j]
        swept[j] = swept[j - 1] + x[j - 1] * here_y - y[j - 1] * here_x
        costs[j], previous[j] = costs[j - 1] + np.sqrt((here_x - x[j - 1]) ** 2 + (here_y - y[j - 1]) ** 2), j - 1
        known, area, hopeful = costs[j] - 1e-9, swept[j] + 1e-9, False
        for i in range(j - 1):
            square = (here_x - x[i]) ** 2 + (here_y - y[i]) ** 2
            spare = known - costs[i] - square * (1 / width)
            outside = area - swept[i] + here_x * y[i] - here_y * x[i] < 0
            cheaper = outside & (spare > 0) & (spare * spare > premium**2 * square)
            offers[i] = square if cheaper else -1.0
            hopeful |= cheaper
        if not hopeful:
            continue
        for i in range(j - 1):
            if offers[i] >= 0:
                cost = costs[i] + offers[i] / width + premium * np.sqrt(offers[i])
                if cost < costs[j] - 1e-9:
                    costs[j], previous[j] = cost, i
    kept, first = np.full(n, n - 1), n - 1
    while kept[first] > 0:
        kept[first - 1], first = previous[kept[first]], first - 1
    return kept[first:]


_RADII = np.linspace(0, 8, 801)
_WITHIN = np.cumsum(np.exp(-8 * (_RADII - RINGS[:, None]) ** 2) * _RADII, axis=1) * _RADII[1]


def _mass(path: Complexes) -> Floats:
    """The strength of each angular harmonic of the area in each ring, integrated along the edge."""
    areas, middles = (path[:-1].conj() * path[1:]).imag, (path[:-1] + path[1:]) * 0.5
    radii = np.abs(middles) + 1e-9
    places = np.minimum(radii / _RADII[1], len(_RADII) - 1.001)
    inner = places.astype(np.int64)
    rings = _WITHIN.take(inner, axis=1) * (inner + 1 - places) + _WITHIN.take(inner + 1, axis=1) * (places - inner)
    weights = 2 * areas / (max(areas.sum(), 0.02) * np.maximum(radii, 0.02) ** 2)
    harmonics = list(accumulate([middles * (1 / radii)] * (HARMONICS - 1), np.multiply, initial=weights))
    return np.asarray(np.sqrt(np.abs(np.array(harmonics) @ rings.T) + 0.005).ravel(), np.float32)


_COMPASS = np.exp(2j * np.pi * np.arange(33) / 32)


def _intricacy(path: Complexes, cues: Floats) -> Floats:
    """The share of the convex hull that is empty, and the logarithm of the heights' total variation."""
    hull = path[((_COMPASS * path[0]).view(float).reshape(-1, 2) @ path.view(float).reshape(-1, 2).T).argmax(axis=1)]
    solidity = np.vdot(path[:-1], path[1:]).imag / (np.vdot(hull[:-1], hull[1:]).imag + 1e-6)
    variation = np.abs(cues - cues[:, np.arange(-1, SAMPLES - 1)]).sum()
    return np.array([1 - min(max(solidity, 0), 1), np.log(variation / SAMPLES / 0.3 + 1 / 6)])


def _roughness(z: Complexes) -> Floats:
    """Quantiles of the turning between short chords. Roots give gentle ripples their due beside corners."""
    laps, lap = np.concatenate([z[:-1]] * 3), z[:-1]
    chords = fitted.SHORT_CHORD, fitted.LONG_CHORD
    turns = np.angle([(laps[DENSE + k :][:DENSE] - lap) * (lap - laps[DENSE - k :][:DENSE]).conj() for k in chords])
    turns[turns < 1e-6 - np.pi] = np.pi  # a hairpin turns left
    turns = np.sort(turns)[:, QUANTILES].ravel()
    return np.asarray(np.sign(turns) * (np.sqrt(np.abs(turns) + 0.02) - np.sqrt(0.02)), np.float32)
