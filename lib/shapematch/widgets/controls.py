"""Labelled controls that look alike in every view. `hint` appears when the pointer rests on the label."""

from collections.abc import Iterable, Mapping
from typing import Any

import ipywidgets as w


def slider(label: str, value: float, low: float, high: float, step: float = 1, hint: str = "") -> w.Widget:
    """Whole numbers if `step` is an int."""
    if isinstance(step, int):
        return w.IntSlider(value, min=low, max=high, step=step, **look(label, hint))
    decimals = len(f"{step:f}".rstrip("0").partition(".")[2])
    return w.FloatSlider(value, min=low, max=high, step=step, readout_format=f".{decimals}f", **look(label, hint))


def ladder(label: str, value: Any, options: Iterable[Any], hint: str = "") -> w.Widget:
    """A slider over unevenly spaced values, such as 1, 2, 5, 10."""
    return w.SelectionSlider(value=value, options=list(options), **look(label, hint))


def choice(label: str, options: Iterable[Any] | Mapping[str, Any], value: Any = None, hint: str = "") -> w.Widget:
    """A menu of values, or of labels mapped to values. It starts at the first unless told otherwise."""
    listed = list(options.items() if isinstance(options, Mapping) else options)
    start = {} if value is None else {"value": value}
    return w.Dropdown(options=listed, **start, **look(label, hint))


def switch(label: str, value: bool = False, hint: str = "") -> w.Widget:
    return w.Checkbox(value, **look(label, hint))


def seed_slider(value: int = 0) -> w.Widget:
    return slider("Seed", value, 0, 20, hint="The same seed gives the same result")


def look(label: str, hint: str = "") -> dict[str, Any]:
    """The keywords that make any widget look like the others."""
    style, layout = {"description_width": "84px"}, {"width": "auto"}
    return {"description": label, "tooltip": hint or label, "style": style, "layout": layout}
