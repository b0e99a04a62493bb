"""Live views in real JupyterLab, beside the first release: set SHAPEMATCH_RELEASED to a checkout of it."""

import itertools
import os
import subprocess
import sys
from pathlib import Path
from statistics import median

from tests.benchmarks.harness import Figure, duration, race, seconds
from tests.browser.lab import CHROMIUM, NOTEBOOKS, PLOT, control, drag, jupyter_lab

import shapematch as sm

CELLS = ["import shapematch as sm", *["sm.explore()"] * 3]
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
    start, sent, latency, late = _measure()
    released = _measure(PYTHONPATH=str(Path(os.environ["SHAPEMATCH_RELEASED"], "lib").resolve()))
    yield Figure("Sent to the browser for three workbenches", f"{sent:.2f} MB", f"first release: {released[1]:.1f} MB")
    yield race("Run All to three painted workbenches", start, "first release", released[0])
    yield race("Slider to repaint, matching included", latency, "first release", released[2])
    yield Figure("Repaints still to come after a drag through 30 values", str(late), f"first release: {released[3]}")


def _move(name, values):
    """The time to match, draw and send."""
    bench, values = sm.explore(), itertools.cycle(values)
    return seconds(lambda: bench.set(**{name: next(values)}))


def _measure(**variables):
    """Each run has a new page and a new kernel. The first, which may compile, does not count."""
    with jupyter_lab(height=2600, **variables) as lab:
        lab.page.add_init_script(COUNT_BYTES)
        runs = []
        for _ in range(1 + RUNS):
            lab.open(lab.write(*CELLS))
            lab.page.wait_for_timeout(1500)  # JupyterLab notes which notebook is open after a pause
            lab.refresh()
            lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.ready")
            lab.page.wait_for_timeout(2000)
            runs.append(lab.page.evaluate(RUN_ALL))
        # One view alone, since the release's may freeze when three start together.
        (view,) = lab.run_code(*CELLS[:2])
        return *map(median, zip(*runs[1:], strict=True)), _latency(lab, view), drag(view, "Noise", 30)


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
