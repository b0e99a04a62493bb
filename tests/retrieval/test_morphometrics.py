"""Correspondence of whole collections, alignment of landmarks, and what is made of the result."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation
from tests.benchmarks import specimen_cases as cases

import shapematch as sm


def built_in(kind, count=12):
    return [sm.datasets.shape(kind, pose) for pose in range(count)]


def correspond(contours, points=60, **options):
    return sm.Collection(contours).correspond(points, **options)


def retraced(contour, start):
    return contour.with_points(np.roll(contour.points, start, axis=0)[::-1])


def ovals(count=30, wide=1.3, seed=0):
    """Nearly symmetric, so that only the pose as saved tells their ends apart."""
    rng, angles = np.random.default_rng(seed), np.linspace(0, 2 * np.pi, 90, endpoint=False)
    radii = 1 + 0.01 * np.cos(np.arange(2, 7)[:, None] * angles + rng.uniform(0, 7, (count, 5, 1))).sum(axis=1)
    return [sm.Contour(np.c_[wide * r * np.cos(angles), r * np.sin(angles)]) for r in radii]


@pytest.mark.parametrize("closed", [True, False])
def test_the_order_of_the_specimens_does_not_matter(closed):
    shapes = [shape if closed else shape.part(0.1, 0.5) for shape in cases.turned_at_random(built_in("fish"))]
    order = np.random.default_rng(1).permutation(len(shapes))
    first, second = correspond(shapes), correspond([shapes[i] for i in order])
    for name in ("points", "aligned", "confidence", "sizes"):
        assert np.allclose(getattr(first, name)[order], getattr(second, name), atol=1e-8)
    assert np.allclose(first.pca().scores[order], second.pca().scores, atol=1e-7)


@pytest.mark.parametrize("kind", ["camel", "hand", "fish"])
def test_any_pose_start_and_direction_give_the_true_places(kind):
    truths = built_in(kind)
    posed = [sm.perturb.mirror(c) if k % 4 == 1 else c for k, c in enumerate(cases.turned_at_random(truths))]
    result = correspond([retraced(c, 31 * k) if k % 3 else c for k, c in enumerate(posed)])
    assert not result.upright and result.mirrored.tolist() == [k % 4 == 1 for k in range(12)]
    assert cases.disagreement(result.points, posed) < 1.5  # of 360 vertices
    steps = np.abs((np.diff(cases.positions(result, posed)) + 0.5) % 1 - 0.5)
    assert steps.min() > 0.15 / 60


def test_a_shared_pose_settles_symmetric_shapes_and_keeps_unlike_groups_apart():
    shapes = [retraced(oval, 7 * k) for k, oval in enumerate(ovals() + ovals(12, wide=0.5, seed=1))]
    result = correspond(shapes)
    assert result.upright and not cases.astray(result, shapes, shapes).any()
    free = correspond(shapes, upright=False)
    assert not free.upright and cases.astray(free, shapes, shapes).sum() >= 12


def test_clear_evidence_overrules_the_shared_pose_unless_told_otherwise():
    saved = built_in("hand", 20)
    upset, mirrored = cases.with_a_tenth_upset(saved)
    result = correspond(upset)
    assert result.upright and np.array_equal(result.mirrored, mirrored) and not cases.astray(result, upset, saved).any()
    forced = correspond(upset, upright=True)
    assert not cases.astray(forced, upset, upset).any()
    assert set(forced.suspects) == {c.name for c, original in zip(upset, saved, strict=True) if c is not original}
    assert not sm.Collection(upset, reflection=False).correspond().mirrored.any()


def test_curves_that_share_a_pose_need_not_share_a_direction():
    arcs = [sm.Contour(oval.points[:46][:: -1 if k % 2 else 1], closed=False) for k, oval in enumerate(ovals())]
    result = correspond(arcs, reference=0)
    assert not result.mirrored.any() and (result.points[:, 0, 0] > 1).all() and (result.points[:, -1, 0] < -1).all()
    assert np.allclose(result.points[0, [0, -1]], arcs[0].points[[0, -1]])


def test_the_reference_gives_the_start_direction_and_pose():
    shapes = built_in("cat", 5)
    shapes[2] = sm.perturb.mirror(sm.perturb.rotate(retraced(shapes[2], 100), 70))
    result = correspond(shapes, reference=2)
    assert np.allclose(result.points[2, 0], shapes[2].points[0], atol=1e-4) and result.mean.sense == shapes[2].sense
    assert result.mirrored.tolist() == [True, True, False, True, True]
    assert np.allclose(result.aligned[2] * result.sizes[2], result.points[2] - result.points[2].mean(axis=0), atol=1e-6)


def test_adjust_turns_and_mirrors_single_specimens():
    shapes = ovals()
    before, after = (correspond(shapes, reference=0, adjust=how) for how in (None, {3: (180, False), 4: (0, True)}))
    assert np.flatnonzero(after.mirrored).tolist() == [4]
    assert np.allclose(after.points[3], -before.points[3], atol=0.3)
    assert np.abs(after.points[4] - before.points[4] * (-1, 1)).mean() < 0.35


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize("every", [1, 3])
def test_landmarks_become_points(closed, every):
    shapes = [sm.Contour(c.points[: None if closed else 250], closed, name=c.name) for c in built_in("fish")]
    known = {c.name: c.points[[0, 33 + k, 120, 200]] for k, c in enumerate(shapes) if k % every == 0}
    known["fish-3"][2] = np.nan
    result = correspond(shapes, landmarks=known)
    columns = [np.linalg.norm(result.points[0] - xy, axis=1).argmin() for xy in known["fish-0"]]
    for name, xy in known.items():
        assert np.nanmax(np.abs(result.points[result.names.index(name), columns] - xy)) < 1e-9
    steps = (np.diff(cases.positions(result, shapes)) + 0.5) % 1 - 0.5
    assert steps.min() > 0


def test_landmarks_settle_what_the_shape_cannot():
    saved = ovals()
    shapes = cases.turned_at_random([sm.perturb.mirror(c) if k % 5 == 0 else c for k, c in enumerate(saved)])
    result = correspond(shapes, landmarks=[c.points[[0, 20, 50]] for c in shapes])
    assert cases.disagreement(result.points, shapes) < 1 and result.mirrored.sum() in (6, 24)


def test_strays_and_bad_tracings_are_suspects():
    shapes = built_in("leaf", 20)
    assert correspond(shapes).suspects == []
    shadowed = shapes[7].points.copy()
    shadowed[100:112] += 0.9 * (shadowed[100:112] - shadowed.mean(axis=0))
    shapes[7] = shapes[7].with_points(shadowed)
    assert set(correspond([*shapes, sm.datasets.shape("cat")]).suspects) == {"leaf-7", "cat-0"}


@pytest.mark.parametrize("count", [1, 2])
def test_copies_and_lone_specimens_work(count):
    for shape in (sm.datasets.shape("bat"), sm.Contour([(0, 0), (1, 0)], closed=False)):
        result = correspond([shape] * count, 3)
        assert np.allclose(result.aligned, result.mean.points) and len(result.to_frame()) == count
        assert result.plot().data and result.pca().plot().data


def test_a_named_method_places_the_points():
    shapes = built_in("camel", 4)
    shapes[1] = sm.perturb.mirror(shapes[1])
    named = correspond(shapes, method=sm.DynamicProgramming(), seed=1)
    assert named.mirrored.tolist() == [False, True, False, False] and cases.disagreement(named.points, shapes) < 2
    assert not np.allclose(named.points, correspond(shapes).points)


def test_mirror_images_are_judged_as_seen():
    up = [sm.Contour(c.points, y_down=False) for c in built_in("camel", 6)]
    mixed = [sm.Contour(c.points * (1, -1), y_down=True) if k % 2 else c for k, c in enumerate(up)]
    plain, shapes = (sm.Collection(each, reflection=False) for each in (up, mixed))
    assert np.allclose(shapes.distances(), plain.distances())
    for query, same in ((mixed[1], up[1]), (mixed[1].part(0.1, 0.5), up[1].part(0.1, 0.5))):
        for collection in (shapes, plain):
            hits = collection.search(query)
            assert np.allclose(hits.distances, plain.search(same).distances, atol=1e-5) and not hits[0].match.mirrored
    assert sm.Collection(mixed[1::2], reflection=False).search(up[1])[0].distance < 1e-3
    for make in (correspond, sm.align):
        result, expected = make(mixed), make(up)
        assert not result.mirrored.any() and np.allclose(result.aligned, expected.aligned)
        assert np.allclose(result.points[1], expected.points[1] * (1, -1))


def landmark_sets(dimensions, count=15):
    rng = np.random.default_rng(dimensions)
    shapes = rng.normal(size=(9, dimensions)) + rng.normal(0, 0.08, (count, 9, dimensions))
    axes = rng.normal(0, 2, (count, 3)) * [dimensions == 3, dimensions == 3, 1]
    turns = Rotation.from_rotvec(axes).as_matrix()[:, :dimensions, :dimensions]
    return shapes @ turns * rng.uniform(1, 9, (count, 1, 1)) + rng.normal(0, 9, (count, 1, dimensions))


@pytest.mark.parametrize("dimensions", [2, 3])
def test_align_agrees_with_ktch(dimensions):
    peer = pytest.importorskip("ktch.landmark").GeneralizedProcrustesAnalysis(n_dim=dimensions, tol=1e-12)
    points = landmark_sets(dimensions)
    theirs, result = np.asarray(peer.fit_transform(points.reshape(15, -1))), sm.align(points)
    theirs /= np.linalg.norm(theirs, axis=1, keepdims=True)  # ktch shrinks each a little more, to fit the mean
    assert np.allclose(pdist(result.aligned.reshape(15, -1)), pdist(theirs), atol=1e-6)
    assert np.allclose(result.sizes, np.linalg.norm(points - points.mean(axis=1, keepdims=True), axis=(1, 2)))


@pytest.mark.parametrize("dimensions", [2, 3])
def test_align_pairs_by_id_and_bears_gaps_and_mirror_images(dimensions, tmp_path):
    points, rng = landmark_sets(dimensions), np.random.default_rng(0)
    whole = sm.align(points)
    points[4, :, 1] *= -1
    kept = [rng.permutation(9)[: 7 if k % 3 == 0 else 9] for k in range(15)]
    result = sm.align([sm.Points(xy[rows], ids=(rows + 1).tolist()) for xy, rows in zip(points, kept, strict=True)])
    assert np.flatnonzero(result.mirrored).tolist() == [4] and np.isnan(result.points[..., 0]).sum() == 10
    assert np.allclose(result.sizes, whole.sizes, rtol=0.05) and np.isfinite(result.pca().scores).all()
    assert np.allclose(pdist(result.mean.points), pdist(whole.mean.points), atol=0.01)
    assert np.allclose(sm.align(result.points[::-1]).aligned[::-1], result.aligned, equal_nan=True)
    assert result.plot().data and result.pca().plot().data
    sm.write_tps(result, tmp_path / "all.tps")
    with pytest.warns(UserWarning, match="Missing"):
        again = sm.align(sm.read_all(tmp_path / "all.tps"), reflection=False)
    assert np.allclose(pdist(again.pca().scores), pdist(result.pca().scores), atol=1e-6)


def test_components_rebuild_the_specimens_and_leave_as_a_table(tmp_path):
    named = {f"={k}<b>": shape for k, shape in enumerate(built_in("hand", 8))}
    result = sm.Collection(named, labels=["a", "<i>"] * 4).correspond(40)
    space = result.pca()
    variances = np.linalg.eigvalsh(np.cov(result.aligned.reshape(8, -1).T))[::-1]
    assert np.allclose(space.shares, variances[:7] / variances.sum())
    assert np.allclose(space.shape_at(space.scores[5]).points, result.aligned[5])
    groups = [trace for trace in space.plot(1, 3).data if trace.showlegend]
    assert [trace.name for trace in groups] == ["&lt;i&gt;", "a"] and np.allclose(groups[1].y, space.scores[::2, 2])
    result.to_csv(tmp_path / "table.csv")
    table = pd.read_csv(tmp_path / "table.csv")
    assert table.loc[1, ["name", "label"]].tolist() == ["'=1<b>", "<i>"]
    assert np.allclose(table[["size", "PC2", "y40"]].T, [result.sizes, space.scores[:, 1], result.aligned[:, -1, 1]])


def test_bad_input_is_explained():
    shapes = built_in("fish", 5)
    known = [c.points[[0, 90, 180, 270]] for c in shapes]
    calls = {
        "upright must be": lambda: correspond(shapes, upright="yes"),
        "an entry for each": lambda: correspond(shapes, landmarks=known[:2]),
        "0 members are named": lambda: correspond(shapes, landmarks={"cod": known[0]}),
        "'fish-1' is far": lambda: correspond(shapes, landmarks={1: known[1] + 5}),
        "'fish-4' lie in another order": lambda: correspond(shapes, landmarks=[*known[:4], known[4][[0, 2, 1, 3]]]),
        "cannot be paired": lambda: sm.align([known[0], known[1][:3]]),
        "fewer than 3": lambda: sm.align([known[0], known[1] * np.nan]),
        "cannot be used": lambda: sm.align(known[0]),
        "at most 4 scores": lambda: correspond(shapes).pca().shape_at(np.zeros(9)),
    }
    for message, call in calls.items():
        with pytest.raises(ValueError, match=message):
            call()


def test_real_fishes_meet_their_landmarks(data):
    fishes, families, landmarks = cases.specimens(data, "fishes")
    true = np.array(list(map(sm.Contour.locate, fishes, landmarks)))
    for contours, most_gross in ((cases.turned_at_random(fishes), 2), (fishes, 0)):
        result = correspond(contours, 100)
        errors = cases.landmark_errors(cases.positions(result, contours), true)
        assert errors.mean() < 1.9 and (errors > 5).sum() <= most_gross
    assert cases.told_apart(result.pca().scores, families) > 76


def test_real_specimens_keep_their_pose_or_are_put_right(data):
    molars, hands = cases.specimens(data, "molars")[0], cases.hands(data)
    assert not cases.astray(correspond(molars), molars, molars).any()
    for curves in (cases.specimens(data, "olives")[0], *cases.trilobite_curves(data)):
        assert cases.reversed_or_mirrored(correspond(curves), curves).mean() < 0.01
    for saved in (cases.wings(data), hands):
        upset = cases.with_a_tenth_upset(saved)[0]
        assert not cases.astray(correspond(upset), upset, saved).any()
    assert cases.disagreement(correspond(hands, 200).points, hands) < 0.06


def test_most_fishes_that_face_the_other_way_are_put_right(data):
    fishes = cases.specimens(data, "fishes")[0]
    upset = cases.with_a_tenth_upset(fishes)[0]
    assert cases.astray(correspond(upset), upset, fishes).sum() <= 6  # of 21
