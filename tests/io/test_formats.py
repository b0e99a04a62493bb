"""TPS, SVG and NumPy files."""

import json

import numpy as np
import pytest
import tifffile
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

import shapematch as sm

RING = "POINTS=4\n0 0\n2 0\n2 2\n0 2\n"
ARC = "POINTS=4\n0 0\n1 1\n2 1\n3 0\n"


def written(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def drawing(folder, body, size='viewBox="0 0 100 100" width="10mm" height="10mm"'):
    return written(folder, "a.svg", f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{body}</svg>')


def test_tps_landmarks_are_scaled_and_named(tmp_path):
    text = "lm=2\r\n1,5 2\r\n3 4\r\nIMAGE=C:\\wings\\a.jpg\r\nSCALE=0,5\r\n\r\nLM3=1\n1 2 3\nID=a\nSCALE=2\n"
    shapes = sm.read_all(written(tmp_path, "a.TPS", text))
    assert {name: shape.points.tolist() for name, shape in shapes.items()} == {
        "a": [[0.75, 1], [1.5, 2]],
        "a (2)": [[2, 4, 6]],
    }


def test_tps_curves(tmp_path):
    file = written(tmp_path, "a.tps", f"LM=1\n5 5\nCURVES=2\n{RING}{ARC}ID=s\n")
    with pytest.warns(UserWarning, match="curves=True"):
        assert sm.read(file).points.tolist() == [[5, 5]]
    assert sm.read(file, curves=True).points[[0, 2, 8]].tolist() == [[5, 5], [2, 0], [3, 0]]
    curves = sm.read_all(file, kind="contour")
    assert {name: curve.closed for name, curve in curves.items()} == {"s/curve 1": True, "s/curve 2": False}
    assert sm.read(written(tmp_path, "b.tps", f"LM=0\nOUTLINES=1\n{ARC}")).closed


def test_an_unscaled_specimen_of_curves_is_in_doubt(tmp_path):
    specimen = f"LM=0\nCURVES=2\n{RING}{ARC}"
    with pytest.warns(UserWarning, match="b: .*no SCALE"):
        sm.read_all(written(tmp_path, "a.tps", f"{specimen}ID=a\nSCALE=2\n{specimen}ID=b\n"))


def test_tps_gaps_are_reported(tmp_path):
    text = "LM=3\n1 2\n-1 -1\n3 4\nID=a\nSCALE=2\nLM=2\nNA NA\n3 4\nID=b\nLM=0\nID=c\n"
    with pytest.warns(UserWarning, match=r"(?s)c: .*a: Missing landmarks: 2.*b: Missing.*no SCALE"):
        shapes = sm.read_all(written(tmp_path, "a.tps", text))
    assert [shape.ids for shape in shapes.values()] == [(1, 3), (2,)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("LM=999999999999\n1 2\n", "declares 999999999999"),
        ("LM=1\n1 2\n3 4\n", "4 values follow"),
        ("LM=-1\n", "declares -1"),
        (f"LM=0\nCURVES=99999999999\n{RING}", "curves and has 1"),
        ("LM=1\n1 x\n", "not a number"),
        ("LM=1\n1 2\nSCALE=0\n", "SCALE"),
        ("LM=1\n1 2\nID=a\n3 4\n", "follow no LM"),
        ("", "no specimen"),
    ],
)
def test_broken_tps(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        sm.read(written(tmp_path, "a.tps", text))


@pytest.mark.parametrize(
    ("body", "area"),
    [
        ('<circle cx="50" cy="50" r="20"/>', 400 * np.pi),
        ('<path d="M10 50a20 10 0 1 1 40 0a20 10 0 1 1 -40 0" transform="skewX(30)"/>', 200 * np.pi),
        ('<g transform="scale(2 3) rotate(30)"><rect width="10" height="5"/></g>', 300),
        ('<path d="M0 0Q30 60 60 0"/>', 1200),
        ('<path d="M20 20h10v10h-10z M0 0h50v50h-50z M90 90h1v1z"/>', 2500),
        ('<rect width="100%" height="100%" fill="teal"/><polygon points="0,0 40,0 0,30" fill="white"/>', 600),
        ('<rect width="90" height="90" fill="#fff"/><polygon points="0,0 40,0 0,30"/>', 600),
        ('<path d="M0 0h30" stroke="red"/><path d="M0 40L30 0.1" stroke="red"/><path d="M0 0v40" stroke="red"/>', 600),
        ('<rect x="200" width="90" height="90"/><rect width="9" height="9"/>', 81),
        ('<marker id="m"><rect width="90" height="90"/></marker><rect width="9" height="9"/>', 81),
        ('<rect width="40" height="20"/><rect width="20" height="40"/>', 1200),
        (
            '<circle r="90" display="none"/><rect width="9" height="9" fill="none" stroke="red"/>',
            81,
        ),
        ('<defs><rect id="r" width="10" height="10"/></defs><use href="#r" transform="scale(2)"/>', 400),
    ],
)
def test_svg_areas(tmp_path, body, area):
    outline = sm.read(drawing(tmp_path, body))
    assert outline.closed and outline.y_down
    assert abs(outline.area) == pytest.approx(area, rel=0.005)


def test_svg_open_stroke_and_several_objects(tmp_path):
    stroke = sm.read(drawing(tmp_path, '<path d="M5 5L20 30L50 5" fill="none" stroke="black"/>', size=""))
    assert (stroke.closed, stroke.points.tolist()) == (False, [[5, 5], [20, 30], [50, 5]])
    assert len(sm.read_all(drawing(tmp_path, '<circle r="9"/><circle cx="40" r="8"/>'))) == 2


NESTED = '<defs><path id="0" d="M0 0h1v1z"/>{}</defs><use href="#12"/>'.format(
    "".join(f'<g id="{k + 1}">' + f'<use href="#{k}"/>' * 10 + "</g>" for k in range(12))
)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (NESTED, "limit"),
        ('<g id="a"><use href="#a"/></g>', "refer to themselves"),
        ("<text>fish</text>", "no path"),
        ('<path d="M0 0L10 0L10 10L5"/>', "malformed"),
        ("<path", "damaged"),
    ],
)
def test_broken_svg(tmp_path, body, message):
    with pytest.raises(ValueError, match=message):
        sm.read(drawing(tmp_path, body))


def test_slicer_landmarks_share_one_frame_and_may_be_missing(tmp_path):
    old = "# CoordinateSystem = 0\n# columns = id,x,y,z,label\nn0,-1,-2,3,a\nn1,,,,b\n"
    points = [{"label": "a", "position": [1, 2, 3]}, {"label": "b", "position": [0, 0, 0], "positionStatus": "missing"}]
    written(tmp_path, "old.fcsv", old)
    written(tmp_path, "new.mrk.json", json.dumps({"markups": [{"controlPoints": points}]}))
    with pytest.warns(UserWarning, match="new, old: Missing landmarks: 'b'"):
        assert [each.points.tolist() for each in sm.read_all(tmp_path).values()] == [[[1, 2, 3]]] * 2


def test_arrays(tmp_path):
    file, stack = tmp_path / "a.npy", np.random.default_rng(0).normal(size=(12, 20, 3))
    np.save(file, stack)
    assert np.array_equal(list(sm.read_all(file).values()), stack)
    np.save(file, stack[0, :, None, :2])
    assert sm.read(file).closed
    np.save(file, np.pad(np.ones((10, 20), bool), 5))
    assert sm.read(file).area == pytest.approx(200, abs=2)


def test_broken_arrays(tmp_path):
    file = tmp_path / "a.npy"
    for array, message in [(np.array([{}]), "pickles"), (np.zeros((2, 30)), "Transpose")]:
        np.save(file, array)
        with pytest.raises(ValueError, match=message):
            sm.read(file)
    with file.open("wb") as stream:
        np.lib.format.write_array_header_1_0(stream, {"descr": "<f8", "fortran_order": False, "shape": (10**12, 2)})
    with pytest.raises(ValueError, match="cut short"):
        sm.read(file)


def test_public_files(data):
    outlines = sm.read_all(data / "morphometrics" / "curves_only.TPS")
    assert outlines["Specimen_463"].points[0] == pytest.approx(np.array([271, 730]) * 0.002717)
    assert [outline.closed for outline in outlines.values()] == [True] * 3
    with pytest.warns(UserWarning, match="Missing landmarks"):
        assert len(sm.read_all(data / "morphometrics" / "data_landmark_trilobite_cephala.tps")) == 300
    with pytest.warns(UserWarning, match="index.csv"):
        assert len(sm.read_all(data / "svg")) == 24


def test_a_slicer_file_that_a_spreadsheet_saved(tmp_path):
    text = "# CoordinateSystem = 0,,,,\n# columns = id,x,y,z,label\nn0,-1,-2,3,a\n,,,,\n"
    assert sm.read(written(tmp_path, "a.fcsv", text)).points.tolist() == [[1, 2, 3]]


def test_holes_of_a_composite_roi_are_no_shapes():
    path = []
    for low, high in [(20, 80), (0, 100), (40, 50), (200, 230)]:  # a hole, its outline, an island in it, and another
        path += [0, low, low, 1, high, low, 1, high, high, 1, low, high, 4]
    roi = ImagejRoi(roitype=ROI_TYPE.RECT, shape_roi_size=len(path), multi_coordinates=np.float32(path))
    assert [abs(shape.area) for shape in sm.read_all({"a.roi": roi.tobytes()}).values()] == [10_000, 100, 900]


def test_what_a_roi_does_not_hold_is_said():
    spline, marks = (ImagejRoi.frompoints([[1, 2], [30, 4], [5, 60]]) for _ in range(2))
    spline.options |= ROI_OPTIONS.SPLINE_FIT
    marks.roitype, marks.counters, marks.counter_positions = ROI_TYPE.POINT, np.uint8([0, 0, 0]), np.uint32([1, 1, 2])
    with pytest.warns(UserWarning, match=r"(?s)a: .*rounded.*b: .*slices"):
        sm.read_all({"a.roi": spline.tobytes(), "b.roi": marks.tobytes()})


def test_channels_of_a_tiff_are_not_opacity(tmp_path):
    channels = np.dstack([np.pad(np.full((n, n), 200, np.uint8), 30 - n // 2) for n in (20, 40)])
    tifffile.imwrite(tmp_path / "a.tif", channels, photometric="minisblack", planarconfig="contig")
    assert [shape.area for shape in sm.read_all(tmp_path / "a.tif").values()] == pytest.approx([400, 1600], abs=3)
