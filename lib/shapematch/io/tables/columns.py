"""Which columns of a table are coordinates, which name the specimen, and which name the point."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shapematch._numeric import Bools, Floats, Ints
from shapematch.io.options import Column, Options, Shape, distinct, listing
from shapematch.io.tables.cells import Table
from shapematch.io.tables.headings import Role, axis, axis_sets, role, words
from shapematch.io.tables.layout import sheet_tables, text_table


def read_text(data: bytes, name: str, options: Options) -> dict[str, Shape]:
    return _shapes(text_table(data, options), name, options)


def read_workbook(data: bytes, name: str, options: Options) -> dict[str, Shape]:
    tables = sheet_tables(data, options)
    if len(tables) == 1:
        return _shapes(next(iter(tables.values())), name, options)
    shapes: dict[str, Shape] = {}
    for title, table in tables.items():
        try:
            found = _shapes(table, title, options)
        except ValueError as error:
            options.left_out[title] = str(error)
            continue
        shapes |= found if len(found) == 1 else {f"{title}/{key}": shape for key, shape in found.items()}
    return shapes


def _shapes(table: Table, name: str, options: Options) -> dict[str, Shape]:
    sets = axis_sets(table.names or [])
    if options.wide or (options.columns is None and _is_wide(sets)):
        return _wide_shapes(table, sets, options)
    axes = _coordinate_columns(table, sets, options)
    xy = table.numbers(axes, options.decimal)
    others = [k for k in range(len(table.columns)) if k not in axes and _role(table, k) != "measure"]
    labels = {k: _labels(table, k) for k in others if _may_name(table, k)}
    labels = {k: column for k, column in labels.items() if any(column)}
    by = _specimen_columns(table, labels, options)
    groups: dict[str, list[int] | Ints] = {name: np.arange(len(xy))}
    if by:
        groups = dict(_group(table, by))
    point = _point_column(table, {k: labels[k] for k in labels if k not in by}, list(groups.values()))
    ids = None if point is None else np.array(_whole_numbers(labels[point]), dtype=object)
    present = _present(table, xy, labelled=ids is not None and bool(by), options=options)
    # ImageJ's Results begin with a blank heading.
    y_down: bool | None = "image" in sets or ((table.names or ["x"])[0] == "" and "X" in (table.names or ()))
    y_down = y_down or None
    shapes = {}
    for key, group in groups.items():
        if len(rows := np.asarray(group)[present[group]]):
            shapes[key] = options.shape(xy[rows], key, ids=None if ids is None else ids[rows], y_down=y_down)
    return shapes


def _present(table: Table, xy: Floats, labelled: bool, options: Options) -> Bools:
    """A specimen may lack a landmark, since the others keep their ids. Any other gap is an error."""
    present = np.isfinite(xy).all(axis=1)
    faulty = ~present & ~(np.isnan(xy).all(axis=1) & labelled & present.any())
    if faulty.any():
        raise ValueError(
            f"Line {table.lines[faulty.argmax()]} has a missing or infinite coordinate. Fill it in or remove the line."
        )
    if not present.all():
        options.doubt("", f"Points with no coordinates are left out: lines {listing(table.lines[~present].tolist())}.")
    return np.asarray(present)


def _find(table: Table, wanted: Column | Sequence[Column]) -> list[int]:
    """Columns by name, in any letter case, or by position from 0."""
    names = [name.casefold() for name in table.names or ()]
    found = []
    for column in [wanted] if isinstance(wanted, str | int) else wanted:
        if isinstance(column, str) and names.count(column.strip().casefold()) == 1:
            found.append(names.index(column.strip().casefold()))
        elif not isinstance(column, str) and 0 <= column < len(table.columns):
            found.append(column)
        else:
            titles = listing(map(table.title, range(len(table.columns))), 20)
            raise ValueError(f"There is no single column {column!r}. Choose from {titles}.")
    return found


def _coordinate_columns(table: Table, sets: dict[str, list[int]], options: Options) -> list[int]:
    if options.columns is not None:
        if len(chosen := _find(table, options.columns)) < 2:
            raise ValueError("columns must list at least two columns, as in columns=['x', 'y'].")
        return chosen
    if len(sets) == 1 or ("" in sets and " again" not in sets):
        chosen = sets.get("") or next(iter(sets.values()))
        return chosen[:2] + [k for k in chosen[2:] if table.is_numeric(k)]
    numeric = [k for k in range(len(table.columns)) if table.is_numeric(k)]
    chosen = [k for k in numeric if _role(table, k) is None]
    if table.names is None:
        plain = len(chosen) == 2 or (len(chosen) == 3 and not _may_be_label(table, chosen))
    else:
        plain = len(chosen) == 2 and sum(axis(name) is not None for name in table.names) != 1
    if plain:
        return chosen
    if len(numeric) < 2:
        raise ValueError("It has fewer than two columns of numbers. Check the separator and the values.")
    example = [table.title(k) for k in next(iter(sets.values()), (chosen if len(chosen) > 1 else numeric)[-2:])]
    wide = " If each row is a specimen, pass wide='xyxy' or wide='xxyy'." if len(chosen) > 5 else ""
    raise ValueError(
        f"It is not clear which of the columns {listing(map(table.title, numeric))} are the coordinates. "
        f"Name them, as in columns={example}.{wide}"
    )


def _integers(table: Table, column: int) -> Floats | None:
    try:
        values = table.columns[column].astype(np.float64)
    except ValueError:
        return None
    return values if np.isfinite(values).all() and (values == values.round()).all() else None


def _role(table: Table, column: int) -> Role | None:
    """From the name, or else from the values: a column that counts 1, 2, 3 is not a coordinate."""
    if table.names and (named := role(table.names[column])):
        return named
    if len(table.columns) < 3 or (values := _integers(table, column)) is None or len(values) < 3:
        return None
    if sum(map(table.is_numeric, range(min(len(table.columns), 8)))) < 3:
        return None
    steps = np.diff(values)
    if (steps == 1).all():
        return "id"
    if values[0] in (0, 1) and (values[1:][steps != 1] == values[0]).all() and np.mean(steps == 1) > 0.6:
        return "point"
    if column == 0 and len(table.columns) > 3 and _role(table, 1) == "point":
        return "specimen"
    return None


def _may_name(table: Table, column: int) -> bool:
    return bool(_role(table, column)) or not table.is_numeric(column) or _integers(table, column) is not None


def _may_be_label(table: Table, columns: list[int]) -> bool:
    """Whether one of three unnamed columns might number the points or the specimens."""
    whole = [_integers(table, k) for k in columns]
    if sum(values is not None for values in whole) == 1 and whole[1] is None:
        return True
    return whole[0] is not None and bool((np.diff(whole[0]) >= 0).all())


def _labels(table: Table, column: int) -> list[str]:
    cells = table.columns[column].tolist()
    if table.columns[column].dtype.kind == "f":
        return [f"{cell:.17g}" for cell in cells]
    # Names that look the same are the same.
    tidy = {cell: unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip() for cell in set(cells)}
    return [tidy[cell] for cell in cells]


def _whole_numbers(labels: list[str]) -> Sequence[object]:
    """Numbers as integers, unless that would change one, as it would 007."""
    if all(map(re.compile(r"(0|-?[1-9][0-9]{0,17})(\.0)?").fullmatch, labels)):
        return [int(label.removesuffix(".0")) for label in labels]
    return labels


def _specimen_columns(table: Table, labels: dict[int, list[str]], options: Options) -> list[int]:
    if options.by is not None:
        return [] if options.by is False else _find(table, options.by)
    count = len(table.lines)
    roles = {k: _role(table, k) for k in labels}
    sizes = {k: len(set(labels[k])) for k in labels}
    repeating = [k for k in labels if 1 < sizes[k] <= count / 2 and roles[k] != "point"]
    counters = [k for k in labels if roles[k] in ("point", "id") and sizes[k] <= count / 2 and sizes[k] > 1]

    def in_blocks(k: int) -> bool:
        return sum(map(str.__ne__, labels[k], labels[k][1:])) + 1 == sizes[k] <= count / 3

    def combinations(*columns: int) -> int:
        return len(set(zip(*(labels[k] for k in columns), strict=True)))

    candidates = [k for k in labels if roles[k] == "specimen" and 1 < sizes[k] < count]
    if not candidates and not any(sizes[k] == count and roles[k] and table.title(k) != k for k in labels):
        candidates = [k for k in repeating if in_blocks(k) and "" not in labels[k]]
    if not candidates:
        candidates = [
            k for k in repeating if any(roles[c] == "point" and combinations(k, c) == count for c in counters)
        ]
    if not candidates:
        if restarting := [table.title(k) for k in counters if roles[k] == "point" or _is_id(table, k)]:
            raise ValueError(
                f"The ids in column {restarting[0]!r} repeat. Name the column of specimens with by=, "
                "or pass by=False if all the rows are one shape."
            )
        return [k for k in labels if roles[k] == "specimen" and sizes[k] == 1][:1]
    finest = max(candidates, key=sizes.__getitem__)
    if combinations(*candidates) > sizes[finest]:
        titles = [table.title(k) for k in candidates]
        raise ValueError(
            f"The columns {listing(titles)} could each name the specimen. Choose with by={titles[0]!r}, or "
            f"combine them with by={titles}."
        )
    return [finest]


def _is_id(table: Table, column: int) -> bool:
    return "id" in words(str(table.title(column)))


def _group(table: Table, by: list[int]) -> dict[str, list[int]]:
    groups: dict[str, list[int]] = {}
    columns = [map(str, _whole_numbers(_labels(table, k))) for k in by]
    for row, parts in enumerate(zip(*columns, strict=True)):
        if not all(parts):
            raise ValueError(f"Line {table.lines[row]} names no specimen. Fill it in, or pass by=False.")
        groups.setdefault("/".join(parts), []).append(row)
    return groups


def _point_column(table: Table, labels: dict[int, list[str]], groups: list[list[int] | Ints]) -> int | None:
    """The column that best tells the points of a specimen apart, preferring a name to a row number."""
    merits = {}
    for k, column in labels.items():
        unique = all(len({column[row] for row in rows}) == len(rows) for rows in groups)
        kind = _role(table, k)
        if kind in ("point", "id") or (unique and (kind or not table.is_numeric(k))):
            merits[k] = (unique, kind == "point", table.title(k) != k, kind == "id")
    return max(merits, key=merits.__getitem__, default=None)


def _is_wide(sets: dict[str, list[int]]) -> bool:
    return len(sets) >= 3 and all(re.search(r"\d", stem) for stem in sets)


def _wide_shapes(table: Table, sets: dict[str, list[int]], options: Options) -> dict[str, Shape]:
    """One specimen a row."""
    everything = range(len(table.columns))
    if options.columns is None and _is_wide(sets):
        dimensions = min(map(len, sets.values()))
        columns = [k for axes in sets.values() for k in axes[:dimensions]]
        ids = _whole_numbers(list(sets))
    else:
        numeric = [k for k in everything if table.is_numeric(k) and _role(table, k) is None]
        columns, dimensions = numeric if options.columns is None else _find(table, options.columns), 2
        if len(columns) % 2 or not columns:
            raise ValueError(f"{len(columns)} columns do not make pairs of x and y. List them with columns=.")
        if options.wide == "xxyy":
            columns = np.reshape(columns, (2, -1)).T.ravel().tolist()
        ids = range(1, len(columns) // 2 + 1)
    xy = table.numbers(columns, options.decimal).reshape(-1, dimensions)
    present = _present(replace(table, lines=table.lines.repeat(len(ids))), xy, True, options)
    if options.by is None or options.by is False:
        others = sorted(set(everything) - set(columns))
        labels = [_labels(table, k) for k in others if _role(table, k) in ("specimen", "id") or not table.is_numeric(k)]
        names = max(labels[::-1], key=lambda column: len(set(column)), default=None)
    else:
        names = list(map("/".join, zip(*(_labels(table, k) for k in _find(table, options.by)), strict=True)))
    keys = distinct(names or map(str, range(1, len(table.lines) + 1)))
    specimens = zip(keys, np.split(xy, len(keys)), np.split(present, len(keys)), strict=True)
    return {
        key: options.shape(points[kept], key, ids=np.array(ids, dtype=object)[kept])
        for key, points, kept in specimens
        if kept.any()
    }
