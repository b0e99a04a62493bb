"""Search by part (section 8.5): scan every outline coarsely, a shortlist finely, and fit the finalists."""

from collections.abc import Sequence

import numpy as np

from shapematch._numeric import Floats
from shapematch.geometry.contour import Contour
from shapematch.matching.tracks import Track
from shapematch.retrieval.scanning import Scanner
from shapematch.retrieval.work import blocks, run_all
from shapematch.solvers.settling import settle
from shapematch.solvers.sliding import share_ladder

COARSE, FINE = Scanner(24, (2, 6, 12)), Scanner(64, (1, 3, 8, 24))
SHARES = share_ladder(0.12, 0.85, 0.3)
FINER = np.array([0.9, 1.0, 1.1])  # between the rungs of SHARES
MARGIN = 14  # fine samples that a part may move either way from where the coarse scan put it
SHORTLIST, PLACES = 200, 2  # outlines that are scanned finely, and places on each
USUAL_SHARE, SHARE_PENALTY = 1 / 3, 0.15
FINALISTS, NEAR_COPY = 50, 0.0015  # rigid fits, and the gap in lengths of the part that halves a distance
BLUR, PART_BLUR = 0.001, 0.003


def outline_points(outlines: Sequence[Contour]) -> Floats:
    """All that the search keeps of each outline."""
    return np.array([Track.of(outline, 513, BLUR).points for outline in outlines], np.complex64)


def part_distances(part: Contour, outlines: Floats, reflection: bool, wanted: int) -> Floats:
    """How badly the part fits each row of `outlines`. Those that miss the shortlist get infinity."""
    ways = np.array([COARSE.describe(view) for view in _views(part, COARSE, reflection)])
    jobs = [(ways, outlines[block]) for block in blocks(len(outlines), 256)]
    scans = list(run_all(_scan_coarsely, jobs, 6e-5 * len(outlines), "Searching", compiled=True))
    costs, ends = (np.concatenate(halves) for halves in zip(*scans, strict=True))

    rungs = (costs * _penalty(SHARES)).argmin(axis=2, keepdims=True)
    costs, ends = (np.take_along_axis(values, rungs, axis=2)[..., 0] for values in (costs, ends))
    shares = SHARES[rungs[..., 0]]
    merits = costs * _penalty(shares)
    shortlist = merits.min(axis=1).argsort(kind="stable")[: max(SHORTLIST, 2 * wanted)]
    best_ways = merits[shortlist].argsort(axis=1, kind="stable")[:, :PLACES]

    distances, windows = np.full(len(outlines), np.inf), np.zeros((len(outlines), 3))
    views = _views(part, FINE, reflection)
    for way, view in enumerate(views):
        rows = shortlist[(best_ways == way).any(axis=1)]
        fine, firsts, lasts = _scan_finely(view, outlines[rows], ends[rows, way], shares[rows, way])
        better = fine < distances[rows]
        distances[rows[better]] = fine[better]
        windows[rows[better]] = np.column_stack([np.full(len(rows), way), firsts, lasts])[better]

    # Samples never fall on quite the same places, so a warp cannot tell a copy from a near copy.
    knots = np.linspace(0, 1, outlines.shape[1])
    for row in distances.argsort(kind="stable")[:FINALISTS]:
        view, along = views[int(windows[row, 0])], np.linspace(*windows[row, 1:], FINE.samples)
        gap = settle(view, outlines[row].astype(np.complex128), knots, True, along, 0.01, 6)[0]
        distances[row] *= gap**4 / (gap**4 + NEAR_COPY**4)
    return distances


def _views(part: Contour, scanner: Scanner, reflection: bool) -> Floats:
    """The part forwards and backwards, and the same two mirrored."""
    z = Track.of(part, scanner.samples, PART_BLUR).points
    return np.array([z, z[::-1], z.conj(), z[::-1].conj()][: 4 if reflection else 2])


def _scan_coarsely(ways: Floats, outlines: Floats) -> tuple[Floats, Floats]:
    """Once round each outline and a part's length more, for every share."""
    counts = ((COARSE.samples - 1) / SHARES).astype(int) + COARSE.samples + 2
    shares = np.tile(SHARES, (len(outlines), 1))
    return COARSE.scan(ways, outlines, np.zeros_like(shares), shares, counts)


def _scan_finely(
    view: Floats, outlines: Floats, ends: Floats, shares: Floats
) -> tuple[Floats, Floats, Floats]:
    """The least cost near each coarse place, and about where the part then begins and ends."""
    count, finer = FINE.samples + 2 * MARGIN, np.outer(shares, FINER)
    starts = (ends - shares / 2)[:, None] - finer / (FINE.samples - 1) * count / 2
    costs, lasts = FINE.scan(FINE.describe(view)[None], outlines, starts, finer, np.full(len(FINER), count))
    costs, lasts = costs[:, 0] * _penalty(finer), lasts[:, 0]
    best = np.arange(len(costs)), costs.argmin(axis=1)
    return costs[best], (lasts - finer)[best], lasts[best]


def _penalty(shares: Floats) -> Floats:
    """Like the paper's max(s, 1/s), but free of units: a speck of an outline resembles anything."""
    return np.asarray(np.exp(SHARE_PENALTY * np.log(shares / USUAL_SHARE) ** 2))
