import csv
from pathlib import Path

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from ktch.io import read_tps

import shapematch as sm
from shapematch.io.writing import write_csv, write_html

XY = np.random.default_rng(0).normal(size=(2, 8, 2))


def test_tps_round_trip_is_exact(tmp_path):
    shapes = {
        "Zoë = 1": sm.Contour(XY[0], y_down=True),
        "arc": sm.Contour(1e-9 * XY[1], closed=False),
        "corner": sm.Points([(-1, -1), (2, 0), (0, 3)]),
        "solid": sm.Points(np.eye(3)),
    }
    sm.write_tps(shapes, tmp_path / "a.tps")
    back = sm.read_all(tmp_path / "a.tps")
    assert list(back) == list(shapes)
    for name, shape in shapes.items():
        assert back[name].points == pytest.approx(shape.points, rel=0, abs=1e-15 if shape.y_down else 0)
        assert (getattr(back[name], "closed", None), back[name].y_down) == (
            getattr(shape, "closed", None),
            bool(shape.y_down),
        )


def test_ktch_sees_upright_shapes_with_gaps_in_their_places(tmp_path):
    shapes = {
        "photo": sm.Points([(1e-7, 2), (3e17, 9.5), (5, 1)], ids=[1, 2, 4], y_down=True),
        "drawn": sm.Points([(1, 2), (3, 4)], ids=[1, 3]),
    }
    sm.write_tps(shapes, tmp_path / "a.tps")
    photo, drawn = (each.landmarks for each in read_tps(tmp_path / "a.tps"))
    gap = [np.nan] * 2
    np.testing.assert_array_equal(photo, [(1e-7, 8), (3e17, 0.5), gap, (5, 9)])
    np.testing.assert_array_equal(drawn, [(1, 2), gap, (3, 4), gap])


def test_named_landmarks_in_3d_keep_one_order(tmp_path):
    class Specimens:
        def items(self):
            yield "part", sm.Points(np.eye(3)[[2, 0]], ids="ca")
            yield "whole", sm.Points(np.eye(3), ids="abc")

    sm.write_tps(Specimens(), tmp_path / "a.tps")
    part, whole = (each.landmarks for each in read_tps(tmp_path / "a.tps"))
    np.testing.assert_array_equal(part, whole * [[1], [np.nan], [1]])


def test_slicer_labels_of_different_files_share_their_numbers(tmp_path):
    shapes = [sm.Points(XY[0, :2], ids=["F-1", "F-3"]), sm.Points(XY[1, :3], ids=["F_1-1", "F_1-2", "F_1-3"])]
    sm.write_tps(shapes, tmp_path / "a.tps")
    np.testing.assert_array_equal(read_tps(tmp_path / "a.tps")[0].landmarks, [XY[0, 0], [np.nan] * 2, XY[0, 1]])


def test_ids_that_only_count_rows_leave_no_gaps(tmp_path):
    sm.write_tps([sm.Points(XY[0], ids=range(8)), sm.Points(XY[1], ids=range(8, 16))], tmp_path / "a.tps")
    assert np.array_equal([each.landmarks for each in read_tps(tmp_path / "a.tps")], XY)


def test_trilobites_are_written_as_they_were_read(data, tmp_path):
    file = data / "morphometrics" / "data_landmark_trilobite_cephala.tps"
    with pytest.warns(UserWarning, match="Missing landmarks"):
        sm.write_tps(sm.read_all(file), tmp_path / "a.tps")
    for ours, theirs in zip(read_tps(tmp_path / "a.tps"), read_tps(file), strict=True):
        np.testing.assert_allclose(ours.landmarks, theirs.landmarks * (theirs.scale or 1))


@pytest.mark.parametrize("existing", [[], ["a.tps"]])
def test_a_failed_write_leaves_no_half_file(tmp_path, monkeypatch, existing):
    for name in existing:
        (tmp_path / name).write_text("precious")

    def fill_the_disk(file, data):
        file.write_text("half")
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        sm.write_tps(XY, tmp_path / "a.tps", overwrite=True)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == dict.fromkeys(existing, "precious")


def test_csv_tells_excel_that_it_is_utf8(tmp_path):
    write_csv(pd.DataFrame({"é": [1]}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == b"\xef\xbb\xbf\xc3\xa9\r\n1\r\n"


def test_tps_from_an_array(tmp_path):
    sm.write_tps(XY, tmp_path / "a.tps", names=["a", "b"])
    assert np.array_equal(sm.read_all(tmp_path / "a.tps")["b"], XY[1])
    for shapes, names in [(XY, ["a"]), (XY, ["a", "b\nLM=0"]), (XY[0], None)]:
        with pytest.raises(ValueError, match="name"):
            sm.write_tps(shapes, tmp_path / "b.tps", names=names)
    assert not (tmp_path / "b.tps").exists()


@pytest.mark.parametrize(
    ("write", "content"),
    [(write_csv, pd.DataFrame({"a": [1]})), (sm.write_tps, XY), (write_html, go.Figure())],
)
def test_nothing_is_overwritten_unasked(tmp_path, write, content):
    file = tmp_path / "result"
    file.write_bytes(b"precious")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        write(content, file)
    assert file.read_bytes() == b"precious"
    write(content, file, overwrite=True)
    assert file.read_bytes() != b"precious"
    assert list(tmp_path.iterdir()) == [file]


def test_html_carries_its_own_script(tmp_path):
    write_html(go.Figure(go.Scatter(name="</script><b>")), tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert len(page) > 1e6 and "</script><b>" not in page


def test_pairs_of_points_keep_rows_and_ids_and_formulas_stay_text(tmp_path):
    ids = ["=1+1", "-a", "@b", "+c", "x\r=y", "é", -3, "plain"]
    sm.match(sm.Points(XY[0], ids=ids, name="=A1"), XY[0, ::-1] - 9).to_csv(tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["source_row"])
    assert [row["source_id"] for row in rows] == ["'=1+1", "'-a", "'@b", "'+c", "x\r=y", "é", "-3", "plain"]
    assert [int(row["target_row"]) for row in rows] == list(range(8))[::-1]
    assert [float(row["target_x"]) for row in rows] == (XY[0, :, 0] - 9).tolist()
    assert rows[0]["source_name"] == "'=A1"


def test_positions_are_along_the_contours_that_were_passed():
    kite = sm.Contour([(0, 0), (3, 1), (4, 4), (0, 2)])
    other = sm.Contour(2 * kite.points[::-1])
    frame = sm.match(kite, other).to_frame()
    assert kite.at(frame["source_position"]) == pytest.approx(frame[["source_x", "source_y"]].to_numpy())
    assert other.at(frame["target_position"]) == pytest.approx(frame[["target_x", "target_y"]].to_numpy())
