"""Search by part (the filter paper's section 8.5), as a coarse-to-fine cascade.

An outline's distance is the least, over place, size and direction, of a geometric mean of two subsequence warps, for
form and detail, times a log-normal prior on the size. Every outline is scanned coarsely and a shortlist finely. The
finalists are then fitted by iterated closest points (Besl and McKay 1992), which tells copies from class mates.
"""

from collections.abc import Sequence

import numpy as np

from shapematch._numeric import Complexes, Floats
from shapematch.geometry.contour import Contour
from shapematch.matching import fitted
from shapematch.matching.parts.registration import Path, register
from shapematch.matching.parts.sliding import share_ladder, slide
from shapematch.matching.parts.tracks import Track, vertex_jitter
from shapematch.retrieval.scanning import Scanner
from shapematch.retrieval.work import blocks, run_all

# Contours are kept smooth, for their form, and sharp, for their detail. A part is a third of an outline or so.
BLURS, PART_BLURS = (0.0035, 0.001), (0.01, 0.003)
SMOOTH, SHARP = 0, 1
POINTS = 513

COARSE, FORM, DETAIL = Scanner(24, (2, 6, 12)), Scanner(48, (4, 12, 24, 36)), Scanner(80, (1, 3, 8))
SHARES, RIGID_SHARES = share_ladder(0.12, 0.85, 0.3), share_ladder(0.1, 0.9, 0.05)
FINER = np.array([0.9, 1.0, 1.1])  # between the rungs of SHARES
MARGIN = 0.22  # of the part's length: how far it may move either way from where the coarse scan put it
SHORTLIST, WAYS = 200, 2  # outlines that are scanned finely, and the ways round that are tried on each
FINALISTS = 50  # outlines that are fitted rigidly


def outline_points(outlines: Sequence[Contour]) -> Complexes:
    """All that the search keeps: (outlines, smooth and sharp, POINTS)."""
    points = np.empty((len(outlines), len(BLURS), POINTS), np.complex64)
    for row, outline in zip(points, outlines, strict=True):
        row[:] = [Track.of(outline, POINTS, blur).points for blur in BLURS]
    return points


def part_distances(part: Contour, outlines: Complexes, reflection: bool, wanted: int) -> Floats:
    """How badly the part fits each of `outlines`. Those that miss the shortlist get infinity."""
    count, jitter = 4 if reflection else 2, vertex_jitter(part)
    blurs = np.hypot(PART_BLURS, fitted.JITTER_BLUR * jitter).round(3).tolist()
    trust = 1 / (1 + (jitter / fitted.LOUD_JITTER) ** 2)
    ways = np.array([COARSE.describe(view) for view in _views(part, COARSE, blurs[SMOOTH])[:count]])
    jobs = [(ways, outlines[block, SMOOTH]) for block in blocks(len(outlines), 256)]
    scans = run_all(_scan_coarsely, jobs, 6e-5 * len(outlines), "Searching", compiled=True)
    costs, middles, shares = (np.concatenate(column) for column in zip(*scans, strict=True))
    shortlist = costs.min(axis=1).argsort(kind="stable")[: max(SHORTLIST, 2 * wanted)]
    best_ways = costs[shortlist].argsort(axis=1, kind="stable")[:, :WAYS]

    distances = np.full(len(outlines), np.inf)
    smooth, sharp = _views(part, FORM, blurs[SMOOTH]), _views(part, DETAIL, blurs[SHARP])
    for way in range(count):
        rows = shortlist[(best_ways == way).any(axis=1)]
        fine = _scan_finely(smooth[way], sharp[way], outlines[rows], middles[rows, way], shares[rows, way], trust)
        distances[rows] = np.minimum(distances[rows], fine)

    # Samples never fall on quite the same places, so a warp cannot tell a copy from a near copy.
    finalists = shortlist[distances[shortlist].argsort(kind="stable")[:FINALISTS]]
    gaps = _rigid_gaps(sharp[0], outlines[finalists, SHARP].astype(np.complex128), reflection)
    distances[finalists] *= gaps**4 / (gaps**4 + fitted.NEAR_COPY**4)
    return distances


def _rigid_gaps(part: Complexes, outlines: Complexes, reflection: bool) -> Floats:
    """What the best similarity leaves between the part and each outline, in lengths of the part."""
    along, knots = np.linspace(0, 1, len(part)), np.linspace(0, 1, POINTS)
    sparse = np.interp(np.linspace(0, 1, COARSE.samples), along, part)
    windows = slide(sparse[None], outlines, RIGID_SHARES, reflection=reflection)
    gaps = [
        register(
            part.conj() if mirrored else part, Path(outline, knots, True), first + (last - first) * along, 0.01, 6
        )[0]
        if misfit < np.inf
        else 1.0
        for outline, misfit, first, last, mirrored in zip(outlines, *map(np.ravel, windows), strict=True)
    ]
    return np.array(gaps)


def _views(part: Contour, scanner: Scanner, blur: float) -> Complexes:
    """The four ways: forwards and backwards, and the same two mirrored."""
    z = Track.of(part, scanner.samples, blur).points
    return np.array([z, z[::-1], z.conj(), z[::-1].conj()])


def _scan_coarsely(ways: Floats, outlines: Complexes) -> tuple[Floats, Floats, Floats]:
    """For each outline and way: the least cost anywhere, and that place's middle and share."""
    counts = ((COARSE.samples - 1) / SHARES).astype(int) + COARSE.samples + 2  # a lap and a part's length
    shares = np.tile(SHARES, (len(outlines), 1))
    costs, lasts = COARSE.scan(ways, outlines, np.zeros_like(shares), shares, counts)
    costs *= _penalty(SHARES)
    best = costs.argmin(axis=2)
    middles = np.take_along_axis(lasts - SHARES / 2, best[..., None], axis=2)[..., 0]
    return costs.min(axis=2), middles, SHARES[best]


def _scan_finely(
    smooth: Complexes, sharp: Complexes, outlines: Complexes, middles: Floats, shares: Floats, trust: float
) -> Floats:
    """The cost near each coarse place. `trust` is that in its detail."""
    finer = np.outer(shares, FINER)
    starts = middles[:, None] - finer * (0.5 + MARGIN)
    costs = _penalty(finer)
    detail = trust * fitted.DETAIL_WEIGHT
    for scanner, view, version, weight in ((DETAIL, sharp, SHARP, detail), (FORM, smooth, SMOOTH, 1 - detail)):
        counts = np.full(len(FINER), int(scanner.samples * (1 + 2 * MARGIN)))
        least, lasts = scanner.scan(scanner.describe(view)[None], outlines[:, version], starts, finer, counts)
        costs *= (least[:, 0] + 0.005) ** weight
    best = np.arange(len(costs)), costs.argmin(axis=1)
    firsts, lasts = (lasts[:, 0] - finer)[best], lasts[:, 0][best]

    sides, past = np.divmod(np.linspace(firsts, lasts, len(sharp), axis=1) * (POINTS - 1), 1)
    rows, sides = np.arange(len(costs))[:, None], sides.astype(int) % (POINTS - 1)
    stretches = (1 - past) * outlines[rows, SHARP, sides] + past * outlines[rows, SHARP, sides + 1]
    unlike = np.abs(_turns(stretches) - _turns(sharp)).mean(axis=1)
    return np.asarray(costs[best] * unlike ** (trust * fitted.TURNING_WEIGHT))


def _turns(z: Complexes) -> Floats:
    """The turning angles in order of size, which tell a rough edge from a smooth one without pairing points."""
    edges = np.diff(z)
    turns = np.sort(np.angle(edges[..., 1:] * edges[..., :-1].conj()))
    return np.asarray(turns / (np.sqrt(np.abs(turns) + 0.02) + np.sqrt(0.02)))


def _penalty(shares: Floats) -> Floats:
    """Like the paper's max(s, 1/s), but free of units: a speck of an outline resembles anything."""
    return np.asarray(np.exp(fitted.SHARE_PENALTY * np.log(shares / fitted.USUAL_SHARE) ** 2))
