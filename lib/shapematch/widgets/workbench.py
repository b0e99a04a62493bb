"""The workbench: two shapes, every setting of a match, and the result."""

import ipywidgets as w
import numpy as np
from numpy.typing import ArrayLike

from shapematch import datasets
from shapematch.experiments.truth import right_pairs
from shapematch.figures.match import match_drawing
from shapematch.figures.style import Drawing
from shapematch.geometry.contour import Contour
from shapematch.geometry.points import Points
from shapematch.geometry.transforms import MODELS
from shapematch.matching.dispatch import as_shape
from shapematch.widgets.choices import FILTERS, feature_menu, method_code, method_menu, pose_slider, wider_advice
from shapematch.widgets.controls import choice, seed_slider, slider, switch
from shapematch.widgets.script import passing
from shapematch.widgets.view import View

_PLACEMENTS = {"as it is": 0, "turned 60°": 60, "upside down": 180, "mirrored": "mirrored"}
_FOR_CURVES = ("automatic", *FILTERS, "dynamic programming")
_CONSTRAINTS = {"order": "", "one to one": "OneToOne", "none": "Unconstrained"}


def explore(
    source: Contour | Points | ArrayLike | None = None, target: Contour | Points | ArrayLike | None = None
) -> "Workbench":
    """The live workbench, for built-in shapes or for your own. One shape alone is matched with its copy.

    The view's `match` is the result on show, and `set` moves its controls from code.

    >>> bench = explore().set(source="fish", pose=0, placement="mirrored")
    >>> bench.match.mirrored, f"{bench.match.distance:.2f}"
    (True, '0.00')
    """
    given = [as_shape(shape) for shape in (source, target) if shape is not None]
    return Workbench(*given)


class Workbench(View):
    """What `explore` returns. It offers only the controls that suit the shapes."""

    def __init__(self, *given: Contour | Points) -> None:
        self._given = given
        self._contours = all(isinstance(shape, Contour) for shape in given)
        self._closed = all(isinstance(shape, Contour) and shape.closed for shape in given)
        super().__init__(**self._shape_controls(), **self._method_controls(), seed=seed_slider())

    def _shape_controls(self) -> dict[str, w.Widget]:
        controls = {}
        if not self._given:
            kinds = sorted([*datasets.CLASSES, "horse"])
            controls["source"] = choice("Source", kinds, "cat")
            controls["target"] = choice("Target", ["same kind", *kinds])
            controls["pose"] = pose_slider(3)
        controls["placement"] = choice("Placement", _PLACEMENTS, hint="Turn or mirror the target")
        controls["noise"] = slider("Noise", 0, 0, 0.1, 0.005, hint="Jitter of the target, over its radius")
        if self._given:
            controls["model"] = choice("Model", MODELS, "similarity" if self._contours else "rigid")
            controls["partial"] = switch("Partial", hint="Each shape may hold things that the other lacks")
        return controls

    def _method_controls(self) -> dict[str, w.Widget]:
        if not self._contours:
            return {}
        return {
            "samples": slider("Samples", 100, 10, 200, 5, hint="Vertices taken from each outline"),
            "method": method_menu("automatic") if self._closed else choice("Method", _FOR_CURVES),
            "features": feature_menu(),
            "constraint": choice("Constraint", _CONSTRAINTS, hint="Which pairs may stand together"),
            "particles": slider("Particles", 30, 1, 200),
            "recede": switch("Recede", True, hint="Let particles delete pairs and try again"),
        }

    def code(self) -> str:
        v = self.values
        lines = [self._shapes_code()]
        if v.placement == "mirrored":
            lines.append("target = sm.perturb.mirror(target)")
        elif v.placement:
            lines.append(f"target = sm.perturb.rotate(target, {v.placement})")
        if v.noise:
            lines.append(f"target = sm.perturb.noise(target, {v.noise}, seed={v.seed})")
        arguments = [f"{name}={getattr(v, name)!r}" for name in ("model", "partial", "seed") if name in self.controls]
        if self._contours and v.method != "automatic":
            arguments.insert(0, f"method={method_code(v)}")
            if v.constraint and not self.controls["constraint"].disabled:
                arguments.insert(1, f"constraint=sm.constraints.{v.constraint}()")
        return "\n".join([*lines, f"m = sm.match(source, target, {', '.join(arguments)})", "m.plot()"])

    def _shapes_code(self) -> str:
        if len(self._given) == 2:
            return passing(source=self._given[0], target=self._given[1])
        if self._given:
            return passing(source=self._given[0]) + "target = source\n"
        source, target = (
            "horse()" if kind == "horse" else f"shape({kind!r}, {pose})"
            for kind, pose in ((self.values.source, 0), (self._target_kind, self.values.pose))
        )
        return f"source = sm.datasets.{source}\ntarget = sm.datasets.{target}\n"

    @property
    def _target_kind(self) -> str:
        return str(self.values.source if self.values.target == "same kind" else self.values.target)

    def draw(self) -> Drawing:
        v = self.values
        if not self._given:
            self.enable(pose=self._target_kind != "horse")
        if self._contours:
            whole = self._closed and not getattr(v, "partial", False)
            named, filtering = v.method != "automatic", v.method in FILTERS
            self.enable(samples=named, features=named, particles=filtering, recede=filtering)
            self.enable(constraint=filtering and whole, seed=filtering or v.noise > 0)
        c = self.computed()
        self.match = c.m
        related = len(self._given) == 1 if self._given else self._target_kind == v.source
        right = None
        if related:
            right = right_pairs(c.m, c.source, c.target) if self._contours else np.equal(*c.m.pairs.T)
        return match_drawing(c.m, right, wider_advice(v.partial) if self._given else "")
