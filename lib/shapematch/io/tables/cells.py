"""A table of cells, and numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from shapematch._numeric import Floats, Ints
from shapematch.io.options import Column, listing

NUMERAL = re.compile(r"[-+−–(]?(?:\d[\d.,'’\xa0\u202f]*|[.,]\d+)(?:e[-+−]?\d+)?[-)]?", re.IGNORECASE)
MISSING = {"", "na", "nan", "n/a", "#n/a", "null", "none", "?", "-"}
_GROUPED = r"[-+]?(?=[.,]?\d)(?:[1-9]\d{0,2}(?:[%s '’]\d{3})+|\d*)(?:[%s]\d*)?(?:[eE][-+]?\d+)?"
_WRITTEN_WITH = {".": re.compile(_GROUPED % (",", ".")), ",": re.compile(_GROUPED % (".", ","))}


@dataclass
class Table:
    """The rows of data, column by column."""

    names: list[str]  # blank without a header
    columns: list[NDArray[Any]]
    lines: Ints  # of each row
    restarts: Sequence[int] = ()  # the lines on which the header is repeated
    separator: str = ""
    y_down: bool | None = None
    title: str = ""  # the text above the data, from the header down if there is one

    def titles(self, columns: Iterable[int]) -> list[Column]:
        return [self.names[k] if self.names[k] and self.names.count(self.names[k]) == 1 else k for k in columns]

    def find(self, wanted: Column | Sequence[Column]) -> list[int]:
        """Columns by name, in any letter case, or by position from 0."""
        titles = self.titles(everything := range(len(self.names)))
        places: dict[Column, int] = {key: k for k in everything for key in (str(titles[k]).casefold(), k)}
        try:
            keys = [wanted] if isinstance(wanted, str | int) else wanted
            return [titles.index(k) if k in titles else places[k.casefold() if isinstance(k, str) else k] for k in keys]
        except KeyError as error:
            raise ValueError(f"There is no single column {error}. Choose from {listing(titles, 20)}.") from None

    def question(self, problem: str, *readings: str) -> ValueError:
        """An error that shows the first rows, and the argument for each way to read them."""
        rows = [self.titles(range(len(self.names))), *zip(*(column[:3] for column in self.columns), strict=True)]
        shown = [" ".join(f"{str(cell)[:24]:>10}" for cell in row[:40]) for row in rows]
        return ValueError("\n".join([problem, *shown, *(f"Pass {reading}." for reading in readings)]))

    def is_numeric(self, column: int) -> bool:
        given = list(islice((cell for cell in map(str, self.columns[column]) if cell.casefold() not in MISSING), 20))
        return 2 * count_numbers(given) > len(given)

    def numbers(self, columns: list[int], decimal: str | None) -> Floats:
        """These columns side by side, with NaN where a value is missing."""
        cells = np.column_stack([self.columns[k] for k in columns])
        if decimal != "," and self.separator != ";":
            with suppress(ValueError):
                return cells.astype(np.float64, copy=False)
        texts = [_plain(str(cell)) for cell in cells.ravel()]
        decimal = decimal or self._decimal_mark(texts)
        values = np.full(len(texts), np.nan)
        for k, text in enumerate(texts):
            if _WRITTEN_WITH[decimal].fullmatch(text):
                values[k] = float(re.sub(rf"[^-+\deE{decimal}]", "", text).replace(",", "."))
            elif text.casefold() not in MISSING:
                line, title = self.lines[k // len(columns)], self.titles(columns)[k % len(columns)]
                raise ValueError(f"Line {line} has {text[:40]!r} in column {title!r}, which is not a number.")
        return values.reshape(cells.shape)

    def _decimal_mark(self, texts: list[str]) -> str:
        """The mark that explains most values. Where 1,234 or 1.234 could be either, the caller must say."""
        marked = [text for text in texts if "," in text or "." in text]
        fits = {mark: sum(map(bool, map(form.fullmatch, marked))) for mark, form in _WRITTEN_WITH.items()}
        # Semicolons are the habit of places where a point groups thousands.
        suspect = "," in "".join(marked) or (self.separator == ";" and 0 < len(marked) < len(texts))
        if suspect and fits["."] == fits[","] == len(marked):
            readings = "decimal=',' if decimals follow a comma", "decimal='.' if they follow a point"
            raise self.question(f"In {marked[0]!r} the mark may separate decimals or thousands.", *readings)
        return max(fits, key=fits.__getitem__)


def count_numbers(row: Iterable[str]) -> int:
    return sum(map(bool, map(NUMERAL.fullmatch, row)))


def _plain(text: str) -> str:
    """With ordinary digits and spaces, and the minus sign in front."""
    text = normalize("NFKC", text).strip().replace("−", "-").replace("–", "-")
    return re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", text)
