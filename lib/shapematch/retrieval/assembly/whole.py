"""Put many pieces together: the surest join first, each judged by all the seams and overlaps that it would make."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import expit

from shapematch._numeric import Floats, Ints
from shapematch.geometry.contour import Contour
from shapematch.geometry.transforms import Affine
from shapematch.matching.parts.joins import (
    AMBIGUOUS,
    BY_CHANCE,
    QUICK,
    THOROUGH,
    Fits,
    as_match,
    bar_of,
    distinct,
    search,
)
from shapematch.matching.parts.pieces import Pieces, after, undone
from shapematch.matching.parts.seams import LOOSEST, evidence, touch
from shapematch.matching.result import Match
from shapematch.retrieval.assembly.layout import HOPELESS, Layout, Trial
from shapematch.retrieval.work import blocks, run_all

if TYPE_CHECKING:
    import plotly.graph_objects as go

MAX_PIECES = 1000
WORTH_TRYING = 3.0  # evidence
CLEAR_LEAD, SURE = 1.0, 5.0  # log odds: over a rival for the same edge, and of a join beyond doubt
SAFE, BOLD = 2.5, 0.0  # the log odds that a join needs, and that a last resort does
FINEST_GAP = 0.03  # steps: sampling alone leaves this much
PIECE_COST, PAIR_COST = 1e-2, 1e-4  # rough seconds
OVERLAPS = "pieces would overlap"
CONTRADICTED = "surer joins put the two elsewhere"


class Assembly:
    """Pieces put together, as `assemble` returns them.

    Attributes:
        pieces: the contours by name, or by index.
        groups: lists of names, the largest first. A lone piece is a group of one.
        transforms: for each name, the rigid map into the coordinates of the first piece of its group.
    """

    def __init__(self, names: list[Hashable], layout: Layout, fits: Fits, doubts: list[str], reflection: bool) -> None:
        self._names, self._layout, self._fits, self._doubts, self._reflection = names, layout, fits, doubts, reflection
        self.pieces: dict[Hashable, Contour] = dict(zip(names, layout.pieces.contours, strict=True))
        self.groups: list[list[Hashable]] = []
        self.transforms: dict[Hashable, Affine] = {}
        members = (np.flatnonzero(layout.groups == group) for group in dict.fromkeys(layout.groups.tolist()))
        for group in sorted(members, key=len, reverse=True):
            self.groups.append([names[k] for k in group])
            for k, pose in zip(group, after(undone(layout.poses[group[0]]), layout.poses[group]), strict=True):
                self.transforms[names[k]] = layout.pieces.transform(layout.faces[[k, group[0]]], pose)

    @cached_property
    def joins(self) -> dict[tuple[Hashable, Hashable], Match]:
        """The Match of each two pieces that share a seam, by their names, in the order in which they were joined."""
        layout, pairs = self._layout, np.array([*self._layout.joined], int).reshape(-1, 2)
        faces, poses, slack = layout.faces[pairs], layout.poses[pairs], np.full(len(pairs), LOOSEST)
        seams = touch(layout.pieces.faces, faces, poses, 0 * slack, slack, judged=True)[0]
        fits = Fits(faces, after(undone(poses[:, 1]), poses[:, 0]), seams)
        return dict(self._match(fits, k, expit(odds), "") for k, odds in enumerate(layout.joined.values()))

    @cached_property
    def refused(self) -> dict[tuple[Hashable, Hashable], Match]:
        """The most tempting joins that were not made, at most as many as there are pieces. Each has its `reason`."""
        pairs = np.sort(self._fits.pairs // 2)
        best: dict[tuple[int, int], int] = {}
        for k in np.argsort(-evidence(self._fits.seams)):
            a, b = pairs[k]
            if (a, b) not in self._layout.joined and (b, a) not in self._layout.joined:
                best.setdefault((a, b), k)
        return dict(self._match(self._fits, k, 0.0, self._doubts[k]) for k in [*best.values()][: len(self.pieces)])

    def plot(self) -> go.Figure:
        """The groups side by side, as a plotly figure."""
        import plotly.graph_objects as go

        from shapematch.figures.assembly import assembly_drawing

        return go.Figure(assembly_drawing(self.pieces, self.groups, self.transforms))

    def _match(self, fits: Fits, k: int, chance: float, doubt: str) -> tuple[tuple[Hashable, Hashable], Match]:
        a, b = (self._names[face // 2] for face in fits.pairs[k])
        return (a, b), as_match(self._layout.pieces, fits, k, chance, doubt, self._reflection)

    def __repr__(self) -> str:
        sizes = [len(group) for group in self.groups if len(group) > 1]
        return f"Assembly({len(self.pieces)} pieces, groups of {sizes}, {len(self.groups) - len(sizes)} alone)"


def assemble(pieces: Iterable[Contour] | Mapping[Any, Any], reflection: bool = False) -> Assembly:
    """Put closed pieces of one scale together. Some may be missing, and they may come from several objects.

    A piece whose place is in doubt is left alone. With `reflection`, pieces may be face down.

    >>> import shapematch as sm
    >>> from shapematch.experiments.pieces import scattered, shattered
    >>> assemble(scattered(shattered(sm.datasets.shape("apple"), 6)))
    Assembly(6 pieces, groups of [6], 0 alone)
    """
    if isinstance(pieces, str) or not isinstance(pieces, Iterable):
        raise TypeError("assemble takes a list or dict of Contours, such as sm.read_all('scan.png') gives.")
    named = dict(pieces.items() if isinstance(pieces, Mapping) else enumerate(pieces))
    if not 1 <= len(named) <= MAX_PIECES:
        raise ValueError(f"assemble takes from 1 to {MAX_PIECES:,} pieces, not {len(named):,}.")
    layout = Layout(Pieces(named))
    fits = _search_all(layout, reflection, QUICK)
    layout.bars = _bars(layout.pieces, fits)
    layout.gaps = _gaps(fits, layout.bars)
    doubts = _merge_all(layout, fits, SAFE)
    if layout.group_count > 1:
        fits = Fits.joined([fits, _search_all(layout, reflection, THOROUGH)])
        doubts = _merge_all(layout, fits, SAFE)
    if 1 < layout.group_count <= len(named) / 2:
        # Weak joins are believed only if they use up every piece, which suggests that none is missing or foreign.
        bolder_doubts = _merge_all(bolder := layout.copy(), fits, BOLD)
        if bolder.group_count == 1:
            layout, doubts = bolder, bolder_doubts
    for group in set(layout.groups.tolist()):
        layout.adjust(group)
    return Assembly(list(named), layout, fits, doubts, reflection)


def _search_all(layout: Layout, reflection: bool, finds: int) -> Fits:
    """The fits worth trying on free edges, best first. The largest group is searched, but sends no probes."""
    count, sizes = len(layout.groups), np.bincount(layout.groups)
    ours = np.flatnonzero(layout.groups != (sizes.argmax() if sizes.max() > 1 else -1))
    jobs = [
        (layout.pieces, ours[block], layout.groups, layout.free, reflection, finds) for block in blocks(len(ours), 16)
    ]
    seconds = len(ours) * (PIECE_COST + PAIR_COST * count)
    fits = Fits.joined([*run_all(search, jobs, seconds, "Fitting edges", compiled=True)])
    return distinct(layout.pieces, fits.rows(evidence(fits.seams) > WORTH_TRYING))


def _bars(pieces: Pieces, fits: Fits) -> Floats:
    """What chance gives each piece, from the fits that lose an edge to a better one."""
    taken, middles = np.full(pieces.sizes.sum(), False), _middles(pieces, fits)
    losers: list[list[float]] = [[] for _ in pieces.contours]
    for k, score in enumerate(evidence(fits.seams)):
        if taken[middles[k]].any():
            for face in fits.pairs[k]:
                losers[face // 2].append(score)
        else:
            taken[pieces.stretches(fits.pairs[k], fits.seams[k])] = True
    return np.array([bar_of(scores) for scores in losers])


def _gaps(fits: Fits, bars: Floats) -> Floats:
    """The gap that a real seam leaves on each piece: that of its best, if that is beyond doubt, or else the usual."""
    sure = fits.rows(evidence(fits.seams) > bars[fits.pairs // 2].mean(axis=1) + SURE)
    gaps = np.full(len(bars), np.median(sure.seams["gap"]) if len(sure.pairs) else LOOSEST)
    owners, firsts = np.unique(sure.pairs // 2, return_index=True)
    gaps[owners] = sure.seams["gap"][firsts // 2]
    return np.asarray(gaps + FINEST_GAP)


def _merge_all(layout: Layout, fits: Fits, least: float) -> list[str]:
    """Make the surest join again and again, while its log odds pass `least`. Return what speaks against each fit."""
    ends, middles = fits.pairs // 2, _middles(layout.pieces, fits)
    odds = evidence(fits.seams) - layout.bars[ends].mean(axis=1)
    doubts = np.full(len(odds), BY_CHANCE, object)
    trials: dict[int, Trial] = {}
    stale, possible, level = np.full(len(odds), True), np.full(len(odds), True), 2.0

    def retry(rows: Ints) -> None:
        for block in blocks(len(rows), 256):
            for k, trial in zip(rows[block], layout.tried(fits.rows(rows[block])), strict=True):
                trials[k], odds[k], stale[k] = trial, trial.odds, False
                possible[k] = trial.odds > -HOPELESS  # groups only grow, so such an overlap stays
                doubts[k] = OVERLAPS if trial.overlap > max(-trial.odds, 3) else BY_CHANCE

    while True:
        apart, free = np.not_equal(*layout.groups[ends].T), layout.free[middles].all(axis=1)
        live = apart & free & possible
        ready = np.flatnonzero(live & (odds > least + level) & (doubts != AMBIGUOUS))
        if not len(ready):
            # As groups grow, a weak join may gain a second seam, so all are judged afresh before the standard drops.
            if level == 0 and not (live & stale).any():
                return [*np.where(free, np.where(apart, doubts, CONTRADICTED), OVERLAPS)]
            retry(np.flatnonzero(live & (stale | (doubts == AMBIGUOUS))))
            level = max(level - 1, 0)
            continue
        best = ready[odds[ready].argmax()]
        if stale[best]:
            retry(np.array([best]))
            continue
        edge = layout.pieces.stretches(fits.pairs[best], fits.seams[best])
        made = np.hstack([edge, *map(layout.pieces.stretches, trials[best].pairs, trials[best].seams)])
        rivals = np.flatnonzero(live & (odds > min(odds[best] - CLEAR_LEAD, odds[best] / 2)))
        rivals = rivals[np.isin(middles[rivals], edge).any(axis=1)]
        if stale[rivals].any():
            retry(rivals[stale[rivals]])
        elif not np.isin(middles[rivals], made).all():  # a rival that lies wholly on these seams is this join again
            doubts[rivals] = AMBIGUOUS
        else:
            layout.merge(trials[best])
            stale |= (layout.groups[ends] == layout.groups[ends[best, 0]]).any(axis=1)


def _middles(pieces: Pieces, fits: Fits) -> Ints:
    return pieces.sites(fits.pairs, fits.seams["first"] + fits.seams["steps"] // 2)
