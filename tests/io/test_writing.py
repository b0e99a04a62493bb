import csv

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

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
