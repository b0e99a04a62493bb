"""A part in a whole (section 7.4): an open curve that covers an unknown 10% to 90% of an outline.

It minimises the gap that is left between the two after a similarity. Sliding-window Procrustes proposes places, and
Gauss-Newton registration refines each: rigidly if the gaps are jitter, and elastically if they are smooth.
"""

from dataclasses import dataclass, replace

import numpy as np

from shapematch._numeric import Complexes, Floats
from shapematch.constraints.window import SHARES
from shapematch.geometry.contour import Contour
from shapematch.matching import fitted
from shapematch.matching.parts.evidence import chance, featureless, shared_bends, smoothed_gap
from shapematch.matching.parts.placements import Placement
from shapematch.matching.parts.report import report
from shapematch.matching.parts.sliding import share_ladder, slide
from shapematch.matching.parts.tracks import Track
from shapematch.matching.parts.windowed import needs_solver, solve_hypotheses
from shapematch.matching.result import Match
from shapematch.matching.settings import Settings

CANDIDATES = 12
SLIDING_SHARES = share_ladder(*SHARES, 0.05)
GUESSED_SHARES = share_ladder(0.115, 0.78, 0.32)  # each gets its own L, and slopes that reach the next
REACH = 0.16  # of the default feature, as a share of the part
SPECK = 0.08  # a fit that has shrunk to this share of the whole counts for nothing
TOO_SMALL = "the part fits only on less than a tenth of the outline, where almost anything fits somewhere"
NO_FIT = "no stretch of the outline fits the part better than stretches of unrelated shapes often do"


@dataclass(frozen=True, eq=False)
class _Fit:
    """The part's track, mirrored or not, registered at the positions `along` on the whole's."""

    points: Complexes
    along: Floats
    partners: Complexes
    gap: float
    log_odds: float

    @classmethod
    def of(cls, part: Track, whole: Track, start: Placement, bent: bool) -> "_Fit":
        points, along = part.points.conj() if start.mirrored else part.points, start.along_target.copy()
        gap, partners = whole.register(points, along, bent)
        # Jitter is many independent errors and bending a few, so a smaller gap says more of a rigid fit.
        likelihood = -12 * np.log(gap + 0.005) if bent else -30 * np.log(gap + 0.001)
        share = max(abs(along[-1] - along[0]), 1e-9)
        # There are more short stretches than long ones, so a short one fits by accident more often.
        prior = fitted.LENGTH_WEIGHT * np.log(share) if share > SPECK else 100 * share - 5000
        return cls(points, along, partners, gap, float(likelihood + prior))


def match_part(part: Contour, whole: Contour, settings: Settings) -> Match:
    """Find an open contour on a closed one."""
    ours, theirs = Track.of(part, 63, fitted.PART_BLUR), Track.of(whole, 513, fitted.WHOLE_BLUR)
    if needs_solver(settings):
        starts = solve_hypotheses(ours, theirs, GUESSED_SHARES, REACH, settings)
    else:
        starts = _sliding_starts(ours, theirs, settings)

    rigid = [_Fit.of(ours, theirs, start, bent=False) for start in starts]
    closest = min(rigid, key=lambda fit: fit.gap)
    bent = theirs.register(closest.points, closest.along.copy(), bent=True)[0] < fitted.BENT_BELOW * closest.gap
    fits = [_Fit.of(ours, theirs, start, bent=True) for start in starts] if bent else rigid

    plain, placements = featureless(ours.points, closest.gap, 1.0), []
    for start, fit, rigid_fit in zip(starts, fits, rigid, strict=True):
        speck = np.ptp(fit.along) <= SPECK
        trust = 0.0 if plain or speck else _trust(fit, rigid_fit, bent)
        doubt = f"the part is {plain}; a longer part would tell more" if plain else TOO_SMALL if speck else NO_FIT
        placements.append(
            replace(start, along_target=fit.along, log_odds=fit.log_odds, trust=trust, doubt=doubt, bent=bent)
        )
    return report(ours, theirs, placements, settings, "sliding window")


def _sliding_starts(ours: Track, theirs: Track, settings: Settings) -> list[Placement]:
    windows = slide(
        ours.points[None, ::2], theirs.points[None], SLIDING_SHARES, reflection=settings.reflection, keep=CANDIDATES
    )
    # Registration cannot save a window far worse than the best, which matters only if that is forbidden.
    worst = np.inf if settings.forbid else 16 * windows.misfits.min() + 0.02
    return [
        Placement(ours.knots, first + (last - first) * ours.knots, bool(mirrored))
        for misfit, first, last, mirrored in zip(*(field[0, 0] for field in windows), strict=True)
        if misfit < worst
    ]


def _trust(fit: _Fit, rigid: _Fit, bent: bool) -> float:
    """A logistic regression that tells parts of a shape, or of its kin, from parts of unrelated shapes."""
    bends, gap = (
        shared_bends(fit.points[::2].copy(), fit.partners[::2].copy()),
        smoothed_gap(fit.points, rigid.partners, 4),
    )
    return chance(0.102 * bends - 3.27 * np.log(gap + 0.001) - 1.74 * bent - 18.8)
