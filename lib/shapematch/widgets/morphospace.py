"""From a folder of specimens to a morphospace, with the suspects first."""

from pathlib import Path
from typing import Any

import ipywidgets as w
import numpy as np

from shapematch.experiments.example_files import example_specimens
from shapematch.figures.morphospace import morphospace_panel, shapes_trace
from shapematch.figures.panels import shape_panel
from shapematch.figures.style import (
    INK,
    MUTED,
    SOURCE,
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
from shapematch.figures.traces import dots, links
from shapematch.io.tps import tps_text
from shapematch.io.writing import csv_text
from shapematch.retrieval.morphometrics.result import Correspondence
from shapematch.widgets.controls import choice, slider
from shapematch.widgets.file_view import FileView, keywords
from shapematch.widgets.script import passing

ACROSS, PAGE = 9, 27


class Specimens(FileView):
    """Check a folder of outlines, turn, mirror or drop specimens, explore their morphospace, and download it.

    Subfolders are the groups. `result` is the correspondence on show. Keywords are those of `read`.

    >>> Specimens().result.suspects
    ['slender/fish-25']
    """

    result: Correspondence

    def __init__(self, folder: str | Path = "", **options: Any) -> None:
        self._options = {"kind": "contour"} | options
        self._adjust: dict[str, tuple[float, bool]] = {}
        self._dropped: list[str] = []
        self.buttons = {
            "Turn": self.action("Turn", self._turn, "Turn the specimen by a quarter, or a curve end for end"),
            "Mirror": self.action("Mirror", self._mirror, "Mirror the specimen left to right"),
            "Drop": self.action("Drop", lambda: self._dropped.append(self.values.specimen), "Leave the specimen out"),
            "Reset": self.action("Reset", self._reset, "Undo every turn, mirror and drop"),
        }
        poses = {"work it out": "", "all as saved": "saved", "each on its own": "free"}
        super().__init__(
            folder,
            pose=choice("Pose", poses, hint="Whether the files share a pose"),
            specimen=choice("Specimen", []),
            actions=w.HBox(list(self.buttons.values()), layout={"margin": "0 0 0 8px"}),
            morph=slider("Morph", 1, 0, 2, 0.05, hint="0 is the mean, 1 the specimen and 2 its caricature"),
            page=slider("Page", 1, 1, 2, hint="Of the gallery"),
        )

    def examples(self) -> tuple[dict[str, bytes], str]:
        return example_specimens(), "example_specimens"

    def draw(self) -> Drawing:
        if self.read(self._options):
            self._adjust = {name: how for name, how in self._adjust.items() if name in self.shapes}
            self._dropped = [name for name in self._dropped if name in self.shapes]
            if len(self._dropped) == len(self.shapes):
                self._reset()
        found = self.computed(passing(shapes=self.shapes) + self._analysis()).c
        if found is not getattr(self, "result", None):
            self._take(found)
        v, result = self.values, self.result
        self.offer(self._exports)
        self.enable(page=len(result.names) > PAGE)
        self.buttons["Drop"].disabled = len(result.names) < 2
        self.buttons["Reset"].disabled = not (self._adjust or self._dropped)
        self.note = "The files are taken to share a pose." if result.upright else "Each is turned by its shape alone."
        self.note += f" Dropped: {', '.join(self._dropped)}." * bool(self._dropped)
        chosen = result.names.index(v.specimen)
        space = morphospace_panel(self._space, (0, 1), width=1.5, chosen=chosen)
        rows = [_gallery_panel(result, v.page, chosen)], [space, _morph_panel(result, chosen, v.morph)]
        return compose(*rows, height=[230, 370])

    def code(self) -> str:
        return f"{self.reading_code(self._options)}\n{self._analysis()}\nc.pca().plot()"

    def _analysis(self) -> str:
        lines = []
        if self._dropped:
            lines.append(f"shapes = {{name: shapes[name] for name in shapes if name not in {self._dropped!r}}}")
        lines.append("labels = [name.rpartition('/')[0] or 'all' for name in shapes]")
        lines.append(f"c = sm.Collection(shapes, labels).correspond(100{keywords(self._arguments())})")
        return "\n".join(lines)

    def clicked(self, trace: Trace, index: Any) -> None:
        self.controls["specimen"].value = self.result.names[trace["customdata"][index]]

    def _arguments(self) -> dict[str, Any]:
        adjust = {name: how for name, how in self._adjust.items() if name not in self._dropped and any(how)}
        upright = {"upright": self.values.pose == "saved"} if self.values.pose else {}
        return upright | ({"adjust": adjust} if adjust else {})

    def _take(self, result: Correspondence) -> None:
        self.result, self._space = result, result.pca()
        self._exports = {"shapes.csv": csv_text(self.result.to_frame()), "shapes.tps": tps_text(self.result)}
        menu, before = self.controls["specimen"], self.values.specimen
        menu.options = [self.result.names[i] for i in _suspects_first(self.result)]
        menu.value = before if before in result.names else menu.options[0]
        self.controls["page"].max = -(-len(result.names) // PAGE)

    def _turn(self) -> None:
        degrees, mirror = self._adjust.get(name := self.values.specimen, (0, False))
        self._adjust[name] = (degrees + (90 if getattr(self.shapes[name], "closed", True) else 180)) % 360, mirror

    def _mirror(self) -> None:
        degrees, mirror = self._adjust.get(name := self.values.specimen, (0, False))
        self._adjust[name] = -degrees % 360, not mirror

    def _reset(self) -> None:
        self._adjust, self._dropped = {}, []


def _suspects_first(result: Correspondence) -> list[int]:
    """The others stay in the order of their files, so that the gallery does not reshuffle at every change."""
    return np.minimum(result.confidence, 0.5).argsort(kind="stable").tolist()  # type: ignore[no-any-return]


def _gallery_panel(result: Correspondence, page: int, chosen: int) -> Panel:
    shown = _suspects_first(result)[(page - 1) * PAGE : page * PAGE]
    shapes = result.aligned[shown] * (1, -1 if result.mean.y_down else 1)
    shapes -= (shapes.min(axis=1, keepdims=True) + shapes.max(axis=1, keepdims=True)) / 2
    cells = np.array([(k % ACROSS, -(k // ACROSS)) for k in range(len(shown))]) * 1.1 * np.ptp(shapes, axis=(0, 1))
    shapes += cells[:, None]
    suspect, picked = result.confidence[shown] < 0.5, np.equal(shown, chosen)
    traces = [
        shapes_trace(list(shapes[which]), result.mean, colour, width)
        for which, colour, width in ((picked, tint(SOURCE, 0.35), 6), (~suspect, MUTED, 1.2), (suspect, WRONG, 1.8))
    ]
    hover = [f"{escape(result.names[i])}<br>confidence {result.confidence[i]:.2f}" for i in shown]
    traces += [dots(shapes[:, 0], INK, 4), dots(cells, tint(INK, 0), 30, hover=hover, name="gallery", customdata=shown)]
    count = len(result.suspects)
    caption = f"{len(result.names):,} specimens, {counted(count, 'suspect')} in red; the dot is the first point"
    return shape_panel("As aligned", traces, caption)


def _morph_panel(result: Correspondence, chosen: int, share: float) -> Panel:
    mean, change = result.mean.points, result.aligned[chosen] - result.mean.points
    traces = [
        dots(np.vstack([mean, mean + 2 * change]), tint(INK, 0), 1),  # keeps the frame still while the shape moves
        links(mean, mean + share * change, tint(SOURCE, 0.35)),
        shapes_trace([mean], result.mean, MUTED, 1.2),
        shapes_trace([mean + share * change], result.mean, SOURCE, 2.5),
    ]
    caption = f"from the mean (grey); confidence {result.confidence[chosen]:.2f}"
    caption += "; mirrored" if result.mirrored[chosen] else ""
    return shape_panel(shortened(result.names[chosen]), traces, caption, y_down=result.mean.y_down)
