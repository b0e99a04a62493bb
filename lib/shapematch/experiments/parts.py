"""Protocols for parts (section 8.4) and for shared stretches, with their true answers."""

from dataclasses import dataclass

import numpy as np

from shapematch import datasets
from shapematch._numeric import Floats
from shapematch.experiments.posing import random_pose
from shapematch.features.bends import Bends
from shapematch.geometry import perturb
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import complex_points
from shapematch.geometry.transforms import Similarity
from shapematch.matching.parts.sliding import share_ladder, slide
from shapematch.matching.result import Match

CRACK = 64  # edges


@dataclass(frozen=True, eq=False)
class PartTrial:
    """A source that is to be found on a target."""

    source: Contour
    target: Contour
    #: Takes the source to its true position.
    truth: Similarity
    #: The points of the source that also belong to the target.
    shared: Floats

    def is_solved_by(self, match: Match) -> bool:
        """Aligned, the shared points lie at most 1.5 times as far from the target as in their true position,
        and the scale is within 15%. So a symmetric twin counts."""
        assert isinstance(match.transform, Similarity)
        found, true = (self._gap(pose(self.shared)) for pose in (match.transform, self.truth))
        # With no jitter the true distance is 0, and nothing could be within 1.5 times that.
        near = found <= max(1.5 * true, 1e-4 * self.target.length)
        return near and abs(match.transform.scale / self.truth.scale - 1) <= 0.15

    def _gap(self, points: Floats) -> float:
        return float(np.hypot(*(self.target.at(self.target.locate(points)) - points).T).mean())


def part_trial(outline: Contour, seed: perturb.Seed, points: int = 60, jitter: float = 0.003) -> PartTrial:
    """A random 20-50% of an outline: resampled, jittered by a share of the perimeter, posed and scaled 0.5 to 2.

    >>> import shapematch as sm
    >>> trial = part_trial(sm.datasets.shape("hand"), seed=1)
    >>> trial.is_solved_by(sm.match(trial.source, trial.target))
    True
    """
    rng = np.random.default_rng(seed)
    start = rng.random()
    part = _jittered(outline.part(start, start + rng.uniform(0.2, 0.5)), points, jitter * outline.length, rng)
    pose = random_pose(rng, 2, 2 ** rng.uniform(-1, 1), outline.length)
    source = Contour(pose(part), closed=False)
    return PartTrial(source, outline, Similarity(**vars(pose.inverse)), source.points)


def fragment_trial(outline: Contour, seed: perturb.Seed, points: int = 100, jitter: float = 0.001) -> PartTrial:
    """Two fragments of an outline, each 40-60% of it, that share half their length. One is posed and scaled."""
    rng = np.random.default_rng(seed)
    start, share = rng.random(), rng.uniform(0.4, 0.6)
    first, second = (
        _jittered(outline.part(at, at + share), points, jitter * outline.length, rng)
        for at in (start, start + share / 2)
    )
    pose = random_pose(rng, 2, 2 ** rng.uniform(-1, 1), outline.length)
    shared = pose(first[points // 2 :])
    source, target = (Contour(xy[:: rng.choice([1, -1])], closed=False) for xy in (pose(first), second))
    return PartTrial(source, target, Similarity(**vars(pose.inverse)), shared)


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


def window_problem(
    kind: str = "hand", start: float = 0.1, points: int = 50, variant: int = 2
) -> tuple[Contour, Contour, Floats]:
    """Section 8.4: 15 vertices from 30% of a built-in shape, `points` from a class mate, and their L.

    >>> window_problem()[2].shape
    (15, 50)
    """
    part = datasets.shape(kind, 1).standard(360).part(start, start + 0.3).resample(15)
    whole = datasets.shape(kind, variant).standard(points)
    # The same reach on both, as a share of the part's length and of the outline's.
    ours, theirs = Bends(reach=0.16), Bends(reach=0.16 * 0.3)
    L = np.exp(-ours.misfit(ours(part), theirs(whole)) / 2)
    return part, whole, L / L.sum()


def rigid_transfer(part: Contour, whole: Contour, landmarks: Floats) -> Floats:
    """The baseline of section 8.4: carry landmarks evenly along the best rigid sliding window."""
    ours, theirs = (complex_points(contour.path)[None] for contour in (part.resample(64), whole.resample(1024)))
    best = slide(ours, theirs, share_ladder(0.1, 0.9, 0.02))
    return whole.at(best.firsts.item() + part.locate(landmarks) * (best.lasts - best.firsts).item())


def _jittered(curve: Contour, points: int, jitter: float, rng: np.random.Generator) -> Floats:
    return curve.at(np.linspace(0, 1, points)) + rng.normal(0, jitter, (points, 2))
