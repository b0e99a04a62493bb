"""What every view inherits: the conversation with the browser, errors, and long work."""

import base64
import json
import threading

import ipywidgets as w
import numpy as np
import pytest
from IPython import InteractiveShell

import shapematch as sm
from shapematch.figures import traces
from shapematch.figures.panels import chart_panel, matrix_panel
from shapematch.figures.style import SOURCE, compose
from shapematch.widgets import outputs
from shapematch.widgets.controls import slider
from shapematch.widgets.script import Script
from shapematch.widgets.view import LongView, View


class Ramp(View):
    """At 7 it fails, and from 8 it has a second panel."""

    def __init__(self):
        super().__init__(top=slider("Top", 1, 0, 9))

    def draw(self):
        top = self.values.top
        if top == 7:
            raise ValueError("<seven> is unlucky")
        ramp = chart_panel("Ramp", [traces.curve([0, 1], [0, top], SOURCE, "ramp")], x="x", y="y")
        return compose([ramp, matrix_panel("Eye", np.eye(top))] if top > 7 else [ramp])

    def code(self):
        return f"top = {self.values.top}"

    def clicked(self, trace, index):
        self.set(top=len(trace["name"]) + index)


def frame(view):
    return json.loads(view.figure.get_state()["frame"])


def click(view, revision):
    view.figure._handle_custom_msg({"revision": revision, "trace": 0, "index": 1}, [])


def test_a_frame_is_the_whole_figure_with_the_settings_that_it_shows():
    view = Ramp().set(top=9)
    sent = frame(view)
    assert [trace["type"] for trace in sent["data"]] == ["scatter", "heatmap"] and "xaxis2" in sent["layout"]
    assert np.frombuffer(base64.b64decode(sent["data"][0]["y"]["bdata"])).tolist() == [0, 9]
    assert sent["settings"] == [[view.controls["top"].model_id, "value", 9]]
    assert "xaxis2" not in frame(view.set(top=2))["layout"]


def test_a_click_reaches_the_view_unless_it_was_on_a_picture_of_other_settings():
    view = Ramp()
    old = frame(view)["layout"]["uirevision"]
    click(view.set(top=2), old)
    assert view.values.top == 2
    click(view, frame(view)["layout"]["uirevision"])
    assert view.figure.data[0].y[1] == 5


def test_the_figure_can_be_saved(tmp_path):
    sm.write_html(Ramp(), tmp_path / "ramp.html")
    assert "Ramp" in (tmp_path / "ramp.html").read_text("utf-8")


def test_a_script_runs_again_from_the_first_paragraph_that_changed():
    script = Script()
    first = script.run("a = []\n\nb = [1]\n\nc = []\n1 / 0")
    second = script.run("a = []\n\nb = [2]\n\nc = []")
    assert second.a is first.a and (first.b, second.b) == ([1], [2]) and second.c is not first.c


@pytest.fixture
def cell(monkeypatch):
    """Runs code as the cell of that name, and displays its value as Jupyter would."""
    shell = InteractiveShell(user_ns={"Ramp": Ramp})
    monkeypatch.setattr(outputs, "get_ipython", lambda: shell)
    monkeypatch.setattr(outputs, "_shown", {})

    def run(name, code):
        shell.run_cell(f"view = {code}; _ = view._repr_mimebundle_()", cell_id=name).raise_error()
        return shell.user_ns["view"]

    return run


def test_running_a_cell_again_leaves_no_more_widgets_open(cell):
    first, count = cell("a", "Ramp()"), len(w.Widget.get_manager_state()["state"])
    cell("a", "Ramp()")
    assert first.comm is None and len(w.Widget.get_manager_state()["state"]) == count


def test_a_view_lives_while_any_cell_shows_it_and_comes_back_when_shown_again(cell):
    view = cell("a", "kept = Ramp()")
    cell("b", "kept")
    cell("a", "Ramp()")
    assert view.comm
    cell("b", "Ramp()")
    assert view.comm is None
    assert cell("c", "kept.set(top=3)").comm and view.controls["top"].comm
    assert frame(view)["settings"] == [[view.controls["top"].model_id, "value", 3]]


def test_an_error_is_shown_in_place_of_the_figure_and_raised():
    view = Ramp()
    box, message = view.children[1:3]
    with pytest.raises(ValueError, match="unlucky"):
        view.controls["top"].value = 7
    assert box.layout.display == "none" and "&lt;seven&gt; is unlucky" in message.value
    view.set(top=3)
    assert box.layout.display is None and "unlucky" not in message.value


def test_set_names_the_controls_that_exist():
    with pytest.raises(ValueError, match=r"no control 'bottom'\. Use top"):
        Ramp().set(bottom=1)


class Counting(LongView):
    """Waits at the gate before its third result."""

    def __init__(self):
        self.waiting, self.gate = threading.Event(), threading.Event()
        super().__init__(step=slider("Step", 1, 0, 9))

    def work(self):
        step = self.values.step
        for k in range(4):
            if k == 2:
                self.worker = threading.current_thread()
                self.waiting.set()
                self.gate.wait()
            if not step:
                raise ArithmeticError("no step")
            yield (k + 1) / 4, k * step

    def draw(self):
        trace = traces.curve(range(len(self.results)), self.results, SOURCE)
        return compose([chart_panel("Count", [trace], x="x", y="y")])

    def code(self):
        return ""


def test_long_work_draws_every_result():
    view = Counting().set(step=2)
    view.gate.set()
    assert view.run().figure.data[0].y.tolist() == [0, 2, 4, 6]
    assert view.progress.value == 1 and view.button.description == "Run"


@pytest.mark.parametrize(("action", "kept"), [(lambda v: v.button.click(), [0, 1]), (lambda v: v.set(step=5), [])])
def test_stop_keeps_the_results_so_far_and_a_control_drops_them(action, kept):
    view = Counting()
    view.button.click()
    assert view.waiting.wait(60) and view.button.description == "Stop"
    action(view)
    view.gate.set()
    view.worker.join()
    assert view.figure.data[0].y.tolist() == kept and view.button.description == "Run"


def test_an_error_in_long_work_is_shown_and_raised():
    view = Counting().set(step=0)
    with pytest.raises(ArithmeticError):
        view.run()
    assert "ArithmeticError" in view.children[2].value and view.button.description == "Run"


class Endless(Counting):
    def work(self):
        self.worker = threading.current_thread()
        self.waiting.set()
        while not self.gate.is_set():
            sm.datasets.shape("cat")
        yield 1, 0


@pytest.mark.parametrize("action", [lambda v: v.button.click(), lambda v: v.set(step=5), lambda v: v.close()])
def test_work_ends_in_the_middle_of_a_step(action):
    view = Endless()
    view.button.click()
    assert view.waiting.wait(60) and "working" in view.caption("")
    action(view)
    view.worker.join(30)
    ended = not view.worker.is_alive()
    view.gate.set()
    assert ended and view.caption("") == "press Run"
