"""The one result type of every task."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Floats, Ints
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import as_coordinates
from shapematch.geometry.frames import Map
from shapematch.geometry.points import Points
from shapematch.geometry.transforms import Affine, Transform, fit
from shapematch.matching.settings import Settings

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


class Verdict(NamedTuple):
    """Whether a match is better than chance, why, and the chance that each of its pairs is right."""

    found: bool | None
    reason: str
    confidence: Floats


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Match:
    """How a source corresponds to a target.

    >>> import shapematch as sm
    >>> kite = sm.Contour([(0, 0), (3, 1), (4, 4), (0, 2)])
    >>> m = sm.match(kite, sm.Contour(kite.points * [-2, 2]))
    >>> m.mirrored, m.transfer([(3, 1)]).round(3).tolist()
    (True, [[-6.0, 2.0]])
    """

    #: Points keep the caller's rows. A Contour is the resampled one, in the caller's units.
    source: Contour | Points
    target: Contour | Points
    #: (k, 2) rows of `source.points` and `target.points`: the best guess even when `found` is False.
    pairs: Ints
    #: Works out `found`, `reason` and `confidence`, when one of them is first read.
    judge: Callable[[], Verdict]
    #: Takes source coordinates to target coordinates.
    transform: Transform
    #: Dissimilarity, free of units and of the number of pairs; 0 for a copy.
    distance: float
    mirrored: bool
    #: What ran, in words.
    method: str
    settings: Settings
    #: False when a search stopped at its budget, before proving that nothing better exists.
    proved: bool | None = None
    #: The runners-up, best first, when the source fits in several places.
    alternatives: tuple[Match, ...] = ()
    #: The local matrix from which the pairs were chosen, if there was one.
    L: Floats | None = None
    #: For Contours: the position of each resampled vertex on the contour that the caller passed.
    source_positions: Floats | None = None
    target_positions: Floats | None = None
    #: For partial matches of Contours: the (start, stop) that `.part` needs to cut out what was matched.
    source_stretch: tuple[float, float] | None = None
    target_stretch: tuple[float, float] | None = None
    #: What `transfer` uses when that is finer than `transform`.
    carry: Map | None = None
    #: The points of the source and of the target to which `transform` was fitted.
    anchors: tuple[Floats, Floats] | None = None

    @cached_property
    def verdict(self) -> Verdict:
        return self.judge()

    @property
    def found(self) -> bool | None:
        """Whether unrelated shapes of this kind would fit less well. None for two whole contours."""
        return self.verdict.found

    @property
    def reason(self) -> str:
        return self.verdict.reason

    @property
    def confidence(self) -> Floats:
        """(k,) the chance that each pair is right."""
        return self.verdict.confidence

    def swapped(self) -> Match:
        """The same match, from the target to the source."""
        order, anchors = np.lexsort(self.pairs.T), self.anchors and self.anchors[::-1]
        # Inverting a least-squares fit would exaggerate its scale wherever the fit is poor.
        if anchors and isinstance(self.transform, Affine):
            transform = fit(self.settings.model, *anchors, mirrored=self.transform.mirrored)
        else:
            transform = self.transform.inverse
        return replace(
            self,
            source=self.target,
            target=self.source,
            pairs=self.pairs[order, ::-1].copy(),
            judge=partial(_reordered, self.judge, order),
            transform=transform,
            settings=self.settings.swapped(),
            alternatives=tuple(other.swapped() for other in self.alternatives),
            L=None if self.L is None else self.L.T,
            source_positions=self.target_positions,
            target_positions=self.source_positions,
            source_stretch=self.target_stretch,
            target_stretch=self.source_stretch,
            carry=self.carry and self.carry.inverse,
            anchors=anchors,
        )

    def transfer(self, xy: ArrayLike) -> Floats:
        """Carry points on the source, such as landmarks, to the corresponding points on the target."""
        points = as_coordinates(np.atleast_2d(xy))
        dimensions = self.source.points.shape[1]
        if points.shape[1] != dimensions:
            raise ValueError(f"transfer needs shape (k, {dimensions}), not {points.shape}.")
        carried = (self.carry or self.transform)(points)
        return carried[0] if np.ndim(xy) == 1 else carried

    def plot(self) -> go.Figure:
        """The pairs and the overlay, as a plotly figure."""
        from shapematch.figures.match import match_figure

        return match_figure(self)

    def to_frame(self) -> pd.DataFrame:
        """One row a pair. Each side gives its name, row, id or position along the outline, and coordinates."""
        import pandas as pd

        ours = _columns("source", self.source, self.source_positions, self.pairs[:, 0])
        theirs = _columns("target", self.target, self.target_positions, self.pairs[:, 1])
        frame = pd.DataFrame(ours | theirs | {"confidence": self.confidence})
        if self.settings.pin:
            frame["pinned"] = [tuple(pair) in self.settings.pin for pair in self.pairs.tolist()]
        return frame

    def to_csv(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Save `to_frame()`. An existing file is kept unless `overwrite` is set."""
        from shapematch.io.writing import write_csv

        write_csv(self.to_frame(), path, overwrite=overwrite)

    def __repr__(self) -> str:
        facts = [f"{len(self.pairs)} pairs by {self.method}", f"distance {self.distance:.3f}"]
        if self.mirrored:
            facts.append("mirrored")
        for side, stretch in (("source", self.source_stretch), ("target", self.target_stretch)):
            if stretch is not None:
                facts.append(f"{side} from {stretch[0]:.2f} to {stretch[1]:.2f}")
        if self.found:
            facts.append("found")
        if self.proved is False:
            facts.append("optimality not proved")
        if self.found is False:
            facts.append(f"NOT FOUND: {self.reason}")
        return f"Match({', '.join(facts)})"


def _reordered(judge: Callable[[], Verdict], order: Ints) -> Verdict:
    found, reason, confidence = judge()
    return Verdict(found, reason, confidence[order])


def _columns(side: str, shape: Contour | Points, positions: Floats | None, rows: Ints) -> dict[str, Any]:
    columns: dict[str, Any] = {} if shape.name is None else {"name": [shape.name] * len(rows)}
    columns["row"] = rows
    if isinstance(shape, Contour):
        columns["position"] = (shape.positions if positions is None else positions)[rows]
    elif shape.ids is not None:
        columns["id"] = [shape.ids[row] for row in rows]
    dimensions = shape.points.shape[1]
    axes = "xyz" if dimensions <= 3 else [f"x{k + 1}" for k in range(dimensions)]
    columns |= zip(axes, shape.points[rows].T, strict=False)
    return {f"{side}_{name}": values for name, values in columns.items()}
