"""Real JupyterLab in headless Chromium, on loopback, for tests, screenshots and benchmarks."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import sync_playwright

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
PATIENCE = 120  # seconds: a first run compiles, and the machine may be busy
VIEW = ".shapematch-view"
PLOT = ".js-plotly-plot"
#: A figure that shows what its controls say.
CURRENT = '.shapematch-canvas[data-notice=""]'
#: A busy machine misses the two seconds that anywidget gives a model to start. This makes every model miss them.
SLOW_START = """{
    const timeout = AbortSignal.timeout.bind(AbortSignal);
    AbortSignal.timeout = ms => timeout(ms == 2000 ? 0 : ms);
}"""
#: What anywidget then logs. Views do not depend on its deadline, so this is not counted as an error.
LATE = "[anywidget] Failed to initialize model."

_CURRENT = "jupyterapp.shell.currentWidget"
# WebGL in software, for 3D scenes; and no host but this one can be reached.
_FLAGS = ["--enable-unsafe-swiftshader", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"]
_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},
}


@contextmanager
def browser_page(height=900):
    """A page 1,280 pixels wide, and the list of the errors that reach its console."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS)
        page = browser.new_page(viewport={"width": 1280, "height": height})
        page.set_default_timeout(PATIENCE * 1000)
        errors = []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: LATE in str(error) or errors.append(str(error)))
        yield page, errors
        browser.close()


@contextmanager
def server(command, home, **variables):
    """Run a command that starts a Jupyter server, apart from the user's settings, and yield its address."""
    for name, settings in _SETTINGS.items():
        path = home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
    folders = {
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_DATA_DIR": "data",
        "IPYTHONDIR": "ipython",
    }
    environment = os.environ | {name: str(home / folder) for name, folder in folders.items()} | variables
    log = home / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(command, env=environment, cwd=home, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + PATIENCE
        while not (found := re.search(r"(http://(?:localhost|127\.0\.0\.1):[1-9]\S*)\s", log.read_text())):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The server did not start:\n{log.read_text()}")
            time.sleep(0.1)
        yield found[1]
    finally:
        process.terminate()
        process.wait()


@contextmanager
def jupyter_lab(height=900):
    """JupyterLab as `shapematch lab` starts it, on a temporary copy of the course."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary) / "course"
        command = [sys.executable, "-m", "shapematch", "lab", str(folder), "--no-browser", "--allow-root"]
        command += ["--port=0", "--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
        with server(command, Path(temporary)) as address, browser_page(height) as (page, errors):
            yield Lab(page, errors, folder, address)


class Lab:
    """One notebook at a time in one page. `errors` lists the console's errors since it was opened."""

    def __init__(self, page, errors, folder, address):
        self.page, self.errors, self.folder = page, errors, folder
        page.goto(address)
        self._wait_for_notebook()

    def run(self, name):
        """Open a notebook of the course and run all of it, after which Jupyter trusts it. Returns the views."""
        return self._run(name, len(nbformat.read(NOTEBOOKS / name, 4).cells))

    def run_code(self, *sources):
        """Run these cells in a new notebook. Returns its views."""
        return self._run(self.write(*sources), len(sources))

    def write(self, *sources):
        """Save a new notebook of these cells, and return its name."""
        name = f"scratch-{len(list(self.folder.iterdir()))}.ipynb"
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
        nbformat.write(notebook, self.folder / name)
        return name

    def views(self):
        """Every view of the open notebook, once each has been drawn."""
        count = self.page.evaluate(
            f"""[...{_CURRENT}.model.cells].flatMap(cell => cell.outputs?.toJSON() ?? [])
                .filter(output => String(output.data?.['text/plain']).includes('a live view')).length"""
        )
        views = [self.page.locator(VIEW).nth(k) for k in range(count)]
        for view in views:
            view.scroll_into_view_if_needed()
            view.locator(f"{PLOT} .annotation").first.wait_for()
        return views

    def reload(self):
        """Save, and load the page afresh while the kernel lives on. Returns the views."""
        self.page.evaluate(f"{_CURRENT}.context.save()")
        self.refresh()
        lost = self.page.get_by_text("model not found")
        self.page.locator(VIEW).or_(lost).first.wait_for(state="attached")
        assert lost.count() == 0
        return self.views()

    def refresh(self):
        self.errors.clear()
        self.page.reload()
        self._wait_for_notebook()

    def follows(self, view):
        """Move a control of the view, and wait until the figure is the one for the new setting."""
        sliders = view.locator(".noUi-target:not([disabled]) .noUi-handle")
        before = view.locator(PLOT).evaluate("plot => plot.layout.uirevision")
        if sliders.count():
            at_end = sliders.last.get_attribute("aria-valuenow") == sliders.last.get_attribute("aria-valuemax")
            sliders.last.press("ArrowLeft" if at_end else "ArrowRight")
        else:
            menu = view.locator("select:enabled").first
            menu.select_option(index=int(menu.evaluate("menu => menu.selectedIndex") == 0))
        changed = "([plot, before]) => plot.layout.uirevision !== before"
        self.page.wait_for_function(changed, arg=[view.locator(PLOT).element_handle(), before])
        view.locator(CURRENT).wait_for()

    @contextmanager
    def repainting(self, view):
        """Wait, after the block, until the view's figure has been drawn again."""
        before = repaints(view)
        yield
        plot = view.locator(PLOT).element_handle()
        self.page.wait_for_function("([plot, before]) => plot.painted.length > before", arg=[plot, before])

    def nudge(self, view, label, key="ArrowRight"):
        """Press a key on the slider with this label, and wait for the repaint."""
        with self.repainting(view):
            control(view, label).locator(".noUi-handle").press(key)

    def click_point(self, view, name, index):
        """Click, with the mouse, on a point of the trace that has this name, and wait for the repaint."""
        view.locator(PLOT).scroll_into_view_if_needed()
        x, y = view.locator(PLOT).evaluate(
            """(plot, [name, k]) => {
                const trace = plot._fullData.find(trace => trace.name === name);
                const box = plot.getBoundingClientRect();
                const x = plot._fullLayout[trace.xaxis.replace('x', 'xaxis')];
                const y = plot._fullLayout[trace.yaxis.replace('y', 'yaxis')];
                return [box.x + x._offset + x.d2p(trace.x[k]), box.y + y._offset + y.d2p(trace.y[k])];
            }""",
            [name, index],
        )
        with self.repainting(view):
            self.page.mouse.move(x, y)
            view.locator(".hovertext").first.wait_for()
            self.page.mouse.click(x, y)

    def _wait_for_notebook(self):
        self.page.wait_for_function(f"window.{_CURRENT.replace('.', '?.')}?.context?.isReady")
        self.page.evaluate("jupyterapp.restored.then(() => null)")

    def _run(self, name, cells):
        self.open(name)
        self.execute(0, cells - 1)
        return self.views()

    def open(self, name):
        """Close every notebook and its kernel, and open this one with a new kernel."""
        self.page.evaluate(
            """async () => {
                for (const open of [...jupyterapp.shell.widgets('main')]) {
                    await open.sessionContext?.ready;
                    await open.sessionContext?.session?.kernel?.info;
                    await open.sessionContext?.shutdown();
                    if (open.context) open.dispose();
                }
            }"""
        )
        self.page.evaluate(
            """async path => {
                const panel = await jupyterapp.commands.execute('docmanager:open', {path});
                await panel.revealed;
                await panel.sessionContext.ready;
                await panel.sessionContext.session.kernel.info;
                jupyterapp.shell.activateById(panel.id);
            }""",
            name,
        )
        self.page.wait_for_function(f"name => {_CURRENT}?.context?.path === name", arg=name)
        self.errors.clear()

    def execute(self, first, last):
        """Run the cells from `first` to `last` of the open notebook."""
        failures = self.page.evaluate(
            f"""async ([first, last]) => {{
                const notebook = {_CURRENT}.content;
                notebook.activeCellIndex = first;
                notebook.extendContiguousSelectionTo(last);
                await jupyterapp.commands.execute('notebook:run-cell');
                notebook.deselectAll();
                return [...notebook.model.cells].flatMap(cell => cell.outputs?.toJSON() ?? [])
                    .filter(output => output.output_type === 'error')
                    .map(output => `${{output.ename}}: ${{output.evalue}}`);
            }}""",
            [first, last],
        )
        if failures:
            raise RuntimeError(f"A cell failed:\n{failures[0]}")


def view_cells(name):
    """The numbers of the cells of a notebook of the course that show a live view."""
    cells = nbformat.read(NOTEBOOKS / name, 4).cells
    return [k for k, cell in enumerate(cells) if "a live view" in str(cell.get("outputs"))]


def control(view, label):
    """The control with this label."""
    return view.locator(".widget-inline-hbox").filter(has=view.page.get_by_text(label, exact=True))


def repaints(view):
    """How often the figure has been drawn since this was first asked. `plot.painted` holds the times."""
    return view.locator(PLOT).evaluate(
        """plot => {
            if (!plot.painted) {
                plot.painted = [];
                plot.on('plotly_afterplot', () => plot.painted.push(performance.now()));
            }
            return plot.painted.length;
        }"""
    )


def drag(view, label, steps):
    """Drag a slider to its right end. Returns how many repaints come after the pointer has arrived."""
    page, slider = view.page, control(view, label)
    slider.scroll_into_view_if_needed()
    track = slider.locator(".noUi-base").bounding_box()
    slider.locator(".noUi-handle").hover()
    repaints(view)
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"], track["y"], steps=steps)
    arrived = repaints(view)
    page.mouse.up()
    settled = None
    while (
        settled != (settled := repaints(view))
        or page.evaluate(f"{_CURRENT}.sessionContext.kernelDisplayStatus") != "idle"
    ):
        page.wait_for_timeout(1500)
    return settled - arrived


def shown(view):
    """The titles and captions in the figure, as the browser has drawn them."""
    return " | ".join(view.locator(f"{PLOT} .annotation-text").all_text_contents())


def clashes(view):
    """The titles and captions that run into another, or out of the figure."""
    return view.locator(PLOT).evaluate(
        """plot => {
            const texts = [...plot.querySelectorAll('.annotation-text')];
            const box = element => element.getBoundingClientRect(), edge = box(plot.parentElement).right;
            const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom - 3 && b.top < a.bottom - 3;
            return texts.filter(a => box(a).right > edge || texts.some(b => a !== b && meet(box(a), box(b))))
                .map(text => text.textContent);
        }"""
    )


def resize(view, width, height=900):
    """Give the window this size, and wait until the figure fills its new room."""
    view.page.set_viewport_size({"width": width, "height": height})
    view.scroll_into_view_if_needed()
    view.page.wait_for_timeout(300)  # JupyterLab lays itself out in a later frame
    fits = "plot => plot.layout.width === plot.parentElement.clientWidth"
    view.page.wait_for_function(fits, arg=view.locator(PLOT).element_handle())
