"""Which cell shows which view. A view that no cell shows any more is closed, and opened again if one does.

Jupyter itself keeps every widget for good, and sends them all to a page that is reloaded.
"""

from collections.abc import Iterable
from typing import Any

import ipywidgets as w
from IPython import get_ipython

#: The widgets that each cell shows. The running cell's are under None.
_shown: dict[str | None, list[w.Widget]] = {}


def show(widgets: list[w.Widget]) -> None:
    """Note that the running cell shows these."""
    for part in _parts(widgets):
        part.open()
    if shell := get_ipython():
        _shown.setdefault(None, []).extend(widgets)
        shell.events.register("post_run_cell", _cell_ran)


def _cell_ran(result: Any) -> None:
    widgets = _shown.pop(None, [])
    if not (result and result.info.cell_id):
        return
    deleted = getattr(get_ipython(), "parent_header", {}).get("metadata", {}).get("deletedCells", [])
    replaced = [widget for cell in (result.info.cell_id, *deleted) for widget in _shown.pop(cell, [])]
    _shown[result.info.cell_id] = widgets
    if replaced:
        kept = set(_parts(widget for widgets in _shown.values() for widget in widgets))
        for part in reversed(_parts(replaced)):
            if part not in kept:
                part.close()
                vars(part).pop("_repr_mimebundle_", None)  # closing hides this method, and with it the way back


def _parts(widgets: Iterable[Any]) -> list[w.Widget]:
    """The widgets and all that they are made of, parts first."""
    found = []
    for widget in widgets:
        if isinstance(widget, w.Widget):
            inner = [getattr(widget, name) for name in ("layout", "style") if widget.has_trait(name)]
            found += [*_parts([*inner, *(widget.children if isinstance(widget, w.Box) else ())]), widget]
    return found
