"""A table as CSV whose text stays text in a spreadsheet."""

import re
from typing import Any


def csv_text(frame: Any) -> str:
    """A byte order mark tells Excel that it is UTF-8, and an apostrophe that a name is no formula."""

    def as_text(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[-=+@]|[\t\r]", cell) else cell

    safe = frame.rename(columns=as_text)
    for k, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            safe.isetitem(k, frame.iloc[:, k].astype(object).map(as_text))
    # With both characters in the line end, a name that holds either one is quoted.
    return "\ufeff" + str(safe.to_csv(index=False, lineterminator="\r\n"))
