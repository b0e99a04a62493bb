"""The figure of a live view. Each frame is sent whole, and `canvas.js` hands it to `Plotly.react`.

anywidget drops all messages to a model that took over two seconds to start, as happens on a busy machine. So frames
travel in a plain widget model, and the anywidget, which only paints, is never sent anything.
"""

import base64
import gzip
import json
import math
from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files
from typing import Any

import anywidget
import ipywidgets as w
import numpy as np
import plotly.graph_objects as go
import traitlets

from shapematch.figures.style import Drawing, Trace


class Canvas(w.Widget):  # type: ignore[misc]
    """Shows the latest drawing. `data`, `layout`, `to_html` and the like are those of its `snapshot`."""

    frame = traitlets.Unicode().tag(sync=True)
    #: Whether a newer drawing is being made.
    working = traitlets.Bool(False).tag(sync=True)

    def __init__(self, on_click: Callable[[Trace, Any], None]) -> None:
        super().__init__()
        self._on_click, self._revision = on_click, ""
        library = _library()
        library.open()  # in case all widgets were closed
        self.painter = _Painter(canvas=self.model_id, library=library.model_id)
        self.on_msg(self._clicked)

    def draw(self, drawing: Drawing, controls: Iterable[w.Widget], revision: int) -> None:
        """The browser marks the picture as out of date while `controls` differ from what they are now.

        A zoom lasts until they or `revision` change.
        """
        keys = {control: "index" if "index" in control.keys else "value" for control in controls}
        settings = [(item.get_view_spec()["model_id"], key, getattr(item, key)) for item, key in keys.items()]
        self._drawing, self._revision = drawing, f"{revision} {[value for *_, value in settings]}"
        self._snapshot: go.Figure | None = None
        frame = {"data": drawing["data"], "layout": drawing["layout"] | {"uirevision": self._revision}}
        with self.hold_sync():
            self.frame = json.dumps(_packed(frame | {"settings": settings}), separators=(",", ":"))
            self.working = False

    def snapshot(self) -> go.Figure:
        """What is on show, as an ordinary plotly Figure."""
        if self._snapshot is None:
            self._snapshot = go.Figure(self._drawing)
        return self._snapshot

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.snapshot(), name)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.painter._repr_mimebundle_(**options)

    def _clicked(self, canvas: "Canvas", click: dict[str, Any], buffers: Any) -> None:
        if click["revision"] == self._revision:
            self._on_click(self._drawing["data"][click["trace"]], click["index"])


class _Painter(anywidget.AnyWidget):  # type: ignore[misc]
    _esm = (files(__package__) / "canvas.js").read_text("utf-8")
    _css = (files(__package__) / "view.css").read_text("utf-8")
    canvas = traitlets.Unicode().tag(sync=True)
    library = traitlets.Unicode().tag(sync=True)


class _Library(w.Widget):  # type: ignore[misc]
    gzipped = traitlets.Bytes().tag(sync=True)


@cache
def _library() -> _Library:
    """plotly.js, which a kernel sends once for all its views."""
    return _Library(gzipped=gzip.compress((files("plotly") / "package_data/plotly.min.js").read_bytes(), 5))


def _packed(value: Any) -> Any:
    """The value as JSON. Arrays of numbers become plotly's base64 form, which nothing has to walk."""
    if isinstance(value, dict):
        return {key: _packed(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [item if isinstance(item, str) else _packed(item) for item in value]
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.size:
        dtype = "u1" if value.dtype == np.uint8 else "f8"
        text = base64.b64encode(value.astype(dtype, copy=False).tobytes()).decode()
        return {"dtype": dtype, "bdata": text, "shape": ",".join(map(str, value.shape))}
    if isinstance(value, np.ndarray | np.generic):
        return _packed(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value
