"""Copy the course into a student's folder, and keep it up to date without touching their work."""

import hashlib
import json
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
#: A wheel carries the notebooks and docs inside the package; a checkout has them at the top.
TOP = _PACKAGE if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parents[1]
#: In the student's folder: the digest of each file as it was handed out.
RECORD = ".shapematch.json"


def copy_course(folder: Path) -> list[str]:
    """Add what is missing and refresh what is unchanged. Returns the changed files that have a newer version.

    >>> copy_course(getfixture("tmp_path"))
    []
    """
    # The first release left no record.
    first = json.loads(Path(__file__).with_name("first_release.json").read_bytes())
    try:
        handed = json.loads((folder / RECORD).read_bytes())
    except (FileNotFoundError, ValueError):
        handed = {}
    outdated = []
    for name, content in _contents().items():
        copy, newest = folder / name, _digest(content)
        present = _digest(copy.read_bytes()) if copy.is_file() else None
        unchanged = present in {handed.get(name), first.get(name)} - {None}
        if present == newest:
            handed[name] = newest
        elif not copy.is_symlink() and (unchanged or not copy.exists()):
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
            handed[name] = newest
        elif handed.get(name, first.get(name)) != newest:
            outdated.append(name)
    (folder / RECORD).write_text(json.dumps(handed, indent=0))
    return outdated


def _contents() -> dict[str, bytes]:
    """Jupyter shows nothing above its folder, so the docs go inside it, and the links between the two follow."""
    contents = {}
    for source, place in (("notebooks", ""), ("docs", "docs")):
        for path in sorted(path for files in ("*.ipynb", "*.md", "images/*") for path in (TOP / source).glob(files)):
            name = (place / path.relative_to(TOP / source)).as_posix()
            contents[name] = path.read_bytes().replace(b"](../docs/", b"](docs/").replace(b"](../notebooks/", b"](../")
    return contents


def _digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]
