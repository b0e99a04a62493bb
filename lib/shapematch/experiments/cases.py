"""Two shapes with their true pairs, and one measure of how many of those an answer finds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from shapematch import datasets
from shapematch._numeric import Floats, Ints
from shapematch.constraints.base import as_pairs
from shapematch.experiments.posing import disguise
from shapematch.experiments.truth import TOLERANCE
from shapematch.geometry import perturb
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import complex_points, spread
from shapematch.geometry.points import Points
from shapematch.matching.dispatch import as_shape
from shapematch.matching.result import Match
from shapematch.solvers.grouping import Grouping

Shape = Contour | Points
Answer = Match | Grouping | ArrayLike

#: Each kind of damage, and its amount at severity 1.
DAMAGE = {"noise": 0.2, "occlusion": 0.5, "bending": 0.5}
UNITS = {"noise": "noise, in radii", "occlusion": "share of the outline hidden", "bending": "bending, in radii"}


@dataclass(frozen=True, eq=False)
class Case:
    """Two shapes, and the (k, 2) pairs of their rows that truly correspond.

    >>> square = Points([(0, 0), (1, 0), (1, 1), (0, 1)])
    >>> Case.of("squares", square, square).accuracy([(0, 0), (1, 1), (2, 3)])
    0.5
    """

    name: str
    source: Shape
    target: Shape
    truth: Ints
    damage: str = "as given"
    amount: float = 0.0

    @classmethod
    def of(
        cls, name: str, source: Shape | ArrayLike, target: Shape | ArrayLike, truth: ArrayLike | None = None
    ) -> "Case":
        """`truth` is pairs of rows, or each source row's target row with -1 for none. None pairs row k with row k."""
        source, target = as_shape(source), as_shape(target)
        if truth is None and len(source) != len(target):
            raise ValueError(f"Row k of {source} cannot belong to row k of {target}. Add the true pairs of rows.")
        given = np.arange(len(source)) if truth is None else np.asarray(truth)
        if given.shape == (len(source),):
            given = np.column_stack([np.arange(len(source)), given])[given != -1]
        pairs = _rows(given, source, target, "The truth must be one target row for each source row, or")
        if not len(pairs):
            raise ValueError("The truth holds no pair, so there is nothing to find.")
        return cls(name, source, target, pairs)

    def accuracy(self, answer: Answer) -> float:
        """The share of the true pairs that an answer finds. Only the first partner of a source point counts.

        A point must get its very partner. A contour's vertex takes the partner of the nearest paired place, which must
        lie within 2% of the target's length of its own. So neither few pairs nor all possible pairs score well.
        """
        source, target = self.source, self.target
        if isinstance(answer, Match):
            _check_same(source, answer.source, answer.source_positions)
            _check_same(target, answer.target, answer.target_positions)
            pairs, along = answer.pairs, (answer.source_positions, answer.target_positions)
        else:
            given = answer.pairs if isinstance(answer, Grouping) else answer
            pairs, along = _rows(given, source, target, "The answer must be a Match, or"), (None, None)
        (i, j), (rows, columns) = pairs[np.unique(pairs[:, 0], return_index=True)[1]].T, self.truth.T
        if not (isinstance(source, Contour) and isinstance(target, Contour) and len(pairs)):
            partners = np.full(len(source), -1)
            partners[i] = j
            return float(np.mean(partners[rows] == columns))
        ours = (source.positions if along[0] is None else along[0])[i]
        theirs = (target.positions if along[1] is None else along[1])[j]
        errors = target.shortest_way(
            theirs[_nearest(ours, source.positions[rows], source.closed)] - target.positions[columns]
        )
        return float(np.mean(np.abs(errors) <= TOLERANCE + 1e-9))


def damaged(outline: Contour, damage: str, severity: float, seed: int) -> Contour:
    """The outline, vertex for vertex, under one kind of `DAMAGE` at a severity from 0 to 1."""
    if damage not in DAMAGE:
        raise ValueError(f"damage must be one of {', '.join(map(repr, DAMAGE))}, not {damage!r}.")
    amount = severity * DAMAGE[damage]
    if damage == "occlusion":
        return perturb.occlude(outline, amount, start=np.random.default_rng(seed).random())
    return (perturb.noise if damage == "noise" else perturb.bend)(outline, amount, seed)


def damaged_cases(damage: str, severity: float, trials: int, seed: int = 0) -> Iterator[Case]:
    """The built-in shapes in turn, each against another pose of itself that is damaged and disguised.

    >>> next(damaged_cases("noise", 0.5, trials=1)).name
    'apple-0 to apple-1, noise 0.1'
    """
    for k in range(seed * trials, (seed + 1) * trials):
        kind = datasets.CLASSES[k % len(datasets.CLASSES)]
        source, sound = datasets.shape(kind), datasets.shape(kind, k + 1)
        spoilt, amount = damaged(sound, damage, severity, k), severity * DAMAGE[damage]
        target, moved = disguise(spoilt, np.random.default_rng([k, 1]), mirror=False)
        truth = np.argwhere(complex_points(moved)[:, None] == complex_points(target.points))
        if damage == "occlusion":  # a hidden vertex has no partner
            truth = truth[(spoilt.points == sound.points).all(axis=1)[truth[:, 0]]]
        yield Case(f"{source.name} to {sound.name}, {damage} {amount:g}", source, target, truth, damage, amount)


def _rows(given: ArrayLike, source: Shape, target: Shape, rule: str) -> Ints:
    try:
        return as_pairs(given, (len(source), len(target)))
    except ValueError as error:
        raise ValueError(f"{rule} (k, 2) pairs of a source row and a target row. {error}") from None


def _check_same(shape: Shape, matched: Shape, positions: Floats | None) -> None:
    """A Match counts its rows and positions on the shapes that it was made from."""
    expected = shape.at(positions) if isinstance(shape, Contour) and positions is not None else shape.points
    # The median, since samples on the cut where a stalk was set aside lie off the outline.
    if expected.shape != matched.points.shape or np.median(abs(expected - matched.points)) > 1e-3 * spread(expected):
        raise ValueError(f"The Match is not of the shapes given, in that order: {matched} stands for {shape}.")


def _nearest(known: Floats, wanted: Floats, closed: bool) -> Ints:
    """For each wanted position, the index of the nearest known one."""
    order = known.argsort()
    laps = np.concatenate([known[order] + lap for lap in ((-1, 0, 1) if closed else (0,))])
    return np.asarray(order[np.rint(np.interp(wanted, laps, np.arange(len(laps)))).astype(int) % len(known)])
