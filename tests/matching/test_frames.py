"""Mirror images are judged as seen, and the sphere is not flat."""

import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import shapematch as sm

HAND = sm.datasets.shape("hand", 1)


def pictured(shape, y_down=True):
    """The same shape as an image would hold it."""
    xy = shape.points * (100, -100) + 300
    return sm.Points(xy, y_down=y_down) if isinstance(shape, sm.Points) else sm.Contour(xy, shape.closed, y_down=y_down)


DOTS = sm.Points(HAND.points[::6], y_down=False)


@pytest.mark.parametrize("swap", [False, True])
@pytest.mark.parametrize("reflection", [False, True])
@pytest.mark.parametrize(
    ("source", "whole", "settings"),
    [
        (HAND, HAND, {}),
        (HAND, HAND, {"model": "deformable"}),
        (HAND.part(0.1, 0.5), HAND, {}),
        (HAND.part(0.1, 0.5), HAND, {"partial": True}),
        (DOTS, DOTS, {"model": "similarity"}),
        (DOTS, DOTS, {"model": "deformable"}),
    ],
)
def test_a_shape_and_its_picture_are_no_mirror_images(source, whole, settings, reflection, swap):
    target, ours, theirs = pictured(whole), source.points, pictured(source).points
    if swap:
        source, target, ours, theirs = target, source, theirs, ours
    m = pickle.loads(pickle.dumps(sm.match(source, target, reflection=reflection, **settings)))
    size = np.ptp(theirs)
    assert not m.mirrored and m.transform.mirrored and (m.source.y_down, m.target.y_down) == (swap, not swap)
    for carried in (m.transfer(ours), m.transform(ours)):
        np.testing.assert_allclose(carried, theirs, atol=2e-3 * size)
    np.testing.assert_allclose(m.swapped().transform(theirs), ours, atol=2e-3 * np.ptp(ours))
    np.testing.assert_allclose(
        m.transform(m.source.points[m.pairs[:, 0]]), m.target.points[m.pairs[:, 1]], atol=size / 20
    )


def test_a_frame_that_is_not_known_is_the_other_shapes():
    assert sm.match(HAND, pictured(HAND, None)).mirrored
    assert sm.match(pictured(HAND), sm.Contour(HAND.points)).mirrored
    assert sm.match(HAND, pictured(sm.perturb.mirror(HAND))).mirrored


def sky(ra, dec, offsets):
    """Directions at these offsets, in radians, on the plate of a camera that points at (ra, dec)."""
    x, y, z = Rotation.from_euler("yz", [-dec, ra], degrees=True).apply(np.c_[np.ones(len(offsets)), offsets]).T
    return np.degrees(np.c_[np.arctan2(y, x) % (2 * np.pi), np.arctan2(z, np.hypot(x, y))])


@pytest.mark.parametrize(("ra", "dec"), [(150, 20), (0, 5), (40, 60), (200, 89.9), (10, -90)])
@pytest.mark.parametrize("width", [0.3, 25])
def test_a_photograph_is_placed_on_the_sky_to_an_arcsecond(ra, dec, width):
    rng = np.random.default_rng(0)
    plate = np.radians(width) * rng.uniform((-0.5, -0.5), (1.2, 0.5), (90, 2))
    seen = np.flatnonzero(plate[:, 0] < np.radians(width) / 2)[:25]
    catalogue = sm.Points(sky(ra, dec, plate), spherical=True)
    pixels = 3000 * plate[seen] @ [[0.6, 0.8], [-0.8, 0.6]] / np.radians(width) + 2000
    m = sm.match(pixels, catalogue, model="similarity", partial=True)
    assert m.found and m.pairs[:, 1].tolist() == seen.tolist()
    misses = (m.transfer(pixels) - catalogue.points[seen]) * np.c_[
        np.cos(np.radians(catalogue.points[seen, 1])), [1] * 25
    ]
    assert 3600 * np.abs(misses).max() < 1
    assert m.transform.scale == pytest.approx(width / 3000, rel=1e-3)
    back = sm.match(catalogue, pixels, model="similarity", partial=True)
    np.testing.assert_allclose(back.transform(catalogue.points[seen]), pixels, atol=0.1)
    assert np.ptp(m.plot().data[-1].x) < 2 * width


def test_two_overlapping_catalogues_match_rigidly():
    stars = sky(355, 50, np.random.default_rng(1).uniform(-0.3, 0.3, (80, 2)))
    stars = stars[np.argsort(stars[:, 1])]
    m = sm.match(sm.Points(stars[:55], spherical=True), sm.Points(stars[25:], spherical=True), partial=True)
    assert m.pairs.tolist() == [[25 + k, k] for k in range(30)]
    np.testing.assert_allclose(m.transfer(stars[:55]), stars[:55], atol=1e-6)


def test_a_field_too_wide_to_lay_flat_is_refused():
    world = sm.Points(np.random.default_rng(0).uniform((-180, -60), (180, 60), (30, 2)), spherical=True)
    with pytest.raises(ValueError, match="cannot be laid flat"):
        sm.match(world, world)
    with pytest.raises(ValueError, match="latitude from -90 to 90"):
        sm.Points([(10, 100), (20, 30)], spherical=True)
