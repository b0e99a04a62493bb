"""Fit the numbers in `shapematch.matching.fitted` again.

A topic is a module of this folder with `NAMES`, the numbers that it fits, and `fit()`, which returns them as
{NAME: value}. Its docstring states its data and seeds.
"""

import ast
import importlib
import pkgutil
import re

from shapematch.matching import fitted


def topics():
    names = [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith(("_", "test_"))]
    modules = {name: importlib.import_module(f"{__name__}.{name}") for name in names}
    return {name: module for name, module in modules.items() if hasattr(module, "NAMES")}


def shipped():
    return {name: value for name, value in vars(fitted).items() if name.isupper()}


def rewritten(source, values):
    """The source of `fitted` with these values assigned, and its comments kept."""
    for name, value in values.items():
        source, count = re.subn(rf"(?m)^{name} = .*?(?=  #|$)", f"{name} = {value!r}", source)
        if count != 1:
            raise ValueError(f"fitted.py must assign {name} once, on a line of its own.")
    ast.parse(source)  # an assignment that spans lines would be left in pieces
    return source
