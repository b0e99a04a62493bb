"""The MPEG-7 CE-Shape-1 Part B silhouettes of Latecki, Lakaemper and Eckhardt (2000)."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from shapematch import io
from shapematch.geometry.contour import Contour

ARCHIVE = "MPEG7dataset.zip"
URL = f"https://dabi.temple.edu/external/shape/MPEG7/{ARCHIVE}"
SHA256 = "ce8d87409d1b87b07352ebf6e0eafb8884bea6e4027cb7a23c228e7a3685bd0d"


def mpeg7() -> dict[str, Contour]:
    """The 1,400 outlines of MPEG-7 CE-Shape-1 Part B, in 70 classes of 20, named like "bat-1".

    The data are those of Latecki, Lakaemper and Eckhardt (2000). The first call downloads 3 MB, unless the
    folder named by the environment variable SHAPEMATCH_DATA holds MPEG7dataset.zip. Outlines are cached.

    >>> mpeg7()["bat-1"].closed  # doctest: +SKIP
    True
    """
    import pooch

    folder = Path(pooch.os_cache("shapematch"))
    archive = _local_copy() or _download(folder)
    cache = folder / f"mpeg7-{_fingerprint(archive)}.npz"
    # A cache that is missing, damaged or still being written is simply made again.
    with suppress(Exception), cache.open("rb") as file, np.load(file) as stored:
        outlines = np.split(stored["points"], stored["ends"][:-1])
        return {
            name: Contour(xy, name=name, y_down=True)
            for name, xy in zip(stored["names"].tolist(), outlines, strict=True)
        }
    shapes = _trace_all(archive)
    with suppress(OSError):  # a read-only home folder costs time and nothing else
        folder.mkdir(parents=True, exist_ok=True)
        for outdated in folder.glob("mpeg7-*.npz"):
            outdated.unlink()
        points = [shape.points for shape in shapes.values()]
        np.savez(cache, names=list(shapes), ends=np.cumsum(list(map(len, points))), points=np.concatenate(points))
    return shapes


def _local_copy() -> Path | None:
    import pooch

    folder = os.environ.get("SHAPEMATCH_DATA")
    for place in ("mpeg7", "") if folder else ():
        copy = Path(folder or "", place, ARCHIVE).expanduser()
        if copy.is_file():
            if pooch.file_hash(str(copy)) != SHA256:
                raise OSError(f"{copy} is damaged or is another file. Replace it with {URL}.")
            return copy
    return None


def _download(folder: Path) -> Path:
    import pooch

    try:
        return Path(pooch.retrieve(URL, f"sha256:{SHA256}", ARCHIVE, folder))
    except (OSError, ValueError) as error:
        raise OSError(
            f"MPEG-7 could not be downloaded from {URL} ({type(error).__name__}). Put a copy of {ARCHIVE} in "
            f"{folder}, or in a folder named by the environment variable SHAPEMATCH_DATA."
        ) from error


def _fingerprint(archive: Path) -> str:
    """Changes with the data and with any code that reads files, whatever its modules are called."""
    files = [archive, Path(__file__), *Path(io.__file__).parent.rglob("*.py")]
    return hashlib.sha256(b"".join(sorted(file.read_bytes() for file in files))).hexdigest()[:16]


def _trace_all(archive: Path) -> dict[str, Contour]:
    from shapematch.io.images import trace
    from shapematch.io.images.decoding import pages
    from shapematch.io.reading import natural_order

    shapes = {}
    with ZipFile(archive) as files:
        for member in sorted(files.namelist(), key=natural_order):
            if parts := re.search(r"([^/]+)-0*(\d+)\.gif$", member):
                name = "-".join(parts.groups())
                shapes[name] = trace(next(pages(files.read(member)))[0], name=name)
    return shapes
