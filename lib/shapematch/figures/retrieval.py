"""The picture of a search: the query, laid over each hit."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from shapematch._numeric import Floats
from shapematch.figures.panels import shape_panel
from shapematch.figures.style import (
    FAINT,
    MUTED,
    RIGHT,
    SOURCE,
    TARGET,
    WRONG,
    Drawing,
    Panel,
    Trace,
    compose,
    escape,
    shortened,
)
from shapematch.figures.traces import line, lines, outline, thinned
from shapematch.geometry.contour import Contour

if TYPE_CHECKING:
    from shapematch.retrieval.results import Hits

ACROSS, MOST_HITS = 5, 20


def hits_drawing(hits: Hits, whole: Contour | None = None, label: Hashable = None) -> Drawing:
    """Fig. 24: the query, on the `whole` that it was cut from, and laid over each hit. `label` is the right class."""
    panels = []
    for hit in hits[:MOST_HITS]:
        right = None if label is None else hit.label == label
        moved = hit.match.transform(hits.query.path[thinned(len(hits.query.path), 200)])
        panels.append(hit_panel(hit.name, f"{hit.distance:.3f}", hit.shape, moved, right))
    panels += [shape_panel("", [lines([], FAINT)])] * (-len(panels) % ACROSS)
    rows = len(panels) // ACROSS
    query = query_panel(hits.query, whole or hits.query, width=1.5)
    return compose([query, *(panels[k::ACROSS] for k in range(ACROSS))], height=175 * max(rows, 1))


def query_panel(part: Contour, whole: Contour, width: float = 1.0) -> Panel:
    traces = [_light(whole, MUTED), outline(part, SOURCE, 4)]
    return shape_panel("Query", traces, escape(whole.name or ""), y_down=whole.y_down, width=width)


def hit_panel(name: str, distance: str, shape: Contour, moved: Floats, right: bool | None) -> Panel:
    colour, mark = {None: (TARGET, ""), True: (RIGHT, " ✓"), False: (WRONG, " ✗")}[right]
    traces = [_light(shape, colour), line(moved, SOURCE, 2.5)]
    return shape_panel(shortened(name, 14), traces, distance + mark, y_down=shape.y_down)


def _light(shape: Contour, colour: str) -> Trace:
    return outline(shape.resample(300) if len(shape) > 400 else shape, colour, 1.2)
