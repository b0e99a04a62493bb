import pickle

import numpy as np
import pytest
from scipy.optimize import minimize
from tests.benchmarks.part_cases import fragment_trial, part_trial, rigid_transfer

import shapematch as sm
from shapematch.constraints import Order, Window
from shapematch.experiments.parts import broken
from shapematch.experiments.posing import random_pose
from shapematch.geometry.coordinates import complex_points
from shapematch.geometry.transforms import procrustes
from shapematch.matching.parts.registration import Path, register
from shapematch.matching.parts.sliding import slide

METHODS = [None, sm.ParticleFilter(), sm.DynamicProgramming()]
KINDS = sm.datasets.CLASSES
HAND = sm.datasets.shape("hand", 2)
TURN = np.linspace(0, 2 * np.pi, 400, endpoint=False)


def posed(contour, seed, mirrored=False, backwards=False):
    pose = random_pose(np.random.default_rng(seed), 2, 1.7, 5)
    points = pose(contour.points * (1, -1 if pose.mirrored != mirrored else 1))
    return contour.with_points(points[::-1] if backwards else points)


def polar(radii):
    return sm.Contour(np.column_stack([radii * np.cos(TURN), radii * np.sin(TURN)]))


def curve(xy):
    return sm.Contour(xy, closed=False)


@pytest.mark.parametrize("closed", [True, False])
def test_sliding_agrees_with_procrustes_on_every_window(closed):
    rng = np.random.default_rng(0)
    whole, part = rng.normal(size=(20, 2)).cumsum(axis=0), rng.normal(size=(6, 2)).cumsum(axis=0)
    path = np.vstack([whole, whole[:1] if closed else [(0, 0)]])
    windows = [path[np.arange(i, i + 6) % (20 if closed else 21)] for i in range(20 if closed else 16)]
    gaps = [((procrustes(w, part)(w) - part) ** 2).sum() for window in windows for w in (window, window[::-1])]
    best = slide(complex_points(part)[None], complex_points(path)[None], np.array([0.25]), closed=closed)
    assert best.misfits.item() == pytest.approx(min(gaps) / ((part - part.mean(axis=0)) ** 2).sum(), abs=1e-4)
    assert 20 * best.firsts.item() == pytest.approx(np.argmin(gaps) // 2 + np.argmin(gaps) % 2 * 5)


def test_registration_reaches_the_minimum_that_scipy_finds():
    def place(along):
        return np.exp(2j * np.pi * along) * (1 + 0.2 * np.cos(6 * np.pi * along))

    def energy(x):
        gaps = complex(*x[:2]) * place(x[4:]) + complex(*x[2:4]) - part
        return (np.sum(np.abs(gaps) ** 2) + (0.1 * 19) ** 2 * np.sum(np.abs(np.diff(gaps)) ** 2)) / 20

    knots, along = np.linspace(0, 1, 4001), np.linspace(0.1, 0.6, 20)
    part = place(along + 0.01) + 0.02 * np.random.default_rng(0).normal(size=20)
    least = minimize(energy, np.r_[1, 0, 0, 0, along], tol=1e-10).fun
    assert register(part, Path(place(knots), knots, True), along, 0.1, 30)[0] == pytest.approx(np.sqrt(least), rel=0.01)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("mirrored", "backwards"), [(False, False), (False, True), (True, False), (True, True)])
def test_a_copy_is_found_exactly_in_either_order(method, mirrored, backwards):
    part = posed(HAND.part(0.85, 0.3), 1, mirrored, backwards)
    m, back = sm.match(part, HAND, method), sm.match(HAND, part, method)
    assert m.found and m.mirrored == back.mirrored == mirrored and m.distance < 1e-4
    np.testing.assert_allclose([m.target_stretch, back.source_stretch], [(0.85, 0.3)] * 2, atol=1e-3)
    np.testing.assert_allclose(m.transfer(part.points), m.transform(part.points), atol=1e-3)
    np.testing.assert_allclose(back.transfer(m.transfer(part.points)), part.points, atol=1e-3)
    assert sorted(m.pairs.tolist()) == sorted(back.pairs[:, ::-1].tolist())
    L = np.ones((len(m.source), len(m.target)))
    assert all(Order()(m.pairs[:k], L)[*pair] for k, pair in enumerate(m.pairs))


@pytest.mark.parametrize("share", [0.1, 0.15, 0.5, 0.9])
def test_any_share_of_the_outline(share):
    m = sm.match(posed(HAND.part(0.3, 0.3 + share), 2), HAND)
    assert m.target_stretch == pytest.approx((0.3, (0.3 + share) % 1), abs=2e-3)


def test_jittered_parts_are_found_and_unrelated_ones_are_not():
    trials = [part_trial(sm.datasets.shape(kind, seed), seed + k) for k, kind in enumerate(KINDS) for seed in (1, 20)]
    assert np.mean([trial.is_solved_by(sm.match(trial.source, trial.target)) for trial in trials]) >= 0.95
    assert np.mean([sm.match(trial.source, trials[k - 7].target).found for k, trial in enumerate(trials)]) < 0.1


@pytest.mark.parametrize("partial", [False, True])
def test_start_direction_and_units_do_not_matter(partial):
    trial = part_trial(HAND, 3)
    m = sm.match(trial.source, HAND, partial=partial)
    retraced = sm.Contour(np.roll(HAND.points, 77, axis=0)[::-1] * 1e-6 + 1e-3)
    other = sm.match(curve(trial.source.points[::-1] * 1e-6), retraced, partial=partial)
    assert other.distance == pytest.approx(m.distance, rel=1e-3)
    assert other.pairs.tolist() == m.pairs.tolist()


def test_landmarks_follow_bent_limbs_and_sure_pairs_are_right():
    ours, rigid, sure = [], [], []
    for seed, kind in enumerate(KINDS):
        one, other = sm.datasets.shape(kind, 1), sm.datasets.shape(kind, 2)
        rows = np.arange(20 * seed, 20 * seed + 130) % len(one)
        part = curve(one.points[rows])
        m = sm.match(part, other)
        ours.append(np.hypot(*(m.transfer(part.points) - other.points[rows]).T).mean())
        rigid.append(np.hypot(*(rigid_transfer(part, other, part.points) - other.points[rows]).T).mean())
        truth = np.interp(m.source_positions[m.pairs[:, 0]], part.positions, np.unwrap(other.positions[rows], period=1))
        errors = np.abs((m.target_positions[m.pairs[:, 1]] - truth + 0.5) % 1 - 0.5)
        sure += list(errors[m.confidence >= 0.9] <= 0.02)
    assert np.median(ours) < 0.7 * np.median(rigid)
    assert len(sure) > 100 and np.mean(sure) >= 0.9


@pytest.mark.parametrize(
    ("part", "whole", "words"),
    [
        (curve([(0, 0), (1, 0)]), sm.Contour([(0, 0), (3, 0), (3, 1), (0, 1)]), "straight"),
        (curve([(0, 1), (0, 0), (2, 0)]), sm.Contour([(0, 0), (3, 0), (3, 2), (0, 2)]), "corner"),
        (polar(1).part(0, 0.3), polar(2), "arc"),
    ],
)
@pytest.mark.parametrize("partial", [False, True])
def test_a_featureless_part_says_why(part, whole, words, partial):
    m = sm.match(part, whole, partial=partial)
    assert m.found is False and words in m.reason and len(m.pairs) and m.confidence.max() < 0.5


def test_a_part_that_fits_in_several_places_has_alternatives():
    turn = np.linspace(0, 2 * np.pi, 402, endpoint=False)
    radii = 1 + 0.3 * np.cos(3 * turn) + 0.12 * np.sin(6 * turn)
    wheel = sm.Contour(np.column_stack([radii * np.cos(turn), radii * np.sin(turn)]))
    m = sm.match(wheel.part(0.1, 0.4), wheel, reflection=False)
    starts = sorted(match.target_stretch[0] for match in (m, *m.alternatives[:2]))
    assert starts == pytest.approx([0.1, 0.1 + 1 / 3, 0.1 + 2 / 3], abs=2e-3)
    assert m.found and m.confidence.max() < 0.4
    horse = sm.datasets.horse()
    assert not sm.match(horse.part(0.1, 0.5), horse).alternatives


@pytest.mark.parametrize("method", METHODS)
def test_mirror_images_are_used_only_when_needed_and_allowed(method):
    flower = polar(1 + 0.3 * np.cos(3 * TURN) + 0.2 * np.cos(2 * TURN))
    assert not sm.match(flower.part(0.05, 0.45), flower, method).mirrored
    assert not sm.match(posed(HAND.part(0.1, 0.6), 0, mirrored=True), HAND, method, reflection=False).mirrored


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("partial", [False, True])
def test_pins_and_forbidden_pairs(method, partial):
    part = HAND.part(0.2, 0.6)
    free = sm.match(HAND, part, method, partial=partial)
    assert not {*map(tuple, sm.match(HAND, part, method, partial=partial, forbid=free.pairs).pairs)} & {
        *map(tuple, free.pairs)
    }
    i, j = free.pairs[len(free.pairs) // 2] + (9, 0)
    m = sm.match(HAND, part, method, partial=partial, pin=[(i % 100, j)])
    assert [i % 100, j] in m.pairs.tolist()
    np.testing.assert_allclose(m.transfer(m.source.points[i % 100]), m.target.points[j], atol=1e-6)
    with pytest.raises(ValueError, match="out of range"):
        sm.match(HAND, part, method, partial=partial, forbid=[(100, 0)])


def test_a_constraint_sees_source_rows_and_target_columns():
    def even_rows(pairs, L):
        assert L.shape == (30, 12)
        return np.tile(np.arange(30)[:, None] % 2 == 0, 12)

    part = HAND.part(0.2, 0.6)
    m = sm.match(HAND, part, sm.ParticleFilter(8, (30, 12)), constraint=Order() * even_rows)
    assert len(m.pairs) > 3 and not (m.pairs[:, 0] % 2).any() and m.L.shape == (30, 12)
    assert sm.match(HAND, part, constraint=Window()).source_stretch == pytest.approx((0.2, 0.6), abs=0.01)


@pytest.mark.parametrize("method", METHODS)
def test_fragments_that_overlap_by_half(method):
    for seed in range(3):
        trial = fragment_trial(sm.datasets.horse(), seed, jitter=0.0003)
        m = sm.match(trial.source, trial.target, method, partial=True)
        assert m.found and trial.is_solved_by(m)
        assert np.diff([m.source_stretch, m.target_stretch]) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("seed", range(4))
def test_sherds_fit_edge_to_edge_without_reflection(seed):
    one, other = broken(sm.datasets.shape("apple", seed), 0.1 + seed / 5, 0.55 + seed / 5, seed)
    moved = posed(one, seed)
    m = sm.match(moved, other, partial=True, reflection=False)
    assert m.found and not m.mirrored
    np.testing.assert_allclose(m.transform(moved.points), one.points, atol=0.02)
    assert sm.match(other, moved, partial=True, reflection=False).distance == pytest.approx(m.distance, abs=1e-3)


def test_unrelated_contours_rarely_share_a_stretch():
    shapes = [sm.datasets.shape(kind, 3) for kind in KINDS]
    assert sum(sm.match(shape, shapes[k - 5], partial=True).found for k, shape in enumerate(shapes)) <= 2


@pytest.mark.parametrize("partial", [False, True])
@pytest.mark.parametrize("method", [None, sm.ParticleFilter(4, 4), sm.DynamicProgramming(samples=(5, 9))])
def test_degenerate_contours_give_a_finite_answer(partial, method):
    flat, triangle = sm.Contour([(0, 0), (1, 0), (2, 0)]), sm.Contour([(0, 0), (1, 0), (0, 1)])
    parts = curve([(0, 0), (1e9, 0)]), curve([(0, 0), (1, 0), (0, 0)]), curve([(0, 0), (1e-9, 0)] * 512)
    for part in parts:
        for whole in (flat, triangle):
            m = sm.match(part, whole, method, partial=partial)
            assert np.isfinite([m.distance, *m.confidence, *m.transfer(part.points[0])]).all()
            assert len(whole.part(*m.target_stretch)) > 1


def test_results_can_be_pickled():
    m = sm.match(HAND.part(0.3, 0.45), HAND)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(m)).transfer(m.source.points), m.transfer(m.source.points))
