"""Controls that several lessons share, and the Python for what they choose."""

from collections.abc import Callable
from types import SimpleNamespace

import ipywidgets as w

from shapematch.datasets import CLASSES
from shapematch.experiments.labelled import classes
from shapematch.features.local import NAMED, PAPER_FEATURES
from shapematch.matching.settings import Method
from shapematch.retrieval.collection import Collection
from shapematch.solvers.dynamic_programming import DynamicProgramming
from shapematch.solvers.hungarian import Hungarian
from shapematch.solvers.particle_filter import ParticleFilter
from shapematch.widgets.controls import choice, slider, switch

LABELLED_IMPORT = "from shapematch.experiments.labelled import labelled_shapes\n"
FEATURES = {name.replace("_", " "): name for name in NAMED}
FILTERS = ("particle filter", "plain filter")
EXACT: dict[str, Callable[..., Method]] = {"dynamic programming": DynamicProgramming, "Hungarian": Hungarian}


def shape_controls(kind: str, pose: int) -> dict[str, w.Widget]:
    return {"kind": choice("Shape", CLASSES, kind), "pose": pose_slider(pose)}


def pose_slider(pose: int) -> w.Widget:
    return slider("Target pose", pose, 0, 9, hint="The source is pose 0")


def feature_menu() -> w.Widget:
    options = {"default": "default", "the paper's two": PAPER_FEATURES, **FEATURES}
    return choice("Features", options, hint="What decides whether two vertices look alike")


def method_menu(*more: str) -> w.Widget:
    return choice("Method", [*FILTERS, *EXACT, *more], hint="The plain filter is the paper's, to the letter")


def outline_method(values: SimpleNamespace) -> tuple[Method, str]:
    """The solver that the controls describe, and the Python for it."""
    settings = {"samples": values.samples}
    if values.features != "default":
        settings["features"] = values.features
    if values.method in FILTERS:
        settings["particles"] = values.particles
        settings |= {"plain": True} if values.method == "plain filter" else {}
        settings |= {} if getattr(values, "recede", True) else {"recede": False}
    solver = EXACT.get(values.method, ParticleFilter)
    arguments = ", ".join(f"{name}={value!r}" for name, value in settings.items())
    return solver(**settings), f"sm.{solver.__name__}({arguments})"


def problem_code(kind: str, pose: int, samples: int, features: str = "") -> str:
    """The Python for `Problem.of`."""
    return (
        f"source = sm.datasets.shape({kind!r}).resample({samples})\n"
        f"target = sm.datasets.shape({kind!r}, {pose}).resample({samples})\n"
        f"L = sm.local_matrix(source, target{features and f', {features}'})\n"
    )


def mpeg7_switch() -> w.Widget:
    return switch("MPEG-7 shapes", hint="The paper's own shapes; the first use downloads 3 MB")


def credit(mpeg7: bool, shapes: Collection) -> str:
    """Which shapes a view is showing."""
    source = "MPEG-7 shapes by Latecki, Lakaemper and Eckhardt (2000)" if mpeg7 else "Built-in shapes"
    return f"{source}: {len(shapes):,} outlines in {len(classes(shapes))} classes."


def offer_classes(menu: w.Widget, shapes: Collection) -> list[int]:
    """Keep a menu to this collection's classes, and return the members of the one that it shows."""
    members, chosen = classes(shapes), menu.value
    if menu.options != tuple(members):
        menu.options = tuple(members)
        menu.value = chosen if chosen in members else menu.options[0]
    return members[menu.value]
