"""Self-checks for the exercises of the course."""

from collections.abc import Callable
from typing import Any


def check(answer: Any, is_right: Callable[[Any], object], hint: str = "") -> None:
    """Say whether an answer passes its test. Neither None nor an answer of the wrong kind stops Run All.

    >>> check(None, lambda x: x**2 == 49)
    Not answered yet.
    >>> check(6, lambda x: x**2 == 49, hint="Try one more.")
    Not yet. Try one more.
    >>> check(7, lambda pair: pair[0] == 7, hint="Give two numbers.")
    Not yet. Give two numbers.
    Trying your answer, of type int, raised TypeError: 'int' object is not subscriptable
    >>> check(7, lambda x: x**2 == 49)
    Right.
    """
    if answer is None:
        print("Not answered yet.")
        return
    not_yet = f"Not yet. {hint}".strip()
    try:
        print("Right." if is_right(answer) else not_yet)
    except Exception as slip:
        print(f"{not_yet}\nTrying your answer, of type {type(answer).__name__}, raised {type(slip).__name__}: {slip}")
