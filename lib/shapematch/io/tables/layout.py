"""From delimited text or a worksheet to a header and columns, past titles, units and totals."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from itertools import islice
from statistics import mode
from zipfile import ZipFile

import numpy as np

from shapematch.io.options import Options, check_size, listing
from shapematch.io.tables.cells import MISSING, NUMERAL, Row, Table, count_numbers
from shapematch.io.tables.headings import BRACKETS, axis_sets

MAX_CELLS = 30_000_000
MAX_SHEET_CELLS = 5_000_000
MAX_TEXT_BYTES = 200_000_000
HEAD = 200  # the header is sought among this many lines

_SUMMARY = re.compile(r"(?:grand |sub)?totals?:?|sum|mean|average", re.IGNORECASE)
_TOO_MANY = f"A table may hold at most {MAX_CELLS:,} cells. Keep only the columns that you need."


class NoTableError(ValueError):
    def __init__(self) -> None:
        super().__init__("There are no coordinates in it: a table needs rows with at least two numbers.")


def text_table(data: bytes, options: Options) -> Table:
    check_size(len(data), MAX_TEXT_BYTES)
    if len(data) > MAX_CELLS and _cells_at_most(data) > MAX_CELLS:
        raise ValueError(_TOO_MANY)
    lines = options.text(data).replace("\r\n", "\n").replace("\r", "\n").rstrip().split("\n")
    delimiter = _delimiter(lines[:HEAD])
    head = _rows(lines[:HEAD], delimiter)
    names, start = _find_header(head, options, aligned=delimiter == " ")
    with suppress(ValueError):
        if options.decimal != "," and delimiter != ";" and not _is_summary(_split(lines[-1], delimiter), ("Max",)):
            return _plain_table(names, lines, start, len(head[start]), delimiter)
    rows = list(enumerate(_rows(lines[start:], delimiter, whole=True), start + 1))
    return replace(_untidy_table(names, rows, aligned=delimiter == " "), semicolons=delimiter == ";")


def sheet_tables(data: bytes, options: Options) -> dict[str, Table]:
    """The table on each visible worksheet that has one."""
    import openpyxl

    with ZipFile(BytesIO(data)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()), MAX_TEXT_BYTES)
    book = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True)
    if options.sheet not in (None, *book.sheetnames):
        raise ValueError(f"There is no sheet {options.sheet!r}. Choose from {listing(book.sheetnames)}.")
    tables, room = {}, MAX_SHEET_CELLS
    for sheet in book.worksheets:
        if sheet.title != options.sheet and (options.sheet or sheet.sheet_state != "visible"):
            continue
        sheet.reset_dimensions()  # the size that a sheet declares is often wrong
        rows = []
        for values in sheet.iter_rows(values_only=True):
            if (room := room - max(len(values), 1)) < 0:
                raise ValueError(f"A workbook may hold at most {MAX_SHEET_CELLS:,} cells. Save it as CSV.")
            rows.append([_cell_text(value, options.decimal) for value in values])
        with suppress(NoTableError):
            names, start = _find_header(rows[:HEAD], options, aligned=False)
            tables[sheet.title] = _untidy_table(names, list(enumerate(rows, 1))[start:], aligned=False)
    if not tables:
        raise NoTableError
    return tables


def _cell_text(value: object, decimal: str | None) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else repr(value).replace(".", decimal or ".")
    return "" if value is None else str(value).strip()


def _cells_at_most(data: bytes) -> int:
    return max(map(data.count, b"\r\n")) + (max(map(data.count, b",;\t|")) or data.count(b" "))


def _rows(lines: list[str], delimiter: str, whole: bool = False) -> list[Row]:
    """The row that starts on each line, which is empty where a quoted value runs on from the line before."""
    if delimiter == " ":
        lines = [" ".join(line.split()) for line in lines]
    reader = csv.reader((f"{line}\n" for line in [*lines, ""]), delimiter=delimiter, skipinitialspace=True)
    rows: list[Row] = []
    for row in reader:
        if whole and row and reader.line_num > len(lines):
            raise ValueError(f"A quote is never closed, in the row that begins {row[0][:40]!r}. Close it.")
        rows += [[cell.strip() for cell in row]] + [[]] * (reader.line_num - len(rows) - 1)
    return rows


def _split(line: str, delimiter: str) -> Row:
    return _rows([line], delimiter)[0]


def _width(row: Row) -> int:
    return max((k + 1 for k, cell in enumerate(row) if cell), default=0)


def _delimiter(lines: list[str]) -> str:
    """The one that finds two numbers on most lines, then leaves the least text, then the most even rows."""
    sample = lines[:: 1 + len(lines) // 12]

    def merit(delimiter: str) -> tuple[int, int, int]:
        counted = [(row, count_numbers(row)) for row in (_split(line, delimiter) for line in sample)]
        data = [(row, numbers) for row, numbers in counted if numbers >= 2]
        words = sum(sum(map(bool, row)) - numbers for row, numbers in data)
        return len(data), -words, -len({_width(row) for row, _ in data})

    text = "".join(lines)
    present = [mark for mark in "\t;|, " if mark in text or (mark == " " and "\t" in text)] or [" "]
    return present[0] if len(present) == 1 else max(present, key=merit)


def _is_remark(row: Row) -> bool:
    if not any(row):
        return True
    return row[0].startswith(("#", "%", "//", "```")) and (row[0][:2] in ("#", "# ") or not count_numbers(row))


def _is_summary(row: Row, also: tuple[str, ...] = ()) -> bool:
    return any(_SUMMARY.fullmatch(cell) or cell in also for cell in row)


def _find_header(head: list[Row], options: Options, aligned: bool) -> tuple[Row | None, int]:
    """The names of the columns, if they have any, and the index of the first row of data."""

    def data_rows(first: int) -> Iterator[int]:
        return (k for k in range(first, len(head)) if not _is_remark(head[k]) and count_numbers(head[k]))

    def as_names(row: Row) -> Row:
        if aligned:
            return BRACKETS.sub("", " ".join(row)).lstrip("#%/ ").split()
        return [re.sub(r"^(#|%|//)\s*(?=\w)", "", cell) for cell in row]

    sample = [k for k in islice(data_rows(0), 40) if count_numbers(head[k]) >= 2]
    if not sample:
        raise NoTableError
    width = mode(_width(head[k]) for k in reversed(sample))
    start = next(k for k in sample if _width(head[k]) == width)
    if options.header is False:
        return None, next(data_rows(0))
    above = [k for k in range(start - 1, -1, -1) if any(head[k])]
    named = next((k for k in above if axis_sets(as_names(head[k])) and _fits(as_names(head[k]), width, aligned)), None)
    if named is None:
        # A row with a damaged value is still data, and must not pass for a header or a title.
        start = next((k for k in reversed(above) if _is_damaged(head[k], head[start])), start)
        above = [k for k in above if k < start and _fits(as_names(head[k]), width, aligned)]
        above = above[len(above) > 1 and len(set(head[above[0]]) - {""}) == 1 :]  # one unit under every name
        named = above[0] if above and not count_numbers(as_names(head[above[0]])[:1]) else None
    if named is None and (options.header or _counts_columns(head[start], head[start + 1 :])):
        if not options.header and head[start][0]:
            raise ValueError(
                f"Line {start + 1} may be a point or may number columns. Pass header=False or header=True."
            )
        named = start
    if named is None:
        return None, start
    # R leaves the column of row names without a heading.
    names = [""] * (len(as_names(head[named])) == width - 1) + as_names(head[named])
    below = (k for k in range(named + 1, len(head)) if not _is_remark(head[k]) and not _is_units(head[k], head[start]))
    return names, next(below, len(head) - 1)


def _is_units(row: Row, data: Row) -> bool:
    """Whether the row has words, such as "mm", where the data have numbers."""
    words = [cell for cell, value in zip(row, data, strict=False) if cell and NUMERAL.fullmatch(value)]
    values = any(word.casefold() in MISSING - {"-"} or re.search(r"^#|inf|\d\d", word) for word in words)
    return bool(words) and not values and not count_numbers(row)


def _fits(names: Row, width: int, aligned: bool) -> bool:
    return len(names) >= width - 1 and sum(map(bool, names)) >= 2 and (not aligned or len(names) <= width)


def _is_damaged(row: Row, sound: Row) -> bool:
    numbers = count_numbers(row) + sum(cell.casefold() in ("na", "nan") for cell in row)
    if _is_remark(row):
        return False
    if len(row) == len(sound) and not row[0].endswith(":"):
        return numbers >= count_numbers(sound) - 1
    return numbers >= 2 and numbers == sum(map(bool, row))


def _counts_columns(row: Row, rest: list[Row]) -> bool:
    """Whether the row reads 0, 1, 2 above decimals, as the header of an unnamed DataFrame does."""
    cells = row[not row[0] :]
    decimals = all("." in cell for other in rest for cell in other)
    return cells == list(map(str, range(len(cells)))) and bool(rest) and (decimals or not row[0])


def _plain_table(names: Row | None, lines: list[str], start: int, width: int, delimiter: str) -> Table:
    """NumPy's fast reader, for a table with nothing but full rows. Anything else raises ValueError."""
    if names is not None and len(names) != width:
        raise ValueError
    axes = range(width) if names is None else {k for axes in axis_sets(names).values() for k in axes}
    layout = np.dtype([(str(k), float if k in axes else object) for k in range(width)])
    separator = None if delimiter == " " else delimiter
    rows = np.loadtxt(lines[start:], layout, comments=None, delimiter=separator, quotechar='"', ndmin=1)
    columns = [rows[str(k)] for k in range(width)]
    if len(rows) != len(lines) - start or not axes or (0 not in axes and "\n#" in "\n".join(lines[start:])):
        raise ValueError
    return Table(names, columns, start + 1 + np.arange(len(rows)))


def _untidy_table(names: Row | None, rows: list[tuple[int, Row]], aligned: bool) -> Table:
    rows = [(line, row) for line, row in rows if not _is_remark(row) and row != names]
    while rows and sum(map(bool, rows[-1][1])) == 1 and not NUMERAL.match("".join(rows[-1][1])):
        rows.pop()  # a note below the table
    last = [row for _, row in rows[-4:]]
    if len(rows) > 4 and all(word in row for word, row in zip(("Mean", "SD", "Min", "Max"), last, strict=True)):
        del rows[-4:]  # ImageJ's Summarize
    elif len(rows) > 2 and _is_summary(last[-1]) and not _is_summary(last[-2]):
        rows.pop()
    if not rows:
        raise NoTableError
    width = len(names) if names else mode(_width(row) for _, row in rows)
    if width * len(rows) > MAX_CELLS:
        raise ValueError(_TOO_MANY)
    cells = np.full((len(rows), width), "", dtype=object)
    for k, (line, row) in enumerate(rows):
        if any(row[width:]) or (aligned and len(row) < width):
            raise ValueError(
                f"Line {line} has {_width(row)} values where {width} are expected. Correct it, and put "
                "quotes round any value that holds the separator."
            )
        cells[k, : len(row)] = row[:width]
    return Table(names, list(cells.T), np.array([line for line, _ in rows]))
