"""A floor under each headline accuracy, and the proof that it gives way when its mechanism is switched off."""

from itertools import pairwise

import numpy as np
import pytest
from tests.benchmarks import point_cases
from tests.benchmarks.bench_clouds import fish, run
from tests.benchmarks.part_cases import fragment_trial, part_trial

import shapematch as sm
from shapematch.constraints import order
from shapematch.experiments.point_sets import trial
from shapematch.experiments.posing import disguise
from shapematch.matching import fitted
from shapematch.matching.clouds import search as warp_search
from shapematch.matching.clouds.annealing import QUICK
from shapematch.matching.outlines import alignment
from shapematch.matching.parts import task as parts
from shapematch.matching.patterns import plan
from shapematch.matching.patterns import search as pose_search


def mpeg7(step):
    return list(sm.datasets.mpeg7().values())[3::step]


def hands(data):
    rows = np.loadtxt(data / "hands/hands.csv", delimiter=",")
    return [sm.Contour(row.reshape(2, -1).T) for row in rows[20:]]


def landmarks_on_hands(data):
    rng, errors = np.random.default_rng(0), []
    for source, other in pairwise(hands(data)):
        target, moved = disguise(other, rng)
        errors.append(np.hypot(*(sm.match(source, target).transfer(source.points) - moved).T).mean() / target.length)
    return -100 * np.mean(errors)


def unmirrored_copies_of_symmetric_shapes(data):
    t = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    heart = sm.Contour(np.column_stack([16 * np.sin(t) ** 3, 13 * np.cos(t) - 5 * np.cos(2 * t)]))
    return np.mean(
        [not sm.match(a, b).mirrored for a, b in pairwise(sm.perturb.bend(heart, 0.03, k) for k in range(41))]
    )


def filter_over_the_optimum(data):
    matrices = [
        sm.local_matrix(a.resample(50), b.resample(50)) for a, b in zip(mpeg7(40), mpeg7(4)[1::10], strict=True)
    ]
    return np.mean([sm.ParticleFilter(60).solve(L).weight / sm.DynamicProgramming().solve(L).weight for L in matrices])


def parts_placed(data):
    trials = [part_trial(outline, 100_000 + k) for k, outline in enumerate(mpeg7(4))]
    return np.mean([case.is_solved_by(sm.match(case.source, case.target)) for case in trials])


def landmarks_on_parts_of_hands(data):
    errors = []
    for k, (one, other) in enumerate(pairwise(2 * hands(data))):
        rows = (7 * k + np.arange(20)) % 56
        carried = sm.match(sm.Contour(one.points[rows], closed=False), other).transfer(one.points[rows])
        errors.append(np.hypot(*(carried - other.points[rows]).T).mean() / other.length)
    return -100 * np.median(errors)


def fragments_placed(data):
    trials = [fragment_trial(outline, 100_000 + k) for k, outline in enumerate(mpeg7(16))]
    return np.mean([case.is_solved_by(sm.match(case.source, case.target, partial=True)) for case in trials])


def points_right_under_jitter(data):
    trials = [trial(10, 20, 10, seed) for seed in range(300)]
    return np.mean([case.right(sm.match(case.source, case.target).pairs) for case in trials])


def points_right_between_two_views(data):
    rng = np.random.default_rng(0)
    views = [point_cases.two_views(solid, 30, rng) for solid in 3 * point_cases.solids(data)]
    trials = [point_cases.shuffled(*pair, rng) for pair in views]
    return np.mean([case.right(sm.match(case.source, case.target, model="affine").pairs) for case in trials])


def fish_among_outliers(data):
    return np.mean([case.error(m) < 0.001 for case, m in run(fish("outlier", 3, range(50, 70)))])


def only_the_first_base(task, size):
    return plan.plan(task, size)[:1]


#: Each score, in which more is better, with its floor and what switches its mechanism off.
FLOORS = [
    (landmarks_on_hands, -0.16, (alignment, "refine", lambda coarse, mirrored: coarse.along_target)),
    (unmirrored_copies_of_symmetric_shapes, 0.94, (fitted, "OVERLAY_MARGIN", 0)),
    (filter_over_the_optimum, 0.988, (order, "chain_scores", lambda L, closed: np.ones(L.shape))),
    (parts_placed, 0.96, (parts, "USUAL", parts.USUAL._replace(shares=np.array([0.15, 0.3, 0.6])))),
    (landmarks_on_parts_of_hands, -0.22, (fitted, "BENT_BELOW", 0)),
    (fragments_placed, 0.9, (fitted, "STRETCH_WEIGHTS", (1, 0, 0, -1, 0, 0, 0, 0))),
    (points_right_under_jitter, 0.84, (pose_search, "plan", only_the_first_base)),
    (points_right_between_two_views, 0.9, (plan, "PARALLAX_POINTS", 0)),
    (fish_among_outliers, 0.95, (warp_search, "PATIENT", 2 * QUICK[:1])),
]


@pytest.mark.parametrize(("score", "floor", "off"), FLOORS, ids=[row[0].__name__ for row in FLOORS])
def test_the_floor_holds_only_with_its_mechanism(score, floor, off, data, monkeypatch):
    working = score(data)
    monkeypatch.setattr(*off)
    assert working >= floor > score(data)
