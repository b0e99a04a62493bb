"""From the user's files to a corrected, downloadable match."""

from collections.abc import Hashable, Mapping
from functools import partial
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
    counted,
    escape,
    shortened,
    tint,
)
from shapematch.figures.traces import dots, lines, links, thinned
from shapematch.geometry.contour import Contour
from shapematch.geometry.transforms import MODELS
from shapematch.io.images.tracing import thumbnail
from shapematch.io.options import Shape
from shapematch.io.reading import IMAGE, SUFFIXES
from shapematch.io.sources import Loader, files_at, load_file, uploaded_files
from shapematch.io.tps import tps_text
from shapematch.io.writing import csv_text
from shapematch.matching.result import Match
from shapematch.solvers.restrictions import Pairs
from shapematch.widgets.choices import wider_advice
from shapematch.widgets.controls import choice, seed_slider, slider, switch
from shapematch.widgets.file_view import FileView, keywords
from shapematch.widgets.script import passing

ACROSS, DOWN = 8, 3  # the most shapes on a page of the gallery
PAGE = ACROSS * DOWN


class OwnData(FileView):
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

    def __init__(self, folder: str | Path = "", **options: Any) -> None:
        self._options = options
        self._pictures: dict[str, tuple[Ints, float] | None] = {}
        self._task: Hashable = None  # what the pins refer to
        self._corrections: dict[Hashable, tuple[Pairs, Pairs]] = {}  # those made for other tasks
        self._remark = ""
        self._forget_clicks()
        self.release = self.action("Release pairs", self._forget_clicks, "Undo the pins and bans of this pair")
        kinds = {"as they come": "", "outlines": "contour", "points": "points"}
        super().__init__(
            folder,
            kind=choice("Read as", kinds, options.pop("kind", ""), "Outlines take a table's rows in order"),
            source=choice("Source", []),
            target=choice("Target", []),
            page=slider("Page", 1, 1, 2, hint="Of the shapes that were read"),
            model=choice("Model", {"default": ""} | {model: model for model in MODELS[::-1]}),
            click=choice("A click", {"pins a pair": "pin", "forbids a pair": "forbid"}),
            seed=seed_slider(),
            reflection=switch("May mirror", True),
            partial=switch("Partial", hint="Each side may hold things that the other lacks"),
            buttons=w.HBox([self.release], layout={"margin": "0 0 0 8px"}),
        )

    def examples(self) -> tuple[dict[str, bytes], str]:
        return example_files(), "example_files"

    def draw(self) -> Drawing:
        if self.read(self._reading_options()):
            self._list_shapes()
        v = self.values
        self._recall_corrections()
        self.match = self._matched(self._pin, self._forbid)
        self.enable(page=len(self.shapes) > PAGE)
        self.release.disabled = not (self._pin or self._forbid or self._chosen)
        self.offer(self._exports())
        how = "a point on each shape" if v.click == "pin" else "one of its ends"
        self.note, self._remark = self._remark or f"To {v.click} a pair, click {how}.", ""
        read = [
            _traced_panel(title, self.shapes[name], colour, self._picture(name))
            for title, name, colour in (("Source", v.source, SOURCE), ("Target", v.target, TARGET))
        ]
        above = [*read, _gallery_panel(self.shapes, v.page, v.source, v.target)]
        below = [_editing_panel(self.match, self._pin, self._forbid, self._chosen), overlay_panel(self.match, width=1)]
        return compose(above, below, height=[185, 290], headline=verdict(self.match, wider_advice(v.partial)))

    def code(self) -> str:
        return f"{self.reading_code(self._reading_options())}\n{self._call(self._pin, self._forbid)}"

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

    def _call(self, pin: Pairs, forbid: Pairs) -> str:
        v = self.values
        chosen = {"model": v.model, "partial": v.partial, "pin": list(pin), "forbid": list(forbid)}
        mirror = {} if v.reflection else {"reflection": False}
        arguments = {name: value for name, value in chosen.items() if value} | mirror | {"seed": v.seed}
        return f"m = sm.match(shapes[{v.source!r}], shapes[{v.target!r}]{keywords(arguments)})"

    def _matched(self, pin: Pairs, forbid: Pairs) -> Any:
        return self.computed(passing(shapes=self.shapes) + self._call(pin, forbid)).m

    def _forget_clicks(self) -> None:
        self._pin, self._forbid, self._chosen = (), (), None

    def _recall_corrections(self) -> None:
        """Pins are rows, so they belong to two shapes' very coordinates, and to whole or partial matching."""
        v = self.values
        pair = tuple(
            (name, repr(self.shapes[name]), hash(self.shapes[name].points.tobytes())) for name in (v.source, v.target)
        )
        if self._task != (pair, v.partial):
            self._corrections[self._task], self._task = (self._pin, self._forbid), (pair, v.partial)
            self._forget_clicks()
            self._pin, self._forbid = self._corrections.get(self._task, ((), ()))
            if any(self._corrections.get((pair, not v.partial), ())):
                self._remark = f"Your pins with Partial {'off' if v.partial else 'on'} are kept for when you go back."

    def _reading_options(self) -> dict[str, Any]:
        return self._options | ({"kind": self.values.kind} if self.values.kind else {})

    def _list_shapes(self) -> None:
        v, shapes, self._pictures = self.values, self.shapes, {}
        names = list(shapes)
        source = v.source if v.source in shapes else names[0]
        target = v.target if v.target in shapes and v.target != source else names[min(1, len(names) - 1)]
        for side, name in (("source", source), ("target", target)):
            self.controls[side].options = names
            self.controls[side].value = name
        self.controls["page"].max = -(-len(names) // PAGE)

    def _files(self) -> dict[str, Loader]:
        if not (folder := self.values.folder.strip()):
            return uploaded_files(self._uploads or example_files())
        place = Path(folder).expanduser()
        many = place.is_dir() or place.suffix.lower() == ".zip"
        return files_at(place) if many else {place.name: partial(load_file, place)}

    def _picture(self, name: str) -> tuple[Ints, float] | None:
        """The image that a shape was traced from, if it was."""
        if name not in self._pictures:
            self._pictures[name] = None
            for path, load in self._files().items():
                file = PurePosixPath(path)
                own = {path, path.removesuffix(file.suffix)} & {name, name.rpartition("/")[0]}
                if own and SUFFIXES.get(file.suffix.lower()) is IMAGE and "/page " not in name:
                    self._pictures[name] = thumbnail(load(), 160)
        return self._pictures[name]

    def _exports(self) -> dict[str, str]:
        m = self.match
        files = {"pairs.csv": csv_text(m.to_frame())}
        if len(m.pairs) and m.source.points.shape[1] <= 3:
            sides = [shape.points[rows] for shape, rows in zip((m.source, m.target), m.pairs.T, strict=True)]
            files["pairs.tps"] = tps_text(sides, [" ".join(str(shape.name).split()) for shape in (m.source, m.target)])
        return files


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
    count = counted(len(shapes), "shape")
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
