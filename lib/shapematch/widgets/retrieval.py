"""Live views of searching a collection (section 8.5)."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from shapematch._numeric import Floats
from shapematch.datasets import CLASSES
from shapematch.experiments.labelled import bullseye, labelled_shapes
from shapematch.experiments.part_retrieval import METHODS, TOPS, table_2, table_2_queries
from shapematch.figures.match import upright
from shapematch.figures.measured import measured_bars
from shapematch.figures.panels import chart_panel, shape_panel
from shapematch.figures.retrieval import hits_drawing
from shapematch.figures.style import INK, MUTED, SERIES, SOURCE, Drawing, Trace, compose, escape, tint
from shapematch.figures.traces import dots, lines
from shapematch.geometry.contour import Contour
from shapematch.widgets.choices import LABELLED_IMPORT, credit, mpeg7_switch, offer_classes
from shapematch.widgets.controls import choice, seed_slider, slider, switch
from shapematch.widgets.view import LongView, View


class PartSearch(View):
    """Fig. 24: cut a part from a shape, and see the ten outlines that it fits best.

    >>> PartSearch().set(kind="hand").hits.names[0]
    'hand-0'
    """

    def __init__(self) -> None:
        self._shapes = cache(labelled_shapes)
        super().__init__(
            kind=choice("Class", CLASSES, "camel"),
            member=slider("Member", 0, 0, 7),
            mpeg7=mpeg7_switch(),
            start=slider("Start", 0.3, 0, 0.98, 0.02, hint="Where the part begins along the outline"),
            length=slider("Length", 0.3, 0.1, 0.9, 0.05, hint="The part's share of the outline"),
            rerank=switch("Re-rank", hint="Let the best hits bring their neighbours along"),
        )

    def draw(self) -> Drawing:
        shapes = self._shapes(self.values.mpeg7)
        members = offer_classes(self.controls["kind"], shapes)
        self.controls["member"].max = len(members) - 1
        v = self.values
        self.enable(rerank=not v.mpeg7)  # it would compare a million pairs first
        self._name, self._rerank = shapes.names[members[v.member]], v.rerank and not v.mpeg7
        self._stretch = round(v.start, 2), round(v.start + v.length, 2)
        self.hits = shapes.search(shapes[self._name].part(*self._stretch), rerank=self._rerank)
        self.note = f"{self.hits.labels.count(v.kind)} of these hits are in the query's class, which has "
        self.note += f"{len(members)} members. {credit(v.mpeg7, shapes)}"
        return hits_drawing(self.hits, shapes[self._name], v.kind)

    def code(self) -> str:
        return (
            f"{LABELLED_IMPORT}\nshapes = labelled_shapes(mpeg7={self.values.mpeg7})\n"
            f"hits = shapes.search(shapes[{self._name!r}].part{self._stretch}, rerank={self._rerank})\nhits.plot()"
        )


class Table2(LongView):
    """Table 2: the filter, its three baselines and the collection's own search, on the same parts.

    >>> Table2().results
    []
    """

    def __init__(self) -> None:
        super().__init__(
            size=choice("Size", {"quick": 4, "full": 20}, hint="4 or 20 shapes a class"),
            mpeg7=mpeg7_switch(),
            seed=seed_slider(),
        )

    def work(self) -> Iterator[tuple[float, Any]]:
        v = self.values
        shapes = labelled_shapes(v.mpeg7, v.size)
        queries = table_2_queries(shapes)
        for done, result in enumerate(table_2(shapes, queries, tops=self._tops, seed=v.seed), 1):
            yield done / (len(METHODS) * len(self._tops)), result

    def draw(self) -> Drawing:
        v = self.values
        self._tops = TOPS if v.size == 20 else (1, 2, 3, 4)
        caption = f"{'MPEG-7' if v.mpeg7 else 'built-in'} shapes, {v.size} a class; "
        caption += "mean of ten parts, with its 95% interval" if self.results else "press Run"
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
        return (
            f"{LABELLED_IMPORT}from shapematch.experiments.part_retrieval import table_2, table_2_queries\n\n"
            f"shapes = labelled_shapes(mpeg7={v.mpeg7}, per_class={v.size})\n"
            f"list(table_2(shapes, table_2_queries(shapes), tops={self._tops}, seed={v.seed}))"
        )


class CollectionMap(View):
    """The collection laid out by its distances.

    >>> CollectionMap().places.shape
    (96, 2)
    """

    def __init__(self) -> None:
        self._shapes = cache(labelled_shapes)
        super().__init__(
            kind=choice("Class", CLASSES, "camel"),
            rerank=switch("Re-rank", hint="Measure distance through the neighbourhood graph"),
            mpeg7=mpeg7_switch(),
        )

    def draw(self) -> Drawing:
        v = self.values
        self._per_class = 4 if v.mpeg7 else 6
        shapes = self._shapes(v.mpeg7, self._per_class)
        members, distances = offer_classes(self.controls["kind"], shapes), shapes.distances(v.rerank)
        self._labels, self.places = shapes.labels or [], _layout(distances, shapes.distances())
        self.note = f"Bullseye score {bullseye(distances, shapes).mean():.1%}. {credit(v.mpeg7, shapes)}"
        return _map_drawing(shapes.contours, shapes.names, self.places, members)

    def clicked(self, trace: Trace, index: Any) -> None:
        self.controls["kind"].value = self._labels[index]

    def code(self) -> str:
        v = self.values
        return (
            f"{LABELLED_IMPORT}\nshapes = labelled_shapes(mpeg7={v.mpeg7}, per_class={self._per_class})\n"
            f"D = shapes.distances(rerank={v.rerank})"
        )


def _layout(distances: Floats, first: Floats) -> Floats:
    """Places whose gaps follow `distances`: stress majorisation, from the classical scaling of `first`."""
    centring = np.eye(len(first)) - 1 / len(first)
    values, vectors = np.linalg.eigh(-centring @ first**2 @ centring)
    xy = vectors[:, :-3:-1] * np.sqrt(np.abs(values[:-3:-1]))
    wanted = distances + 0.04 * distances.max()  # room for shapes that would lie on each other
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
