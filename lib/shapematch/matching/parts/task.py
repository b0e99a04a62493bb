"""A part in a whole (section 7.4): an open curve that covers an unknown share of an outline.

It minimises the gap that is left between the two after a similarity. Sliding-window Procrustes proposes places, and
Gauss-Newton registration refines each: rigidly if the gaps are jitter, and elastically if they are smooth.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shapematch._numeric import Complexes, Floats
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import complex_points
from shapematch.matching import fitted
from shapematch.matching.parts.evidence import featureless, gap_roughness, smoothed_gap
from shapematch.matching.parts.placements import Placement
from shapematch.matching.parts.report import report
from shapematch.matching.parts.sliding import share_ladder, slide
from shapematch.matching.parts.tracks import Track, vertex_jitter
from shapematch.matching.parts.verdict import Numbers, surrogates
from shapematch.matching.parts.windowed import needs_solver, solve_hypotheses
from shapematch.matching.result import Match
from shapematch.matching.settings import Settings


class _Band(NamedTuple):
    """A range of sizes. The outline is smoothed about as much as a part of such a size is."""

    shares: Floats
    points: int  # on the outline's track
    blur: float  # over that of the usual band
    stride: int  # of the part's points that slide


SMALL = _Band(share_ladder(0.025, 0.1, 0.05), 2049, 0.25, 2)
USUAL = _Band(share_ladder(0.1, 1.0, 0.05), 513, 1, 2)
LARGE = _Band(share_ladder(0.5, 1.0, 0.012), 513, 4, 1)

CANDIDATES, SURROGATES = 12, 12
GUESSED_SHARES = share_ladder(0.115, 0.78, 0.32)  # each gets its own L, and slopes that reach the next
REACH = 0.16  # of the default feature, as a share of the part
EXACT = 1e-5  # a gap, in lengths of the part, that leaves nothing to explain
SHARPER = 3  # almost anything fits on a small stretch somewhere, so there a part must fit this many times as closely


class _Fit(NamedTuple):
    """The part's track, mirrored or not, registered at the positions `along` on the whole's."""

    points: Complexes
    along: Floats
    partners: Complexes
    gap: float


def match_part(part: Contour, whole: Contour, settings: Settings) -> Match:
    """Find an open contour on a closed one."""
    ours, settings = Track.of(part, 63, fitted.PART_BLUR), settings.pinned_on(part, whole)
    search = _Search.of(ours, whole, USUAL, settings)
    if needs_solver(settings):
        return search.finish(solve_hypotheses(ours, search.theirs, GUESSED_SHARES, REACH, settings))[0]
    starts = search.starts(CANDIDATES)
    if np.ptp(starts[0].along_target) > 1.2 * LARGE.shares[0]:
        search = _Search.of(ours, whole, LARGE, settings)
        starts = search.starts(CANDIDATES)
    usual, gap = search.finish(starts)
    if gap < max(EXACT, 1.5 * vertex_jitter(part)):
        return usual
    search = _Search.of(ours, whole, SMALL, settings)
    small, small_gap = search.finish(search.starts(CANDIDATES))
    return small if SHARPER * small_gap < gap else usual


@dataclass(frozen=True, eq=False)
class _Search:
    """The search in one band, and what it would find by chance."""

    ours: Track
    theirs: Track
    band: _Band
    settings: Settings

    @classmethod
    def of(cls, ours: Track, whole: Contour, band: _Band, settings: Settings) -> "_Search":
        return cls(ours, Track.of(whole, band.points, band.blur * fitted.WHOLE_BLUR), band, settings)

    def starts(self, count: int) -> list[Placement]:
        part, knots = self.ours.points[None, :: self.band.stride], self.ours.knots
        windows = slide(
            part, self.theirs.points[None], self.band.shares, reflection=self.settings.reflection, keep=count
        )
        # Registration cannot save a window far worse than the best, which matters only if that is forbidden.
        worst = np.inf if self.settings.forbid else 16 * windows.misfits.min() + 0.02
        return [
            Placement(knots, first + (last - first) * knots, bool(mirrored))
            for misfit, first, last, mirrored in zip(*(field[0, 0] for field in windows), strict=True)
            if misfit < worst
        ]

    def finish(self, starts: list[Placement]) -> tuple[Match, float]:
        """The match, and the gap that a similarity leaves there, in lengths of the part."""
        rigid = [self._fit(start, bent=False) for start in starts]
        closest = min(rigid, key=lambda fit: fit.gap)
        supple_gap = self.theirs.register(closest.points, closest.along.copy(), bent=True)[0]
        bent = self.band is not SMALL and supple_gap < fitted.BENT_BELOW * closest.gap
        fits = [self._fit(start, bent=True) for start in starts] if bent else rigid

        plain = featureless(self.ours.points, closest.gap, 1.0)
        doubt = plain and f"The part is {plain}. A longer part would tell more."
        placements = [
            replace(start, along_target=fit.along, log_odds=self._log_odds(fit, bent), doubt=doubt, bent=bent)
            for start, fit in zip(starts, fits, strict=True)
        ]
        match = report(self.ours, self.theirs, placements, self, self.settings, "sliding window")
        leader = max(rigid, key=lambda fit: self._log_odds(fit, False))
        return match, min(leader.gap, match.distance * float(self.ours.points.std()))

    @property
    def numbers(self) -> tuple[Numbers, Numbers]:
        return fitted.PART_EVIDENCE, fitted.PART_CONFIDENCE

    def signs(self, rough: Placement) -> Floats:
        """How much closer than on the surrogates the part fits, rigid and bent.

        Jitter is many independent errors, so a rigid fit says more, the more its gaps look like jitter.
        """
        rigid, bent = self._by_chance - self._log_gaps(rough)
        return np.array([rigid * self._whiteness(rough), bent])

    def _whiteness(self, rough: Placement) -> float:
        """Jitter is independent from vertex to vertex, so it shows only on the part's own, unsmoothed ones."""
        ours, part = self.ours, self.ours.contour
        at = part.positions[:: -(-len(part) // len(ours.knots))] if len(part) >= 20 else np.sort(ours.positions)
        order = ours.positions.argsort()
        along = np.interp(at, ours.positions[order], self._fit(rough, bent=False).along[order])
        points = complex_points(part.at(at) - part.points[0]) / ours.length
        points = points.conj() if rough.mirrored else points
        gaps = self.theirs.register(points, along, bent=False)[1] - points
        return min(gap_roughness(gaps) / (smoothed_gap(gaps, 2) + 1e-9), 5.0)

    @cached_property
    def _by_chance(self) -> Floats:
        least = []
        for points in surrogates(self.theirs.points, True, SURROGATES, self.settings.seed):
            other = replace(self, theirs=replace(self.theirs, points=points))
            least.append(np.min([other._log_gaps(start) for start in other.starts(2)], axis=0))
        return np.asarray(np.mean(least, axis=0))

    def _log_gaps(self, start: Placement) -> Floats:
        rigid, bent = self._fit(start, bent=False), self._fit(start, bent=True)
        return np.log([smoothed_gap(rigid.partners - rigid.points, 4) + 3e-4, bent.gap + 3e-4])

    def _fit(self, start: Placement, bent: bool) -> _Fit:
        points, along = self.ours.points.conj() if start.mirrored else self.ours.points, start.along_target.copy()
        gap, partners = self.theirs.register(points, along, bent)
        return _Fit(points, along, partners, gap)

    def _log_odds(self, fit: _Fit, bent: bool) -> float:
        share = max(float(np.ptp(fit.along)), 1e-9)
        if share < 0.8 * self.band.shares[0]:  # it has shrunk out of its band
            return float(100 * share - 5000)
        # Jitter is many independent errors and bending a few, so a smaller gap says more of a rigid fit.
        likelihood = -12 * np.log(fit.gap + 0.005) if bent else -30 * np.log(fit.gap + 0.001)
        # There are more short stretches than long ones, so a short one fits by accident more often.
        return float(likelihood + fitted.LENGTH_WEIGHT * np.log(share))
