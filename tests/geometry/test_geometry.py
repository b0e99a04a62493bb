import pickle

import numpy as np
import pytest
from scipy import linalg, spatial
from scipy.interpolate import RBFInterpolator
from scipy.spatial.distance import cdist, pdist
from scipy.spatial.transform import Rotation
from scipy.stats import special_ortho_group

from shapematch import Contour, Points
from shapematch.datasets import CLASSES, shape
from shapematch.geometry import perturb
from shapematch.geometry.coordinates import MAX_POINTS, spread
from shapematch.geometry.transforms import MODELS, ThinPlateSpline, fit, fit_affine, procrustes

SQUARE = [(0, 0), (2, 0), (2, 2), (0, 2)]

in_2d_and_3d = pytest.mark.parametrize("dimensions", [2, 3])
closed_and_open = pytest.mark.parametrize("closed", [True, False])


@pytest.fixture(params=range(4))
def rng(request):
    return np.random.default_rng(request.param)


def assert_close(actual, expected, atol=1e-9):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=atol)


class TestContour:
    def test_length_and_area_agree_with_the_convex_hull(self, rng):
        hull = spatial.ConvexHull(rng.normal(size=(40, 2)))
        vertices = hull.points[hull.vertices]
        assert_close(Contour(vertices).length, hull.area)
        assert_close(Contour(vertices).area, hull.volume)
        assert_close(Contour(vertices[::-1] + 1e7).area, -hull.volume, atol=1e-6)

    @pytest.mark.parametrize(
        "xy",
        [
            [*SQUARE, SQUARE[0]],
            [*SQUARE, SQUARE[0], SQUARE[0]],
            np.repeat(SQUARE, 3, axis=0),
            np.array(SQUARE, dtype=np.uint8),
            np.array(SQUARE, dtype=np.int32)[:, None],
            np.asfortranarray(SQUARE, dtype=np.float32),
        ],
    )
    def test_usual_layouts_give_the_same_outline(self, xy):
        outline = Contour(xy)
        assert_close(outline.points, SQUARE)
        assert_close(outline.positions, [0, 0.25, 0.5, 0.75])

    def test_positions_wrap_on_an_outline_and_stop_on_a_curve(self):
        assert_close(Contour(SQUARE).at([-0.125, 1.125]), [(0, 1), (1, 0)])
        assert_close(Contour(SQUARE, closed=False).at([-1, 0.5, 2]), [(0, 0), (2, 1), (0, 2)])

    @pytest.mark.parametrize("count", [2, 9, 10, 17, 700])
    def test_locate_agrees_with_every_edge_tried_in_turn(self, rng, count):
        walk = Contour(rng.normal(size=(count, 2)).cumsum(axis=0), closed=False)
        queries = np.vstack([walk.points + rng.normal(size=(count, 2)), 50 * rng.normal(size=(20, 2))])
        edges, offsets = np.diff(walk.points, axis=0), queries[:, None] - walk.points[:-1]
        along = np.clip((offsets * edges).sum(axis=2) / (edges**2).sum(axis=1), 0, 1)
        least = np.linalg.norm(offsets - along[..., None] * edges, axis=2).min(axis=1)
        assert_close(np.linalg.norm(walk.at(walk.locate(queries)) - queries, axis=1), least)

    @closed_and_open
    def test_locate_agrees_with_a_dense_search(self, rng, closed):
        contour, queries = Contour(rng.normal(size=(9, 2)), closed), rng.normal(size=(30, 2))
        nearest = cdist(queries, contour.at(np.linspace(0, 1, 20_000))).min(axis=1)
        found = np.linalg.norm(contour.at(contour.locate(queries)) - queries, axis=1)
        assert_close(found, nearest, atol=1e-3)

    @closed_and_open
    def test_resampling_is_even_along_the_length(self, closed):
        contour = Contour(shape("cat").points, closed)
        assert_close(contour.locate(contour.resample(50).points), np.linspace(0, 1, 50, endpoint=not closed))

    def test_two_parts_make_the_whole(self, rng):
        outline, (start, stop) = shape("bird"), rng.random(2)
        part, rest = outline.part(start, stop), outline.part(stop, start)
        assert_close(part.length, (stop - start) % 1 * outline.length)
        assert_close(part.length + rest.length, outline.length)
        assert_close(part.points[[0, -1]], rest.points[[-1, 0]])

    @closed_and_open
    def test_the_whole_part_keeps_every_vertex(self, closed):
        contour = Contour(SQUARE, closed)
        assert_close(contour.part(0, 1).points, contour.path)

    @closed_and_open
    def test_standard_samples_ignore_pose_unit_start_and_direction(self, rng, closed):
        for kind in CLASSES:
            points = shape(kind, 1).points[: None if closed else 200]
            unit = 10 ** rng.uniform(-9, 9)
            matrix, offset = unit * special_ortho_group.rvs(2, random_state=rng), unit * rng.normal(size=2)
            retraced = np.roll(points, rng.integers(360) * closed, axis=0)[:: rng.choice([1, -1])]
            moved = Contour(retraced @ matrix + offset, closed).standard(40).points
            assert_close((moved - offset) @ np.linalg.inv(matrix), Contour(points, closed).standard(40).points)

    def test_standard_samples_of_a_symmetric_outline_ignore_rounding(self, rng):
        dart = Contour([(-3, 0), (0, -1), (3, 0), (0, 2)])
        turned = perturb.rotate(dart, rng.uniform(0, 360))
        assert_close(turned.standard_positions(7), dart.standard_positions(7))


@pytest.mark.parametrize("kind", [Contour, Points])
class TestBothKinds:
    def test_the_input_is_copied_and_the_copy_is_fixed(self, kind):
        xy = np.array(SQUARE, dtype=float)
        made = kind(xy)
        xy += 1
        assert_close(np.asarray(made), SQUARE)
        with pytest.raises(ValueError, match="read-only"):
            made.points[0] = 5

    def test_labels_survive_pickling_and_perturbing(self, kind):
        made = perturb.mirror(pickle.loads(pickle.dumps(kind(SQUARE, name="tile", y_down=True))))
        assert (type(made), made.name, made.y_down) == (kind, "tile", True)

    @pytest.mark.parametrize(
        ("xy", "advice"),
        [
            ([(0, 0), (1, np.nan), (2, 2)], "Row 1"),
            ([(0, 0), (1, 1), (np.inf, 2)], "Row 2"),
            ([(1e200, 0), (1, 1), (0, 2)], "Row 0"),
            ([(0, 0), (1, None), (2, 2)], "Row 1"),
            ([(0, 0), (1,), (2, 2)], "equal length"),
            (np.ones((4, 2), complex), "complex"),
            ("bat.png", r"read\(path\)"),
            ([1, 2, 3], "one point a row"),
            (None, "one point a row"),
            (np.ones((4, 3, 2)), "one point a row"),
            (np.ones((2, 50)), "(?i)transpose"),
            (np.empty((0, 2)), "at least"),
            (np.broadcast_to(0.0, (MAX_POINTS + 1, 2)), "at most"),
        ],
    )
    def test_bad_coordinates_say_what_to_do(self, kind, xy, advice):
        with pytest.raises(ValueError, match=advice):
            kind(xy)


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: Contour([(1, 1)] * 5), "zero length"),
        (lambda: Contour([(0, 0), (1, 1), (0, 0)]), "Too few points"),
        (lambda: Contour([(0, 0)], closed=False), "Too few points"),
        (lambda: Contour(SQUARE).resample(2), "whole number"),
        (lambda: Contour(SQUARE).resample(10.5), "whole number"),
        (lambda: Contour(SQUARE).resample(10**12), "whole number"),
        (lambda: Contour(SQUARE).part(0.3, 0.3), "fractions of the length"),
        (lambda: Contour(SQUARE).part(10, 60), "fractions of the length"),
        (lambda: Contour(SQUARE).part(0, np.nan), "fractions of the length"),
        (lambda: Contour(SQUARE, closed=False).part(0.8, 0.2), "closed outline"),
        (lambda: Contour(SQUARE).locate([(1, 2, 3)]), r"shape \(k, 2\)"),
        (lambda: Points(SQUARE, ids="ab"), "one id a point"),
        (lambda: perturb.occlude(Contour(SQUARE), 1), "within the length"),
    ],
)
def test_bad_requests_say_what_to_do(call, advice):
    with pytest.raises(ValueError, match=advice):
        call()


class TestTransforms:
    @in_2d_and_3d
    def test_procrustes_leaves_the_disparity_that_scipy_finds(self, rng, dimensions):
        source, target = rng.normal(size=(2, 12, dimensions))
        residual = np.sum((procrustes(source, target)(source) - target) ** 2)
        total = np.sum((target - target.mean(axis=0)) ** 2)
        assert_close(residual / total, spatial.procrustes(target, source)[2])

    def test_rigid_fits_agree_with_scipy(self, rng):
        source, target = (points - points.mean(axis=0) for points in rng.normal(size=(2, 12, 3)))
        assert_close(fit("rigid", source, target).matrix, linalg.orthogonal_procrustes(source, target)[0].T)
        proper = Rotation.align_vectors(target, source)[0].as_matrix()
        assert_close(fit("rigid", source, target, mirrored=False).matrix, proper)

    @pytest.mark.parametrize("mirrored", [False, True])
    def test_a_demanded_handedness_gives_the_complex_regression(self, rng, mirrored):
        source, target = rng.normal(size=(2, 12, 2))
        z = source @ [1, -1j if mirrored else 1j]
        slope, offset = np.polyfit(z, target @ [1, 1j], 1)
        fitted = procrustes(source, target, mirrored=mirrored)
        assert fitted.mirrored == mirrored
        assert_close(fitted(source) @ [1, 1j], slope * z + offset)
        assert_close([fitted.scale, fitted.angle], [abs(slope), np.angle(slope, deg=True)])

    @in_2d_and_3d
    def test_flat_points_are_not_mirrored(self, rng, dimensions):
        flat = rng.normal(size=(8, dimensions - 1)) @ rng.normal(size=(dimensions - 1, dimensions))
        target = flat @ special_ortho_group.rvs(dimensions, random_state=rng)
        for model in MODELS:
            fitted = fit(model, flat, target)
            assert not fitted.mirrored
            assert_close(fitted(flat), target, atol=1e-7)

    @in_2d_and_3d
    def test_the_affine_fit_is_least_squares(self, rng, dimensions):
        source, target = rng.normal(size=(2, 12, dimensions))
        solution = linalg.lstsq(np.column_stack([source, np.ones(12)]), target)[0]
        fitted = fit_affine(source, target)
        assert_close(np.vstack([fitted.matrix.T, fitted.translation]), solution)
        assert_close(fitted.inverse(fitted(source)), source)
        assert_close(fitted.rotation, linalg.polar(fitted.matrix)[0])

    @pytest.mark.parametrize("smoothing", [0, 0.1])
    @pytest.mark.parametrize(("dimensions", "kernel"), [(2, "thin_plate_spline"), (3, "linear")])
    def test_the_spline_agrees_with_scipy(self, rng, dimensions, kernel, smoothing):
        source, target, queries = rng.normal(size=(3, 15, dimensions))
        size = spread(source)
        reference = RBFInterpolator(source / size, target, kernel=kernel, degree=1, smoothing=smoothing)
        assert_close(ThinPlateSpline(source, target, smoothing)(queries), reference(queries / size), atol=1e-5)

    def test_the_inverse_spline_returns_the_pairs(self, rng):
        source, target = rng.normal(size=(2, 10, 2))
        assert_close(ThinPlateSpline(source, target, 0).inverse(target), source, atol=1e-5)

    @pytest.mark.parametrize("model", MODELS)
    @pytest.mark.parametrize("unit", [1e-12, 1e12])
    def test_fits_ignore_unit_and_origin(self, rng, model, unit):
        source, target, queries = points = rng.normal(size=(3, 12, 2))
        far_source, far_target, far_queries = unit * (points + 1e4)
        far = fit(model, far_source, far_target)(far_queries)
        assert_close(far / unit - 1e4, fit(model, source, target)(queries), atol=1e-7)

    @pytest.mark.parametrize("model", MODELS)
    @pytest.mark.parametrize("source", [[(1, 1)], [(1, 1)] * 4, [(0, 0), (1, 2)], [*SQUARE, *SQUARE]])
    def test_too_few_or_repeated_points_still_give_the_shift(self, model, source):
        source = np.array(source, dtype=float)
        assert_close(fit(model, source, source + 3)([(5, -2)]), [(8, 1)], atol=1e-6)


class TestPerturb:
    @pytest.mark.parametrize("change", [perturb.noise, perturb.bend])
    def test_random_changes_follow_their_seed_and_the_unit(self, change):
        fish = shape("fish")
        changed = change(fish, 0.05, seed=1).points
        assert_close(change(fish, 0).points, fish.points)
        assert_close(change(Contour(1000 * fish.points), 0.05, seed=1).points / 1000, changed)
        assert not np.allclose(change(fish, 0.05, seed=2).points, changed)
        assert 0.01 < spread(changed - fish.points) / spread(fish.points) < 0.2

    def test_noise_has_the_stated_deviation(self, rng):
        cloud = Points(rng.normal(size=(5000, 3)))
        shifts = perturb.noise(cloud, 0.1, rng).points - cloud.points
        assert shifts.std() == pytest.approx(0.1 * spread(cloud.points), rel=0.03)

    def test_rotating_scaling_and_mirroring_are_the_similarity_asked_for(self):
        hand = shape("hand")
        changed = perturb.scale(perturb.rotate(perturb.mirror(hand), 40), 3)
        assert_close(pdist(changed.points), 3 * pdist(hand.points))
        assert_close(changed.area, -9 * hand.area)
        assert_close(procrustes(hand.points, perturb.rotate(hand, 40).points).angle, 40)

    def test_occlusion_replaces_a_stretch_by_its_chord_and_keeps_every_row(self, rng):
        for kind in CLASSES:
            outline, start, share = shape(kind), rng.random(), rng.uniform(0.05, 0.6)
            cut = perturb.occlude(outline, share, start)
            hidden = (outline.positions - start) % 1 < share
            ends = outline.at([start, start + share])
            assert_close(cut.points[~hidden], outline.points[~hidden])
            assert_close(cdist(cut.points[hidden], ends).sum(axis=1), pdist(ends)[0])


def test_perturbing_a_bare_array_says_to_wrap_it():
    for name in perturb.__all__:
        with pytest.raises(TypeError, match=r"sm\.Contour"):
            getattr(perturb, name)(np.eye(3, 2), *([] if name == "mirror" else [0.1]))
