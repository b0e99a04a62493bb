"""Panels for checking what was read from files, and for correcting a match by hand."""

from collections.abc import Mapping

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.figures.match import MOST_PAIRS, pairs_panel, shape_traces, side_by_side, upright
from shapematch.figures.panels import shape_panel
from shapematch.figures.style import INK, MUTED, SOURCE, TARGET, WRONG, Panel, Trace, escape, tint
from shapematch.figures.traces import dots, line, links, thinned
from shapematch.geometry.contour import Contour
from shapematch.io.options import Shape
from shapematch.matching.result import Match
from shapematch.matching.settings import Pairs

ACROSS, DOWN = 8, 3  # the most shapes on a page of the gallery
PAGE = ACROSS * DOWN


def traced_panel(title: str, shape: Shape, colour: str, picture: tuple[Ints, float] | None) -> Panel:
    """A shape in its own coordinates, over the picture that it was traced from."""
    traces = shape_traces(shape, colour)
    if shape.points.shape[1] == 2:
        # Hidden when there is no picture, since a frame with the same traces is repainted in one go.
        grey, step = picture or (np.zeros((1, 1), np.uint8), 1)
        grid = {"x0": (step - 1) / 2, "dx": step, "y0": (step - 1) / 2, "dy": step}
        look = {"colorscale": [[0, "#555"], [1, "white"]], "showscale": False, "hoverinfo": "skip"}
        traces.insert(0, {"type": "heatmap", "z": grey, "visible": picture is not None, **grid, **look})
    return shape_panel(title, traces, escape(_short(str(shape.name))), y_down=shape.y_down)


def gallery_panel(shapes: Mapping[str, Shape], page: int, source: str, target: str) -> Panel:
    """One page of small shapes. The trace named "gallery" has their names as customdata."""
    names = list(shapes)[(page - 1) * PAGE : page * PAGE]
    across = min(ACROSS, int(np.ceil(np.sqrt(3 * len(names)))))
    cells = np.array([(k % across, -(k // across)) for k in range(len(names))]) * 1.25
    paths: dict[str, list[Floats]] = {MUTED: [], SOURCE: [], TARGET: []}
    marks: dict[str, list[Floats]] = {MUTED: [], SOURCE: [], TARGET: []}
    for name, cell in zip(names, cells, strict=True):
        small, colour = upright(shapes[name]), {target: TARGET, source: SOURCE}.get(name, MUTED)
        if isinstance(small, Contour):
            paths[colour] += [small.path[thinned(len(small.path), 200)] + cell, np.full((1, 2), np.nan)]
        else:
            marks[colour].append(small.points[thinned(len(small), 80), :2] + cell)
    nothing = np.empty((0, 2))
    traces = [line(np.vstack([nothing, *parts]), colour, 1.5) for colour, parts in paths.items()]
    traces += [dots(np.vstack([nothing, *parts]), colour, 3) for colour, parts in marks.items()]
    hover = [escape(name) for name in names]
    traces.append(dots(cells, tint(INK, 0), 20, hover=hover, name="gallery", customdata=names))
    count = f"{len(shapes):,} shape{'s' * (len(shapes) > 1)}"
    return shape_panel("What was read", traces, f"{count}; click one to make it the target", width=2)


def editing_panel(match: Match, pin: Pairs, forbid: Pairs, chosen: tuple[int, int] | None) -> Panel:
    """The pairs, with pinned and forbidden ones marked. `chosen` is the (side, row) that awaits a partner.

    Points without a pair can be clicked too: the trace named "unpaired" has (side, row) as customdata.
    """
    sides = [shape.points for shape in side_by_side(match.source, match.target)]
    free = [
        (side, int(row))
        for side, points in enumerate(sides)
        for row in np.setdiff1d(thinned(len(points), 500), match.pairs[thinned(len(match.pairs), MOST_PAIRS), side])
    ]

    def places(vertices: list[tuple[int, int]]) -> Floats:
        return np.reshape([sides[side][row] for side, row in vertices], (-1, sides[0].shape[1]))

    hover = [f"{('source', 'target')[side]} {row}" for side, row in free]
    over: list[Trace] = [dots(places(free), MUTED, 4, hover=hover, name="unpaired", customdata=free)]
    for pairs, colour, dash, symbol in ((pin, INK, "solid", "diamond"), (forbid, WRONG, "dot", "x")):
        starts, ends = places([(0, i) for i, _ in pairs]), places([(1, j) for _, j in pairs])
        over += [
            links(starts, ends, colour, 2, dash=dash),
            dots(np.vstack([starts, ends]), colour, 10, symbol=symbol),
        ]
    over.append(dots(places([chosen] if chosen else []), INK, 16, symbol="circle-open"))
    caption = f'◆ {len(pin)} pinned  ·  <span style="color:{WRONG}">✕</span> {len(forbid)} forbidden'
    if chosen:
        caption += f"  ·  <b>now click its partner on the {('target', 'source')[chosen[0]]}</b>"
    return pairs_panel(match.source, match.target, match.pairs, match=match, caption=caption, over=tuple(over))


def _short(name: str) -> str:
    return name if len(name) <= 26 else f"…{name[-25:]}"
