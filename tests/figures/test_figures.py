import re
from dataclasses import replace

import numpy as np
import pytest

import shapematch as sm
from shapematch.figures.match import match_figure
from shapematch.figures.traces import MOST_MARKS, heat_map
from shapematch.geometry.transforms import procrustes
from shapematch.matching.result import Verdict
from shapematch.matching.settings import Settings


def row_for_row(source, target, found=None, reason="", **more):
    """The match that pairs the source's rows with the target's first rows."""
    count = len(source)
    facts = {"distance": 0.0, "mirrored": False, "method": "hand", "settings": Settings("similarity")}
    pairs, transform = np.c_[:count, :count], procrustes(source.points, target.points[:count])
    return sm.Match(
        source=source,
        target=target,
        pairs=pairs,
        judge=lambda: Verdict(found, reason, np.ones(count)),
        transform=transform,
        **facts | more,
    )


def named(figure, name):
    return next(trace for trace in figure.data if trace.name == name)


def words(figure):
    return " ".join(annotation.text for annotation in figure.layout.annotations)


@pytest.fixture
def fish():
    return sm.datasets.shape("fish").resample(40)


def test_the_overlay_lies_on_the_target_and_dots_are_the_pairs(fish):
    target = sm.perturb.scale(sm.perturb.rotate(fish, 50), 7)
    pairs = np.array([(0, 3), (10, 30)])
    figure = match_figure(
        replace(row_for_row(fish, target, L=np.eye(40)), pairs=pairs, judge=lambda: Verdict(None, "", np.ones(2)))
    )
    below, above = (trace for trace in figure.data if trace.xaxis == "x2")
    assert np.allclose(np.c_[below.x, below.y], target.path) and np.allclose(np.c_[above.x, above.y], target.path)
    on_matrix = [trace for trace in figure.data if trace.xaxis == "x3"][1]
    assert np.c_[on_matrix.y, on_matrix.x].tolist() == pairs.tolist()
    assert named(figure, "pairs").hovertext[1].startswith("source 10 ↔ target 30")


def test_wrong_pairs_are_marked_and_counted(fish):
    figure = match_figure(row_for_row(fish, fish), right=np.arange(40) != 6)
    (crosses,) = (trace for trace in figure.data if trace.marker.symbol == "x")
    assert crosses.x.tolist() == [named(figure, "pairs").x[40 + 6]]
    assert "39 of 40 right" in words(figure)


def test_image_coordinates_are_shown_upright(fish):
    picture = sm.Contour(fish.points * [1, -1], y_down=True)
    figure = match_figure(row_for_row(fish, picture))
    heights = named(figure, "pairs").y
    assert np.allclose(heights[:40], heights[40:]) and figure.layout.yaxis2.autorange == "reversed"


@pytest.mark.parametrize("stretch", [(0.1, 0.45), (0.8, 0.2)])
@pytest.mark.parametrize("direction", [1, -1])
def test_a_stretch_of_the_callers_contour_is_drawn_boldly(fish, stretch, direction):
    given = sm.Contour(fish.points[::direction])
    resampled, positions = given.standard(100), given.standard_positions(100)
    figure = match_figure(row_for_row(resampled, resampled, target_stretch=stretch, target_positions=positions))
    (bold,) = (trace for trace in figure.data if trace.xaxis == "x2" and trace.line.width == 4)
    along = (given.locate(np.c_[bold.x, bold.y]) - stretch[0]) % 1
    assert [along.min(), along.max()] == pytest.approx([0, (stretch[1] - stretch[0]) % 1], abs=0.011)


def test_a_failed_match_says_why_and_users_text_stays_text():
    hostile = '<a href="x">$1$ %{y}'
    points = sm.Points([(0, 0), (1, 0), (0, 2)], name=hostile, ids=[hostile] * 3)
    figure = match_figure(row_for_row(points, points, found=False, reason=f"Too few in {hostile}."))
    text = words(figure) + "".join(named(figure, "pairs").hovertext)
    assert "No match found" in text and "Too few in &lt;a" in text
    assert not re.search(r"<a|\$|%\{", text)


@pytest.mark.parametrize("dimensions", [2, 3, 5])
def test_a_huge_field_is_thinned_but_keeps_every_pair(dimensions):
    field = np.random.default_rng(0).random((50_000, dimensions))
    figure = match_figure(row_for_row(sm.Points(field[:12]), sm.Points(field)))
    assert {trace.type for trace in figure.data} == {"scatter" if dimensions == 2 else "scatter3d"}
    assert max(len(trace.x) for trace in figure.data) == MOST_MARKS
    assert len(named(figure, "pairs").x) == 24


def test_a_match_without_pairs_and_a_single_point_can_be_drawn():
    point = sm.Points([(1, 1)])
    empty = replace(row_for_row(point, point), pairs=np.empty((0, 2), int))
    assert "0 pairs" in words(match_figure(empty, right=np.empty(0, bool)))


def test_a_thin_ridge_survives_in_a_reduced_heat_map():
    trace = heat_map(np.eye(1001))
    assert max(trace["z"].shape) <= 200 and (np.diag(trace["z"]) == 255).all()
    assert abs(trace["x0"] + trace["dx"] * (trace["z"].shape[1] - 1) - 1000) < trace["dx"]
