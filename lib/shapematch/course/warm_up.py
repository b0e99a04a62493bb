"""Compile what some notebooks need, by running their cells: python -m shapematch.course.warm_up NOTEBOOK ..."""

import json
import os
import sys
from contextlib import chdir, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from shapematch._numeric import kernel


@kernel
def _finished() -> None:
    """Compiled last, so it is in the cache just as long as the others are good."""


def _warm_up(notebooks: list[Path]) -> None:
    mark: Any = _finished
    if mark.stats.cache_path is None or mark._cache.load_overload((), mark.targetctx):
        return
    with TemporaryDirectory() as folder, chdir(folder):
        for path in notebooks:
            names: dict[str, Any] = {}
            with suppress(Exception):  # the student will see it, and the later notebooks are still worth the work
                for cell in json.loads(path.read_bytes())["cells"]:
                    if cell["cell_type"] == "code":
                        exec("".join(cell["source"]), names)
    _finished()


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    _warm_up([Path(name).resolve() for name in sys.argv[1:]])
