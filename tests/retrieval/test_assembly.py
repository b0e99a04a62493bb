import pickle

import numpy as np
import pytest
from joblib import parallel_config
from skimage.measure import points_in_poly
from tests.benchmarks.piece_cases import SQUARE, broken_shapes, is_right, jittered, mixed, neighbours, read_pieces

import shapematch as sm
from shapematch.experiments.parts import broken
from shapematch.experiments.pieces import misplaced, scattered, shattered
from shapematch.geometry.transforms import procrustes
from shapematch.retrieval.assembly import whole as assembly
from shapematch.retrieval.assembly.layout import Layout

APPLE = sm.datasets.shape("apple")
ANGLES = np.linspace(0, 2 * np.pi, 90, endpoint=False)
CIRCLE = sm.Contour(np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]))


def halves(seed=0):
    return broken(APPLE, 0.22, 0.91, seed)


def share_inside(m, a, b):
    """Of a's area, by counting random points."""
    xy = np.random.default_rng(0).uniform(a.points.min(axis=0), a.points.max(axis=0), (2000, 2))
    return points_in_poly(m.transform(xy[points_in_poly(xy, a.points)]), b.points).mean()


@pytest.mark.parametrize("seed", range(4))
def test_join_undoes_any_pose_unit_start_and_direction(seed):
    one, other = halves(seed)
    unit, rows = 10.0 ** (3 * seed - 4), np.roll(np.arange(len(one)), 17 * seed)[:: (-1) ** seed]
    a, b = sm.perturb.rotate(sm.Contour(unit * (one.points[rows] + 5)), 70 * seed), sm.Contour(unit * other.points)
    m = sm.join(a, b)
    assert m.found and not m.mirrored and m.transform.scale == pytest.approx(1) and m.confidence.min() > 0.95
    assert np.abs(m.transform(a.points) / unit - one.points[rows]).max() < 0.01
    assert np.abs(sm.join(b, a).transform(m.transform(a.points)) - a.points).max() < 0.01 * unit
    paired = m.transform(m.source.points[m.pairs[:, 0]]) - m.target.points[m.pairs[:, 1]]
    assert len(m.pairs) > 10 and np.hypot(*paired.T).max() < 0.01 * b.length
    assert b.part(*m.target_stretch).length == pytest.approx(b.positions[64] * b.length, rel=0.15)
    middle = a.points[rows == 32]
    assert np.abs(m.transfer(middle) / unit - one.points[32]).max() < 0.01
    assert len(pickle.loads(pickle.dumps(m)).swapped().to_frame()) == len(m.pairs)


def test_a_piece_that_is_face_down_needs_reflection():
    one, other = halves()
    down = sm.perturb.mirror(one)
    assert not sm.join(down, other).found
    for m, source, goal in (
        (sm.join(down, other, reflection=True), down, one),
        (sm.join(other, down, reflection=True).swapped(), down, one),
    ):
        assert m.found and m.mirrored and np.abs(m.transform(source.points) - goal.points).max() < 0.01


def test_face_up_is_as_seen():
    one, other = halves()
    scanned, drawn = sm.Contour(one.points * [1, -1], y_down=True), sm.Contour(other.points, y_down=False)
    m = sm.join(scanned, drawn)
    assert m.found and not m.mirrored and np.abs(m.transform(scanned.points) - one.points).max() < 0.01
    assert np.abs(sm.assemble([drawn, scanned]).transforms[1](scanned.points) - one.points).max() < 0.01


@pytest.mark.parametrize("outwards", [-0.004, 0.003])
def test_an_even_gap_or_overlap_is_borne(outwards):
    truth = [piece.resample(150) for piece in halves(3)]
    traced = []
    for piece in truth:
        z = piece.points @ [1, 1j]
        z = z - 1j * outwards * piece.sense * np.sign(np.roll(z, -2) - np.roll(z, 2))
        traced.append(sm.Contour(np.column_stack([z.real, z.imag])))
    m = sm.join(*traced)
    assert m.found and is_right(m.transform, 0, 1, traced, truth)


@pytest.mark.parametrize(
    ("a", "b"),
    [(CIRCLE, CIRCLE), (SQUARE, SQUARE), (halves()[0], halves()[0])],
    ids=["circles", "rectangles", "a copy"],
)
def test_what_does_not_fit_is_not_found_and_does_not_overlap(a, b):
    m = sm.join(a, b)
    assert not m.found and m.reason and share_inside(m, a, b) < 0.1
    assert sm.assemble([a, b]).groups == [[0], [1]]


def test_a_piece_without_area_joins_nothing():
    for seed in range(7, 13):
        walk = sm.Contour(np.random.default_rng(seed).normal(size=(6, 2)).cumsum(axis=0))
        assert not sm.join(walk, sm.Contour([(0, 0), (1 + seed / 7, 0), (2 + seed / 3.5, 0)])).found


def test_a_speck_joins_nothing():
    speck = sm.perturb.scale(APPLE, 1e-3)
    assert not sm.join(speck, APPLE).found and sm.assemble([speck, APPLE]).groups == [[0], [1]]


def test_pieces_of_other_cracks_are_seldom_found():
    assert sum(sm.join(halves(seed)[0], halves(seed + 50)[1]).found for seed in range(12)) <= 3


@pytest.mark.parametrize("face_down", [0, 0.5])
def test_assemble_restores_a_shape(face_down):
    truth = dict(zip("abcdefghij", shattered(APPLE, 10, 1), strict=True))
    heap = {"abcdefghij"[k]: piece for k, piece in scattered([*truth.values()], 0.001, 0, 1, face_down).items()}
    whole = sm.assemble(heap, reflection=bool(face_down))
    assert whole.groups == [list(heap)] and misplaced(whole, truth) == []
    assert len(whole.joins) > 9 and all(m.found for m in whole.joins.values())
    for (a, b), m in whole.joins.items():
        assert np.allclose((whole.transforms[b] @ m.transform)(heap[a].points), whole.transforms[a](heap[a].points))
    assert whole.refused and all(not m.found and m.reason for m in whole.refused.values())


def test_misplaced_names_the_stray_alone():
    truth = shattered(APPLE, 6)
    whole = sm.assemble(scattered(truth))
    whole.transforms[2] = whole.transforms[3]
    assert misplaced(whole, truth) == [2]


def test_two_objects_stay_apart_and_workers_change_nothing():
    truth = mixed(shattered(APPLE, 10, 2), shattered(SQUARE, 10, 2))
    heap = scattered(truth, seed=2)
    whole = sm.assemble(heap)
    assert sorted(map(sorted, whole.groups)) == [[*range(10)], [*range(10, 20)]] and not misplaced(whole, truth)
    with parallel_config(n_jobs=2):
        again = sm.assemble(heap)
    assert all(np.array_equal(whole.transforms[k].matrix, again.transforms[k].matrix) for k in heap)


@pytest.mark.parametrize("seed", range(12))
def test_twins_that_claim_one_place_are_left_alone(seed):
    one, other = halves(seed)
    whole = sm.assemble([one, other, sm.perturb.rotate(other, 40)])
    assert whole.groups == [[0], [1], [2]] and "about as good" in next(iter(whole.refused.values())).reason


def test_adjusting_all_poses_together_lessens_the_error(monkeypatch):
    truth = [piece.resample(300) for piece in shattered(SQUARE, 24, 5)]
    heap = jittered(truth, 0.002, 0)

    def error():
        whole = sm.assemble(heap)
        poses = {k: procrustes(truth[k].points, heap[k].points, scaling=False) for k in heap}
        placed = np.vstack([(whole.transforms[k] @ poses[k])(truth[k].points) for k in whole.groups[0]])
        goal = np.vstack([truth[k].points for k in whole.groups[0]])
        return np.hypot(*(procrustes(placed, goal, scaling=False)(placed) - goal).T).mean()

    adjusted = error()
    monkeypatch.setattr(Layout, "adjust", lambda layout, group: None)
    assert adjusted < 0.9 * error()


@pytest.mark.parametrize(("jitter", "seeds", "least"), [(0.001, range(8), 6), (0.003, range(3000, 3016), 9)])
def test_most_jittered_shapes_are_restored(jitter, seeds, least):
    restored = 0
    for seed, truth in enumerate(broken_shapes(shattered, seeds)):
        whole = sm.assemble(jittered(truth, jitter, seed))
        restored += len(whole.groups) == 1 and not misplaced(whole, truth)
    assert restored >= least


def test_one_piece_is_a_group_and_names_stay_text():
    whole = sm.assemble({"<b>": APPLE})
    assert whole.groups == [["<b>"]] and whole.joins == whole.refused == {}
    assert np.allclose(whole.transforms["<b>"](APPLE.points), APPLE.points)
    assert whole.plot().data[-1].text == ("&lt;b&gt;",)


@pytest.mark.parametrize(
    ("pieces", "error", "words"),
    [
        ([], ValueError, "from 1 to"),
        ([APPLE] * (assembly.MAX_PIECES + 1), ValueError, "1,000 pieces, not 1,001"),
        ("scan.png", TypeError, "read_all"),
        ({"rim": APPLE.part(0, 0.5)}, ValueError, "'rim' is an open curve"),
        ([APPLE, APPLE.points], TypeError, "Piece 1 is a set of points"),
    ],
)
def test_bad_input_is_explained(pieces, error, words):
    with pytest.raises(error, match=words):
        sm.assemble(pieces)


def test_real_pieces(data):
    jigsaw, cut = (read_pieces(data, name) for name in ("jigsaw", "cut"))
    heap = scattered(jigsaw)
    assert all(is_right(sm.join(heap[a], heap[b]).transform, a, b, heap, jigsaw) for a, b in neighbours(jigsaw))
    for truth in (jigsaw, cut):
        whole = sm.assemble(scattered(truth))
        assert len(whole.groups) == 1 and not misplaced(whole, truth)
    truth = mixed(jigsaw, cut)
    whole = sm.assemble(scattered(truth, loss=0.2))
    assert not misplaced(whole, truth) and len(whole.groups) <= 5
