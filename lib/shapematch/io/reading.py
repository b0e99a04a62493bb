"""Shapes from files, folders and zips."""

import re
import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path, PurePosixPath
from pkgutil import resolve_name
from typing import Any, NamedTuple

from shapematch.io.options import Kind, Options, Shape, distinct, listing
from shapematch.io.sources import CLUTTER, Loader, files_at, load_file


class Format(NamedTuple):
    #: By name, so that reading a table does not load what images need, and the other way round.
    reader: str
    suffixes: str
    #: How else to get one shape from a file that holds several.
    hint: str = ""


IMAGE = Format("images.tracing:read_image", ".png .jpg .jpeg .gif .bmp .tif .tiff .webp .pbm .pgm .ppm")
_FORMATS = (
    IMAGE,
    Format("svg:read_svg", ".svg"),
    Format("tables.columns:read_text", ".csv .tsv .txt .dat .xy .xyz", ", by=False to take all its rows as one"),
    Format("tables.columns:read_workbook", ".xlsx .xlsm", ", sheet= to choose a worksheet"),
    Format("arrays:read_array", ".npy"),
    Format("tps:read_tps", ".tps"),
)
SUFFIXES = {suffix: each for each in _FORMATS for suffix in each.suffixes.split()}


class ReadWarning(UserWarning):
    """Names the files, specimens or points that were left out."""


def read(path: str | PathLike[str], kind: Kind | None = None, **options: Any) -> Shape:
    """The shape in a file: a Contour from an image or SVG, Points from a table, either from TPS.

    Most files need no option. When one is needed, the error says which.

    Args:
        kind: "contour" takes the rows in order as an outline; "points" drops the order.
        closed: False for an open curve, True for an outline.
        columns: the coordinates in a table, by name or by position from 0.
        by: the column or columns that name the specimen; False if all the rows are one shape.
        header: whether the first row of numbers is a header.
        wide: "xyxy" or "xxyy", for unnamed columns with one specimen a row.
        decimal: "." or ",".
        encoding: of a text file that is not in UTF-8.
        sheet: the name of one worksheet.
        foreground: "dark" or "light", for an object that is mistaken for the background.
        threshold: where the edge lies between the background (0) and the object (1).

    >>> file = getfixture("tmp_path") / "triangle.csv"
    >>> _ = file.write_text("id,y,x\\nA,0,0\\nB,0,4\\nC,3,0\\n")
    >>> read(file).ids, read(file).points[1].tolist()
    (('A', 'B', 'C'), [4.0, 0.0])
    >>> read(file, kind="contour")
    Contour('triangle', 3 points, closed)
    """
    file, choices = Path(path).expanduser(), Options(kind, **options)
    if file.is_dir() or file.suffix.lower() == ".zip":
        raise ValueError(f"{file} may hold many shapes. Use read_all for a folder or a zip.")
    shapes = _read_one(file, choices)
    if len(shapes) > 1:
        hint = SUFFIXES[file.suffix.lower()].hint
        raise ValueError(
            f"{file.name} holds {len(shapes):,} shapes: {listing(shapes)}. Use read_all to get them{hint}."
        )
    _warn([f"{file.name}: {note}" for note in choices.notes])
    return next(iter(shapes.values()))


def read_all(path: str | PathLike[str], kind: Kind | None = None, **options: Any) -> dict[str, Shape]:
    """Every shape in a folder, a zip or a file of many specimens, by name. The options are those of `read`.

    Files come in natural order: wing-2 before wing-10. A warning names any that cannot be read.

    >>> file = getfixture("tmp_path") / "wings.csv"
    >>> _ = file.write_text("specimen,x,y\\nleft,0,0\\nleft,1,2\\nright,5,0\\nright,4,2\\n")
    >>> read_all(file)
    {'left': Points('left', 2 points in 2D), 'right': Points('right', 2 points in 2D)}
    """
    place, choices = Path(path).expanduser(), Options(kind, **options)
    if place.is_dir() or place.suffix.lower() == ".zip":
        shapes, problems = read_files(files_at(place), choices)
    else:
        shapes = _read_one(place, replace(choices, every_object=True))
        problems = [f"{place.name}: {note}" for note in choices.notes]
    if not shapes:
        raise ValueError("\n".join([f"No shape could be read from {place}.", *problems[:20]]))
    _warn(problems)
    return shapes


def read_files(files: Mapping[str, Loader], options: Options) -> tuple[dict[str, Shape], list[str]]:
    """The shapes in these files, and a line on each thing that was left out."""
    paths = sorted((path for path in files if not CLUTTER.search(path)), key=natural_order)
    stems = {path: path.removesuffix(PurePosixPath(path).suffix) for path in paths}
    counts = Counter(stem for path, stem in stems.items() if PurePosixPath(path).suffix.lower() in SUFFIXES)
    found: list[tuple[str, Shape]] = []
    problems = []
    for path in paths:
        name, choices = stems[path] if counts[stems[path]] == 1 else path, replace(options, notes=[])
        try:
            shapes = _parse(path, files[path], choices)
        except (ValueError, OSError) as error:
            problems.append(f"{path}: {error}")
            continue
        found += [(name if len(shapes) == 1 else f"{name}/{key}", shape) for key, shape in shapes.items()]
        problems += [f"{path}: {note}" for note in choices.notes]
    return _named(found), problems


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts bat-2 before bat-10."""
    parts = re.split(r"([0-9]{1,100})", name.casefold())
    return [int(part) if k % 2 else part for k, part in enumerate(parts)], name


def _read_one(file: Path, options: Options) -> dict[str, Shape]:
    if not file.exists():
        raise FileNotFoundError(f"There is no file or folder {str(file)!r}. Paths start from {Path.cwd()}.")
    try:
        return _named(list(_parse(file.name, partial(load_file, file), options).items()))
    except ValueError as error:
        raise ValueError(f"{file.name}: {error}") from error.__cause__


def _parse(path: str, load: Loader, options: Options) -> dict[str, Shape]:
    file = PurePosixPath(path)
    if file.suffix.lower() not in SUFFIXES:
        raise ValueError("This kind of file is not read. Convert it to PNG, SVG, CSV, XLSX, NPY or TPS.")
    reader = resolve_name(f"shapematch.io.{SUFFIXES[file.suffix.lower()].reader}")
    try:
        shapes: dict[str, Shape] = reader(load(), file.stem, options)
    except (ValueError, PermissionError):
        raise
    except Exception as error:  # the decoders of images, XML and zips each fail in many ways of their own
        raise ValueError(f"It seems to be damaged ({type(error).__name__}: {error}). Save it again.") from error
    return shapes


def _named(found: list[tuple[str, Shape]]) -> dict[str, Shape]:
    shapes = dict(zip(distinct(name for name, _ in found), (shape for _, shape in found), strict=True))
    for name, shape in shapes.items():
        shape.name = name
    return shapes


def _warn(problems: list[str]) -> None:
    if problems:
        warnings.warn("\n".join(problems), ReadWarning, stacklevel=3)
