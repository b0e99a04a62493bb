"""Where files come from: a folder, a zip or an upload. Each is loaded only when its turn comes."""

import os
import re
from collections.abc import Callable, Mapping
from functools import partial
from io import BytesIO
from itertools import islice
from pathlib import Path, PurePosixPath
from posixpath import commonpath
from unicodedata import normalize
from zipfile import BadZipFile, ZipFile, ZipInfo

from shapematch.io.options import check_size

MAX_FILES = 100_000
MAX_ZIP_BYTES = 2_000_000_000
#: What operating systems and publishers leave beside the data.
CLUTTER = re.compile(r"(?i)(^|/)(\.|~\$|__MACOSX/|(thumbs\.db|desktop\.ini|(readme|licen[cs]e)(\.md|\.txt)?)$)")

Loader = Callable[[], bytes]


def files_at(place: Path) -> dict[str, Loader]:
    """The files in a folder or a zip, unread."""
    if place.is_dir():
        # A folder that is locked, or a link that might loop, is not entered. Listing it gets it reported.
        entries = (each for each in place.rglob("*") if not CLUTTER.search(each.relative_to(place).as_posix()))
        leaves = (each for each in entries if not os.access(each, os.R_OK) or each.is_symlink() or not each.is_dir())
        if len(files := list(islice(leaves, MAX_FILES + 1))) > MAX_FILES:
            raise ValueError(f"{place} holds more than {MAX_FILES:,} files. Name a folder within it.")
        return {file.relative_to(place).as_posix(): partial(load_file, file) for file in files}
    if place.suffix.lower() != ".zip" or not place.exists():
        raise FileNotFoundError(f"There is no file or folder {str(place)!r}. Paths start from {Path.cwd()}.")
    return _zip_files(place, place.name)


def uploaded_files(uploads: Mapping[str, bytes | Loader]) -> dict[str, Loader]:
    """Files that are already in memory, with any zip among them opened."""
    files: dict[str, Loader] = {}
    for name, data in uploads.items():
        if name.lower().endswith(".zip") and not callable(data):
            prefix = f"{name[:-4]}/" if len(uploads) > 1 else ""
            files |= {prefix + path: load for path, load in _zip_files(BytesIO(data), name).items()}
        else:
            files[name] = data if callable(data) else partial(bytes, data)
    return files


def _zip_files(file: Path | BytesIO, name: str) -> dict[str, Loader]:
    """The members, unread, and without the folder that they may all share. Nothing is extracted to disk."""
    try:
        archive = ZipFile(file, metadata_encoding="utf-8")  # macOS writes UTF-8 without saying so
    except UnicodeError:
        archive = ZipFile(file)
    except (BadZipFile, NotImplementedError):
        raise ValueError(f"{name} is not a zip, or it is damaged. Pack it again.") from None
    members = [m for m in archive.infolist() if not m.is_dir() and not CLUTTER.search(m.filename.removeprefix("./"))]
    if len(members) > MAX_FILES or sum(member.file_size for member in members) > MAX_ZIP_BYTES:
        raise ValueError(f"{name} unpacks to more than {MAX_FILES:,} files or {MAX_ZIP_BYTES / 1e9:g} GB. Unpack it.")

    def load(member: ZipInfo) -> bytes:
        check_size(member.file_size)
        with archive.open(member) as stream:
            return stream.read(member.file_size)  # no more than it declared

    parents = commonpath([PurePosixPath("/", member.filename).parent for member in members] or [PurePosixPath("/")])
    shared = parents.strip("/") + "/"
    return {normalize("NFC", m.filename.removeprefix("./").removeprefix(shared)): partial(load, m) for m in members}


def load_file(file: Path) -> bytes:
    check_size(file.stat().st_size)
    if not file.is_file():
        raise ValueError("It is not an ordinary file.")
    return file.read_bytes()
