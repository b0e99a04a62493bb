"""Outlines and curves from SVG drawings: `_Drawing` lists what is painted, and `_merged` finds what that encloses."""

import re
from functools import cache
from typing import Any
from xml.etree.ElementTree import Element, fromstring, tostring

import numpy as np
import scipy
import shapely
import svgelements as svg
from bs4 import BeautifulSoup
from shapely.affinity import affine_transform

from shapematch._numeric import Floats
from shapematch.geometry.coordinates import signed_area
from shapematch.io.images.boundaries import numbered
from shapematch.io.options import Options, check_size

Mark = tuple[Any, float]  # a shapely geometry, and the lightness of its darkest paint, from 0 to 1
Style = dict[str, Any]  # what an element takes over from those round it, with the size of their "viewport"

MAX_SVG_BYTES = 10_000_000  # and twice that with every reference written out
CURVE_STEPS = 16  # for each Bézier segment; four times as many for an arc, which may be a whole circle
MEETS = 0.01  # of their extent: ends this near are joined
_INHERITED = ("fill", "stroke", "fill-opacity", "stroke-opacity", "color", "visibility")
_UNREAD = ("marker", "marker-start", "marker-mid", "marker-end", "transform-origin")
_ZERO = re.compile(r"[0.]+%?")
WHITE, UNPAINTED = 0.999, np.inf


def read_svg(data: bytes, name: str, options: Options) -> None:
    """The outer outlines of what is drawn, and the open strokes outside them, in the units of the viewBox."""
    check_size(len(data), MAX_SVG_BYTES)
    drawing = _Drawing(root := fromstring(data), options)
    x, y, width, height = _view_box(root) or (0, 0, *_frame(root.attrib, [1e9, 1e9])[2:])
    page, root.tag = shapely.box(x, y, x + width, y + height), "g"
    ink, white, unseen = list[Any](), list[Any](), list[Any]()
    for geometry, lightness in drawing.marks(root, {"viewport": [width, height]}):
        for piece in shapely.get_parts(shapely.get_parts(geometry)):
            is_page = piece.area >= 0.95 * page.area and len(shapely.get_coordinates(piece)) <= 5
            if piece.length and page.intersects(piece.envelope):
                (unseen if is_page or lightness == UNPAINTED else white if lightness > WHITE else ink).append(piece)
    if not (pieces := ink or white or unseen):
        raise ValueError("It shows no path or shape. Convert any text to paths, and save embedded images as PNG.")
    lines = _merged(pieces, options)
    # An open stroke counts for as much as a triangle of its extent.
    sized = [xy if closed else xy[0] + _extent(xy) * np.eye(3, 2) for xy, closed in lines]
    for key, k in numbered(dict(enumerate(sized)), name, options).items():
        (xy, closed), line = lines[k], shapely.LineString(lines[k][0])
        options.add(key, xy, closed, y_down=True)
        if not page.buffer(slack := 2 * MEETS * _extent(xy)).covers(line):
            options.doubt(key, "It runs off the page, and is read whole.")
        if ink and any(line.crosses(piece.buffer(-slack)) for piece in filter(line.intersects, white)):
            options.doubt(key, "A white piece lies across its outline, and is ignored.")
        if abs(signed_area(xy)) > 0.9 * line.envelope.area and any(map(line.envelope.buffer(-slack).covers, pieces)):
            options.doubt(key, "It may be a frame or a background: it is a rectangle round other pieces.")


class _Drawing:
    """The elements, without their namespaces, and with style sheets and `style` turned into plain attributes."""

    def __init__(self, root: Element, options: Options) -> None:
        elements = {str(k): element for k, element in enumerate(root.iter())}
        for place, element in elements.items():
            element.tag = element.tag.rpartition("}")[2]
            element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()} | {"place": place}
        sheet = " ".join(element.text or "" for element in root.iter("style"))
        sheet = re.sub(r"(?s)/\*.*?(\*/|$)|@[^{;]*+(;|\{([^{}]|\{[^{}]*+\})*+\})", "", sheet)  # comments and @ rules
        blocks = re.findall(r"(?<![^}])([^{}]++)\{([^{}]*)\}", sheet)
        rules = [(each, body) for selectors, body in blocks for each in selectors.split(",") if ":" not in each]
        rules.sort(key=lambda rule: (rule[0].count("#"), rule[0].count("."), len(rule[0].split())))
        soup = BeautifulSoup(tostring(root) if rules else "", "html.parser")
        styles = [(elements[str(tag["place"])], body) for selector, body in rules for tag in soup.select(selector)]
        for element, body in styles + [(element, element.get("style", "")) for element in elements.values()]:
            element.attrib.update(re.findall(r"(?<![\w-])([\w-]++)\s*:\s*+([^;!]*[^;!\s])", body))
        self.options, self.by_id = options, {f"#{each.get('id')}": each for each in reversed(elements.values())}

        @cache
        def written_out(element: Element) -> int:
            links = [self.linked(element, key) for key in ("href", "clip-path", "mask") if element.tag != "a"]
            parts = [*element, *(link for link in links if link is not None)]
            return 100 + sum(map(len, element.attrib.values())) + sum(map(written_out, parts))

        try:
            check_size(written_out(root), 2 * MAX_SVG_BYTES)
        except RecursionError:
            raise ValueError("Its elements refer to themselves or nest too deeply. Flatten the drawing.") from None

    def linked(self, element: Element, key: str) -> Element | None:
        return self.by_id.get(element.get(key, "").removeprefix("url(").strip("'\") "))

    def marks(self, element: Element, style: Style, size: Style | None = None) -> list[Mark]:
        """What an element paints, in the units of its parent. `size` comes from the <use> that calls for it."""
        tag, own, marks = element.tag, element.attrib, []
        if own.get("display") == "none" or _ZERO.fullmatch(own.get("opacity", "1")):
            return []
        style = style | {key: own[key] for key in _INHERITED if own.get(key, "inherit") != "inherit"}
        if tag in ("text", "image") or any(own[key] != "none" for key in own.keys() & _UNREAD):
            self.options.doubts[""] = "Text, images, markers and transform-origin are not read, and it has some."
        if tag in ("path", "rect", "circle", "ellipse", "line", "polyline", "polygon"):
            marks = _painted(element, style)
        elif tag == "use" and (used := self.linked(element, "href")) is not None:
            marks = self.marks(used, style, {key: own[key] for key in ("width", "height") if key in own})
            marks = _moved(marks, "translate({} {})".format(*_frame(own, style["viewport"])))
        elif tag == "svg" or (tag == "symbol" and size is not None):
            x, y, width, height = frame = _frame(own | (size or {}), style["viewport"])
            box = _view_box(element) or [0, 0, width, height]
            marks = [mark for child in element for mark in self.marks(child, style | {"viewport": box[2:]})]
            marks = _moved(marks, svg.Viewbox.viewbox_transform(*frame, *box, own.get("preserveAspectRatio")))
            marks = marks if own.get("overflow") == "visible" else _cut(marks, shapely.box(x, y, x + width, y + height))
        elif tag in ("g", "a", "switch"):
            usable = [child for child in element if "requiredExtensions" not in child.attrib]
            marks = [mark for child in usable[: 1 if tag == "switch" else None] for mark in self.marks(child, style)]
        for key in ("clip-path", "mask"):
            if marks and own.get(key, "none") != "none":
                marks = self.clipped(marks, self.linked(element, key), {"viewport": style["viewport"]})
        return _moved(marks, own.get("transform", ""))

    def clipped(self, marks: list[Mark], source: Element | None, style: Style) -> list[Mark]:
        """Cut by a clipping path, or by a mask of light colours, which acts in the same way."""
        if source is not None and "objectBoundingBox" not in source.attrib.values():
            (group := Element("g", source.attrib)).extend(source)
            cover = self.marks(group, style)
            if cover and (source.tag == "clipPath" or all(0.5 < lightness < UNPAINTED for _, lightness in cover)):
                return _cut(marks, shapely.union_all([shapely.make_valid(geometry) for geometry, _ in cover]))
        self.options.doubts[""] = "A mask or clipping path in it cannot be applied, and may hide a part."
        return marks


def _view_box(element: Element) -> list[float]:
    return [float(number) for number in element.get("viewBox", "").replace(",", " ").split()]


def _frame(given: Style, viewport: list[float]) -> list[float]:
    sides = given.get("x", "0"), given.get("y", "0"), given.get("width", "100%"), given.get("height", "100%")
    return [svg.Length(side).value(96, viewport[k % 2], font_size=16) for k, side in enumerate(sides)]


def _moved(marks: list[Mark], transform: str) -> list[Mark]:
    m = svg.Matrix(transform)
    return [(affine_transform(g, (m.a, m.c, m.b, m.d, m.e, m.f)) if transform else g, paint) for g, paint in marks]


def _cut(marks: list[Mark], region: Any) -> list[Mark]:
    """What is not cut keeps its vertices as they were drawn."""
    return [(g if region.covers(g.convex_hull) else shapely.make_valid(g) & region, paint) for g, paint in marks]


def _lightness(style: Style, part: str, default: str) -> float:
    colour = svg.Color(style.get(part, default).replace("currentColor", style.get("color", "black")))
    return colour.luma if colour.alpha and not _ZERO.fullmatch(style.get(f"{part}-opacity", "1")) else UNPAINTED


def _painted(element: Element, style: Style) -> list[Mark]:
    """The rings and the open strokes of a path or a basic shape."""
    if style.get("visibility") in ("hidden", "collapse") or element.get("d") == "none":
        return []
    fill, stroke = _lightness(style, "fill", "black"), _lightness(style, "stroke", "none")
    filled, rings, strokes = fill != UNPAINTED, [], []
    kind = svg.SimpleLine if element.tag == "line" else getattr(svg, element.tag.title())
    try:
        shape = kind({key: value for key, value in element.items() if key not in (*_INHERITED, "transform")})
    except ValueError as error:
        raise ValueError("A path in it is malformed. Save it again from a drawing program.") from error
    shape.render(ppi=96, width=style["viewport"][0], height=style["viewport"][1])
    for run in svg.Path(*shape.segments(transformed=False)).as_subpaths():
        xy = np.concatenate(list(map(_vertices, run)))
        if (filled or np.hypot(*(xy[-1] - xy[0])) <= MEETS * _extent(xy)) and signed_area(xy):
            rings.append(shapely.Polygon(xy))
        elif _extent(xy) > 0 and (stroke != UNPAINTED or not filled):
            strokes.append(xy)
    return [(g, min(fill, stroke)) for g in (shapely.MultiPolygon(rings), shapely.MultiLineString(strokes)) if g]


def _vertices(segment: Any) -> Floats:
    if isinstance(segment, svg.Move | svg.Linear):
        return np.array([tuple(segment.end)])
    steps = CURVE_STEPS * (4 if isinstance(segment, svg.Arc) else 1)
    return np.asarray(segment.npoint(np.arange(1, steps + 1) / steps))


def _extent(xy: Floats) -> float:
    return float(np.ptp(xy, axis=0).max())


def _merged(pieces: list[Any], options: Options) -> list[tuple[Floats, bool]]:
    """The outermost outlines that the pieces enclose, then the open strokes that touch none, joined end to end."""
    rings = [piece.exterior for piece in pieces if piece.geom_type == "Polygon"]
    strokes = [shapely.get_coordinates(piece) for piece in pieces if piece.geom_type != "Polygon"]
    if len(pieces) == 1:
        return [(shapely.get_coordinates(rings or pieces), bool(rings))]
    reach = MEETS * _extent(shapely.get_coordinates(pieces))
    ends = np.reshape([xy[[0, -1]] for xy in strokes], (-1, 2))
    met = ends[list(map(min, scipy.spatial.KDTree(ends).query_ball_point(ends, reach / 2)))].reshape(-1, 2, 2)
    lines = [shapely.LineString([first, *xy[1:-1], last]) for xy, (first, last) in zip(strokes, met, strict=True)]
    edges = shapely.union_all([*rings, *(face.boundary for face in shapely.polygonize(lines).geoms)])
    faces = shapely.polygonize(shapely.get_parts(edges))
    # Pieces that all but touch are one object.
    region = shapely.union_all(shapely.get_parts(faces)).buffer(reach / 40, join_style="mitre")
    outlines = [part.exterior for part in shapely.get_parts(region.buffer(-reach / 40, join_style="mitre")) if part]
    curves = shapely.get_parts(shapely.line_merge(shapely.MultiLineString([line for line in lines if line.length])))
    touching = shapely.dwithin(curves, region, reach)
    if touching.any() and not shapely.covers(region.buffer(3 * reach), curves[touching]).all():
        options.doubt("", "A stroke sticks out of an outline, and is no part of it. Convert strokes to paths.")
    lines = [*sorted(outlines, key=lambda ring: ring.bounds[1]), *curves[~touching]]
    return [(shapely.get_coordinates(line), k < len(outlines)) for k, line in enumerate(lines)]
