"""The one result type of every task."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Floats, Ints
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import as_coordinates
from shapematch.geometry.points import Points
from shapematch.geometry.transforms import Transform
from shapematch.matching.settings import Settings

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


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
    #: (k,) the estimated chance that each pair is right.
    confidence: Floats
    #: Takes source coordinates to target coordinates.
    transform: Transform
    #: Dissimilarity, free of units and of the number of pairs; 0 for a copy.
    distance: float
    mirrored: bool
    #: What ran, in words.
    method: str
    settings: Settings
    #: Better than chance? None for two whole outlines, which always correspond somehow.
    found: bool | None = None
    reason: str = ""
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
    carry: Callable[[Floats], Floats] | None = None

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
        """One row a pair: its coordinates and confidence, with ids or positions along the outline."""
        from shapematch.matching.export import pairs_frame

        return pairs_frame(self)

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
