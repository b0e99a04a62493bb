"""From the user's files to a corrected, downloadable match."""

from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import ipywidgets as w
import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.experiments.example_files import example_files
from shapematch.figures.match import (
    MOST_PAIRS,
    overlay_panel,
    pairs_panel,
    shape_traces,
    side_by_side,
    upright,
    verdict,
)
from shapematch.figures.panels import shape_panel
from shapematch.figures.style import (
    INK,
    MUTED,
    SOURCE,
    TARGET,
    WRONG,
    Drawing,
    Panel,
    Trace,
    compose,
    escape,
    shortened,
    tint,
)
from shapematch.figures.traces import dots, lines, links, thinned
from shapematch.geometry.contour import Contour
from shapematch.geometry.transforms import MODELS
from shapematch.io.images.tracing import thumbnail
from shapematch.io.options import Options, Shape
from shapematch.io.reading import IMAGE, SUFFIXES, read_files
from shapematch.io.sources import Loader, files_at, uploaded_files
from shapematch.io.tables.writing import csv_text
from shapematch.io.tps import tps_text
from shapematch.matching.dispatch import match
from shapematch.matching.result import Match
from shapematch.solvers.restrictions import Pairs
from shapematch.widgets.controls import choice, look, seed_slider, slider, switch
from shapematch.widgets.view import View

ACROSS, DOWN = 8, 3  # the most shapes on a page of the gallery
PAGE = ACROSS * DOWN


class OwnData(View):
    """Upload files or name a folder, check the outlines, match two, correct pairs by clicking, and download.

    `shapes` holds what was read, and `match` the match that is shown. Keywords are those of `read`.

    >>> view = OwnData().set(source="leaf-1", target="leaf-2")
    >>> len(view.shapes), view.match.target.name
    (8, 'leaf-2')
    """

    match: Match
    _pin: Pairs
    _forbid: Pairs
    _chosen: tuple[int, int] | None  # the side and row of a first click, which awaits its partner
    _last: tuple[dict[str, Any], Match] | None

    def __init__(self, folder: str | Path = "", **options: Any) -> None:
        self.shapes: dict[str, Shape] = {}
        self._options = options
        self._uploads: dict[str, bytes] = {}
        self._files: dict[str, Loader] = {}
        self._pictures: dict[str, tuple[Ints, float] | None] = {}
        self._problems: list[str] = []
        self._origin: object = None  # what `shapes` was read from
        self._task: object = None  # what the pins refer to
        self._remark = ""
        self._forget_clicks()
        upload = w.FileUpload(multiple=True, description="Upload", layout={"width": "auto", "flex": "1"})
        release = w.Button(description="Release pairs", layout={"width": "auto", "flex": "1"})
        self.upload, self.release, self._downloads = upload, release, w.HTML(layout={"margin": "0 0 0 12px"})
        kinds = {"as they come": "", "outlines": "contour", "points": "points"}
        super().__init__(
            buttons=w.HBox([upload, release], layout={"margin": "0 0 0 8px"}),
            folder=w.Text(str(folder), placeholder="a folder or zip", continuous_update=False, **look("Folder")),
            kind=choice("Read as", kinds, options.pop("kind", ""), "Outlines take a table's rows in order"),
            source=choice("Source", []),
            target=choice("Target", []),
            page=slider("Page", 1, 1, 2, hint="Of the shapes that were read"),
            model=choice("Model", {"default": ""} | {model: model for model in MODELS[::-1]}),
            click=choice("A click", {"pins a pair": "pin", "forbids a pair": "forbid"}),
            seed=seed_slider(),
            reflection=switch("May mirror", True),
            partial=switch("Partial", hint="Each side may hold things that the other lacks"),
            downloads=w.HBox([self._downloads]),
        )
        upload.observe(self._uploaded, "value")
        release.on_click(self._released)

    def draw(self) -> Drawing:
        self._downloads.value = ""
        self._read()
        v = self.values
        if self._task != (task := (self._origin, v.source, v.target, v.partial)):
            self._task = task
            self._forget_clicks()
        self.match = self._matched(self._pin, self._forbid)
        self.enable(page=len(self.shapes) > PAGE)
        self.release.disabled = not (self._pin or self._forbid or self._chosen)
        self._downloads.value = self._links()
        hint = {
            "pin": "To pin a pair, click a point on each shape.",
            "forbid": "To forbid a pair, click one of its ends.",
        }
        more = [f"And {len(self._problems) - 3} more, which sm.read_all lists."] * (len(self._problems) > 3)
        self.note = "  ·  ".join([self._remark or hint[v.click], *self._problems[:3], *more])
        self._remark = ""
        read = [
            _traced_panel(title, self.shapes[name], colour, self._picture(name))
            for title, name, colour in (("Source", v.source, SOURCE), ("Target", v.target, TARGET))
        ]
        return compose(
            [*read, _gallery_panel(self.shapes, v.page, v.source, v.target)],
            [
                _editing_panel(self.match, self._pin, self._forbid, self._chosen),
                overlay_panel(self.match, width=1),
            ],
            height=[185, 290],
            headline=verdict(self.match),
        )

    def code(self) -> str:
        v = self.values
        options = _keywords(self._options | ({"kind": v.kind} if v.kind else {}))
        if v.folder.strip():
            reading = f"shapes = sm.read_all({v.folder.strip()!r}{options})"
        elif self._uploads:
            reading = f"shapes = sm.read_all('uploads'{options})  # a folder of the uploaded files, unzipped"
        else:
            reading = "from shapematch.experiments.example_files import example_folder\n"
            reading += f"shapes = sm.read_all(example_folder(){options})"
        arguments = _keywords(self._arguments(self._pin, self._forbid))
        return f"{reading}\nm = sm.match(shapes[{v.source!r}], shapes[{v.target!r}]{arguments})"

    def clicked(self, trace: Trace, index: Any) -> None:
        datum = trace["customdata"][index]
        if trace["name"] == "gallery":
            self.controls["target"].value = datum
            return
        if trace["name"] == "pairs":
            side = int(index >= len(trace["customdata"]) // 2)
            datum = side, int(self.match.pairs[datum, side])
        side, row = datum
        if self.values.click == "forbid":
            self._chosen = None
            banned = tuple((i, j) for i, j in self.match.pairs.tolist() if (i, j)[side] == row)
            self._try(tuple(pair for pair in self._pin if pair not in banned), self._forbid + banned)
        elif self._chosen and self._chosen[0] != side:
            i, j = (self._chosen[1], row) if side else (row, self._chosen[1])
            self._chosen = None
            others = tuple(pair for pair in self._pin if pair[0] != i and pair[1] != j)
            self._try((*others, (i, j)), tuple(pair for pair in self._forbid if pair != (i, j)))
        elif any(pair[side] == row for pair in self._pin):
            self._pin = tuple(pair for pair in self._pin if pair[side] != row)
        else:
            self._chosen = None if self._chosen == (side, row) else (side, row)

    def _try(self, pin: Pairs, forbid: Pairs) -> None:
        """Keep a correction only if some match can obey it."""
        try:
            self._matched(pin, forbid)
        except ValueError as error:
            self._remark = f"That click was undone. {error}"
        else:
            self._pin, self._forbid = pin, forbid

    def _arguments(self, pin: Pairs, forbid: Pairs) -> dict[str, Any]:
        v = self.values
        chosen = {"model": v.model, "partial": v.partial, "pin": list(pin), "forbid": list(forbid)}
        mirror = {} if v.reflection else {"reflection": False}
        return {name: value for name, value in chosen.items() if value} | mirror | {"seed": v.seed}

    def _matched(self, pin: Pairs, forbid: Pairs) -> Match:
        """The last match is kept, since most clicks and page turns leave it as it is."""
        v, arguments = self.values, self._arguments(pin, forbid)
        if self._last is None or self._last[0] != arguments:
            self._last = arguments, match(self.shapes[v.source], self.shapes[v.target], **arguments)
        return self._last[1]

    def _forget_clicks(self) -> None:
        self._pin = self._forbid = ()
        self._chosen = self._last = None

    def _released(self, button: w.Button) -> None:
        with self.changing():
            self._forget_clicks()

    def _uploaded(self, change: Any) -> None:
        with self.changing():
            batch = {file.name: bytes(file.content) for file in change.new}
            uploaded_files(batch)  # a damaged zip is refused before it joins the rest
            self._uploads |= batch
            self.controls["folder"].value, self._origin, self._task = "", None, None

    def _read(self) -> None:
        v = self.values
        if self._origin == (origin := (v.folder.strip(), v.kind)):
            return
        self._origin = None
        if v.folder.strip():
            files = files_at(Path(v.folder.strip()).expanduser())
        else:
            files = uploaded_files(self._uploads or example_files())
        shapes, problems = read_files(files, Options(v.kind or None, **self._options))
        if not shapes:
            raise ValueError(" ".join(["No shape could be read.", *problems[:3]]))
        self.shapes, self._problems, self._files, self._pictures = shapes, problems, files, {}
        names = list(shapes)
        source = v.source if v.source in shapes else names[0]
        target = v.target if v.target in shapes and v.target != source else names[min(1, len(names) - 1)]
        for side, name in (("source", source), ("target", target)):
            self.controls[side].options = names
            self.controls[side].value = name
        self.controls["page"].max = -(-len(names) // PAGE)
        self._origin = origin

    def _picture(self, name: str) -> tuple[Ints, float] | None:
        """The image that a shape was traced from, if it was."""
        if name not in self._pictures:
            self._pictures[name] = None
            for path, load in self._files.items():
                file = PurePosixPath(path)
                own = {path, path.removesuffix(file.suffix)} & {name, name.rpartition("/")[0]}
                if own and SUFFIXES.get(file.suffix.lower()) is IMAGE and "/page " not in name:
                    self._pictures[name] = thumbnail(load(), 160)
        return self._pictures[name]

    def _links(self) -> str:
        m = self.match
        files = {"pairs.csv": csv_text(m.to_frame())}
        if len(m.pairs) and m.source.points.shape[1] <= 3:
            sides = [shape.points[rows] for shape, rows in zip((m.source, m.target), m.pairs.T, strict=True)]
            files["pairs.tps"] = tps_text(sides, [" ".join(str(shape.name).split()) for shape in (m.source, m.target)])
        links = [
            f'<a download="{escape(name)}" style="color:{SOURCE};text-decoration:underline" '
            f'href="data:text/plain;base64,{b64encode(text.encode()).decode()}">{escape(name)}</a>'
            for name, text in files.items()
        ]
        return f"Download {' · '.join(links)}"


def _keywords(arguments: dict[str, Any]) -> str:
    return "".join(f", {name}={value!r}" for name, value in arguments.items())


def _traced_panel(title: str, shape: Shape, colour: str, picture: tuple[Ints, float] | None) -> Panel:
    """A shape in its own coordinates, over the picture that it was traced from."""
    traces = shape_traces(shape, colour)
    if shape.points.shape[1] == 2:
        # Hidden when there is no picture, since a frame with the same traces is repainted in one go.
        grey, step = picture or (np.zeros((1, 1), np.uint8), 1)
        grid = {"x0": (step - 1) / 2, "dx": step, "y0": (step - 1) / 2, "dy": step}
        look = {"colorscale": [[0, "#555"], [1, "white"]], "showscale": False, "hoverinfo": "skip"}
        traces.insert(0, {"type": "heatmap", "z": grey, "visible": picture is not None, **grid, **look})
    return shape_panel(title, traces, shortened(shape.name), y_down=shape.y_down)


def _gallery_panel(shapes: Mapping[str, Shape], page: int, source: str, target: str) -> Panel:
    """One page of small shapes. The trace named "gallery" has their names as customdata."""
    names = list(shapes)[(page - 1) * PAGE : page * PAGE]
    across = min(ACROSS, int(np.ceil(np.sqrt(3 * len(names)))))
    cells = np.array([(k % across, -(k // across)) for k in range(len(names))]) * 1.25
    paths: dict[str, list[Floats]] = {MUTED: [], SOURCE: [], TARGET: []}
    marks: dict[str, list[Floats]] = {MUTED: [], SOURCE: [], TARGET: []}
    for name, cell in zip(names, cells, strict=True):
        small, colour = upright(shapes[name]), {target: TARGET, source: SOURCE}.get(name, MUTED)
        if isinstance(small, Contour):
            paths[colour].append(small.path[thinned(len(small.path), 200)] + cell)
        else:
            marks[colour].append(small.points[thinned(len(small), 80), :2] + cell)
    traces = [lines(parts, colour, 1.5) for colour, parts in paths.items()]
    traces += [dots(np.vstack([cells[:0], *parts]), colour, 3) for colour, parts in marks.items()]
    hover = [escape(name) for name in names]
    traces.append(dots(cells, tint(INK, 0), 20, hover=hover, name="gallery", customdata=names))
    count = f"{len(shapes):,} shape{'s' * (len(shapes) > 1)}"
    return shape_panel("What was read", traces, f"{count}; click one to make it the target", width=2)


def _editing_panel(match: Match, pin: Pairs, forbid: Pairs, chosen: tuple[int, int] | None) -> Panel:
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
