"""Measured means with their intervals, as curves or as bars."""

from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any, Protocol

import numpy as np

from shapematch.figures.panels import chart_panel
from shapematch.figures.style import INK, RIGHT, SOURCE, TARGET, Panel, Trace, escape, tint
from shapematch.figures.traces import bars, curve, line

COLOURS = ("#B8509E", SOURCE, TARGET, RIGHT, "#56B4E9", "#D55E00", INK)
# Dashes tell the curves apart where colours do not, and where one lies on another.
_DASHES = ("dot", "solid", "dash")


class Measured(Protocol):
    """The mean of one method at one setting `x`."""

    @property
    def method(self) -> str: ...
    @property
    def x(self) -> float: ...
    @property
    def mean(self) -> float: ...
    @property
    def interval(self) -> tuple[float, float]: ...


def curves_panel(
    title: str, points: Sequence[Measured], methods: Iterable[str], caption: str, legend: bool = True, **axes: Any
) -> Panel:
    """A curve and a band for each method, through the points measured so far. `axes` are those of `chart_panel`."""
    traces = []
    for method, colour, dash in zip(methods, cycle(COLOURS), cycle(_DASHES)):
        rows = [(point.x, point.mean, *point.interval) for point in points if point.method == method]
        x, mean, low, high = np.reshape(rows, (-1, 4)).T
        edge = np.vstack([np.column_stack([x, low]), np.column_stack([x, high])[::-1]])
        traces.append(line(edge, colour, 0, fill="toself", fillcolor=tint(colour, 0.16)))
        traces.append(curve(x, mean, colour, escape(method), dash=dash, mode="lines+markers", showlegend=legend))
    return chart_panel(title, traces, caption, **{"yaxis": {"range": [0, 1.03]}, **axes})


def measured_bars(x: list[str], points: Sequence[Measured], colour: str | list[str], **more: Any) -> Trace:
    """A bar for each point, in percent."""
    mean, low, high = 100 * np.reshape([(point.mean, *point.interval) for point in points], (-1, 3)).T
    error = {"array": high - mean, "arrayminus": mean - low, "color": INK, "thickness": 1.2, "width": 3}
    return bars(x, mean, colour, error_y=error, yhoverformat=".0f", **more)
