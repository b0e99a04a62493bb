"""Which columns are coordinates: those with known headings, or the only numbers. Otherwise the caller is asked."""

import re
from collections.abc import Container
from dataclasses import replace

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.io.options import Options, distinct
from shapematch.io.tables.cells import Table
from shapematch.io.tables.headings import DERIVED, QUALIFIERS, Axes, axis_sets, role, words
from shapematch.io.tables.layout import HEAD, find_header, sheets, text_table, tidy_table
from shapematch.io.tables.specimens import Labels, specimens

_DECIMAL = re.compile(r"[-+−]?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?")
_NOT_DEGREES = re.compile(r"\b(h|hrs?|hours?|rad|radians?)\b")
_WIDE = {"xyxy": "x1 y1 x2", "xxyy": "every x, every y", "xyzxyz": "x1 y1 z1 x2", "xxyyzz": "every x, y, then z"}


def read_table(data: bytes, name: str, options: Options) -> None:
    if not data.startswith(b"PK\x03\x04"):  # a workbook is a zip
        return _add_shapes(text_table(data, options), name, options)
    for title, rows in (book := dict(sheets(data, options))).items():
        with options.specimen(title):
            table = tidy_table(rows, find_header(rows[:HEAD], options, False), own := replace(options), False)
            _add_shapes(table, name, own)
            options.include(own, *([title, title] if len(book) > 1 else ["", ""]))


def _add_shapes(table: Table, name: str, options: Options) -> None:
    sets = axis_sets(*table.names)
    series = len(sets) >= 3 and all(re.search(r"\d", each.stem) for each in sets) and role(table.names[0]) != "point"
    if options.wide or (options.columns is None and (series or table.names[0].startswith("bodyparts"))):
        _add_wide(table, sets, options)
    else:
        _add_long(table, _coordinate_columns(table, sets, options), name, options)


def _add_long(table: Table, axes: list[int], name: str, options: Options) -> None:
    """One point a row."""
    frame, _, order = next((s for s in _bare_sets(table, axes) if not DERIVED.search(s.stem)), ("plain", "", axes))
    xy = _degrees(table, order, options) if frame == "sphere" else table.numbers(axes, options.decimal)
    spherical = frame == "sphere" and not (np.abs(xy) > (360, 90)).any()
    y_down = table.y_down or (frame == "image" and order == axes) or None
    roles = {k: role(heading) for k, heading in enumerate(table.names) if k not in axes and role(heading) != "measure"}
    rest = [k for k in roles if roles[k] or not any(_DECIMAL.fullmatch(str(cell)) for cell in table.columns[k][:20])]
    groups, names, point = specimens(table, [Labels(table, k) for k in rest if any(table.columns[k])], name, options)
    rows, ids = np.argsort(groups, kind="stable"), point.values[point.codes] if point else None
    as_contour = options.kind == "contour" or (options.kind is None and options.closed is not None)
    if as_contour and point and point.role == "point" and point.whole and point.is_distinct(groups):
        rows = np.lexsort((point.values.astype(np.int64)[point.codes], groups))
    _check_values(xy, table.lines, bool(point) and names != [name], options)
    strays = [label for label in point.values if not str(label).isdecimal()] if point and not point.whole else []
    sums = len(xy) > 4 and all(abs(column.sum() - 2 * column[-1]) < 1e-3 * abs(column[-1]) for column in xy.T)
    if sums or (len(strays) == 1 and point and len(point.values) > 3) or np.bincount(groups).min() == 1 < len(names):
        options.doubt("", "A row is unlike the rest in its name or id, or is their sum. Mend it or remove it.")
    for key, own in zip(distinct(names), np.split(rows, np.cumsum(np.bincount(groups))[:-1]), strict=True):
        options.add(key, xy.take(own, 0), None, None if ids is None else ids[own], y_down=y_down, spherical=spherical)


def _bare_sets(table: Table, columns: Container[int]) -> list[Axes]:
    """The axes among these columns, whatever unit or word of position stands beside each."""
    return axis_sets(*[QUALIFIERS.sub("", words(name)) if k in columns else "" for k, name in enumerate(table.names)])


def _degrees(table: Table, axes: list[int], options: Options) -> Floats:
    xy, heading = table.numbers(axes, options.decimal), table.names[axes[0]]
    if not (xy % 1).any() and re.search(r"(?i)(ra|dec?|lat|lon)[ _]?m(in)?\b", " ".join(table.names)):
        raise ValueError("Its angles are split into minutes and seconds. Convert them to decimal degrees.")
    if xy.min() >= 0 and any({"S", "W"} & (cells := {*column[:99]}) and cells <= {*"NSEW"} for column in table.columns):
        raise ValueError("A column names the hemisphere. Write west and south as negative degrees instead.")
    if unit := _NOT_DEGREES.search(words(heading.replace("(", " ").replace("[", " "))):
        return np.asarray(np.degrees(xy) if unit[0].startswith("rad") else xy * (15, 1))
    if xy[:, 0].max() <= 24 and "deg" not in heading.casefold():
        width, height = np.ptp(xy, axis=0) * (np.cos(np.radians(xy[:, 1].mean())), 1)
        squeezed = len(xy) > 2 and 3 * width < height and re.search(r"\b(ra|raj|right)\b", words(heading))
        if squeezed or _NOT_DEGREES.search(table.title):
            raise table.question(f"{heading!r} may be in hours or radians. End its heading with _h, _rad or _deg.")
    return xy


def _check_values(xy: Floats, lines: Ints, may_lack: bool, options: Options) -> None:
    """A specimen may lack a whole landmark, since the others keep their ids. Any other gap is an error."""
    if not (finite := np.isfinite(xy)).all() and (bad := ~finite.all(1) & ~(np.isnan(xy).all(1) & may_lack)).any():
        raise ValueError(f"Line {lines[bad.argmax()]} has a missing or infinite coordinate. Fill it in or remove it.")
    for code in {9999, -9999, -999, -1}.intersection(xy[xy[:, 0] == xy[:, 1], 0]):
        if code != -1 or (xy[xy < 0] == -1).all():
            options.doubt("", f"If {code:g} in both x and y marks a missing point, write NA instead.")


def _unexplained(table: Table, numeric: list[int]) -> list[Labels]:
    """The columns of numbers that are not known to be anything else."""
    found = [Labels(table, k) for k in numeric]
    if len(found) > 3 and found[1].role == "point" and found[0].whole:
        del found[0]  # the specimen, before the number of the point
    return [each for each in found if each.role is None]


def _coordinate_columns(table: Table, sets: list[Axes], options: Options) -> list[int]:
    if options.columns is not None:
        return table.find(options.columns)
    bare = [each for each in _bare_sets(table, range(len(table.names))) if not each.stem]
    known = bare if len(bare) == 1 else [each for each in sets if each[:2] == ("plain", "")]
    if len(known) == 1:
        return [k for k in known[0].columns if k in known[0].columns[:2] or table.is_numeric(k)]
    numeric = [k for k in range(len(table.names)) if table.is_numeric(k)]
    if not any(table.names) and any(s[0] != "plain" or s[2] != sorted(s[2]) for s in axis_sets(*table.title.split())):
        options.doubt("", "The headings above it do not fit its columns, which are taken as x, y and z. Check them.")
    if len(numeric) == 2 and not any(table.names):
        return numeric
    free = _unexplained(table, numeric)
    chosen = [each.column for each in free]
    if len(sets) == 1 and set(chosen) <= set(sets[0].columns) and not DERIVED.search(sets[0].stem):
        return sets[0].columns
    if len(free) == 2 and not sets and sum(words(name) in ("x", "y", "z") for name in table.names) != 1:
        first, second = (table.names[k].casefold() for k in chosen)
        return chosen[::-1] if first != second == first.replace("y", "x") else chosen  # cy, cx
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


def _add_wide(table: Table, sets: list[Axes], options: Options) -> None:
    """One specimen a row."""
    everything, dimensions = range(len(table.names)), len(set(options.wide or "xy"))
    if options.columns is None and sets[1:]:
        if len({re.sub(r"\d+", "", each.stem) for each in sets}) == 1:  # x1, x10, x2 were sorted as text
            sets = sorted(sets, key=lambda each: [int(number) for number in re.findall(r"\d+", each.stem)])
        elif not options.wide and not table.names[0].startswith("bodyparts"):
            options.doubt("", "Its x and y columns are of several kinds. To choose, pass wide= and columns=.")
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
    _check_values(xy, table.lines.repeat(len(stems)), True, options)
    others = [Labels(table, k) for k in sorted(set(everything) - set(columns))]
    by = sorted((c for c in others if c.role in ("specimen", "id") or not c.numeric), key=lambda c: len(c.values))[-1:]
    by = by if options.by is None or options.by is False else [Labels(table, k) for k in table.find(options.by)]
    names = distinct("/".join(str(c.values[c.codes[k]]) for c in by) or str(k + 1) for k in range(len(table.lines)))
    ids = [int(stem) if stem.isdecimal() else stem for stem in stems]
    for name, own in zip(names, np.split(xy, len(names)), strict=True):
        options.add(name, own, ids=ids)
