from itertools import combinations, product

import numpy as np
import pytest
from scipy.stats import chisquare

from shapematch import DynamicProgramming
from shapematch.constraints import OneToOne, Order, Unconstrained
from shapematch.constraints.population import Population

ORDERS = [Order(closed, *way) for closed in (True, False) for way in ((True,), (False,), (False, True))]


def keeps_order(pairs, order):
    """Straight from the definition: every two pairs on curves, or every three on outlines, agree in sense."""
    if len({i for i, _ in pairs}) < len(pairs) or len({j for _, j in pairs}) < len(pairs):
        return False
    columns = [j for _, j in sorted(pairs)]
    if order.closed:
        senses = {a < b < c or b < c < a or c < a < b for a, b, c in combinations(columns, 3)}
    else:
        senses = {a < b for a, b in combinations(columns, 2)}
    return len(senses) <= 1 if order.reflection else senses <= {not order.backwards}


def test_the_matrix_printed_in_section_7_2():
    expected = [[1, 0, 1, 0, 1], [0] * 5, [0] * 5, [1, 0, 1, 0, 1]]
    assert OneToOne()([(1, 1), (2, 3)], np.ones((4, 5))).tolist() == expected


@pytest.mark.parametrize("closed", [True, False])
def test_the_matrix_printed_in_section_7_3(closed):
    expected = [[0] * 5, [0, 1, 1, 0, 0], [0] * 5, [0, 0, 0, 0, 1]]
    assert Order(closed, reflection=False)([(0, 0), (2, 3)], np.ones((4, 5))).tolist() == expected


def test_the_winning_particle_of_section_6_2():
    """Table 1, which counts from 1."""
    pairs = np.array([(5, 2), (9, 6), (1, 5), (4, 3), (8, 7), (7, 1), (2, 4)]) - 1
    L = np.full((10, 7), 0.01)
    L[*pairs.T] = 0.045, 0.056, 0.195, 0.110, 0.043, 0.152, 0.048
    steps = [Order()(pairs[:k], L) for k in range(8)]
    assert all(allowed[*pair] for allowed, pair in zip(steps, pairs, strict=False)) and not steps[7].any()
    assert [np.array_equal(steps[k], OneToOne()(pairs[:k], L)) for k in range(4)] == [True, True, True, False]
    assert not Order(reflection=False)(pairs[:2], L)[*pairs[2]]
    best = DynamicProgramming().solve(L)
    assert best.pairs.tolist() == sorted(pairs.tolist()) and best.weight == pytest.approx(0.649)


@pytest.mark.parametrize("order", ORDERS)
def test_order_allows_exactly_the_pairs_that_keep_it(order):
    rng = np.random.default_rng(1)
    for _ in range(30):
        L, pairs = np.ones(rng.integers(1, 8, 2)), []
        while True:
            allowed = [cell for cell in product(*map(range, L.shape)) if keeps_order([*pairs, cell], order)]
            assert list(map(tuple, np.argwhere(order(pairs, L)))) == allowed
            if not allowed:
                break
            pairs.append(allowed[rng.integers(len(allowed))])


def soft(pairs, L):
    return np.linspace(0.2, 1, L.size).reshape(L.shape)


@pytest.mark.parametrize("held", [[], [(1, 5)], [(1, 2), (4, 4)]])
@pytest.mark.parametrize("constraint", [*ORDERS[:2], *ORDERS[3:5], OneToOne(), Unconstrained(), Order() * soft])
def test_plain_draws_follow_eq_13(constraint, held):
    rng = np.random.default_rng(2)
    L, pins = rng.uniform(0.2, 1, (6, 7)), np.array(held, int).reshape(-1, 2)
    population = Population.start(3000, 6, pins, L)
    constraint.sampler(L, np.ones(L.shape, bool), guided=False).extend(population, 1, rng)
    counts = np.zeros(L.shape)
    np.add.at(counts, tuple(population.pairs[:, len(held)].T), 1)
    W = L * constraint(pins, L)
    W[tuple(pins.T)] = 0
    assert not counts[W == 0].any()
    assert chisquare(counts[W > 0], 3000 * W[W > 0] / W.sum()).pvalue > 1e-4


def test_products_multiply_and_drop_what_is_implied():
    L, pairs = np.ones((5, 5)), [(0, 0), (2, 2), (3, 4)]
    assert (soft * Order())(pairs, L) == pytest.approx(Order()(pairs, L) * soft(pairs, L))
    assert OneToOne() * Order() == Order() * Unconstrained() == Order()


@pytest.mark.parametrize(
    ("returned", "message"), [(np.ones(3), "L's shape"), (None, "L's shape"), (np.full((3, 3), -1), "from 0")]
)
def test_a_faulty_function_is_explained(returned, message):
    with pytest.raises(ValueError, match=message):
        (Order() * (lambda pairs, L: returned))([], np.ones((3, 3)))


def test_pairs_outside_the_matrix_never_reach_a_kernel():
    with pytest.raises(ValueError, match="out of range"):
        Order()([(3, 0)], np.ones((3, 3)))
