"""Live views of features and of the local matrix (section 3)."""

from collections.abc import Mapping
from typing import Any

import ipywidgets as w
import numpy as np

from shapematch import datasets
from shapematch._numeric import Floats
from shapematch.experiments.problem import Problem
from shapematch.features import Curvature, DistanceSignature
from shapematch.features.base import neighbour_weights
from shapematch.figures.panels import chart_panel, matrix_panel, shape_panel
from shapematch.figures.style import INK, LEVELS, MUTED, RIGHT, SOURCE, TARGET, Drawing, Panel, Trace, compose, counted
from shapematch.figures.traces import curve, dots, line, outline
from shapematch.geometry.contour import Contour
from shapematch.widgets.choices import FEATURES, problem_code, shape_controls
from shapematch.widgets.controls import choice, slider
from shapematch.widgets.view import View

SAMPLES = 100
_HEAT = ("#F3D9A4", TARGET, "#C2410C", "#4A1505")


class _VertexView(View):
    def clicked(self, trace: Trace, index: Any) -> None:
        if trace.get("name") == "vertices":
            self.set(vertex=index)
        elif trace["type"] == "heatmap":
            self.set(vertex=index[0])


class LikelyPartners(_VertexView):
    """Click a source vertex, and see where two features, and both together, would send it."""

    def __init__(self) -> None:
        others = {label: name for label, name in FEATURES.items() if name != "distance_signature"}
        super().__init__(
            **shape_controls("hand", 2),
            vertex=slider("Vertex", 50, 0, SAMPLES - 1),
            sigma_w=_reach_slider(),
            sigma_l=slider("Tolerance σl", 0.1, 0.01, 0.5, 0.01, hint="How far signatures may differ (eq. 4)"),
            other=choice("Beside it", others, hint="The feature shown beside the distance signature"),
        )

    def code(self) -> str:
        v = self.values
        return (
            f"features = [sm.features.DistanceSignature(sigma_w={v.sigma_w}, sigma_l={v.sigma_l}), {v.other!r}]\n"
            f"{problem_code(v.kind, v.pose, SAMPLES, 'features')}"
            f"alone = [sm.local_matrix(source, target, feature) for feature in features]\nL[{v.vertex}]"
        )

    def draw(self) -> Drawing:
        v, c = self.values, self.computed()
        other = v.other.replace("_", " ").capitalize()
        matrices = {"Distance signature": c.alone[0], other: c.alone[1], "Both: L": c.L}
        return _partners_drawing(c.problem, matrices, v.vertex)


class FeatureProfiles(_VertexView):
    """The paper's two features along one outline, and the neighbourhood that the first averages over."""

    def __init__(self) -> None:
        super().__init__(
            kind=choice("Shape", datasets.CLASSES, "hand"),
            vertex=slider("Vertex", 50, 0, SAMPLES - 1),
            sigma_w=_reach_slider(),
            smoothing=slider("Smoothing", 0.015, 0.005, 0.08, 0.005, hint="Of curvature, over the length"),
        )

    def code(self) -> str:
        v = self.values
        return (
            f"outline = sm.datasets.shape({v.kind!r}).resample({SAMPLES})\n"
            f"signature = sm.features.DistanceSignature(sigma_w={v.sigma_w})\n"
            f"curvature = sm.features.Curvature(smoothing={v.smoothing})\n"
            f"signature(outline)[{v.vertex}], curvature(outline)[{v.vertex}]"
        )

    def draw(self) -> Drawing:
        c = self.computed()
        return _signature_drawing(c.outline, c.signature, c.curvature, self.values.vertex)


def _reach_slider() -> w.Widget:
    return slider("Reach σw", 0.2, 0.01, 0.5, 0.01, hint="Of the signature's neighbourhood, over the length")


def _partners_drawing(problem: Problem, matrices: Mapping[str, Floats], vertex: int) -> Drawing:
    """One source vertex, its row of each matrix shown on the target (Fig. 4), and the matrices (Fig. 6)."""
    source, target = problem.source, problem.target
    samples = len(target)
    truth = target.points[round(problem.partners[vertex]) % samples]
    row = line([(-0.5, vertex), (samples - 0.5, vertex)], TARGET, 2)
    columns = []
    for name, L in matrices.items():
        shares = L[vertex] / (L[vertex].sum() or 1)
        level = shares / (shares.max() or 1)
        hover = [f"target {j}: {100 * share:.0f}% of this row" for j, share in enumerate(shares)]
        marks = [
            outline(target, MUTED, 1, fill="none"),
            dots(target.points, level, 2 + 9 * np.sqrt(level), hover=hover, scale=_HEAT),
            dots(truth, RIGHT, 20, symbol="circle-open"),
        ]
        rivals = counted(int(np.sum(level >= 0.5)), "likely partner")
        columns.append([shape_panel(name, marks, rivals), matrix_panel("", L, axes=None, over=[row])])
    marks = [outline(source, SOURCE, 1.5), _vertices(source, SOURCE, 7), _ring(source.points[vertex])]
    chooser = shape_panel(f"Source vertex {vertex}", marks, "click a vertex to choose it", width=1.5)
    key = f'<span style="color:{RIGHT}">◯</span> the true partner. Below: row {vertex} in each matrix.'
    return compose([chooser, *columns], height=450, headline=f"Dark and large: likely. {key}")


def _signature_drawing(contour: Contour, signature: DistanceSignature, curvature: Curvature, vertex: int) -> Drawing:
    """A vertex's neighbourhood (eq. 1), and both of the paper's features all along the outline (Fig. 3)."""
    weights = neighbour_weights(contour, signature.sigma_w)[vertex]
    marks = [outline(contour, MUTED, 1, fill="none"), _vertices(contour, weights, 4 + 7 * weights)]
    caption = "dark: counts for much; click a vertex"
    shape = shape_panel(f"Neighbours of vertex {vertex}", [*marks, _ring(contour.points[vertex])], caption)
    charts = [
        _profile("Distance signature", "above 1 sticks out", "LDS", signature(contour), vertex),
        _profile("Curvature", "below 0 is convex", "radians", curvature(contour), vertex),
    ]
    return compose([shape, charts], height=430)


def _profile(title: str, caption: str, unit: str, values: Floats, vertex: int) -> Panel:
    series = curve(np.arange(len(values)), values, SOURCE, width=2) | {"name": "vertices"}
    traces = [series, _ring(np.array([vertex, values[vertex]]))]
    return chart_panel(title, traces, f"{values[vertex]:.2f} here ({caption})", x="vertex", y=unit, width=1.3)


def _vertices(contour: Contour, colour: str | Floats, size: float | Floats) -> Trace:
    hover = [f"vertex {i}" for i in range(len(contour))]
    return dots(contour.points, colour, size, hover=hover, scale=LEVELS[1:], name="vertices")


def _ring(point: Floats) -> Trace:
    return dots(point, INK, 18, symbol="circle-open")
