"""What every view inherits: the conversation with the browser, errors, and long work."""

import base64
import copy
import threading

import numpy as np
import pytest

from shapematch.figures import traces
from shapematch.figures.panels import chart_panel, matrix_panel
from shapematch.figures.style import SOURCE, compose
from shapematch.widgets.controls import slider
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


class Browser:
    """Records the edits that a view's figure sends, and answers as plotly.js does."""

    def __init__(self, view):
        self.figure, self.edits = view.figure, []
        names = ["_py2js_update", "_py2js_addTraces", "_py2js_deleteTraces"]
        self.figure.observe(lambda edit: edit.new and self.edits.append(copy.deepcopy(edit.new)), names)
        self.painted()

    def painted(self):
        self.figure.set_state({"_js2py_traceDeltas": {"trace_deltas": [], "trace_edit_id": 0}})
        for thread in threading.enumerate():
            if getattr(thread, "function", None) == self.figure._offer:
                thread.join()

    def click(self, trace, index):
        points = {"trace_indexes": [trace], "point_indexes": [index]}
        self.figure.set_state({"_js2py_pointsCallback": {"event_type": "plotly_click", "points": points}})


def unpacked(array):
    return np.frombuffer(base64.b64decode(array["bdata"]), array["dtype"]).tolist()


def test_only_what_changed_is_sent():
    view = Ramp()
    browser = Browser(view)
    view.set(top=4)
    (edit,) = browser.edits
    assert list(edit["style_data"]) == ["y"] and edit["layout_data"] == {}
    assert unpacked(edit["style_data"]["y"][0]) == [0, 4]
    browser.painted()
    view.refresh()
    assert len(browser.edits) == 1


def test_frames_are_skipped_while_the_browser_paints(monkeypatch):
    monkeypatch.setattr("shapematch.widgets.canvas.PATIENCE", np.inf)
    view = Ramp()
    browser = Browser(view)
    for top in range(2, 7):
        view.set(top=top)
    assert view.figure.data[0].y[1] == 6
    browser.painted()
    assert [unpacked(edit["style_data"]["y"][0])[1] for edit in browser.edits] == [2, 6]


def test_a_reloaded_page_gets_the_current_figure():
    view = Ramp()
    browser = Browser(view)
    view.set(top=9)
    state = view.figure.get_state()
    assert [trace["type"] for trace in state["_widget_data"]] == ["scatter", "heatmap"]
    assert unpacked(state["_widget_data"][0]["y"]) == [0, 9] and "xaxis2" in state["_widget_layout"]
    browser.painted()
    view.set(top=2)
    assert browser.edits[-2]["delete_inds"] == [1] and browser.edits[-1]["layout_data"]["xaxis2"] is None


def test_a_click_reaches_the_view():
    view = Ramp()
    Browser(view).click(0, 1)
    assert view.figure.data[0].y[1] == 5


def test_an_error_is_shown_in_place_of_the_figure_and_raised():
    view = Ramp()
    frame, message = view.children[2:4]
    with pytest.raises(ValueError, match="unlucky"):
        view.controls["top"].value = 7
    assert frame.layout.display == "none" and "&lt;seven&gt; is unlucky" in message.value
    view.set(top=3)
    assert frame.layout.display is None and "unlucky" not in message.value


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
    assert "ArithmeticError" in view.children[3].value and view.button.description == "Run"
