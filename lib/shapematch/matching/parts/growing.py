"""Candidates for a shared stretch, by seed and extend as in BLAST.

Short probes of one contour are found on the other as parts, and each find grows for as long as the two agree.
"""

from dataclasses import dataclass, replace

import numpy as np

from shapematch._numeric import Complexes
from shapematch.geometry.contour import Contour
from shapematch.matching import fitted
from shapematch.matching.parts.evidence import plainness
from shapematch.matching.parts.placements import Placement
from shapematch.matching.parts.registration import grow
from shapematch.matching.parts.sliding import share_ladder, slide
from shapematch.matching.parts.tracks import RIGID, Track, vertex_jitter
from shapematch.matching.parts.windowed import needs_solver, solve_hypotheses
from shapematch.matching.settings import Settings

EDGES, BLUR = 192, 0.005  # of the track from which probes are cut
PROBE = 16  # edges, each of them a whole number of the track's
RATIOS = share_ladder(0.25, 3.0, 0.08)  # of the two lengths, once both contours are at one scale
FINDS, SEEDS = 3, 16  # kept for each probe, and grown for each length of probe
REACH = 0.06  # of the default feature, as a share of our length


@dataclass(frozen=True, eq=False)
class Stretch:
    """A seed after it has grown: its points, their partners in the same frame, and the gap between them."""

    placement: Placement
    points: Complexes
    partners: Complexes
    gap: float
    #: From our track to theirs.
    scale: float


def grown_stretches(short: Contour, long: Contour, settings: Settings) -> tuple[Track, Track, list[Stretch]]:
    """The two tracks, and every candidate on them."""
    ours = Track.of(short, EDGES + 1, BLUR, vertex_jitter(short))
    theirs = Track.of(long, 4 * EDGES + 1, BLUR * min(max(short.length / long.length, 0.25), 1), vertex_jitter(long))
    same_scale = min(max(ours.length / theirs.length, 0.02), RATIOS[-1])
    if needs_solver(settings):
        ratios = np.append(share_ladder(0.35, 2.2, 0.3), same_scale)
        seeds = [seed for path in solve_hypotheses(ours, theirs, ratios, REACH, settings) for seed in _quarters(path)]
    else:
        seeds = _probe(ours, theirs, same_scale, settings.reflection)
    # Many seeds grow into the same stretch.
    grown = (_grown(seed, ours, theirs) for seed in seeds)
    return ours, theirs, list({each.placement.place(EDGES): each for each in grown}.values())


def _probe(ours: Track, theirs: Track, same_scale: float, reflection: bool) -> list[Placement]:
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
        scores = (detail[:, None] + 1e-4) / (windows.misfits[:, 0] + 1e-4)
        for p, k in zip(*np.divmod(np.argsort(-scores, axis=None, kind="stable")[:SEEDS], FINDS), strict=True):
            if scores[p, k] > 0:
                first, last, mirrored = (field[p, 0, k] for field in windows[1:])
                steps = np.arange(span + 1)
                seeds.append(
                    Placement((firsts[p] + steps) / EDGES, first + (last - first) / span * steps, bool(mirrored))
                )
    return seeds


def _quarters(path: Placement) -> list[Placement]:
    """The solver's path runs along the whole of our track, so each quarter of it is a seed."""
    span = EDGES // 4
    cuts = [slice(first, first + span + 1) for first in range(0, EDGES - span + 1, span // 2)]
    longest = max(np.ptp(path.along_target[cut]) for cut in cuts)
    return [
        replace(path, along_source=path.along_source[cut], along_target=path.along_target[cut])
        for cut in cuts
        if np.ptp(path.along_target[cut]) >= longest / 2  # others lie beyond the end of a curve
    ]


def _grown(seed: Placement, ours: Track, theirs: Track) -> Stretch:
    # An outline is laid out three times, so that a stretch may pass its start.
    run_up, curve = (EDGES, np.tile(ours.points[:-1], 3)) if ours.contour.closed else (0, ours.points)
    curve, first = curve.conj() if seed.mirrored else curve, run_up + round(seed.along_source[0] * EDGES)
    first, along, gap, partners, scale = grow(
        curve, seed.along_target.copy(), first, EDGES + 1, theirs.path, RIGID, fitted.EVENNESS
    )
    rows = np.arange(first, first + len(along))
    placement = Placement((rows - run_up) / EDGES, along, seed.mirrored, pairs=seed.pairs, L=seed.L)
    return Stretch(placement, curve[rows], partners, gap, scale)
