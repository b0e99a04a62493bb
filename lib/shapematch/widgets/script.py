"""Running the Python that a view shows, so that the picture and the code cannot differ."""

import ast
from types import SimpleNamespace
from typing import Any

IMPORT = "import shapematch as sm\n\n"

_passed: dict[int, Any] = {}


class Script:
    """Runs code whose paragraphs are like cells: one runs again only if it, or one before it, has changed.

    An expression at the very end is there to display something when the code is pasted, and is not run.

    >>> Script().run("x = 6\\n\\ny = 7 * x\\nprint(y)").y
    42
    """

    def __init__(self) -> None:
        self._done: list[tuple[str, dict[str, Any]]] = []

    def run(self, code: str) -> SimpleNamespace:
        """The variables that the code leaves behind."""
        code = IMPORT + code
        if isinstance(last := ast.parse(code).body[-1], ast.Expr):
            code = "\n".join(code.split("\n")[: last.lineno - 1])
        names: dict[str, Any] = {}
        for k, paragraph in enumerate(code.strip().split("\n\n")):
            if k == len(self._done) or self._done[k][0] != paragraph:
                exec(paragraph, names := dict(names))
                self._done[k:] = [(paragraph, names)]
            names = self._done[k][1]
        return SimpleNamespace(**names)


def passing(**objects: Any) -> str:
    """Python that gives these very objects these names, whatever the notebook's own variables hold.

    >>> Script().run(passing(yours=len)).yours
    <built-in function len>
    """
    _passed.update({id(item): item for item in objects.values()})
    lines = [f"{name} = passed({id(item)})  # what you gave this view\n" for name, item in objects.items()]
    return "".join(["from shapematch.widgets.script import passed\n", *lines])


def passed(number: int) -> Any:
    """An object that was given to a view in this kernel.

    >>> _ = passing(yours=len)
    >>> passed(id(len))
    <built-in function len>
    """
    if number not in _passed:
        raise LookupError("This was given to a view in another kernel. Put your own object in place of passed(...).")
    return _passed[number]
