"""The pictures of specimens in correspondence: their scatter about the mean, and their morphospace."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from shapematch._numeric import Floats
from shapematch.figures.panels import chart_panel, shape_panel
from shapematch.figures.style import (
    INK,
    MUTED,
    SERIES,
    SOURCE,
    WRONG,
    Drawing,
    Panel,
    Trace,
    compose,
    escape,
    shortened,
    tint,
)
from shapematch.figures.traces import dots, lines, thinned
from shapematch.geometry.contour import Contour
from shapematch.geometry.points import Points

if TYPE_CHECKING:
    from shapematch.retrieval.morphometrics.result import Correspondence, Morphospace

SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross")


def scatter_drawing(result: Correspondence) -> Drawing:
    suspect = result.confidence < 0.5
    traces = []
    for shapes, colour in ((result.aligned[~suspect], tint(SOURCE, 0.3)), (result.aligned[suspect], tint(WRONG, 0.6))):
        shown = shapes[thinned(len(shapes), 20_000 // len(result.mean) + 1)]
        traces.append(dots(shown.reshape(-1, shapes.shape[2]), colour, 3))
    traces.append(shapes_trace([result.mean.points], result.mean, INK, 2.5))
    caption = f"{len(suspect):,} specimens" + f", with suspects ({suspect.sum()}) in red" * bool(suspect.any())
    return compose([shape_panel("The mean shape", traces, caption, y_down=result.mean.y_down)], height=420)


def morphospace_drawing(space: Morphospace, axes: Sequence[int]) -> Drawing:
    drawing = compose([morphospace_panel(space, axes)], height=520)
    drawing["layout"]["legend"] = {"x": 1, "y": 1, "xanchor": "left"}
    drawing["layout"]["margin"] |= {"l": 26, "r": 150 if space.specimens.labels else 12, "b": 4}
    return drawing


def morphospace_panel(space: Morphospace, axes: Sequence[int], width: float = 1.0, chosen: int | None = None) -> Panel:
    """Specimens on equal axes. Below and beside them is the shape at each of a few places on that axis."""
    result, mean, spare = space.specimens, space.specimens.mean, max(2 - len(space.shares), 0)
    scores, shares = np.pad(space.scores, ((0, 0), (0, spare)))[:, axes], np.pad(space.shares, (0, spare))[list(axes)]
    components = np.pad(space.components, ((0, spare), (0, 0), (0, 0)))[list(axes)]
    low, high = scores.min(axis=0), scores.max(axis=0)
    cell = float((high - low).max() or 1) / 5
    scale = 0.75 * cell / np.ptp(mean.points, axis=0).max() * np.array([1, -1 if mean.y_down else 1])
    icons = []
    for axis, component in enumerate(components):
        for score in cell * np.arange(np.ceil(low[axis] / cell - 0.3), high[axis] / cell + 0.3):
            centre = np.where(np.arange(2) == axis, score, low - 0.8 * cell)
            icons.append(centre + scale * (mean.points + score * component)[:, :2])
    traces, labels = [shapes_trace(icons, mean, MUTED, 1.2)], result.labels or [""] * len(scores)
    for k, label in enumerate(sorted(dict.fromkeys(labels), key=str)):
        members = [i for i, own in enumerate(labels) if own == label]
        hover = [escape(f"{result.names[i]}  {label}".strip()) for i in members]
        style: dict[str, Any] = {"symbol": SYMBOLS[k // len(SERIES) % len(SYMBOLS)], "name": shortened(label, 18)}
        style |= {"showlegend": bool(result.labels), "customdata": members}
        traces.append(dots(scores[members], SERIES[k % len(SERIES)], 8, hover=hover, **style))
    if chosen is not None:
        traces.append(dots(scores[chosen], INK, 16, symbol="circle-open"))
    x, y = (f"PC{axis + 1} ({share:.0%})" for axis, share in zip(axes, shares, strict=True))
    caption = "grey shapes show what each axis does"
    return chart_panel("Morphospace", traces, caption, x=x, y=y, yaxis={"scaleanchor": "x"}, width=width)


def shapes_trace(shapes: Sequence[Floats], like: Contour | Points, colour: str, width: float) -> Trace:
    """Shapes of the same kind as `like`, in one trace."""
    if isinstance(like, Points):
        return dots(np.vstack(shapes), colour, 3 * width)
    return lines([np.vstack([xy, xy[:1]]) if like.closed else xy for xy in shapes], colour, width)
