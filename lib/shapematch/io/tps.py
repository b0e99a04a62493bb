"""The TPS files of Rohlf's tpsDig: landmarks, curves and outlines, specimen by specimen, with y upwards."""

import re
from collections.abc import Iterable
from itertools import chain, pairwise
from os import PathLike
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

import numpy as np

from shapematch._numeric import Floats
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import as_coordinates
from shapematch.io.options import Options, distinct
from shapematch.io.writing import save_text

#: The comments by which `write_tps` marks landmarks that are the vertices of a contour.
CONTOUR_COMMENTS = {True: "closed contour", False: "open contour"}
_ROW = re.compile(r"\s*([-+−.\d]|nan?\s)", re.IGNORECASE)
MOST_MISSING = 100  # ids with wider gaps come from a catalogue, and do not count landmarks or specimens


class _Entry(NamedTuple):
    """A line KEY=value, and the rows of coordinates below it."""

    line: int
    key: str
    value: str
    rows: list[str]


def read_tps(data: bytes, name: str, options: Options) -> None:
    """Each specimen's landmarks, or its curves if it has no landmarks or contours are asked for."""
    records = _records(options.text(data))
    fields = [{entry.key: entry.value for entry in record if entry.value not in ("", "NA")} for record in records]
    scaled = any("SCALE" in each for each in fields)
    for key, record, each in zip(_names(fields, name), records, fields, strict=True):
        with options.specimen(key):
            _add_specimen(record, each, key, options)
            if scaled and "SCALE" not in each:
                options.doubt(key, "Unlike others, it has no SCALE and keeps the file's units.")


def _records(text: str) -> list[list[_Entry]]:
    records: list[list[_Entry]] = []
    lines = text.splitlines()
    if not re.match(r"(?i)\s*LM3?\s*=", next((line for line in lines if "=" in line or _ROW.match(line)), "")):
        raise ValueError("There is no specimen at its start: each must begin with a line such as LM=12.")
    for start, end in pairwise([k for k, line in enumerate([*lines, "="]) if "=" in line]):
        key, _, value = map(str.strip, lines[start].partition("="))
        if key.upper() in ("LM", "LM3"):
            records.append([])
        records[-1].append(_Entry(start + 1, key.upper(), value, list(filter(_ROW.match, lines[start + 1 : end]))))
    return records


def _names(fields: list[dict[str, str]], file: str) -> list[str]:
    """The ID, or the image if the IDs are only tpsDig's counter, which starts near 0."""
    ids = [each.get("ID", "") for each in fields]
    numbers = {text: int(text) for text in ids if re.fullmatch(r"0|[1-9][0-9]{0,5}", text)}
    counters = numbers if min(numbers.values(), default=0) <= len(ids) + MOST_MISSING else {}
    images = [PureWindowsPath(each.get("IMAGE", "")).stem for each in fields]
    return distinct(
        (image if text in counters else text) or text or image or (file if len(ids) == 1 else str(number))
        for number, (text, image) in enumerate(zip(ids, images, strict=True), 1)
    )


def _points(entry: _Entry, dimensions: int) -> Floats:
    """The declared count allocates nothing. tpsDig writes decimal commas where Windows is set to use them."""
    cells = " ".join(entry.rows).replace(",", ".").replace("−", "-").split()
    if entry.value == str(len(entry.rows)) and len(cells) == 3 * len(entry.rows) > 0:
        dimensions = 3  # some programs write LM= for LM3=
    if not entry.value.isdecimal() or len(cells) != int(entry.value) * dimensions:
        raise ValueError(f"Line {entry.line} declares {entry.value[:20]} points, but {len(cells):,} values follow.")
    try:
        return np.array(["nan" if cell == "NA" else cell for cell in cells], np.float64).reshape(-1, dimensions)
    except ValueError as error:
        raise ValueError(f"A coordinate after line {entry.line} is not a number ({error}). Correct it.") from None


def _curves(record: list[_Entry], dimensions: int) -> list[tuple[Floats, bool]]:
    """Each curve, and whether it is declared to be an outline."""
    curves, declared, outlines = [], 0, False
    for entry in record[1:]:
        if entry.key == "POINTS":
            curves.append((_points(entry, dimensions), outlines))
        elif entry.key in ("CHAIN", "RADII", "RADIIXY"):
            raise ValueError(f"Line {entry.line}: {entry.key} outlines are not read. Save them as x, y coordinates.")
        elif entry.rows:
            raise ValueError(f"The coordinates after line {entry.line} follow no LM= or POINTS= line. Add that line.")
        elif entry.key in ("CURVES", "OUTLINES") and entry.value.isdecimal():
            declared, outlines = declared + int(entry.value), entry.key == "OUTLINES"
    if declared != len(curves):
        raise ValueError(f"It declares {declared:,} curves and has {len(curves)}. Correct the count.")
    return curves


def _add_specimen(record: list[_Entry], fields: dict[str, str], name: str, options: Options) -> None:
    xy = _points(record[0], 3 if record[0].key == "LM3" else 2)
    curves, scale = _curves(record, xy.shape[1]), fields.get("SCALE", "1").replace(",", ".")
    if not re.fullmatch(r"\+?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", scale) or not 0 < (unit := float(scale)) < 1e50:
        raise ValueError(f"SCALE must be a positive number, not {scale[:40]!r}.")
    if options.curves:
        xy = np.concatenate([xy, *(curve for curve, _ in curves)])
    elif curves and (options.kind == "contour" or not len(xy)):
        for k, (curve, closed) in enumerate(curves, 1):
            key = f"{name}/curve {k}" if curves[1:] else name
            steps = np.linalg.norm(curve - np.roll(curve, 1, axis=0), axis=1)  # the first leads back from the end
            closed |= len(curve) > 3 and steps[0] <= min(2 * steps[1:].max(), 0.4 * steps[1:].sum())
            options.add(key, unit * curve, bool(closed) if curve.shape[1] == 2 else None, y_down=False)
        return
    elif curves and options.curves is None:
        options.left_out[""] = "Curves are left out: curves=True adds them to the landmarks, and curves=False does not."
    code = np.where((xy == xy[:, :1]).all(axis=1), xy[:, 0], 0)  # a missing landmark has one value throughout
    xy[(np.abs(code) == 9999) | (code == -999)] = np.nan
    # tpsDig's -1 -1 lies off the image. `write_tps` names no image, and spells a true point -1.0 -1.0.
    if -1 in code and (fields.keys() & {"IMAGE", "SCALE"} or "-1.0 -1.0" not in "".join(record[0].rows)):
        if (xy[code != -1] < 0).any():
            options.doubt(name, "Its landmark at -1 -1 is kept, since others are negative too. If missing, write NaN.")
        else:
            xy[code == -1] = np.nan
    if np.isnan(xy).all() or (len(xy) > 1 and not (np.abs(xy) > 0).any()):
        raise ValueError("It has not been digitised: it has no landmarks, or all are missing or zero.")
    comment = fields.get("COMMENT", "")
    closure = next((closed for closed, words in CONTOUR_COMMENTS.items() if words in comment.split(", ")), None)
    if turned := re.search(r"y is (-?\d+) minus the row", comment):
        xy[:, 1] = int(turned[1]) - xy[:, 1]
    options.add(name, unit * xy, closure, range(1, len(xy) + 1), y_down=bool(turned) or "y runs downwards" in comment)


def write_tps(
    shapes: Any, path: str | PathLike[str], overwrite: bool = False, *, names: Iterable[str] | None = None
) -> None:
    """Save specimens as landmarks for tpsRelw, MorphoJ or geomorph, upright, and each landmark in the place of its id.

    `shapes` has `.items()` of name and shape, as a dict has, or is a list or an array with optional `names`.

    >>> import shapematch as sm
    >>> file = getfixture("tmp_path") / "kites.tps"
    >>> write_tps({"kite": sm.Points([(0, 0), (4, 4), (0, 2)], ids=[1, 3, 4])}, file)
    >>> file.read_text().splitlines()
    ['LM=4', '0.0 0.0', 'NaN NaN', '4.0 4.0', '0.0 2.0', 'ID=kite']
    """
    save_text(tps_text(shapes, names), path, overwrite)


def tps_text(shapes: Any, names: Iterable[str] | None = None) -> str:
    keyed = hasattr(shapes, "items")
    items = list(shapes.items()) if keyed else [(getattr(s, "name", None) or k, s) for k, s in enumerate(shapes)]
    specimens = [shape for _, shape in items]
    labels = [str(name) for name in ([name for name, _ in items] if names is None else names)]
    if not specimens or len(labels) != len(specimens):
        raise ValueError(f"There are {len(items)} specimens and {len(labels)} names: give at least one, each named.")
    tables = _in_places(specimens)
    top = int(np.ceil(max(np.nanmax(xy[:, 1], initial=0) for xy in tables)))
    lines = []
    for name, shape, xy in zip(labels, specimens, tables, strict=True):
        if name.splitlines() != [name]:
            raise ValueError(f"A name in a TPS file must be one line of text, not {name!r}.")
        remarks = [CONTOUR_COMMENTS[shape.closed]] if isinstance(shape, Contour) else []
        if getattr(shape, "y_down", None):
            xy[:, 1] = top - xy[:, 1]  # and not just -y, since programs take negative values for missing ones
            remarks.append(f"y is {top} minus the row")
        lines.append(f"{'LM' if xy.shape[1] == 2 else 'LM3'}={len(xy)}")
        lines += [" ".join(np.format_float_positional(v, trim="0") for v in row).replace("nan", "NaN") for row in xy]
        lines += [f"ID={name}", f"COMMENT={', '.join(remarks)}"] if remarks else [f"ID={name}"]
    return "\n".join(lines) + "\n"


def _in_places(specimens: list[Any]) -> list[Floats]:
    """Each specimen's coordinates, with the same row for the same id, and NaN where it lacks one."""
    ids = [tuple(getattr(shape, "ids", None) or ()) for shape in specimens]
    for k, each in enumerate(ids):
        # Slicer numbers landmarks after a name that may differ from file to file: F-1, F-2.
        numbers = [int(found[1]) for label in each if (found := re.fullmatch(r".+-(\d{1,6})", str(label)))]
        ids[k] = tuple(numbers) if len(set(numbers)) == len(each) else each if len(set(each)) == len(each) else ()
    order = list(dict.fromkeys(chain(*sorted(ids, key=len, reverse=True))))
    if len(order) == sum(map(len, ids)) and sum(map(bool, ids)) > 1:
        ids = [()] * len(ids)  # no id is shared, so they number the rows of a file
    elif order and all(isinstance(k, int | np.integer) and 0 <= k <= len(order) + MOST_MISSING for k in order):
        order = list(range(min(1, *order), max(order) + 1)) if all(list(e) == sorted(e) for e in ids) else order
    places, tables = {label: row for row, label in enumerate(order)}, []
    for shape, each in zip(specimens, ids, strict=True):
        if np.ndim(shape) < 2 or np.shape(shape)[-1] > 3:
            raise ValueError("write_tps takes several specimens, in 2D or 3D. For one, pass {name: shape}.")
        given = np.asarray(shape, np.float64)
        present = ~np.isnan(given.reshape(len(given), -1)).all(axis=1)
        tables.append(np.full((len(order) if each else len(given), given.shape[-1]), np.nan))
        tables[-1][[places[label] for label in each] or present] = as_coordinates(given[present])
    return tables
