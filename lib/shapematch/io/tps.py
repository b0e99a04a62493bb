"""The TPS files of Rohlf's tpsDig: landmarks, curves and outlines, specimen by specimen."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import PureWindowsPath

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Bools, Floats
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import as_coordinates
from shapematch.io.options import Options, Shape, distinct, listing
from shapematch.io.writing import save_text

Specimens = Mapping[str, ArrayLike] | Iterable[ArrayLike]

#: The comments by which `write_tps` marks landmarks that are the vertices of a contour.
CONTOUR_COMMENTS = {True: "closed contour", False: "open contour"}
Y_DOWN_COMMENT = "y runs downwards"


@dataclass
class _Record:
    line: int
    landmarks: Floats
    #: Each curve, and whether it was listed under OUTLINES.
    curves: list[tuple[Floats, bool]] = field(default_factory=list)
    declared_curves: int = 0
    fields: dict[str, str] = field(default_factory=dict)


def read_tps(data: bytes, name: str, options: Options) -> dict[str, Shape]:
    """Each specimen's landmarks, or its curves if it has no landmarks or contours are asked for."""
    records = _parse(options.text(data).splitlines())
    if not records:
        raise ValueError("There is no specimen in it: each must begin with a line such as LM=12.")
    names = distinct(
        record.fields.get("ID")
        or PureWindowsPath(record.fields.get("IMAGE", "")).stem
        or (name if len(records) == 1 else str(number))
        for number, record in enumerate(records, 1)
    )
    shapes: list[tuple[str, Shape]] = []
    incomplete, unscaled = [], []
    for key, record in zip(names, records, strict=True):
        try:
            found = _shapes(record, key, options)
        except ValueError as error:
            if len(records) == 1:
                raise
            options.notes.append(f"Specimen {key!r} (line {record.line}) was not read. {error}")
            continue
        shapes += found.items()
        if not _uses_curves(record, options) and _missing(record).any():
            incomplete.append(key)
        if "SCALE" not in record.fields:
            unscaled.append(key)
    if not shapes:
        raise ValueError(options.notes[-1])
    if incomplete:
        options.notes.append(f"Missing landmarks are left out of {listing(incomplete)}; the rest keep their ids.")
    if unscaled and any("SCALE" in record.fields for record in records):
        options.notes.append(f"Unlike the others, these have no SCALE and keep the file's units: {listing(unscaled)}.")
    return dict(zip(distinct(key for key, _ in shapes), (shape for _, shape in shapes), strict=True))


def _parse(text: list[str]) -> list[_Record]:
    numbers = [number for number, line in enumerate(text, 1) if line.strip()]
    lines = [text[number - 1] for number in numbers]
    keyed = [k for k, line in enumerate(lines) if "=" in line]
    if keyed and any(line.lstrip()[0] in "+-.0123456789" for line in lines[: keyed[0]]):
        raise ValueError("There are coordinates before the first LM= line. Add that line.")
    records: list[_Record] = []
    outlines = False
    for k, end in zip(keyed, [*keyed[1:], len(lines)], strict=False):
        key, _, value = (part.strip() for part in lines[k].partition("="))
        key, block, line = key.upper(), lines[k + 1 : end], numbers[k]
        if key in ("LM", "LM3"):
            records.append(_Record(line, _points(block, _count(value, line), 2 + (key == "LM3"), line)))
        elif not records:
            raise ValueError(f"Line {line} comes before any specimen: each must begin with a line such as LM=12.")
        elif key == "POINTS":
            dimensions = records[-1].landmarks.shape[1]
            records[-1].curves.append((_points(block, _count(value, line), dimensions, line), outlines))
        elif key in ("CHAIN", "RADII", "RADIIXY"):
            raise ValueError(f"Line {line}: {key} outlines are not read. Save them from tpsDig as x, y coordinates.")
        elif any(row.lstrip()[0] in "+-.0123456789" for row in block):
            raise ValueError(f"The coordinates after line {line} follow no LM= or POINTS= line. Add that line.")
        elif key in ("CURVES", "OUTLINES"):
            outlines = key == "OUTLINES"
            records[-1].declared_curves += _count(value, line)
        else:
            records[-1].fields[key] = value
    return records


def _count(value: str, line: int) -> int:
    if not value.isdecimal() or len(value) > 18:
        raise ValueError(f"Line {line} needs a count after the = sign, not {value[:40]!r}.")
    return int(value)


def _points(block: list[str], count: int, dimensions: int, line: int) -> Floats:
    """The declared count is only ever compared with what is there, so it allocates nothing."""
    # tpsDig writes decimal commas where Windows is set to use them.
    cells = " ".join(block).replace(",", ".").replace("−", "-").split()
    if len(cells) != count * dimensions:
        raise ValueError(
            f"Line {line} declares {count:,} points in {dimensions}D, but {len(cells):,} values follow. "
            "Correct the count or the coordinates."
        )
    try:
        return np.array(["nan" if cell == "NA" else cell for cell in cells], dtype=np.float64).reshape(
            count, dimensions
        )
    except ValueError as error:
        raise ValueError(f"A coordinate after line {line} is not a number ({error}). Correct it.") from None


def _missing(record: _Record) -> Bools:
    """Landmarks given as NaN, or as tpsDig's -1 -1, which lies off the image."""
    skipped = (record.landmarks == -1).all(axis=1)
    digitised = ("IMAGE" in record.fields or "SCALE" in record.fields) and not (record.landmarks[~skipped] < 0).any()
    return np.asarray(np.isnan(record.landmarks).all(axis=1) | (skipped & digitised))


def _uses_curves(record: _Record, options: Options) -> bool:
    return bool(record.curves) and (options.kind == "contour" or not len(record.landmarks))


def _shapes(record: _Record, name: str, options: Options) -> dict[str, Shape]:
    if record.declared_curves != len(record.curves):
        raise ValueError(
            f"It declares {record.declared_curves:,} curves and has {len(record.curves)}. Correct the count."
        )
    written, scale = record.fields.get("SCALE", "1"), 0.0
    with suppress(ValueError):
        scale = float(written.replace(",", "."))
    if not 0 < scale < 1e50:
        raise ValueError(f"SCALE must be a positive number, not {written[:40]!r}.")
    if _uses_curves(record, options):
        keys = [f"{name}/curve {k + 1}" for k in range(len(record.curves))] if record.curves[1:] else [name]
        return {
            key: options.shape(scale * xy, key, closed=(outline or _ends_meet(xy)) if xy.shape[1] == 2 else None)
            for key, (xy, outline) in zip(keys, record.curves, strict=True)
        }
    comment = record.fields.get("COMMENT", "").split(", ")
    closed = next((closed for closed, words in CONTOUR_COMMENTS.items() if words in comment), None)
    kept = np.flatnonzero(~_missing(record))
    xy, ids = scale * record.landmarks[kept], (kept + 1).tolist()
    return {name: options.shape(xy, name, closed=closed, ids=ids, y_down=Y_DOWN_COMMENT in comment)}


def _ends_meet(xy: Floats) -> bool:
    """Whether the step from the last point back to the first is much like the others."""
    if len(xy) < 4:
        return False
    steps, gap = np.linalg.norm(np.diff(xy, axis=0), axis=1), np.linalg.norm(xy[-1] - xy[0])
    return bool(gap <= 2 * steps.max() and gap <= 0.4 * steps.sum())


def write_tps(
    shapes: Specimens,
    path: str | PathLike[str],
    overwrite: bool = False,
    *,
    names: Iterable[str] | None = None,
) -> None:
    """Save specimens as landmarks for tpsRelw, MorphoJ or geomorph. `read_all` gives them back exactly.

    `shapes` is a dict of name to shape, or a list or (specimens, points, 2) array with optional `names`.

    >>> import shapematch as sm
    >>> file = getfixture("tmp_path") / "kites.tps"
    >>> write_tps({"kite": sm.Contour([(0, 0), (3, 1), (4, 4), (0, 2)])}, file)
    >>> sm.read_all(file)
    {'kite': Contour('kite', 4 points, closed)}
    """
    save_text(tps_text(shapes, names), path, overwrite)


def tps_text(shapes: Specimens, names: Iterable[str] | None = None) -> str:
    specimens = list(shapes.values() if isinstance(shapes, Mapping) else shapes)
    if names is None and isinstance(shapes, Mapping):
        names = shapes
    elif names is None:
        names = [getattr(shape, "name", None) or str(k) for k, shape in enumerate(specimens)]
    labels = [str(name) for name in names]
    if not specimens or len(labels) != len(specimens):
        raise ValueError(
            f"There are {len(specimens)} specimens and {len(labels)} names: give at least one, each named."
        )
    lines = []
    for name, shape in zip(labels, specimens, strict=True):
        if name.splitlines() != [name]:
            raise ValueError(f"A name in a TPS file must be one line of text, not {name!r}.")
        if np.ndim(shape) < 2:
            raise ValueError("write_tps takes several specimens. For one, pass {name: shape}.")
        points = as_coordinates(shape)
        if points.shape[1] > 3:
            raise ValueError(f"TPS holds points in 2D or 3D, and {name!r} has shape {points.shape}.")
        lines.append(f"{'LM' if points.shape[1] == 2 else 'LM3'}={len(points)}")
        lines += [" ".join(map(repr, row)) for row in points.tolist()]
        lines.append(f"ID={name}")
        remarks = [CONTOUR_COMMENTS[shape.closed]] if isinstance(shape, Contour) else []
        if remarks := remarks + [Y_DOWN_COMMENT] * bool(getattr(shape, "y_down", False)):
            lines.append(f"COMMENT={', '.join(remarks)}")
    return "\n".join(lines) + "\n"
