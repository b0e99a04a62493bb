"""Controls that several lessons share, and the Python for what they choose."""

from types import SimpleNamespace

import ipywidgets as w

from shapematch.datasets import CLASSES
from shapematch.experiments.labelled import classes
from shapematch.features.local import NAMED, PAPER_FEATURES
from shapematch.retrieval.collection import Collection
from shapematch.widgets.controls import choice, slider, switch

FEATURES = {name.replace("_", " "): name for name in NAMED}
FILTERS = ("particle filter", "plain filter")
EXACT = {"dynamic programming": "DynamicProgramming", "Hungarian": "Hungarian"}


def shape_controls(kind: str, pose: int) -> dict[str, w.Widget]:
    return {"kind": choice("Shape", CLASSES, kind), "pose": pose_slider(pose)}


def pose_slider(pose: int) -> w.Widget:
    return slider("Target pose", pose, 0, 9, hint="The source is pose 0")


def feature_menu() -> w.Widget:
    options = {"default": "default", "the paper's two": PAPER_FEATURES, **FEATURES}
    return choice("Features", options, hint="What decides whether two vertices look alike")


def method_menu(*more: str) -> w.Widget:
    return choice("Method", [*FILTERS, *EXACT, *more], hint="The plain filter is the paper's, to the letter")


def method_code(values: SimpleNamespace) -> str:
    """The solver that the controls describe."""
    settings = {"samples": values.samples}
    if values.features != "default":
        settings["features"] = values.features
    if values.method in FILTERS:
        settings["particles"] = values.particles
        settings |= {"plain": True} if values.method == "plain filter" else {}
        settings |= {} if getattr(values, "recede", True) else {"recede": False}
    arguments = ", ".join(f"{name}={value!r}" for name, value in settings.items())
    return f"sm.{EXACT.get(values.method, 'ParticleFilter')}({arguments})"


def wider_advice(partial: bool) -> str:
    """What to do about a failed match, in a view that has the controls Model and Partial."""
    return "Try another Model." if partial else "Try another Model, or tick Partial."


def problem_code(kind: str, pose: int, samples: int, features: str = "") -> str:
    return (
        "from shapematch.experiments.problem import Problem\n\n"
        f"problem = Problem.of({kind!r}, pose={pose}, samples={samples}{features and f', features={features}'})\n"
        "source, target, L = problem.source, problem.target, problem.L\n\n"
    )


def shapes_code(mpeg7: bool, per_class: int | None = None) -> str:
    return (
        "from shapematch.experiments.labelled import labelled_shapes\n\n"
        f"shapes = labelled_shapes(mpeg7={mpeg7}{f', per_class={per_class}' if per_class else ''})\n\n"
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
