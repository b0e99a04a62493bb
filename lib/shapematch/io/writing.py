"""Saving text, tables and figures. No writer replaces a file unless it is told to."""

import re
from os import PathLike
from pathlib import Path
from shutil import copymode
from tempfile import TemporaryDirectory
from typing import Any


def csv_text(frame: Any) -> str:
    """A byte order mark tells Excel that it is UTF-8, and an apostrophe that a name is no formula."""
    formula = re.compile(r"^(?=\s*[-=+@]|[\t\r])")
    safe = frame.replace(formula, "'", regex=True).rename(columns=lambda k: formula.sub("'", str(k)))
    # With both characters in the line end, a name that holds either one is quoted.
    return "\ufeff" + str(safe.to_csv(index=False, lineterminator="\r\n"))


def write_csv(frame: Any, path: str | PathLike[str], overwrite: bool = False) -> None:
    """Save a DataFrame so that a spreadsheet shows its text as text."""
    save_text(csv_text(frame), path, overwrite)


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
    save_text(figure.to_html(include_plotlyjs=True), path, overwrite)


def save_text(text: str, path: str | PathLike[str], overwrite: bool) -> None:
    """Written aside and renamed, so that a failure leaves no half file and does not cost the old one."""
    file = Path(path).expanduser().resolve()
    if file.exists() and not (overwrite and file.is_file()):
        raise FileExistsError(f"{path} exists. Choose another name, or pass overwrite=True.")
    with TemporaryDirectory(dir=file.parent.resolve(strict=True)) as scratch:
        draft = Path(scratch, "draft")
        draft.write_bytes(text.encode())
        file.touch(exist_ok=overwrite)
        copymode(file, draft)
        draft.replace(file)
