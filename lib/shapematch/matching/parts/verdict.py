"""Is a placement better than chance? Its stretch is searched for again among surrogates, and must do worse there.

A surrogate is an unrelated contour of the same kind: it turns by the same angles and with the same power spectrum, in
another order (the iterated amplitude-adjusted Fourier transform of Schreiber and Schmitz 1996). There are two nulls.
The stretch on surrogates of the target shows what such targets offer. Surrogates of the stretch on the target show
what this one offers to such a stretch, which is far more if both are plain in places.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from shapematch._numeric import Complexes, Floats
from shapematch.geometry.coordinates import complex_points
from shapematch.matching.parts.evidence import gap_roughness, smoothed_gap
from shapematch.matching.parts.placements import Placement
from shapematch.matching.parts.sliding import slide
from shapematch.matching.parts.tracks import Track
from shapematch.matching.result import Verdict
from shapematch.matching.settings import Settings

Numbers = tuple[float, ...]

POINTS, SURROGATES, ROUNDS = 63, 8, 8
NO_FIT = "Unrelated shapes of this kind often fit as well."


class Search(NamedTuple):
    """What was searched, and how its findings are weighed."""

    ours: Track
    theirs: Track
    #: Of their track, that the whole of ours could cover.
    shares: Floats
    settings: Settings
    #: The weights of the signs, whose sum is the evidence; and what `chance_right` needs.
    weights: Numbers
    scale: Numbers


@dataclass(frozen=True, eq=False)
class Judge:
    """`agreed` is, for each pair, the share of the odds that the placements which agree with it hold."""

    search: Search
    polished: Placement
    agreed: Floats

    def __call__(self) -> Verdict:
        evidence, doubt = float(self.signs() @ self.search.weights), self.polished.doubt
        confidence = chance_right(evidence, self.agreed, bool(doubt), self.search.scale)
        found = evidence > 0 and not doubt
        return Verdict(found, "" if found else doubt or NO_FIT, confidence)

    def signs(self) -> Floats:
        return np.array([*_leads(self.search, self.polished.rough or self.polished), *self.polished.signs, 1])


def _leads(search: Search, rough: Placement) -> tuple[float, float]:
    """How much closer than by chance the stretch fits, rigid and bent.

    Jitter is many independent errors, so a rigid fit says more, the more its gaps look like jitter. Bending explains
    almost anything, so a bent fit is held to the harder null.
    """
    ours, theirs, length = search.ours, search.theirs, float(np.ptp(rough.along_source))
    knots = np.linspace(rough.along_source[0], rough.along_source[-1], POINTS)
    points, along = ours.at(knots) / length, np.interp(knots, rough.along_source, rough.along_target)
    shares, seed = np.unique(np.minimum(length * search.shares, 1)), search.settings.seed

    def by_chance(parts: Complexes, wholes: Complexes) -> Floats:
        closed, reflection = theirs.contour.closed, search.settings.reflection
        windows = slide(parts[:, ::2], wholes, shares, closed=closed, reflection=reflection, keep=2)
        gaps = np.full((*windows.misfits.shape, 2), np.inf)
        for p, w, k in np.argwhere(np.isfinite(windows.misfits)):
            start = np.linspace(windows.firsts[p, w, k], windows.lasts[p, w, k], POINTS)
            gaps[p, w, k] = _log_gaps(parts[p], replace(theirs, points=wholes[w]), start, windows.mirrored[p, w, k])
        return np.asarray(gaps.min(axis=2).mean(axis=(0, 1)))

    rigid, bent = np.transpose(
        [
            by_chance(points[None], surrogates(theirs.points, theirs.contour.closed, SURROGATES, seed)),
            by_chance(surrogates(points, False, SURROGATES, seed), theirs.points[None]),
        ]
        - _log_gaps(points, theirs, along, rough.mirrored)
    )
    return rigid.mean() * _whiteness(ours, theirs, rough), bent.min()


def _log_gaps(points: Complexes, theirs: Track, along: Floats, mirrored: bool) -> Floats:
    """Rigid, once jitter is averaged out; and bent."""
    points = points.conj() if mirrored else points
    rigid = smoothed_gap(theirs.register(points, along.copy(), bent=False)[1] - points, 4)
    return np.asarray(np.log(np.add([rigid, theirs.register(points, along.copy(), bent=True)[0]], 3e-4)))


def _whiteness(ours: Track, theirs: Track, rough: Placement) -> float:
    """Jitter is independent from vertex to vertex, so it shows only on the contour's own, unsmoothed ones."""
    contour, positions = ours.contour, ours.on_contour(rough.along_source)
    vertices = np.concatenate([contour.positions + lap for lap in range(-2, 3)]) if contour.closed else contour.knots
    at = vertices[(vertices >= positions.min()) & (vertices <= positions.max())]
    at = at[:: -(-len(at) // POINTS)] if len(at) >= 20 else np.linspace(positions.min(), positions.max(), POINTS)
    order = positions.argsort()
    along = np.interp(at, positions[order], rough.along_target[order])
    points = complex_points(contour.at(at) - contour.points[0]) / ours.length
    points = points.conj() if rough.mirrored else points
    gaps = theirs.register(points, along, bent=False)[1] - points
    return min(gap_roughness(gaps) / (smoothed_gap(gaps, 2) + 1e-9), 5.0)


def chance_right(evidence: Floats | float, agreed: Floats, doubted: Floats | bool, scale: Numbers) -> Floats:
    """That the shapes are related, times that no rival is the true place. Rivals that were seen suggest more."""
    slope, lead, doubt, power = scale
    related = 0.5 + 0.5 * np.tanh((slope * np.where(doubted, doubt, evidence) + lead) / 2)
    return np.asarray(0.99 * related * np.minimum(agreed, 1) ** power)


def surrogates(points: Complexes, closed: bool, count: int, seed: int) -> Complexes:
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
    evenly = np.linspace(0, 1, len(points))
    return np.array([np.interp(evenly, arc / arc[-1], path / arc[-1]) for path, arc in zip(paths, walked, strict=True)])
