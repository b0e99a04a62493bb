import re
from base64 import b64decode
from io import BytesIO

import numpy as np
import pandas as pd
import pytest

import shapematch as sm
from shapematch.experiments.example_files import example_files
from shapematch.widgets.own_data import OwnData


@pytest.fixture
def view():
    return OwnData()


def click(view, name, index):
    with view.changing():
        view.clicked(next(trace for trace in view.draw()["data"] if trace.get("name") == name), index)


def pin(view, k, other):
    """Join the source end of pair k to the target end of another pair."""
    wanted = [view.match.pairs[k, 0], view.match.pairs[other, 1]]
    click(view, "pairs", k)
    click(view, "pairs", len(view.match.pairs) + other)
    return wanted


def upload(view, files):
    details = {"type": "", "size": 0, "last_modified": 0}
    sent = [{"name": name, "content": memoryview(data), **details} for name, data in files.items()]
    view.upload.set_state({"value": sent})


@pytest.mark.filterwarnings("ignore:leaf-3")
def test_corrections_are_obeyed_downloaded_and_reproduced(view):
    pinned = pin(view, 10, 13)
    banned = view.match.pairs[50].tolist()
    click(view.set(click="forbid"), "pairs", 50)
    assert pinned in view.match.pairs.tolist() and banned not in view.match.pairs.tolist()
    link = re.search(r"base64,([^\"]*)", view.controls["downloads"].children[0].value)[1]
    saved = pd.read_csv(BytesIO(b64decode(link)))
    assert np.array_equal(saved[["source_row", "target_row"]], view.match.pairs)
    exec(view.code(), scope := {"sm": sm})
    assert np.array_equal(scope["m"].pairs, view.match.pairs)
    view.release.click()
    assert banned in view.match.pairs.tolist()


def test_a_pin_that_no_match_can_obey_is_undone(view):
    view.set(reflection=False)
    for k, other in ((10, 10), (30, 30), (60, 20)):
        pin(view, k, other)
    assert len(view.match.settings.pin) == 2 and "undone" in view.note


def test_pins_do_not_outlive_their_shapes(view):
    pin(view, 10, 12)
    click(view, "gallery", 3)
    assert (view.match.target.name, view.match.settings.pin) == ("hand-4", ())


def test_uploads_add_up_and_bad_ones_are_named(view):
    upload(view, {"a.csv": b"x,y\n0,0\n4,0\n0,3\n7,9", "<b>.png": b""})
    upload(view, {"b.csv": b"x,y\n8,9\n1,3\n5,0\n1,0"})
    assert sorted(view.match.pairs.tolist()) == [[0, 3], [1, 2], [2, 1], [3, 0]]
    assert "&lt;b&gt;.png" in view._left_out.value
    with pytest.warns(UserWarning, match="png"):
        exec(view.code(), scope := {"sm": sm})
    assert np.array_equal(scope["m"].pairs, view.match.pairs)
    view.clear.click()
    assert len(view.shapes) == 8


def test_a_folder_is_read_again_and_all_that_is_left_out_is_listed(view, tmp_path):
    (tmp_path / "two.csv").write_text("specimen,x,y\na,0,0\na,4,0\na,0,3\nb,1,1\nb,5,1\nb,1,4")
    assert list(view.set(folder=str(tmp_path / "two.csv")).shapes) == ["a", "b"]
    view.set(folder=str(tmp_path))
    names = ["one.png", "two.svg", "three.tps", "four.npy", "five.doc"]
    for name in names:
        (tmp_path / name).write_text("?")
    view.reread.click()
    assert all(name in view._left_out.value for name in names)


def test_pins_are_kept_for_each_pair(view):
    files = example_files()
    upload(view, {name: files[name] for name in ("hand-1.jpg", "hand-2.jpg", "hand-3.jpg")})
    pinned = (tuple(pin(view, 10, 12)),)
    assert "kept" in view.set(partial=True).note
    assert view.set(partial=False).match.settings.pin == pinned
    assert view.set(target="hand-3").set(target="hand-2").match.settings.pin == pinned
    upload(view, {"hand-4.jpg": files["hand-4.jpg"]})
    assert view.match.settings.pin == pinned
    upload(view, {"hand-2.jpg": files["hand-4.jpg"]})
    assert view.match.settings.pin == ()


def test_a_wrong_folder_leaves_nothing_to_download(view, tmp_path):
    with pytest.raises(FileNotFoundError):
        view.set(folder=str(tmp_path / "absent"))
    assert view.controls["downloads"].children[0].value == ""
    assert len(view.set(folder="").shapes) == 8
