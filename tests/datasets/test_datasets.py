from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial import procrustes
from skimage import data as images
from skimage.measure import grid_points_in_poly

import shapematch as sm
from shapematch.datasets import CLASSES, horse, shape, shapes
from shapematch.experiments.truth import pair_errors, right_pairs

every_class = pytest.mark.parametrize("kind", CLASSES)


def crosses_itself(outline):
    z = outline.path @ [1, 1j]
    side = (np.diff(z).conj()[:, None] * (z - z[:-1, None])).imag
    straddles = side[:, :-1] * side[:, 1:] < -1e-24
    return (straddles & straddles.T).any()


def turns(outline):
    edges = np.diff(outline.path @ [1, 1j])
    return np.angle(edges / np.roll(edges, 1))


def test_the_crossing_check_sees_a_crossing():
    assert crosses_itself(sm.Contour([(0, 0), (1, 1), (1, 0), (0, 1)]))
    assert not crosses_itself(sm.Contour([(0, 0), (1, 0), (1, 1), (0, 1)]))


@every_class
def test_outlines_are_simple_anticlockwise_and_one_unit_across(kind):
    for variant in [*range(100), 2**63 - 1]:
        outline = shape(kind, variant)
        assert (outline.name, len(outline), outline.closed) == (f"{kind}-{variant}", 360, True)
        assert outline.area > 0 and not outline.y_down
        assert np.ptp(outline.points, axis=0).max() == pytest.approx(1)
        assert not crosses_itself(outline)


@every_class
def test_variants_differ_in_shape_but_turn_at_the_same_vertices(kind):
    neutral = shape(kind)
    for variant in range(1, 12):
        other = shape(kind, variant)
        assert 1e-4 < procrustes(neutral.points, other.points)[2] < 0.1
        assert np.corrcoef(turns(neutral), turns(other))[0, 1] > 0.9


@every_class
def test_no_class_is_symmetric(kind):
    z = shape(kind).resample(200).points @ [1, 1j]
    z = (z - z.mean()) / np.linalg.norm(z - z.mean())
    turned = max(abs(np.vdot(z, np.roll(z, shift))) for shift in range(20, 181))
    mirrored = max(abs(np.vdot(z, np.roll(z[::-1].conj(), shift))) for shift in range(200))
    assert max(turned, mirrored) ** 2 < 0.995


def test_a_variant_is_the_same_on_every_platform():
    np.testing.assert_allclose(shape("hand", 7).points[100], [0.218389469, 0.100618609], atol=1e-8)
    np.testing.assert_array_equal(shape("hand", np.int64(7)).points, shape("hand", 7).points)


def test_shapes_holds_every_class_by_name():
    named = shapes(per_class=3)
    assert set(named) == {f"{kind}-{variant}" for kind in CLASSES for variant in range(3)}
    np.testing.assert_array_equal(named["cat-2"].points, shape("cat", 2).points)


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: shape("dragon"), "Choose from apple, bat"),
        (lambda: shape(["hand"]), "Choose from"),
        (lambda: shape("hand", -1), "variant must be a whole number"),
        (lambda: shape("hand", 1.5), "variant must be a whole number"),
        (lambda: shapes(0), "per_class must be a whole number"),
        (lambda: shapes(10**9), "per_class must be a whole number"),
    ],
)
def test_bad_requests_say_what_to_do(call, advice):
    with pytest.raises(ValueError, match=advice):
        call()


def test_the_horse_lies_over_its_picture():
    outline, animal = horse(), ~images.horse()
    inside = grid_points_in_poly(animal.shape, outline.points[:, ::-1])
    assert outline.y_down
    assert (inside & animal).sum() / (inside | animal).sum() > 0.99


SQUARE = [(0, 0), (1, 0), (1, 1), (0, 1)]
OBLONG = [(0, 0), (3, 0), (3, 1), (0, 1)]


def paired(source_positions, target_positions, samples=100):
    rows = np.arange(len(source_positions))
    return SimpleNamespace(
        pairs=np.column_stack([rows, rows[::-1]]),
        source_positions=np.array(source_positions),
        target_positions=np.array(target_positions[::-1]),
        target=range(samples),
    )


def test_errors_follow_the_vertices_and_go_the_short_way_round():
    match = paired([0.25, 0.125, 0.0, 0.875], [3 / 8, 2 / 8, 0.99, 0.0])
    errors = pair_errors(match, sm.Contour(SQUARE), sm.Contour(OBLONG))
    np.testing.assert_allclose(errors, [0, 1 / 16, 0.01, 1 / 16], atol=1e-12)


def test_errors_do_not_wrap_on_a_curve():
    curve = sm.Contour(SQUARE, closed=False)
    assert pair_errors(paired([0.0, 1.0], [1.0, 0.9]), curve, curve) == pytest.approx([1, 0.1])


@pytest.mark.parametrize(("samples", "right"), [(200, [1, 0, 0, 0]), (20, [1, 1, 1, 0])])
def test_a_pair_is_right_within_two_percent_or_one_sample(samples, right):
    square = sm.Contour(SQUARE)
    match = paired([0.5] * 4, [0.52, 0.53, 0.55, 0.56], samples)
    assert right_pairs(match, square, square).tolist() == right


def test_truth_needs_aligned_contours():
    square = sm.Contour(SQUARE)
    with pytest.raises(ValueError, match="vertex k"):
        pair_errors(paired([0.0], [0.0]), square, square.resample(8))
    with pytest.raises(ValueError, match="two Contours"):
        pair_errors(SimpleNamespace(source_positions=None), square, square)
