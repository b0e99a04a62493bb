"""The view of a folder of specimens."""

import re
from base64 import b64decode
from io import BytesIO

import numpy as np
import pandas as pd
import pytest

import shapematch as sm
from shapematch.widgets.morphospace import Specimens

STRAY = "slender/fish-25"


@pytest.fixture
def view():
    return Specimens()


def test_corrections_are_reproduced_and_downloaded_and_can_be_undone(view):
    for name, button in ((STRAY, "Drop"), ("deep/fish-8", "Turn"), ("slender/fish-5", "Mirror")):
        view.set(specimen=name).buttons[button].click()
    exec(view.code(), scope := {"sm": sm})
    assert np.array_equal(scope["c"].points, view.result.points)
    table, tps = map(b64decode, re.findall(r"base64,([^\"]*)", view.controls["downloads"].children[0].value))
    assert np.allclose(pd.read_csv(BytesIO(table))["size"], view.result.sizes)
    assert next(iter(sm.read_all({"shapes.tps": tps}).values())).points == pytest.approx(view.result.points[0])
    view.buttons["Reset"].click()
    assert STRAY in view.result.names


def test_a_click_shows_that_specimen_morphing_from_the_mean(view):
    group = next(trace for trace in view.draw()["data"] if trace.get("name") == "deep")
    with view.changing():
        view.clicked(group, 2)
    own = view.result.aligned[view.result.names.index("deep/fish-6")]
    for share, expected in ((0, view.result.mean.points), (1, own)):
        drawn = view.set(morph=share).figure.data[-1]
        assert np.allclose(np.c_[drawn.x, drawn.y][1:101], expected)
