"""The default match of Points: poses, the verdict, confidence and degenerate input."""

import pickle
from itertools import product

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from tests.benchmarks import point_families as families
from tests.benchmarks.bench_point_verdicts import PATTERNS, copies, outcome, specimens, strangers

import shapematch as sm
from shapematch.experiments.clouds import shell
from shapematch.experiments.point_sets import photograph, trial
from shapematch.experiments.posing import random_pose
from shapematch.geometry.kdtree import build_tree, nearest
from shapematch.matching import beliefs
from shapematch.matching.patterns import refinement
from shapematch.matching.patterns import task as patterns
from shapematch.matching.patterns.pairing import assign

MODELS = ("rigid", "similarity", "affine")
METHODS = (None, sm.JunctionTree(), sm.Relaxation())
LATTICE = np.indices((7, 7)).reshape(2, -1).T.astype(float)


@pytest.mark.parametrize(("count", "dimensions"), [(1, 2), (9, 2), (500, 2), (300, 4)])
def test_the_tree_finds_the_nearest_points(count, dimensions):
    rng = np.random.default_rng(count)
    points, queries = rng.integers(0, 12, (count, dimensions)), rng.uniform(-3, 15, (40, dimensions))
    squares = nearest(build_tree(points), queries, 3)[1]
    assert np.allclose(squares[:, :count], np.sort(cdist(queries, points, "sqeuclidean"))[:, :3])


def test_a_tree_that_is_built_and_asked_in_many_slices_agrees_with_scipy():
    points = np.random.default_rng(0).random((200_000, 2))
    tree = build_tree(points)
    assert np.array_equal(tree.rows[nearest(tree, points[:50_000], 3)[0]], KDTree(points).query(points[:50_000], 3)[1])


@pytest.mark.parametrize("seed", range(10))
def test_sparse_assignment_agrees_with_scipy(seed):
    rng = np.random.default_rng(seed)
    options = np.array([rng.choice(18, 4, replace=False) for _ in range(20)])
    costs, gate = rng.uniform(size=(20, 4)), rng.uniform(0.3, 2)
    partners = assign(options, costs, gate, np.full(20, -1), np.arange(20), 18)[0]
    dense = np.hstack([np.full((20, 18), 99.0), np.where(np.eye(20), gate, 99.0)])
    np.put_along_axis(dense, options, costs, axis=1)
    taken = np.where(partners < 0, 18 + np.arange(20), partners)
    assert len(set(taken)) == 20
    assert dense[np.arange(20), taken].sum() == pytest.approx(dense[linear_sum_assignment(dense)].sum())


@pytest.mark.parametrize(("model", "dimensions"), [*product(MODELS, (2, 3)), ("rigid", 5), ("similarity", 4)])
def test_a_copy_is_found_from_either_side(model, dimensions):
    case = trial(12, 18, 0, seed=dimensions, dimensions=dimensions)
    source = case.source * {"rigid": 1, "similarity": 0.03, "affine": np.arange(1, dimensions + 1) ** 2}[model]
    m, back = sm.match(source, case.target, model=model), sm.match(case.target, source, model=model)
    assert m.found and case.right(m.pairs) == case.right(back.pairs[:, ::-1]) == 1
    assert m.mirrored == back.mirrored == case.pose.mirrored
    assert m.distance < 1e-7 and m.confidence.min() > 0.99
    assert np.allclose(m.transfer(source), case.target[case.truth])
    assert np.allclose(back.transfer(case.target[case.truth]), source)


@pytest.mark.parametrize(("method", "unit"), list(product(METHODS, (1e-9, 1e7))))
def test_units_pose_and_row_order_change_nothing(method, unit):
    case, rng = trial(10, 30, 2, seed=5), np.random.default_rng(0)
    i, j = rng.permutation(10), rng.permutation(30)
    m = sm.match(case.source, case.target, method)
    other = sm.match(unit * random_pose(rng)(case.source[i]), unit * random_pose(rng)(case.target[j]), method)
    assert np.array_equal(j[other.pairs[:, 1]], m.pairs[i, 1]) and other.found == m.found
    assert other.distance == pytest.approx(m.distance)
    assert np.allclose(pickle.loads(pickle.dumps(other)).confidence, m.confidence[i], atol=0.02)


def test_accuracy_and_confidence_on_the_papers_protocol():
    for S, jitter, least in ((50, 2, 0.97), (20, 10, 0.8)):
        cases = [trial(10, S, jitter, seed) for seed in range(100)]
        matches = [sm.match(case.source, case.target) for case in cases]
        right = np.array([case.marks(m.pairs) for case, m in zip(cases, matches, strict=True)])
        assert right.mean() > least
        assert right[np.array([m.confidence for m in matches]) >= 0.9].mean() >= 0.9
        assert all(len(set(m.pairs[:, 1])) == 10 for m in matches)
        assert jitter > 2 or sum(m.found for m in matches) >= 97


@pytest.mark.parametrize("kind", ["uniform", "clustered", "on a line", "tiny", "huge"])
@pytest.mark.parametrize("arguments", [{}, {"partial": True}, {"model": "similarity"}, {"method": METHODS[1]}])
def test_unrelated_sets_are_not_found(kind, arguments):
    rng = np.random.default_rng(1)
    for _ in range(6):
        points = rng.uniform(size=(42, 2)) * (1, kind != "on a line")
        points = points**4 if kind == "clustered" else points
        m = sm.match(points[:12] * {"tiny": 1e-3, "huge": 1e3}.get(kind, 1), points[12:], **arguments)
        assert not m.found and "NOT FOUND" in repr(m) and "Try" in m.reason


@pytest.mark.parametrize("family", [families.ring, families.doubles, families.lattice, families.triples, families.cog])
def test_unrelated_sets_with_structure_are_not_found_but_copies_are(family):
    rng = np.random.default_rng(0)
    for m, _ in strangers([family], PATTERNS, [36], rng):
        assert not m.found and m.confidence.max() <= 0.9
    for m, _ in copies([family], PATTERNS[:4], [36], [0.001], rng):
        assert m.found and "once in" not in m.reason


def test_unrelated_lattices_are_not_found_though_the_search_stops_at_one_fit():
    group = [families.lattice, families.honeycomb] * 6
    assert not any(m.found for m, _ in strangers(group, PATTERNS[:2], (16, 36), np.random.default_rng(1)))


@pytest.mark.parametrize("model", MODELS)
def test_work_in_slices_gives_the_same_match(monkeypatch, model):
    case = trial(30, 40, 2, seed=3)
    whole = sm.match(case.source, case.target, model=model)
    rated = whole.confidence
    monkeypatch.setattr(refinement, "LARGE", 0)
    monkeypatch.setattr(beliefs, "LARGE", 0)
    sliced = sm.match(case.source, case.target, model=model)
    assert np.array_equal(whole.pairs, sliced.pairs) and np.allclose(rated, sliced.confidence)


def test_one_wing_is_found_on_another(data):
    cases = specimens(families.wings(), 40, np.random.default_rng(0))
    wings = [outcome(case, model="similarity") for case in cases]
    assert np.mean([m.found for m, right in wings if right.all()]) >= 0.9
    assert "Contour" not in sm.match(families.wings()[0], 9 * families.wings()[1]).reason


def test_a_few_copies_in_the_field_do_not_hide_each_other():
    rng = np.random.default_rng(0)
    motif = rng.uniform(size=(12, 2))
    field = np.vstack([motif @ random_pose(rng).matrix + 4 * k for k in range(4)])
    m = sm.match(motif, field + rng.normal(0, 0.003, field.shape))
    assert m.found and m.confidence.mean() < 0.9


def test_separate_samples_of_a_surface_are_sent_to_the_deformable_model():
    one, other = (points[np.argsort(points[:, 2])] for points in (shell(150, seed).points for seed in (0, 1)))
    m = sm.match(one, other)
    assert not m.found and 'model="deformable"' in m.reason and "Contour" not in m.reason


def test_a_failed_match_of_large_sets_still_pairs_one_to_one():
    points = np.random.default_rng(0).uniform(size=(700, 2))
    m = sm.match(points, 25.4 * points)
    assert not m.found and "similarity" in m.reason and sorted(m.pairs[:, 1]) == list(range(700))


def test_partial_leaves_missing_and_spurious_points_unpaired():
    rng = np.random.default_rng(2)
    points = rng.uniform(size=(400, 2))
    left, right = np.flatnonzero(points[:, 0] < 0.65), np.flatnonzero(points[:, 0] > 0.35)
    m = sm.match(random_pose(rng)(points[left]), points[right] + rng.normal(0, 5e-4, (len(right), 2)), partial=True)
    same = left[m.pairs[:, 0]] == right[m.pairs[:, 1]]
    assert m.found and same.mean() > 0.97 and same.sum() > 0.97 * len(np.intersect1d(left, right))


def test_stars_at_an_unknown_scale():
    sky = trial(S=1000, jitter=0).target
    case = photograph(sky, np.argsort(np.linalg.norm(sky - 99, axis=1))[:25], spurious=5)
    m = sm.match(case.source, sky, model="similarity", partial=True)
    assert m.found and len(m.pairs) == 25 and case.right(m.pairs) == 1
    assert m.transform.scale == pytest.approx(case.pose.scale, rel=0.01)
    whole = sm.match(case.source, sky, model="similarity")
    assert len(whole.pairs) == 30 and "partial=True" in whole.reason and whole.confidence[25:].max() < 0.1


@pytest.mark.parametrize(("T", "S"), [(20, 20_000), (3000, 3000)])
def test_large_sets(T, S):
    rng = np.random.default_rng(3)
    field = rng.uniform(0, np.sqrt(S), (S, 2))
    rows = np.argsort(np.linalg.norm(field - 30, axis=1))[:T]
    m = sm.match(random_pose(rng)(field[rows]), field + rng.normal(0, 0.01, field.shape))
    assert m.found and np.mean(m.pairs[:, 1] == rows) > 0.99


@pytest.mark.parametrize("seed", [4, 5, 6])
def test_affine_bears_depth_and_perspective(seed):
    rng = np.random.default_rng(seed)
    x, y = rng.uniform(-1, 1, (2, 30))
    z = 0.8 * np.cos(2 * x) * np.cos(y)
    turned = np.column_stack([0.9 * x + 0.44 * z, y]) / (1 - (0.9 * z - 0.44 * x) / 6)[:, None]
    m = sm.match(random_pose(rng)(np.column_stack([x, y]) / (1 - z / 6)[:, None]), turned, model="affine")
    assert m.found and np.array_equal(*m.pairs.T)


def test_the_house_across_90_frames(data):
    frames = np.loadtxt(data / "cmu_house/house.csv", delimiter=",", skiprows=1)[:, 2:].reshape(111, 30, 2)
    m = sm.match(frames[3], frames[93, ::-1], model="affine")
    assert m.found and np.all(m.pairs.sum(axis=1) == 29)


@pytest.mark.parametrize("model", MODELS)
def test_reflection_can_be_forbidden(model):
    points = trial(S=14).target
    assert sm.match(points, points * (-1, 1), model=model).mirrored
    m = sm.match(points, points * (-1, 1), model=model, reflection=False)
    assert not (m.mirrored or m.transform.mirrored or m.found) and "reflection=True" in m.reason


@pytest.mark.parametrize(("method", "jitter"), [(None, 0), (None, 0.3), (METHODS[1], 0)])
def test_a_symmetric_pattern_stays_unmirrored_and_unsure(method, jitter):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        half = rng.uniform(10, 100, (6, 2))
        both = np.vstack([half, half * (-1, 1)])
        m = sm.match(*(both + jitter * rng.normal(size=(2, 12, 2))), method)
        assert m.found and not m.mirrored and np.array_equal(*m.pairs.T)
        assert m.confidence.max() < 0.9


def test_close_neighbours_lower_the_confidence():
    case = trial(10, 20, 1, seed=3)
    m = sm.match(case.source, np.vstack([case.target, case.target[case.truth[0]] + 0.05]))
    assert m.confidence[0] < 0.6 and np.median(m.confidence) > 0.95


@pytest.mark.parametrize("method", METHODS)
def test_pins_and_forbidden_pairs_hold(method):
    case = trial(8, 20, 1, seed=1)
    stranger = int(np.setdiff1d(np.arange(20), case.truth)[0])
    for pin in ([], [(0, case.truth[0])], [(0, stranger)], [(0, stranger), (5, case.truth[4])]):
        forbid = [(1, case.truth[1])]
        pairs = set(map(tuple, sm.match(case.source, case.target, method, pin=pin, forbid=forbid).pairs))
        back = sm.match(case.target, case.source, method, pin=np.flip(pin), forbid=np.flip(forbid))
        for held in (pairs, set(map(tuple, back.pairs[:, ::-1]))):
            assert len(held) == 8 and held >= set(pin) and not held & set(forbid)


def test_a_pin_settles_a_symmetry():
    m = sm.match(LATTICE, LATTICE, pin=[(1, 47)])
    assert np.all(m.pairs.sum(axis=1) == 48) and m.confidence.min() > 0.9


def test_stated_noise_decides_what_counts_as_close():
    case = trial(10, 50, 2, seed=1)
    assert sm.match(case.source, case.target, noise=2).found
    assert not sm.match(case.source, case.target, noise=0.01).found
    assert sm.match(case.target[:9], case.target, noise=1e-200).found


@pytest.mark.parametrize("arguments", [*({"model": model} for model in MODELS), {"method": METHODS[1]}])
def test_degenerate_sets(arguments):
    field = trial(S=25).target
    line = np.outer([0, 1, 3, 7, 12, 20, 31], [3.0, 4.0])
    for source, target in (
        (line[:, ::-1], np.vstack([line, field])),
        (line, line + 9),
        (np.vstack([field[:8], field[:2]]), np.vstack([field, field[:2]])),
        (field[:9] + 5e6, field[:, ::-1] + 5e6),
        (LATTICE[LATTICE.max(axis=1) < 3], LATTICE),
        (np.column_stack([field[:9], np.zeros(9)]), np.column_stack([np.ones(25), field])),
        (field[:3], field),
        (field[:2], field[:2]),
    ):
        m = sm.match(source, target, **arguments)
        assert len(m.pairs) == len(source) and m.distance < 1e-6
        assert m.found or (len(source) <= 3 and "Too few" in m.reason)
    with pytest.raises(ValueError, match="source coincide"):
        sm.match(np.ones((4, 2)), field, **arguments)


def test_heavy_repetition_is_named():
    field = np.repeat(trial().target, 10, axis=0)
    assert "repeated points" in sm.match(field[:50], field).reason


def test_a_patch_of_a_grid_fits_in_many_places():
    m = sm.match(LATTICE[LATTICE.max(axis=1) < 3], LATTICE)
    assert not m.mirrored and m.confidence.max() < 0.5
    assert m.alternatives and all(other.distance < 1e-9 for other in m.alternatives)


@pytest.mark.parametrize("model", MODELS[:2])
def test_the_gaps_in_a_lattice_fix_its_pose(model):
    rng = np.random.default_rng(0)
    spots = rng.permutation(np.indices((24, 24)).reshape(2, -1).T)[:520]
    m = sm.match(random_pose(rng)(spots), spots + rng.normal(0, 0.02, spots.shape), model=model)
    assert np.array_equal(*m.pairs.T) and m.confidence.min() > 0.9
    overlap = sm.match(spots[spots[:, 0] < 15], spots[spots[:, 0] > 8], model=model, partial=True)
    assert overlap.confidence.max() < 0.9


def test_the_search_stops_at_its_budget(monkeypatch):
    monkeypatch.setattr(patterns, "BUDGET", 0)
    m = sm.match(trial(30, 300, seed=1).source, trial(30, 300, seed=2).target, model="affine")
    assert m.proved is False and not m.found and "budget" in m.reason


def test_outlines_passed_as_points_are_pointed_out():
    one, other = (sm.datasets.shape(kind).resample(40).points for kind in sm.datasets.CLASSES[:2])
    assert "Contour" in sm.match(one, other).reason
