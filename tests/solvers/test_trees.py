"""k-trees, HUGIN, branch and bound, and relaxation, against exhaustive search."""

from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import shapematch as sm
from shapematch.experiments.point_sets import growing_field, trial
from shapematch.solvers.hugin import Hugin, junction_links, log_similarity, paper_sigma
from shapematch.solvers.ktree import KTree


def all_costs(source, target, tree):
    maps = np.array(list(product(range(len(target)), repeat=len(source))))
    i, j = tree.edges.T
    return maps, np.sum((cdist(target, target)[maps[:, i], maps[:, j]] - cdist(source, source)[i, j]) ** 2, axis=1)


def cost(source, target, tree, images):
    return np.sum((tree.lengths(source) - tree.lengths(target[images])) ** 2)


def small_sets(seed, dimensions):
    """Odd seeds lie on a coarse lattice, which is full of ties, repeated points and flat bases."""
    rng = np.random.default_rng(seed)
    points = rng.integers(0, 3, (11, dimensions)) if seed % 2 else rng.normal(size=(11, dimensions))
    return points[:5].astype(float), points[5:].astype(float)


@pytest.mark.parametrize("dimensions", [2, 3, 4])
def test_a_trees_edges_give_all_distances(dimensions):
    points = np.random.default_rng(dimensions).normal(size=(15, dimensions))
    tree = KTree.random(15, dimensions + 1)
    assert not tree.flat_bases(points)
    assert np.allclose(tree.distances(tree.lengths(points)), cdist(points, points), atol=1e-6)


def test_a_missing_edge_or_a_flat_base_leaves_a_second_embedding():
    points, tree = np.random.default_rng(0).normal(size=(6, 2)), KTree.random(6)
    same = np.isclose(tree.lengths(tree.folded(points, tree.edges[-1, 0])), tree.lengths(points))
    assert same[:-1].all() and not same[-1]
    star = KTree.common_base(4, (0, 1, 2))
    with pytest.raises(ValueError, match="flat"):
        star.embed(star.lengths([(0, 0), (1, 0), (3, 0), (1, 1)]))


def test_k_trees_are_told_from_other_graphs():
    edges = KTree.random(12, seed=3).edges.tolist()
    assert set(map(frozenset, KTree.from_edges(edges).edges.tolist())) == set(map(frozenset, edges))
    octahedron = [(i, j) for i in range(6) for j in range(i) if i - j != 3]
    for other in (edges[:-1], [*edges, (0, 0)], octahedron, []):
        with pytest.raises(ValueError, match=r"no 3-tree|no base"):
            KTree.from_edges(other)
    with pytest.raises(ValueError, match="no base"):
        KTree.common_base(5, (0, 1, 2)).grow(5, (0, 3, 4))


def test_cliques_that_share_a_vertex_are_connected():
    tree = KTree.random(30, seed=1)
    for vertex in tree.vertices:
        holders = {c for c, clique in enumerate(tree.cliques) if vertex in clique}
        assert sum(set(link) <= holders for link in junction_links(tree)) == len(holders) - 1


def test_the_papers_sigma_gives_a_least_similarity_of_1e_minus_12():
    ours, theirs = np.array([1.0, 4.0]), np.array([0.0, 9.0])
    assert np.exp(log_similarity(ours[:, None], theirs, paper_sigma(ours, theirs))).min() * 1e12 == pytest.approx(1)


@pytest.mark.parametrize(("seed", "dimensions"), list(product(range(6), (2, 3))))
def test_hugin_gives_the_exhaustive_max_marginals(seed, dimensions):
    source, target = small_sets(seed, dimensions)
    source = np.vstack([source, target[:1] + 1])
    tree = KTree.random(6, dimensions + 1, seed)
    maps, costs = all_costs(source, target, tree)
    hugin = Hugin(source, target, tree, sigma=1.0)
    assert cost(source, target, tree, hugin.decode()) == pytest.approx(costs.min(), abs=1e-9)
    expected = np.array([[-costs[maps[:, i] == k].min() / 2 for k in range(6)] for i in range(6)])
    assert np.ptp(hugin.max_marginals() - expected) < 1e-9
    assert sm.JunctionTree(tree=tree).solve(source, target).cost == pytest.approx(costs.min(), abs=1e-9)


@pytest.mark.parametrize(("seed", "dimensions"), list(product(range(16), (2, 3))))
def test_branch_and_bound_gives_the_exhaustive_optimum(seed, dimensions):
    source, target = small_sets(seed, dimensions)
    base = np.random.default_rng(seed).permutation(5)[: dimensions + 1]
    tree, solver = KTree.common_base(5, base), sm.JunctionTree(base=base)
    maps, costs = all_costs(source, target, tree)
    solved = solver.solve(source, target)
    assert solved.proved
    assert [solved.cost, cost(source, target, tree, solved.images)] == pytest.approx([costs.min()] * 2, abs=1e-9)

    volumes = np.linalg.det(target[maps[:, base[1:]]] - target[maps[:, base[:1]]])
    unmirrored = volumes * np.linalg.det(source[base[1:]] - source[base[0]]) > -1e-9
    allowed = unmirrored & (maps[:, 1] == 2) & (maps[:, 0] != solved.images[0])
    for restricted in (solver, sm.JunctionTree(tree=tree)):
        answer = restricted.solve(source, target, reflection=False, pin=[(1, 2)], forbid=[(0, solved.images[0])])
        assert answer.cost == pytest.approx(costs[allowed].min(), abs=1e-9)


@pytest.mark.parametrize("jitter", [0, 3, 30])
def test_branch_and_bound_agrees_with_hugin_on_a_thin_base(jitter):
    case = trial(8, 24, jitter, seed=jitter)
    source, tree = case.source.copy(), KTree.common_base(8, (0, 1, 2))
    source[2] = (source[0] + source[1]) / 2 + 1e-3
    m = sm.match(source, case.target, sm.JunctionTree(base=(0, 1, 2)))
    best = cost(source, case.target, tree, Hugin(source, case.target, tree).decode())
    assert cost(source, case.target, tree, m.pairs[:, 1]) == pytest.approx(best)


def test_a_spent_budget_withdraws_the_proof():
    m = sm.match(trial(30, 300, seed=1).source, trial(30, 300, seed=2).target, sm.JunctionTree(budget=300_000))
    assert m.proved is False and not m.found
    assert "not proved" in repr(m) and len(m.pairs) == 30


def test_the_budget_is_ample_at_the_papers_sizes():
    source, solver = 5 * trial(seed=1).source, sm.JunctionTree(budget=sm.JunctionTree().budget // 20)
    assert solver.solve(source, trial(seed=2).target).proved


@pytest.mark.parametrize("support", ["sum", "product"])
def test_a_relaxation_update_follows_its_formula(support):
    source, target = small_sets(0, 2)
    _, before, after = sm.Relaxation(0.7, support, iterations=2).steps(source, target)
    ours, theirs, expected = cdist(source, source), cdist(target, target), before.copy()
    for i, k in np.ndindex(before.shape):
        votes = [np.exp(-((ours[i, j] - theirs[k]) ** 2) / (2 * 0.7**2)) @ before[j] for j in range(5) if j != i]
        expected[i, k] *= np.sum(votes) if support == "sum" else np.prod(votes)
    assert np.allclose(after, expected / expected.sum(axis=1, keepdims=True))


def test_the_tree_outlasts_the_papers_relaxation_as_the_field_grows():
    methods = {"tree": sm.JunctionTree(), "relaxation": sm.Relaxation("paper", iterations=50)}
    *_, tree, relaxation = growing_field(6, methods, progress=False)
    assert tree.x == 50 and tree.interval[0] > 0.8 > relaxation.interval[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": sm.JunctionTree(base=(0, 1, 1))}, "3 different rows"),
        ({"method": sm.JunctionTree(base=(0, 1, 10))}, "3 different rows"),
        ({"method": sm.JunctionTree(tree=KTree.random(10, k=4))}, "need a 3-tree"),
        ({"method": sm.JunctionTree(tree=KTree.random(10))}, "limit"),
        ({"method": sm.JunctionTree(), "partial": True}, "method=None"),
        ({"method": sm.Relaxation(), "reflection": False}, "mirror"),
        ({"method": sm.Relaxation()}, "possible pairs"),
    ],
)
def test_refusals_name_the_cause(arguments, message):
    case = trial(10, 800)
    with pytest.raises(ValueError, match=message):
        sm.match(case.source, case.target, **arguments)
