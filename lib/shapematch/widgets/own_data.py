"""From the user's files to a corrected, downloadable match."""

from base64 import b64encode
from pathlib import Path, PurePosixPath
from typing import Any

import ipywidgets as w

from shapematch._numeric import Ints
from shapematch.experiments.example_files import example_files
from shapematch.figures.match import overlay_panel, verdict
from shapematch.figures.own_data import PAGE, editing_panel, gallery_panel, traced_panel
from shapematch.figures.style import SOURCE, TARGET, Drawing, Trace, compose, escape
from shapematch.geometry.transforms import MODELS
from shapematch.io.images import thumbnail
from shapematch.io.options import Options, Shape
from shapematch.io.reading import SUFFIXES, read_files
from shapematch.io.sources import Loader, files_at, uploaded_files
from shapematch.io.writing import csv_text, tps_text
from shapematch.matching.dispatch import match
from shapematch.matching.result import Match
from shapematch.matching.settings import Pairs
from shapematch.widgets.controls import choice, seed_slider, slider, switch
from shapematch.widgets.view import View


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
        self.upload, self.release, self._downloads = upload, release, w.HTML()
        self._downloads.layout.margin = "0 0 0 12px"
        place = w.Text(str(folder), description="Folder", placeholder="a folder or zip", continuous_update=False)
        place.style.description_width, place.layout.width = "84px", "auto"
        kinds = {"as they come": "", "outlines": "contour", "points": "points"}
        super().__init__(
            buttons=w.HBox([upload, release], layout={"margin": "0 0 0 8px"}),
            folder=place,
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
            traced_panel(title, self.shapes[name], colour, self._picture(name))
            for title, name, colour in (("Source", v.source, SOURCE), ("Target", v.target, TARGET))
        ]
        return compose(
            [*read, gallery_panel(self.shapes, v.page, v.source, v.target)],
            [
                editing_panel(self.match, self._pin, self._forbid, self._chosen),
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
                if own and "images" in SUFFIXES.get(file.suffix.lower(), "") and "/page " not in name:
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
