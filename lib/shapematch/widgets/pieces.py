"""A live view of pieces coming together."""

from collections.abc import Hashable
from typing import Any

import ipywidgets as w
import numpy as np

from shapematch import datasets
from shapematch.experiments.pieces import misplaced
from shapematch.figures.assembly import group_traces, shelved
from shapematch.figures.panels import shape_panel
from shapematch.figures.style import INK, RIGHT, WRONG, Drawing, Trace, compose, shortened
from shapematch.figures.traces import line, outline
from shapematch.geometry.frames import flip
from shapematch.widgets.controls import choice, seed_slider, slider, switch
from shapematch.widgets.script import passing
from shapematch.widgets.view import View

BREAKING = ("count", "wear", "loss", "seed")  # the controls that a scan has no use for


class Reassembly(View):
    """Break a shape, or upload a scan of pieces. Step through the joins that were made, and those that were refused.

    >>> Reassembly().set(count=4).whole
    Assembly(4 pieces, groups of [4], 0 alone)
    """

    def __init__(self) -> None:
        self._scans: dict[str, bytes] = {}
        self._shown = ""  # the code whose joins the sliders count
        self.upload = w.FileUpload(multiple=True, description="Upload a scan", layout={"width": "auto"})
        super().__init__(
            kind=choice("Shape", datasets.CLASSES, "apple"),
            count=slider("Pieces", 8, 2, 24),
            wear=slider("Wear", 0.1, 0, 1, 0.1, hint="Jitter on every edge, in % of the piece's perimeter"),
            loss=slider("Loss", 0, 0, 50, 10, hint="The % of the pieces that are missing"),
            seed=seed_slider(),
            made=slider("Joins made", 0, 0, 1, hint="Drag from 0 to watch the pieces come together"),
            refusal=slider("Refusal", 0, 0, 1, hint="Show a join that was refused, the most tempting first"),
            flipped=switch("Some face down", hint="Lets a piece be turned over"),
            buttons=w.HBox([self.upload], layout={"margin": "0 0 0 8px"}),
        )
        for name in BREAKING:
            self.controls[name].continuous_update = False
        self.upload.observe(self._uploaded, "value")

    def draw(self) -> Drawing:
        ran = self.computed()
        self.whole = whole = ran.whole
        if self._shown != self.code():
            self._shown = self.code()
            self.controls["made"].max, self.controls["refusal"].max = len(whole.joins), len(whole.refused)
            self.controls["made"].value, self.controls["refusal"].value = len(whole.joins), 1
        v = self.values
        self.enable(**dict.fromkeys(BREAKING, v.kind is not None))
        joins = [*whole.joins.items()][: v.made]
        group_of: dict[Hashable, list[Hashable]] = {name: [name] for group in whole.groups for name in group}
        for (a, b), _ in joins:
            loop = group_of[a] is group_of[b]
            both = group_of[b] if loop else group_of[b] + group_of[a]
            group_of |= dict.fromkeys(both, both)
        groups = sorted({id(group): group for group in group_of.values()}.values(), key=len, reverse=True)
        transforms = whole.transforms | {k: flip(2, False) for k, *others in groups if not others}  # as it was found
        places = shelved(whole.pieces, groups, transforms)
        wrong = [] if v.kind is None else misplaced(whole, ran.truth, groups)
        traces, caption = group_traces(whole.pieces, groups, places, wrong), "grey pieces are alone"
        if joins:
            (a, b), m = joins[-1]
            assert m.source_stretch is not None
            traces.append(line(places[a](whole.pieces[a].part(*m.source_stretch).points), INK, 4))
            caption = f"bold: {shortened(a, 14)} meets {shortened(b, 14)}" + ", which closes a loop" * loop
        table = shape_panel(f"After {v.made} of {len(whole.joins)} joins", traces, caption, width=1.6)
        headline = f"<b>Pieces: {len(whole.pieces)}  ·  groups: {len(groups)}</b>"
        if v.kind is None:
            self.note = " ".join(ran.pieces.problems[:3])
        else:
            verdict = f"{len(wrong)} placed wrongly (✗)" if wrong else "none placed wrongly"
            headline += f'  ·  <span style="color:{WRONG if wrong else RIGHT}">{verdict}</span>'
        return compose([table, shape_panel(*self._refusal())], height=420, headline=headline)

    def code(self) -> str:
        v = self.values
        if v.kind is None:
            reading = f"{passing(scans=self._scans)}pieces = sm.read_all(scans, 'contour')  # or give a file's name"
            return f"{reading}\n\nwhole = sm.assemble(pieces, reflection={v.flipped})"
        return (
            "from shapematch.experiments.pieces import scattered, shattered\n\n"
            f"truth = shattered(sm.datasets.shape({v.kind!r}), {v.count}, seed={v.seed})\n\n"
            f"pieces = scattered(truth, wear={v.wear / 100:g}, loss={v.loss / 100:g}, seed={v.seed}"
            f"{', face_down=0.5' * v.flipped})\n"
            f"whole = sm.assemble(pieces, reflection={v.flipped})"
        )

    def _refusal(self) -> tuple[str, list[Trace], str]:
        """The refused piece in red, where it would have gone in the other's finished group."""
        whole, number = self.whole, self.values.refusal
        if not number:
            return (
                "Refused",
                [line(np.empty((0, 2)), INK)],
                "move Refusal to see one" if whole.refused else "nothing else fits",
            )
        (a, b), m = [*whole.refused.items()][number - 1]
        group = next(group for group in whole.groups if b in group)
        places = shelved(whole.pieces, [group], whole.transforms)
        ghost = whole.pieces[a].with_points(places[b](m.transform(whole.pieces[a].points)))
        traces = [*group_traces(whole.pieces, [group], places), outline(ghost, WRONG, 2.5)]
        return f"Refused: {shortened(a, 10)} beside {shortened(b, 10)}", traces, m.reason

    def _uploaded(self, change: Any) -> None:
        with self.changing():
            if change.new:
                self._scans = {file["name"]: bytes(file["content"]) for file in change.new}
                self.controls["kind"].value = None  # choosing a shape leads back from the scan
