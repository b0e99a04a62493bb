"""The hard cases of the filter paper (sections 8.2, 8.3 and 8.7), and how much damage a method survives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from shapematch import datasets
from shapematch.experiments.cases import damaged, damaged_cases
from shapematch.experiments.comparison import compare
from shapematch.experiments.measurement import Measurement
from shapematch.geometry.contour import Contour
from shapematch.matching.settings import Method
from shapematch.solvers.dynamic_programming import DynamicProgramming
from shapematch.solvers.hungarian import Hungarian
from shapematch.solvers.particle_filter import ParticleFilter


@dataclass(frozen=True)
class HardCase:
    """A built-in kind and the pose of its target, the damage done to that, and two MPEG-7 shapes instead."""

    figure: str
    kind: str
    pose: int
    mpeg7: tuple[str, str]
    damage: str = ""


# Fig. 22 uses Ling and Jacobs's articulated shapes, for which two MPEG-7 horses stand in.
CASES = {
    "identical": HardCase("Fig. 18", "elephant", 0, ("carriage-1", "carriage-1")),
    "occluded": HardCase("Fig. 19", "camel", 1, ("camel-1", "camel-2"), "occlusion"),
    "ambiguous": HardCase("Fig. 20", "apple", 2, ("apple-1", "apple-6")),
    "noisy": HardCase("Fig. 21", "star", 1, ("device0-1", "device0-13"), "noise"),
    "articulated": HardCase("Fig. 22", "person", 8, ("horse-1", "horse-4")),
    "finely sampled": HardCase("Figs. 28-30", "fork", 1, ("fork-19", "fork-20")),
}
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
    return datasets.shape(case.kind), damaged(target, case.damage, severity, 0) if case.damage else target


def damage_curves(damage: str, severities: Sequence[float], trials: int, seed: int = 0) -> Iterator[Measurement]:
    """For each severity and method, the share of true pairs found between two poses of the built-in shapes.

    >>> [point.method for point in damage_curves("noise", [0.1], trials=1)]
    ['Hungarian', 'particle filter', 'dynamic programming']
    """
    for severity in severities:
        cases = damaged_cases(damage, severity, trials, seed)
        yield from compare(METHODS, cases, seed=seed, progress=False).measurements(damage)
