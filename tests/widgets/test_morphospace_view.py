"""The view of a folder of specimens, and what its lesson says should be seen."""

import re
from base64 import b64decode
from io import BytesIO

import numpy as np
import pandas as pd
import pytest

import shapematch as sm
from shapematch.widgets.morphospace import Specimens

STRAY, UPSET = "slender/fish-25", {"deep/fish-8", "slender/fish-5"}


@pytest.fixture
def view():
    return Specimens()


def test_the_stray_comes_first_and_takes_over_a_component(view):
    assert view.values.specimen == STRAY and view.result.suspects == [STRAY]
    squares = view.result.pca().scores[:, :2] ** 2
    assert (squares[view.result.names.index(STRAY)] / squares.sum(axis=0)).max() > 0.5
    view.buttons["Drop"].click()
    table = view.result.to_frame()
    deep, slender = (table.PC1[table.label == form] for form in ("deep", "slender"))
    assert len(table) == 24 and (deep.min() > slender.max() or deep.max() < slender.min())
    view.buttons["Reset"].click()
    assert STRAY in view.result.names


def test_corrections_do_what_the_default_does_and_are_reproduced_and_downloaded(view):
    view.buttons["Drop"].click()
    default = view.result
    assert default.suspects == [] and np.array(default.names)[default.mirrored].tolist() == ["slender/fish-5"]
    assert set(view.set(pose="saved").result.suspects) == UPSET
    for name, button in (("deep/fish-8", "Turn"), ("deep/fish-8", "Turn"), ("slender/fish-5", "Mirror")):
        view.set(specimen=name).buttons[button].click()
    assert view.result.suspects == [] and np.array_equal(view.result.mirrored, default.mirrored)
    assert np.allclose(view.result.pca().shares, default.pca().shares, atol=0.02)
    exec(view.code(), scope := {"sm": sm})
    assert np.array_equal(scope["c"].points, view.result.points)
    table, tps = map(b64decode, re.findall(r"base64,([^\"]*)", view.controls["downloads"].children[0].value))
    assert np.allclose(pd.read_csv(BytesIO(table))["size"], view.result.sizes)
    assert next(iter(sm.read_all({"shapes.tps": tps}).values())).points == pytest.approx(view.result.points[0])


def test_a_click_shows_that_specimen_morphing_from_the_mean(view):
    group = next(trace for trace in view.draw()["data"] if trace.get("name") == "deep")
    with view.changing():
        view.clicked(group, 2)
    own = view.result.aligned[view.result.names.index("deep/fish-6")]
    for share, expected in ((0, view.result.mean.points), (1, own)):
        drawn = view.set(morph=share).figure.data[-1]
        assert np.allclose(np.c_[drawn.x, drawn.y][1:101], expected)
