from itertools import combinations

import numpy as np
import pytest
from scipy.stats import gmean

import shapematch as sm
from shapematch.experiments import series
from shapematch.experiments.__main__ import main
from shapematch.experiments.labelled import bullseye, labelled_shapes
from shapematch.experiments.part_fitness import BENDS, Sampled, fit_part
from shapematch.experiments.part_retrieval import table_2, winding_parts
from shapematch.experiments.random_parts import EXACT, PRUNING, RandomParts
from shapematch.widgets.retrieval import CollectionMap, PartSearch


@pytest.fixture(scope="module")
def shapes():
    return labelled_shapes(per_class=3)


@pytest.mark.parametrize("seed", range(4))
def test_osb_agrees_with_trying_every_bijection(seed):
    squares, price = np.random.default_rng(seed).random((4, 5)) ** 2, 0.1
    twice = np.hstack([squares, squares])
    costs = [
        twice[rows, columns].sum() + price * (4 - k + columns[-1] - columns[0] + 1 - k)
        for k in range(1, 5)
        for rows in combinations(range(4), k)
        for columns in combinations(range(10), k)
    ]
    assert series.osb(squares, price) == pytest.approx(min(costs))


def test_dtw_repeats_an_element_where_lcss_skips_it():
    squares = np.subtract.outer([1.0, 2, 2, 3], [3.0, 3, 9, 9, 1, 2]) ** 2
    assert (series.windowed_dtw(squares), series.lcss(squares)) == (0, 1)


def test_fitness_drops_the_ends_and_penalises_scale():
    hand = Sampled.whole(sm.datasets.shape("hand"), BENDS)
    vertices = 3 * hand.contour.points[5:20]
    vertices[7] += 0.003
    fit = fit_part(Sampled.part(sm.Contour(vertices, closed=False), BENDS), hand, trim=True)
    assert fit.pairs.tolist() == [[i, i + 5] for i in range(1, 14)]
    assert fit.penalised == pytest.approx(3 * fit.residual, rel=0.01) and fit.residual > 0


def test_random_parts_leave_the_query_out_and_prune_from_the_fifth_part(shapes):
    rounds = list(RandomParts(shapes, sm.DynamicProgramming()).rounds(shapes.index("key-0"), parts=6))
    assert {r.fits["key"][0].contour.name for r in rounds} == {"key-1", "key-2"}
    assert [len(r.fits) for r in rounds[:4]] == [16] * 4
    before = rounds[3].fitness
    assert set(rounds[4].fits) == {c for c in before if before[c] <= PRUNING * min(before.values())} != set(before)
    assert rounds[-1].fitness["key"] == pytest.approx(gmean([r.fits["key"][1].penalised + EXACT for r in rounds]))
    assert rounds[-1].rank("key") == 1


def test_bullseye_counts_class_mates_among_twice_as_many():
    places = np.array([0, 10, 1, 2, 3, 11])
    kites = sm.Collection([sm.datasets.shape("key")] * 6, labels=list("aabbcc"))
    assert bullseye(np.abs(places[:, None] - places), kites).tolist() == [0.5, 0.5, 1, 1, 0.5, 1]


def test_every_method_of_table_2_finds_the_outline_that_a_part_came_from(shapes):
    assert [point.mean for point in table_2(shapes, winding_parts(shapes, ["camel-1"]), tops=[1])] == [1] * 5


def test_the_command_prints_tables_with_intervals(capsys):
    main(["--quick", "--seed", "1", "fig17", "table3"])
    printed = capsys.readouterr().out
    assert "seed 1" in printed and "| 60 | " in printed and "| Rank | random parts |" in printed
    with pytest.raises(SystemExit):
        main(["table9"])


def test_the_gallery_lays_a_part_on_its_own_outline_and_keeps_names_as_text():
    view = PartSearch().set(noise=0)
    overlay = view.figure.data[3]
    assert np.allclose([overlay.x[0], overlay.y[0]], view.hits.query.points[0], atol=0.01)
    figure = sm.Collection({"<b>x</b>": view.hits[0].shape}).search(view.hits.query).plot()
    assert any("&lt;b&gt;x" in note.text for note in figure.layout.annotations)


def test_the_map_keeps_a_class_together_and_follows_clicks():
    view = CollectionMap().set(rerank=True)
    gaps = np.linalg.norm(view.places[:, None] - view.places, axis=2) + 9 * np.eye(96)
    assert np.mean(gaps.argmin(axis=1) // 6 == np.arange(96) // 6) > 0.9
    view.clicked({}, 7)
    assert view.values.kind == "bat"
