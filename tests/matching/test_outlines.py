import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import shapematch as sm
from shapematch.constraints import OneToOne, Order
from shapematch.experiments.posing import disguise
from shapematch.experiments.truth import right_pairs

METHODS = [None, sm.ParticleFilter(), sm.DynamicProgramming(), sm.Hungarian()]
CAT, OTHER_CAT = sm.datasets.shape("cat"), sm.datasets.shape("cat", 4)


def landmark_error(m, source, moved, target):
    return np.linalg.norm(m.transfer(source.points) - moved, axis=1).mean() / target.length


@pytest.mark.parametrize("method", METHODS, ids=lambda method: type(method).__name__)
class TestEveryMethod:
    @pytest.mark.parametrize("kind", ["apple", "butterfly", "hand", "star"])
    def test_a_posed_copy_is_at_distance_zero(self, method, kind):
        source = sm.datasets.shape(kind, 2)
        target, moved = disguise(source, np.random.default_rng(len(kind)))
        m = sm.match(source, target, method)
        assert m.distance == pytest.approx(0, abs=1e-5)
        assert m.transform(source.points) == pytest.approx(moved, abs=1e-6)
        assert m.transfer(source.points) == pytest.approx(moved, abs=1e-6)
        assert m.found is None

    def test_units_pose_start_and_direction_do_not_matter(self, method):
        rng, expected = np.random.default_rng(0), sm.match(CAT, OTHER_CAT, method)
        for unit in (1e-9, 1, 1e9):
            a, b = (disguise(sm.Contour(unit * s.points), rng, mirror=False)[0] for s in (CAT, OTHER_CAT))
            m = sm.match(a, b, method)
            assert m.pairs.tolist() == expected.pairs.tolist()
            assert m.distance == pytest.approx(expected.distance, rel=1e-4)

    def test_swapping_gives_the_same_distance(self, method):
        others = [sm.datasets.shape(kind, 1) for kind in sm.datasets.CLASSES]
        for other in (*others, sm.perturb.mirror(OTHER_CAT), sm.perturb.rotate(CAT, 30)):
            assert sm.match(CAT, other, method).distance == sm.match(other, CAT, method).distance

    def test_a_mirror_image_is_recognised_unless_forbidden(self, method):
        mirror = sm.perturb.mirror(OTHER_CAT)
        m, forbidden = sm.match(CAT, mirror, method), sm.match(CAT, mirror, method, reflection=False)
        assert m.mirrored and m.transform.mirrored
        assert right_pairs(m, CAT, mirror).mean() > 0.8
        assert not forbidden.mirrored and not forbidden.transform.mirrored
        assert forbidden.distance > m.distance

    def test_symmetric_specimens_keep_left_and_right(self, method):
        t = np.linspace(0, 2 * np.pi, 200, endpoint=False)
        heart = sm.Contour(np.column_stack([16 * np.sin(t) ** 3, 13 * np.cos(t) - 5 * np.cos(2 * t)]))
        assert not sm.match(heart, sm.perturb.mirror(heart), method).mirrored
        specimens = [sm.perturb.noise(sm.perturb.bend(heart, 0.02, seed), 0.005, seed) for seed in range(12)]
        assert sum(sm.match(specimens[0], other, method).mirrored for other in specimens) <= 1

    def test_pins_and_forbidden_pairs_are_honoured(self, method):
        free = sm.match(CAT, OTHER_CAT, method).pairs.tolist()
        pin, forbid = (free[5][0], (free[5][1] + 4) % 100), tuple(free[50])
        m = sm.match(CAT, OTHER_CAT, method, pin=[pin], forbid=[forbid])
        assert list(pin) in m.pairs.tolist() and list(forbid) not in m.pairs.tolist()
        assert m.transfer(m.source.points[pin[0]]) == pytest.approx(m.target.points[pin[1]])

    def test_threads_and_pickling_change_nothing(self, method):
        with ThreadPoolExecutor(2) as pool:
            first, *others = pool.map(lambda _: sm.match(CAT, OTHER_CAT, method, seed=3), range(4))
        for m in pickle.loads(pickle.dumps(others)):
            assert m.pairs.tolist() == first.pairs.tolist()
            assert (m.transfer(CAT.points) == first.transfer(CAT.points)).all()

    @pytest.mark.parametrize(
        "xy",
        [
            [(0, 0), (1, 0), (2, 0)],
            [(0, 0), (1, 1), (1, 0), (0, 1)],
            [(0, 0), (1, 0), (1, 1e-9), (0, 1e-9)],
            [(0, 0), (1, 0), (0, 0), (0, 1), (0, 0), (-1, 0)],
            [(5e6, 5e6), (5e6 + 1, 5e6), (5e6, 5e6 + 1)],
            np.random.default_rng(0).random((300, 2)),
        ],
        ids=["line", "bow tie", "hair", "spokes", "far away", "scribble"],
    )
    def test_degenerate_outlines_give_finite_answers(self, method, xy):
        odd = sm.Contour(xy)
        assert sm.match(odd, odd, method).distance == pytest.approx(0, abs=1e-5)
        m = sm.match(odd, CAT, method)
        assert 0 < m.distance < np.inf and np.isfinite(m.transfer(odd.points + 0.1)).all()
        assert ((m.confidence >= 0) & (m.confidence <= 1)).all()

    def test_confident_pairs_are_right(self, method):
        right, rated = [], []
        for seed, kind in enumerate(sm.datasets.CLASSES):
            source, target = sm.datasets.shape(kind, 11), sm.datasets.shape(kind, 12)
            target = sm.perturb.noise(sm.perturb.occlude(target, 0.1, seed / 16), 0.03, seed)
            m = sm.match(source, target, method)
            right.extend(right_pairs(m, source, target))
            rated.extend(m.confidence >= 0.9)
        right, rated = np.array(right), np.array(rated)
        assert rated.mean() > 0.1
        assert right[rated].mean() >= 0.9 and right[rated].mean() > right[~rated].mean()


def test_a_symmetric_shape_leaves_every_pair_in_doubt():
    square = sm.Contour([(0, 0), (1, 0), (1, 1), (0, 1)])
    assert sm.match(square, square).confidence.max() < 0.3


def test_refinement_carries_landmarks_more_finely_than_the_pairs():
    rng, errors = np.random.default_rng(1), []
    for kind in sm.datasets.CLASSES:
        source = sm.datasets.shape(kind, 20)
        target, moved = disguise(sm.datasets.shape(kind, 21), rng)
        matches = sm.match(source, target), sm.match(source, target, sm.DynamicProgramming())
        errors.append([landmark_error(m, source, moved, target) for m in matches])
    refined, coarse = np.mean(errors, axis=0)
    assert refined < 0.002 and refined < 0.7 * coarse


def test_points_inside_the_outline_are_carried_too():
    target = sm.perturb.scale(sm.perturb.rotate(CAT, 100), 3)
    assert sm.match(CAT, target).transfer(CAT.points.mean(axis=0)) == pytest.approx(target.points.mean(axis=0))


@pytest.mark.parametrize("method", METHODS[:3])
@pytest.mark.parametrize("seed", range(6))
def test_open_curves_match_end_to_end(method, seed):
    source = sm.Contour(CAT.points[20:200], closed=False)
    target, moved = disguise(sm.Contour(OTHER_CAT.points[20:200], closed=False), np.random.default_rng(seed))
    m = sm.match(source, target, method)
    assert landmark_error(m, source, moved, target) < 0.01
    assert m.transfer(source.points[[0, -1]]) == pytest.approx(moved[[0, -1]])
    assert sm.match(source, disguise(source, np.random.default_rng(seed))[0], method).distance < 1e-6


def test_a_constraint_of_ones_own_replaces_the_tasks():
    def even_rows(pairs, L):
        return np.outer(np.arange(len(L)) % 2 == 0, np.ones(L.shape[1]))

    mirror = sm.perturb.mirror(OTHER_CAT)
    m = sm.match(CAT, mirror, sm.ParticleFilter(10, (40, 50)), constraint=Order() * even_rows)
    assert (len(m.source), len(m.target)) == (40, 50) and (m.pairs[:, 0] % 2 == 0).all()
    assert m.mirrored and right_pairs(m, CAT, mirror).mean() > 0.8
    assert len(sm.match(CAT, mirror, constraint=OneToOne()).pairs) == 100


def test_the_model_chooses_only_the_transform():
    matches = [
        sm.match(CAT, sm.perturb.scale(OTHER_CAT, 2), model=model)
        for model in ("rigid", "similarity", "affine", "deformable")
    ]
    misfits = [
        np.linalg.norm(m.transform(m.source.points[m.pairs[:, 0]]) - m.target.points[m.pairs[:, 1]]) for m in matches
    ]
    assert misfits == sorted(misfits, reverse=True) and len({m.pairs.tobytes() for m in matches}) == 1


def test_opencv_arrays_are_outlines():
    pixels = np.round(500 * CAT.points).astype(np.int32)[:, None]
    assert sm.match(pixels, sm.Contour(np.repeat(np.vstack([pixels, pixels[:1]]), 2, axis=0))).distance == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": sm.JunctionTree()}, "sm.ParticleFilter"),
        ({"method": "filter"}, "sm.ParticleFilter"),
        ({"method": sm.Hungarian(), "constraint": Order()}, "sm.ParticleFilter"),
        ({"model": "elastic"}, "'similarity'"),
        ({"pin": [(3, 100)]}, "out of range"),
        ({"pin": (3, 17)}, "such as"),
        ({"pin": [(0, 0), (10, 20), (20, 10), (30, 30)]}, "of order"),
        ({"pin": [(1, 1)], "forbid": [(1, 1)]}, "both pinned and forbidden"),
        ({"constraint": lambda pairs, L: 0 * L}, "no pair at all"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_arguments_are_explained(arguments, message):
    with pytest.raises(ValueError, match=message):
        sm.match(CAT, OTHER_CAT, **arguments)


def test_matching_loads_no_plotting_library():
    program = (
        "import sys, shapematch as sm; s = sm.datasets.shape('key'); sm.match(s, s);"
        "print({'plotly', 'ipywidgets', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
