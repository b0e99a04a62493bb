"""What you should have seen in notebooks 12 and 13."""

import numpy as np
from tests.widgets.test_own_data_view import click, pin

import shapematch as sm
from shapematch.widgets.morphospace import Specimens
from shapematch.widgets.own_data import OwnData


def test_12a_uneven_light_does_not_move_the_outlines():
    shapes = OwnData().shapes
    assert all(sm.match(shapes[f"hand-{k}"], sm.datasets.shape("hand", k)).distance < 0.05 for k in (1, 2))


def test_12a_a_pin_moves_its_neighbours_and_a_ban_hardly_does():
    view = OwnData()
    before, hand = view.match, sm.datasets.shape("hand", 1)
    tips = sm.match(hand, view.shapes["hand-1"]).transfer(hand.at([0.67, 0.5]))
    paired = before.source.points[before.pairs[:, 0]]
    forefinger, middle = np.linalg.norm(paired - tips[:, None], axis=2).argmin(axis=1).tolist()

    def lost():
        return set(map(tuple, before.pairs.tolist())) - set(map(tuple, view.match.pairs.tolist()))

    pin(view, forefinger, middle)
    assert {tuple(pair) for pair in before.pairs[min(forefinger, middle) : max(forefinger, middle)].tolist()} <= lost()
    assert len(view.match.pairs) < len(before.pairs) - 5
    view.release.click()
    click(view.set(click="forbid"), "pairs", 50)
    assert 1 <= len(lost()) <= 5 and len(view.match.pairs) >= len(before.pairs) - 2


def test_12a_landmarks_find_their_namesakes():
    table = OwnData().set(source="landmarks/A", target="landmarks/B").match.to_frame()
    assert len(table) == 12 and table.source_id.equals(table.target_id)


def test_13a_the_stray_takes_over_a_component_and_without_it_the_forms_part():
    view = Specimens()
    assert view.result.suspects == [view.values.specimen] == ["slender/fish-25"]
    squares = view.result.pca().scores[:, :2] ** 2
    assert (squares[view.result.names.index(view.values.specimen)] / squares.sum(axis=0)).max() > 0.5
    view.buttons["Drop"].click()
    table = view.result.to_frame()
    deep, slender = (table.PC1[table.label == form] for form in ("deep", "slender"))
    assert len(table) == 24 and (deep.min() > slender.max() or deep.max() < slender.min())


def test_13a_corrections_do_what_the_default_does_without_help():
    view = Specimens()
    view.buttons["Drop"].click()
    default = view.result
    assert default.suspects == [] and np.array(default.names)[default.mirrored].tolist() == ["slender/fish-5"]
    assert set(view.set(pose="saved").result.suspects) == {"deep/fish-8", "slender/fish-5"}
    for name, button in (("deep/fish-8", "Turn"), ("deep/fish-8", "Turn"), ("slender/fish-5", "Mirror")):
        view.set(specimen=name).buttons[button].click()
    assert view.result.suspects == [] and np.array_equal(view.result.mirrored, default.mirrored)
    assert np.allclose(view.result.pca().shares, default.pca().shares, atol=0.02)
