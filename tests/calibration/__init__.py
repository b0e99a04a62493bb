"""Fit the numbers in `shapematch.matching.fitted` again.

A topic is a module of this folder whose name starts with neither `_` nor `test_`. Its docstring states its data and
seeds, `NAMES` lists the numbers that it fits, and `fit()` returns them as {NAME: value}.
"""

import ast
import importlib
import pkgutil
import re

from shapematch.matching import fitted


def topics():
    names = (module.name for module in pkgutil.iter_modules(__path__))
    return {
        name: importlib.import_module(f"{__name__}.{name}") for name in names if not name.startswith(("_", "test_"))
    }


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
