"""A table as CSV whose text stays text in a spreadsheet."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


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
