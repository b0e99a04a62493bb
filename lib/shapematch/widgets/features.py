"""Live views of features and of the local matrix (section 3)."""

from typing import Any

import ipywidgets as w

from shapematch import datasets
from shapematch.experiments.problem import Problem
from shapematch.features import Curvature, DistanceSignature, Feature
from shapematch.features.local import NAMED, local_matrix
from shapematch.figures.features import partners_drawing, signature_drawing
from shapematch.figures.style import Drawing, Trace
from shapematch.widgets.choices import FEATURES, problem_code, shape_controls
from shapematch.widgets.controls import choice, slider
from shapematch.widgets.view import View

SAMPLES = 100


class _VertexView(View):
    def clicked(self, trace: Trace, index: Any) -> None:
        if trace.get("name") == "vertices":
            self.set(vertex=index)
        elif trace["type"] == "heatmap":
            self.set(vertex=index[0])


class LikelyPartners(_VertexView):
    """Click a source vertex, and see where two features, and both together, would send it.

    >>> LikelyPartners().set(vertex=7).L.shape
    (100, 100)
    """

    def __init__(self) -> None:
        others = {label: name for label, name in FEATURES.items() if name != "distance_signature"}
        super().__init__(
            **shape_controls("hand", 2),
            vertex=slider("Vertex", 50, 0, SAMPLES - 1),
            sigma_w=_reach_slider(),
            sigma_l=slider("Tolerance σl", 0.1, 0.01, 0.5, 0.01, hint="How far signatures may differ (eq. 4)"),
            other=choice("Beside it", others, hint="The feature shown beside the distance signature"),
        )

    def draw(self) -> Drawing:
        v = self.values
        signature = DistanceSignature(sigma_w=round(v.sigma_w, 2), sigma_l=round(v.sigma_l, 2))
        self._features: list[Feature] = [signature, NAMED[v.other]]
        problem = Problem.of(v.kind, v.pose, SAMPLES, self._features)
        self.L = problem.L
        names = ["Distance signature", v.other.replace("_", " ").capitalize()]
        alone = [local_matrix(problem.source, problem.target, feature) for feature in self._features]
        return partners_drawing(problem, {**dict(zip(names, alone, strict=True)), "Both: L": self.L}, v.vertex)

    def code(self) -> str:
        v = self.values
        features = f"features = [sm.features.{self._features[0]}, {v.other!r}]\n"
        return f"{features}{problem_code(v.kind, v.pose, SAMPLES, 'features')}L[{v.vertex}]"


class FeatureProfiles(_VertexView):
    """The paper's two features along one outline, and the neighbourhood that the first averages over.

    >>> FeatureProfiles().set(kind="star").figure.data[1].name
    'vertices'
    """

    def __init__(self) -> None:
        super().__init__(
            kind=choice("Shape", datasets.CLASSES, "hand"),
            vertex=slider("Vertex", 50, 0, SAMPLES - 1),
            sigma_w=_reach_slider(),
            smoothing=slider("Smoothing", 0.015, 0.005, 0.08, 0.005, hint="Of curvature, over the length"),
        )

    def draw(self) -> Drawing:
        v = self.values
        self._features = (
            DistanceSignature(sigma_w=round(v.sigma_w, 2)),
            Curvature(smoothing=round(v.smoothing, 3)),
        )
        return signature_drawing(datasets.shape(v.kind).resample(SAMPLES), *self._features, v.vertex)

    def code(self) -> str:
        v = self.values
        calls = [f"sm.features.{feature}(outline)[{v.vertex}]" for feature in self._features]
        return "\n".join([f"outline = sm.datasets.shape({v.kind!r}).resample({SAMPLES})", *calls])


def _reach_slider() -> w.Widget:
    return slider("Reach σw", 0.2, 0.01, 0.5, 0.01, hint="Of the signature's neighbourhood, over the length")
