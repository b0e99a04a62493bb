"""`match` on unordered clouds."""

import pickle
import tracemalloc

import numpy as np
import pytest
from tests.benchmarks import point_families as families
from tests.benchmarks.bench_clouds import known_rows
from tests.benchmarks.bench_point_verdicts import CLOUDS, copies, strangers, strongly_bent

import shapematch as sm
from shapematch.experiments.clouds import bent_copy, pattern_in_clutter, rivals, shared_component, shell
from shapematch.experiments.posing import random_pose
from shapematch.matching.clouds.em import converge
from shapematch.matching.clouds.problem import Cloud, Problem
from shapematch.matching.clouds.slips import unslipped
from shapematch.matching.clouds.starts import likeliest_pose
from shapematch.matching.settings import Settings

FILTER = sm.ParticleFilter(particles=10)
GLYPH = sm.datasets.character("mother", 90)
SEARCHES = pytest.mark.parametrize("method", [None, FILTER], ids=["default", "filter"])
METHODS = pytest.mark.parametrize("method", [None, FILTER, sm.Hungarian()], ids=["default", "filter", "hungarian"])


def match(source, target, method=None, **options):
    return sm.match(source, target, method, "deformable", **options)


@SEARCHES
@pytest.mark.parametrize(("hidden", "outliers"), [(0, 0), (0, 1), (0.3, 0)])
@pytest.mark.parametrize("cloud", [GLYPH, shell(200)], ids=["2D", "3D"])
def test_a_bent_copy_is_found_in_any_pose(cloud, hidden, outliers, method):
    case = bent_copy(cloud, 0.12, hidden, seed=1).damaged(0, outliers).posed(2)
    m = match(case.source, case.target, method)
    assert m.found and case.error(m) < 0.003
    assert case.right(m.pairs, 1e-9).sum() >= 0.97 * case.shared.sum()
    assert len(set(m.pairs[:, 0])) == len(set(m.pairs[:, 1])) == len(m.pairs)


@METHODS
def test_a_copy_is_at_distance_zero_and_survives_pickling(method):
    copy = sm.perturb.mirror(sm.perturb.scale(GLYPH, 3))
    m = pickle.loads(pickle.dumps(match(GLYPH, copy, method)))
    assert m.distance < 1e-9 and m.mirrored and (m.pairs[:, 0] == m.pairs[:, 1]).all()
    assert np.allclose(m.transfer(GLYPH.points), copy.points, atol=0.01)


@METHODS
def test_units_pose_and_row_order_change_nothing(method):
    case, rng = bent_copy(sm.perturb.noise(GLYPH, 0.01), 0.1, 0.1).damaged(0.01), np.random.default_rng(5)
    first = match(case.source, case.target, method)
    ours, theirs = rng.permutation(len(case.source)), rng.permutation(len(case.target))
    turned = sm.perturb.rotate(case.target, 77).points
    second = match(1e-4 * case.source.points[ours] + 3, 1e-4 * turned[theirs], method)
    assert {(ours[i], theirs[j]) for i, j in second.pairs} == set(map(tuple, first.pairs))
    assert second.distance == pytest.approx(first.distance, rel=1e-4)


def test_either_side_may_be_the_larger():
    case = bent_copy(GLYPH, 0.1).damaged(0, 1).posed()
    m = match(case.target, case.source)
    assert case.right(m.pairs[:, ::-1], 1e-9).sum() == len(GLYPH)
    assert np.abs(m.transform(case.truth) - GLYPH.points).mean() < 0.2


def test_a_symmetric_cloud_keeps_left_and_right():
    half = np.random.default_rng(0).uniform(0.05, 1, (25, 2))
    cloud = sm.Points(np.vstack([half, half * [-1, 1]]))
    m = match(cloud, sm.perturb.noise(cloud, 0.003))
    assert not m.mirrored and (m.pairs[:, 0] == m.pairs[:, 1]).all()
    assert m.confidence.max() < 0.9


@METHODS
def test_reflection_can_be_ruled_out(method):
    assert not match(GLYPH, sm.perturb.mirror(GLYPH), method, reflection=False).mirrored


@SEARCHES
def test_separate_samples_share_a_component(method):
    cases = [shared_component("mother", "code", seed=seed).posed(seed) for seed in range(5)]
    matches = [match(case.source, case.target, method, partial=True) for case in cases]
    assert np.median([case.error(m) for case, m in zip(cases, matches, strict=True)]) < 0.03
    assert (
        np.median([case.right(m.pairs).sum() / case.shared.sum() for case, m in zip(cases, matches, strict=True)])
        > 0.55
    )
    assert max(m.confidence.max() for m in matches) < 0.9, "no point has a copy of its own"


@METHODS
def test_pins_are_held_and_forbidden_pairs_are_not(method):
    target = bent_copy(GLYPH, 0.05, 0.1).target
    free = match(GLYPH, target, method).pairs.tolist()
    pin, forbid = (free[0][0], free[40][1]), tuple(free[7])
    pairs = set(map(tuple, match(GLYPH, target, method, pin=[pin], forbid=[forbid]).pairs.tolist()))
    assert pin in pairs and forbid not in pairs
    assert len(pairs & set(map(tuple, free))) > 0.8 * len(free)


@SEARCHES
def test_a_pin_chooses_among_symmetric_twins(method):
    half = np.random.default_rng(1).uniform(0.05, 1, (20, 2))
    cloud = np.vstack([half, -half])
    m = match(cloud, cloud, method, pin=[(0, 20)])
    assert (m.pairs[:, 1] == (m.pairs[:, 0] + 20) % 40).all()


@pytest.mark.parametrize("method", [FILTER, sm.Hungarian()], ids=["filter", "hungarian"])
@pytest.mark.parametrize("model", ["rigid", "similarity", "affine"])
def test_stricter_models_return_their_own_transform(model, method):
    pose = random_pose(np.random.default_rng(3), scale=1 if model == "rigid" else 2.5)
    m = sm.match(GLYPH, pose(GLYPH.points), method, model)
    assert m.found and np.allclose(m.transform.matrix, pose.matrix, atol=1e-3)


def test_own_constraints_and_features_see_the_callers_rows():
    def shifted(pairs, L):
        return np.roll(np.eye(len(L)), 1, axis=1)

    cloud = GLYPH.points[:15]
    m = sm.match(cloud, cloud, constraint=shifted)
    assert m.pairs.tolist() == [[i, (i + 1) % 15] for i in range(15)] and not m.found
    labelled = sm.ParticleFilter(10, features=lambda shape: np.arange(len(shape)))
    assert (np.diff(match(GLYPH, sm.perturb.bend(GLYPH, 0.1), labelled).pairs) == 0).all()


def test_unrelated_clouds_are_not_found():
    rng = np.random.default_rng(6)
    for other in (rng.random((60, 2)), rng.random((12, 2)), sm.datasets.shape("fish").resample(80).points):
        m = match(GLYPH, other)
        assert m.found is False and "Try" in m.reason and len(m.pairs) and m.confidence.max() < 0.5


@pytest.mark.parametrize("family", [families.clusters, families.sphere, families.blob, families.cog])
def test_unrelated_clouds_with_structure_are_not_found_but_copies_are(family):
    rng = np.random.default_rng(0)
    assert not any(m.found for m, _ in strangers([family], CLOUDS, [100], rng))
    true = list(copies([family], CLOUDS[:1], [40] * 3, [0.001], rng))
    assert any(m.found for m, _ in true) and all(m.found == (right.mean() > 0.9) for m, right in true)


@pytest.mark.parametrize("name", sm.datasets.CHARACTERS)
def test_separate_samples_are_found_though_no_pair_is_sure(name):
    m = match(*(sm.datasets.character(name, 150, seed) for seed in (0, 1)))
    assert m.found and m.confidence.mean() < 0.4


def test_partial_costs_little_when_one_side_has_all_the_extra_points():
    cases = [strongly_bent(sm.datasets.character(name, 105), k) for k, name in enumerate(sm.datasets.CHARACTERS)]
    matches = [match(case.source, case.target, partial=True) for case in cases]
    assert sum(case.error(m) > 0.05 for case, m in zip(cases, matches, strict=True)) <= 1
    assert all(m.settings.partial for m in matches)


def test_confident_pairs_are_right():
    sure = []
    for seed, noise in enumerate([0.002, 0.005, 0.01, 0.02]):
        case = bent_copy(GLYPH, 0.1, seed=seed).damaged(noise, 0.5, seed)
        m = match(case.source, case.target)
        sure += (np.diff(m.pairs[m.confidence >= 0.9]) == 0).ravel().tolist()
    assert len(sure) > 100 and np.mean(sure) >= 0.9


def test_a_stray_point_does_not_set_the_scale():
    m = match(np.vstack([GLYPH.points, [(1e6, 0)]]), GLYPH)
    assert m.pairs.tolist() == [[i, i] for i in range(len(GLYPH))]


def test_two_thousand_points_need_little_memory():
    case = bent_copy(shell(2000), 0.1).posed()
    tracemalloc.start()
    m = match(case.source, case.target)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert case.error(m) < 0.003 and peak < 100e6


@METHODS
@pytest.mark.parametrize(
    "points",
    [np.eye(3)[:, :2], np.c_[:12, :12], np.repeat(GLYPH.points[:9], 3, axis=0), np.eye(6)],
    ids=["triangle", "line", "repeats", "6D"],
)
def test_degenerate_clouds_give_an_answer(points, method):
    m = match(points, points, method)
    assert len(m.pairs) and np.isfinite([m.distance, *m.confidence, *m.transform(points).ravel()]).all()


def test_bad_input_is_explained():
    with pytest.raises(ValueError, match="3 distinct points"):
        match(np.tile(np.eye(2), (5, 1)), GLYPH)
    with pytest.raises(ValueError, match="Thin it out"):
        match(np.random.default_rng(0).random((50_001, 2)), GLYPH)
    with pytest.raises(ValueError, match="out of range"):
        match(GLYPH, GLYPH, pin=[(0, 90)])


def test_bending_favours_the_filter_over_the_rigid_methods():
    cases = [pattern_in_clutter(0.1, others=20, seed=seed) for seed in range(3)]
    tree, relaxation, filtered = np.sum([[c.right(m.pairs, 1e-9).sum() for m in rivals(c).values()] for c in cases], 0)
    assert filtered > max(tree, relaxation)


@pytest.mark.parametrize(("kind", "level"), [("def", 3), ("outlier", 3), ("occlusion", 4)])
def test_the_fish(data, kind, level):
    arrays = np.load(data / "fish" / f"fish_{kind}.npz")
    cases = [known_rows(arrays[f"model_{level}"][k], arrays[f"target_{level}"][k]).posed(k) for k in range(4)]
    assert np.mean([case.error(match(case.source, case.target)) for case in cases]) < 0.003


def test_unrelated_spirals_are_not_found_though_one_bends_onto_the_other():
    assert not any(
        m.found for m, _ in strangers([families.spiral] * 4, CLOUDS[:1], (50, 120), np.random.default_rng(1))
    )


def test_a_noisy_copy_is_rated_by_its_share_of_right_pairs():
    cases = [bent_copy(GLYPH, 0.1, seed=seed).damaged(0.02, seed=seed) for seed in range(4)]
    matches = [match(case.source, case.target) for case in cases]
    rated = np.concatenate([m.confidence for m in matches])
    right = np.concatenate([m.pairs[:, 0] == m.pairs[:, 1] for m in matches])
    assert 0.3 < right.mean() < 0.9 and abs(rated.mean() - right.mean()) < 0.1


def test_the_filter_finds_the_fish_in_clutter(data):
    arrays = np.load(data / "fish" / "fish_outlier.npz")
    cases = [known_rows(arrays["model_3"][k], arrays["target_3"][k]).posed(k) for k in range(16, 32)]
    assert np.mean([case.error(match(case.source, case.target, FILTER)) for case in cases]) < 0.05


@pytest.mark.parametrize("count", [600, 1500])
@pytest.mark.parametrize("name", ["camel", "apple", "fish", "cat"])
def test_points_in_a_row_do_not_slip_onto_their_neighbours_partners(name, count):
    case = bent_copy(sm.Points(sm.datasets.shape(name).resample(count).points), 0.1, seed=count).posed(1)
    assert case.right(match(case.source, case.target).pairs, 1e-9).sum() == count


def test_a_row_that_has_slipped_is_put_back():
    row = np.column_stack([np.linspace(0, 10, 200), np.sin(np.linspace(0, 3, 200))])
    problem = Problem(Cloud(sm.Points(row)), Cloud(sm.Points(row)), Settings("deformable"))
    off_by_one = problem.places([(k, k + 1) for k in range(199)])
    slipped = converge(problem, converge(problem, likeliest_pose(problem, off_by_one), off_by_one).warp)
    own = [(k, k) for k in range(200)]
    assert slipped.chance_of(own).max() < 0.01 and unslipped(slipped).chance_of(own).min() > 0.99
