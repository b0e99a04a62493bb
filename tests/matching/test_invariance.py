"""What `match` promises for every task and method."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import shapematch as sm

CAMEL = sm.datasets.shape("camel", 2)
FIELD = np.random.default_rng(0).random((30, 2))
CLOUD = CAMEL.points[::6]

ORDERED = [None, sm.ParticleFilter(), sm.DynamicProgramming()]
UNORDERED = [None, sm.ParticleFilter(particles=10), sm.Hungarian()]
TASKS = {
    "outlines": (CAMEL, CAMEL, {}, [*ORDERED, sm.Hungarian()]),
    "curves": (CAMEL.part(0.1, 0.6), CAMEL.part(0.1, 0.6), {}, ORDERED),
    "part": (CAMEL.part(0.1, 0.5), CAMEL, {}, ORDERED),
    "whole": (CAMEL, CAMEL.part(0.1, 0.5), {}, ORDERED),
    "stretch": (CAMEL.part(0.1, 0.6), CAMEL.part(0.25, 0.75), {"partial": True}, ORDERED),
    "rigid": (sm.Points(FIELD[:12]), sm.Points(FIELD), {}, [None, sm.JunctionTree()]),
    "equal sets": (sm.Points(FIELD), sm.Points(FIELD), {}, [sm.Relaxation(), *UNORDERED]),
    "overlap": (sm.Points(FIELD[:20]), sm.Points(FIELD[5:]), {"partial": True}, [None]),
    "similarity": (sm.Points(FIELD), sm.Points(FIELD[:12]), {"model": "similarity"}, [None]),
    "affine": (sm.Points(FIELD[:15]), sm.Points(FIELD), {"model": "affine"}, [None]),
    "clouds": (sm.Points(CLOUD), sm.Points(CLOUD), {"model": "deformable"}, UNORDERED),
}
CASES = [
    pytest.param(source, target, settings | {"method": method}, id=f"{task}-{type(method).__name__}")
    for task, (source, target, settings, methods) in TASKS.items()
    for method in methods
]


def disguised(shape, rng, unit):
    """The shape in another unit, pose and row order, and the map that took it there."""
    turn, shift = np.linalg.qr(rng.normal(size=(2, 2)))[0], 10 * rng.normal(size=2)
    turn[:, 0] *= np.linalg.det(turn)

    def move(xy):
        return unit * (xy @ turn + shift)

    if isinstance(shape, sm.Points):
        return sm.Points(rng.permutation(move(shape.points))), move
    start = rng.integers(len(shape)) if shape.closed else 0
    return shape.with_points(np.roll(move(shape.points), start, axis=0)[:: rng.choice([-1, 1])]), move


@pytest.mark.parametrize(("source", "target", "settings"), CASES)
class TestEveryTask:
    def test_a_copy_is_found_at_distance_zero(self, source, target, settings):
        copy, move = disguised(target, np.random.default_rng(1), 1)
        m = sm.match(source, copy, **settings)
        shared = m.source.points[m.pairs[:, 0]]
        assert m.found is not False and not m.mirrored
        assert m.distance < 0.01
        assert m.transform(shared) == pytest.approx(move(shared), abs=0.01)

    @pytest.mark.parametrize("unit", [1e-6, 1e6])
    def test_units_pose_and_order_do_not_matter(self, source, target, settings, unit):
        rng, target = np.random.default_rng(2), sm.perturb.noise(target, 0.004)
        (a, move_source), (b, move_target) = disguised(source, rng, unit), disguised(target, rng, unit)
        expected, m = sm.match(source, target, **settings), sm.match(a, b, **settings)
        shared = expected.source.points[expected.pairs[:, 0]]
        assert m.found == expected.found
        assert m.distance == pytest.approx(expected.distance, rel=0.05)
        assert m.transfer(move_source(shared)) == pytest.approx(move_target(expected.transfer(shared)), abs=0.01 * unit)

    def test_swapping_the_sides_swaps_the_result(self, source, target, settings):
        if isinstance(source, sm.Points) and len(source) == len(target):
            source = sm.Points(source.points[2:])  # of two equal sets, the source is the pattern
        target = sm.perturb.noise(target, 0.01)
        m, back = sm.match(source, target, **settings), sm.match(target, source, **settings)
        order = np.lexsort(back.pairs.T)
        assert m.pairs.tolist() == back.pairs[order, ::-1].tolist()
        assert m.confidence.tolist() == back.confidence[order].tolist()
        assert (m.distance, m.mirrored, m.found) == (back.distance, back.mirrored, back.found)
        assert (m.source_stretch, m.target_stretch) == (back.target_stretch, back.source_stretch)
        shared = m.source.points[m.pairs[:, 0]]
        assert np.median(np.abs(back.transfer(m.transfer(shared)) - shared)) < 0.01

    def test_a_seed_gives_one_result_on_any_thread(self, source, target, settings):
        target = sm.perturb.noise(target, 0.01)
        expected = sm.match(source, target, seed=7, **settings)
        with ThreadPoolExecutor(2) as pool:
            results = list(pool.map(lambda _: sm.match(source, target, seed=7, **settings), range(2)))
        for m in pickle.loads(pickle.dumps(results)):
            assert (m.pairs.tolist(), m.distance) == (expected.pairs.tolist(), expected.distance)
            assert len(m.confidence) == len(m.pairs) and 0 <= m.confidence.min() <= m.confidence.max() <= 1


def degenerate(rng):
    n = rng.choice([3, 4, 8, 30])
    line, lattice = np.outer(np.arange(n), [1, 0]), np.indices((4, 4)).reshape(2, -1).T
    scribble = rng.random((n, 2))
    kinds = [line, lattice, scribble, scribble.round(), scribble * [1, 1e-9], np.vstack([scribble, [1e7, 1e7]])]
    return kinds[rng.integers(len(kinds))] * rng.choice([1, 1e-12, 1e12])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("source", "target", "settings"), CASES)
def test_degenerate_shapes_get_an_answer_or_a_plain_error(source, target, settings):
    rng, answers = np.random.default_rng(3), 0
    for _ in range(8):
        try:
            m = sm.match(
                source.with_points(degenerate(rng)), target.with_points(degenerate(rng)), pin=[(0, 1)], **settings
            )
        except ValueError as error:
            assert not isinstance(error, np.linalg.LinAlgError) and str(error).endswith(".")
            continue
        answers += 1
        assert [0, 1] in m.pairs.tolist() and m.distance >= 0 and np.isfinite(m.transfer(m.source.points)).all()
        assert 0 <= m.confidence.min() <= m.confidence.max() <= 1
    assert answers
