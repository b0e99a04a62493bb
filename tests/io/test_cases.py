"""Small invented files in `cases/`, each standing for a kind of fault met in real ones."""

import re
from pathlib import Path
from shutil import copy

import numpy as np
import pytest

import shapematch as sm

CASES = Path(__file__).parent / "cases"
pytestmark = pytest.mark.filterwarnings("ignore::shapematch.io.reading.ReadWarning")


def sizes(shapes):
    return [shape.points.shape for shape in shapes.values()]


def box(shape):
    return [*shape.points.min(axis=0), *shape.points.max(axis=0)]


@pytest.mark.parametrize(
    ("file", "advice", "expected", "first"),
    [
        ("errors-beside-sky.csv", {}, [(3, 2)], [150.5, 20.5]),
        ("feret.csv", {}, [(3, 2)], [150.5, 20.5]),
        ("title-over-xyz.txt", {}, [(4, 3)], [12.5, 3.25, 7.75]),
        ("running-id.csv", {"by": ["wing"]}, [(4, 2)] * 2, [0, 0.5]),
        ("repeated-header.csv", {}, [(3, 2)] * 2, [1, 2]),
        ("last-row-average.csv", {}, [(4, 2)], [1.5, 2]),
        ("hash-ids.csv", {}, [(4, 2)], [1.5, 2]),
        ("note-on-first-row.csv", {}, [(5, 2)], [1.5, 2.5]),
        ("latitude-first.csv", {}, [(3, 2)], [10.5, 50.5]),
        ("counts-row.dat", {}, [(8, 2)], [0, 0]),
        ("wide-3d.csv", {"wide": "xyzxyz"}, [(4, 3)] * 3, [85.44, 50.91, 88.1]),
        ("unnamed-xyz.csv", {"columns": ["V1", "V2", "V3"]}, [(4, 3)], [1.5, 2.25, 30.5]),
        ("stars-cat.txt", {}, [(5, 2)], [515.752, 559.232]),
        ("pose-tracks.csv", {}, [(4, 2)] * 4, [75.6, 32.1]),
        ("pose-labels.csv", {}, [(3, 2)] * 3, [49.3, 64.1]),
        ("utf16.txt", {}, [(3, 2)], [1, 2]),
        ("pandas_multi.xlsx", {}, [(3, 2)] * 2, [1.5, 2]),
    ],
)
def test_tables_are_read_or_give_the_argument_that_reads_them(file, advice, expected, first):
    for name, value in advice.items():
        with pytest.raises(ValueError, match=re.escape(f"{name}={value!r}")):
            sm.read_all(CASES / "tables" / file)
    shapes = sm.read_all(CASES / "tables" / file, **advice)
    assert (sizes(shapes), next(iter(shapes.values())).points[0].tolist()) == (expected, first)


@pytest.mark.parametrize(("file", "length"), [("wide-sorted-as-text.csv", 6.21), ("order-column.csv", 4)])
def test_contours_follow_their_numbering(file, length):
    assert sm.read(CASES / "tables" / file, kind="contour").length == pytest.approx(length, abs=0.005)


@pytest.mark.parametrize("file", ["digitised-shapes.txt", "bracket-sections.txt", "ragged-outlines.txt"])
def test_what_is_not_one_table_is_called_that(file):
    with pytest.raises(ValueError, match="not one table"):
        sm.read_all(CASES / "tables" / file)


@pytest.mark.parametrize("field", ["dec60", "ra0", "pole"])
def test_a_photograph_finds_its_stars_anywhere_on_the_sky(field):
    photo, sky = (sm.read(CASES / "tables" / f"sky-{name}.csv") for name in ("photo", field))
    pairs = sm.match(photo, sky, model="similarity", partial=True).pairs
    assert sorted(pairs.tolist()) == [[k, k] for k in range(20)]


@pytest.mark.parametrize("reflection", [True, False])
def test_a_tps_outline_is_no_mirror_image_of_its_photograph(reflection):
    outline, photo = (sm.read(CASES / "tps" / name) for name in ("hand.tps", "hand.png"))
    m = sm.match(outline, photo, reflection=reflection)
    moved = m.transfer(outline.points)
    assert not m.mirrored and moved[:, 0] == pytest.approx(outline.points[:, 0], abs=4)
    assert np.std(moved[:, 1] + outline.points[:, 1]) < 1.5


def test_missing_landmarks_keep_their_places(tmp_path):
    sm.write_tps(sm.read_all(CASES / "tps" / "missing.tps"), file := tmp_path / "a.tps")
    assert [shape.ids for shape in sm.read_all(file).values()] == [(1, 3, 4, 5), (1, 2, 3, 5)]
    assert file.read_text().count("LM=5") == 2
    assert sm.read(CASES / "tps" / "missing_noimage.tps").ids == (1, 3, 4)


@pytest.mark.parametrize(
    ("file", "names", "left_out"),
    [
        ("tps/counter-ids.tps", ["pond_07", "pond_12", "river_03", "river_09"], []),
        ("tps/scale-blank.tps", ["seed_a", "seed_b"], []),
        ("tps/windows-path.tps", ["ala_1"], []),
        ("tps/one-bad-count.tps", ["second", "third"], ["first"]),
        ("tps/undigitised-zeros.tps", ["done"], ["not_yet"]),
        ("images/labels-palette.png", ["3", "7"], []),
        ("images/labels-grey.png", ["3", "7"], []),
        ("images/labels_f32.tif", ["1", "2", "3"], []),
        ("images/ij_truncated.tif", [f"page {k}" for k in range(1, 6)], []),
        ("images/scanner-edge.jpg", ["1", "2"], ["border"]),
        ("images/mac.zip", ["b", "éra-1"], []),
        ("svg/unclosed-beside-filled.svg", ["1", "2"], []),
    ],
)
def test_names_of_what_is_read_and_left_out(file, names, left_out):
    shapes = sm.read_all(CASES / file)
    assert (list(shapes), list(shapes.left_out)) == (names, left_out)


def test_tps_of_the_first_release_opens_whole():
    shapes = sm.read_all(CASES / "tps" / "released.tps")
    assert sizes(shapes) == [(4, 2), (3, 2), (3, 2), (2, 3), (2, 2)] and not shapes.problems
    assert (shapes["photo"].points[1].tolist(), shapes["photo"].y_down, shapes["arc"].closed) == (
        [3e-7, 1],
        True,
        False,
    )


def test_a_folder_gives_its_reasons_file_by_file(tmp_path):
    for file in ("images/one-large-two-small.png", "tps/one-bad-count.tps", "tps/missing.tps", "tables/wide-3d.csv"):
        copy(CASES / file, tmp_path)
    for place in (tmp_path, {file.name: file.read_bytes() for file in tmp_path.iterdir()}):
        shapes = sm.read_all(place)
        assert sum(name.startswith("one-large") for name in shapes) == 3
        assert list(shapes.left_out) == ["one-bad-count/first", "wide-3d.csv"]
        assert shapes.doubts == {"missing/a": "Missing landmarks: 2.", "missing/b": "Missing landmarks: 4."}


def test_read_does_not_choose_between_a_leaf_and_a_ruler():
    with pytest.raises(ValueError, match="2 shapes"):
        sm.read(CASES / "images" / "leaf-and-ruler.png")


@pytest.mark.parametrize("file", ["i64_labels.tif", "rgb16_planar.tif", "thumb.tif"])
def test_kinds_of_tiff(file):
    assert sm.read(CASES / "images" / file).points.mean(axis=0) == pytest.approx([90, 50], abs=0.5)


@pytest.mark.parametrize(("file", "area"), [("clear-wing.jpg", 43_000), ("dull-body.jpg", 24_000)])
def test_pale_and_dull_parts_belong_to_their_object(file, area):
    assert sm.read(CASES / "images" / file).area == pytest.approx(area, rel=0.04)


@pytest.mark.parametrize(
    ("file", "corners"),
    [(name, [20, 20, 80, 70]) for name in ("mask", "opacity0.0", "css_after", "emptypath")]
    + [("symbol_use", [120, 120, 180, 170])]
    + [(name, [10, 5, 90, 95]) for name in ("two-halves", "two-halves-with-detail")],
)
def test_svg_gives_what_is_rendered(file, corners):
    outline = sm.read(CASES / "svg" / f"{file}.svg")
    assert outline.closed and box(outline) == pytest.approx(corners)


def test_imagej_rois():
    cell, edge, marks = sm.read_all(CASES / "other" / "RoiSet.zip").values()
    assert (cell.name, cell.closed, cell.points[0].tolist()) == ("cell", True, [10, 20])
    assert (edge.closed, edge.points[0].tolist()) == (False, [70.5, 20.25])
    assert isinstance(marks, sm.Points) and len(marks) == 3 and cell.y_down and marks.y_down


@pytest.mark.parametrize("file", ["jaw.fcsv", "jaw.mrk.json"])
def test_slicer_landmarks(file):
    jaw = sm.read(CASES / "other" / file)
    assert (jaw.name, jaw.ids, jaw.points[0].tolist()) == ("jaw", ("chin", "angle", "condyle"), [1.5, 2.5, 3.5])
