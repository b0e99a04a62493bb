"""The tree paper's protocol and its two experiments (section 5)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from shapematch._numeric import Floats, Ints, check_count
from shapematch.geometry.transforms import Similarity
from shapematch.matching.dispatch import match
from shapematch.solvers.junction_tree import JunctionTree
from shapematch.solvers.relaxation import Relaxation

if TYPE_CHECKING:
    import pandas as pd

    Methods = Mapping[str, JunctionTree | Relaxation | None]

WIDTH = 256
METHODS: Methods = {
    "junction tree": JunctionTree(),
    "relaxation, tuned sigma": Relaxation(),
    "relaxation, paper's sigma": Relaxation(sigma="paper"),
    "default match": None,
}


@dataclass(frozen=True, eq=False)
class Trial:
    """Source row i belongs at target row `truth[i]`, or nowhere if that is -1. `pose` takes it there."""

    source: Floats
    target: Floats
    truth: Ints
    pose: Similarity

    def right(self, pairs: Ints) -> float:
        """The share of the points with a partner that these pairs give it."""
        return float(np.sum(self.truth[pairs[:, 0]] == pairs[:, 1]) / np.sum(self.truth >= 0))

    def told_the_pose(self) -> Ints:
        """The pairs of a one-to-one matcher that knows the pose: the most that a search can hope for."""
        from scipy.optimize import linear_sum_assignment

        costs = np.sum((self.pose(self.source)[:, None] - self.target) ** 2, axis=2)
        return np.column_stack(linear_sum_assignment(costs))


def random_pose(rng: np.random.Generator, dimensions: int = 2, scale: float = 1.0) -> Similarity:
    """Any rotation and a shift, mirrored half of the time."""
    q, r = np.linalg.qr(rng.normal(size=(dimensions, dimensions)))
    return Similarity(scale * q * np.sign(r.diagonal()), rng.uniform(0, WIDTH, dimensions))


def trial(
    T: int = 10, S: int = 50, jitter: float = 2, seed: int | np.random.Generator = 0, dimensions: int = 2
) -> Trial:
    """S random points in a 256 x 256 field, and T of them in a random pose. Then the S are jittered.

    >>> case = trial(T=10, S=20, jitter=0)
    >>> case.right(match(case.source, case.target, JunctionTree()).pairs)
    1.0
    """
    check_count("T", T, 2, check_count("S", S, 2, 5_000_000))
    rng = np.random.default_rng(seed)
    field, truth = rng.uniform(0, WIDTH, (S, dimensions)), rng.choice(S, T, replace=False)
    pose = random_pose(rng, dimensions)
    return Trial(pose.inverse(field[truth]), field + jitter * rng.normal(size=field.shape), truth, pose)


def compare(
    cases: Iterable[tuple[int, int, float]],
    trials: int = 1000,
    methods: Methods = METHODS,
    seed: int = 0,
    progress: bool = True,
) -> pd.DataFrame:
    """The share of points right for each (T, S, jitter) and method, with a 95% interval from `low` to `high`.

    All methods see the same trials. The interval treats trials as independent, and the points of one as not.

    >>> compare([(5, 8, 0)], 3, {"tree": JunctionTree()}, progress=False)
       T  S  jitter method  right  low  high
    0  5  8       0   tree    1.0  1.0   1.0
    """
    import pandas as pd
    from tqdm.auto import tqdm

    check_count("trials", trials, 2, 1_000_000)
    cases, rows = list(cases), []
    with tqdm(total=len(cases) * trials, unit="trial", disable=not progress, leave=False) as bar:
        for number, (T, S, jitter) in enumerate(cases):
            rng, shares = np.random.default_rng([seed, number]), np.empty((trials, len(methods)))
            for row in shares:
                case = trial(T, S, jitter, rng)
                row[:] = [
                    case.right(match(case.source, case.target, method).pairs) for method in methods.values()
                ]
                bar.update()
            margins = 1.96 * shares.std(axis=0, ddof=1) / np.sqrt(trials)
            for name, mean, margin in zip(methods, shares.mean(axis=0), margins, strict=True):
                rows.append((T, S, jitter, name, mean, max(mean - margin, 0.0), min(mean + margin, 1.0)))
    return pd.DataFrame(rows, columns=["T", "S", "jitter", "method", "right", "low", "high"])


def growing_field(
    trials: int = 1000, methods: Methods = METHODS, seed: int = 0, progress: bool = True
) -> pd.DataFrame:
    """Fig. 4 (a): T = 10 and a jitter of 2, with S from 15 to 50."""
    return compare([(10, S, 2) for S in range(15, 51, 5)], trials, methods, seed, progress)


def growing_jitter(
    trials: int = 1000, methods: Methods = METHODS, seed: int = 0, progress: bool = True
) -> pd.DataFrame:
    """Fig. 4 (b): T = 10 and S = 20, with a jitter from 1 to 10."""
    return compare([(10, 20, jitter) for jitter in range(1, 11)], trials, methods, seed, progress)
