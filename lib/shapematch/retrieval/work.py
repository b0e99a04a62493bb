"""Run many independent jobs through joblib: on all cores, or wherever `joblib.parallel_config` says."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

_Result = TypeVar("_Result")

# The seconds of work that repay starting threads, starting processes and drawing a progress bar.
WORTH_THREADS, WORTH_PROCESSES, WORTH_A_BAR = 0.1, 8.0, 4.0


def run_all(
    function: Callable[..., _Result],
    jobs: Sequence[tuple[Any, ...]],
    seconds: float,
    doing: str,
    *,
    compiled: bool = False,
) -> Iterator[_Result]:
    """`function(*job)` for each job, in order. An interrupt abandons the jobs that have not started.

    Args:
        seconds: roughly how long all the jobs take on one core.
        doing: the label of the progress bar.
        compiled: the function spends its time in kernels, which release the interpreter, so threads will do.

    >>> list(run_all(pow, [(2, 3), (3, 2)], 0, "Powers"))
    [8, 9]
    """
    from joblib import Parallel, delayed
    from joblib.parallel import get_active_backend
    from tqdm.auto import tqdm

    worthwhile = len(jobs) > 1 and seconds > (WORTH_THREADS if compiled else WORTH_PROCESSES)
    workers = get_active_backend()[1] or (-1 if worthwhile else 1)
    parallel = Parallel(workers, prefer="threads" if compiled else "processes", return_as="generator")
    results = parallel(delayed(function)(*job) for job in jobs)
    yield from tqdm(results, doing, len(jobs), leave=False, delay=1, disable=seconds < WORTH_A_BAR)


def blocks(count: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `range(count)`."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
