"""Which columns are coordinates: those with known headings, or the only numbers. Otherwise the caller is asked."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.io.options import Options, Shape, distinct, listing
from shapematch.io.tables.cells import Table
from shapematch.io.tables.headings import QUALIFIERS, Axes, axis_sets, role, words
from shapematch.io.tables.layout import sheets, text_table, tidy_table
from shapematch.io.tables.specimens import Labels, specimens

_DECIMAL = re.compile(r"[-+−]?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?")
_WIDE = {"xyxy": "x1 y1 x2", "xxyy": "every x, every y", "xyzxyz": "x1 y1 z1 x2", "xxyyzz": "every x, y, then z"}


def read_text(data: bytes, name: str, options: Options) -> dict[str, Shape]:
    return _shapes(text_table(data, options), name, options)


def read_workbook(data: bytes, name: str, options: Options) -> dict[str, Shape]:
    shapes: dict[str, Shape] = {}
    for title, rows in (book := dict(sheets(data, options))).items():
        if len(book) == 1:
            return _shapes(tidy_table(rows, options, False), name, options)
        with options.specimen(title):
            own = replace(options, left_out={}, doubts={})
            found = _shapes(tidy_table(rows, own, False), title, own)
            shapes |= found if len(found) == 1 else {f"{title}/{key}": shape for key, shape in found.items()}
            for key, reason in [*own.left_out.items(), *own.doubts.items()]:
                options.doubt("", f"{title}/{key}: {reason}")
    return shapes


def _shapes(table: Table, name: str, options: Options) -> dict[str, Shape]:
    sets = axis_sets(table.names)
    series = len(sets) >= 3 and all(re.search(r"\d", each.stem) for each in sets)
    if options.wide or (options.columns is None and (series or table.names[0].startswith("bodyparts"))):
        return _wide_shapes(table, sets, options)
    axes = _coordinate_columns(table, sets, options)
    angles = next((each.columns for each in sets if each.frame == "sphere" and {*each.columns} == {*axes}), None)
    xy = _degrees(table, angles, options) if angles else table.numbers(axes, options.decimal)
    spherical = bool(angles) and not (np.abs(xy) > (360, 90)).any()
    y_down = table.y_down or any(each.frame == "image" and each.columns == axes for each in sets) or None
    roles = {k: role(heading) for k, heading in enumerate(table.names) if k not in axes and role(heading) != "measure"}
    rest = [k for k in roles if roles[k] or not any(_DECIMAL.fullmatch(str(cell)) for cell in table.columns[k][:20])]
    groups, names, point = specimens(table, [Labels(table, k) for k in rest if any(table.columns[k])], name, options)
    rows, ids = np.argsort(groups, kind="stable"), point.values[point.codes] if point else None
    as_contour = options.kind == "contour" or (options.kind is None and options.closed is not None)
    if as_contour and point and point.role == "point" and point.whole and point.is_distinct(groups):
        rows = np.lexsort((point.values.astype(np.int64)[point.codes], groups))
    _check_gaps(xy, table.lines, allowed=bool(point) and names != [name])
    parts = np.split(rows, np.cumsum(np.bincount(groups))[:-1]) if names[1:] else [rows]
    return _collected(xy, ids, dict(zip(distinct(names), parts, strict=True)), options, y_down, spherical)


def _degrees(table: Table, axes: list[int], options: Options) -> Floats:
    xy, heading = table.numbers(axes, options.decimal), table.names[axes[0]].casefold()
    if unit := re.search(r"[\W_](h|hrs?|hours?|rad|radians?)\b", heading):
        return np.asarray(np.degrees(xy) if unit[1].startswith("rad") else xy * (15, 1))
    width, height = np.ptp(xy, axis=0) * (np.cos(np.radians(xy[:, 1].mean())), 1)
    if words(heading) == "ra" and "deg" not in heading and len(xy) > 7 and xy[:, 0].max() <= 24 and 5 * width < height:
        raise table.question(f"{heading!r} may be in hours. Head the column 'ra (h)' or 'ra (deg)'.")
    return xy


def _collected(xy: Floats, ids: Any, rows: dict[str, Ints], options: Options, *frame: Any) -> dict[str, Shape]:
    shapes = {}
    for name, own in rows.items():
        with options.specimen(name):
            if ids is not None and (missing := np.isnan(xy[own, 0])).any():
                options.doubt(name, f"Missing landmarks: {listing(ids[own[missing]])}.")
                own = own[~missing]
            shapes[name] = options.shape(xy.take(own, 0), name, None, None if ids is None else ids[own], *frame)
    return shapes


def _check_gaps(xy: Floats, lines: Ints, allowed: bool) -> None:
    """A specimen may lack a whole landmark, since the others keep their ids. Any other gap is an error."""
    if not (finite := np.isfinite(xy)).all() and (bad := ~finite.all(1) & ~(np.isnan(xy).all(1) & allowed)).any():
        raise ValueError(f"Line {lines[bad.argmax()]} has a missing or infinite coordinate. Fill it in or remove it.")


def _unexplained(table: Table, numeric: list[int]) -> list[Labels]:
    """The columns of numbers that are not known to be anything else."""
    found = [Labels(table, k) for k in numeric]
    if len(found) > 3 and found[1].role == "point" and found[0].whole:
        del found[0]  # the specimen, before the number of the point
    return [each for each in found if each.role is None]


def _coordinate_columns(table: Table, sets: list[Axes], options: Options) -> list[int]:
    if options.columns is not None:
        return table.find(options.columns)
    sets = [each._replace(columns=each.columns[: 2 + table.is_numeric(each.columns[-1])]) for each in sets]
    known = [s for s in sets if s[:2] == ("plain", "")] or [s for s in sets if not QUALIFIERS.sub("", s.stem).strip()]
    if len(known) == 1:
        return known[0].columns
    numeric = [k for k in range(len(table.names)) if table.is_numeric(k)]
    if len(numeric) == 2 and not any(table.names):
        return numeric
    free = _unexplained(table, numeric)
    chosen = [each.column for each in free]
    if len(sets) == 1 and set(chosen) <= set(sets[0].columns) and not re.search("err|sig|std|size", sets[0].stem):
        return sets[0].columns
    if len(free) == 2 and not sets and sum(words(name) in ("x", "y", "z") for name in table.names) != 1:
        return chosen
    if len(free) == 3 and not any(table.names):
        # Whole numbers beside decimals, or in rising order, might number the points or the specimens.
        rising = free[0].whole and (np.diff(free[0].values[free[0].codes]) >= 0).all()
        if not rising and (free[1].whole or free[0].whole == free[2].whole):
            return chosen
    choices = [each.columns for each in sets[:4]] or ([chosen] if len(free) == 3 else [])
    readings = [f"columns={table.titles(columns)} if those are the coordinates of one shape" for columns in choices]
    layouts = ["xyxy"] if sets[1:] else [wide for wide in _WIDE if len(free) >= 6 and len(free) % len(set(wide)) == 0]
    readings += [f"wide={wide!r} if each row is a specimen that runs {_WIDE[wide]}" for wide in layouts]
    raise table.question("It is not clear which columns are coordinates.", *readings, "columns= to name x, y and any z")


def _wide_shapes(table: Table, sets: list[Axes], options: Options) -> dict[str, Shape]:
    """One specimen a row."""
    everything, dimensions = range(len(table.names)), len(set(options.wide or "xy"))
    if options.columns is None and sets[1:]:
        if len({re.sub(r"\d+", "", each.stem) for each in sets}) == 1:  # x1, x10, x2 were sorted as text
            sets = sorted(sets, key=lambda each: [int(number) for number in re.findall(r"\d+", each.stem)])
        dimensions = min(len(each.columns) for each in sets)
        columns = [k for each in sets for k in each.columns[:dimensions]]
        stems = distinct(each.stem or str(k) for k, each in enumerate(sets, 1))
    else:
        columns = [each.column for each in _unexplained(table, list(filter(table.is_numeric, everything)))]
        if len(columns := table.find(options.columns or columns)) % dimensions or not columns:
            raise ValueError(f"{len(columns)} columns do not make points in {dimensions}D. List them with columns=.")
        if options.wide in ("xxyy", "xxyyzz"):
            columns = np.reshape(columns, (dimensions, -1)).T.ravel().tolist()
        stems = [str(k + 1) for k in range(len(columns) // dimensions)]
    xy = table.numbers(columns, options.decimal).reshape(-1, dimensions)
    _check_gaps(xy, table.lines.repeat(len(stems)), allowed=True)
    others = [Labels(table, k) for k in sorted(set(everything) - set(columns))]
    by = sorted((c for c in others if c.role in ("specimen", "id") or not c.numeric), key=lambda c: len(c.values))[-1:]
    by = by if options.by is None or options.by is False else [Labels(table, k) for k in table.find(options.by)]
    names = distinct("/".join(str(c.values[c.codes[k]]) for c in by) or str(k + 1) for k in range(len(table.lines)))
    ids = np.array([int(stem) if stem.isdecimal() else stem for stem in stems] * len(names), object)
    return _collected(xy, ids, dict(zip(names, np.split(np.arange(len(xy)), len(names)), strict=True)), options)
