"""A jointed drawing: a control polygon whose limbs turn, and the smooth outline that it defines."""

from dataclasses import dataclass
from random import Random

import numpy as np
from numpy.typing import NDArray

from shapematch._numeric import Floats

Complexes = NDArray[np.complex128]

VERTICES = 360
# The most that a variant departs from its drawing, as fractions of size.
LIMB_STRETCH = 0.12
BODY_STRETCH = 0.07
BODY_TAPER = 0.09


@dataclass(frozen=True)
class Limb:
    """A run of control points that turns about a pivot, within a range of degrees."""

    name: str
    pivot: complex
    least: float
    most: float
    controls: slice


class Drawing:
    """A drawing in the notation of drawings.toml. Points are complex numbers, so turning is multiplying."""

    def __init__(self, text: str) -> None:
        controls: list[complex] = []
        opened: list[tuple[str, int]] = []
        #: Inner limbs come first, so a forearm bends before the arm carries it away.
        self.limbs: list[Limb] = []
        for word in text.split():
            if word.startswith("("):
                opened.append((word[1:], len(controls)))
            elif word == ")":
                heading, first = opened.pop()
                name, pivot, least, most = heading.replace("@", ":").split(":")
                run = slice(first, len(controls))
                self.limbs.append(Limb(name, _point(pivot), float(least), float(most), run))
            else:
                # A quadratic B-spline has a corner at a doubled control point.
                controls += [_point(word.rstrip("!"))] * (2 if word.endswith("!") else 1)
        self.controls = np.array(controls)
        self._basis = _spline_basis(self.controls)

    def outline(self, rng: Random | None) -> Floats:
        """The vertices, centred and one unit across, in a random pose or, without `rng`, as drawn."""
        controls = self.controls if rng is None else _reproportion(self._pose(rng), rng)
        xy = self._basis @ np.column_stack([controls.real, controls.imag])
        low, high = xy.min(axis=0), xy.max(axis=0)
        return np.asarray((xy - (low + high) / 2) / (high - low).max())

    def _pose(self, rng: Random) -> Complexes:
        controls = self.controls.copy()
        draws = {limb.name: (rng.random(), rng.uniform(-1, 1)) for limb in self.limbs}
        for limb in self.limbs:
            turn, stretch = draws[limb.name]
            spokes = controls[limb.controls] - limb.pivot
            axis = np.sign(spokes.sum())
            spokes += LIMB_STRETCH * stretch * (spokes / axis).real * axis
            angle = np.radians(limb.least + turn * (limb.most - limb.least))
            controls[limb.controls] = limb.pivot + spokes * np.exp(1j * angle)
        return controls


def _point(text: str) -> complex:
    return complex(*map(float, text.split(",")))


def _reproportion(controls: Complexes, rng: Random) -> Complexes:
    """Make the body stouter or slimmer, and one end larger than the other."""
    z = controls - controls.mean()
    z /= np.abs(z).max()
    z += BODY_STRETCH * rng.uniform(-1, 1) * z.conj()
    return np.asarray(z + BODY_TAPER * complex(rng.uniform(-1, 1), rng.uniform(-1, 1)) * z * z)


def _spline_basis(controls: Complexes) -> Floats:
    """The matrix that takes control points to vertices of their closed quadratic B-spline.

    It is fixed by the neutral pose, which is why vertex k is the same point of the body in every pose.
    """
    edges = np.abs(controls - np.roll(controls, 1))
    lengths = (edges + np.roll(edges, -1)) / 2
    # The square root gives short, tightly curved arcs more than their share.
    shares = np.sqrt(lengths)
    counts = np.diff(np.rint(np.cumsum(shares) * VERTICES / shares.sum()), prepend=0).astype(int)
    arcs = np.repeat(np.arange(len(controls)), counts)
    t = np.concatenate([np.arange(count) / count for count in counts])[:, None]
    pick = np.eye(len(controls))
    before, after = pick[arcs - 1], pick[(arcs + 1) % len(controls)]
    return np.asarray((1 - t) ** 2 / 2 * before + (0.5 + t - t * t) * pick[arcs] + t * t / 2 * after)
