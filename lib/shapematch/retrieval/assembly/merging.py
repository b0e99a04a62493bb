"""Which joins to make: the surest first, and none that chance or a rival could as well explain."""

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.matching.parts.clues import EVEN
from shapematch.matching.parts.joins import AMBIGUOUS, BY_CHANCE, LOSERS, OVER_LOSERS, Fits
from shapematch.matching.parts.pieces import Pieces
from shapematch.matching.parts.seams import LOOSEST
from shapematch.retrieval.assembly.layout import HOPELESS, Layout
from shapematch.retrieval.work import blocks

CLEAR_LEAD, SURE = 1.0, 3.0  # log odds: over every rival, and of a join that need not wait until all are judged
UNSTEADY = 0.15  # the share by which the log odds on one join vary with its seating
USUAL = 8.5  # the evidence of the best losers, where pieces are not alike
FINEST_GAP = 0.03  # steps: sampling alone leaves this much
TAKEN = "a surer join has taken the edge"
OVERLAPS = "pieces would overlap"
CONTRADICTED = "surer joins put the two elsewhere"


def merge_all(layout: Layout, fits: Fits, least: float) -> tuple[Layout, list[str]]:
    """Make the surest join again and again, while its log odds pass `least`. Say what speaks against each fit.

    A fit goes stale when one of its groups grows, and is judged again only when that could matter.
    """
    odds, clashes, live = fits.scores - EVEN, np.zeros(len(fits.pairs)), layout.open(fits)
    stale, waiting = live.copy(), np.zeros_like(live)

    def judged_again(rows: Ints) -> bool:
        rows = rows[stale[rows]]
        for block in blocks(len(rows), 512):
            odds[rows[block]], clashes[rows[block]] = layout.odds(fits.rows(rows[block]))
        stale[rows], live[rows] = False, odds[rows] > -HOPELESS  # groups only grow, so such an overlap stays
        return len(rows) > 0

    while True:
        ready = np.flatnonzero(live & ~waiting & (odds > least))
        best = ready[np.argsort(-odds[ready])[:1]]
        if judged_again(best if (odds[best] > SURE).any() else np.flatnonzero(live)):
            continue
        if not len(best):
            break
        merged = layout.merged(fits.rows(best), odds[best].item())
        close = np.setdiff1d(
            np.flatnonzero(live & (odds > odds[best] - CLEAR_LEAD - UNSTEADY * np.abs(odds[best]))), best
        )
        rivals = close[~merged.open(fits.rows(close)) & ~merged.obeys(fits.rows(close))]
        if len(rivals):
            waiting[best] = not judged_again(rivals)
        else:
            layout, groups = merged, merged.groups[fits.pairs // 2]
            live &= layout.open(fits)
            stale |= (groups == groups[best, 0]).any(axis=1)
            waiting[:] = False
    for group in set(layout.groups.tolist()):
        layout.adjust(group)
    taken, overlapping = ~layout.free[fits.middles(layout.pieces)].all(axis=1), clashes > np.clip(-odds, 3, HOPELESS)
    doubts = {TAKEN: taken, OVERLAPS: overlapping, CONTRADICTED: ~live, AMBIGUOUS: waiting}
    return layout, np.select([*doubts.values()], [*doubts], BY_CHANCE).tolist()


def standards(pieces: Pieces, fits: Fits) -> tuple[Floats, Floats]:
    """For each piece: the evidence beyond the usual that chance gives it, and the gap that a real seam leaves on it.

    Chance is read from the fits that lose an edge to a better one. The gap is that of the piece's best fit, if that is
    beyond doubt, and otherwise the median of those that are. The fits come best first.
    """
    taken, middles = np.full(pieces.sizes.sum(), False), fits.middles(pieces)
    losers: list[list[float]] = [[] for _ in pieces.contours]
    for k, score in enumerate(fits.scores):
        if taken[middles[k]].any():
            for face in fits.pairs[k]:
                losers[face // 2].append(score)
        else:
            taken[pieces.stretches(fits.pairs[k], fits.seams[k])] = True
    bars = np.array([OVER_LOSERS * max(sum(scores[:LOSERS]) / LOSERS - USUAL, 0) for scores in losers])
    sure = fits.rows(fits.scores > bars[fits.pairs // 2].mean(axis=1) + EVEN + SURE)
    gaps = np.full(len(bars), np.median(sure.seams["gap"]) if len(sure.pairs) else LOOSEST)
    owners, firsts = np.unique(sure.pairs // 2, return_index=True)
    gaps[owners] = sure.seams["gap"][firsts // 2]
    return bars, gaps + FINEST_GAP
