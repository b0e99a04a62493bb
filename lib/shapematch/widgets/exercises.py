"""Self-checks for the exercises of the course."""

from collections.abc import Callable
from typing import Any


def check(answer: Any, is_right: Callable[[Any], object], hint: str = "") -> None:
    """Say whether an answer passes its test. An exercise left at None does not stop Run All.

    >>> check(None, lambda x: x**2 == 49)
    Not answered yet.
    >>> check(6, lambda x: x**2 == 49, hint="Try one more.")
    Not yet. Try one more.
    >>> check(7, lambda x: x**2 == 49)
    Right.
    """
    if answer is None:
        print("Not answered yet.")
    else:
        print("Right." if is_right(answer) else f"Not yet. {hint}".strip())
