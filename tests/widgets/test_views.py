"""Every live view, found by looking through shapematch.widgets, is put through the same paces."""

import ast
import html
import importlib
import inspect
import pkgutil
import re
import subprocess
import sys
from types import SimpleNamespace

import ipywidgets as w
import numpy as np
import pytest

import shapematch as sm
from shapematch.widgets.view import LongView, View


def every_view():
    for found in pkgutil.walk_packages(sm.widgets.__path__, "shapematch.widgets."):
        for name, item in inspect.getmembers(importlib.import_module(found.name), inspect.isclass):
            public = item.__module__ == found.name and not name.startswith("_")
            if public and issubclass(item, View) and item.draw is not View.draw:
                yield item


def ends(control):
    """Both ends of a control's range. Text boxes, uploads and the like have none."""
    if isinstance(control, w.SelectMultiple):
        return []
    if hasattr(control, "options"):
        return [("index", 0), ("index", len(control.options) - 1)] if control.options else []
    if isinstance(control, w.IntRangeSlider | w.FloatRangeSlider):
        low, high, step = control.min, control.max, control.step
        return [("value", (low, low + step)), ("value", (low, high))]
    if hasattr(control, "max"):
        return [("value", control.min), ("value", control.max)]
    return [("value", False), ("value", True)] if isinstance(getattr(control, "value", None), bool) else []


def numbers(view):
    """Every coordinate in the figure. NaN only separates lines."""
    arrays = [np.ravel(trace[axis]) for trace in view.figure.data for axis in "xyz" if has(trace, axis)]
    values = np.concatenate([[], *(array for array in arrays if array.dtype.kind in "iuf")])
    return values[~np.isnan(values)]


def has(trace, axis):
    return axis in trace and trace[axis] is not None


def state(view):
    return view.figure.to_json(validate=False), view.note, view.code()


class StandIns(dict):
    def __missing__(self, name):
        return sm.datasets.shape("bat", len(name))


@pytest.fixture(autouse=True)
def no_download(monkeypatch):
    """Built-in shapes take the place of MPEG-7."""
    monkeypatch.setattr(sm.datasets, "mpeg7", lambda: StandIns(sm.datasets.shapes(per_class=2)))


@pytest.fixture(params=every_view(), ids=lambda kind: kind.__name__)
def view(request):
    return request.param()


def test_every_control_reaches_both_ends_and_changes_what_is_shown(view):
    for name, control in view.controls.items():
        assert isinstance(control, w.Box | w.Play) or control.description, f"{name} has no label"
        if getattr(control, "disabled", False) or len(set(ends(control))) < 2:
            continue
        start, seen = control.value, []
        for trait, end in ends(control):
            # Set through the control, as the browser does, so that a missing observer is noticed.
            setattr(control, trait, end)
            seen.append(state(view))
            values = numbers(view)
            assert np.isfinite(values).all(), f"{name} at {control.value}"
            assert isinstance(view, LongView) or np.ptp(values) > 0, f"{name} at {control.value} draws nothing"
        assert seen[0] != seen[1], f"{name} is enabled but changes nothing"
        control.value = start


def pasted(view, **names):
    """The variables that the text under "The same in Python" leaves behind, and the value of its last line."""
    *body, last = ast.parse(html.unescape(re.sub("</?pre>", "", view._code.value))).body
    exec(ast.unparse(body), names)
    value = (eval if isinstance(last, ast.Expr) else exec)(ast.unparse(last), names)
    return SimpleNamespace(**names), value


def wander(view):
    """Move every control a step, as far as that keeps the work short."""
    for name, control in view.controls.items():
        if getattr(control, "disabled", True) or name in ("mpeg7", "size", "trials", "kind") or not ends(control):
            continue
        if hasattr(control, "options"):
            control.index = (control.index + 1) % len(control.options)
        elif isinstance(control, w.IntSlider | w.FloatSlider):
            control.value += control.step


def test_the_python_that_it_shows_gives_what_it_shows(view, monkeypatch):
    wander(view)
    if isinstance(view, LongView):
        _, value = pasted(view)
        assert repr(view.run().results) == repr(list(value.items() if isinstance(value, dict) else value))
        return
    shown, (names, _), asked = state(view), pasted(view), []
    if hasattr(names, "m") and hasattr(view, "match"):
        assert np.array_equal(names.m.pairs, view.match.pairs) and names.m.distance == view.match.distance
        asked.append("m")
    # Drawn again from the pasted variables, it must be the same picture.
    monkeypatch.setattr(view, "computed", lambda code=None: asked.append(code) or names)
    view.refresh()
    assert state(view) == shown
    assert asked, "nothing ties the picture to the code: draw from `computed`, or keep the code's `m` as `match`"


def test_its_text_is_fixed_and_it_shares_no_controls(view):
    twin = type(view)()
    assert repr(twin) == repr(view) and state(twin) == state(view)
    assert not set(map(id, twin.controls.values())) & set(map(id, view.controls.values()))


def test_the_workbench_opens_without_scipys_slowest_imports():
    code = "import sys, shapematch as sm; sm.explore(); print({'scipy.optimize', 'scipy.ndimage'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
