from collections import Counter

import numpy as np
import pytest
from tests.constraints.dense_window import DenseWindow

import shapematch as sm
from shapematch.constraints import Order, Window
from shapematch.constraints.diagonals import Diagonal
from shapematch.constraints.population import Population
from shapematch.solvers.two_passes import two_passes

SOLVERS = [sm.ParticleFilter(), sm.ParticleFilter(plain=True), sm.DynamicProgramming()]


def planted(slope, centre, seed=0, shape=(15, 50)):
    """Noise with a ridge, and a decoy for each end row that contiguity alone would accept."""
    rows = np.arange(shape[0])
    columns = np.floor(centre + slope * (rows - rows.mean()) + 0.5).astype(int) % shape[1]
    L = np.random.default_rng(seed).random(shape) * 0.1
    L[rows, columns] = 1
    L[[0, -1], (centre + np.sign(slope).astype(int) * np.array([-24, 24])) % shape[1]] = 1.5
    return L, columns


def test_sigma_cools_on_the_papers_schedule():
    assert [Window().sigma(t, 10, 50) for t in (0, 1, 10, 40)] == [53, 48, 3, 3]


@pytest.mark.parametrize("seed", range(6))
def test_gc_equals_the_dense_reference(seed):
    L = np.random.default_rng(seed).random((9, 23))
    settings = {"slopes": (0.5, 2), "sigma_min": 1.5, "diagonal": Diagonal(-1.5, 21) if seed == 5 else None}
    for state in sm.ParticleFilter(3, plain=True).steps(L, Window(**settings), seed):
        pairs = state.particles[0]
        np.testing.assert_allclose(Window(**settings)(pairs, L), DenseWindow(**settings)(pairs, L), atol=1e-12)


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize("held", [[(1, 2)], [(0, 7), (4, 1), (2, 3)], [(1, 1), (2, 4), (4, 6)]])
def test_the_sampler_draws_in_proportion_to_w(closed, held):
    L, count = np.random.default_rng(1).random((6, 9)), 20_000
    window = Window((0.5, 2), closed, sigma_min=1)
    sampler = window.sampler(L, np.ones(L.shape, bool), guided=False)
    sampler.t = len(held) - 1
    population = Population.start(count, 6, np.array(held), L)
    sampler.extend(population, 1, np.random.default_rng(0))
    drawn = np.zeros(L.shape)
    for pair, times in Counter(map(tuple, population.pairs[:, len(held)].tolist())).items():
        drawn[pair] = times / count
    W = L * window(held, L)
    assert not drawn[W == 0].any()
    np.testing.assert_allclose(drawn, W / W.sum(), atol=0.012)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(("slope", "centre"), [(1, 20), (-1, 1), (2, 48), (-0.5, 30)])
def test_two_passes_find_a_ridge_of_any_slope_across_the_seam(solver, slope, centre):
    L, columns = planted(slope, centre)
    grouping, window = two_passes(solver, L, Window((0.5, 2)))
    i, j = grouping.pairs.T
    assert window.diagonal.slope == pytest.approx(slope, rel=0.1)
    assert window([], L)[i, j].all()
    assert (columns[i] == j).sum() >= (0.6 if getattr(solver, "plain", False) else 1) * len(set(columns))
    assert all(Order()(grouping.pairs[:k], L)[i[k], j[k]] for k in range(len(i)))


def test_contiguity_alone_takes_the_decoys():
    L, columns = planted(1, 20)
    pairs = sm.DynamicProgramming().solve(L, Order()).pairs
    assert pairs[0, 1] != columns[0] and pairs[-1, 1] != columns[-1]


@pytest.mark.parametrize("solver", SOLVERS)
def test_pins_and_forbidden_pairs(solver):
    L, columns = planted(1, 20)
    pairs = two_passes(solver, L, Window(), pin=[(0, 10), (14, 45)], forbid=[(7, columns[7])])[0].pairs.tolist()
    assert [0, 10] in pairs and [14, 45] in pairs and [7, columns[7]] not in pairs


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (5, 1), (2, 2), (30, 4)])
@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize("level", [0.0, 1.0])
def test_tiny_and_empty_matrices(shape, closed, level):
    for solver in SOLVERS:
        pairs = two_passes(solver, np.full(shape, level), Window(closed=closed))[0].pairs
        assert len(set(pairs[:, 0])) == len(set(pairs[:, 1])) == len(pairs) <= min(shape)


@pytest.mark.parametrize("settings", [{"slopes": (2, 1)}, {"slopes": 1}, {"slopes": (0, 1)}, {"sigma_min": 0}])
def test_bad_settings(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        Window(**settings)
