"""The commands `shapematch lab` and `shapematch demo`."""

import argparse
import importlib.util
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from shapematch.course.files import TOP, copy_course

FIRST_NOTEBOOK = "01_start_here.ipynb"


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="shapematch", description="See how two shapes correspond.")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser(
        "lab",
        usage="shapematch lab [FOLDER] [JUPYTER OPTION ...]",
        help="open the course in JupyterLab",
        description="Copy the course into FOLDER (default: shapematch-notebooks), keeping every file that you "
        "have changed, and open it in JupyterLab. Further options, such as --port 9000, go to Jupyter.",
    )
    commands.add_parser(
        "demo",
        usage="shapematch demo [VOILA OPTION ...]",
        help="serve the workbench as a page",
        description="Serve the workbench on localhost. Further options, such as --port 9000, go to Voila.",
    )
    chosen, options = parser.parse_known_args(arguments)
    if chosen.command == "demo":
        _demo(options)
    elif options and not options[0].startswith("-"):
        # Only the first word can be the folder: a later one may be the value of one of Jupyter's options.
        _lab(Path(options[0]), options[1:])
    else:
        _lab(Path("shapematch-notebooks"), options)


def _lab(folder: Path, options: list[str]) -> None:
    from jupyterlab.labapp import LabApp

    folder = folder.expanduser().resolve()
    try:
        outdated = copy_course(folder)
    except OSError as error:
        sys.exit(f"Cannot put the notebooks in {folder}: {error.strerror}. Name another folder.")
    for name in outdated:
        print(f"You have changed {name}, and a newer version exists. To get it, rename yours and start again.")
    print(f"The notebooks are in {folder}", flush=True)
    # Uploads to a view travel as one message, and a few photographs exceed the usual limit of 10 MB.
    LabApp.serverapp_config["tornado_settings"] = {"websocket_max_message_size": 200_000_000}
    start = f"--LabApp.default_url=/lab/tree/{FIRST_NOTEBOOK}"
    compiler = _start_compiling()
    try:
        LabApp.launch_instance(argv=[f"--ServerApp.root_dir={folder}", start, *options])
    finally:
        compiler.terminate()


def _start_compiling() -> "subprocess.Popen[bytes]":
    """On one core, and from our own notebooks: the student's may hold anything."""
    notebooks = sorted(map(str, TOP.glob("notebooks/*.ipynb")))
    command = [sys.executable, "-P", "-m", "shapematch.course.warm_up", *notebooks]
    variables = os.environ | {"LOKY_MAX_CPU_COUNT": "1", "OPENBLAS_NUM_THREADS": "1"}
    return subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def _demo(options: list[str]) -> None:
    if importlib.util.find_spec("voila") is None:
        sys.exit("shapematch demo needs Voila. Install it with: python -m pip install voila")
    import nbformat
    from traitlets.config import Config
    from voila.app import Voila

    page = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell("import shapematch as sm\n\nsm.explore()")],
        metadata={"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
    )
    # Voila serves pictures and scripts from the notebook's folder, so the notebook gets an empty one.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "shapematch.ipynb"
        nbformat.write(page, path)
        # A page that is left before it has loaded cannot end its kernel, so one that has no page ends itself.
        settings = {
            "MappingKernelManager": {"cull_idle_timeout": 60, "cull_interval": 10},
            "VoilaConfiguration": {"prelaunch_hook": _set_cookie},
        }
        Voila.launch_instance(argv=[str(path), *options], config=Config(settings))


def _set_cookie(request: Any, **page: Any) -> None:
    """A page needs the XSRF cookie to end its kernel when it is left. Reading the token sets it; Voila does not."""
    _ = request.xsrf_token
