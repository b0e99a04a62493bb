"""The base of every live view: controls, one figure, and the Python that reproduces it."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import CO_GENERATOR
from types import FrameType, SimpleNamespace
from typing import Any, Self

import ipywidgets as w

from shapematch.figures.style import Drawing, Trace, alarm, escape
from shapematch.widgets import outputs
from shapematch.widgets.canvas import Canvas
from shapematch.widgets.script import IMPORT, Script

#: The share of some work that is done, and one more result.
Steps = Iterator[tuple[float, Any]]


class View(w.VBox):  # type: ignore[misc]
    """Controls above one figure, which is redrawn in place whenever a control moves.

    A subclass passes its controls by name, and writes `code` and `draw`, which may take its results from `computed`.

    >>> from shapematch.figures import panels, style, traces
    >>> from shapematch.widgets.controls import slider
    >>> class Ramp(View):
    ...     def code(self):
    ...         return f"heights = [0, {self.values.top}]"
    ...     def draw(self):
    ...         ramp = traces.curve([0, 1], self.computed().heights, style.SOURCE)
    ...         return style.compose([panels.chart_panel("A ramp", [ramp], x="x", y="y")])
    >>> Ramp(top=slider("Top", 1, 0, 9)).set(top=4).figure.data[0].y.tolist()
    [0.0, 4.0]
    """

    def __init__(self, **controls: w.Widget) -> None:
        self.controls = controls
        self._lock = threading.RLock()
        #: Plain text under the figure, which `draw` may set.
        self.note = ""
        self._script, self._revision = Script(), 0
        self.figure = Canvas(self._click)
        self._message, self._code = w.HTML(layout={"margin": "0 12px"}), w.HTML()
        self._frame = w.VBox([self.figure.painter], layout={"overflow": "hidden"})
        self._holding = True
        self._redraw()
        self._holding = False
        columns = {"grid_template_columns": "repeat(auto-fill, minmax(260px, 1fr))", "grid_gap": "0 2px"}
        self._grid = w.GridBox(
            list(controls.values()), layout=columns | {"overflow": "hidden", "padding": "4px 10px 0 0"}
        )
        python = w.Accordion([self._code], titles=["The same in Python"])
        super().__init__([self._grid, self._frame, self._message, python], layout={"max_width": "1200px"})
        self.add_class("shapematch-view")
        for control in controls.values():
            if control.has_trait("value"):
                control.observe(self._moved, "value")

    def draw(self) -> Drawing:
        """The picture for `self.values`, from `figures.style.compose`. It may adjust controls."""
        raise NotImplementedError

    def code(self) -> str:
        """Python that reproduces what `draw` shows, given `import shapematch as sm`."""
        raise NotImplementedError

    def computed(self, code: str | None = None) -> SimpleNamespace:
        """The variables of `self.code()`, or of its first paragraphs. What has not changed is not run again."""
        return self._script.run(code or self.code())

    def clicked(self, trace: Trace, index: Any) -> None:
        """Respond to a click on point `index` of a trace, or on (row, column) of a heat map."""

    @property
    def values(self) -> SimpleNamespace:
        """The value of each control, by name. A slider's 0.30000000000000004 is 0.3."""
        values = {name: item.value for name, item in self.controls.items() if item.has_trait("value")}
        return SimpleNamespace(**{name: round(x, 12) if isinstance(x, float) else x for name, x in values.items()})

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

    def action(self, label: str, act: Callable[[], object], hint: str = "") -> w.Button:
        """A button that does something and redraws."""

        def pressed(button: w.Button) -> None:
            with self.changing():
                act()

        button = w.Button(description=label, tooltip=hint, layout={"width": "auto", "flex": "auto"})
        button.on_click(pressed)
        return button

    def refresh(self) -> None:
        with self.changing():
            pass

    @contextmanager
    def changing(self, keep_zoom: bool = False) -> Iterator[None]:
        """Redraw once when the block ends. An error takes the place of the figure, and is raised too."""
        with self._lock:
            if self._holding:
                yield
                return
            self._holding = self.figure.working = True
            self._revision += not keep_zoom
            try:
                yield
                self._redraw()
            except BaseException as error:
                self._show(f"{alarm(type(error).__name__)}: {escape(error)}", None)
                raise
            finally:
                self._holding = False

    def _redraw(self) -> None:
        self.note = ""
        plain = w.Checkbox | w.ToggleButton | w.Text | w.IntSlider | w.FloatSlider | w.FloatRangeSlider
        watched = [item for item in self.controls.values() if isinstance(item, plain) or "index" in item.keys]
        self.figure.draw(self.draw(), watched, self._revision)
        self._show(escape(self.note), IMPORT + self.code())

    def _show(self, message: str, code: str | None) -> None:
        self._frame.layout.display = "none" if code is None else None
        self._message.value = f'<div role="{"alert" if code is None else "status"}">{message}</div>'
        self._code.value = f"<pre>{escape(code or '')}</pre>"

    def _moved(self, change: Any) -> None:
        self.refresh()

    def _click(self, trace: Trace, index: Any) -> None:
        with self.changing(keep_zoom=True):
            self.clicked(trace, index)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        outputs.show([self.figure, self])
        return super()._repr_mimebundle_(**options)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: a live view. Run this cell in Jupyter to see it.>"


class LongView(View):
    """A view of work that takes a while: it has Run, a progress bar and Stop, and draws results as they come.

    A subclass also writes `work`. Its `draw` shows `self.results`, which is empty before a run and is
    emptied when a control moves. Interrupting the kernel does not reach a widget's callback; Stop does.
    """

    _running: Steps | None = None

    def __init__(self, **controls: w.Widget) -> None:
        self.results: list[Any] = []
        self.button = w.Button(description="Run", icon="play", button_style="primary", layout={"width": "90px"})
        self.progress = w.FloatProgress(0, min=0, max=1, layout={"width": "auto", "flex": "1"})
        super().__init__(**controls)
        self._grid.children += (w.HBox([self.button, self.progress], layout={"margin": "0 0 0 8px"}),)
        self.button.on_click(self._pressed)

    def work(self) -> Steps:
        """Yield (share done, one more result) after each piece of the work."""
        raise NotImplementedError

    def steps(self, total: int) -> Steps:
        """`work` for a view whose code leaves an iterator of `total` results in the variable `steps`."""
        for done, result in enumerate(Script().run(self.code()).steps, 1):
            yield done / total, result

    def caption(self, of_results: str) -> str:
        """What to write over the results, or over the empty chart."""
        return of_results if self.results else "working on the first result…" if self._running else "press Run"

    def run(self) -> Self:
        """Do all the work now."""
        steps = self._start()
        self._follow(steps, steps)
        return self

    def stop(self) -> None:
        """Keep the results so far, and do no more."""
        with self.changing(keep_zoom=True):
            self._set_running(None)

    def close(self) -> None:
        if self._running:
            self.stop()
        super().close()

    def _set_running(self, steps: Steps | None) -> None:
        self._running = steps
        self.button.description, self.button.icon = ("Stop", "stop") if steps else ("Run", "play")
        (self.add_class if steps else self.remove_class)("shapematch-running")

    def _pressed(self, button: w.Button) -> None:
        if self._running:
            self.stop()
        else:
            steps = self._start()
            threading.Thread(target=self._follow, args=[steps, self._stoppable(steps)], daemon=True).start()

    def _start(self) -> Steps:
        with self.changing():
            self._moved(None)
            self._set_running(steps := self.work())
        return steps

    def _stoppable(self, steps: Steps) -> Steps:
        """The steps. One may take minutes, so once they are unwanted its next call into the library ends it."""

        def watch(frame: FrameType, event: str, argument: Any) -> None:
            # Not in a generator, which may be closing and would ignore it. joblib may be waiting for its workers.
            if self._running is steps or frame.f_code.co_flags & CO_GENERATOR:
                return
            if frame.f_globals.get("__name__", "").startswith(("shapematch.", "joblib.parallel")):
                raise _Stopped

        while True:
            sys.settrace(watch)
            try:
                step = next(steps)
            except (StopIteration, _Stopped):
                return
            finally:
                sys.settrace(None)
            yield step

    def _follow(self, run: object, steps: Steps) -> None:
        try:
            for done, result in steps:
                with self.changing(keep_zoom=True):
                    if self._running is not run:
                        return
                    self.results.append(result)
                    self.progress.value = done
        except BaseException:
            if self._running is run:
                with self.changing():
                    self._set_running(None)
                    raise
        if self._running is run:
            self.stop()

    def _moved(self, change: Any) -> None:
        with self.changing():
            self._set_running(None)
            self.results, self.progress.value = [], 0


class _Stopped(BaseException):
    """Not an Exception, which work may catch to count a failed trial."""
