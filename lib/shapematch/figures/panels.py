"""The three kinds of panel: shapes on equal axes, a matrix, and a chart."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from shapematch._numeric import Bools, Floats, Ints
from shapematch.figures.style import TARGET, WRONG, Panel, Trace
from shapematch.figures.traces import dots, heat_map, thinned


def shape_panel(
    title: str, traces: Sequence[Trace], caption: str = "", *, y_down: bool | None = None, width: float = 1.0
) -> Panel:
    """Shapes on equal, hidden axes. Traces in three dimensions make it a scene that can be turned."""
    yaxis = {"visible": False, "scaleanchor": "x", "autorange": "reversed" if y_down else True}
    return Panel(title, traces, caption, {"visible": False}, yaxis, width)


def matrix_panel(
    title: str,
    matrix: Floats,
    pairs: Ints | None = None,
    caption: str = "",
    *,
    right: Bools | None = None,
    gamma: float = 0.5,
    axes: tuple[str, str] | None = ("source vertex i", "target vertex j"),
    over: Sequence[Trace] = (),
    square: bool = True,
    dot: float | None = None,
) -> Panel:
    """A matrix with row 0 at the top, and pairs as dots on it (Fig. 7). `axes` names rows, then columns."""
    rows, columns = matrix.shape
    traces = [heat_map(matrix, gamma)]
    if pairs is not None:
        right = np.ones(len(pairs), dtype=bool) if right is None else right
        size = dot or float(np.clip(210 / max(rows, columns), 2.6, 10))
        for chosen, colour, symbol in ((pairs[right], TARGET, "circle"), (pairs[~right], WRONG, "x")):
            traces.append(dots(chosen[thinned(len(chosen)), ::-1], colour, size, symbol=symbol))
    frame: dict[str, Any] = {"constrain": "domain", "showgrid": False, "showline": True, "mirror": True}
    frame |= {} if axes else {"showticklabels": False, "ticks": ""}
    down, across = axes or ("", "")
    xaxis = {"title": {"text": across}, "range": [-0.5, columns - 0.5], "constraintoward": "left", **frame}
    yaxis = {"title": {"text": down}, "range": [rows - 0.5, -0.5], "constraintoward": "top", **frame}
    # The panel is square whatever the matrix, so that a part against a whole is no sliver.
    yaxis |= {"scaleanchor": "x", "scaleratio": columns / rows} if square else {}
    return Panel(title, [*traces, *over], caption, xaxis, yaxis)


def chart_panel(
    title: str,
    traces: Sequence[Trace],
    caption: str = "",
    *,
    x: str,
    y: str,
    xaxis: dict[str, Any] | None = None,
    yaxis: dict[str, Any] | None = None,
    width: float = 1.0,
) -> Panel:
    """Series on axes labelled `x` and `y`. `xaxis` and `yaxis` hold plotly's settings, such as a range."""
    across = {"title": {"text": x}, "showline": True, **(xaxis or {})}
    return Panel(title, traces, caption, across, {"title": {"text": y}, **(yaxis or {})}, width)
