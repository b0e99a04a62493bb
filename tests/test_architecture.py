"""Imports point down and form no circle, wherever in a file they stand.

One kind is exempt. A result imports its figure when `.plot()` is called, so `figures` lies below the results, and may
name their types under TYPE_CHECKING.
"""

import ast
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import shapematch

PACKAGE = Path(shapematch.__file__).parent
LAYERS = [
    {"__main__"},
    {"cli"},
    {"course", "widgets"},
    {"experiments"},
    {"retrieval"},
    {"matching"},
    {"solvers"},
    {"constraints", "features"},
    {"datasets"},
    {"figures", "io"},
    {"geometry"},
    {"_numeric"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}
RESULTS = {"shapematch.matching.result", "shapematch.retrieval.results", "shapematch.retrieval.morphometrics.result"}
SOURCES = {
    path.relative_to(PACKAGE.parent).as_posix(): path.read_text(encoding="utf-8")
    for pattern in ("*.py", "*.pyi")
    for path in PACKAGE.rglob(pattern)
}


def module_of(file):
    """A package's stub lists what it loads on first use, so it counts as part of the package."""
    return file.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")


def room(module):
    return f"{module}.".split(".")[1]


def imported(tree, package, modules, typing=False):
    """Each module of ours that the tree imports, and whether that is for type checking only."""
    for node in ast.iter_child_nodes(tree):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names = [name if (name := f"{base}.{alias.name}") in modules else base for alias in node.names]
        yield from ((name, typing) for name in names if name in modules)
        guarded = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
        yield from imported(node, package, modules, typing or guarded)


def import_graph(sources):
    graph = {module_of(file): set() for file in sources}
    for file, text in sources.items():
        module, package = module_of(file), file.rpartition("/")[0].replace("/", ".")
        for name, typing in imported(ast.parse(text), package, graph):
            if not (typing and room(module) == "figures" and name in RESULTS):
                graph[module].add(name)
    return graph


def upward(graph):
    return [
        (module, name)
        for module, names in graph.items()
        for name in names
        if room(module) not in ("", room(name)) and DEPTH.get(room(name), -1) <= DEPTH[room(module)]
    ]


def circle(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return []


def planted(file, code):
    return import_graph(SOURCES | {f"shapematch/{file}": f"{SOURCES[f'shapematch/{file}']}\n{code}"})


def test_imports_point_down_only():
    assert upward(import_graph(SOURCES)) == []


def test_imports_form_no_circle():
    assert circle(import_graph(SOURCES)) == []


@pytest.mark.parametrize(
    ("file", "code"),
    [
        ("figures/style.py", "def f():\n    from shapematch.figures.traces import line"),
        ("figures/style.py", "from . import panels"),
        ("figures/retrieval.py", "from shapematch.retrieval.results import Hits"),
        ("io/options.py", "if TYPE_CHECKING:\n    import shapematch.io.reading"),
        ("datasets/_drawing.py", "from shapematch import datasets"),
    ],
)
def test_a_planted_circle_is_seen(file, code):
    assert module_of(f"shapematch/{file}") in circle(planted(file, code))


@pytest.mark.parametrize(
    "code",
    [
        "if TYPE_CHECKING:\n    from shapematch.experiments.measurement import Measurement",
        "def plot():\n    from shapematch import experiments",
        "import shapematch as sm",
    ],
)
def test_a_planted_import_from_above_is_seen(code):
    assert [module for module, _ in upward(planted("figures/measured.py", code))] == ["shapematch.figures.measured"]


def test_every_public_name_has_an_example():
    modules = shapematch, shapematch.constraints, shapematch.datasets, shapematch.features, shapematch.perturb
    for module in modules:
        for name in module.__all__:
            item = getattr(module, name)
            assert not callable(item) or ">>>" in (item.__doc__ or ""), f"{module.__name__}.{name}"
