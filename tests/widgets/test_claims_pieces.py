"""What notebook 14, and notebook 8's section on pieces, say that a student will see."""

import datetime
import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

import shapematch as sm
from shapematch.experiments.parts import broken
from shapematch.experiments.pieces import shattered
from shapematch.widgets.pieces import Reassembly

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


@pytest.fixture
def view():
    return Reassembly()


def words(view):
    return " ".join(note.text for note in view.figure.layout.annotations)


def test_14a_several_groups_grow_and_three_pieces_that_meet_close_a_loop(view):
    joins, most_colours = [set(pair) for pair in view.whole.joins], 0
    triangles = 0
    for made in range(1, len(joins) + 1):
        view.set(made=made, refusal=0)
        most_colours = max(most_colours, len({trace.fillcolor for trace in view.figure.data} - {None}))
        a, b = joins[made - 1]
        if any({a, c} in joins[:made] and {b, c} in joins[:made] for c in view.whole.pieces):
            triangles += 1
            assert "closes a loop" in words(view)
    assert triangles and most_colours >= 3  # grey, and two groups


def test_14a_in_the_whole_apple_refused_joins_want_an_edge_that_is_taken(view):
    assert {m.reason for m in view.whole.refused.values()} == {"a surer join has taken the edge"}
    assert len(view.whole.refused) > 2 and "taken the edge" in words(view)


@pytest.mark.parametrize(
    ("settings", "least", "most"),
    [({"wear": 0.3}, 1, 1), ({"wear": 1}, 6, 8), ({"loss": 30}, 2, 4), ({"kind": "fork", "wear": 0.3}, 2, 8)],
)
def test_14a_wear_loss_and_thin_parts_leave_pieces_apart_but_not_wrong(view, settings, least, most):
    assert least <= len(view.set(**settings).whole.groups) <= most and "none placed wrongly" in words(view)


def test_a_misplaced_piece_is_crossed_and_counted(view, monkeypatch):
    monkeypatch.setattr("shapematch.widgets.pieces.misplaced", lambda whole, truth, groups: [3])
    labels = [text for trace in view.set(refusal=0).figure.data if trace.mode == "text" for text in trace.text]
    assert [text for text in labels if "✗" in text] == ["3 ✗"] and "1 placed wrongly" in words(view)


def test_a_scan_is_put_together_and_a_shape_leads_back(view):
    picture = Image.new("L", (1800, 1200), 245)
    for k, piece in enumerate(shattered(sm.datasets.shape("apple"), 6, 1)):
        xy = 650 * sm.perturb.rotate(piece, 65 * k).points
        xy += np.array([k % 3, k // 3]) * 600 + 300 - (xy.min(axis=0) + xy.max(axis=0)) / 2
        ImageDraw.Draw(picture).polygon(xy.ravel().tolist(), fill=40)
    picture.save(content := io.BytesIO(), "PNG")
    now = datetime.datetime.now(datetime.UTC)
    view.upload.value = [
        {"name": "scan.png", "type": "", "size": 0, "content": content.getbuffer(), "last_modified": now}
    ]
    assert [len(group) for group in view.whole.groups] == [6] and "read_all" in view.code()
    assert view.controls["wear"].disabled
    assert len(view.set(kind="apple").whole.pieces) == 8 and not view.controls["wear"].disabled


def test_a_long_crack_survives_noise_and_a_wrong_piece_is_usually_not_found():
    apple = sm.datasets.shape("apple").standard(360)
    cracks = [broken(apple, 0.22, 0.91, seed) for seed in range(8)]
    for one, other in cracks:
        mild, worst = (sm.join(sm.perturb.noise(sm.perturb.rotate(one, 100), noise), other) for noise in (0.03, 0.05))
        assert mild.found and abs(worst.transform.angle + 100) < 5
    assert sum(sm.join(one, broken(apple, 0.22, 0.91, 50 + k)[1]).found for k, (one, _) in enumerate(cracks)) <= 2
