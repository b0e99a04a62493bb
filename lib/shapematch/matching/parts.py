"""A part in a whole (section 7.4): an open curve that covers an unknown 10% to 90% of an outline."""

from dataclasses import dataclass

import numpy as np

from shapematch._numeric import Floats
from shapematch.constraints.window import SHARES
from shapematch.geometry.contour import Contour
from shapematch.matching.evidence import featureless, shared_bends, smoothed_gap
from shapematch.matching.placements import HOPELESS, Placement, chance, ranked, report
from shapematch.matching.result import Match
from shapematch.matching.settings import Settings
from shapematch.matching.tracks import Track, polish
from shapematch.matching.windowed import solve_hypotheses, solver_for
from shapematch.solvers.sliding import share_ladder, slide

POINTS, BLUR = 63, 0.01  # of the part's track
CANDIDATES = 12
REACH = 0.12  # of the default feature, as a share of the part
USUAL_SHARE, SHARE_SPREAD = 0.33, 0.6  # a weak log-normal prior, which decides only between near ties
RATIO = 8.5
STEPS = 8
LOG = []
NO_FIT = "no stretch of the outline fits the part better than stretches of unrelated shapes often do"


@dataclass(frozen=True)
class _Model:
    """How a part may differ from its stretch of the whole."""

    give: float
    #: About how many independent errors its gap sums. The more, the more a smaller gap says.
    errors: float
    #: Gaps below this, in lengths of the part, are all as good.
    floor: float


RIGID, SUPPLE = _Model(0.01, 30, 0.001), _Model(0.3, 12, 0.005)


@dataclass(frozen=True, eq=False)
class _Fit:
    along: Floats
    mirrored: bool
    gap: float
    partners: Floats
    merit: float


def match_part(source: Contour, target: Contour, settings: Settings) -> Match:
    """Find the open contour on the closed one, whichever is the source."""
    swapped = source.closed
    part, whole = (target, source) if swapped else (source, target)
    ours, theirs = Track.of(part, POINTS, BLUR), Track.of(whole, 513, 0.002)
    solver = solver_for(settings)
    if solver is None:
        runs, starts = [], _sliding_starts(ours, theirs, settings.reflection)
    else:
        runs = solve_hypotheses(ours, theirs, share_ladder(0.115, 0.78, 0.32), REACH, settings, swapped)
        starts = [(run.along, run.mirrored) for run in runs]

    # Jitter roughens the gaps, which a supple fit pays for dearly. Bending leaves them smooth.
    rigid, supple = ([_fit(ours, theirs, *start, model) for start in starts] for model in (RIGID, SUPPLE))
    bent = min(fit.gap for fit in supple) < RATIO * min(fit.gap for fit in rigid)
    model, fits = (SUPPLE, supple) if bent else (RIGID, rigid)

    placements, best = [], max(fit.merit for fit in fits)
    plain = featureless(ours.points, min(fit.gap for fit in rigid), 1.0)
    doubt = f"the part is {plain}; a longer part would tell more" if plain else NO_FIT
    for k, fit in enumerate(fits):
        trust = 0.0 if plain else _trust(ours, fit, rigid[k])
        if fit.merit > best - HOPELESS or trust >= 0.5 or settings.pin:
            positions = polish(ours, theirs, ours.knots, fit.along, fit.mirrored, model.give)
            placement = Placement(*positions, fit.mirrored, fit.merit, trust, doubt, bent)
            placements.append(runs[k].adopt(placement, ours, theirs) if runs else placement)
    rivals = [rival.swapped if swapped else rival for rival in ranked(placements)]
    method = "sliding window" if solver is None else type(solver).__name__
    return report(source, target, rivals, settings, method)


def _sliding_starts(ours: Track, theirs: Track, reflection: bool) -> list[tuple[Floats, bool]]:
    windows = slide(
        ours.points[None, ::2],
        theirs.points[None],
        share_ladder(*SHARES, 0.05),
        reflection=reflection,
        keep=CANDIDATES,
    )
    return [
        (first + (last - first) * ours.knots, bool(mirrored))
        for misfit, first, last, mirrored in zip(*(field[0, 0] for field in windows), strict=True)
        if misfit < np.inf
    ]


def _fit(ours: Track, theirs: Track, start: Floats, mirrored: bool, model: _Model) -> _Fit:
    along = start.copy()
    gap, partners = theirs.settle(ours.points.conj() if mirrored else ours.points, along, model.give, STEPS)
    surprise = np.log(max(abs(along[-1] - along[0]), 1e-9) / USUAL_SHARE) / SHARE_SPREAD
    return _Fit(along, mirrored, gap, partners, -model.errors * np.log(gap + model.floor) - surprise**2 / 2)


def _trust(ours: Track, fit: _Fit, rigid: _Fit) -> float:
    """A logistic regression that tells parts of a shape, or of its kin, from parts of unrelated shapes."""
    points = ours.points.conj() if fit.mirrored else ours.points
    bends, gap = shared_bends(points[::2], fit.partners[::2]), smoothed_gap(points, rigid.partners, 4)
    LOG.append((fit.merit, bends, gap, fit.gap, rigid.gap))
    return chance(0.13 * bends - 3.9 * np.log(gap + 0.001) - 22.5)
