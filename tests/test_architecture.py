import ast
from pathlib import Path

import shapematch

PACKAGE = Path(shapematch.__file__).parent
LAYERS = [
    {"__main__"},
    {"cli"},
    {"widgets"},
    {"figures"},
    {"experiments"},
    {"retrieval"},
    {"matching"},
    {"solvers"},
    {"constraints", "features"},
    {"datasets"},
    {"io"},
    {"geometry"},
    {"_numeric"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}


def imported(tree):
    """The layer of every import from the package, except a figure that a `plot` method loads."""
    for node in ast.iter_child_nodes(tree):
        if isinstance(node, ast.FunctionDef) and node.name == "plot":
            yield from (layer for layer in imported(node) if layer != "figures")
        elif isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = [f"{prefix}{alias.name}.".split(".") for alias in node.names]
            yield from (name[1] for name in names if name[0] == "shapematch")
        else:
            yield from imported(node)


def test_imports_point_down_only():
    edges = {
        (path.relative_to(PACKAGE), layer)
        for path in PACKAGE.rglob("*.py")
        for layer in imported(ast.parse(path.read_text(encoding="utf-8")))
    }
    assert len(edges) > 100
    for path, layer in edges:
        own = path.parts[0].removesuffix(".py")
        assert layer == own or DEPTH.get(layer, -1) > DEPTH[own], f"{path} imports {layer or 'the whole package'}"


def test_every_public_name_has_an_example():
    modules = shapematch, shapematch.constraints, shapematch.datasets, shapematch.features, shapematch.perturb
    for module in modules:
        for name in module.__all__:
            item = getattr(module, name)
            assert not callable(item) or ">>>" in (item.__doc__ or ""), f"{module.__name__}.{name}"
