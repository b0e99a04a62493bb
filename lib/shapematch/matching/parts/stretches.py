"""Two contours that share only a stretch, such as broken sherds or neighbouring countries.

Short probes of one contour are found on the other as parts, and each find grows for as long as the two agree.
"""

from dataclasses import dataclass

import numpy as np

from shapematch._numeric import Complexes, Floats
from shapematch.geometry.contour import Contour
from shapematch.matching.parts.evidence import featureless, gap_roughness, plainness, shared_bends
from shapematch.matching.parts.placements import HOPELESS, Placement, chance, report
from shapematch.matching.parts.settling import grow
from shapematch.matching.parts.sliding import share_ladder, slide
from shapematch.matching.parts.tracks import RIGID, Track, polish
from shapematch.matching.parts.windowed import Run, solve_hypotheses, solver_for
from shapematch.matching.result import Match
from shapematch.matching.settings import Settings

EDGES, BLUR = 192, 0.005  # of the track from which probes are cut
PROBE = 16  # edges, each of them a whole number of the track's
RATIOS = share_ladder(0.25, 3.0, 0.08)  # of the two lengths, once both contours are at one scale
FINDS, SEEDS = 3, 16  # kept for each probe, and grown for each length of probe
REACH = 0.06  # of the default feature, as a share of our length
# Two logistic regressions on `_cues`: which candidate is the true one, and whether the contours are related at all.
AGAINST_RIVALS = np.array([6.28, 1.03, 1.19, -8.85, 5.28, 2.26, 0.55, 0.02])
AGAINST_CHANCE = np.array([7.2, 1.48, 2.43, -11.11, 7.69, 2.39, 0.95, 0.045])
NO_FIT = "no stretch of the two agrees better than stretches of unrelated shapes often do"

#: Our points from this one on lie at these positions on their track; and whether ours are mirrored.
_Seed = tuple[int, Floats, bool]


@dataclass(frozen=True, eq=False)
class _Stretch:
    rows: Floats
    points: Complexes
    along: Floats
    partners: Complexes
    mirrored: bool
    gap: float


def match_stretch(source: Contour, target: Contour, settings: Settings) -> Match:
    """Find the stretch that two contours, open or closed, most surely share."""
    swapped = (source.closed, source.length) > (target.closed, target.length * (1 + 1e-9))
    short, long = (target, source) if swapped else (source, target)
    ours = Track.of(short, EDGES + 1, BLUR)
    theirs = Track.of(long, 4 * EDGES + 1, BLUR * min(max(short.length / long.length, 0.25), 1))
    same_scale = min(max(ours.length / theirs.length, 0.02), RATIOS[-1])
    solver = solver_for(settings)
    if solver is None:
        runs, seeds = [], _probe(ours, theirs, same_scale, settings.reflection)
    else:
        ratios = np.append(share_ladder(0.35, 2.2, 0.3), same_scale)
        solved = solve_hypotheses(ours, theirs, ratios, REACH, settings, swapped)
        pieces = [(run, seed) for run in solved for seed in _pieces(run)]
        runs, seeds = [run for run, _ in pieces], [seed for _, seed in pieces]

    stretches = [_grown(seed, ours, theirs) for seed in seeds]
    cues = np.array([_cues(stretch, ours, theirs) for stretch in stretches])
    merits, odds = cues @ AGAINST_RIVALS, cues @ AGAINST_CHANCE - 0.2
    worthwhile = (merits > merits.max() - HOPELESS) | (odds > 0) | bool(settings.pin or settings.forbid)
    placements, seen = [], set()
    for k in np.argsort(-merits, kind="stable"):
        stretch = stretches[k]
        # Many seeds grow into one stretch, which need be finished only once.
        place = stretch.mirrored, *np.rint(32 * np.r_[stretch.rows[[0, -1]], stretch.along[[0, -1]]])
        if worthwhile[k] and place not in seen:
            seen.add(place)
            plain = featureless(stretch.points, stretch.gap, stretch.rows[-1] - stretch.rows[0])
            trust, doubt = (0.0, f"the stretch that fits best is {plain}") if plain else (chance(odds[k]), NO_FIT)
            positions = polish(ours, theirs, stretch.rows, stretch.along, stretch.mirrored, bent=False)
            placement = Placement(*positions, stretch.mirrored, merits[k], trust, doubt)
            placements.append(runs[k].adopt(placement, ours, theirs) if runs else placement)
    rivals = [placement.swapped if swapped else placement for placement in placements]
    return report(source, target, rivals, settings, "growing probes" if solver is None else type(solver).__name__)


def _probe(ours: Track, theirs: Track, same_scale: float, reflection: bool) -> list[_Seed]:
    """The best finds of probes from 8% to 42% of our length. The shortest say too little to fix a scale."""
    seeds, closed = [], ours.contour.closed
    for stride in (1, 2, 3, 5):
        span = stride * PROBE
        shares = np.append(RATIOS if stride > 1 else [], same_scale) * span / EDGES
        room = EDGES if closed else EDGES - span
        count = -(-3 * room // span)
        firsts = np.arange(count + (not closed)) * room // count
        probes = ours.at((firsts[:, None] + np.arange(0, span + 1, stride)) / EDGES)
        windows = slide(
            probes,
            theirs.points[None],
            shares[shares <= 1],
            closed=theirs.contour.closed,
            reflection=reflection,
            keep=FINDS,
        )
        # A find is promising when the probe fits it much better than it would fit a line, a corner or an arc.
        detail = np.array([min(plainness(probe)) for probe in probes]) ** 2 / (probes.var(axis=1) + 1e-300)
        promise = (detail[:, None] + 1e-4) / (windows.misfits[:, 0] + 1e-4)
        for p, k in zip(*np.divmod(np.argsort(-promise, axis=None, kind="stable")[:SEEDS], FINDS), strict=True):
            if promise[p, k] > 0:
                first, last, mirrored = (field[p, 0, k] for field in windows[1:])
                seeds.append((int(firsts[p]), first + (last - first) / span * np.arange(span + 1), bool(mirrored)))
    return seeds


def _pieces(run: Run) -> list[_Seed]:
    """The solver's path runs along the whole of our track, so each quarter of it is a seed."""
    span = EDGES // 4
    pieces = [
        (first, run.along[first : first + span + 1].copy(), run.mirrored)
        for first in range(0, EDGES - span + 1, span // 2)
    ]
    longest = max(np.ptp(along) for _, along, _ in pieces)
    return [piece for piece in pieces if np.ptp(piece[1]) >= longest / 2]  # others lie beyond the end of a curve


def _grown(seed: _Seed, ours: Track, theirs: Track) -> _Stretch:
    first, along, mirrored = seed
    run_up = EDGES * ours.contour.closed  # an outline is laid out three times, so that a stretch may pass its start
    curve = np.tile(ours.points[:-1], 3) if run_up else ours.points
    curve = curve.conj() if mirrored else curve
    first, along, gap, partners = grow(
        curve, along, first + run_up, EDGES + 1, theirs.points, theirs.knots, theirs.contour.closed, RIGID
    )
    rows = np.arange(first, first + len(along))
    return _Stretch((rows - run_up) / EDGES, curve[rows], along, partners, mirrored, gap)


def _cues(stretch: _Stretch, ours: Track, theirs: Track) -> list[float]:
    """What tells a true stretch from an accident.

    A true stretch is long, not plain, and close apart from jitter. It often ends because a curve does, rather than
    because the two part ways, and it often needs no scaling.
    """
    length, gap = stretch.rows[-1] - stretch.rows[0], stretch.gap + 2e-4
    (a, b), (c, d) = stretch.rows[[0, -1]], sorted(stretch.along[[0, -1]])
    ends = sum(
        int(start < 0.015) + int(stop > 0.985)
        for track, start, stop in ((ours, a, b), (theirs, c, d))
        if not track.contour.closed
    )
    scale = theirs.at(stretch.along).std() * theirs.length / (stretch.partners.std() * ours.length + 1e-300)
    leeway = 0.002 + 0.7 * gap / length
    unscaled = np.log1p(0.5 / leeway * np.exp(-0.5 * (np.log(scale + 1e-9) / leeway) ** 2))
    detail = min(plainness(stretch.points)) + 0.3 * gap
    roughness = gap_roughness(stretch.points, stretch.partners) + 1e-4
    sizes = np.log([length, d - c + 1e-3, detail, gap, roughness])
    return [*sizes, min(ends, 2), unscaled, shared_bends(stretch.points, stretch.partners)]
