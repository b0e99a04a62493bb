"""Pictures of collections: a gallery of hits, a map, Table 2, and classification by random parts."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np

from shapematch._numeric import Floats
from shapematch.experiments.measurement import Measurement
from shapematch.experiments.random_parts import Round
from shapematch.figures.match import upright
from shapematch.figures.panels import chart_panel, shape_panel
from shapematch.figures.style import (
    FAINT,
    INK,
    MUTED,
    RIGHT,
    SERIES,
    SOURCE,
    TARGET,
    WRONG,
    Drawing,
    Panel,
    Trace,
    compose,
    escape,
    tint,
)
from shapematch.figures.traces import bars, curve, dots, line, outline, thinned
from shapematch.geometry.contour import Contour
from shapematch.retrieval.results import Hits

ACROSS, MOST_HITS = 5, 20
GAP = np.full((1, 2), np.nan)


def hits_drawing(hits: Hits, whole: Contour | None = None, label: Hashable = None) -> Drawing:
    """Fig. 24: the query, on the `whole` that it was cut from, and laid over each hit. `label` is the right class."""
    panels = []
    for hit in hits[:MOST_HITS]:
        right = None if label is None else hit.label == label
        moved = hit.match.transform(hits.query.path[thinned(len(hits.query.path), 200)])
        panels.append(_overlay(hit.name, f"{hit.distance:.3f}", hit.shape, moved, right))
    panels += [shape_panel("", [line(GAP, FAINT)])] * (-len(panels) % ACROSS)
    rows = len(panels) // ACROSS
    query = _query(hits.query, whole or hits.query, width=1.5)
    return compose([query, *(panels[k::ACROSS] for k in range(ACROSS))], height=175 * max(rows, 1))


def map_drawing(contours: Sequence[Contour], names: Sequence[str], xy: Floats, chosen: Sequence[int]) -> Drawing:
    """Each contour drawn small at its place in `xy`, with the `chosen` rows in bold."""
    xy = xy / (np.ptp(xy, axis=0).max() or 1)
    glyphs = [0.05 * upright(c.resample(70)).path + at for c, at in zip(contours, xy, strict=True)]
    traces = [
        line(_joined(glyphs), tint(MUTED, 0.7), 1),
        line(_joined(glyphs[k] for k in chosen), SOURCE, 2),
        dots(xy, tint(INK, 0), 16, hover=[escape(name) for name in names], name="shapes"),
    ]
    caption = "shapes lie near each other when their distance is small; click one to follow its class"
    return compose([shape_panel("Map", traces, caption)], height=520)


def table_2_panel(results: Sequence[Measurement], methods: Sequence[str], caption: str) -> Panel:
    """A group of bars for each number of hits, with intervals."""
    traces = []
    for method, colour in zip(methods, SERIES, strict=False):
        points = [point for point in results if point.method == method]
        mean, low, high = 100 * np.reshape([(point.mean, *point.interval) for point in points], (-1, 3)).T
        error = {"array": high - mean, "arrayminus": mean - low, "color": MUTED, "thickness": 1, "width": 2}
        tops = [f"top {point.x}" for point in points]
        traces.append(bars(tops, mean, colour, name=method, showlegend=True, error_y=error, yhoverformat=".0f"))
    axes = {"type": "category"}, {"range": [0, 103]}
    return chart_panel("Table 2", traces, caption, x="", y="hits in the right class, %", xaxis=axes[0], yaxis=axes[1])


def rounds_drawing(rounds: Sequence[Round], label: str, most: int) -> Drawing:
    """Fig. 25: the latest part on the leading classes, and how every class has fared so far."""
    now = rounds[-1]
    panels = [_query(now.part.contour, now.query.contour)]
    for rank, (name, fitness) in enumerate(list(now.fitness.items())[:ACROSS], 1):
        if name in now.fits:
            target, fit = now.fits[name]
            moved = fit.transform(now.part.contour.points)
            panels.append(_overlay(f"{rank}. {name}", f"{1000 * fitness:.1f}", target.contour, moved, name == label))
        else:
            panels.append(shape_panel(escape(f"{rank}. {name}"), [line(GAP, FAINT)] * 2, "pruned"))
    counts = np.arange(1, len(rounds) + 1)
    courses = {
        name: np.column_stack([counts, [1000 * r.fitness[name] if name in r.fits else np.nan for r in rounds]])
        for name in now.fitness
    }
    own = courses.pop(label)
    marked: Trace = {"mode": "lines+markers", "showlegend": True}
    traces = [
        line(_joined(courses.values()), tint(MUTED, 0.5), 1, name="other classes", marker={"size": 3}, **marked),
        curve(own[:, 0], own[:, 1], RIGHT, escape(label), width=3, **marked),
    ]
    caption = f"lower is better; {len(now.fits)} of {len(now.fitness)} classes met this part"
    axes = {"range": [0.5, most + 0.5], "dtick": 1}, {"rangemode": "tozero"}
    chart = chart_panel(
        "Average class fitness", traces, caption, x="parts", y="thousandths of the length", xaxis=axes[0], yaxis=axes[1]
    )
    headline = f"After part {len(rounds)}, the true class is at rank {now.rank(label)}"
    return compose(panels, [chart], height=[170, 280], headline=headline)


def ranks_panel(ranks: Mapping[str, int], labels: Sequence[str], caption: str) -> Panel:
    """Fig. 26: the rank of each query's true class, with the device classes in red."""
    colours = [WRONG if label.startswith("device") else SOURCE for label in labels]
    trace = bars([escape(label) for label in labels], [ranks.get(label, 0) for label in labels], colours)
    top = max([4, *ranks.values()])
    xaxis = {"type": "category", "dtick": 1, "tickfont": {"size": 12 if len(labels) < 20 else 8}}
    yaxis = {"range": [0, top + 0.2], "dtick": -(-top // 8)}
    return chart_panel("Rank of the true class", [trace], caption, x="", y="rank", xaxis=xaxis, yaxis=yaxis)


def _query(part: Contour, whole: Contour, width: float = 1.0) -> Panel:
    traces = [_light(whole, MUTED), outline(part, SOURCE, 4)]
    return shape_panel("Query", traces, escape(whole.name or ""), y_down=whole.y_down, width=width)


def _overlay(name: str, distance: str, shape: Contour, moved: Floats, right: bool | None) -> Panel:
    colour, mark = {None: (TARGET, ""), True: (RIGHT, " ✓"), False: (WRONG, " ✗")}[right]
    short = name if len(name) <= 14 else f"{name[:8]}…{name[-5:]}"
    traces = [_light(shape, colour), line(moved, SOURCE, 2.5)]
    return shape_panel(escape(short), traces, distance + mark, y_down=shape.y_down)


def _light(shape: Contour, colour: str) -> Trace:
    return outline(shape.resample(300) if len(shape) > 400 else shape, colour, 1.2)


def _joined(paths: Iterable[Floats]) -> Floats:
    return np.vstack([GAP, *(piece for path in paths for piece in (path, GAP))])
