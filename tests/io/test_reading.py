"""Folders and zips, and damage to files of every format."""

import os
import warnings
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import shapematch as sm
from shapematch.io.options import Options
from shapematch.io.reading import _read_files
from shapematch.io.sources import uploaded_files

TABLE = b"x,y\n0,0\n4,0\n0,3\n"
FILES = {
    "wing-10.csv": TABLE,
    "wing-2.csv": TABLE,
    "wing-2.txt": TABLE,
    "more/pair.tps": b"LM=1\n1 2\nID=a\nLM=1\n3 4\nID=b\n",
    "torn.png": b"\x89PNG",
    "photo.heic": b"",
    ".DS_Store": b"",
    "__MACOSX/._wing-2.csv": b"",
}
NAMES = ["more/pair/a", "more/pair/b", "wing-2.csv", "wing-2.txt", "wing-10"]
seeded = settings(deadline=None, derandomize=True, database=None)


def packed(files):
    with ZipFile(buffer := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def parse(name, data):
    _read_files(uploaded_files({name: data}), found := Options())
    return found.shapes, found.left_out | found.doubts


@pytest.mark.parametrize("place", ["wings", "wings.ZIP"])
def test_bad_files_are_named_and_good_ones_kept(tmp_path, place):
    for name, data in FILES.items():
        (tmp_path / "wings" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "wings" / name).write_bytes(data)
    (tmp_path / "wings.ZIP").write_bytes(packed({f"top/{name}": data for name, data in FILES.items()}))
    with pytest.warns(UserWarning) as caught:
        shapes = sm.read_all(tmp_path / place)
    assert list(shapes) == [shape.name for shape in shapes.values()] == NAMES
    assert [line.split(":")[0] for line in str(caught[0].message).splitlines()] == ["photo.heic", "torn.png"]


def test_nothing_to_read(tmp_path):
    with pytest.raises(FileNotFoundError, match="no file or folder"):
        sm.read_all(tmp_path / "absent")
    with pytest.raises(ValueError, match="No shape"):
        sm.read_all(tmp_path)
    with pytest.raises(ValueError, match="Use read_all"):
        sm.read(tmp_path)


def test_limits_are_checked_before_reading(tmp_path, monkeypatch):
    (tmp_path / "a.csv").touch()
    os.truncate(tmp_path / "a.csv", 600_000_000)
    with pytest.raises(ValueError, match="limit is 500 MB"):
        sm.read(tmp_path / "a.csv")
    monkeypatch.setattr("shapematch.io.sources.MAX_ZIP_BYTES", 10_000)
    with pytest.raises(ValueError, match="unpacks to more"):
        parse("a.zip", packed({"a.csv": bytes(20_000)}))


def as_bytes(save):
    save(buffer := BytesIO())
    return buffer.getvalue()


PICTURE = Image.fromarray(np.pad(np.full((6, 9), 255, np.uint8), 4))
SAMPLES = {
    "a.csv": b'title\nspecimen,id,x,y\na,1,0.5,1\na,2,"3",4\nb,1,5,6e1\nb,2,-7,8\n',
    "a.txt": b"1 0.5 1\n2 3 4\n3 5 6\n",
    "a.tps": b"LM=2\n1 2\n3 4\nCURVES=1\nPOINTS=3\n0 0\n1 1\n2 0\nID=a\nSCALE=2\nLM=1\n5 6\n",
    "a.svg": b'<svg viewBox="0 0 9 9"><path transform="scale(2)" d="M0 0C1 2 3 4 5 0A2 3 0 1 1 2 2z"/></svg>',
    "a.npy": as_bytes(lambda file: np.save(file, np.eye(3))),
    "a.xlsx": as_bytes(pd.DataFrame({"x": [1, 2], "y": [3, 5]}).to_excel),
    **{f"a.{kind}": as_bytes(lambda file, kind=kind: PICTURE.save(file, kind)) for kind in ("png", "gif", "tiff")},
}


@pytest.mark.parametrize("name", SAMPLES)
@settings(seeded, max_examples=40)
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 4), st.text('09-.,e \n"=#x', max_size=3)), max_size=3))
def test_damage_gives_shapes_or_a_named_problem(name, edits):
    data = SAMPLES[name]
    for place, cut, text in edits:
        at = int(place * len(data))
        data = data[:at] + text.encode() + data[at + cut :]
    with warnings.catch_warnings(action="ignore"):
        shapes, problems = parse(name, data)
    assert shapes or (edits and name in problems)
    assert all(np.isfinite(shape.points).all() for shape in shapes.values())
    if name in ("a.csv", "a.txt", "a.tps"):  # no library stands between these and a message of our own
        assert "seems to be damaged" not in "".join(problems.values())


@settings(seeded, max_examples=100)
@given(
    xy=st.lists(st.tuples(*[st.floats(-1e30, 1e30)] * 2), min_size=1, max_size=6),
    order=st.permutations(["id", "x", "y", "mag"]),
    separator=st.sampled_from(",;\t| "),
    title=st.sampled_from(["", "# remark\n", "Wings of 2024\n\n"]),
)
def test_any_table_that_pandas_writes_comes_back(xy, order, separator, title):
    frame = pd.DataFrame(xy, columns=["x", "y"]).assign(id=[f"p {k}" for k in range(len(xy))], mag=1.5)
    shapes, problems = parse("a.csv", (title + frame[order].to_csv(sep=separator, index=False)).encode())
    assert not problems
    assert (shapes["a"].points.tolist(), shapes["a"].ids) == (list(map(list, xy)), tuple(frame["id"]))
