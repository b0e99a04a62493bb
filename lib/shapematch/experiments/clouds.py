"""Clouds with a known truth: characters that share a component (Fig. 33), and bent, cluttered copies."""

from dataclasses import dataclass, replace

import numpy as np

from shapematch._numeric import Bools, Floats, Ints
from shapematch.datasets.characters import character, components
from shapematch.experiments.posing import random_pose
from shapematch.geometry import perturb
from shapematch.geometry.points import Points
from shapematch.matching.dispatch import match
from shapematch.matching.result import Match
from shapematch.solvers.junction_tree import JunctionTree
from shapematch.solvers.particle_filter import ParticleFilter
from shapematch.solvers.relaxation import Relaxation

SHARING = (("good", "mother"), ("mother", "code"), ("village", "time"))
NEAR = 0.06  # of the width: two samples of a stroke hold no common points, so this close counts as right


@dataclass(frozen=True, eq=False)
class CloudTrial:
    """Source row i belongs at `truth[i]` in the target, which is NaN if the target lacks it."""

    source: Points
    target: Points
    truth: Floats
    #: Of the source, in the target's units.
    width: float

    @property
    def shared(self) -> Bools:
        """Which rows of the source the target shows."""
        return np.asarray(np.isfinite(self.truth[:, 0]))

    def right(self, pairs: Ints, within: float = NEAR) -> Bools:
        """Which pairs end within this share of the width of where they should."""
        misses = np.linalg.norm(self.truth[pairs[:, 0]] - self.target.points[pairs[:, 1]], axis=1)
        return np.asarray(misses <= within * self.width)

    def error(self, found: Match) -> float:
        """The mean distance of the shared points, once transformed, from where they belong, over the width."""
        misses = found.transform(self.source.points[self.shared]) - self.truth[self.shared]
        return float(np.linalg.norm(misses, axis=1).mean() / self.width)

    def damaged(self, noise: float = 0.0, outliers: float = 0.0, seed: int = 0) -> "CloudTrial":
        """With the target jittered, and `outliers` random points added around it for each of its own."""
        rng = np.random.default_rng([seed, 1])
        points = perturb.noise(self.target, noise, rng).points
        low, high = points.min(axis=0), points.max(axis=0)
        clutter = low + (high - low) * rng.uniform(-0.1, 1.1, (round(outliers * len(points)), len(low)))
        target = Points(np.vstack([points, clutter]), name=self.target.name, y_down=self.target.y_down)
        return replace(self, target=target)

    def posed(self, seed: int = 0) -> "CloudTrial":
        """With the target turned, shifted, scaled by 0.5 to 2, mirrored half of the time, and shuffled."""
        rng = np.random.default_rng(seed)
        pose = random_pose(rng, self.truth.shape[1], 2 ** rng.uniform(-1, 1))
        target = Points(pose(rng.permutation(self.target.points)), name=self.target.name)
        return CloudTrial(self.source, target, pose(self.truth), self.width * pose.scale)


def shared_component(first: str = "good", second: str = "mother", count: int = 200, seed: int = 0) -> CloudTrial:
    """Two characters, sampled separately.

    >>> 80 < int(shared_component("good", "mother").shared.sum()) < 120
    True
    """
    source, target = character(first, count, 2 * seed), character(second, count, 2 * seed + 1)
    ours, theirs = components(first), components(second)
    truth = np.full(source.points.shape, np.nan)
    for part in ours.keys() & theirs.keys():
        rows = np.array(source.ids) == part
        truth[rows] = (source.points[rows] - ours[part][0]) / ours[part][1] * theirs[part][1] + theirs[part][0]
    return CloudTrial(source, target, truth, _width(source.points))


def bent_copy(cloud: Points, bend: float = 0.1, hidden: float = 0.0, seed: int = 0) -> CloudTrial:
    """A bent copy that lacks the share `hidden` of its points, all on one side.

    >>> len(bent_copy(character("good", 100), hidden=0.2).damaged(outliers=0.5).target)
    120
    """
    rng = np.random.default_rng(seed)
    truth = perturb.bend(cloud, bend, rng).points.copy()
    sideways = cloud.points @ rng.normal(size=truth.shape[1])
    truth[np.argsort(sideways)[: round(hidden * len(cloud))]] = np.nan
    target = Points(truth[np.isfinite(truth[:, 0])], name="copy", y_down=cloud.y_down)
    return CloudTrial(cloud, target, truth, _width(cloud.points))


def shell(count: int = 400, seed: int = 0) -> Points:
    """Random points on a snail's shell, a surface with no symmetry.

    >>> shell(100)
    Points('shell', 100 points in 3D)
    """
    rng = np.random.default_rng(seed)
    size, around = np.sqrt(rng.uniform(0.02, 1, count)), rng.uniform(0, 2 * np.pi, count)
    turn, reach = 6 * np.log(size), size * (1 + 0.5 * np.cos(around))
    height = size * (0.5 * np.sin(around) - 1.8)
    return Points(np.column_stack([reach * np.cos(turn), reach * np.sin(turn), height]), name="shell")


def pattern_in_clutter(bend: float, count: int = 20, others: int = 60, seed: int = 0) -> CloudTrial:
    """The problem of the junction tree paper, a random pattern among other points, with the pattern bent."""
    rng = np.random.default_rng(seed)
    pattern = Points(rng.uniform(size=(count, 2)), name="pattern")
    case = bent_copy(pattern, bend, seed=seed + 1).damaged(0.01, others / count, seed)
    case = replace(case, truth=case.target.points[:count])
    pose = random_pose(rng)
    return CloudTrial(
        pattern, Points(pose(rng.permutation(case.target.points)), name="field"), pose(case.truth), case.width
    )


def rivals(case: CloudTrial) -> dict[str, Match]:
    """The methods of both papers on one problem.

    >>> case = pattern_in_clutter(0.0)
    >>> bool(case.right(rivals(case)["junction tree"].pairs).all())
    True
    """
    return {
        "junction tree": match(case.source, case.target, JunctionTree()),
        "relaxation": match(case.source, case.target, Relaxation()),
        "particle filter": match(case.source, case.target, ParticleFilter(particles=20), "deformable"),
    }


def _width(points: Floats) -> float:
    return float(np.ptp(points, axis=0).max())
