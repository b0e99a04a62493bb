"""Specimens in correspondence, and the space of their shapes."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Bools, Floats, check_count
from shapematch.geometry.contour import Contour
from shapematch.geometry.points import Points
from shapematch.io.writing import write_csv

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


@dataclass(frozen=True, eq=False, repr=False)
class Correspondence:
    """Point k is the same place on every specimen.

    >>> import shapematch as sm
    >>> hands = sm.Collection([sm.datasets.shape("hand", pose) for pose in range(3)]).correspond(50)
    >>> hands, hands.to_frame().columns[:6].tolist()
    (Correspondence(3 specimens, 50 points), ['name', 'size', 'confidence', 'mirrored', 'PC1', 'PC2'])
    """

    names: list[str]
    labels: list[Hashable] | None
    #: (specimens, points, dimensions), in each specimen's own coordinates. A missing landmark is NaN.
    points: Floats
    #: The same after generalised Procrustes alignment, each centred and of centroid size 1.
    aligned: Floats
    #: The mean of `aligned`.
    mean: Contour | Points
    #: Which specimens were mirrored, as seen, to align them.
    mirrored: Bools
    #: Centroid sizes, in each specimen's own units.
    sizes: Floats
    #: From 0 to 1. It is low if another pose fits nearly as well, or if the specimen is unlike the rest.
    confidence: Floats
    #: Whether the specimens were taken to share a pose as saved.
    upright: bool
    _y_downs: list[bool | None]

    @property
    def suspects(self) -> list[str]:
        """The names of the specimens to look at: those with a confidence below a half, the lowest first."""
        return [name for confidence, name in sorted(zip(self.confidence, self.names, strict=True)) if confidence < 0.5]

    def pca(self) -> Morphospace:
        """The principal components of `aligned`. A missing landmark counts as lying on the mean."""
        rows = np.nan_to_num(self.aligned - self.mean.points).reshape(len(self.names), -1)
        _, strengths, axes = np.linalg.svd(rows, full_matrices=False)
        variances, axes = strengths[strengths > 1e-9] ** 2, axes[strengths > 1e-9]
        axes *= np.sign((axes**3).sum(axis=1, keepdims=True))  # the sign of an axis is otherwise left to rounding
        return Morphospace(self, rows @ axes.T, variances / variances.sum(), axes.reshape(-1, *self.mean.points.shape))

    def plot(self) -> go.Figure:
        """The mean, with the scatter of the specimens about it, as a plotly figure."""
        import plotly.graph_objects as go

        from shapematch.figures.morphospace import scatter_drawing

        return go.Figure(scatter_drawing(self))

    def to_frame(self) -> pd.DataFrame:
        """A row for each specimen: name, label, size, confidence, mirrored, scores and aligned coordinates."""
        import pandas as pd

        columns: dict[str, object] = {"name": self.names, "label": self.labels, "size": self.sizes}
        columns |= {"confidence": self.confidence, "mirrored": self.mirrored}
        columns |= {f"PC{k}": own for k, own in enumerate(self.pca().scores.T, 1)}
        ids = getattr(self.mean, "ids", None) or range(1, len(self.mean) + 1)
        for key, point in zip(ids, self.aligned.transpose(1, 2, 0), strict=True):
            columns |= {f"{axis}{key}": values for axis, values in zip("xyz", point, strict=False)}
        return pd.DataFrame({heading: values for heading, values in columns.items() if values is not None})

    def to_csv(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        """Save `to_frame()`."""
        write_csv(self.to_frame(), path, overwrite)

    def items(self) -> Iterator[tuple[str, Contour | Points]]:
        """Each name with its `points`, for `write_tps`. Mirror images are turned over, as other programs expect."""
        for name, xy, mirrored, y_down in zip(
            self.names, self.points.copy(), self.mirrored, self._y_downs, strict=True
        ):
            known = ~np.isnan(xy[:, 0])
            if mirrored:
                xy[:, 0] = xy[known, 0].min() + xy[known, 0].max() - xy[:, 0]
            if isinstance(self.mean, Contour):
                yield name, Contour(xy, self.mean.closed, name=name, y_down=y_down)
            else:
                ids = [key for key, kept in zip(self.mean.ids or (), known, strict=True) if kept]
                yield name, Points(xy[known], ids=ids, name=name, y_down=y_down)

    def __repr__(self) -> str:
        suspects = f"; {len(self.suspects)} to look at, in .suspects" if self.suspects else ""
        return f"Correspondence({len(self.names)} specimens, {len(self.mean)} points{suspects})"


@dataclass(frozen=True, eq=False, repr=False)
class Morphospace:
    """Principal components of shape. Distances between scores are distances between aligned specimens.

    >>> import shapematch as sm
    >>> space = sm.Collection([sm.datasets.shape("hand", pose) for pose in range(6)]).correspond(50).pca()
    >>> space.scores.shape, space.shape_at([0.1, 0])
    ((6, 5), Contour('mean', 50 points, closed))
    """

    specimens: Correspondence
    #: (specimens, components).
    scores: Floats
    #: Each component's share of the variance.
    shares: Floats
    #: (components, points, dimensions), each of length 1.
    components: Floats

    def shape_at(self, scores: ArrayLike) -> Contour | Points:
        """The shape with these scores on the first components, and 0 on the rest."""
        given, mean = np.atleast_1d(np.asarray(scores, dtype=float)), self.specimens.mean
        if given.ndim > 1 or len(given) > len(self.shares):
            raise ValueError(
                f"Give one list of at most {len(self.shares)} scores, not an array of shape {given.shape}."
            )
        return mean.with_points(mean.points + np.tensordot(given, self.components[: len(given)], 1))

    def plot(self, x: int = 1, y: int = 2) -> go.Figure:
        """The specimens on two components, counted from 1, coloured by label and with shapes along the axes."""
        import plotly.graph_objects as go

        from shapematch.figures.morphospace import morphospace_drawing

        axes = [check_count("A component", k, 1, max(len(self.shares), 2)) - 1 for k in (x, y)]
        return go.Figure(morphospace_drawing(self, axes))

    def __repr__(self) -> str:
        shares = ", ".join(f"PC{k} {share:.0%}" for k, share in enumerate(self.shares[:3], 1))
        return f"Morphospace({len(self.scores)} specimens; {shares or 'no variation'})"
