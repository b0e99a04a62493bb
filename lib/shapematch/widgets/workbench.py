"""The workbench: two shapes, every setting of a match, and the result."""

from functools import cache
from typing import Any

import ipywidgets as w
from numpy.typing import ArrayLike

from shapematch import constraints, datasets
from shapematch._numeric import Bools
from shapematch.experiments.truth import right_pairs
from shapematch.figures.match import match_drawing
from shapematch.figures.style import Drawing
from shapematch.geometry import perturb
from shapematch.geometry.contour import Contour
from shapematch.geometry.points import Points
from shapematch.geometry.transforms import MODELS
from shapematch.matching.dispatch import as_shape, match
from shapematch.widgets.choices import FILTERS, feature_menu, method_menu, outline_method, pose_slider
from shapematch.widgets.controls import choice, seed_slider, slider, switch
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

    def draw(self) -> Drawing:
        v = self.values
        self._lines: list[str] = []
        source, target, related = self._shapes()
        if v.placement == "mirrored":
            target = perturb.mirror(target)
            self._lines.append("target = sm.perturb.mirror(target)")
        elif v.placement:
            target = perturb.rotate(target, v.placement)
            self._lines.append(f"target = sm.perturb.rotate(target, {v.placement})")
        if noise := round(v.noise, 3):
            target = perturb.noise(target, noise, v.seed)
            self._lines.append(f"target = sm.perturb.noise(target, {noise}, seed={v.seed})")
        settings = self._settings()
        self.match = match(source, target, **{name: value for name, (value, _) in settings.items()})
        arguments = ", ".join(f"{name}={text}" for name, (_, text) in settings.items())
        self._lines += [f"m = sm.match(source, target, {arguments})", "m.plot()"]
        return match_drawing(self.match, self._right(source, target) if related else None)

    def code(self) -> str:
        return "\n".join(self._lines)

    def _shapes(self) -> tuple[Any, Any, bool]:
        """The source, the undamaged target, and whether row k of one is truly row k of the other."""
        if self._given:
            alone = len(self._given) == 1
            name = "source" if alone else "target"
            copy = f"sm.Points({name})" if isinstance(self._given[-1], Points) else name
            self._lines.append("# With your source and target:" if copy == "target" else f"target = {copy}")
            return self._given[0], self._given[-1], alone
        v = self.values
        kind = v.source if v.target == "same kind" else v.target
        self.enable(pose=kind != "horse")
        (source, first), (target, second) = _built_in(v.source, 0), _built_in(kind, v.pose)
        self._lines += [f"source = {first}", f"target = {second}"]
        return source, target, kind == v.source

    def _settings(self) -> dict[str, tuple[Any, str]]:
        """Each argument of `match`, with its Python."""
        v = self.values
        settings: dict[str, tuple[Any, str]] = {}
        if self._contours:
            whole = self._closed and not getattr(v, "partial", False)
            named, filtering = v.method != "automatic", v.method in FILTERS
            self.enable(samples=named, features=named, particles=filtering, recede=filtering)
            self.enable(constraint=filtering and whole, seed=filtering or v.noise > 0)
            if named:
                settings["method"] = outline_method(v)
            if filtering and whole and v.constraint:
                settings["constraint"] = (
                    getattr(constraints, v.constraint)(),
                    f"sm.constraints.{v.constraint}()",
                )
        for name in ("model", "partial", "seed"):
            if name in self.controls:
                settings[name] = getattr(v, name), repr(getattr(v, name))
        return settings

    def _right(self, source: Contour | Points, target: Contour | Points) -> Bools:
        if isinstance(source, Contour) and isinstance(target, Contour):
            return right_pairs(self.match, source, target)
        rows, columns = self.match.pairs.T
        right: Bools = rows == columns
        return right


@cache
def _built_in(kind: str, pose: int) -> tuple[Contour, str]:
    if kind == "horse":
        return datasets.horse(), "sm.datasets.horse()"
    return datasets.shape(kind, pose), f"sm.datasets.shape({kind!r}, {pose})"
