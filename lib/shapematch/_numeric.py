"""Array types, the kernel decorator and the check on whole-number settings, shared by every layer."""

from collections.abc import Callable
from numbers import Integral
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Complexes = NDArray[np.complexfloating[Any, Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

MAX_CELLS = 25_000_000
#: For kernels to pass to one another: a literal 0 is a type of its own, and the callee would be compiled again for it.
ZERO = cast(int, np.int64(0))

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _compile(function: _Function, **options: bool) -> _Function:
    compiler = numba.njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    return cast(_Function, compiler(function))


def kernel(function: _Function) -> _Function:
    """Compile an inner loop. Kernels check no bounds, so validate before calling one."""
    return _compile(function)


def vector_kernel(function: _Function) -> _Function:
    """Like `kernel`, but free to reorder sums so that they run in vector registers. Values must be finite."""
    return _compile(function, fastmath=True)


def inline_kernel(function: _Function) -> _Function:
    """A kernel that is copied into its callers, because passing its arrays would cost more than its work."""
    return _compile(function, forceinline=True)


@inline_kernel
def draw(weights: Floats, level: float) -> tuple[int, float]:
    """Lay the weights end to end: the one in which `level` falls, and how far into it. -1 if all are 0."""
    chosen, within = -1, 0.0
    for k in range(len(weights)):
        if weights[k] > 0:
            chosen, within = k, min(level, weights[k] * (1 - 1e-9))
            level -= weights[k]
            if level < 0:
                break
    return chosen, within


def check_count(name: str, value: object, least: int, most: int) -> int:
    """Return `value` if it is a whole number in range, and otherwise say what is allowed."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise ValueError(f"{name} must be a whole number from {least:,} to {most:,}, not {value!r}.")
    return int(value)


def check_cells(rows: int, columns: int) -> None:
    """Refuse a matrix of all pairs that would exhaust the memory."""
    if rows * columns > MAX_CELLS:
        raise ValueError(f"{rows:,} x {columns:,} pairs are more than the limit of {MAX_CELLS:,}. Use fewer points.")
