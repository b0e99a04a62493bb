"""Shapes from files, folders and zips."""

import re
from os import PathLike
from pathlib import Path
from zipfile import ZipFile

from shapematch.geometry.contour import Contour
from shapematch.io.images import read_image


def read(path: str | PathLike[str]) -> Contour:
    """The shape in a file."""
    return read_image(Path(path).read_bytes(), Path(path).stem)


def read_all(path: str | PathLike[str]) -> dict[str, Contour]:
    """The shapes in a folder or zip, by name."""
    if Path(path).is_dir():
        files = {file.name: file.read_bytes() for file in Path(path).iterdir()}
    else:
        with ZipFile(path) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
    names = [name for name in files if Path(name).suffix.lower() in (".gif", ".bmp", ".png")]
    return {Path(n).stem: read_image(files[n], Path(n).stem) for n in sorted(names, key=natural_order)}


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts bat-2 before bat-10."""
    return [int(part) if k % 2 else part for k, part in enumerate(re.split(r"([0-9]+)", name.casefold()))]
