"""The views of the lessons show what their Python computes, mark what is wrong, and advise what they offer."""

from dataclasses import replace

import numpy as np
import pytest

import shapematch as sm
from shapematch.experiments.hard_cases import CASES, hard_case
from shapematch.experiments.particle_counts import particle_counts
from shapematch.widgets.constraints import ConstraintBench, ParticleCurves
from shapematch.widgets.features import LikelyPartners
from shapematch.widgets.groupings import FilterPlayer, GroupingBuilder
from shapematch.widgets.hard_cases import DamageCurves, HardCases
from shapematch.widgets.parts import Fragments, PartFinder, WindowForming
from shapematch.widgets.point_patterns import StarFinder


def rerun(view, **names):
    """The variables that the view's own Python leaves behind."""
    names["sm"] = sm
    exec(view.code(), names)
    return names


def heat_maps(view):
    return [np.asarray(trace.z) for trace in view.figure.data if trace.type == "heatmap"]


@pytest.mark.parametrize(
    "settings",
    [
        {"noise": 0.035, "placement": 60, "seed": 3, "method": "plain filter", "recede": False},
        {"target": "horse", "placement": "mirrored", "features": "curvature", "constraint": "OneToOne"},
        {"source": "horse", "method": "Hungarian", "constraint": "Unconstrained"},
        {"method": "dynamic programming", "features": ("distance_signature", "curvature")},
    ],
)
def test_the_workbench_shows_the_call_that_reproduces_it(settings):
    bench = sm.explore().set(samples=40, **settings)
    assert np.array_equal(rerun(bench)["m"].pairs, bench.match.pairs)
    dots = bench.figure.data[-2:]
    drawn = np.vstack([np.c_[trace.y, trace.x] for trace in dots])
    assert sorted(drawn.tolist()) == sorted(bench.match.pairs.tolist())


def test_the_workbench_greys_out_what_does_not_apply():
    bench = sm.explore().set(method="Hungarian", target="horse", samples=20)
    off = {name for name, control in bench.controls.items() if control.disabled}
    assert off == {"pose", "particles", "recede", "constraint", "seed"}


def test_the_workbench_takes_your_own_shapes():
    hand = sm.datasets.shape("hand")
    stars = np.random.default_rng(0).random((30, 2))
    for source, target in [(hand, None), (hand.part(0.2, 0.6), hand), (stars[:8], stars), (stars, None)]:
        bench = sm.explore(source, target).set(placement=60)
        assert np.array_equal(rerun(bench, source=None, target=None)["m"].pairs, bench.match.pairs)
        assert bench.match.transform.angle == pytest.approx(60, abs=3)


def test_a_click_on_a_vertex_shows_its_row_of_the_local_matrix():
    view = LikelyPartners().set(sigma_w=0.07, sigma_l=0.2, other="height")
    with view.changing():
        view.clicked({"name": "vertices"}, 12)
    row = rerun(view)["L"][12]
    partners = [trace for trace in view.figure.data if "of this row" in str(trace.hovertext)]
    assert np.allclose(partners[-1].marker.color, row / row.max())


def test_the_builder_refuses_what_the_constraint_rules_out():
    builder = GroupingBuilder()
    for cell in [(0, 0), (5, 5), (10, 10), (15, 15), (7, 12), (5, 5)]:
        with builder.changing():
            builder.clicked({"type": "heatmap"}, cell)
        assert ("break the order" in builder.note) == (cell == (7, 12))
    assert builder.pairs == [(0, 0), (10, 10), (15, 15)]
    assert np.array_equal(heat_maps(builder)[1] > 0, rerun(builder)["GC"] > 0)
    while not builder.controls["greedy"].disabled:
        builder.controls["greedy"].click()
    assert not heat_maps(builder)[1].any()


@pytest.mark.parametrize("plain", [True, False])
def test_the_player_shows_the_chosen_particle_and_its_ancestors(plain):
    player = FilterPlayer().set(plain=plain, seed=2).set(iteration=14)
    with player.changing():
        player.clicked({"name": "particles"}, 5)
    names = rerun(player)
    assert player.particle == 5 and np.array_equal(names["g"], player.state.particles[5])
    _, GC, W = heat_maps(player)
    assert np.array_equal(GC > 0, sm.constraints.Order()(names["g"], names["L"]) > 0) and not W[GC == 0].any()
    (lineage,) = (trace for trace in player.figure.data if trace.type == "scatter" and trace.line.width == 3)
    ancestor = 5
    for state in names["states"][13:0:-1]:
        ancestor = state.parents[ancestor]
    assert lineage.x.tolist() == list(range(1, 15)) and lineage.y[0] == ancestor


@pytest.mark.parametrize("constraint", ["none", "one to one", "order", "yours"])
def test_the_filter_never_beats_the_exact_solver_beside_it(constraint):
    yours = sm.constraints.Order() * (lambda pairs, L: np.triu(np.ones(L.shape)))
    bench = ConstraintBench(yours).set(constraint=constraint, particles=4)
    assert 0 < bench.found.weight <= bench.exact.weight + 1e-12
    assert np.array_equal(rerun(bench, yours=sm.constraints.OneToOne())["g"].pairs, bench.found.pairs)


def test_more_particles_help_the_plain_filter_beyond_the_intervals():
    scores = {(point.method, point.x): point for point, _ in particle_counts([1, 40], trials=8)}
    assert scores["plain, with recede", 1].interval[1] < scores["plain, with recede", 40].interval[0]
    assert max(point.trials.max() for point in scores.values()) <= 1 + 1e-9


@pytest.mark.parametrize("kind", [ParticleCurves, DamageCurves])
def test_measured_curves_draw_what_their_python_computes(kind):
    view = kind()
    view.controls["size"].options = [("tiny", ((1,), 2))]
    view.controls["size"].index = 0
    means = [np.ravel(result)[0].mean for result in view.run().computed().steps]
    assert [trace.y[0] for trace in view.figure.data if trace.showlegend] == means


def test_hard_cases_show_the_call_that_reproduces_them():
    view = HardCases().set(case="noisy", severity=0.55, samples=50, method="plain filter", seed=4)
    assert np.array_equal(rerun(view)["m"].pairs, view.match.pairs)


def texts(view):
    return " ".join([*(text.text for text in view.figure.layout.annotations), view.note])


def crosses(view):
    return sum(len(trace.x) for trace in view.figure.data if trace.type == "scatter" and trace.marker.symbol == "x")


@pytest.mark.parametrize("kind", [PartFinder, Fragments])
def test_a_planted_wrong_placement_is_marked(kind, monkeypatch):
    view = kind().set(noise=0.02)
    assert crosses(view) < 0.1 * len(view.match.pairs) and "mostly wrong" not in texts(view)
    c = view.computed()
    c.m = replace(c.m, pairs=np.add(c.m.pairs, (0, 8)) % (10_000, len(c.m.target)))
    monkeypatch.setattr(view, "computed", lambda: c)
    view.refresh()
    assert crosses(view) == len(c.m.pairs) and "mostly wrong" in texts(view)


def test_views_of_groupings_cross_wrong_pairs():
    builder = GroupingBuilder()
    for cell, wrong in [((3, 3), 0), ((9, 15), 1)]:
        with builder.changing():
            builder.clicked({"type": "heatmap"}, cell)
        assert crosses(builder) == 2 * wrong  # on the shape and on L
    assert crosses(FilterPlayer().set(particles=1)) and crosses(WindowForming())


def test_a_view_advises_its_own_controls_and_a_plot_advises_arguments():
    stars = np.random.default_rng(0).random((2, 20, 2))
    bench = sm.explore(*stars)
    assert "Partial" in texts(bench) and "=True" not in texts(bench) and "Partial" not in texts(bench.set(partial=True))
    assert "partial=True" in sm.match(*stars).plot().to_json()
    text = texts(StarFinder().set(jitter=5))
    assert "Jitter" in text and "model=" not in text


def test_the_papers_own_shapes_exist(data):
    for name, case in CASES.items():
        assert tuple(outline.name for outline in hard_case(name, mpeg7=True)) == case.mpeg7
