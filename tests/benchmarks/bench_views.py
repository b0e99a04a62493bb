"""Live views in real JupyterLab, beside the first release: set SHAPEMATCH_RELEASED to a checkout of it."""

import itertools
import os
import subprocess
import sys
from pathlib import Path
from statistics import median

import numpy as np
from tests.benchmarks.harness import Figure, duration, race, seconds
from tests.browser.lab import CHROMIUM, NOTEBOOKS, PLOT, control, drag, jupyter_lab

import shapematch as sm

RUNS = 3
COUNT_BYTES = """
window.received = 0;
window.WebSocket = class extends WebSocket {
    constructor(...given) {
        super(...given);
        this.addEventListener("message", ({data}) => window.received += data.byteLength ?? data.size ?? data.length);
    }
};
"""
RUN_ALL = f"""async () => {{
    const start = performance.now();
    window.received = 0;
    jupyterapp.commands.execute("notebook:run-all-cells");
    const painted = () => [...document.querySelectorAll("{PLOT}")].filter(plot => plot.querySelector(".annotation"));
    while (painted().length < 3) await new Promise(next => setTimeout(next, 20));
    return [(performance.now() - start) / 1000, window.received / 1e6];
}}"""


def speed():
    for name, values in [("noise", [0.01, 0.02]), ("particles", [30, 31]), ("samples", [100, 95])]:
        yield Figure(f"Kernel time for one move of the workbench's {name} slider", duration(_move(name, values)))
    if CHROMIUM is None:
        return
    if not os.environ.get("SHAPEMATCH_RELEASED"):
        raise SystemExit("Set SHAPEMATCH_RELEASED to a checkout of the first release (see docs/benchmarks.md).")
    # Or `shapematch lab` would compile during the timings.
    warm_up = [sys.executable, "-m", "shapematch.course.warm_up", *sorted(NOTEBOOKS.glob("*.ipynb"))]
    subprocess.run(warm_up, capture_output=True, check=True)
    libraries = Path(sm.__file__).parents[1], Path(os.environ["SHAPEMATCH_RELEASED"], "lib").resolve()
    with jupyter_lab(height=2600) as lab:
        lab.page.add_init_script(COUNT_BYTES)
        # The two take turns, so that any other load weighs on both.
        runs = [[_run_all(lab, library) for library in libraries] for _ in range(RUNS)]
        (start, sent), (old_start, old_sent) = np.median(runs, axis=0)
        yield Figure("Sent to the browser for three workbenches", f"{sent:.2f} MB", f"first release: {old_sent:.1f} MB")
        yield race("Run All to three painted workbenches", start, "first release", old_start)
        (latency, late), (old_latency, old_late) = (_slide(lab, library) for library in libraries)
    yield race("Slider to repaint, matching included", latency, "first release", old_latency)
    yield Figure("Repaints still to come after a drag through 30 values", str(late), f"first release: {old_late}")


def _move(name, values):
    """The time to match, draw and send."""
    bench, values = sm.explore(), itertools.cycle(values)
    return seconds(lambda: bench.set(**{name: next(values)}))


def _importing(library):
    return f"import sys\nsys.path.insert(0, {str(library)!r})\nimport shapematch as sm"


def _run_all(lab, library):
    """Seconds and megabytes, in a new page with a new kernel, and with the kernels compiled."""
    subprocess.run([sys.executable, "-c", f"{_importing(library)}\nsm.explore()"], check=True)
    lab.open(lab.write(_importing(library), *["sm.explore()"] * 3))
    lab.page.wait_for_timeout(1500)  # JupyterLab notes which notebook is open after a pause
    lab.refresh()
    lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.ready")
    lab.page.wait_for_timeout(2000)
    return lab.page.evaluate(RUN_ALL)


def _slide(lab, library):
    """With one view alone, since the release's may freeze when three start together."""
    (view,) = lab.run_code(_importing(library), "sm.explore()")
    return _latency(lab, view), drag(view, "Noise", 30)


def _latency(lab, view):
    """The median time from a key on the Noise slider to the end of the repaint, by the browser's clock."""
    lab.page.evaluate("addEventListener('keydown', () => window.pressed = performance.now(), true)")
    control(view, "Noise").scroll_into_view_if_needed()
    times = []
    for key in ["ArrowRight", "ArrowLeft"] * 8:
        lab.page.wait_for_timeout(500)
        lab.nudge(view, "Noise", key)
        times.append(view.locator(PLOT).evaluate("plot => plot.painted.at(-1) - window.pressed") / 1000)
    return median(times)
