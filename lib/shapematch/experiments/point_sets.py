"""The tree paper's protocol and its two experiments (section 5)."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Bools, Floats, Ints, check_count
from shapematch.experiments.measurement import Measurement
from shapematch.experiments.posing import random_pose
from shapematch.geometry.transforms import Similarity
from shapematch.matching.dispatch import match
from shapematch.solvers.junction_tree import JunctionTree
from shapematch.solvers.relaxation import Relaxation

Methods = Mapping[str, JunctionTree | Relaxation | None]

WIDTH = 256
SIZES, JITTERS = range(15, 51, 5), range(1, 11)
METHODS: Methods = {
    "relaxation, the paper's σ": Relaxation(sigma="paper"),
    "junction tree": JunctionTree(),
    "relaxation, tuned σ": Relaxation(),
}


@dataclass(frozen=True, eq=False)
class PatternTrial:
    """Source row i belongs at target row `truth[i]`, or nowhere if that is -1. `pose` takes it there."""

    source: Floats
    target: Floats
    truth: Ints
    pose: Similarity

    def right(self, pairs: Ints) -> float:
        """The share of the points with a partner that these pairs give it."""
        return float(self.marks(pairs).sum() / np.sum(self.truth >= 0))

    def marks(self, pairs: Ints) -> Bools:
        """Whether each pair is right."""
        return np.asarray(self.truth[pairs[:, 0]] == pairs[:, 1])

    def told_the_pose(self) -> Ints:
        """The pairs of a one-to-one matcher that knows the pose: the most that a search can hope for."""
        from scipy.optimize import linear_sum_assignment

        costs = np.sum((self.pose(self.source)[:, None] - self.target) ** 2, axis=2)
        return np.column_stack(linear_sum_assignment(costs))


def trial(
    T: int = 10, S: int = 50, jitter: float = 2, seed: int | np.random.Generator = 0, dimensions: int = 2
) -> PatternTrial:
    """S random points in a 256 x 256 field, and T of them in a random pose. Then the S are jittered.

    >>> case = trial(T=10, S=20, jitter=0)
    >>> case.right(match(case.source, case.target, JunctionTree()).pairs)
    1.0
    """
    check_count("T", T, 2, check_count("S", S, 2, 5_000_000))
    rng = np.random.default_rng(seed)
    field, truth = rng.uniform(0, WIDTH, (S, dimensions)), rng.choice(S, T, replace=False)
    pose = random_pose(rng, dimensions)
    return PatternTrial(pose.inverse(field[truth]), field + jitter * rng.normal(size=field.shape), truth, pose)


def photograph(
    field: Floats,
    rows: ArrayLike,
    jitter: float = 0.001,
    spurious: int = 0,
    seed: int | np.random.Generator = 0,
) -> PatternTrial:
    """These rows of a field and some spurious points among them, in a random pose and at a random scale.

    `jitter` is a share of the pattern's width.

    >>> photograph(trial().target, [3, 1, 4], spurious=2).truth.tolist()
    [3, 1, 4, -1, -1]
    """
    rng, chosen = np.random.default_rng(seed), np.asarray(rows)
    low, high = field[chosen].min(axis=0), field[chosen].max(axis=0)
    seen = np.vstack([field[chosen], rng.uniform(low, high, (spurious, len(low)))])
    seen += jitter * (high - low).max() * rng.normal(size=seen.shape)
    pose = random_pose(rng, len(low), scale=10 ** rng.uniform(-2, 1))
    return PatternTrial(pose.inverse(seen), field, np.append(chosen, np.full(spurious, -1)), pose)


def growing_field(
    trials: int = 1000, methods: Methods = METHODS, seed: int = 0, progress: bool = True
) -> Iterator[Measurement]:
    """Fig. 4 (a): the share of points right at T = 10 and a jitter of 2, for S from 15 to 50.

    All methods see the same trials. The method None is the default match.

    >>> next(growing_field(5, {"tree": JunctionTree()}, progress=False))
    tree at 15: 0.96 (0.92 to 1.00)
    """
    return _sweep({S: (S, 2) for S in SIZES}, trials, methods, seed, progress)


def growing_jitter(
    trials: int = 1000, methods: Methods = METHODS, seed: int = 0, progress: bool = True
) -> Iterator[Measurement]:
    """Fig. 4 (b): the share of points right at T = 10 and S = 20, for a jitter from 1 to 10.

    >>> [point.x for point in growing_jitter(2, {"default": None}, progress=False)]
    [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
    """
    return _sweep({jitter: (20, jitter) for jitter in JITTERS}, trials, methods, seed, progress)


def _sweep(
    cases: Mapping[int, tuple[int, int]], trials: int, methods: Methods, seed: int, progress: bool
) -> Iterator[Measurement]:
    from tqdm.auto import tqdm

    check_count("trials", trials, 1, 10_000)
    with tqdm(total=len(cases) * trials, unit="trial", disable=not progress, leave=False) as bar:
        for x, (S, jitter) in cases.items():
            shares = np.empty((trials, len(methods)))
            for number, row in enumerate(shares):  # settings share their seeds, which smooths the curves
                case = trial(10, S, jitter, np.random.default_rng([seed, number]))
                row[:] = [case.right(match(case.source, case.target, m).pairs) for m in methods.values()]
                bar.update()
            yield from (Measurement(name, x, column) for name, column in zip(methods, shares.T, strict=True))
