"""Shapes from files, folders and zips."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path, PurePosixPath
from pkgutil import resolve_name
from typing import Any

from shapematch.io.options import Kind, Options, Shape, distinct, listing
from shapematch.io.sources import CLUTTER, Loader, files_at, load_file, uploaded_files

IMAGE = "images.tracing:read_image"
#: By name, so that reading a table does not load what images need, and the other way round.
_READERS = {
    IMAGE: ".png .jpg .jpeg .gif .bmp .tif .tiff .webp .pbm .pgm .ppm",
    "svg:read_svg": ".svg",
    "tables.columns:read_text": ".csv .tsv .txt .dat .xy .xyz",
    "tables.columns:read_workbook": ".xlsx .xlsm",
    "arrays:read_array": ".npy",
    "tps:read_tps": ".tps",
    "imagej:read_roi": ".roi",
    "slicer:read_slicer": ".fcsv .json",
}
SUFFIXES = {suffix: reader for reader, suffixes in _READERS.items() for suffix in suffixes.split()}


class ReadWarning(UserWarning):
    """Names what was left out, or is in doubt."""


class Shapes(dict[str, Shape]):
    """Shapes by name. `left_out` and `doubts` each give a reason under the name of a file or a specimen."""

    def __init__(self, *shapes: Any) -> None:
        super().__init__(*shapes)
        self.left_out: dict[str, str] = {}
        self.doubts: dict[str, str] = {}

    @property
    def problems(self) -> list[str]:
        """A line for each reason, after the names that it applies to."""
        names = defaultdict(list)
        for name, reason in [*self.left_out.items(), *self.doubts.items()]:
            names[reason].append(name)
        return [f"{', '.join(names[reason])}: {reason}" for reason in names]


def read(path: str | PathLike[str], kind: Kind | None = None, **options: Any) -> Shape:
    """The shape in a file: a Contour from an image or SVG, Points from a table, either from TPS.

    Most files need no option. When one is needed, the error says which.

    Args:
        kind: "contour" takes the rows in order as an outline; "points" drops the order.
        closed: False for an open curve, True for an outline.
        columns: the coordinates in a table, by name or by position from 0.
        by: the column or columns that name the specimen; "blocks" if empty lines part them; False for one shape.
        header: whether the first row of numbers is a header.
        wide: "xyxy", "xxyy", "xyzxyz" or "xxyyzz", for unnamed columns with one specimen a row.
        decimal: "." or ",".
        encoding: of a text file that is not in UTF-8, UTF-16 or cp1252.
        sheet: the name of one worksheet.
        curves: True puts the points of a TPS specimen's curves after its landmarks.
        foreground: "dark" or "light", for an object that is mistaken for the background.
        labels: whether each patch of one exact colour is an object of its own.
        threshold: where the edge lies between the background (0) and the object (1).

    >>> file = getfixture("tmp_path") / "triangle.csv"
    >>> _ = file.write_text("id,y,x\\nA,0,0\\nB,0,4\\nC,3,0\\n")
    >>> read(file).ids, read(file).points[1].tolist()
    (('A', 'B', 'C'), [4.0, 0.0])
    >>> read(file, kind="contour")
    Contour('triangle', 3 points, closed)
    """
    if (file := Path(path).expanduser()).is_dir():
        raise ValueError(f"{file} may hold many shapes. Use read_all for a folder.")
    if len(shapes := read_all(file, kind, **options)) > 1:
        hint = " Or pass sheet=, or by=False for one." if "tables" in SUFFIXES.get(file.suffix.lower(), "") else ""
        raise ValueError(f"{file.name} holds {len(shapes):,} shapes: {listing(shapes)}. Choose with read_all.{hint}")
    return next(iter(shapes.values()))


def read_all(
    path: str | PathLike[str] | Mapping[str, bytes | Loader], kind: Kind | None = None, **options: Any
) -> Shapes:
    """Every shape in a folder, a zip, a file of many specimens or a dict of files' bytes, by name.

    The options are those of `read`. Files come in natural order: wing-2 before wing-10. The result's `left_out` and
    `doubts` give the reason for each file or specimen that is missing or uncertain, and so does a warning.

    >>> file = getfixture("tmp_path") / "wings.csv"
    >>> _ = file.write_text("specimen,x,y\\nleft,0,0\\nleft,1,2\\nright,5,0\\nright,4,2\\n")
    >>> read_all(file)
    {'left': Points('left', 2 points in 2D), 'right': Points('right', 2 points in 2D)}
    """
    choices, shapes = Options(kind, **options), Shapes()
    if isinstance(path, Mapping):
        shapes = _read_files(uploaded_files(path), choices)
    elif (place := Path(path).expanduser()).is_dir() or place.suffix.lower() == ".zip":
        shapes = _read_files(files_at(place), choices)
    elif not place.exists():
        raise FileNotFoundError(f"There is no file or folder {str(place)!r}. Paths start from {Path.cwd()}.")
    else:
        try:
            _add(shapes, place.name, partial(load_file, place), choices, None)
        except ValueError as error:
            raise ValueError(f"{place.name}: {error}") from error.__cause__
    if not shapes:
        raise ValueError("\n".join(["No shape could be read.", *shapes.problems[:20]]))
    if shapes.problems:
        warnings.warn("\n".join(shapes.problems), ReadWarning, stacklevel=2)
    return shapes


def _read_files(files: Mapping[str, Loader], options: Options) -> Shapes:
    paths = sorted((path for path in files if not CLUTTER.search(path)), key=natural_order)
    counts = Counter(_stem(path) for path in paths if PurePosixPath(path).suffix.lower() in SUFFIXES)
    shapes = Shapes()
    for path in paths:
        try:
            _add(shapes, path, files[path], options, _stem(path) if counts[_stem(path)] == 1 else path)
        except (ValueError, OSError) as error:
            shapes.left_out[path] = str(error)
    return shapes


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts bat-2 before bat-10."""
    parts = re.split(r"([0-9]{1,100})", name.casefold())
    return [int(part) if k % 2 else part for k, part in enumerate(parts)], name


def _stem(path: str) -> str:
    return path.removesuffix(PurePosixPath(path).suffix).removesuffix(".mrk")


def _add(shapes: Shapes, path: str, load: Loader, options: Options, prefix: str | None) -> None:
    """Read one file into `shapes`. Its specimens are named after `prefix`, if it is one file of many."""
    file, options = PurePosixPath(path), replace(options, left_out={}, doubts={})
    if file.suffix.lower() not in SUFFIXES:
        raise ValueError("This kind of file is not read. Unpack it, or convert it to PNG, SVG, CSV, XLSX, NPY or TPS.")
    reader = resolve_name(f"shapematch.io.{SUFFIXES[file.suffix.lower()]}")
    try:
        found: dict[str, Shape] = reader(load(), _stem(file.name), options)
    except (ValueError, PermissionError):
        raise
    except Exception as error:  # the decoders of images, XML and zips each fail in many ways of their own
        raise ValueError(f"It seems to be damaged ({type(error).__name__}: {error}). Save it again.") from error
    if not found:
        raise ValueError(next(iter(options.left_out.values()), "There is no shape in it."))
    keys = [*found, *options.left_out, *options.doubts]
    names = {key: f"{prefix}/{key}" if prefix else key for key in keys} | {"": path}
    for key, shape in found.items():
        name = prefix if prefix and len(found) == 1 else names[key]
        shape.name = names[key] = distinct([*shapes, name])[-1] if name in shapes else name
        shapes[names[key]] = shape
    shapes.left_out |= {names[key]: reason for key, reason in options.left_out.items()}
    shapes.doubts |= {names[key]: reason for key, reason in options.doubts.items()}
