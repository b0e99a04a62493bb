"""The commands `shapematch lab` and `shapematch demo`."""

import argparse
import importlib.util
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

FIRST_NOTEBOOK = "01_start_here.ipynb"


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="shapematch", description="See how two shapes correspond.")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser(
        "lab",
        usage="shapematch lab [FOLDER] [JUPYTER OPTION ...]",
        help="open the course in JupyterLab",
        description="Copy the course into FOLDER (default: shapematch-notebooks), keeping every file that is "
        "there, and open it in JupyterLab. Further options, such as --port 9000, go to Jupyter.",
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


def copy_course(folder: Path) -> None:
    """Copy the notebooks and their pictures into `folder`, never over something that is there."""
    package = Path(__file__).parent
    # A wheel carries the course inside the package; a checkout has it at the top.
    course = package / "notebooks" if (package / "notebooks").is_dir() else package.parents[1] / "notebooks"
    for original in [*course.glob("*.ipynb"), *course.glob("*.md"), *course.glob("images/*")]:
        copy = folder / original.relative_to(course)
        if not (copy.exists() or copy.is_symlink()):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, copy)


def _lab(folder: Path, options: list[str]) -> None:
    from jupyterlab.labapp import LabApp

    folder = folder.expanduser().resolve()
    try:
        copy_course(folder)
    except OSError as error:
        sys.exit(f"Cannot put the notebooks in {folder}: {error.strerror}. Name another folder.")
    print(f"The notebooks are in {folder}", flush=True)
    # Uploads to a view travel as one message, and a few photographs exceed the usual limit of 10 MB.
    LabApp.serverapp_config["tornado_settings"] = {"websocket_max_message_size": 200_000_000}
    start = f"--LabApp.default_url=/lab/tree/{FIRST_NOTEBOOK}"
    LabApp.launch_instance(argv=[f"--ServerApp.root_dir={folder}", start, *options])


def _demo(options: list[str]) -> None:
    if importlib.util.find_spec("voila") is None:
        sys.exit("shapematch demo needs Voila. Install it with: python -m pip install voila")
    import nbformat
    from voila.app import Voila

    page = nbformat.v4.new_notebook(
        cells=[
            nbformat.v4.new_markdown_cell("# shapematch\nPick two shapes, and move the sliders."),
            nbformat.v4.new_code_cell("import shapematch as sm\n\nsm.explore()"),
        ],
        metadata={"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
    )
    # Voila serves pictures and scripts from the notebook's folder, so the notebook gets an empty one.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "shapematch.ipynb"
        nbformat.write(page, path)
        Voila.launch_instance(argv=[str(path), *options])
