"""The problem of section 8.4, pieces that share an edge, and the truth about both."""

import numpy as np

from shapematch import datasets
from shapematch._numeric import Bools, Floats
from shapematch.experiments.problem import Problem
from shapematch.experiments.truth import TOLERANCE, true_positions
from shapematch.features.bends import Bends
from shapematch.geometry import perturb
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import complex_points
from shapematch.matching.result import Match

CRACK = 64  # edges


def broken(outline: Contour, start: float, stop: float, seed: perturb.Seed) -> tuple[Contour, Contour]:
    """The two pieces of an outline that is cracked from one position to another. Both begin with the crack.

    >>> [len(piece) for piece in broken(Contour([(0, 0), (2, 0), (2, 2), (0, 2)]), 0.125, 0.625, seed=0)]
    [67, 67]
    """
    rng = np.random.default_rng(seed)
    wander = np.append(0, rng.normal(0, 0.02, CRACK).cumsum())
    along = np.linspace(0, 1, CRACK + 1)
    first, last = complex_points(outline.at([start, stop]))
    crack = first + (last - first) * (along + 1j * (wander - along * wander[-1]))
    xy = np.column_stack([crack.real, crack.imag])
    one, other = outline.part(stop, start).points, outline.part(start, stop).points
    return Contour(np.vstack([xy, one[1:-1]])), Contour(np.vstack([xy[::-1], other[1:-1]]))


def right_on_crack(match: Match, one: Contour, other: Contour) -> Bools:
    """Which pairs of a match between the two pieces of `broken` join the same place of their crack."""
    assert match.source_positions is not None
    crack = one.positions[: CRACK + 1]
    # Positions are counted from the crack's middle, since it begins where the outline wraps round.
    along = one.shortest_way(match.source_positions - crack[-1] / 2) + crack[-1] / 2
    return _near(match, np.interp(along, crack, other.positions[CRACK::-1]), other)


def right_on_whole(match: Match, part: Contour, places: Floats, whole: Contour) -> Bools:
    """Which pairs of a match of a part are right, if its vertices belong at the coordinates `places` on the whole."""
    assert match.source_positions is not None
    truth = np.unwrap(whole.locate(places), period=1)
    return _near(match, np.interp(match.source_positions, part.positions, truth), whole)


def carried(xy: Floats, source: Contour, target: Contour) -> Floats:
    """Where points on one variant of a built-in shape truly lie on another."""
    return target.at(true_positions(source.locate(xy), source, target))


def part_problem(kind: str = "hand", start: float = 0.1, points: int = 50, variant: int = 2) -> Problem:
    """Section 8.4: 15 vertices from 30% of a built-in shape, against `points` from a class mate.

    >>> part_problem().partners[[0, -1]].round().tolist()
    [6.0, 22.0]
    """
    origin, mate = datasets.shape(kind, 1), datasets.shape(kind, variant)
    part, whole = origin.standard(360).part(start, start + 0.3).resample(15), mate.standard(points)
    # The same reach on both, as a share of the part's length and of the outline's.
    ours, theirs = Bends(reach=0.16), Bends(reach=0.16 * 0.3)
    likelihood = np.exp(-ours.misfit(ours(part), theirs(whole)) / 2)
    # Eq. 5. The part's ends have no bends and resemble everything: unscaled, they would draw most first pairs.
    L = likelihood**2 / np.outer(likelihood.sum(axis=1), likelihood.sum(axis=0))
    partners = points * mate.standard(360).locate(carried(part.points, origin, mate))
    return Problem(part, whole, L / L.sum(), partners)


def window_problem(
    kind: str = "hand", start: float = 0.1, points: int = 50, variant: int = 2
) -> tuple[Contour, Contour, Floats]:
    """The part, the whole and the L of `part_problem`.

    >>> window_problem()[2].shape
    (15, 50)
    """
    problem = part_problem(kind, start, points, variant)
    return problem.source, problem.target, problem.L


def _near(match: Match, truth: Floats, target: Contour) -> Bools:
    """`truth` is a position on the target for each vertex of `match.source`."""
    assert match.target_positions is not None
    rows, columns = match.pairs.T
    return np.asarray(np.abs(target.shortest_way(match.target_positions[columns] - truth[rows])) <= TOLERANCE)
