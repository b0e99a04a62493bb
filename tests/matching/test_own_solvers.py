"""Any object with `solve` is a method."""

import numpy as np
import pytest

import shapematch as sm

HAND, OTHER = sm.datasets.shape("hand", 1), sm.datasets.shape("hand", 2)
CLOUD = sm.datasets.shape("camel").points[::8]
TASKS = {
    "outlines": (HAND, sm.perturb.rotate(HAND, 50), {}),
    "curves": (HAND.part(0.1, 0.6), HAND.part(0.1, 0.6), {}),
    "part": (HAND.part(0.1, 0.5), HAND, {}),
    "whole": (HAND, HAND.part(0.1, 0.5), {}),
    "stretch": (HAND.part(0.1, 0.6), HAND.part(0.25, 0.75), {"partial": True}),
    "rigid": (CLOUD, CLOUD, {}),
    "clouds": (CLOUD, CLOUD[:-1], {"model": "deformable"}),
}
every_task = pytest.mark.parametrize(("source", "target", "settings"), TASKS.values(), ids=TASKS)


class Greedy:
    samples = 40

    def solve(self, L, constraint, seed=0, *, pin=(), forbid=()):
        pairs = list(pin)
        for pair in forbid:
            L[pair] = 0
        while (W := L * constraint(pairs, L)).any():
            pairs.append(np.unravel_index(W.argmax(), W.shape))
        return pairs


class Fixed:
    def __init__(self, answer):
        self.answer = answer

    def solve(self, L, constraint, seed=0, *, pin=(), forbid=()):
        return self.answer


@every_task
def test_a_greedy_solver_matches_a_copy_and_keeps_pins(source, target, settings):
    m = sm.match(source, target, Greedy(), **settings)
    shared = m.source.points[m.pairs[:, 0]]
    assert m.method == "Greedy" and m.L.min() > 0
    assert np.median(np.hypot(*(m.transform(shared) - m.target.points[m.pairs[:, 1]]).T)) < 0.05
    pin, forbid = m.pairs[3].tolist(), m.pairs[6].tolist()
    steered = sm.match(source, target, Greedy(), pin=[pin], forbid=[forbid], **settings).pairs.tolist()
    assert pin in steered and forbid not in steered


@every_task
def test_a_solver_that_wraps_ours_gives_our_result(source, target, settings):
    ours = sm.DynamicProgramming() if isinstance(source, sm.Contour) else sm.Hungarian()

    class ParticleFilter:  # only the name is borrowed
        def solve(self, *arguments, **options):
            return ours.solve(*arguments, **options).pairs[::-1]

    expected, m = (sm.match(source, target, method, **settings) for method in (ours, ParticleFilter()))
    assert (m.pairs.tolist(), m.distance) == (expected.pairs.tolist(), expected.distance)


@pytest.mark.parametrize(
    ("base", "task"),
    [
        *((sm.ParticleFilter, task) for task in TASKS),
        (sm.DynamicProgramming, "part"),
        (sm.Hungarian, "outlines"),
        (sm.JunctionTree, "rigid"),
        (sm.Relaxation, "rigid"),
    ],
)
def test_a_subclass_runs_its_own_solve(base, task):
    class Counting(base):
        def __init__(self, calls):
            super().__init__()
            self.calls = calls

        def solve(self, *arguments, **options):
            self.calls.append(1)
            return super().solve(*arguments, **options)

    (source, target, settings), calls = TASKS[task], []
    m = sm.match(source, target, Counting(calls), **settings)
    assert calls and m.method == "Counting"
    assert m.pairs.tolist() == sm.match(source, target, base(), **settings).pairs.tolist()


@every_task
@pytest.mark.parametrize(
    ("answer", "steering", "message"),
    [
        (None, {}, r"Fixed.solve must return .*\(k, 2\)"),
        (np.arange(5), {}, r"not as int64 of shape \(5,\)"),
        ([(0.5, 1.5)], {}, "whole numbers"),
        ([(0, 1), (2,)], {}, "Fixed.solve must return"),
        ([(0, 100)], {}, "out of range"),
        ([], {}, "no pair at all"),
        ([(0, 0), (1, 1), (2, 2)], {"pin": [(7, 7)]}, r"left out the pinned pair \(7, 7\)"),
        ([(0, 0), (1, 1), (2, 2)], {"forbid": [(1, 1)]}, r"chose the forbidden pair \(1, 1\)"),
    ],
)
def test_a_bad_answer_is_explained(source, target, settings, answer, steering, message):
    with pytest.raises(ValueError, match=message):
        sm.match(source, target, Fixed(answer), **settings, **steering)


@every_task
@pytest.mark.filterwarnings("error")
def test_any_pairs_at_all_give_a_result(source, target, settings):
    rng = np.random.default_rng(0)
    for count in (1, 2, 5, 60, 300):
        try:
            m = sm.match(source, target, Fixed(rng.integers(40, size=(count, 2))), **settings)
        except ValueError as error:
            assert "no pair at all" in str(error)
            continue
        assert len(m.pairs) == len(m.confidence) and np.isfinite([m.distance, *m.transfer(m.source.points[0])]).all()


def test_features_samples_and_a_constraint_reach_the_solver():
    def even_rows(pairs, L):
        assert L.shape == (30, 20)
        return np.tile(np.arange(30)[:, None] % 2 == 0, 20)

    method = Greedy()
    method.samples, method.features = (30, 20), "curvature"
    for a, b in ((HAND, OTHER), (OTHER, HAND)):
        m = sm.match(a, b, method, reflection=False, constraint=sm.constraints.Order() * even_rows)
        assert not (m.pairs[:, 0] % 2).any()
        np.testing.assert_allclose(m.L, sm.local_matrix(m.source, m.target, "curvature"), atol=1e-12)


def test_collections_take_a_solver():
    shapes = sm.Collection([HAND, OTHER, sm.datasets.shape("key")])
    assert shapes.distances(method=Greedy())[0, 1] == sm.match(HAND, OTHER, Greedy()).distance
    assert shapes.search(sm.datasets.shape("key", 2), method=Greedy()).names[0] == "key-0"


@pytest.mark.parametrize("method", [Greedy, len, "greedy"])
def test_what_is_no_solver_is_refused(method):
    with pytest.raises(ValueError, match="an instance of your own class with a solve method"):
        sm.match(HAND, OTHER, method)
