"""From text or a worksheet to a table. Each row is a title, the header, units, a remark, a total, or data."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import compress, islice
from statistics import mode
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd

from shapematch.io.options import Options, check_size, listing
from shapematch.io.tables.cells import MISSING, NUMERAL, Table, count_numbers
from shapematch.io.tables.headings import BRACKETS, axis_sets

Row = tuple[str, ...]
Places = tuple[int, ...]
Header = tuple[list[str], int, Places]

MAX_CELLS, MAX_SHEET_CELLS, MAX_TEXT_BYTES = 30_000_000, 5_000_000, 200_000_000
HEAD = 200  # the header is sought among this many lines
_SPACES, _MARKS = r"\s+", ("#", "%", "//", "```")
_TITLE = re.compile(r"((?!nan|inf)[a-z]{3,} )?\d+", re.IGNORECASE)  # a count, or a name such as NACA 2412
_SUMMARY = re.compile(r"(?i)(sum|mean|average|avg|(grand |sub)?totals?)[.:]?( \(.*\))?")
_STATISTIC = re.compile(rf"{_SUMMARY.pattern}|s\.?d\.?|std(ev)?|min|max|median|count|n")


def text_table(data: bytes, options: Options) -> Table:
    check_size(len(data), MAX_TEXT_BYTES)
    text = options.text(data).rstrip()
    lines = [line[0] for line in islice(re.finditer(r"[^\r\n]+", text), HEAD)] or ["-"]
    separator, table = _separator(lines[-12:]), None
    head = _rows(text, separator, HEAD)
    names, start, model = header = find_header(head, options, separator == _SPACES)
    points_are_decimal = options.decimal != "," and separator != ";" and (any(names) or "." in head[start][0])
    if len(head) == HEAD and points_are_decimal and not _SUMMARY.search(text[-999:]):
        with suppress(ValueError):  # the quick way, for nothing but full rows of data
            axes = [k for each in axis_sets(*names) for k in each.columns] or model
            columns = _columns(text, separator, [float if k in axes else object for k in range(len(names))], start)
            if not any("" in column or "#" in "".join(column) for column in columns if column.dtype == "O"):
                table = Table(names, columns, np.arange(len(columns[0])) + start + 1)
    if table is None:
        table = tidy_table(head if len(head) < HEAD else _rows(text, separator), header, options, separator == _SPACES)
    table.separator, table.title = separator, " ".join(map(" ".join, head[max(start - 4, 0) : start]))
    table.y_down = (text[:2] in (" ,", " \t") and "X" in names) or None  # as ImageJ's Results begin
    return table


def _separator(lines: list[str]) -> str:
    """The one that finds two numbers on most lines, then leaves the least text, then the most even rows."""
    sample = [re.sub(r'"[^"]*"', lambda cell: re.sub(r"[^\w.-]", "", cell[0]), line) for line in lines]

    def merit(mark: str | None) -> tuple[int, int, int]:
        rows = [[cell.strip() for cell in line.rstrip(mark).split(mark)] for line in sample]
        data = [row for row in rows if count_numbers(row) >= 2]
        return len(data), sum(count_numbers(row) - sum(map(bool, row)) for row in data), -len(set(map(len, data)))

    return max([*(mark for mark in "\t;|," if mark in "".join(sample)), None], key=merit) or _SPACES


def _columns(text: str, separator: str, types: list[type], skip: int) -> list[Any]:
    as_written = {"na_filter": False, "skip_blank_lines": False, "skipinitialspace": True, "low_memory": False}
    columns = {"names": range(len(types)), "dtype": dict(enumerate(types)) if len(set(types)) > 1 else types[0]}
    frame = pd.read_csv(BytesIO(text.encode()), sep=separator, skiprows=skip, **columns, **as_written)
    return [cells.to_numpy() for _, cells in (frame.reset_index() if frame.index.dtype != int else frame).items()]


def _rows(text: str, separator: str, count: int | None = None) -> list[Row]:
    lines = (line[0] for line in re.finditer(r"[^\r\n]*(\r\n?|\n|$)", text))  # the last is empty
    if separator == _SPACES:
        lines, separator = (line.replace("\t", " ") for line in lines), " "
    with suppress(csv.Error):  # a cell has grown too long
        rows = list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), count))
        if len(rows) == count or not rows.pop():
            width = max(map(len, rows), default=0)
            if width * len(text) > MAX_CELLS and width * max(map(text.count, "\r\n")) > MAX_CELLS:
                raise ValueError(f"A table may hold at most {MAX_CELLS:,} cells. Keep only the columns that you need.")
            return [(*map(str.strip, row), *[""] * (width - len(row))) for row in rows]
    raise ValueError("It is not one table, or a quote is never closed.")


def sheets(data: bytes, options: Options) -> Iterator[tuple[str, list[Row]]]:
    """The rows of each visible worksheet that has two numbers in a row."""
    check_size(sum(member.file_size for member in ZipFile(BytesIO(data)).infolist()), MAX_TEXT_BYTES)
    book, room = pd.ExcelFile(BytesIO(data), engine="openpyxl").book, MAX_SHEET_CELLS
    if options.sheet not in (None, *book.sheetnames):
        raise ValueError(f"There is no sheet {options.sheet!r}. Choose from {listing(book.sheetnames)}.")
    for sheet in [book[options.sheet]] if options.sheet else [s for s in book if s.sheet_state == "visible"]:
        sheet.reset_dimensions()  # the size that a sheet declares is often wrong
        rows, width = [], 1
        for values in sheet.iter_rows(values_only=True):
            texts = (repr(v).replace(".", options.decimal or ".") if isinstance(v, float) else v for v in values)
            rows.append(tuple("" if text is None else str(text).strip() for text in texts))
            if (width := max(width, len(values))) * len(rows) > room:
                raise ValueError(f"A workbook may hold at most {MAX_SHEET_CELLS:,} cells. Save it as CSV.")
        room -= width * len(rows)
        if any(count_numbers(row) >= 2 for row in rows):
            yield sheet.title, [row + ("",) * (width - len(row)) for row in rows]


def find_header(head: list[Row], options: Options, spaced: bool) -> Header:
    """The names of the columns, the index of the first row of data, and where most rows have numbers."""
    comments_last = sorted(range(len(head)), key=lambda k: head[k][0].startswith(_MARKS))
    sample = list(islice((k for k in comments_last if count_numbers(head[k]) >= 2), 24))
    if not (forms := {k: (_numbered(head[k]), _width(head[k])) for k in sorted(sample, reverse=True)}):
        raise ValueError("There are no coordinates in it: a table needs rows with at least two numbers.")
    model, width = form = mode([forms[k] for k in forms if not head[k][0].startswith(_MARKS)] or forms.values())
    start = min(k for k in forms if forms[k] == form)
    above = {k: _as_names(head[k], head[start], spaced) for k in range(start - 1, -1, -1) if any(head[k])}
    header = next((k for k in above if axis_sets(*above[k])), None)
    if header is None or options.header is False:
        # A row with a damaged value is still data, and must not pass for a header or a title.
        start = min([start, *(k for k in above if _may_be_data(head[k], model))])
        header = next((k for k in above if k < start), None)
    if header is None or not above[header] or options.header is False:
        listed = {row[1]: row[2] for row in head[:start] if row[0] == "#" and row[2:]}  # as SExtractor names columns
        return [listed.get(str(k + 1), "") for k in range(width)], start, model
    names = above[header]
    if header and head[header - 1][0] == "bodyparts":  # DeepLabCut
        names = [f"{part} {name}" for part, name in zip(head[header - 1], names, strict=False)]
    return names, next(k for k in range(header + 1, len(head)) if _has_values(head[k], model)), model


def tidy_table(rows: list[Row], header: Header, options: Options, spaced: bool) -> Table:
    """The rows of data. Any other row of numbers is named as left out, or is an error."""
    names, start, model = header
    body = {line: row for line, row in enumerate(rows[start:], start + 1) if not _is_remark(row, model)}
    worded = {line: row for line, row in body.items() if not NUMERAL.fullmatch(row[model[-1]])}
    restarts = {line for line, row in worded.items() if any(names) and _as_names(row, rows[start], spaced) == names}
    lines = [line for line in body if line not in restarts]
    while lines[1:] and not count_numbers(body[lines[-1]]) and sum(map(bool, body[lines[-1]])) == 1:
        lines.pop()  # a note below the table
    del lines[_first_summary([body[line] for line in lines]) :]
    unheaded = lines[1:] and (not any(names) or (lines[1] > lines[0] + 1 and not options.header))
    first = start if any(names) else 0
    if unheaded and not axis_sets(*names) and _is_header([body[line] for line in lines], lines, options):
        first = lines.pop(0)
    others = sorted({*range(first + 1, len(rows) + 1)} - {*lines} - restarts)
    if passed := [k for k in others if count_numbers(rows[k - 1]) >= 2 and (k > start or rows[k - 1][0][:1] != "#")]:
        options.left_out[""] = f"These lines are taken for titles, remarks or totals: {listing(passed)}."
    # A note may follow the last number. Anything else past the end means that cells have shifted.
    width, full = len(names), spaced or not any(names)
    excess = count_numbers if width == model[-1] + 1 else any
    misfits = [k for k in lines if excess(body[k][width:]) or (full and not any(body[k][model[-1] :]))]
    prose = [k for k in lines if k in worded and (body[k][model[-1]].casefold() not in MISSING or k in misfits)]
    if strays := [k for k in prose if not count_numbers(body[k])] or (misfits[1:] and misfits):
        raise ValueError(f"It is not one table: line {strays[0]} is unlike the rest. Save it with one row a point.")
    if misfits:
        raise ValueError(f"Line {misfits[0]} has {_width(body[misfits[0]])} values, not {width}. Correct it.")
    cells = np.array([(*body[line], "")[:width] for line in lines], dtype=object)
    return Table(names, list(cells.T), np.array(lines), sorted(restarts))


def _first_summary(rows: list[Row]) -> int:
    """Where the last rows begin that sum up the others: Total or Mean, perhaps with SD, Min and so on after it."""
    if [row[1] for row in rows[-4:]] == ["Mean", "SD", "Min", "Max"]:  # ImageJ numbers these too
        return len(rows) - 4
    labels = [max(filter(None, row), key=lambda cell: "total" in cell.casefold()) for row in rows[2:][-6:]]
    for k, label in enumerate(labels):
        if _SUMMARY.fullmatch(label) and all(map(_STATISTIC.fullmatch, labels[k:])):
            return len(rows) - len(labels[k:]) if sum(label in row for row in rows) == 1 else len(rows)
    return len(rows)


def _numbered(row: Row) -> Places:
    return tuple(compress(range(len(row)), map(NUMERAL.fullmatch, row)))


def _width(row: Row) -> int:
    return max(compress(range(1, len(row) + 1), row), default=0)


def _as_names(row: Row, data: Row, spaced: bool) -> list[str]:
    """A name for each column, or none if these words cannot be the header of such data."""
    names = [re.sub(r"^(#|%|//)\s*(?=\w)", "", cell) for cell in row[: _width(row)]]
    if spaced and re.search(r"[#%/(\[]", "".join(row)):
        names = BRACKETS.sub("", " ".join(row)).lstrip("#%/ ").split()
    lacking = _width(data) - len(names)
    if sum(map(bool, names)) < 2 or count_numbers(names[:1]) or (spaced and lacking < 0):
        return []
    if lacking == 1 and (data[0] in ("0", "1") or not count_numbers(data[:1])) and count_numbers([data[len(names)]]):
        return ["id", *names]  # R leaves the column of row names without a heading
    return [names[0] or "id", *names[1:]] if lacking <= 0 else []


def _is_remark(row: Row, model: Places) -> bool:
    """Whether the row is empty or a comment. An id such as #2, or Excel's #DIV/0!, marks nothing."""
    marked = row[0].startswith(_MARKS) and not re.fullmatch(r"#[A-Z/0]+[!?]|#N/A", row[0])
    return _numbered(row) != model if marked else not any(row)


def _has_values(row: Row, model: Places) -> bool:
    """Whether the row has numbers or gaps, and not units such as "mm"."""
    values = (row[k].casefold() in MISSING - {"", "-"} or re.search(r"^#|inf|\d\d", row[k]) for k in model)
    return not _is_remark(row, model) and (bool(count_numbers(row)) or any(values))


def _may_be_data(row: Row, model: Places) -> bool:
    if _is_remark(row, model) or (0 in model and _TITLE.fullmatch(" ".join(row).strip())) or row[0].endswith(":"):
        return False
    held = sum(bool(NUMERAL.fullmatch(row[k])) or row[k].casefold() in ("na", "nan") for k in model)
    return held >= len(model) - (_width(row) <= model[-1] + 1) or count_numbers(row) == _width(row) > 1


def _is_header(rows: list[Row], lines: list[int], options: Options) -> bool:
    """Whether a first row of numbers counts the columns, as pandas does, or the rows, as files of aerofoils do."""
    counts = [int(found[1]) for cell in rows[0] if (found := re.fullmatch(r"(\d{1,9})(\.0?)?", cell))]
    decimals, apart = all("." in cell for cell in rows[1] + rows[-1] if cell), lines[1] > lines[0] + 1
    numbering = counts == list(range(len(counts))) and (decimals or not rows[0][0])
    counting = (apart and sum(counts) == len(rows) - 1) or (decimals and counts[:1] == [len(rows) - 1])
    if options.header is not None or len(counts) < max(2, count_numbers(rows[0])) or not (numbering or counting):
        return bool(options.header)
    if rows[0][0] and not apart:
        raise ValueError(f"Line {lines[0]} reads {counts}. Pass header=False if it is a point, or else header=True.")
    return True
