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

from shapematch.io.options import Kind, Options, Shape, listing
from shapematch.io.sources import CLUTTER, Loader, files_at, load_file, uploaded_files

IMAGE = "images.tracing:read_image"
#: By name, so that reading a table does not load what images need, and the other way round.
_READERS = {
    IMAGE: ".png .jpg .jpeg .gif .bmp .tif .tiff .webp .pbm .pgm .ppm",
    "svg:read_svg": ".svg",
    "tables.columns:read_table": ".csv .tsv .txt .dat .xy .xyz .xlsx .xlsm",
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

    def __init__(self, found: Options | None = None) -> None:
        super().__init__((found := found or Options()).shapes)
        self.left_out, self.doubts = found.left_out, found.doubts

    @property
    def problems(self) -> list[str]:
        """A line for each reason, after the names that it applies to."""
        names = defaultdict(list)
        for name, reason in [*self.left_out.items(), *self.doubts.items()]:
            names[reason].append(name)
        return [f"{', '.join(names[reason])}: {reason}" for reason in names]


def read(path: str | PathLike[str], kind: Kind | None = None, **options: Any) -> Shape:
    """The shape in a file: a Contour from an image or SVG, Points from a table, either from TPS.

    Most files need no option, and where one is needed the error says which. `kind="contour"` takes rows in order as an
    outline, and `closed=False` as an open curve. Tables take `columns`, `by`, `header`, `wide`, `decimal`, `encoding`
    and `sheet`; TPS takes `curves`; images take `foreground`, `labels` and `threshold`. See docs/files.md.

    >>> file = getfixture("tmp_path") / "triangle.csv"
    >>> _ = file.write_text("id,y,x\\nA,0,0\\nB,0,4\\nC,3,0\\n")
    >>> read(file).ids, read(file).points[1].tolist()
    (('A', 'B', 'C'), [4.0, 0.0])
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
    found = Options(kind, **options)
    if isinstance(path, Mapping):
        _read_files(uploaded_files(path), found)
    elif (place := Path(path).expanduser()).is_dir() or not place.exists() or place.suffix.lower() == ".zip":
        _read_files(files_at(place), found)
    else:
        _read_file(place.name, partial(load_file, place), found, "")
    if not (shapes := Shapes(found)):
        raise ValueError("\n".join(shapes.problems[:20]) or "No shape could be read: there are no files.")
    if shapes.problems:
        warnings.warn("\n".join(shapes.problems), ReadWarning, stacklevel=2)
    return shapes


def _read_files(files: Mapping[str, Loader], options: Options) -> None:
    paths = sorted((path for path in files if not CLUTTER.search(path)), key=natural_order)
    counts = Counter(_stem(path) for path in paths if PurePosixPath(path).suffix.lower() in SUFFIXES)
    for path in paths:
        _read_file(path, files[path], options, _stem(path) if counts[_stem(path)] == 1 else path)


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts bat-2 before bat-10."""
    parts = re.split(r"([0-9]{1,100})", name.casefold())
    return [int(part) if k % 2 else part for k, part in enumerate(parts)], name


def _stem(path: str) -> str:
    return path.removesuffix(PurePosixPath(path).suffix).removesuffix(".mrk")


def _read_file(path: str, load: Loader, options: Options, prefix: str) -> None:
    with options.specimen(path):
        if (reader := SUFFIXES.get(PurePosixPath(path).suffix.lower())) is None:
            raise ValueError("This kind of file is not read. Unpack it, or convert it to PNG, SVG, CSV, XLSX or TPS.")
        parse = resolve_name(f"shapematch.io.{reader}")
        try:
            parse(load(), _stem(path.rpartition("/")[2]), own := replace(options))
        except (ValueError, PermissionError):
            raise
        except Exception as error:  # the decoders of images, XML and zips each fail in many ways of their own
            raise ValueError(f"It seems to be damaged ({type(error).__name__}: {error}). Save it again.") from error
        options.include(own, prefix, path)
