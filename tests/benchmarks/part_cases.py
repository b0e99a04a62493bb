"""Parts (section 8.4) and shared stretches with known answers."""

import json
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from tests.benchmarks.harness import data_folder

import shapematch as sm
from shapematch.experiments.posing import random_pose
from shapematch.geometry.coordinates import complex_points
from shapematch.geometry.transforms import Similarity
from shapematch.matching.parts.sliding import share_ladder, slide


@dataclass(frozen=True, eq=False)
class PartTrial:
    """`truth` takes the source to its place on the target, which holds the points `shared`."""

    source: sm.Contour
    target: sm.Contour
    truth: Similarity
    shared: np.ndarray

    def is_solved_by(self, match):
        return self.is_placed_by(match.transform)

    def is_placed_by(self, pose):
        """The shared points lie at most 1.5 times as far from the target as in their true position, and the scale is
        within 15%. So a symmetric twin counts."""
        found, true = self.gap(pose(self.shared)), self.gap(self.truth(self.shared))
        # With no jitter the true distance is 0, and nothing could be within 1.5 times that.
        return found <= max(1.5 * true, 1e-4 * self.target.length) and abs(pose.scale / self.truth.scale - 1) <= 0.15

    def gap(self, points):
        return np.hypot(*(self.target.at(self.target.locate(points)) - points).T).mean()


def part_trial(outline, seed, points=60, jitter=0.003, shares=(0.2, 0.5)):
    """A random share of an outline: resampled, jittered by a share of the perimeter, posed and scaled 0.5 to 2."""
    rng = np.random.default_rng(seed)
    start = rng.random()
    part = _jittered(outline.part(start, start + rng.uniform(*shares)), points, jitter * outline.length, rng)
    pose = random_pose(rng, 2, 2 ** rng.uniform(-1, 1), outline.length)
    source = sm.Contour(pose(part), closed=False)
    return PartTrial(source, outline, pose.inverse, source.points)


def fragment_trial(outline, seed, points=100, jitter=0.001, overlap=0.5):
    """Two fragments of an outline, each 40-60% of it, that share `overlap` of their length. One is posed and scaled."""
    rng = np.random.default_rng(seed)
    start, share = rng.random(), rng.uniform(0.4, 0.6)
    first, second = (
        _jittered(outline.part(at, at + share), points, jitter * outline.length, rng)
        for at in (start, start + share * (1 - overlap))
    )
    pose = random_pose(rng, 2, 2 ** rng.uniform(-1, 1), outline.length)
    shared = pose(first[int(points * (1 - overlap)) :])
    source, target = (sm.Contour(xy[:: rng.choice([1, -1])], closed=False) for xy in (pose(first), second))
    return PartTrial(source, target, pose.inverse, shared)


def countries():
    """The largest polygon of each."""
    features = json.loads((data_folder() / "natural_earth" / "ne_110m_admin_0_countries.geojson").read_bytes())
    shapes = [feature["geometry"] for feature in features["features"]]
    rings = [[shape["coordinates"]] if shape["type"] == "Polygon" else shape["coordinates"] for shape in shapes]
    return [max((sm.Contour(ring[0]) for ring in country), key=lambda c: abs(c.area)) for country in rings]


def neighbouring_countries():
    """Each two countries that share six or more vertices, and those vertices."""
    lands = countries()
    vertices = [set(map(tuple, land.points.round(6))) for land in lands]
    borders = [(a, b) for b, a in combinations(range(len(lands)), 2) if len(vertices[a] & vertices[b]) >= 6]
    return [(lands[a], lands[b], np.array(sorted(vertices[a] & vertices[b]))) for a, b in borders]


def rigid_transfer(part, whole, landmarks):
    """The baseline of section 8.4: carry landmarks evenly along the best rigid sliding window."""
    ours, theirs = (complex_points(contour.path)[None] for contour in (part.resample(64), whole.resample(1024)))
    best = slide(ours, theirs, share_ladder(0.1, 0.9, 0.02))
    return whole.at(best.firsts.item() + part.locate(landmarks) * (best.lasts - best.firsts).item())


def _jittered(curve, points, jitter, rng):
    return curve.at(np.linspace(0, 1, points)) + rng.normal(0, jitter, (points, 2))
