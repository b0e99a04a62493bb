"""Live views of searching a collection (section 8.5)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from shapematch._numeric import Floats
from shapematch.datasets import CLASSES
from shapematch.experiments.labelled import bullseye
from shapematch.experiments.part_retrieval import METHODS, TOPS
from shapematch.figures.match import upright
from shapematch.figures.measured import measured_bars
from shapematch.figures.panels import chart_panel, shape_panel
from shapematch.figures.retrieval import hits_drawing
from shapematch.figures.style import INK, MUTED, SERIES, SOURCE, Drawing, Trace, compose, escape, tint
from shapematch.figures.traces import dots, lines
from shapematch.geometry.contour import Contour
from shapematch.widgets.choices import credit, mpeg7_switch, offer_classes, shapes_code
from shapematch.widgets.controls import choice, seed_slider, slider, switch
from shapematch.widgets.view import LongView, Steps, View


class PartSearch(View):
    """Fig. 24: cut a part from a shape, and see the ten outlines that it fits best."""

    def __init__(self) -> None:
        super().__init__(
            kind=choice("Class", CLASSES, "camel"),
            member=slider("Member", 0, 0, 7),
            mpeg7=mpeg7_switch(),
            start=slider("Start", 0.3, 0, 0.98, 0.02, hint="Where the part begins along the outline"),
            length=slider("Length", 0.3, 0.1, 0.9, 0.05, hint="The part's share of the outline"),
            noise=slider("Noise", 0.02, 0, 0.04, 0.01, hint="Of the part, as a share of its radius"),
            rerank=switch("Re-rank", hint="Let the best hits bring their neighbours along"),
        )

    def draw(self) -> Drawing:
        shapes = self.computed(shapes_code(self.values.mpeg7)).shapes
        members = offer_classes(self.controls["kind"], shapes)
        self.controls["member"].max = len(members) - 1
        v = self.values
        self.enable(rerank=not v.mpeg7)  # it would compare a million pairs first
        self._name = shapes.names[members[v.member]]
        self.hits = self.computed().hits
        found = self.hits.labels.count(v.kind)
        self.note = f"The hits include {found} of the {len(members)} in the query's class. {credit(v.mpeg7, shapes)}"
        return hits_drawing(self.hits, shapes[self._name], v.kind)

    def code(self) -> str:
        v = self.values
        return (
            f"{shapes_code(v.mpeg7)}part = shapes[{self._name!r}].part({v.start}, {v.start + v.length:g})\n"
            f"hits = shapes.search(sm.perturb.noise(part, {v.noise:g}), rerank={v.rerank and not v.mpeg7})\nhits.plot()"
        )


class Table2(LongView):
    """Table 2: the filter, its three baselines and the collection's own search, on the same parts."""

    def __init__(self) -> None:
        super().__init__(
            size=choice("Size", {"quick": 4, "full": 20}, hint="4 or 20 shapes a class"),
            mpeg7=mpeg7_switch(),
            seed=seed_slider(),
        )

    def work(self) -> Steps:
        return self.steps(len(METHODS) * len(TOPS))

    def draw(self) -> Drawing:
        v = self.values
        caption = f"{'MPEG-7' if v.mpeg7 else 'built-in'} shapes, {v.size} a class; "
        caption += self.caption("mean of ten parts, with its 95% interval")
        traces = []
        for method, colour in zip(METHODS, SERIES, strict=False):
            points = [point for point in self.results if point.method == method]
            traces.append(
                measured_bars([f"top {point.x}" for point in points], points, colour, name=method, showlegend=True)
            )
        axes: Trace = {"xaxis": {"type": "category"}, "yaxis": {"range": [0, 103]}}
        return compose(
            [chart_panel("Table 2", traces, caption, x="", y="hits in the right class, %", **axes)], height=330
        )

    def code(self) -> str:
        v = self.values
        tops = TOPS if v.size == 20 else (1, 2, 3, 4)
        return (
            "from shapematch.experiments.part_retrieval import table_2, table_2_queries\n"
            f"{shapes_code(v.mpeg7, v.size)}"
            f"steps = table_2(shapes, table_2_queries(shapes), tops={tops}, seed={v.seed})\nlist(steps)"
        )


class CollectionMap(View):
    """The collection laid out by its distances."""

    def __init__(self) -> None:
        super().__init__(
            kind=choice("Class", CLASSES, "camel"),
            bend=slider("Bend", 0.3, 0, 0.4, 0.1, hint="Of each built-in shape, at random, in radii"),
            rerank=switch("Re-rank", hint="Measure distance through the neighbourhood graph"),
            mpeg7=mpeg7_switch(),
        )

    def code(self) -> str:
        v = self.values
        shapes = shapes_code(v.mpeg7, 4 if v.mpeg7 else 6)
        if not v.mpeg7:
            shapes += f"bent = [sm.perturb.bend(shape, {v.bend:g}, seed) for seed, shape in enumerate(shapes)]\n"
            shapes += "shapes = sm.Collection(dict(zip(shapes.names, bent)), shapes.labels)\n\n"
        return f"{shapes}D = shapes.distances(rerank={v.rerank})"

    def draw(self) -> Drawing:
        self.enable(bend=not self.values.mpeg7)
        c = self.computed()
        members, self.places = offer_classes(self.controls["kind"], c.shapes), _layout(c.D, c.shapes.distances())
        self.note = f"Bullseye score {bullseye(c.D, c.shapes).mean():.1%}. {credit(self.values.mpeg7, c.shapes)}"
        return _map_drawing(c.shapes.contours, c.shapes.names, self.places, members)

    def clicked(self, trace: Trace, index: Any) -> None:
        self.set(kind=self.computed().shapes.labels[index])


def _layout(distances: Floats, first: Floats) -> Floats:
    """Places whose gaps follow `distances`: stress majorisation, from the classical scaling of `first`."""
    centring = np.eye(len(first)) - 1 / len(first)
    values, vectors = np.linalg.eigh(-centring @ first**2 @ centring)
    xy = vectors[:, :-3:-1] * np.sqrt(np.abs(values[:-3:-1]))
    wanted = distances + 0.14 * distances.max()  # room for shapes that would lie on each other
    for _ in range(120):
        z = xy[:, 0] + 1j * xy[:, 1]
        ratios = wanted / (np.abs(z[:, None] - z) + np.eye(len(z)) + 1e-9)
        xy = (ratios.sum(axis=1)[:, None] * xy - ratios @ xy) / len(z)
    return np.asarray(xy)


def _map_drawing(contours: Sequence[Contour], names: Sequence[str], xy: Floats, chosen: Sequence[int]) -> Drawing:
    """Each contour drawn small at its place in `xy`, with the `chosen` rows in bold."""
    xy = xy / (np.ptp(xy, axis=0).max() or 1)
    glyphs = [0.05 * upright(c.resample(70)).path + at for c, at in zip(contours, xy, strict=True)]
    traces = [
        lines(glyphs, tint(MUTED, 0.7), 1),
        lines([glyphs[k] for k in chosen], SOURCE, 2),
        dots(xy, tint(INK, 0), 16, hover=[escape(name) for name in names], name="shapes"),
    ]
    caption = "shapes lie near each other when their distance is small; click one to follow its class"
    return compose([shape_panel("Map", traces, caption)], height=520)
