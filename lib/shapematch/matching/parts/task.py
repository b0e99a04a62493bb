"""A part in a whole (section 7.4): an open curve that covers an unknown share of an outline.

It minimises the gap that is left between the two after a similarity. Sliding-window Procrustes proposes places, and
Gauss-Newton registration refines each: rigidly if the gaps are jitter, and elastically if they are smooth.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from shapematch._numeric import Complexes, Floats
from shapematch.geometry.contour import Contour
from shapematch.matching import fitted
from shapematch.matching.parts.evidence import featureless, information
from shapematch.matching.parts.placements import Placement
from shapematch.matching.parts.report import report
from shapematch.matching.parts.sliding import share_ladder, slide
from shapematch.matching.parts.tracks import Track, vertex_jitter
from shapematch.matching.parts.verdict import Search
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

CANDIDATES = 12
GUESSED_SHARES = share_ladder(0.115, 0.78, 0.32)  # each gets its own L, and slopes that reach the next
REACH = 0.16  # of the default feature, as a share of the part
EXACT = 1e-5  # a gap, in lengths of the part, that leaves nothing to explain
SHARPER = 3  # almost anything fits on a small stretch somewhere, so there a part must fit this many times as closely
JITTERS = 1.5  # a gap below so many times the part's jitter is no more than that
CONCLUSIVE = 30  # nats: a small part does not share so much with a larger place by accident


class _Fit(NamedTuple):
    """The part's track, mirrored or not, registered at the positions `along` on the whole's."""

    points: Complexes
    along: Floats
    partners: Complexes
    gap: float


def match_part(part: Contour, whole: Contour, settings: Settings) -> Match:
    """Find an open contour on a closed one."""
    ours, settings = Track.of(part, 63, fitted.PART_BLUR, vertex_jitter(part)), settings.pinned_on(part, whole)

    def within(band: _Band) -> Search:
        theirs = Track.of(whole, band.points, band.blur * fitted.WHOLE_BLUR)
        return Search(ours, theirs, band.shares, settings, fitted.PART_EVIDENCE, fitted.PART_CONFIDENCE)

    search = within(USUAL)
    if needs_solver(settings):
        return _finish(search, solve_hypotheses(ours, search.theirs, GUESSED_SHARES, REACH, settings))[0]
    starts = _starts(search, USUAL.stride)
    if np.ptp(starts[0].along_target) > 1.2 * LARGE.shares[0]:
        search = within(LARGE)
        starts = _starts(search, LARGE.stride)
    usual, fit = _finish(search, starts)
    gap = _polished_gap(usual, fit)
    if gap < max(EXACT, JITTERS * ours.jitter) or information(fit.points, fit.partners) > CONCLUSIVE:
        return usual
    search = within(SMALL)
    small, fit = _finish(search, _starts(search, SMALL.stride), may_bend=False)
    return small if SHARPER * _polished_gap(small, fit) < gap else usual


def _starts(search: Search, stride: int) -> list[Placement]:
    part, knots, settings = search.ours.points[None, ::stride], search.ours.knots, search.settings
    windows = slide(part, search.theirs.points[None], search.shares, reflection=settings.reflection, keep=CANDIDATES)
    # Registration cannot save a window far worse than the best, which matters only if that is forbidden.
    worst = np.inf if settings.forbid else 16 * windows.misfits.min() + 0.02
    return [
        Placement(knots, first + (last - first) * knots, bool(mirrored))
        for misfit, first, last, mirrored in zip(*(field[0, 0] for field in windows), strict=True)
        if misfit < worst
    ]


def _finish(search: Search, starts: list[Placement], may_bend: bool = True) -> tuple[Match, _Fit]:
    """The match, and the likeliest rigid fit."""
    ours, theirs = search.ours, search.theirs

    def fit(start: Placement, bent: bool) -> _Fit:
        points, along = ours.points.conj() if start.mirrored else ours.points, start.along_target.copy()
        gap, partners = theirs.register(points, along, bent, ours.paced and not bent)
        return _Fit(points, along, partners, gap)

    def log_odds(fit: _Fit, bent: bool = False) -> float:
        share = max(float(np.ptp(fit.along)), 1e-9)
        if share < (0.95 if ours.paced else 0.8) * search.shares[0]:  # it has shrunk out of its band
            return float(100 * share - 5000)
        # Short places are more numerous, so each is less likely. Paced parts are placed better without that prior.
        if bent:
            return float(np.log(share) - fitted.BENT_ERRORS * np.log(fit.gap + fitted.BENT_FLOOR))
        prior, errors = (0, fitted.PACED_ERRORS) if ours.paced else (np.log(share), fitted.JITTER_ERRORS)
        return float(prior - errors * np.log(fit.gap + fitted.RIGID_FLOOR))

    rigid = [fit(start, bent=False) for start in starts]
    closest = min(rigid, key=lambda fit: fit.gap)
    bent = (
        may_bend
        and closest.gap > JITTERS * ours.jitter
        and theirs.register(closest.points, closest.along.copy(), bent=True)[0] < fitted.BENT_BELOW * closest.gap
    )
    fits = [fit(start, bent=True) for start in starts] if bent else rigid

    plain = featureless(ours.points, closest.gap, 1.0)
    doubt = plain and f"The part is {plain}. A longer part would tell more."
    placements = [
        replace(start, along_target=each.along, log_odds=log_odds(each, bent), doubt=doubt, bent=bent)
        for start, each in zip(starts, fits, strict=True)
    ]
    return report(search, placements, "sliding window"), max(rigid, key=log_odds)


def _polished_gap(match: Match, fit: _Fit) -> float:
    """What a similarity leaves, in lengths of the part."""
    return min(fit.gap, match.distance * float(fit.points.std()))
