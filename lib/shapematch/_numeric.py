"""Array types, the kernel decorator and the check on whole-number settings, shared by every layer."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Complexes = NDArray[np.complexfloating[Any, Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

MAX_CELLS = 25_000_000
#: For kernels to pass to one another: a literal 0 is a type of its own, and the callee would be compiled again for it.
ZERO = cast(int, np.int64(0))

_Function = TypeVar("_Function", bound=Callable[..., Any])


@cache
def _stamp() -> str:
    """A digest of all that machine code is made from: the files with kernels, and whatever they import."""
    package = Path(__file__).parent
    sources = {
        ".".join(path.relative_to(package).with_suffix("").parts).removesuffix(".__init__"): path.read_bytes()
        for path in sorted(package.rglob("*.py"))
    }
    used = [module for module, source in sources.items() if re.search(rb"@\w*kernel\b", source)]
    for module in used:
        for origin, names in re.findall(r"from shapematch\.?(\S*) import (\([^)]*|.*)", sources[module].decode()):
            imported = [origin, *(f"{origin}.{name}".lstrip(".") for name in re.findall(r"\w+", names))]
            used += [name for name in imported if name in sources and name not in used]
    return hashlib.sha256(b"".join(sources[module] for module in used)).hexdigest()[:12]


class _StampedFiles(CompileResultCacheImpl):  # type: ignore[misc]
    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        return f"{super().get_filename_base(fullname, abiflags)}.{_stamp()}"


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's own cache sees only a kernel's own file change, though the kernels that it calls are compiled in.

    The stamp is in the files' names, so another version's are never opened: they may name classes that have moved.
    """

    _impl_class = _StampedFiles

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)
            for path in Path(self.cache_path).glob("*.nb[ic]"):
                if _stamp() not in path.name:
                    path.unlink()


def _compile(function: _Function, **options: bool) -> _Function:
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    with suppress(RuntimeError):  # there is no folder to write to
        compiled._cache = _Cache(function)
    return cast(_Function, compiled)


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
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not least <= int(value) <= most:
        raise ValueError(f"{name} must be a whole number from {least:,} to {most:,}, not {value!r}.")
    return int(value)


def check_cells(rows: int, columns: int) -> None:
    """Refuse a matrix of all pairs that would exhaust the memory."""
    if rows * columns > MAX_CELLS:
        raise ValueError(f"{rows:,} x {columns:,} pairs are more than the limit of {MAX_CELLS:,}. Use fewer points.")
