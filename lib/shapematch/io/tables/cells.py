"""A table of cells, and numbers as people and spreadsheets write them."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shapematch._numeric import Floats, Ints

Row = list[str]

NUMERAL = re.compile(r"[-+−–(]?(?:\d[\d.,'’\xa0\u202f]*|[.,]\d+)(?:e[-+−]?\d+)?[-)]?", re.IGNORECASE)
MISSING = {"", "na", "nan", "n/a", "#n/a", "null", "none", "?", "-"}
_WRITTEN_WITH = {
    mark: re.compile(
        rf"[-+]?(?=[.,]?\d)(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d*)(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?"
    )
    for mark, group in ((".", ","), (",", "."))
}


@dataclass(frozen=True)
class Table:
    names: Row | None
    #: Text, or floats where they were plainly coordinates.
    columns: list[NDArray[Any]]
    #: The line of the file that each row came from.
    lines: Ints
    #: Semicolons are the habit of places where a point groups thousands.
    semicolons: bool = False

    def title(self, column: int) -> str | int:
        return self.names[column] if self.names and self.names[column] else column

    def is_numeric(self, column: int) -> bool:
        cells = self.columns[column]
        if cells.dtype.kind == "f":
            return True
        given = [cell for cell in cells[:200] if cell.strip().casefold() not in MISSING]
        return 2 * count_numbers(given) > len(given)

    def numbers(self, columns: list[int], decimal: str | None) -> Floats:
        """These columns side by side, with NaN where a value is missing."""
        cells = np.column_stack([self.columns[k] for k in columns])
        if (decimal != "," and not self.semicolons) or cells.dtype.kind == "f":
            with suppress(ValueError):
                return cells.astype(np.float64, copy=False)
        texts = [_plain(str(cell)) for cell in cells.ravel()]
        decimal = decimal or self._decimal_mark(texts)
        values = np.full(len(texts), np.nan)
        for k, text in enumerate(texts):
            if text.casefold() not in MISSING:
                if not _WRITTEN_WITH[decimal].fullmatch(text):
                    raise ValueError(
                        f"Line {self.lines[k // len(columns)]} has {text[:40]!r} in column "
                        f"{self.title(columns[k % len(columns)])!r}, which is not a number. Correct it."
                    )
                values[k] = float(re.sub(rf"[^-+\deE{decimal}]", "", text).replace(",", "."))
        return values.reshape(cells.shape)

    def _decimal_mark(self, texts: list[str]) -> str:
        """The mark that explains most values. Where 1,234 or 1.234 could be either, the caller must say."""
        marked = [text for text in texts if "," in text or "." in text]
        fits = {mark: sum(map(bool, map(form.fullmatch, marked))) for mark, form in _WRITTEN_WITH.items()}
        suspect = "," in "".join(marked) or (self.semicolons and 0 < len(marked) < len(texts))
        if suspect and fits["."] == fits[","] == len(marked):
            raise ValueError(
                f"In {marked[0]!r} the mark may separate decimals or thousands. Name the decimal mark: "
                "decimal=',' or decimal='.'."
            )
        return max(fits, key=fits.__getitem__)


def count_numbers(row: Row) -> int:
    return sum(bool(NUMERAL.fullmatch(cell.strip())) for cell in row)


def _plain(text: str) -> str:
    """With ordinary digits and spaces, and the minus sign in front."""
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-").replace("–", "-")
    return re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", text)
