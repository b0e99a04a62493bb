"""The picture of a match: its pairs, its overlay and its local matrix (Figs. 18-22)."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import plotly.graph_objects as go

from shapematch._numeric import Bools, Floats, Ints
from shapematch.figures.panels import matrix_panel, shape_panel
from shapematch.figures.style import (
    ALONG,
    SOURCE,
    TARGET,
    WRONG,
    Drawing,
    Panel,
    Trace,
    alarm,
    coloured,
    compose,
    counted,
    escape,
    shortened,
    tint,
)
from shapematch.figures.traces import MOST_MARKS, coloured_links, dots, line, links, outline, thinned
from shapematch.geometry.contour import Contour
from shapematch.geometry.frames import TangentPlane
from shapematch.geometry.points import Points

if TYPE_CHECKING:
    from shapematch.matching.result import Match

Shape = TypeVar("Shape", bound=Contour | Points)
Stretch = tuple[float, float] | None

MOST_PAIRS = 300  # more lines than this hide the shapes


def match_figure(match: Match, right: Bools | None = None) -> go.Figure:
    """Draw a match. Where the truth is known, `right` says of each pair whether it is right.

    >>> import shapematch as sm
    >>> kite = sm.Contour([(0, 0), (3, 1), (4, 4), (0, 2)])
    >>> match_figure(sm.match(kite, kite)).data[-3].type
    'heatmap'
    """
    return go.Figure(match_drawing(match, right))


def match_drawing(match: Match, right: Bools | None = None, advice: str | None = None) -> Drawing:
    """`match_figure` as the plain dict that a live view draws. `advice` is as for `verdict`."""
    headline = verdict(match, advice, right)
    pairs = pairs_panel(match.source, match.target, match.pairs, right, match=match)
    if match.L is None:
        return compose([pairs, overlay_panel(match, width=1.2)], height=350, headline=headline)
    caption = "dark: alike; dots: the pairs"
    matrix = matrix_panel("Local matrix L", match.L, match.pairs, caption, right=right, gamma=0.4)
    return compose([pairs, [overlay_panel(match, width=0.86), matrix]], height=480, headline=headline)


def verdict(match: Match, advice: str | None = "", right: Bools | None = None) -> str:
    """One line on what ran and how it went, and below it why it found nothing.

    The match's own advice names arguments that a view may not offer, so `advice` replaces it unless that is None.
    """
    if match.found is False:
        reason = match.reason if advice is None else f"{match.reason.partition('. ')[0].rstrip('.')}. {advice}"
        guess = "is shown" if right is None else "is mostly right" if _mostly(right) else "is wrong"
        lines = "<br>".join(map(escape, textwrap.wrap(reason[:1].upper() + reason[1:], 76)))
        return f"{alarm('No match found.')} The best guess {guess}.<br>{lines}"
    facts = [f"<b>{counted(len(match.pairs), 'pair')}</b> by {escape(match.method)}", f"distance {match.distance:.3f}"]
    facts += [f"confidence {match.confidence.mean():.2f}"] if len(match.pairs) else []
    facts += [alarm("mostly wrong")] * (right is not None and not _mostly(right))
    facts += ["mirrored"] * match.mirrored + ["optimality not proved"] * (match.proved is False)
    return "  ·  ".join(facts)


def tally(right: Bools) -> str:
    """How many pairs are right, with the key to the wrong ones."""
    return f"{np.sum(right)} of {len(right)} right" + f" ({coloured('✕', WRONG)} is wrong)" * (not np.all(right))


def pairs_panel(
    source: Contour | Points,
    target: Contour | Points,
    pairs: Ints,
    right: Bools | None = None,
    *,
    match: Match | None = None,
    title: str = "Pairs",
    caption: str | None = None,
    over: tuple[Trace, ...] = (),
    width: float = 2.0,
) -> Panel:
    """Both shapes `side_by_side`, with a line for each pair, coloured along the source.

    The dots at the ends of the pairs are named "pairs", and their customdata is the row of `pairs`. A `match`
    adds its stretches and confidence.
    """
    left, beside = side_by_side(source, target)
    stretches = _stretches(match) if match else (None, None)
    wrong = np.zeros(len(pairs), dtype=bool) if right is None else ~np.asarray(right, dtype=bool)
    shown = thinned(len(pairs), MOST_PAIRS)
    i, j = pairs[shown].T
    starts, ends, along, bad = left.points[i], beside.points[j], _along(left)[i], wrong[shown]
    both = np.vstack([starts, ends])
    hover = [f"{_label(source, a, 'source')} ↔ {_label(target, b, 'target')}" for a, b in zip(i, j, strict=True)]
    if match:
        hover = [f"{text}<br>confidence {c:.2f}" for text, c in zip(hover, match.confidence[shown], strict=True)]
    size = 8 if len(shown) <= 60 else 6 if len(shown) <= 150 else 4
    ends_of_pairs: Trace = {"hover": hover * 2, "name": "pairs", "customdata": np.tile(shown, 2)}
    traces = [
        *coloured_links(starts[~bad], ends[~bad], along[~bad], 0.55 if len(shown) <= 60 else 0.3),
        links(starts[bad], ends[bad], tint(WRONG, 0.45)),
        *shape_traces(left, SOURCE, stretches[0]),
        *shape_traces(beside, TARGET, stretches[1]),
        dots(both, np.tile(along, 2), size, scale=(*ALONG, ALONG[0]), **ends_of_pairs),
        dots(ends[bad], WRONG, size + 1, symbol="x"),
    ]
    if caption is None:
        caption = f"{_name(source, 'source', SOURCE)} → {_name(target, 'target', TARGET)}"
        if right is not None:
            caption += f"  ·  {tally(right)}"
        if len(shown) < len(pairs):
            caption += f"  ·  {len(shown)} drawn"
    return shape_panel(title, [*traces, *over], caption, width=width)


def overlay_panel(match: Match, title: str = "Overlay", width: float = 1.1) -> Panel:
    """The source, moved by the match's transform, on the target. A huge field is cut to the surroundings."""
    source, target = match.source, match.target
    moved = match.transform(source.path if isinstance(source, Contour) else source.points)
    if isinstance(target, Points) and target.spherical:
        moved, target = TangentPlane.around(target.points, conformal=True)(moved), _flat(target)
    caption = f"after the {match.settings.model} fit"
    if isinstance(target, Points) and len(target) > MOST_MARKS:
        centre = moved.mean(axis=0)
        near = np.abs(target.points - centre).max(axis=1) <= 1.5 * np.abs(moved - centre).max()
        if near.any() and not near.all():
            target, caption = Points(target.points[near]), f"{caption}, close up"
    moved = moved[thinned(len(moved))]
    if isinstance(source, Contour):
        fill = {"fill": "toself" if source.closed else "none", "fillcolor": tint(SOURCE, 0.1)}
        on_top = line(moved, SOURCE, 2 if source.closed else 3, **fill)
    else:
        on_top = dots(moved, SOURCE, 1.8 * _dot_size(len(moved)), symbol="circle-open")
    traces = [*shape_traces(target, TARGET, _stretches(match)[1]), on_top]
    return shape_panel(title, traces, caption, y_down=_y_down(match.target, source), width=width)


def shape_traces(shape: Contour | Points, colour: str, stretch: Stretch = None) -> list[Trace]:
    """A shape of either kind. The `stretch` of a contour is drawn boldly."""
    if isinstance(shape, Points):
        # Rows are often sorted, and an even stride through a grid would draw stripes.
        rows = np.sort(np.random.default_rng(0).choice(len(shape), min(len(shape), MOST_MARKS), replace=False))
        return [dots(shape.points[rows], tint(colour, 0.75), _dot_size(len(rows)))]
    if stretch is None or stretch[0] == stretch[1]:
        return [outline(shape, colour)]
    return [outline(shape, colour, 1), outline(shape.part(*stretch), colour, 4)]


def upright(shape: Shape, x: float = 0.0, beside: Contour | Points | None = None) -> Shape:
    """The shape the right way up, in a box of side 1 centred on (x, 0). It may share the frame of one `beside` it."""
    y_down, shape = _y_down(shape, beside or shape), _flat(shape)
    low, high = shape.points.min(axis=0), shape.points.max(axis=0)
    points = (shape.points - (low + high) / 2) / ((high - low).max() or 1)
    points[:, 1] *= -1 if y_down else 1
    points[:, 0] += x
    return shape.with_points(points)  # type: ignore[return-value]


def side_by_side(source: Contour | Points, target: Contour | Points) -> tuple[Contour | Points, Contour | Points]:
    """Where `pairs_panel` puts the two shapes."""
    left, right = upright(source, beside=target), upright(target, beside=source)
    gap = 0.16 if isinstance(left, Contour) else 0.45  # with no outlines, only the gap tells the two apart
    return left, upright(target, left.points[:, 0].max() + gap - right.points[:, 0].min(), source)


def _mostly(right: Bools) -> bool:
    return 2 * int(right.sum()) > len(right)


def _y_down(shape: Contour | Points, other: Contour | Points) -> bool | None:
    return other.y_down if shape.y_down is None else shape.y_down


def _flat(shape: Shape) -> Shape:
    if isinstance(shape, Points) and shape.spherical:
        return Points(TangentPlane.around(shape.points, conformal=True)(shape.points))  # type: ignore[return-value]
    return shape


def _stretches(match: Match) -> tuple[Stretch, Stretch]:
    return (
        _after_resampling(match.source_stretch, match.source, match.source_positions),
        _after_resampling(match.target_stretch, match.target, match.target_positions),
    )


def _after_resampling(stretch: Stretch, shape: Contour | Points, given: Floats | None) -> Stretch:
    """A match's stretch is on the caller's contour, which may start elsewhere and run the other way."""
    if stretch is None or given is None or not isinstance(shape, Contour):
        return None
    start, stop = stretch
    inside = (given >= start) & (given <= stop) if start <= stop else (given >= start) | (given <= stop)
    if inside.all():
        return None
    first, last = (np.argmax(inside & ~np.roll(inside, step)) for step in (1, -1))
    return float(shape.positions[first]), float(shape.positions[last])


def _along(shape: Contour | Points) -> Floats:
    """A number from 0 to 1 for each row: its position on a contour, or its bearing from the middle."""
    if isinstance(shape, Contour):
        return shape.positions if shape.closed else shape.positions * (1 - 1 / len(ALONG))
    return np.asarray(np.arctan2(shape.points[:, 1], shape.points[:, 0]) / (2 * np.pi) % 1)


def _dot_size(count: int) -> float:
    return 7 if count <= 60 else 5 if count <= 400 else 3


def _label(shape: Contour | Points, row: int, side: str) -> str:
    ids = shape.ids if isinstance(shape, Points) else None
    return f"{side} {row}" if ids is None else f"{side} {row} ({escape(ids[row])})"


def _name(shape: Contour | Points, otherwise: str, colour: str) -> str:
    return f"{coloured('●', colour)} {shortened(shape.name or otherwise)}"
