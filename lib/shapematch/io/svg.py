"""Outlines and curves from SVG drawings."""

import re
from functools import cache
from io import BytesIO
from typing import Any
from xml.etree import ElementTree

import numpy as np
import shapely
import svgelements
from scipy.spatial import KDTree

from shapematch._numeric import Floats
from shapematch.io.images.boundaries import enclosed_area, numbered
from shapematch.io.options import Options, Shape, check_size

MAX_SVG_BYTES = 10_000_000  # also after every <use> is expanded
CURVE_STEPS = 16  # for each Bézier segment; four times as many for an arc, which may be a whole circle
MEETS = 0.01  # of their extent: ends this near are joined


def read_svg(data: bytes, name: str, options: Options) -> dict[str, Shape]:
    """The outer outlines of what is drawn, and the open strokes outside them, in the units of the viewBox."""
    check_size(len(data), MAX_SVG_BYTES)
    root = ElementTree.fromstring(data)
    check_size(_expanded_size(root), 2 * MAX_SVG_BYTES)
    page = _use_own_units(root)
    _prepare(root, options)
    try:
        drawing = svgelements.SVG.parse(BytesIO(ElementTree.tostring(root)), reify=False, on_error="raise")
    except ValueError as error:
        raise ValueError("A path in it is malformed. Save it again from a drawing program.") from error
    pieces = [
        (xy, closed, _prominence(element, xy, page))
        for element in drawing.elements()
        if isinstance(element, svgelements.Shape)
        if element.values.get("visibility") not in ("hidden", "collapse")
        if not re.fullmatch(r"\s*[0.]+%?\s*", element.values.get("opacity", "1"))
        for xy, closed in _subpaths(element)
        if "viewBox" not in root.attrib or not ((xy.max(axis=0) < page[0]) | (xy.min(axis=0) > page[1])).any()
    ]
    if not pieces:
        raise ValueError("It draws no path or shape. Convert any text to paths, and save embedded images as PNG.")
    if not all(np.abs(xy).max() < 1e50 for xy, _, _ in pieces):
        raise ValueError("A coordinate in it is not finite. Correct the path or its transform.")
    top = max(prominence for _, _, prominence in pieces)
    outlines, strokes = _merged(*([xy for xy, *kind in pieces if kind == [closed, top]] for closed in (True, False)))
    # An open stroke counts for as much as a triangle of its extent.
    sized = outlines + [xy[0] + _extent(xy) * np.eye(3, 2) for xy in strokes]
    found = numbered(dict(enumerate(sized)), name, options).items()
    return {key: options.shape((outlines + strokes)[k], key, closed=k < len(outlines), y_down=True) for key, k in found}


def _prepare(root: ElementTree.Element, options: Options) -> None:
    """svgelements would draw what is only defined, fail on an empty path, and miss a style that comes late."""
    first = ElementTree.Element("defs")
    for parent, element in [(each, child) for each in root.iter() for child in each]:
        tag = element.tag.rpartition("}")[2]
        if tag in ("mask", "clipPath") and any(not child.tag.endswith("rect") for child in element):
            options.doubts[""] = "Its masks and clipping paths are not applied."
        if tag in ("style", "symbol", "mask", "marker"):
            parent.remove(element)
            first.append(element)
        elif tag == "path" and element.get("d", "").strip() in ("", "none"):
            element.tag = "g"
    root.insert(0, first)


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


def _use_own_units(root: ElementTree.Element) -> Floats:
    """Stop the viewBox from being mapped to screen pixels, and return the corners of the page."""
    box = re.split(r"[\s,]+", root.get("viewBox", "").strip())
    if len(box) == 4:
        root.attrib.update(viewBox=f"0 0 {box[2]} {box[3]}", width=box[2], height=box[3])
    sides = [svgelements.Length(root.get(k, "100%")).value(ppi=96, relative_length=1000) for k in ("width", "height")]
    return np.array([(0, 0), sides], np.float64) + np.array(box[:2] if len(box) == 4 else 0, np.float64)


def _prominence(element: Any, xy: Floats, page: Floats) -> int:
    """0 for what is unpainted or is the page itself, 1 for white, and 2 for ink."""
    paints = [paint.hexrgb for paint in (element.fill, element.stroke) if getattr(paint, "alpha", 0)]
    if not paints or (len(xy) <= 5 and enclosed_area(xy) >= 0.95 * np.prod(page[1] - page[0])):
        return 0
    return 1 if set(paints) == {"#ffffff"} else 2


def _subpaths(element: Any) -> list[tuple[Floats, bool]]:
    """The vertices of each stroke of the pen, and whether it encloses anything."""
    m = element.transform
    # A stroked path that merely inherits the default fill was meant as a line.
    filled = getattr(element.fill, "alpha", 0) and ("fill" in element.values or not getattr(element.stroke, "alpha", 0))
    found = []
    for run in svgelements.Path(*element.segments(transformed=False)).as_subpaths():
        xy = np.concatenate(list(map(_vertices, run))) @ np.array([[m.a, m.b], [m.c, m.d]]) + np.array([m.e, m.f])
        if _extent(xy) > 0:
            returns = np.hypot(*(xy[-1] - xy[0])) <= MEETS * _extent(xy)
            found.append((xy, bool((filled or returns) and enclosed_area(xy) > 0)))
    return found


def _vertices(segment: Any) -> Floats:
    if isinstance(segment, svgelements.Move | svgelements.Linear):
        return np.array([tuple(segment.end)])
    steps = CURVE_STEPS * (4 if isinstance(segment, svgelements.Arc) else 1)
    return np.asarray(segment.npoint(np.arange(1, steps + 1) / steps))


def _extent(xy: Floats) -> float:
    return float(np.ptp(xy, axis=0).max())


def _merged(rings: list[Floats], strokes: list[Floats]) -> tuple[list[Floats], list[Floats]]:
    """The outermost outlines that the pieces enclose, and the strokes that touch none, joined end to end."""
    if len(rings) + len(strokes) == 1:
        return rings, strokes
    reach = MEETS * _extent(np.concatenate(rings + strokes))
    ends = np.reshape([xy[[0, -1]] for xy in strokes], (-1, 2))
    met = ends[[min(near) for near in KDTree(ends).query_ball_point(ends, reach / 2)]].reshape(-1, 2, 2)
    lines = [shapely.LineString([first, *xy[1:-1], last]) for xy, (first, last) in zip(strokes, met, strict=True)]
    edges = shapely.union_all([*map(shapely.LinearRing, rings), *(p.boundary for p in shapely.polygonize(lines).geoms)])
    faces = shapely.polygonize(shapely.get_parts(edges))
    # Pieces that all but touch are one object.
    region = shapely.union_all(shapely.get_parts(faces)).buffer(reach / 40, join_style="mitre")
    outlines = [part.exterior for part in shapely.get_parts(region.buffer(-reach / 40, join_style="mitre")) if part]
    curves = shapely.get_parts(shapely.line_merge(shapely.MultiLineString([line for line in lines if line.length])))
    apart = [shapely.get_coordinates(curve) for curve in curves if not shapely.dwithin(curve, region, reach)]
    return sorted(map(shapely.get_coordinates, outlines), key=lambda xy: xy[:, 1].min()), apart
