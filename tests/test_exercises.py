"""Each self-check of the course, given its solution, plausible wrong answers and slips."""

import re
from pathlib import Path

import nbformat
import pytest

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
BLANK = re.compile(r"^(\w+) = None.*$", re.MULTILINE)

SLIPS = ["'text'", "-7.5", "[]", "{}", "[[1, 2, 3], [4, 5, 6]]", "lambda: 0", "sm.match(*2 * [sm.datasets.horse()])"]
#: For each notebook, a list for each of its exercises.
WRONG = {
    1: [
        ["90", "-turn", "np.radians(turn)"],
        ["'cat'", "secret", "secret.name"],
        ["(0.01, 0.02)", "0.01", "(0, 0)"],
    ],
    2: [
        [
            "lambda c: np.arange(len(c))",
            "lambda c: np.hypot(*(c.points - c.points.mean(axis=0)).T)",
            "lambda c: np.zeros(len(c))",
            "np.ones(100)",
        ],
        ["1", "1 / 3", "9"],
    ],
    3: [
        ["local", "local * in_order(g, local)", "in_order(g, local) / in_order(g, local).sum()"],
        ["set(range(16))", "set(history[1].parents)", "1"],
    ],
    4: [
        ["lambda pairs, L: L", "lambda pairs, L: L * ~np.isin(range(4), pairs[:, :1])[:, None]", "np.ones((4, 5))"],
        [
            "lambda p, L: L if not len(p) else (sum(np.indices(L.shape)) + 3) % 10 <= 4",
            "lambda p, L: L if not len(p) else abs(np.subtract(*np.indices(L.shape)) - 1) <= 2",
            "lambda p, L: (np.diff(np.indices(L.shape), axis=0)[0] - p[0, 1] + p[0, 0] + 2) % 10 <= 4",
        ],
        ["sm.Hungarian", "sm.Hungarian()"],
    ],
    5: [["m.pairs[:, 0]", "len(m.source) - len(m.pairs)"], ["sm.datasets.horse()", "np.eye(2)"]],
    6: [
        ["80", "54", "190"],
        ["(2, 0)", "(0, -2)", "2"],
        ["[-1] * 8", "[0] * 8", "Hugin(puzzle.source, puzzle.target, branches).max_marginals().max(axis=1)"],
    ],
    7: [
        ["1", "1 / 8", "sm.match(square, field).confidence"],
        ["sm.match(photo.source, sky)", "sm.match(photo.source, sky, model='similarity')"],
    ],
    8: [["1 / np.e", "1"], ["lambda pairs, L: L", "lambda pairs, L: None", "lambda pairs, L: L * pairs[0, 1]"]],
    9: [["[0, 1, 2, 3]", "[2]", "2"], ["'woman'", "ours.ids"]],
    10: [
        ["100", "0"],
        ["0.35", "0.95", "bullseye(gallery.distances(), gallery).mean()"],
        ["np.arange(len(gallery)) // 4 % 16", "np.arange(len(gallery))", "16"],
    ],
    11: [["0.3375", "66.25", "0.75"], ["(1, 1)", "(1, 0.39)", "1"]],
    12: [["-36.87", "0.6435"], ["4", "mixed[3]"]],
    13: [["np.sum(held < 0.9)", "held"], ["cats.shape_at([2])", "cats.shape_at([-2 * cats.scores[:, 0].std()])"]],
    14: [
        ["mended.transforms[2]", "mended.transforms[2] @ mended.transforms[5].inverse", "heap[2]"],
        ["sm.assemble(heap).groups[-1]", "sm.assemble(heap).groups[0][0]", "6"],
    ],
}


def exercises(path):
    """Each exercise's cell and folded solution, and the lesson's code before the first."""
    cells = nbformat.read(path, 4).cells
    places = [k for k, cell in enumerate(cells) if cell.cell_type == "code" and BLANK.search(cell.source)]
    solutions = [re.findall(r"```python\n(.*?)```", cells[k + 1].source, re.DOTALL)[0] for k in places]
    lesson = [cell.source for cell in cells[: places[0]] if cell.cell_type == "code"]
    return list(zip((cells[k].source for k in places), solutions, strict=True)), lesson


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_solution_is_right_whatever_became_of_the_lessons_names(path, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    tasks, (imports, *lesson) = exercises(path)
    exec(imports, names := {})
    imported = set(names)
    for cell in lesson:
        exec(cell, names)
    for cell, solution in tasks:
        names |= {name: None for name in set(names) - imported if type(names[name]).__name__ != "function"}
        capsys.readouterr()
        exec(cell, names)
        before, _, after = BLANK.split(cell)
        exec(f"{before}{solution}\n{after}", names)
        assert capsys.readouterr().out == "Not answered yet.\nRight.\n"


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_wrong_answers_and_slips_get_a_hint(path, capsys):
    tasks, (imports, *_) = exercises(path)
    for (cell, _), wrong in zip(tasks, WRONG[int(path.name[:2])], strict=True):
        before, name, after = BLANK.split(cell)
        exec(f"{imports}\n{before}", names := {})
        for answer in wrong + SLIPS:
            exec(f"{name} = {answer}\n{after}", names)
            assert re.match(r"Not yet\. \w", capsys.readouterr().out), f"{name} = {answer}"
