"""A FigureWidget that is redrawn from plain dicts. All use of plotly's private interface is in this file."""

import base64
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import plotly.graph_objects as go

from shapematch.figures.style import Drawing, Trace

PATIENCE = 3.0  # seconds to wait for the browser's receipt before sending the next frame anyway
GRACE = 0.15  # seconds that a frame which had to wait gives a newer one to take its place


class Canvas(go.FigureWidget):  # type: ignore[misc]
    """Shows the latest drawing. `data` and `layout` are for reading; `draw` changes them.

    The browser gets only what differs from its last frame, and only once it has painted that frame. Drawings
    made meanwhile replace one another, so frames are skipped and never queue.
    """

    def __init__(
        self, drawing: Drawing, on_click: Callable[[Trace, int], None], busy: AbstractContextManager[Any]
    ) -> None:
        """`busy` is a re-entrant lock that is held while a drawing is being made."""
        self._wanted: Drawing = {"data": [], "layout": {}}
        # The widget opens with its drawing: a browser that is still connecting can lose a prompt update.
        self._sent = drawing
        self._validated: go.Figure | None = None
        self._on_click = on_click
        self._busy = busy
        # A figure that is still loading would miss its messages, so the first waits for its first receipt.
        self._painting_until = math.inf
        super().__init__(layout={"template": "none"})
        self._config = {
            "displaylogo": False,
            "responsive": True,
            "modeBarButtons": [["toImage", "autoScale2d"]],
        }
        self.draw(drawing)

    def draw(self, drawing: Drawing) -> None:
        with self._busy:
            self._wanted, self._validated = drawing, None
            self._data, self._layout = drawing["data"], drawing["layout"]
            self._offer()

    def snapshot(self) -> go.Figure:
        """What is on show, as an ordinary plotly Figure."""
        if self._validated is None:
            self._validated = go.Figure(self._wanted)
        return self._validated

    @property
    def data(self) -> Any:
        return self.snapshot().data

    @property
    def layout(self) -> Any:
        # The constructor reads this too, before there is a drawing.
        return self.snapshot().layout if self._wanted["layout"] else super().layout

    def get_state(self, key: Any = None, drop_defaults: bool = False) -> dict[str, Any]:
        """A reloaded page asks for this, and plotly would answer with the figure as it was constructed."""
        state: dict[str, Any] = super().get_state(key, drop_defaults)
        for part in ("data", "layout"):
            if f"_widget_{part}" in state:
                state[f"_widget_{part}"] = _packed(self._sent[part])
        return state

    def set_state(self, sync_data: dict[str, Any]) -> None:
        """Of all that the browser reports, only receipts and clicks matter."""
        if sync_data.get("_js2py_traceDeltas"):
            with self._busy:
                self._painting_until = 0.0
                if self._sent is not self._wanted:
                    threading.Timer(GRACE, self._offer).start()
        if event := sync_data.get("_js2py_pointsCallback"):
            # The browser reports changes only, so clear the event or a second click would be lost.
            self.send_state("_js2py_pointsCallback")
            points = event["points"]
            if event["event_type"] == "plotly_click" and points["trace_indexes"]:
                self._on_click(self._sent["data"][points["trace_indexes"][0]], points["point_indexes"][0])

    def _offer(self) -> None:
        with self._busy:
            if self._sent is not self._wanted and time.monotonic() >= self._painting_until:
                self._send_changes()

    def _send_changes(self) -> None:
        old, new = self._sent["data"], self._wanted["data"]
        kept = next((k for k, (a, b) in enumerate(zip(old, new, strict=False)) if a["type"] != b["type"]), None)
        kept = min(len(old), len(new)) if kept is None else kept
        edits = {k: edit for k in range(kept) if (edit := dict(_differences(old[k], new[k], by_leaf=True)))}
        relayout = dict(_differences(self._sent["layout"], self._wanted["layout"], by_leaf=False))
        self._sent = self._wanted
        if edits or relayout or not kept == len(old) == len(new):
            self._painting_until = time.monotonic() + PATIENCE
        if kept < len(old):
            self._send_deleteTraces_msg(list(range(kept, len(old))))
        if edits or relayout:
            keys = {key for edit in edits.values() for key in edit}
            restyle = {key: [edit.get(key, "_undefined_") for edit in edits.values()] for key in keys}
            self._send_update_msg(restyle, relayout, list(edits))
        if kept < len(new):
            self._send_addTraces_msg(_packed(new[kept:]))


def _differences(
    old: dict[str, Any], new: dict[str, Any], by_leaf: bool, prefix: str = ""
) -> Iterator[tuple[str, Any]]:
    """Dotted paths and their new values. None unsets a path.

    Traces go `by_leaf`, because plotly refuses "line" for one trace beside "line.color" for another.
    """
    for key in old.keys() | new.keys():
        before, after = old.get(key), new.get(key)
        if before is after:
            continue
        nested = isinstance(before, dict), isinstance(after, dict)
        if any(nested) if by_leaf else all(nested):
            yield from _differences(before or {}, after or {}, by_leaf, f"{prefix}{key}.")
        elif (packed := _packed(after)) != _packed(before):
            yield prefix + key, packed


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
