"""The ways in which two contours could correspond, and running a named method on each."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.constraints.base import Rule, as_pairs
from shapematch.features.local import Features, as_features, compare, describe
from shapematch.geometry.contour import Contour
from shapematch.matching.settings import Settings
from shapematch.solvers.dynamic_programming import DynamicProgramming
from shapematch.solvers.hungarian import Hungarian
from shapematch.solvers.particle_filter import ParticleFilter

MatrixSolver = ParticleFilter | DynamicProgramming | Hungarian
_Solver = TypeVar("_Solver", bound=MatrixSolver)


@dataclass(frozen=True)
class Way:
    """Whether the target is a mirror image, and whether its vertices run against the source's."""

    mirrored: bool
    backwards: bool

    def view(self, contour: Contour) -> Contour:
        """The target as the source sees it: unmirrored, and running the same way."""
        if not (self.mirrored or self.backwards):
            return contour
        points = contour.points * ((-1, 1) if self.mirrored else 1)
        return contour.with_points(points[::-1] if self.backwards else points)


def ways(closed: bool, reflection: bool) -> list[Way]:
    """Two anticlockwise outlines run opposite ways exactly when one is mirrored. Curves may do either."""
    mirrors = (False, True) if reflection else (False,)
    return [
        Way(mirrored, backwards) for mirrored in mirrors for backwards in ((mirrored,) if closed else (False, True))
    ]


def local_matrices(
    source: Contour, target: Contour, features: Features, options: list[Way]
) -> tuple[dict[Way, Floats], dict[Way, Floats]]:
    """For each way: L, and how alike each two vertices are from 0 to 1. Columns keep the target's order."""
    chosen = as_features(features)
    ours = describe(chosen, source)
    L, likeness = {}, {}
    for way in options:
        theirs = [values[::-1] if way.backwards else values for values in describe(chosen, way.view(target))]
        L[way], likeness[way] = compare(chosen, ours, theirs)
    return L, likeness


def shared_among(solver: _Solver, runs: int) -> _Solver:
    """The solver for one of several runs. A filter shares its particles among them."""
    return replace(solver, particles=-(-solver.particles // runs)) if isinstance(solver, ParticleFilter) else solver


def solve(solver: MatrixSolver, L: Floats, constraint: Rule, settings: Settings, transpose: bool = False) -> Ints:
    """One run with the caller's pins and seed. With `transpose` it is the target that leads."""
    pin, forbid = as_pairs(settings.pin, L.shape), as_pairs(settings.forbid, L.shape)
    if not transpose:
        return solver.solve(L, constraint, settings.seed, pin=pin, forbid=forbid).pairs
    pairs = solver.solve(L.T, constraint, settings.seed, pin=pin[:, ::-1], forbid=forbid[:, ::-1]).pairs
    return np.ascontiguousarray(pairs[np.argsort(pairs[:, 1], kind="stable"), ::-1])
