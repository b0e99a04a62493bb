"""Outlines and curves from SVG drawings."""

import re
from functools import cache
from io import BytesIO
from typing import Any
from xml.etree import ElementTree

import numpy as np
import svgelements
from PIL import Image, ImageDraw

from shapematch._numeric import Floats
from shapematch.io.images.boundaries import enclosed_area, outer_boundaries
from shapematch.io.images.tracing import numbered
from shapematch.io.options import Options, Shape, check_size

MAX_SVG_BYTES = 10_000_000  # also after every <use> is expanded
CURVE_STEPS = 16  # for each Bézier segment; four times as many for an arc, which may be a whole circle
CANVAS = 2000  # pixels across, for merging pieces that overlap


def read_svg(data: bytes, name: str, options: Options) -> dict[str, Shape]:
    """The outer outlines of what is drawn, in the units of the viewBox, or else the open strokes."""
    check_size(len(data), MAX_SVG_BYTES)
    root = ElementTree.fromstring(data)
    check_size(_expanded_size(root), 2 * MAX_SVG_BYTES)
    page = _use_own_units(root)
    try:
        drawing = svgelements.SVG.parse(BytesIO(ElementTree.tostring(root)), reify=False, on_error="raise")
    except ValueError as error:
        raise ValueError("A path in it is malformed. Save it again from a drawing program.") from error
    pieces = [
        (xy, closed, _prominence(element, xy, page))
        for element in drawing.elements()
        if isinstance(element, svgelements.Shape) and _is_visible(element)
        for xy, closed in _subpaths(element)
    ]
    top = max((prominence for _, _, prominence in pieces), default=0)
    pieces = [piece for piece in pieces if piece[2] == top]
    if not pieces:
        raise ValueError("It draws no path or shape. Convert any text to paths, and save embedded images as PNG.")
    if not all(np.abs(xy).max() < 1e50 for xy, _, _ in pieces):
        raise ValueError("A coordinate in it is not finite. Correct the path or its transform.")
    outlines = [xy for xy, closed, _ in pieces if closed]
    strokes = [xy for xy, closed, _ in pieces if not closed]
    closed = max(map(_extent, outlines), default=0) >= 0.25 * max(map(_extent, strokes), default=0)
    if closed:
        found = numbered(_outermost(outlines), name, options)
    else:
        found = {name: strokes[0]} if len(strokes) == 1 else {str(k): xy for k, xy in enumerate(strokes, 1)}
    return {key: options.shape(xy, key, closed=closed, y_down=True) for key, xy in found.items()}


def _expanded_size(root: ElementTree.Element) -> int:
    """The size with every reference written out, found without writing them."""
    by_id = {f"#{element.get('id')}": element for element in root.iter() if element.get("id")}

    @cache
    def size(element: ElementTree.Element) -> int:
        links = [link for key, link in element.items() if key.endswith("href") and element.tag.endswith("use")]
        parts = [*element, *(by_id[link] for link in links if link in by_id)]
        return 100 + sum(map(len, element.attrib.values())) + sum(map(size, parts))

    try:
        return size(root)
    except RecursionError:
        raise ValueError("Its elements refer to themselves or nest too deeply. Flatten the drawing.") from None


def _use_own_units(root: ElementTree.Element) -> float:
    """Stop the viewBox from being mapped to screen pixels, and return the area of the page."""
    box = re.split(r"[\s,]+", root.get("viewBox", "").strip())
    if len(box) == 4:
        root.attrib.update(viewBox=f"0 0 {box[2]} {box[3]}", width=box[2], height=box[3])
    sides = [
        svgelements.Length(root.get(side, "100%")).value(ppi=96, relative_length=1000) for side in ("width", "height")
    ]
    return float(sides[0] * sides[1])


def _is_painted(colour: Any) -> bool:
    return colour is not None and colour.value is not None and colour.alpha > 0


def _is_visible(element: Any) -> bool:
    return bool(element.values.get("visibility") != "hidden" and element.values.get("opacity") != "0")


def _prominence(element: Any, xy: Floats, page: float) -> int:
    """0 for what is unpainted or is the page itself, 1 for white, and 2 for ink."""
    paints = [paint.hexrgb for paint in (element.fill, element.stroke) if _is_painted(paint)]
    if not paints or (len(xy) <= 5 and enclosed_area(xy) >= 0.95 * page):
        return 0
    return 1 if set(paints) == {"#ffffff"} else 2


def _subpaths(element: Any) -> list[tuple[Floats, bool]]:
    """The vertices of each stroke of the pen, and whether it encloses anything."""
    runs: list[list[Floats]] = []
    shut: set[int] = set()
    for segment in element.segments(transformed=False):
        if isinstance(segment, svgelements.Move):
            runs.append([np.array([tuple(segment.end)])])
            continue
        if not runs or len(runs) - 1 in shut:
            runs.append([np.array([tuple(segment.start or segment.end)])])
        if isinstance(segment, svgelements.Linear):
            runs[-1].append(np.array([tuple(segment.end)]))
        else:
            steps = CURVE_STEPS * (4 if isinstance(segment, svgelements.Arc) else 1)
            runs[-1].append(np.asarray(segment.npoint(np.arange(1, steps + 1) / steps)))
        if isinstance(segment, svgelements.Close):
            shut.add(len(runs) - 1)
    m = element.transform
    # A stroked path that merely inherits the default fill was meant as a line.
    filled = _is_painted(element.fill) and ("fill" in element.values or not _is_painted(element.stroke))
    found = []
    for k, run in enumerate(runs):
        xy = np.concatenate(run) @ np.array([[m.a, m.b], [m.c, m.d]]) + np.array([m.e, m.f])
        if _extent(xy) > 0:
            returns = np.hypot(*(xy[-1] - xy[0])) <= 0.01 * _extent(xy)
            found.append((xy, bool((k in shut or filled or returns) and enclosed_area(xy) > 0)))
    return found


def _extent(xy: Floats) -> float:
    return float(np.ptp(xy, axis=0).max())


def _outermost(outlines: list[Floats]) -> list[Floats]:
    """Without holes and specks. Pieces that overlap or touch are merged on a fine grid."""
    if len(outlines) == 1:
        return outlines
    low = np.min([xy.min(axis=0) for xy in outlines], axis=0)
    pixel = max(float((xy - low).max()) for xy in outlines) / CANVAS
    canvas = Image.new("L", (CANVAS + 1, CANVAS + 1))
    for xy in outlines:
        ImageDraw.Draw(canvas).polygon(((xy - low) / pixel).round().ravel().tolist(), fill=1)
    merged = [low + pixel * xy for xy in outer_boundaries(np.asarray(canvas) - np.float32(0.5))]
    boxes = np.array([[*xy.min(axis=0), *xy.max(axis=0)] for xy in outlines])
    areas = np.array([enclosed_area(xy) for xy in outlines])
    for k, xy in enumerate(merged):
        # Where one path accounts for the whole region, its exact vertices are better than the grid's.
        same_box = np.abs(boxes - [*xy.min(axis=0), *xy.max(axis=0)]).max(axis=1) < 3 * pixel
        best = (areas * same_box).argmax()
        if same_box[best] and enclosed_area(xy) - areas[best] < 0.75 * len(xy) * pixel**2:
            merged[k] = outlines[best]
    return merged
