"""The course as files, and the commands that hand it out."""

import re
from pathlib import Path

import nbformat
import pytest
from jupyterlab.labapp import LabApp

from shapematch import cli

COURSE = Path(__file__).parents[1] / "notebooks"
NOTEBOOKS = sorted(COURSE.glob("*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_a_small_and_complete_lesson(path):
    notebook = nbformat.read(path, 4)
    opening = notebook.cells[0].source
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert path.stat().st_size < 300_000 and "widgets" not in notebook.metadata
    assert f"](images/{path.stem}.png)" in opening and "**You will learn**" in opening
    assert 2 <= prose.count("<summary>Solution</summary>") <= 3
    for link in re.findall(r"\]\(((?!http)[\w/.-]+\.\w+)\)", prose):
        assert (COURSE / link).exists(), f"{link} is missing"
    (entry,) = (line for line in (COURSE / "README.md").read_text("utf-8").splitlines() if f"({path.name}) |" in line)
    assert entry.endswith(f"| {re.search(r'Time:[*]* ([0-9]+) minutes', opening)[1]} |")


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_every_folded_solution_passes_its_check(path, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    names, exercise, verdicts = {}, "", []
    for cell in nbformat.read(path, 4).cells:
        if cell.cell_type == "code":
            exec(exercise := cell.source, names)
        elif "<details>" in cell.source:
            (solution,) = re.findall(r"```python\n(.*?)```", cell.source, re.DOTALL)
            assert capsys.readouterr().out.endswith("Not answered yet.\n")
            exec(solution if "check(" in solution else solution + exercise[exercise.rindex("check(") :], names)
            verdicts.append(capsys.readouterr().out.splitlines()[-1])
    assert verdicts in (["Right."] * 2, ["Right."] * 3)


@pytest.fixture
def launched(monkeypatch, tmp_path):
    """The arguments that JupyterLab would be started with."""
    arguments = []
    monkeypatch.setattr(LabApp, "launch_instance", lambda argv: arguments.extend(argv))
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
        assert (folder / original.relative_to(COURSE)).read_bytes() == original.read_bytes()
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
