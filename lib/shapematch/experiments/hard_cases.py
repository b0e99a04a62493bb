"""The hard cases of the filter paper (sections 8.2, 8.3 and 8.7), and how much damage a method survives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from shapematch import datasets
from shapematch.experiments.measurement import Measurement
from shapematch.experiments.truth import right_pairs
from shapematch.geometry import perturb
from shapematch.geometry.contour import Contour
from shapematch.matching.dispatch import match
from shapematch.matching.settings import Method
from shapematch.solvers.dynamic_programming import DynamicProgramming
from shapematch.solvers.hungarian import Hungarian
from shapematch.solvers.particle_filter import ParticleFilter


@dataclass(frozen=True)
class Case:
    """A built-in kind and the pose of its target, the damage done to that, and two MPEG-7 shapes instead."""

    figure: str
    kind: str
    pose: int
    mpeg7: tuple[str, str]
    damage: str = ""


# Fig. 22 uses Ling and Jacobs's articulated shapes, for which two MPEG-7 horses stand in.
CASES = {
    "identical": Case("Fig. 18", "elephant", 0, ("carriage-1", "carriage-1")),
    "occluded": Case("Fig. 19", "camel", 1, ("camel-1", "camel-2"), "occlusion"),
    "ambiguous": Case("Fig. 20", "apple", 2, ("apple-1", "apple-6")),
    "noisy": Case("Fig. 21", "star", 1, ("device0-1", "device0-13"), "noise"),
    "articulated": Case("Fig. 22", "person", 8, ("horse-1", "horse-4")),
    "finely sampled": Case("Figs. 28-30", "fork", 1, ("fork-19", "fork-20")),
}
#: Each kind of damage, and its amount at severity 1.
DAMAGE = {"noise": 0.2, "occlusion": 0.5, "bending": 0.5}
METHODS: dict[str, Method] = {
    "Hungarian": Hungarian(samples=50),
    "particle filter": ParticleFilter(samples=50),
    "dynamic programming": DynamicProgramming(samples=50),
}


def hard_case(name: str, severity: float = 0.3, mpeg7: bool = False) -> tuple[Contour, Contour]:
    """The source and target of one of `CASES`. `severity`, from 0 to 1, applies to built-in shapes only.

    >>> hard_case("articulated")
    (Contour('person-0', 360 points, closed), Contour('person-8', 360 points, closed))
    """
    if name not in CASES:
        raise ValueError(f"There is no case {name!r}. Choose from {', '.join(map(repr, CASES))}.")
    case = CASES[name]
    if mpeg7:
        outlines = datasets.mpeg7()
        return outlines[case.mpeg7[0]], outlines[case.mpeg7[1]]
    target = datasets.shape(case.kind, case.pose)
    return datasets.shape(case.kind), _damaged(target, case.damage, severity, 0) if case.damage else target


def damage_curves(damage: str, severities: Sequence[float], trials: int, seed: int = 0) -> Iterator[Measurement]:
    """For each severity and method, the share of right pairs between two poses of the built-in shapes.

    >>> [point.method for point in damage_curves("noise", [0.1], trials=1)]
    ['Hungarian', 'particle filter', 'dynamic programming']
    """
    if damage not in DAMAGE:
        raise ValueError(f"damage must be one of {', '.join(map(repr, DAMAGE))}, not {damage!r}.")
    for severity in severities:
        couples = []
        for k in range(seed * trials, (seed + 1) * trials):
            kind = datasets.CLASSES[k % len(datasets.CLASSES)]
            couples.append((datasets.shape(kind), _damaged(datasets.shape(kind, k + 1), damage, severity, k)))
        for name, method in METHODS.items():
            shares = [right_pairs(match(a, b, method, seed=seed), a, b).mean() for a, b in couples]
            yield Measurement(name, severity * DAMAGE[damage], np.array(shares))


def _damaged(outline: Contour, damage: str, severity: float, seed: int) -> Contour:
    amount = severity * DAMAGE[damage]
    if damage == "occlusion":
        return perturb.occlude(outline, amount, start=np.random.default_rng(seed).random())
    return (perturb.noise if damage == "noise" else perturb.bend)(outline, amount, seed)
