"""What the default distance knows about one outline.

An outline is described three times, because each version forgives a different kind of variation: as it is,
stretched until it is as wide as it is long, and with its narrow inlets bridged. Two summaries that need no
correspondence add where its mass lies and how rough its edge is.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shapematch._numeric import Complexes, Floats, Ints, kernel
from shapematch.features.base import complex_points
from shapematch.geometry.contour import Contour

DENSE = 768  # points from which everything is measured
SAMPLES = 64  # points that are described
STRETCHES = 8  # heights for each
INLET_PREMIUM, INLET_WIDTH = 2.5, 0.1  # a bridge of length d costs d * (premium + d / width)

RINGS, HARMONICS = np.linspace(0, 2, 6), 9
CHORDS = np.array([[5], [12]])  # in dense points: the scales of roughness
QUANTILES = (DENSE * np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98])).astype(int)


@dataclass(frozen=True, eq=False)
class Profiles:
    """The descriptions of one or more closed outlines, stacked. Indexing takes a slice or an array of rows."""

    #: (outlines, 3 versions, STRETCHES, SAMPLES)
    heights: Floats
    mass: Floats
    roughness: Floats

    @classmethod
    def of(cls, outlines: Sequence[Contour]) -> "Profiles":
        if not all(outline.closed for outline in outlines):
            raise ValueError("Only closed outlines have profiles. Compare open curves with match().")
        return cls(*(np.ascontiguousarray(np.stack(column)) for column in zip(*map(_describe, outlines), strict=True)))

    def __len__(self) -> int:
        return len(self.heights)

    def __getitem__(self, rows: slice | list[int] | Ints) -> "Profiles":
        return Profiles(self.heights[rows], self.mass[rows], self.roughness[rows])


def _describe(outline: Contour) -> tuple[Floats, Floats, Floats]:
    z = complex_points(outline.at(outline.standard_positions(DENSE)))
    z, elongation = _normalised(z)
    # Every direction of spread becomes equal. The cap keeps a hair from being blown up into noise.
    squeeze = min(abs(elongation), 0.999)
    rounded = z - z.conj() * np.exp(1j * np.angle(elongation)) * squeeze / (1 + np.sqrt(1 - squeeze**2))
    bridged = z[::2][_around_inlets(z[::2].real.copy(), z[::2].imag.copy())]
    versions = np.stack([z, _normalised(_even(rounded))[0], _normalised(_even(bridged))[0]])
    return (
        _heights(versions).astype(np.float32),
        _mass(z).astype(np.float32),
        _roughness(z).astype(np.float32),
    )


def _even(z: Complexes) -> Complexes:
    path = np.append(z, z[0])
    arc = np.append(0, np.cumsum(np.abs(np.diff(path))))
    return np.asarray(np.interp(np.arange(DENSE) * (arc[-1] / DENSE), arc, path))


def _fan(z: Complexes) -> tuple[Complexes, Floats]:
    """The next vertex after each, and the signed area of the triangle that they make with the origin."""
    following = np.append(z[1:], z[0])
    return following, (z.conj() * following).imag / 2


def _normalised(z: Complexes) -> tuple[Complexes, complex]:
    """Centred and scaled by the moments of its area, with the elongation (0 to 1) as a doubled direction."""
    z = z - z.mean()
    z = z / (np.abs(z).max() or 1)
    following, areas = _fan(z)
    if areas.sum() > 1e-5 + 0.01 * np.abs(areas).sum():
        weights = areas / areas.sum()
        centre = weights @ (z + following) / 3
        power = weights @ (np.abs(z) ** 2 + np.abs(following) ** 2 + (z * following.conj()).real) / 6
        square = weights @ (z * z + following * following + z * following) / 6
    else:  # it crosses itself or encloses nothing, so its edge stands in for its area
        centre, power, square = 0, np.vdot(z, z).real / len(z), z @ z / len(z)
    power = max(power - abs(centre) ** 2, 1e-6)
    return (z - centre) / np.sqrt(power), complex((square - centre**2) / power)


@kernel
def _around_inlets(x: Floats, y: Floats) -> Ints:
    """The vertices of the cheapest way round, when short chords may cut across the outside at a premium."""
    n = len(x)
    costs, swept, previous = np.zeros(n + 1), np.zeros(n + 1), np.zeros(n + 1, np.int64)
    for j in range(1, n + 1):
        here_x, here_y = x[j % n], y[j % n]
        swept[j] = swept[j - 1] + x[j - 1] * here_y - y[j - 1] * here_x
        costs[j], previous[j] = costs[j - 1] + np.hypot(here_x - x[j - 1], here_y - y[j - 1]), j - 1
        for i in range(j - 1):
            square = (here_x - x[i]) ** 2 + (here_y - y[i]) ** 2
            cost = costs[i] + square / INLET_WIDTH
            if cost < costs[j] and swept[j] - swept[i] + here_x * y[i] - here_y * x[i] < -1e-9:
                cost += INLET_PREMIUM * np.sqrt(square)
                if cost < costs[j] - 1e-9:
                    costs[j], previous[j] = cost, i
    kept, first, j = np.empty(n, np.int64), n, n
    while j > 0:
        first, j = first - 1, previous[j]
        kept[first] = j
    return kept[first:]


def _heights(versions: Complexes) -> Floats:
    step, length = DENSE // SAMPLES, DENSE // STRETCHES
    at = np.arange(0, DENSE, step)
    here, tangents = versions[:, at], versions[:, (at + 8) % DENSE] - versions[:, at - 8]
    back = tangents.conj() / (np.abs(tangents) + 1e-9)
    # The mean of each stretch, by the trapezium rule so that a mirror image gives the same stretches reversed.
    twice = np.tile(versions, 2)
    sums = (np.cumsum(twice, axis=1) - twice / 2)[:, at + length * np.arange(STRETCHES + 1)[:, None]]
    heights = ((np.diff(sums, axis=1) / length - here[:, None]) * back[:, None]).imag
    return np.asarray(heights / (STRETCHES * np.sqrt((heights**2).mean(axis=2, keepdims=True) + 1e-6)))


_RADII = np.linspace(0, 8, 801)
_WITHIN = np.cumsum(np.exp(-8 * (_RADII - RINGS[:, None]) ** 2) * _RADII, axis=1) * _RADII[1]


def _mass(z: Complexes) -> Floats:
    """The strength of each angular harmonic of the area in each ring, integrated along the edge."""
    following, areas = _fan(z[::2])
    middles = (z[::2] + following) / 2
    radii = np.abs(middles) + 1e-9
    rings = np.array([np.interp(radii, _RADII, within) for within in _WITHIN])
    rings *= 2 * areas / (max(areas.sum(), 1e-2) * np.maximum(radii, 0.02) ** 2)
    return np.asarray(np.sqrt(np.abs(rings @ np.vander(middles / radii, HARMONICS)) + 0.005).ravel())


def _roughness(z: Complexes) -> Floats:
    """Quantiles of the turning between short chords. Roots give gentle ripples their due beside corners."""
    at = np.arange(DENSE)
    turns = np.angle((z[(at + CHORDS) % DENSE] - z) * (z - z[at - CHORDS]).conj())
    turns = np.sort(np.where(np.abs(turns) > np.pi - 1e-6, np.pi, turns))[:, QUANTILES].ravel()
    return np.asarray(np.sign(turns) * (np.sqrt(np.abs(turns) + 0.02) - np.sqrt(0.02)))
