"""The base of every live view: controls, one figure, and the Python that reproduces it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any, Self

import ipywidgets as w

from shapematch.figures.style import WRONG, Drawing, Trace, escape
from shapematch.widgets.canvas import Canvas

_STYLE = """<style>
.shapematch-view .widget-readout { min-width: 40px; box-shadow: none; }
.shapematch-view .widget-inline-hbox:has(:disabled, [disabled]) { opacity: 0.4; }
.shapematch-view .widget-hslider .slider-container { margin: 0 6px; }
.shapematch-view .widget-checkbox { min-width: 0; }
.shapematch-view .widget-html-content { line-height: 1.5; }
.shapematch-view .jupyter-widget-Collapse-header { background: none; border: none; padding: 2px 8px; }
.shapematch-view .jupyter-widget-Collapse-contents { border: none; padding: 2px 24px; }
.shapematch-view pre { margin: 0; line-height: 1.4; white-space: pre-wrap; }
</style>"""


class View(w.VBox):  # type: ignore[misc]
    """Controls above one figure, which is redrawn in place whenever a control moves.

    A subclass passes its controls by name, and writes `draw` and `code`.

    >>> from shapematch.figures import panels, style, traces
    >>> from shapematch.widgets.controls import slider
    >>> class Ramp(View):
    ...     def draw(self):
    ...         ramp = traces.curve([0, 1], [0, self.values.top], style.SOURCE)
    ...         return style.compose([panels.chart_panel("A ramp", [ramp], x="x", y="y")])
    ...     def code(self):
    ...         return f"top = {self.values.top}"
    >>> Ramp(top=slider("Top", 1, 0, 9)).set(top=4).figure.data[0].y.tolist()
    [0.0, 4.0]
    """

    def __init__(self, **controls: w.Widget) -> None:
        self.controls = controls
        self._lock = threading.RLock()
        #: Plain text under the figure, which `draw` may set.
        self.note = ""
        self._holding = True
        self.figure = Canvas(self.draw(), self._click, self._lock)
        self._holding = False
        self._message, self._code = w.HTML(layout={"margin": "0 12px"}), w.HTML()
        self._frame = w.VBox([self.figure], layout={"overflow": "hidden"})
        columns = {"grid_template_columns": "repeat(auto-fill, minmax(260px, 1fr))", "grid_gap": "0 2px"}
        self._grid = w.GridBox(
            list(controls.values()), layout=columns | {"overflow": "hidden", "padding": "4px 10px 0 0"}
        )
        self._describe()
        python = w.Accordion([self._code], titles=["The same in Python"])
        style = w.HTML(_STYLE, layout={"display": "none"})
        super().__init__([style, self._grid, self._frame, self._message, python], layout={"max_width": "1200px"})
        self.add_class("shapematch-view")
        for control in controls.values():
            if control.has_trait("value"):
                control.observe(self._moved, "value")

    def draw(self) -> Drawing:
        """The picture for `self.values`, from `figures.style.compose`. It may adjust controls."""
        raise NotImplementedError

    def code(self) -> str:
        """Python that reproduces what `draw` has just shown, given `import shapematch as sm`."""
        raise NotImplementedError

    def clicked(self, trace: Trace, index: Any) -> None:
        """Respond to a click on point `index` of a trace, or on (row, column) of a heat map."""

    @property
    def values(self) -> SimpleNamespace:
        """The value of each control, by name."""
        controls = self.controls.items()
        return SimpleNamespace(**{name: item.value for name, item in controls if item.has_trait("value")})

    def set(self, **values: Any) -> Self:
        """Move several controls, and redraw once."""
        if unknown := values.keys() - self.controls.keys():
            raise ValueError(f"There is no control {min(unknown)!r}. Use {', '.join(self.controls)}.")
        with self.changing():
            for name, value in values.items():
                self.controls[name].value = value
        return self

    def enable(self, **applies: bool) -> None:
        """Grey out the controls that make no sense at present."""
        for name, on in applies.items():
            self.controls[name].disabled = not on

    def refresh(self) -> None:
        with self.changing():
            pass

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Redraw once when the block ends. An error takes the place of the figure, and is raised too."""
        with self._lock:
            if self._holding:
                yield
                return
            self._holding = True
            try:
                yield
                self.note = ""
                self.figure.draw(self.draw())
                self._describe()
            except Exception as error:
                self._show(f'<b style="color:{WRONG}">{type(error).__name__}:</b> {escape(error)}', None)
                raise
            finally:
                self._holding = False

    def _describe(self) -> None:
        self._show(escape(self.note), f"import shapematch as sm\n\n{self.code()}")

    def _show(self, message: str, code: str | None) -> None:
        self._frame.layout.display = "none" if code is None else None
        self._message.value = f'<div role="{"alert" if code is None else "status"}">{message}</div>'
        self._code.value = f"<pre>{escape(code or '')}</pre>"

    def _moved(self, change: Any) -> None:
        self.refresh()

    def _click(self, trace: Trace, index: Any) -> None:
        with self.changing():
            self.clicked(trace, index)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: a live view. Run this cell in Jupyter to see it.>"


class LongView(View):
    """A view of work that takes a while: it has Run, a progress bar and Stop, and draws results as they come.

    A subclass also writes `work`. Its `draw` shows `self.results`, which is empty before a run and is
    emptied when a control moves. Interrupting the kernel does not reach a widget's callback; Stop does.
    """

    def __init__(self, **controls: w.Widget) -> None:
        self.results: list[Any] = []
        self.button = w.Button(description="Run", icon="play", button_style="primary", layout={"width": "90px"})
        self.progress = w.FloatProgress(0, min=0, max=1, layout={"width": "auto", "flex": "1"})
        self._running: Iterator[tuple[float, Any]] | None = None
        super().__init__(**controls)
        self._grid.children += (w.HBox([self.button, self.progress], layout={"margin": "0 0 0 8px"}),)
        self.button.on_click(self._pressed)

    def work(self) -> Iterator[tuple[float, Any]]:
        """Yield (share done, one more result) after each short piece of the work."""
        raise NotImplementedError

    def run(self) -> Self:
        """Do all the work now."""
        self._follow(self._start())
        return self

    def stop(self) -> None:
        """Keep the results so far, and do no more."""
        self._running = None
        self.button.description, self.button.icon = "Run", "play"

    def _pressed(self, button: w.Button) -> None:
        if self._running:
            self.stop()
        else:
            threading.Thread(target=self._follow, args=[self._start()], daemon=True).start()

    def _start(self) -> Iterator[tuple[float, Any]]:
        with self.changing():
            self._moved(None)
            self._running = steps = self.work()
            self.button.description, self.button.icon = "Stop", "stop"
        return steps

    def _follow(self, steps: Iterator[tuple[float, Any]]) -> None:
        try:
            for done, result in steps:
                with self.changing():
                    if self._running is not steps:
                        return
                    self.results.append(result)
                    self.progress.value = done
        except Exception:
            with self.changing():
                raise
        finally:
            if self._running is steps:
                self.stop()

    def _moved(self, change: Any) -> None:
        with self.changing():
            self.stop()
            self.results, self.progress.value = [], 0
