"""Features along an outline, and the partners that they suggest (Figs. 2-6)."""

from collections.abc import Mapping

import numpy as np

from shapematch._numeric import Floats
from shapematch.experiments.problem import Problem
from shapematch.features import Curvature, DistanceSignature
from shapematch.features.base import neighbour_weights
from shapematch.figures.panels import chart_panel, matrix_panel, shape_panel
from shapematch.figures.style import INK, LEVELS, MUTED, RIGHT, SOURCE, TARGET, Drawing, Panel, Trace, compose
from shapematch.figures.traces import curve, dots, line, outline
from shapematch.geometry.contour import Contour

_HEAT = ("#F3D9A4", TARGET, "#C2410C", "#4A1505")


def partners_drawing(problem: Problem, matrices: Mapping[str, Floats], vertex: int) -> Drawing:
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
        rivals = f"{(level >= 0.5).sum()} likely partner{'s' * bool((level >= 0.5).sum() != 1)}"
        columns.append([shape_panel(name, marks, rivals), matrix_panel("", L, axes=None, over=[row])])
    marks = [outline(source, SOURCE, 1.5), _vertices(source, SOURCE, 7), _ring(source.points[vertex])]
    chooser = shape_panel(f"Source vertex {vertex}", marks, "click a vertex to choose it", width=1.5)
    key = f'<span style="color:{RIGHT}">◯</span> the true partner. Below: row {vertex} in each matrix.'
    return compose([chooser, *columns], height=450, headline=f"Dark and large: likely. {key}")


def signature_drawing(contour: Contour, signature: DistanceSignature, curvature: Curvature, vertex: int) -> Drawing:
    """A vertex's neighbourhood (eq. 1), and both of the paper's features all along the outline (Fig. 3)."""
    weights = neighbour_weights(contour, signature.sigma_w)[vertex]
    marks = [outline(contour, MUTED, 1, fill="none"), _vertices(contour, weights, 4 + 7 * weights)]
    caption = "dark: counts for much; click a vertex"
    shape = shape_panel(f"Neighbours of vertex {vertex}", [*marks, _ring(contour.points[vertex])], caption)
    charts = [
        _profile("Distance signature", "above 1: sticks out", "LDS", signature(contour), vertex),
        _profile("Curvature", "below 0: convex", "radians", curvature(contour), vertex),
    ]
    return compose([shape, charts], height=430)


def _profile(title: str, caption: str, unit: str, values: Floats, vertex: int) -> Panel:
    series = curve(np.arange(len(values)), values, SOURCE, width=2) | {"name": "vertices"}
    traces = [series, _ring(np.array([vertex, values[vertex]]))]
    return chart_panel(title, traces, f"{values[vertex]:.2f} here; {caption}", x="vertex", y=unit, width=1.3)


def _vertices(contour: Contour, colour: str | Floats, size: float | Floats) -> Trace:
    hover = [f"vertex {i}" for i in range(len(contour))]
    return dots(contour.points, colour, size, hover=hover, scale=LEVELS[1:], name="vertices")


def _ring(point: Floats) -> Trace:
    return dots(point, INK, 18, symbol="circle-open")
