import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path
from skimage.measure import points_in_poly

import shapematch as sm
from shapematch.features import inner_distance, shape_context
from shapematch.features.local import NAMED

HAND, CAMEL = sm.datasets.shape("hand").standard(40), sm.datasets.shape("camel").standard(33)


def signature_by_the_equations(points, sigma):
    edges = np.linalg.norm(np.roll(points, -1, axis=0) - points, axis=1)
    along = np.r_[0, np.cumsum(edges)[:-1]] / edges.sum()
    others = [[j for j in range(len(points)) if j != i] for i in range(len(points))]

    def weights(i):
        apart = abs(along[others[i]] - along[i])
        return np.exp(-(np.minimum(apart, 1 - apart) ** 2) / (2 * sigma**2))

    lds = np.array(
        [np.average(np.linalg.norm(points[js] - points[i], axis=1), weights=weights(i)) for i, js in enumerate(others)]
    )
    return np.array([lds[i] / np.average(lds[js], weights=weights(i)) for i, js in enumerate(others)])


@pytest.mark.parametrize("sigma", [0.05, 0.2, 10])
def test_distance_signature_follows_eqs_1_to_3(sigma):
    expected = signature_by_the_equations(HAND.points, sigma)
    assert sm.features.DistanceSignature(sigma_w=sigma)(HAND) == pytest.approx(expected)


def test_local_matrix_follows_eqs_4_and_5():
    a, b = (signature_by_the_equations(shape.points, 0.2) for shape in (HAND, CAMEL))
    by_row, by_column = (np.exp(-(((a[:, None] - b) / size / 0.1) ** 2) / 2) for size in (a[:, None], b))
    joint = by_row / by_row.sum(axis=1, keepdims=True) * by_column / by_column.sum(axis=0)
    assert sm.local_matrix(HAND, CAMEL, "distance_signature") == pytest.approx(joint / joint.sum())


def test_features_multiply_as_in_eq_6():
    product = sm.local_matrix(HAND, CAMEL, "distance_signature") * sm.local_matrix(HAND, CAMEL, "curvature")
    assert sm.local_matrix(HAND, CAMEL) == pytest.approx(product / product.sum())


def test_curvature_is_the_turn_and_negative_where_convex():
    ell = sm.Contour([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)])
    assert sm.features.Curvature()(ell) == pytest.approx(np.pi / 2 * np.array([-1, -1, -1, 1, -1, -1]))


def radius(shape):
    return np.linalg.norm(shape.points - shape.points.mean(axis=0), axis=1) / shape.length


@pytest.mark.parametrize("feature", [*NAMED, radius])
class TestEveryFeature:
    def test_swapping_the_shapes_transposes_L(self, feature):
        assert sm.local_matrix(HAND, CAMEL, feature) == pytest.approx(sm.local_matrix(CAMEL, HAND, feature).T)

    def test_pose_start_and_direction_do_not_matter(self, feature):
        order = np.roll(np.arange(len(CAMEL)), 7)[::-1]
        moved = sm.Contour(sm.perturb.rotate(CAMEL, 71).points[order] * 1e-4 + 5)
        expected = sm.local_matrix(HAND, CAMEL, feature)[:, order]
        assert sm.local_matrix(HAND, moved, feature) == pytest.approx(expected, rel=1e-4, abs=1e-12)

    def test_a_copy_is_best_matched_by_the_identity(self, feature):
        pairs = sm.Hungarian().solve(sm.local_matrix(CAMEL, CAMEL, feature)).pairs
        assert (pairs[:, 0] == pairs[:, 1]).all()


def test_inner_paths_agree_with_dijkstra_on_a_sampled_visibility_graph():
    rng = np.random.default_rng(0)
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    polygon = rng.uniform(0.3, 1, (24, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    graph, along = np.zeros((24, 24)), np.linspace(0.001, 0.999, 3000)[:, None]
    for i, j in zip(*np.triu_indices(24, 1), strict=True):
        if j - i in (1, 23) or points_in_poly(polygon[i] + along * (polygon[j] - polygon[i]), polygon).all():
            graph[i, j] = np.linalg.norm(polygon[i] - polygon[j])
    assert inner_distance.inner_paths(polygon)[0] == pytest.approx(shortest_path(graph, directed=False), rel=1e-3)


def test_inner_distance_changes_less_than_shape_context_when_limbs_move(monkeypatch):
    monkeypatch.setattr(inner_distance, "RINGS", shape_context.RINGS)
    monkeypatch.setattr(inner_distance, "SECTORS", shape_context.SECTORS)
    poses = [sm.datasets.shape("scissors", variant) for variant in range(6)]

    def change(feature):
        return np.mean([np.linalg.norm(feature(pose) - feature(poses[0])) for pose in poses[1:]])

    assert change(sm.features.InnerDistance()) < change(sm.features.ShapeContext())


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ("curvy", "not a feature"),
        ([], "at least one"),
        (lambda shape: np.zeros(3), "one entry a point"),
        (lambda shape: np.full(len(shape), np.nan), "finite"),
        (lambda shape: np.eye(len(shape)), "one length"),
    ],
)
def test_bad_features_are_explained(features, message):
    with pytest.raises(ValueError, match=message):
        sm.local_matrix(HAND, CAMEL, features)


def test_bad_shapes_and_settings_are_explained():
    with pytest.raises(ValueError, match="Resample"):
        sm.local_matrix(HAND.resample(6000), HAND)
    with pytest.raises(ValueError, match="open curve"):
        sm.local_matrix(HAND.part(0, 0.5), HAND, "inner_distance")
    with pytest.raises(ValueError, match="sigma_w must be above 0"):
        sm.features.DistanceSignature(sigma_w=0)
