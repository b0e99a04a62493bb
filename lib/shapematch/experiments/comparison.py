"""Several methods on the same cases, by one measure."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np

from shapematch._numeric import Floats, check_count
from shapematch.datasets import CLASSES
from shapematch.experiments.cases import DAMAGE, UNITS, Answer, Case, damaged_cases
from shapematch.experiments.measurement import Measurement
from shapematch.matching.dispatch import match
from shapematch.matching.settings import Method

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

Entrant = Method | Callable[[Any, Any], Answer] | None

SEVERITIES = (0, 0.25, 0.5, 0.75, 1)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare` measured. `accuracy` and `seconds` have a row for each method and a column for each case."""

    methods: list[str]
    cases: list[Case]
    accuracy: Floats
    seconds: Floats

    def measurements(self, damage: str) -> list[Measurement]:
        """The accuracy of each method at each amount of this damage."""
        return [
            Measurement(method, amount, row[chosen])
            for (kind, amount), chosen in self._groups().items()
            for method, row in zip(self.methods, self.accuracy, strict=True)
            if kind == damage
        ]

    def to_frame(self, per_case: bool = False) -> pd.DataFrame:
        """A row for each method and amount of damage: the mean accuracy, its 95% interval, and the median time.

        With `per_case`, a row for each method and case.
        """
        import pandas as pd

        rows: list[tuple[object, ...]] = []
        for method, accuracy, seconds in zip(self.methods, self.accuracy, self.seconds, strict=True):
            for (damage, amount), chosen in self._groups().items():
                if per_case:
                    rows += [(method, damage, amount, self.cases[k].name, accuracy[k], seconds[k]) for k in chosen]
                else:
                    point = Measurement(method, amount, accuracy[chosen])
                    interval = point.interval if len(chosen) > 1 else (np.nan, np.nan)
                    rows.append(
                        (method, damage, amount, len(chosen), point.mean, *interval, np.median(seconds[chosen]))
                    )
        middle = ["case", "accuracy"] if per_case else ["cases", "accuracy", "low", "high"]
        return pd.DataFrame(rows, columns=["method", "damage", "amount", *middle, "seconds"])

    def plot(self) -> go.Figure:
        """Accuracy with its intervals, and time, as a plotly figure."""
        from shapematch.figures.comparison import comparison_figure

        points = {damage: self.measurements(damage) for damage, _ in self._groups()}
        times = dict(zip(self.methods, np.median(self.seconds, axis=1), strict=True))
        return comparison_figure(points, UNITS, times, len(self.cases) // len(self._groups()))

    def _groups(self) -> dict[tuple[str, float], list[int]]:
        groups: dict[tuple[str, float], list[int]] = {}
        for k, case in enumerate(self.cases):
            groups.setdefault((case.damage, case.amount), []).append(k)
        return groups

    def __repr__(self) -> str:
        results = zip(self.methods, self.accuracy.mean(axis=1), 1000 * np.median(self.seconds, axis=1), strict=True)
        return f"Comparison({', '.join('{} {:.0%} in {:,.1f} ms'.format(*result) for result in results)})"


def compare(
    methods: Mapping[str, Entrant],
    cases: Mapping[str, Sequence[Any]] | Iterable[Sequence[Any] | Case] | None = None,
    *,
    seed: int = 0,
    progress: bool = True,
) -> Comparison:
    """Run each method on each case, and measure the share of the true pairs that it finds, and its time.

    Args:
        methods: by name. Each is a solver for `match`, None for its default, or a function of the source and the
            target that returns their Match, or (k, 2) pairs of their rows.
        cases: a list or dict of (source, target), where row k belongs to row k, or of (source, target, truth), where
            truth is (k, 2) pairs of rows, or each source row's target row with -1 for none. The default is 240 pairs
            of built-in outlines under growing noise, occlusion and bending.
        seed: for the solvers, and for the default cases.
        progress: whether to show a progress bar.

    >>> import shapematch as sm
    >>> hands = [(sm.datasets.shape("hand"), sm.datasets.shape("hand", pose)) for pose in (1, 2)]
    >>> table = sm.compare({"default": None, "one pair": lambda a, b: [(0, 0)]}, hands).to_frame()
    >>> table.accuracy.round(1).tolist()
    [1.0, 0.0]
    """
    from tqdm.auto import tqdm

    if not isinstance(methods, Mapping) or not methods:
        raise ValueError("Give the methods by name, as in {'default': None, 'filter': sm.ParticleFilter()}.")
    check_count("seed", seed, 0, 2**32 - 1)
    if cases is None:
        cases = (c for kind in DAMAGE for s in SEVERITIES for c in damaged_cases(kind, s, len(CLASSES), seed))
    named = cases.items() if isinstance(cases, Mapping) else enumerate(cases)
    chosen = [_as_case(str(name), case) for name, case in named]
    if not chosen:
        raise ValueError("There are no cases. Give at least one (source, target), or None for the built-in ones.")
    results, warm = np.empty((2, len(methods), len(chosen))), set()
    with tqdm(chosen, "Comparing", unit="case", leave=False, disable=not progress) as bar:
        for column, case in enumerate(bar):
            # Each kind of task compiles its own kernels, so its first case runs twice and the second time counts.
            task = tuple(
                (getattr(shape, "closed", None), shape.points.shape[1]) for shape in (case.source, case.target)
            )
            for row, (name, method) in [*enumerate(methods.items())] * (1 if task in warm else 2):
                results[:, row, column] = _measure(name, method, case, seed)
            warm.add(task)
    return Comparison([str(name) for name in methods], chosen, results[0], results[1])


def _as_case(name: str, given: object) -> Case:
    if isinstance(given, Case):
        return given
    if not isinstance(given, tuple | list) or len(given) not in (2, 3):
        raise ValueError(f"Case {name!r} must be (source, target) or (source, target, truth). Put even one in a list.")
    try:
        return Case.of(name, *given)
    except ValueError as error:
        raise ValueError(f"Case {name!r}: {error}") from None


def _measure(name: str, method: Any, case: Case, seed: int) -> tuple[float, float]:
    """The accuracy, and the seconds."""
    function, start = callable(method) and not hasattr(method, "solve"), perf_counter()
    try:
        answer = method(case.source, case.target) if function else match(case.source, case.target, method, seed=seed)
    except Exception as error:
        raise RuntimeError(f"Method {name!r} failed on case {case.name!r}. {type(error).__name__}: {error}") from error
    seconds = perf_counter() - start
    try:
        return case.accuracy(answer), seconds
    except ValueError as error:
        raise ValueError(f"Method {name!r} on case {case.name!r}: {error}") from None
