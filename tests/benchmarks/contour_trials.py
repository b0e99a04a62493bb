"""Trials of the verdicts on contours. Each knows which pairs are right, and unrelated shapes have none."""

from dataclasses import dataclass

import numpy as np
from tests.benchmarks.part_cases import fragment_trial, part_trial

import shapematch as sm
from shapematch.experiments.posing import disguise
from shapematch.experiments.truth import TOLERANCE
from shapematch.geometry.transforms import procrustes


@dataclass(frozen=True, eq=False)
class Trial:
    source: sm.Contour
    target: sm.Contour
    #: Takes positions on the source to their true places on the target. None if the two are unrelated.
    truth: object = None

    def right(self, m):
        if self.truth is None:
            return np.zeros(len(m.pairs), bool)
        errors = m.target_positions[m.pairs[:, 1]] - self.truth(m.source_positions[m.pairs[:, 0]])
        return np.abs(self.target.shortest_way(errors)) <= TOLERANCE + 1e-9


def vertex_for_vertex(source, target, places):
    """Vertex k of the source belongs at the position `places[k]` on the target."""
    places = np.unwrap(np.append(places, places[:1] if source.closed else []), period=1)
    return Trial(source, target, lambda positions: np.interp(positions, source.knots, places))


def posed(case):
    return Trial(case.source, case.target, lambda at: case.target.locate(case.truth(case.source.at(at))))


def cut(outline, rng, share):
    start = rng.random()
    return outline.part(start, start + share)


def part_of_a_mate(one, other, rng, share):
    """For outlines whose vertices correspond."""
    rows = (rng.integers(len(one)) + np.arange(int(share * len(one)))) % len(one)
    return vertex_for_vertex(sm.Contour(one.points[rows], closed=False), other, other.positions[rows])


def unrelated_parts(outlines, seed):
    """Each on the outline before it: in turn 35% as it is, any share as it is, and jittered at 60 or 25 vertices."""
    rng = np.random.default_rng(seed)
    for k, outline in enumerate(outlines[1:]):
        jittered = part_trial(outline, rng, 25 if k % 8 == 3 else 60).source
        yield Trial(
            (cut(outline, rng, 0.35), jittered, cut(outline, rng, rng.uniform(0.1, 0.7)), jittered)[k % 4], outlines[k]
        )


def true_parts(outlines, seed):
    """In turn jittered at 60 or 25 vertices, and from a bent copy."""
    rng = np.random.default_rng(seed)
    for k, outline in enumerate(outlines):
        if k % 3 < 2:
            yield posed(part_trial(outline, rng, (60, 25)[k % 3], shares=(0.12, 0.6)))
        else:
            even = outline.resample(300)
            yield part_of_a_mate(even, sm.perturb.bend(even, 0.08, rng), rng, rng.uniform(0.2, 0.5))


def unrelated_stretches(outlines, seed):
    """Each with the outline before it: in turn both whole, halves, and jittered fragments."""
    rng = np.random.default_rng(seed)
    for k, (one, other) in enumerate(zip(outlines[1:], outlines, strict=False)):
        fragments = fragment_trial(one, rng).source, fragment_trial(other, rng).target
        yield Trial(*((one, other), (cut(one, rng, 0.5), cut(other, rng, 0.5)), fragments)[k % 3])


def true_stretches(outlines, seed):
    rng = np.random.default_rng(seed)
    for k, outline in enumerate(outlines):
        yield posed(fragment_trial(outline, rng, jitter=(0, 0.001, 0.003)[k % 3], overlap=rng.uniform(0.3, 0.7)))


def grafts(outlines, seed):
    """Each outline and a neighbour, which shares 10% to 40% of it and is closed by most of the outline before it.

    Every fourth pair is cut open, away from what they share.
    """
    rng = np.random.default_rng(seed)
    for k, (outline, other) in enumerate(zip(outlines[1:], outlines, strict=False)):
        start, share = rng.random(), rng.uniform(0.1, 0.4)
        border, rest = outline.part(start, start + share).points, cut(other, rng, 0.7).points
        rest = procrustes(rest[[0, -1]], border[[-1, 0]])(rest)
        neighbour = sm.Contour(np.vstack([border, rest[1:-1]]))
        if k % 4 == 0:
            neighbour, outline = neighbour.part(0.9, 1.7), outline.part(start + 0.9, start + 1.6)
        neighbour = sm.perturb.noise(neighbour.resample(300), 0.005 * (k % 3), rng) if k % 3 else neighbour
        short, long = sorted([neighbour, outline], key=lambda contour: contour.length)
        yield Trial(short, long, lambda at, short=short, long=long: long.locate(short.at(at)))


def whole_mates(one, other, rng):
    """For outlines whose vertices correspond."""
    target, moved = disguise(other, rng)
    return vertex_for_vertex(one, target, target.locate(moved))


def damaged_wholes(outlines, seed):
    """Each against a copy that is bent, jittered and cut, by random amounts."""
    rng = np.random.default_rng(seed)
    for outline in outlines:
        even, (bend, noise, hidden) = outline.resample(300), rng.random(3) ** 2 * (0.35, 0.06, 0.3)
        spoilt = sm.perturb.noise(
            sm.perturb.bend(sm.perturb.occlude(even, hidden, rng.random()), bend, rng), noise, rng
        )
        yield whole_mates(even, spoilt, rng)
