"""Results as CSV, TPS and HTML. No writer replaces a file unless it is told to."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from shutil import copymode
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import as_coordinates
from shapematch.io.tps import CONTOUR_COMMENTS, Y_DOWN_COMMENT

if TYPE_CHECKING:
    import pandas as pd

Specimens = Mapping[str, ArrayLike] | Iterable[ArrayLike]


def write_csv(frame: pd.DataFrame, path: str | PathLike[str], overwrite: bool = False) -> None:
    """Save a table so that a spreadsheet shows its text as text."""
    _save(csv_text(frame), path, overwrite)


def write_tps(
    shapes: Specimens,
    path: str | PathLike[str],
    overwrite: bool = False,
    *,
    names: Iterable[str] | None = None,
) -> None:
    """Save specimens as landmarks for tpsRelw, MorphoJ or geomorph. `read_all` gives them back exactly.

    `shapes` is a dict of name to shape, or a list or (specimens, points, 2) array with optional `names`.

    >>> import shapematch as sm
    >>> file = getfixture("tmp_path") / "kites.tps"
    >>> write_tps({"kite": sm.Contour([(0, 0), (3, 1), (4, 4), (0, 2)])}, file)
    >>> sm.read_all(file)
    {'kite': Contour('kite', 4 points, closed)}
    """
    _save(tps_text(shapes, names), path, overwrite)


def write_html(figure: Any, path: str | PathLike[str], overwrite: bool = False) -> None:
    """Save a plotly figure, or the figure of a live view, as one page that works without a network.

    >>> import plotly.graph_objects as go
    >>> file = getfixture("tmp_path") / "figure.html"
    >>> write_html(go.Figure(go.Scatter(x=[0, 1], y=[1, 0])), file)
    >>> "Plotly.newPlot" in file.read_text(encoding="utf-8")
    True
    """
    figure = getattr(figure, "figure", figure)
    if not hasattr(figure, "to_html"):
        raise TypeError(f"write_html needs a figure, such as m.plot(), not {type(figure).__name__}.")
    _save(figure.to_html(include_plotlyjs=True), path, overwrite)


def csv_text(frame: pd.DataFrame) -> str:
    """A leading apostrophe stops a spreadsheet from running a name as a formula."""

    def as_text(cell: object) -> object:
        return (
            f"'{cell}"
            if isinstance(cell, str) and (cell.lstrip().startswith(tuple("=+-@")) or cell.startswith(("\t", "\r")))
            else cell
        )

    safe = frame.rename(columns=as_text)
    for k, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            safe.isetitem(k, frame.iloc[:, k].astype(object).map(as_text))
    # With both characters in the line end, a name that holds either one is quoted.
    return str(safe.to_csv(index=False, lineterminator="\r\n"))


def tps_text(shapes: Specimens, names: Iterable[str] | None = None) -> str:
    specimens = list(shapes.values() if isinstance(shapes, Mapping) else shapes)
    if names is None and isinstance(shapes, Mapping):
        names = shapes
    elif names is None:
        names = [getattr(shape, "name", None) or str(k) for k, shape in enumerate(specimens)]
    labels = [str(name) for name in names]
    if not specimens or len(labels) != len(specimens):
        raise ValueError(
            f"There are {len(specimens)} specimens and {len(labels)} names: give at least one, each named."
        )
    lines = []
    for name, shape in zip(labels, specimens, strict=True):
        if name.splitlines() != [name]:
            raise ValueError(f"A name in a TPS file must be one line of text, not {name!r}.")
        if np.ndim(shape) < 2:
            raise ValueError("write_tps takes several specimens. For one, pass {name: shape}.")
        points = as_coordinates(shape)
        if points.shape[1] > 3:
            raise ValueError(f"TPS holds points in 2D or 3D, and {name!r} has shape {points.shape}.")
        lines.append(f"{'LM' if points.shape[1] == 2 else 'LM3'}={len(points)}")
        lines += [" ".join(map(repr, row)) for row in points.tolist()]
        lines.append(f"ID={name}")
        remarks = [CONTOUR_COMMENTS[shape.closed]] if isinstance(shape, Contour) else []
        if remarks := remarks + [Y_DOWN_COMMENT] * getattr(shape, "y_down", False):
            lines.append(f"COMMENT={', '.join(remarks)}")
    return "\n".join(lines) + "\n"


def _save(text: str, path: str | PathLike[str], overwrite: bool) -> None:
    file, data = Path(path).expanduser(), text.encode()
    if overwrite and file.is_file():
        # Written aside and renamed, so that a full disk cannot cost the old file.
        with TemporaryDirectory(dir=file.resolve().parent) as scratch:
            draft = Path(scratch, "draft")
            draft.write_bytes(data)
            copymode(file, draft)
            draft.replace(file.resolve())
        return
    try:
        with file.open("xb") as stream:
            stream.write(data)
    except FileExistsError:
        raise FileExistsError(f"{file} exists. Choose another name, or pass overwrite=True.") from None
