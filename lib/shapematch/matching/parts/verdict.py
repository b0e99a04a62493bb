"""Is a placement better than chance? The same search is run on surrogates of the target, and must do worse there.

A surrogate is an unrelated contour of the same kind: it turns by the same angles and with the same power spectrum, in
another order (the iterated amplitude-adjusted Fourier transform of Schreiber and Schmitz 1996).
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from shapematch._numeric import Complexes, Floats
from shapematch.matching.parts.placements import Placement
from shapematch.matching.result import Verdict

Numbers = tuple[float, ...]

ROUNDS = 8
NO_FIT = "Unrelated shapes of this kind often fit as well."


class Null(Protocol):
    """What chance offers two contours."""

    @property
    def numbers(self) -> tuple[Numbers, Numbers]:
        """The weights of the signs and of 1, whose sum is the evidence; and what `chance_right` needs."""

    def signs(self, rough: Placement) -> Floats:
        """How this placement on the tracks stands out."""


@dataclass(frozen=True, eq=False)
class Judge:
    """`agreed` is, for each pair, the share of the odds that the placements which agree with it hold."""

    null: Null
    rough: Placement
    doubt: str
    agreed: Floats

    def __call__(self) -> Verdict:
        weights, scale = self.null.numbers
        evidence = float(np.append(self.null.signs(self.rough), 1) @ weights)
        confidence = chance_right(evidence, self.agreed, bool(self.doubt), self.rough.bent, scale)
        found = evidence > 0 and not self.doubt
        return Verdict(found, "" if found else self.doubt or NO_FIT, confidence)


def chance_right(
    evidence: Floats | float, agreed: Floats, doubted: Floats | bool, bent: Floats | bool, scale: Numbers
) -> Floats:
    """That the shapes are related, times that no rival is the true place, times that the pair is then right."""
    slope, lead, doubt, rigid, supple = scale
    related = 0.5 + 0.5 * np.tanh((slope * np.where(doubted, doubt, evidence) + lead) / 2)
    return np.asarray(np.where(bent, supple, rigid) * related * np.minimum(agreed, 1))


def surrogates(points: Complexes, closed: bool, count: int, seed: int) -> list[Complexes]:
    """For evenly spaced points on a contour of length 1, so many others like them."""
    edges = np.diff(points)
    turns = np.angle(edges * np.roll(edges, 1).conj())
    if not closed:
        turns[0] = 0
    spectrum, sizes = np.abs(np.fft.rfft(turns)), np.sort(turns)
    shuffled = np.random.default_rng(seed).permuted(np.tile(turns, (count, 1)), axis=1)
    for _ in range(ROUNDS):
        shuffled = np.fft.irfft(spectrum * np.exp(1j * np.angle(np.fft.rfft(shuffled))), len(turns))
        np.put_along_axis(shuffled, shuffled.argsort(axis=1), sizes, axis=1)
    steps = np.exp(1j * shuffled.cumsum(axis=1))
    if closed:
        steps -= steps.mean(axis=1, keepdims=True)
    paths, walked = (np.pad(values.cumsum(axis=1), ((0, 0), (1, 0))) for values in (steps, np.abs(steps) + 1e-12))
    return [
        np.interp(np.linspace(0, arc[-1], len(arc)), arc, path) / arc[-1]
        for path, arc in zip(paths, walked, strict=True)
    ]
