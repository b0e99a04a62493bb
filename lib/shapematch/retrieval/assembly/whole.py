"""Put many pieces together: the surest join first, each judged by all the seams and overlaps that it would make."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import expit

from shapematch.geometry.contour import Contour
from shapematch.geometry.transforms import Affine
from shapematch.matching.parts.joins import QUICK, THOROUGH, Fits, as_match, distinct, search
from shapematch.matching.parts.pieces import Pieces, after, undone
from shapematch.matching.parts.seams import touch
from shapematch.matching.result import Match
from shapematch.retrieval.assembly.layout import Layout
from shapematch.retrieval.assembly.merging import merge_all, standards
from shapematch.retrieval.work import blocks, run_all

if TYPE_CHECKING:
    import plotly.graph_objects as go

MAX_PIECES = 1000
#: Each round searches the free edges: the finds for each probe, the evidence worth trying, the log odds that join.
ROUNDS = ((QUICK, 4.0, 3.0), (THOROUGH, 3.0, 1.0), (2 * THOROUGH, 0.0, 0.0))
BOLD = -2.0  # the log odds of a last resort
PIECE_COST, PAIR_COST = 1e-2, 1e-4  # rough seconds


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
        faces, poses = layout.faces[pairs], layout.poses[pairs]
        seams = touch(layout.pieces.faces, faces, poses, judged=True)[0]
        fits = Fits(faces, after(undone(poses[:, 1]), poses[:, 0]), seams)
        return dict(self._match(fits, k, expit(odds), "") for k, odds in enumerate(layout.joined.values()))

    @cached_property
    def refused(self) -> dict[tuple[Hashable, Hashable], Match]:
        """The most tempting joins that were not made, at most as many as there are pieces. Each has its `reason`."""
        best: dict[tuple[int, int], int] = {}
        for k, (a, b) in enumerate(np.sort(self._fits.pairs // 2).tolist()):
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
    found: list[Fits] = []
    for finds, worth, least in ROUNDS:
        found.append(_search_all(layout, reflection, finds, worth))
        fits = distinct(layout.pieces, Fits.joined(found))
        if finds == QUICK:
            layout.bars, layout.gaps = standards(layout.pieces, fits)
        layout, doubts = merge_all(layout, fits, least)
        if layout.group_count == 1:
            break
    else:
        # Weak joins are believed only if they use up every piece, which suggests that none is missing or foreign.
        if layout.group_count <= len(named) / 2 and (bolder := merge_all(layout, fits, BOLD))[0].group_count == 1:
            layout, doubts = bolder
    return Assembly(list(named), layout, fits, doubts, reflection)


def _search_all(layout: Layout, reflection: bool, finds: int, worth: float) -> Fits:
    """The fits worth trying on free edges. The largest group is searched, but sends no probes."""
    count, sizes = len(layout.groups), np.bincount(layout.groups)
    ours = np.flatnonzero(layout.groups != (sizes.argmax() if sizes.max() > 1 else -1))
    jobs = [
        (layout.pieces, ours[block], layout.groups, layout.free, reflection, finds) for block in blocks(len(ours), 16)
    ]
    seconds = len(ours) * (PIECE_COST + PAIR_COST * count)
    fits = Fits.joined([*run_all(search, jobs, seconds, "Fitting edges", compiled=True)])
    return fits.rows(fits.scores > worth)
