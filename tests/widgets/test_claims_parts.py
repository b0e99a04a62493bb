"""What you should have seen in notebooks 8, 10 and 11. `test_8b` is about the second such paragraph of notebook 8."""

import numpy as np
import pytest

import shapematch as sm
from shapematch.experiments.labelled import bullseye
from shapematch.widgets.classification import ClassRanking, ClassRanks
from shapematch.widgets.parts import FRAMES, Fragments, PartFinder, WindowForming
from shapematch.widgets.retrieval import CollectionMap, PartSearch, Table2

STARTS = [k / 10 for k in range(10)]


def headline(view):
    return view.figure.layout.annotations[-1].text


def test_8a_scale_makes_no_difference():
    view = PartFinder()
    places = [view.set(scale=scale).match.target_stretch for scale in (0.5, 1, 2)]
    assert np.ptp(places, axis=0).max() < 0.005 and view.match.found and view.right.mean() > 0.8


@pytest.mark.parametrize("part", [(0.28, 0.31), (0.44, 0.47)])
def test_8a_the_side_of_a_finger_is_not_found(part):
    assert "No match found" in headline(PartFinder().set(target="itself", part=part))


def test_8a_one_finger_shares_its_confidence_with_the_others():
    view = PartFinder()
    fingers = [view.set(part=part).match for part in ((0.26, 0.42), (0.42, 0.58), (0.59, 0.75))]
    assert all(m.alternatives for m in fingers) and view.set(part=(0.1, 0.9)).right.mean() > 0.8
    assert view.match.confidence.mean() > np.mean([m.confidence.mean() for m in fingers]) + 0.15


def test_8a_a_stranger_nearly_never_holds_the_part_and_never_rightly():
    view, found = PartFinder().set(target="a stranger"), 0
    for kind in sm.datasets.CLASSES:
        found += view.set(kind=kind).match.found
        assert len(view.match.pairs) and "wrong" in headline(view)
    assert found <= 2


def test_8b_the_window_starts_flat_and_closes_in():
    first, later = (WindowForming().set(iteration=t).computed().weights for t in (1, 15))
    assert first.min() > 0.8 and np.mean(later > 0.1) < 0.3


@pytest.mark.parametrize("points", [30, 50, 75, 100])
def test_8b_the_window_finds_the_place_and_the_slope_for_every_seed(points):
    view = WindowForming().set(points=points, iteration=FRAMES + 1)
    for seed in range(21):
        c = view.set(seed=seed).computed()
        assert c.problem.right(c.pairs).mean() > 0.6
        assert c.diagonal.slope == pytest.approx(np.ptp(c.problem.partners) / 14, abs=0.15)
    assert c.problem.right(c.ordered.pairs).mean() < 0.7


def test_8b_it_works_on_most_other_parts_and_least_on_a_coarse_outline():
    view = WindowForming().set(iteration=FRAMES + 1)

    def share_placed(points):
        runs = [view.set(kind=k, start=s, points=points).computed() for k in sm.datasets.CLASSES for s in (0.2, 0.7)]
        return np.mean([c.problem.right(c.pairs).mean() > 0.5 for c in runs])

    assert share_placed(30) < share_placed(75) > 0.65


def test_8c_a_crack_survives_noise_and_a_wrong_piece_is_usually_refused():
    view = Fragments()
    for noise in (0, 0.05):
        assert all(view.set(crack=crack, noise=noise).match.found and view.right.mean() > 0.8 for crack in (1, 2, 3))
    view.set(noise=0, stranger=True)
    verdicts = [(view.set(crack=crack).match.found, "wrong" in headline(view)) for crack in range(8)]
    found, marked = np.transpose(verdicts)
    assert found.sum() <= 2 and marked.all()


def class_mates(view, **settings):
    return view.set(**settings).hits.labels.count(view.values.kind)


def test_10a_long_parts_find_their_class_and_some_short_ones_do_not():
    view = PartSearch()
    long, short = ([class_mates(view, start=start, length=length) for start in STARTS] for length in (0.3, 0.1))
    assert min(long) >= 7 and max(short) == 8 and min(short) <= 3


def test_10a_only_a_clean_side_gives_an_apple_away():
    view = PartSearch().set(kind="apple", length=0.1, start=0.1)
    assert class_mates(view) <= 2 and class_mates(view, noise=0) >= 6


def test_10a_reranking_helps_when_the_first_hit_is_right():
    view, gains = PartSearch().set(length=0.1), {True: [], False: []}
    for kind in ("camel", "apple"):
        for start in STARTS:
            if (plain := class_mates(view, kind=kind, start=start, rerank=False)) < 8:
                gains[view.hits.labels[0] == kind].append(class_mates(view, rerank=True) - plain)
    assert np.mean(gains[True]) > 1 and np.median(gains[False]) <= 0


def test_10b_the_first_hit_is_easy_and_the_filter_leads_further_down():
    """At the quick size. The full one shows the same, in five times as long."""
    table = np.reshape([point.mean for point in Table2().run().results], (5, 4))
    assert table[:, 0].min() == 1 and table[0, -1] > table[1:4, -1].max() + 0.05


def score(view, **settings):
    c = view.set(**settings).computed()
    return bullseye(c.D, c.shapes).mean()


def test_10c_reranking_mends_bent_classes_and_forgets_which_are_alike():
    view = CollectionMap()
    assert score(view) + 0.04 < score(view, rerank=True) > 0.95
    assert score(view, bend=0, rerank=False) > 0.99
    labels = np.array(view.computed().shapes.labels)
    strangers = labels[:, None] != labels
    cat, camel, apple = (view.places[labels == kind].mean(axis=0) for kind in ("cat", "camel", "apple"))
    assert 3 * np.linalg.norm(cat - camel) < np.linalg.norm(cat - apple)
    plain = view.computed().D[strangers]
    reranked = view.set(rerank=True).computed().D[strangers]
    assert reranked.std() / reranked.mean() < 0.5 * plain.std() / plain.mean()


def test_10c_four_shapes_a_class_form_no_chains(data):
    view = CollectionMap().set(mpeg7=True)
    assert score(view) == pytest.approx(score(view, rerank=True), abs=0.02)


def test_11a_the_true_class_outlasts_its_rivals_and_most_are_pruned():
    rounds = ClassRanking().set(parts=20).rounds
    assert len({tuple(r.fitness)[:3] for r in rounds[:4]}) > 1 and {r.rank("cat") for r in rounds[4:]} == {1}
    assert len(rounds[3].fits) == 16 and max(len(r.fits) for r in rounds[4:]) < 8
    misled = ClassRanking().set(kind="elephant", parts=20).rounds
    assert misled[0].rank("elephant") > 1 == misled[-1].rank("elephant")


def test_11b_one_part_errs_by_the_seed_and_five_are_enough():
    def mistakes(**settings):
        return frozenset(label for label, rank in ClassRanks().set(**settings).run().results if rank > 1)

    assert len({mistakes(seed=seed) for seed in range(3)} - {frozenset()}) == 3 and len(mistakes(parts=5)) <= 1


def test_11b_the_device_classes_rank_worse(data):
    """Every other device against every tenth other class."""
    classifier = ClassRanks().set(mpeg7=True).computed().classifier
    devices = [label for label in classifier.members if label.startswith("device")]
    others = [label for label in classifier.members if label not in devices][::10]
    red, blue = (np.mean(list(classifier.ranks(labels, parts=5).values())) for labels in (devices[::2], others))
    assert red > 1.5 * blue
