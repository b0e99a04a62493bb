from itertools import combinations, pairwise, permutations

import numpy as np
import pytest

import shapematch as sm
from shapematch.constraints import OneToOne, Order, Unconstrained
from shapematch.solvers.resampling import residual_resample

ORDERS = [Order(closed, *way) for closed in (True, False) for way in ((True,), (False,), (False, True))]
FILTERS = [sm.ParticleFilter(8, plain=plain, recede=recede) for plain in (False, True) for recede in (True, False)]


def every_ordered_grouping(shape, order):
    for size in range(1, min(shape) + 1):
        for rows in combinations(range(shape[0]), size):
            for columns in combinations(range(shape[1]), size):
                for turn in range(size if order.closed else 1):
                    for direction in order.directions:
                        yield list(zip(rows, (columns[turn:] + columns[:turn])[:: 1 - 2 * direction], strict=True))


def assert_obeys_and_is_complete(pairs, constraint, L, forbid=()):
    for k, (i, j) in enumerate(pairs):
        assert constraint(pairs[:k], L)[i, j] > 0
        assert (i, j) not in forbid
    assert set(map(tuple, np.argwhere(constraint(pairs, L)))) <= set(forbid)


def lesson(kind, variant, n=50):
    return sm.local_matrix(sm.datasets.shape(kind).resample(n), sm.datasets.shape(kind, variant).resample(n))


@pytest.mark.parametrize("order", ORDERS)
def test_dynamic_programming_equals_brute_force(order):
    rng = np.random.default_rng(0)
    for trial in range(25):
        shape = rng.integers(1, 7, 2)
        L = rng.integers(0, 3, shape) if trial % 2 else rng.random(shape) ** 4  # the first kind is full of ties
        cells = [tuple(cell) for cell in rng.permutation(np.argwhere(L >= 0)).tolist()]
        pin, forbid = cells[: trial % 3 == 0], cells[1 : trial % 4]
        best = max(
            sum(L[cell] for cell in pairs)
            for pairs in every_ordered_grouping(shape, order)
            if set(pin) <= set(pairs) and not set(forbid) & set(pairs)
        )
        grouping = sm.DynamicProgramming().solve(L, order, pin=pin, forbid=forbid)
        assert grouping.weight == pytest.approx(best)
        assert_obeys_and_is_complete(grouping.pairs, order, L, forbid)


def test_the_cyclic_search_equals_trying_every_start():
    rng, solver = np.random.default_rng(1), sm.DynamicProgramming()
    for _ in range(20):
        L = rng.random(rng.integers(10, 45, 2)) ** 8
        starts = [solver.solve(np.roll(L, k, axis=1), Order(closed=False)).weight for k in range(L.shape[1])]
        assert solver.solve(L).weight == pytest.approx(max(starts))


def test_hungarian_equals_brute_force():
    L = np.random.default_rng(2).random((4, 6))
    options = [p for p in permutations(range(6), 4) if p[0] == 5 and p[1] != L[1].argmax()]
    grouping = sm.Hungarian().solve(L, pin=[(0, 5)], forbid=[(1, L[1].argmax())])
    assert grouping.weight == pytest.approx(max(L[range(4), p].sum() for p in options))


def test_hungarian_finds_a_planted_order_in_a_matrix_large_enough_for_a_thread():
    rng = np.random.default_rng(0)
    planted = rng.permutation(1000)
    assert sm.Hungarian().solve(np.eye(1000)[planted] + rng.random((1000, 1000)) / 2).pairs[:, 1].tolist() == [*planted]


def banded(pairs, L):
    return abs(np.subtract.outer(*map(np.arange, L.shape))) < 4


@pytest.mark.parametrize("solver", FILTERS)
@pytest.mark.parametrize("constraint", [*ORDERS, OneToOne(), Order() * banded])
def test_the_filter_returns_complete_groupings_that_obey(solver, constraint):
    rng = np.random.default_rng(3)
    for trial in range(8):
        shape = rng.integers(2 if trial else 1, 16, 2)
        L = rng.random(shape) ** 20 * (rng.random(shape) < (0.5 if trial != 1 else 0))
        pin = [(1, 1)] * (trial % 2)
        forbid = [cell for cell in map(tuple, np.argwhere(rng.random(shape) < 0.3).tolist()) if cell != (1, 1)]
        pairs = solver.solve(L, constraint, seed=trial, pin=pin, forbid=forbid).pairs
        assert set(pin) <= set(map(tuple, pairs))
        assert_obeys_and_is_complete(pairs, constraint, L, forbid)


def test_without_a_constraint_a_small_grouping_holds_every_pair():
    assert len(sm.ParticleFilter(4).solve(np.ones((4, 5)), Unconstrained())) == 20


def test_the_default_filter_nears_the_optimum_and_beats_the_plain_one():
    matrices = [lesson(kind, 3) for kind in sm.datasets.CLASSES]

    def share(solver):
        return np.mean([solver.solve(L).weight / sm.DynamicProgramming().solve(L).weight for L in matrices])

    assert 1 >= share(sm.ParticleFilter(60)) > 0.99 > share(sm.ParticleFilter(60, plain=True)) > 0.8


def test_the_filter_holds_up_under_fine_sampling():
    L = lesson("fork", 1, 400)
    assert sm.ParticleFilter().solve(L).weight > 0.96 * sm.DynamicProgramming().solve(L).weight


@pytest.mark.parametrize("solver", FILTERS)
def test_recorded_states_tell_a_consistent_family_story(solver):
    L = lesson("cat", 1, 30)
    states = list(solver.steps(L, seed=5))
    assert states[-1].best.pairs.tolist() == solver.solve(L, seed=5).pairs.tolist()
    assert any(state.receded for state in states) == solver.recede
    for before, state in pairwise(states):
        assert state.weights.sum() == pytest.approx(1)
        assert state.particles.scores == pytest.approx([L[*state.particles[p].T].sum() for p in range(8)])
        for child, parent in enumerate(() if state.receded else state.parents):
            inherited = before.particles[parent]
            assert (state.particles[child][: len(inherited)] == inherited).all()


def test_the_plain_filter_deletes_five_pairs_every_tenth_iteration():
    states = list(sm.ParticleFilter(4, plain=True).steps(np.ones((40, 40)), OneToOne()))
    assert [state.particles.sizes[0] for state in states[8:12]] == [9, 10, 6, 7]


def test_residual_resampling_is_unbiased_and_keeps_the_sure_copies():
    rng, weights = np.random.default_rng(4), np.array([0.05, 0.5, 0.15, 0.3, 1e-30])
    runs = [residual_resample(np.log(weights), 1, rng.random(5))[1] for _ in range(4000)]
    copies = np.array([np.bincount(parents, minlength=5) for parents in runs])
    assert copies.mean(axis=0) == pytest.approx(5 * weights, abs=0.04)
    assert (copies >= np.floor(5 * weights)).all()


def test_islands_do_not_compete():
    assert residual_resample(np.array([0.0, 90, -99, -190]), 2, np.zeros(4))[1].tolist() == [1, 1, 2, 2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sm.ParticleFilter(0), "particles must be"),
        (lambda: sm.ParticleFilter(samples=10**6), "samples must be"),
        (lambda: sm.ParticleFilter().solve(np.ones(3)), "must be a matrix"),
        (lambda: sm.ParticleFilter().solve([[np.nan]]), "finite"),
        (lambda: sm.ParticleFilter().solve(np.broadcast_to(1, (10**5, 10**5))), "limit"),
        (lambda: sm.ParticleFilter().solve(np.eye(3), pin=[(0, 0), (0, 1)]), "share a point"),
        (lambda: sm.Hungarian().solve(np.eye(3), Order()), "ParticleFilter"),
        (lambda: sm.DynamicProgramming().solve(np.eye(3), banded), "ParticleFilter"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()
