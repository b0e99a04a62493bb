"""`found` and `confidence` on contours, and the wrong matches that they must not hide."""

import numpy as np
import pytest
from tests.benchmarks import contour_trials as trials
from tests.benchmarks.bench_contour_verdicts import spiked
from tests.benchmarks.contour_families import jagged, nearly_symmetric, repeating, smooth

import shapematch as sm
from shapematch.matching.parts.tracks import Track
from shapematch.matching.parts.verdict import surrogates

CAT, OTHER_CAT = sm.datasets.shape("cat"), sm.datasets.shape("cat", 4)


def error(m, source, truth):
    return np.hypot(*(m.transfer(source.points) - truth).T).mean()


def test_surrogates_turn_as_their_contour_does_and_are_other_contours():
    def turns(z):
        return np.angle(np.diff(z)[1:] / np.diff(z)[:-1])

    track = Track.of(CAT.part(0, 0.9), 513, 0.002)
    for z in surrogates(track.points, False, 3, seed=0):
        np.testing.assert_allclose(np.sort(turns(z))[1:-1], np.sort(turns(track.points))[1:-1], atol=0.05)
        assert abs(np.corrcoef(turns(z), turns(track.points))[0, 1]) < 0.5
        assert np.corrcoef(turns(z)[1:], turns(z)[:-1])[0, 1] > 0.4


def test_smooth_blobs_are_found_on_themselves_and_not_on_each_other():
    rng = np.random.default_rng(0)
    blobs = [smooth(rng) for _ in range(61)]
    parts = [trials.cut(blob, rng, 0.35) for blob in blobs[1:]]
    strangers = [sm.match(part, other) for part, other in zip(parts, blobs, strict=False)]
    assert sum(m.found for m in strangers) <= 3 and np.mean([m.confidence.mean() for m in strangers]) < 0.25
    assert np.mean([sm.match(part, own).found for part, own in zip(parts[:20], blobs[1:], strict=False)]) >= 0.9


@pytest.mark.parametrize("share", [0.04, 0.06, 0.09, 0.91, 0.97, 1.0])
def test_an_exact_cut_of_any_size_is_found_in_its_place(share):
    rng = np.random.default_rng(0)
    for outline in (jagged(rng) for _ in range(5)):
        part = trials.cut(outline, rng, share)
        m = sm.match(sm.perturb.rotate(part, 70), outline)
        assert m.found and error(m, sm.perturb.rotate(part, 70), part.points) < 1e-3 * outline.length


@pytest.mark.parametrize("kind", sm.datasets.CLASSES)
def test_a_spike_does_not_ruin_a_match(kind):
    shape = sm.datasets.shape(kind)
    spoilt = spiked(shape, 37 * len(kind))
    m = sm.match(shape, spoilt)
    assert error(m, shape, shape.points) < 0.02 and "stalk" in m.method
    assert np.median(np.abs(m.swapped().transfer(spoilt.points) - shape.points)) < 0.01
    np.testing.assert_allclose(spoilt.at(m.target_positions), m.target.points, atol=0.06)  # one may lie on the cut


def test_limbs_that_both_outlines_have_are_kept():
    for kind in sm.datasets.CLASSES:
        assert "stalk" not in sm.match(sm.datasets.shape(kind, 1), sm.datasets.shape(kind, 2)).method


@pytest.mark.parametrize("source", [CAT, sm.Contour(CAT.points[40:190], closed=False)], ids=["whole", "part"])
def test_pins_that_the_match_agrees_with_cost_nothing(source):
    truth = OTHER_CAT.points if source.closed else OTHER_CAT.points[40:190]
    free = sm.match(source, OTHER_CAT)
    i, j = free.pairs[len(free.pairs) // 2]
    for steering in ({"pin": [(i, j)]}, {"forbid": [(i, (j + 40) % 100)]}):
        m = sm.match(source, OTHER_CAT, **steering)
        assert error(m, source, truth) <= 1.1 * error(free, source, truth)
        assert m.distance == pytest.approx(free.distance, rel=0.1)


def test_a_wrong_pin_shows_in_the_distance_and_the_table():
    free = sm.match(CAT, OTHER_CAT)
    i, j = free.pairs[10]
    m = sm.match(CAT, OTHER_CAT, pin=[(i, (j + 30) % 100)])
    assert m.distance > 1.5 * free.distance
    assert m.to_frame().query("pinned")[["source_row", "target_row"]].values.tolist() == [[i, (j + 30) % 100]]


@pytest.mark.parametrize("method", [None, sm.ParticleFilter()])
@pytest.mark.parametrize("swap", [False, True])
@pytest.mark.parametrize(("rows", "partial"), [(None, False), (slice(40, 190), False), (slice(40, 190), True)])
def test_landmarks_are_carried_exactly(rows, partial, swap, method):
    source = CAT if rows is None else sm.Contour(CAT.points[rows], closed=False)
    target = sm.Contour(100 * (CAT if partial else OTHER_CAT).points * (1, -1), y_down=True)
    marks = CAT.points[[60, 111, 170]], target.points[[61, 111, 168]]
    if swap:
        source, target, marks = target, source, marks[::-1]
    m = sm.match(source, target, method, partial=partial, landmarks=marks)
    np.testing.assert_allclose(m.transfer(marks[0]), marks[1], atol=1e-4 * target.length)


def test_landmarks_settle_a_symmetry():
    shape = nearly_symmetric(np.random.default_rng(0))
    across = shape.points[-np.arange(len(shape))]
    m = sm.match(shape, shape, landmarks=(shape.points[[50, 120, 300]], across[[50, 120, 300]]))
    assert m.mirrored and error(m, shape, across) < 0.01 * shape.length


def test_landmarks_pin_the_nearest_points():
    square = np.array([(0.0, 0), (1, 0), (1, 1), (0, 1)])
    m = sm.match(square, square, reflection=False, landmarks=([(0.01, 0)], [(1, 0.01)]))
    assert m.pairs[:, 1].tolist() == [1, 2, 3, 0]


@pytest.mark.parametrize(
    ("landmarks", "message"),
    [
        ((CAT.points[:2], CAT.points[:3]), "as many of each"),
        (CAT.points[:3], "as many of each"),
        (([(50, 50)], CAT.points[:1]), "not on the source"),
    ],
)
def test_bad_landmarks_are_explained(landmarks, message):
    with pytest.raises(ValueError, match=message):
        sm.match(CAT, CAT, landmarks=landmarks)


def test_confidence_in_whole_outlines_is_the_share_that_is_right():
    rng = np.random.default_rng(0)
    cases = list(trials.damaged_wholes([draw(rng) for draw in 40 * [smooth, nearly_symmetric]], 0))
    matches = [sm.match(case.source, case.target) for case in cases]
    rated = np.concatenate([m.confidence for m in matches])
    right = np.concatenate([case.right(m) for case, m in zip(cases, matches, strict=True)])
    for chosen in (rated < 0.6, rated >= 0.8):
        assert chosen.sum() > 300 and abs(rated[chosen].mean() - right[chosen].mean()) < 0.15


@pytest.mark.parametrize("partial", [False, True])
def test_the_teeth_of_a_wheel_share_the_confidence(partial):
    rng = np.random.default_rng(0)
    cases = list((trials.true_stretches if partial else trials.damaged_wholes)([repeating(rng) for _ in range(60)], 0))
    matches = [sm.match(case.source, case.target, partial=partial) for case in cases]
    wrong = np.concatenate([m.confidence[~case.right(m)] for case, m in zip(cases, matches, strict=True)])
    assert len(wrong) > 500 and np.mean(wrong > 0.8) < 0.15
