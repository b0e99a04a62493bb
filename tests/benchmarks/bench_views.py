"""How quickly a live view answers: in the kernel, and in real JupyterLab beside a bare FigureWidget."""

import itertools
import statistics

from tests.benchmarks.harness import Figure, duration, seconds
from tests.browser.lab import CHROMIUM, PLOT, control, drag, jupyter_lab

import shapematch as sm

WORKBENCH = "import shapematch as sm\nbench = sm.explore()\nbench"

# The same frames, computed beforehand, and set on a FigureWidget in the way that plotly recommends.
BARE = """
import ipywidgets as w, plotly.graph_objects as go

frames = [sm.explore().set(noise=k / 200).figure.snapshot() for k in range(2)]
figure = go.FigureWidget(frames[0])
slider = w.IntSlider(0, 0, 20, description="Noise")

def redraw(change):
    with figure.batch_update():
        for trace, new in zip(figure.data, frames[change.new].data):
            if trace.type == "heatmap":
                trace.z = new.z
            else:
                trace.x, trace.y = new.x, new.y

slider.observe(redraw, "value")
w.VBox([slider, figure]).add_class("bare")
"""


def speed():
    for name, values in [("noise", [0.01, 0.02]), ("particles", [30, 31]), ("samples", [100, 95])]:
        yield Figure(f"Kernel time for one move of the workbench's {name} slider", duration(_move(name, values)))
    if CHROMIUM is None:
        return
    with jupyter_lab() as lab:
        (view,) = lab.run_code(WORKBENCH, BARE)
        bare = lab.page.locator(".bare")
        bare.locator(f"{PLOT} .annotation").first.wait_for()
        ours, theirs = _latency(lab, view), _latency(lab, bare)
        value = f"{duration(ours)}, {ours / theirs:.2f} times as long"
        yield Figure("Slider to repaint, matching included", value, f"bare FigureWidget: {duration(theirs)}")
        late = [drag(view, label, 30) for label in ("Noise", "Particles", "Samples")]
        yield Figure("Repaints still to come after a drag through 30 values, most of 3", str(max(late)))


def _move(name, values):
    """The time to match, draw and send, with a browser that has always finished painting."""
    bench, values = sm.explore(), itertools.cycle(values)

    def move():
        bench.figure.set_state({"_js2py_traceDeltas": {"trace_edit_id": 0}})
        bench.controls[name].value = next(values)

    return seconds(move)


def _latency(lab, view):
    """The median time from a key on the Noise slider to the end of the repaint, by the browser's clock."""
    lab.page.evaluate("addEventListener('keydown', () => window.pressed = performance.now(), true)")
    control(view, "Noise").scroll_into_view_if_needed()
    times = []
    for key in ["ArrowRight", "ArrowLeft"] * 8:
        lab.page.wait_for_timeout(500)
        lab.nudge(view, "Noise", key)
        times.append(view.locator(PLOT).evaluate("plot => plot.painted.at(-1) - window.pressed") / 1000)
    return statistics.median(times)
