"""Neighbourhood consistency, the shape context of clouds, and clouds from pictures."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import shapematch as sm
from shapematch.constraints import Neighbourhood, OneToOne
from shapematch.constraints.population import Population
from shapematch.experiments.clouds import SHARING, shared_component, shell
from shapematch.experiments.posing import random_pose
from shapematch.features.cloud_context import CloudContext
from shapematch.io.images.skeletons import skeleton_points


def test_the_update_has_the_properties_of_figure_31():
    row = np.array([(0, 0), (1, 0), (2, 0), (3, 0), (20, 0), (30, 0)])
    GC = Neighbourhood(row, row, radius=0.4, tolerance=0.05)([(0, 0)], np.ones((6, 6)))
    assert not GC[0].any() and not GC[:, 0].any(), "one to one"
    assert (GC.diagonal()[1:] == 1).all(), "equal distances"
    assert GC[4, 5] == GC[5, 4] == 1, "both far from the pair, so nothing can be inferred"
    assert GC[1, 5] == GC[5, 1] == 0, "one near and one far"
    assert 0 < GC[2, 1] < GC[3, 2] < 1, "the same difference matters less further out"
    assert GC[3, 1] < GC[2, 1], "a larger difference matters more"


def test_the_update_ignores_pose_units_and_the_order_of_pairs():
    rng = np.random.default_rng(0)
    ours, theirs, L = rng.random((12, 3)), rng.random((15, 3)), np.ones((12, 15))
    pairs = np.array([(0, 3), (5, 1), (7, 7)])
    GC = Neighbourhood(ours, theirs)(pairs, L)
    assert 0 < np.count_nonzero(GC) < np.count_nonzero(OneToOne()(pairs, L))
    assert np.allclose(Neighbourhood(ours, random_pose(rng, 3, 1e3)(theirs))(pairs[::-1], L), GC)


def test_a_plain_draw_is_in_proportion_to_W():
    rng = np.random.default_rng(1)
    L, pins = rng.random((6, 7)), np.array([(0, 0), (1, 1)])
    points = rng.random((7, 2))
    rule = Neighbourhood(points[:6], points, tolerance=0.2)
    population = Population.start(20_000, 6, pins, L)
    rule.sampler(L, np.ones(L.shape, bool), guided=False).extend(population, 1, rng)
    shares = np.zeros(L.shape)
    np.add.at(shares, tuple(population.pairs[:, 2].T), 1 / 20_000)
    W = L * rule(pins, L)
    assert np.abs(shares - W / W.sum()).max() < 0.01
    assert not shares[W == 0].any()


@pytest.mark.parametrize("guided", [False, True])
def test_the_sampler_follows_the_matrix_until_nothing_is_left(guided):
    rng = np.random.default_rng(2)
    L, rule = rng.random((20, 25)), Neighbourhood(rng.random((20, 2)), rng.random((25, 2)))
    population = Population.start(4, 20, np.empty((0, 2), int), L)
    rule.sampler(L, np.ones(L.shape, bool), guided).extend(population, 20, rng)
    assert population.complete.all()
    for p in range(4):
        pairs = population[p]
        gains = [(L * rule(pairs[:k], L))[i, j] for k, (i, j) in enumerate(pairs)]
        assert min(gains) > 0 and np.allclose(population.gains[p, : len(pairs)], gains)
        assert not rule(pairs, L).any()


def test_the_filter_beats_hungarian_on_a_shared_component():
    filtered, assigned = [], []
    for names in SHARING:
        for seed in range(2):
            case = shared_component(*names, seed=seed)
            L = sm.local_matrix(case.source, case.target, CloudContext())
            rule = Neighbourhood(case.source, case.target)
            for shares, pairs in (
                (filtered, sm.ParticleFilter(10).solve(L, rule).pairs),
                (assigned, sm.Hungarian().solve(L).pairs),
            ):
                shares.append(case.right(pairs[case.shared[pairs[:, 0]]]).mean())
    assert np.median(filtered) > 0.8 and np.median(assigned) < 0.6


def test_bad_settings_are_explained():
    points = np.random.default_rng(0).random((5, 2))
    with pytest.raises(ValueError, match="radius must be above 0"):
        Neighbourhood(points, points, radius=0)
    with pytest.raises(ValueError, match="distinct points"):
        Neighbourhood(points, np.zeros((5, 2)))
    with pytest.raises(ValueError, match="same two clouds"):
        sm.ParticleFilter().solve(np.ones((5, 9)), Neighbourhood(points, points))


@pytest.mark.parametrize("cloud", [sm.datasets.character("code"), shell(200)], ids=["2D", "3D"])
def test_contexts_recognise_a_point_in_any_pose(cloud):
    rng = np.random.default_rng(3)
    order = rng.permutation(len(cloud))
    for _ in range(3):
        copy = sm.Points(random_pose(rng, cloud.points.shape[1], 7.0)(cloud.points[order]))
        best = sm.Hungarian().solve(sm.local_matrix(copy, cloud, CloudContext())).pairs
        assert np.mean(best[:, 1] == order) > 0.95


def test_contexts_tell_a_mirror_image_only_when_asked():
    cloud = sm.datasets.character("code")
    for reflection in (True, False):
        feature = CloudContext(reflection=reflection)
        misfit = feature.misfit(feature(cloud), feature(sm.perturb.mirror(cloud))).diagonal()
        assert (np.median(misfit) < 1e-6) == reflection


def test_contexts_see_nothing_beyond_their_radius():
    cloud = np.random.default_rng(4).random((40, 2))
    left, right = (sm.Points(np.vstack([cloud - cloud.mean(axis=0), [(x, 0)]])) for x in (-3, 3))
    assert np.allclose(CloudContext()(left)[:40], CloudContext()(right)[:40])


@pytest.mark.parametrize("ink", [0, 255])
def test_skeleton_points_lie_along_the_middle_of_the_stroke(ink):
    rows, columns = np.mgrid[:160, :200]
    ring = np.abs(np.hypot(columns - 110, rows - 80) - 60) < 6
    cloud = skeleton_points(np.where(ring, ink, 255 - ink).astype(np.uint8))
    assert len(np.unique(cloud.points, axis=0)) == 200 and cloud.y_down
    assert np.abs(cdist(cloud.points, [(110, 80)]) - 60).max() < 2


def test_the_truth_of_a_shared_component_lies_on_the_other_character():
    for names in SHARING:
        case = shared_component(*names, count=2000)
        assert 0.3 < case.shared.mean() < 0.7
        assert np.quantile(cdist(case.truth[case.shared], case.target.points).min(axis=1), 0.95) < 3
    with pytest.raises(ValueError, match="Choose from good"):
        sm.datasets.character("bad")
