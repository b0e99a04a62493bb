"""The course as files, and the commands that hand it out."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock, patch

import nbformat
import pytest
from jupyterlab.labapp import LabApp

from shapematch import cli
from shapematch.course import files

COURSE = Path(__file__).parents[1] / "notebooks"
LINK = r"\]\(((?!http)[\w/.-]+\.\w+)[)#]"
NOTEBOOKS = sorted(COURSE.glob("*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_a_small_and_complete_lesson(path):
    notebook = nbformat.read(path, 4)
    opening = notebook.cells[0].source
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert path.stat().st_size < 300_000 and "widgets" not in notebook.metadata
    assert f"](images/{path.stem}.png)" in opening and "**You will learn**" in opening
    assert "If a view is missing" in opening
    assert 2 <= prose.count("<summary>Solution</summary>") <= 3
    for link in re.findall(LINK, prose):
        assert (COURSE / link).exists(), f"{link} is missing"
    (entry,) = (line for line in (COURSE / "README.md").read_text("utf-8").splitlines() if f"({path.name}) |" in line)
    assert entry.endswith(f"| {re.search(r'Time:[*]* ([0-9]+) minutes', opening)[1]} |")


@pytest.fixture
def launched(monkeypatch, tmp_path):
    """The arguments that JupyterLab would be started with."""
    arguments = []
    monkeypatch.setattr(LabApp, "launch_instance", lambda argv: arguments.extend(argv))
    monkeypatch.setattr(cli, "_start_compiling", Mock())
    monkeypatch.chdir(tmp_path)
    return arguments


def test_lab_copies_the_course_and_keeps_what_is_there(launched, tmp_path):
    folder = tmp_path / "my course"
    folder.mkdir()
    (folder / cli.FIRST_NOTEBOOK).write_text("my answers")
    (folder / "README.md").symlink_to(tmp_path / "elsewhere")
    cli.main(["lab", "my course", "--port", "9000"])
    assert (folder / cli.FIRST_NOTEBOOK).read_text() == "my answers" and not (tmp_path / "elsewhere").exists()
    for original in [*NOTEBOOKS[1:], *COURSE.glob("images/*")]:
        expected = original.read_bytes().replace(b"](../docs/", b"](docs/")
        assert (folder / original.relative_to(COURSE)).read_bytes() == expected
    assert launched[0] == f"--ServerApp.root_dir={folder}" and launched[2:] == ["--port", "9000"]


def test_the_value_of_an_option_is_not_taken_for_the_folder(launched, tmp_path):
    cli.main(["lab", "--port", "9000"])
    assert [path.name for path in tmp_path.iterdir()] == ["shapematch-notebooks"]
    assert launched[2:] == ["--port", "9000"]


def test_a_file_in_place_of_the_folder_is_explained(launched, tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(SystemExit, match="Name another folder"):
        cli.main(["lab", "notes"])
    assert not launched


def test_no_link_in_the_copied_course_is_dead(tmp_path):
    files.copy_course(tmp_path)
    pages = [*tmp_path.rglob("*.md"), *tmp_path.glob("*.ipynb")]
    links = {page.parent / link for page in pages for link in re.findall(LINK, page.read_text("utf-8"))}
    assert tmp_path / "docs/files.md" in links
    assert [link for link in links if not (link.exists() and link.resolve().is_relative_to(tmp_path))] == []


def test_an_upgrade_refreshes_what_is_unchanged_and_names_the_rest(launched, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(files, "TOP", tmp_path)
    shipped, mine = tmp_path / "notebooks", tmp_path / "mine"
    shipped.mkdir()

    def start(**versions):
        for name, text in versions.items():
            (shipped / f"{name}.ipynb").write_text(text)
        cli.main(["lab", "mine"])
        told = re.findall(r"changed (\w+)\.ipynb, and a newer", capsys.readouterr().out)
        return {path.stem: path.read_text() for path in mine.glob("*.ipynb")}, told

    start(read="1", solved="1", stable="1")
    for name in ("solved", "stable"):
        (mine / f"{name}.ipynb").write_text("mine")
    assert start()[1] == []
    upgraded = {"read": "2", "solved": "mine", "stable": "mine", "new": "2"}, ["solved"]
    assert start(read="2", solved="2", new="2") == upgraded and start() == upgraded
    (mine / files.RECORD).write_text("{")
    assert start()[0] == upgraded[0]


def test_files_of_the_first_release_are_refreshed_without_a_record(tmp_path):
    name = cli.FIRST_NOTEBOOK
    released = subprocess.run(["git", "show", f"267366b:notebooks/{name}"], cwd=COURSE, capture_output=True)
    if released.returncode:
        pytest.skip("needs the repository's history")
    (tmp_path / name).write_bytes(released.stdout)
    (top := tmp_path / "top" / "notebooks").mkdir(parents=True)
    (top / name).write_text("newer")
    with patch.object(files, "TOP", top.parent):
        assert files.copy_course(tmp_path) == [] and (tmp_path / name).read_text() == "newer"


def test_warming_up_compiles_once_and_goes_on_past_an_error(tmp_path):
    call = "import numpy, shapematch._numeric as n; n.draw(numpy.ones(2), 1.0); print(len(n.draw.stats.cache_hits))"
    for name, source in (("1", "1 / 0"), ("2", call)):
        (tmp_path / name).write_text(json.dumps({"cells": [{"cell_type": "code", "source": [source]}]}))

    def python(*arguments):
        variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, *arguments], env=variables, cwd=tmp_path, text=True).strip()

    assert [python("-m", "shapematch.course.warm_up", "1", "2") for _ in range(2)] == ["0", ""]
    assert python("-c", call) == "1"
