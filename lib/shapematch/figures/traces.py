"""The marks that figures are made of. Extra keywords are plotly's, and replace what is set here."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Floats, Ints
from shapematch.figures.style import ALONG, FAINT, LEVELS, Trace, colour_scale, tint
from shapematch.geometry.contour import Contour

MOST_MARKS = 2000  # a browser draws more than this slowly, and nobody can tell them apart
MOST_CELLS = 200  # along a side of a heat map


def thinned(count: int, most: int = MOST_MARKS) -> Ints:
    """At most `most` of `count` rows, evenly spread, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def line(xy: ArrayLike, colour: str, width: float = 2, dash: str = "solid", **more: Any) -> Trace:
    """A polyline in two or three dimensions."""
    trace = _scatter(xy)
    style = {"color": _for(trace, colour), "width": width, "dash": dash}
    return {**trace, "mode": "lines", "line": style, "hoverinfo": "skip", **more}


def lines(paths: Iterable[Floats], colour: str, width: float = 2, **more: Any) -> Trace:
    """Any number of plane polylines in one trace."""
    gap = np.full((1, 2), np.nan)
    return line(np.vstack([gap, *(piece for path in paths for piece in (path, gap))]), colour, width, **more)


def outline(contour: Contour, colour: str, width: float = 2, **more: Any) -> Trace:
    """A contour, lightly filled if it is closed."""
    fill = {"fill": "toself" if contour.closed else "none", "fillcolor": tint(colour, 0.1)}
    return line(contour.path[thinned(len(contour.path))], colour, width, **(fill | more))


def links(starts: Floats, ends: Floats, colour: str = FAINT, width: float = 1, **more: Any) -> Trace:
    """A segment from each start to its end, all in one trace."""
    gaps = np.full(np.shape(starts), np.nan)
    return line(np.stack([starts, ends, gaps], axis=1).reshape(-1, np.size(starts, 1)), colour, width, **more)


def dots(
    xy: ArrayLike,
    colour: str | Floats,
    size: float | Floats = 6,
    *,
    hover: list[str] | None = None,
    symbol: str = "circle",
    scale: tuple[str, ...] = LEVELS,
    **more: Any,
) -> Trace:
    """Markers of one colour, or coloured on `scale` by values from 0 to 1. Only those with `hover` click."""
    trace = _scatter(xy)
    # Markers in a 3D scene come out about twice as large.
    marker: Trace = {
        "color": colour,
        "size": size / 2 if "z" in trace else size,
        "symbol": symbol,
        "opacity": 1,
    }
    if isinstance(colour, str):
        marker["color"] = _for(trace, colour)
    else:
        marker |= {"colorscale": colour_scale(scale), "cmin": 0, "cmax": 1}
    marker["line"] = {"width": 2 if symbol.endswith("open") else 0}
    hovering = {"hoverinfo": "skip"} if hover is None else {"hoverinfo": "text", "hovertext": hover}
    return {**trace, "mode": "markers", "marker": marker, **hovering, **more}


def coloured_links(starts: Floats, ends: Floats, along: Floats, opacity: float = 0.5) -> list[Trace]:
    """Segments coloured by positions from 0 to 1. A trace has one line colour, so there is one a hue."""
    hues = np.round(along * len(ALONG)).astype(int) % len(ALONG)
    return [links(starts[hues == k], ends[hues == k], tint(hue, opacity)) for k, hue in enumerate(ALONG)]


def heat_map(matrix: ArrayLike, gamma: float = 1.0) -> Trace:
    """A non-negative matrix as a share of its largest entry. `gamma` below 1 brings out small entries.

    A large matrix is shown by the maxima of its blocks, so that a thin ridge stays visible.
    """
    values = np.asarray(matrix, dtype=np.float64)
    down, across = (-(-side // MOST_CELLS) for side in values.shape)
    if down > 1 or across > 1:
        values = np.maximum.reduceat(values, np.arange(0, values.shape[0], down), axis=0)
        values = np.maximum.reduceat(values, np.arange(0, values.shape[1], across), axis=1)
    levels = np.round(255 * (values / (values.max() or 1)) ** gamma).astype(np.uint8)
    grid = {"x0": (across - 1) / 2, "dx": across, "y0": (down - 1) / 2, "dy": down}
    colours = {"colorscale": colour_scale(LEVELS), "zmin": 0, "zmax": 255, "showscale": False}
    hover = "row %{y}, column %{x}<extra></extra>"
    return {"type": "heatmap", "z": levels, "hovertemplate": hover, **grid, **colours}


def curve(x: ArrayLike, y: ArrayLike, colour: str, name: str = "", **more: Any) -> Trace:
    """A measured series. One that has a name is listed in the legend."""
    listed: Trace = {
        "width": 2.5,
        "name": name,
        "showlegend": bool(name),
        "hoverinfo": "x+y",
        "yhoverformat": ".3~g",
    }
    return line(np.column_stack([x, y]), colour, **(listed | more))


def bars(x: ArrayLike, y: ArrayLike, colour: str | list[str], **more: Any) -> Trace:
    return {"type": "bar", "x": x, "y": y, "marker": {"color": colour}, "hoverinfo": "x+y", **more}


def _for(trace: Trace, colour: str) -> str:
    """A 3D scene garbles see-through colours, so it gets solid ones."""
    return f"{colour.rpartition(',')[0]},1)" if "z" in trace and colour.startswith("rgba") else colour


def _scatter(xy: ArrayLike) -> Trace:
    """Points in more than three dimensions are shown by their first three."""
    columns = np.atleast_2d(np.asarray(xy, dtype=np.float64)).T
    return {"type": "scatter" if len(columns) < 3 else "scatter3d", **dict(zip("xyz", columns, strict=False))}
