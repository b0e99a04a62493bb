"""What you should have seen in notebooks 6, 7 and 9. `test_7b` is about the second such paragraph of notebook 7."""

import re

import numpy as np
import pytest

from shapematch.experiments.clouds import SHARING
from shapematch.solvers.ktree import distance_matrix
from shapematch.widgets.clouds import HungarianBesideFilter, NeighbourhoodUpdate, RigidToBent
from shapematch.widgets.point_patterns import Figure4, StarFinder, TreeAgainstRelaxation
from shapematch.widgets.rigidity import GrowingTree, Messages


@pytest.mark.parametrize("common", [False, True])
def test_6a_three_edges_a_vertex_fix_every_distance_and_two_let_it_fold(common):
    view = GrowingTree().set(common=common)
    for count in range(3, 13):
        c = view.set(count=count).computed()
        assert len(c.tree.edges) == 3 * count - 6 and np.allclose(c.distances, distance_matrix(c.points))
    c = view.set(remove=1).computed()
    changed = ~np.isclose(c.tree.lengths(c.second), c.tree.lengths(c.points))
    assert np.flatnonzero(changed).tolist() == [28]
    crosses = view.figure.data[-1]
    assert len(crosses.x) and np.all(np.maximum(crosses.x, crosses.y) == 11)


def test_6b_inward_messages_settle_the_root_and_outward_ones_the_rest():
    def beliefs(**settings):
        c = Messages().set(**settings).computed()
        rows = np.exp(c.marginals - c.marginals.max(axis=1, keepdims=True))
        return rows, rows.argmax(axis=1) == c.case.truth

    (none, at_first), (inward, _), (all_, _) = (beliefs(step=step) for step in (0, 3, 6))
    assert none.sum() > 2 * all_.sum() and not at_first.all()
    assert np.isclose(inward, all_).all(axis=1).tolist() == [True] * 4 + [False] * 3
    assert beliefs(step=6, jitter=0)[1].all() and not beliefs(step=6, jitter=30)[1].all()


def tree_and_relaxation(**settings):
    """The share right, for each of the first ten seeds."""
    runs = [TreeAgainstRelaxation().set(seed=seed, **settings).computed() for seed in range(10)]
    return np.array([[c.solved.images, c.relaxed.argmax(axis=1)] == c.case.truth for c in runs]).mean(axis=2).T


def test_7a_relaxation_fails_for_most_seeds_in_a_large_field_unless_tuned():
    (_, small), (tree, large) = tree_and_relaxation(S=15), tree_and_relaxation(S=50)
    assert np.sum(small > 0.5) >= 9 and np.sum(large > 0.5) <= 4 and tree.min() > 0.5
    assert np.mean(np.abs(np.append(small, large) - 0.5) > 0.35) >= 0.8
    assert tree_and_relaxation(S=50, sigma="tuned")[1].mean() > 0.85


def test_7a_updates_sharpen_and_the_tree_fails_only_for_a_cheaper_map():
    view = TreeAgainstRelaxation()
    first, last = (view.set(updates=count).computed().relaxed.max(axis=1).mean() for count in (1, 200))
    assert first < 0.2 and last > 0.7
    for seed in range(3):
        note = view.set(jitter=15, updates=1, seed=seed).note
        optimum, truth = (int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", note))
        assert "wrong map" in note and optimum < truth


def test_7b_relaxation_collapses_under_the_papers_sigma_only():
    broad, tree, tuned = np.reshape([point.mean for point in Figure4().run().results[:24]], (8, 3)).T
    assert broad[0] > 0.85 and broad[-3:].mean() < 0.45 and tree.min() > 0.9 and np.abs(tuned - tree).max() < 0.1


def search(count, jitter, wide=False, draw=0):
    """Whether so many stars are found, and the share of them that the best guess has right."""
    view = StarFinder().set(jitter=jitter, spurious=0)
    stars = np.argsort(np.linalg.norm(view.sky, axis=1))[: 200 if wide else 50]
    view.chosen = sorted(np.random.default_rng(draw).choice(stars, count, replace=False).tolist())
    c = view.computed()
    return c.m.found, c.case.marks(c.m.pairs).sum() / count


def test_7c_sharp_stars_are_found_sooner():
    assert not any(search(3, 0.1, draw=draw)[0] or search(6, 2, draw=draw)[0] for draw in range(3))
    assert all(search(6, 0.1, draw=draw) == (True, 1) for draw in range(3))


def test_7c_a_wide_pattern_bears_less_and_guesses_are_right_before_they_are_found():
    narrow, wide = ([search(12, 2, wide, draw) for draw in range(4)] for wide in (False, True))
    assert np.mean([right for _, right in narrow]) > np.mean([right for _, right in wide]) + 0.3
    assert any(right > 0.7 and not found for found, right in narrow)


def test_9a_each_pair_adds_a_ring():
    view = NeighbourhoodUpdate()
    c = view.computed()
    ours, theirs = (distance_matrix(cloud.points)[0] / c.case.width for cloud in (c.case.source, c.case.target))
    assert np.abs(theirs[c.GC[40] > 0] - ours[40]).max() < 0.15 < ours[40]
    left = [view.set(pairs=count).computed().GC[40] > 0 for count in range(6)]
    assert np.all(np.diff(np.sum(left, axis=1)) <= 0) and left[-1][40] and left[-1].sum() <= 4
    assert np.mean(view.set(pairs=1, radius=0.1).computed().GC[ours > 0.3] > 0) > 0.9


def hungarian_and_filter(seeds=6, **settings):
    """The share right on the shared component, for each seed."""
    view, shares = HungarianBesideFilter().set(**settings), []
    for seed in range(seeds):
        c = view.set(seed=seed).computed()
        drawn = [g.pairs[c.case.shared[g.pairs[:, 0]]] for g in (c.assigned, c.filtered)]
        shares.append([c.case.right(pairs).sum() / max(len(pairs), 1) for pairs in drawn])
    return np.transpose(shares)


def test_9b_the_filters_pairs_hang_together():
    hungarian, ours = np.hstack([hungarian_and_filter(4, clouds=pair) for pair in SHARING])
    assert 0.35 < hungarian.mean() < 0.65 and np.median(ours) > 0.8
    alone, spoilt = hungarian_and_filter(particles=1)[1], hungarian_and_filter(outliers=1, noise=0.06)[1]
    assert np.mean(alone < 0.5) > np.mean(ours < 0.5) < np.mean(spoilt < 0.5)
    every = np.concatenate([ours, alone, spoilt])
    assert np.median(every[every < 0.5]) < 0.15
    assert hungarian_and_filter(1, clouds=()).min() > 0.9


def tree_relaxation_and_filter(**settings):
    view = RigidToBent().set(**settings)
    runs = [view.set(seed=seed).computed() for seed in range(6)]
    right = [[c.case.right(m.pairs, 1e-9).sum() for m in (c.tree, c.relaxed, c.filtered)] for c in runs]
    return np.mean(right, axis=0) / 20


def test_9c_the_model_decides_who_wins():
    assert tree_relaxation_and_filter()[:2].min() > 0.9
    tree, relaxation, ours = tree_relaxation_and_filter(others=20, bend=0.1)
    assert abs(tree - relaxation) < 0.15 and ours > max(tree, relaxation) + 0.1
    assert tree_relaxation_and_filter(others=80, bend=0.2).max() < 0.5
