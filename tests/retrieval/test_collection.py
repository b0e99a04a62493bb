import _thread
import pickle
import signal
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, squareform
from tests.benchmarks.part_cases import part_trial

import shapematch as sm
from shapematch.experiments.labelled import labelled_shapes
from shapematch.matching.outlines import distance
from shapematch.matching.outlines.profile import SAMPLES, STRETCHES, Profiles
from shapematch.retrieval import by_part, pairwise, reranking, scanning
from shapematch.retrieval.work import run_all

QUICK = sm.DynamicProgramming(samples=20)


@pytest.fixture(scope="module")
def shapes():
    return labelled_shapes(per_class=4)


@pytest.fixture(scope="module")
def few(shapes):
    return sm.Collection(shapes.contours[::6])


def moved(contour, mirror=1):
    """Turned, scaled, shifted and traced the other way."""
    return contour.with_points((contour.points * [mirror, 1] @ [[3, 4], [-4, 3]] * 1e3 + 7)[::-1])


@pytest.mark.parametrize("method", [None, QUICK])
def test_distances_and_search_are_those_of_match(few, method):
    matrix = few.distances(method=method)
    expected = [sm.match(few[2], other, method).distance for other in few]
    assert np.allclose(matrix[2], expected, atol=1e-5)
    hits = few.search(few[2], k=99, method=method)
    assert hits.indices.tolist() == np.argsort(expected).tolist()
    assert hits[3].distance == pytest.approx(hits[3].match.distance)


@pytest.mark.parametrize("rerank", [False, True])
@pytest.mark.parametrize("count", [1, 2, 3, 112])
def test_matrices_are_valid_for_scipy(rerank, count):
    outlines = list(sm.datasets.shapes(7).values())[:count]
    matrix = sm.Collection(outlines).distances(rerank)
    assert len(squareform(matrix)) == count * (count - 1) // 2  # which checks symmetry and diagonal exactly
    assert np.isfinite(matrix).all() and (matrix + np.eye(count) > 0).all()


@pytest.mark.parametrize("tied", [False, True])
def test_the_distance_is_symmetric_even_between_equally_winding_outlines(few, tied):
    profiles = Profiles.of(few.contours)
    if tied:
        profiles = replace(profiles, windiness=np.ones(len(few)))
    matrix = np.array([distance.distances(profiles[[i]], profiles) for i in range(len(few))])
    assert np.allclose(matrix, matrix.T, rtol=1e-9, atol=0)


def test_the_banded_warp_agrees_with_a_full_table():
    rng, band, shift, gap = np.random.default_rng(0), distance.BAND, 7, np.float32(0.2)
    first, tiled = (rng.random((STRETCHES, size), np.float32) for size in (SAMPLES, 2 * SAMPLES + band))
    costs = cdist(first.T, tiled.T, "cityblock")
    totals = np.full(costs.shape, np.inf)
    totals[0, shift : shift + band] = costs[0, shift : shift + band]
    for i in range(1, SAMPLES):
        for j in range(i + shift, i + shift + band):
            slipped = min(totals[i - 1, j], totals[i, j - 1]) + gap + costs[i, j] / 2
            totals[i, j] = min(totals[i - 1, j - 1] + costs[i, j], slipped)
    rows = np.full((band + 2, SAMPLES), 1e9, np.float32)
    assert distance._banded_dtw(first, tiled, shift, gap, rows) == pytest.approx(totals[-1].min(), rel=1e-5)


def test_a_returned_matrix_is_the_callers_own(few):
    few.distances()[:] = -1
    assert few.distances().min() == 0


def test_copies_stay_nearest_after_reranking(few):
    matrix = sm.Collection([few[0]] * 9 + [few[1]] * 2).distances(rerank=True)
    assert np.isfinite(matrix).all() and matrix[:9, :9].max() < matrix[:9, 9:].min()


def test_reranking_follows_a_chain_past_a_nearer_stranger():
    chains = np.array([(x, y) for y in (0, 5) for x in range(12)], float)
    plain, same = cdist(chains, chains), np.equal.outer(chains[:, 1], chains[:, 1])
    warmth = reranking.warmths(plain)
    assert plain[same].max() > plain[~same].min()
    matrix = reranking.reranked(plain, warmth)
    assert matrix[same].max() < matrix[~same].min()
    assert reranking.reranked_query(cdist([(-0.2, 0)], chains)[0], warmth).argsort()[:12].max() == 11


def test_the_warp_agrees_with_a_plain_recurrence():
    rng = np.random.default_rng(0)
    part, weights, values = (rng.random(size, np.float32) for size in ((4, 6), (4, 6), (4, 40)))
    totals, expected = np.empty(42, np.float32), np.zeros(40)
    metric = scanning.Metric(np.array([1, -1]), weights, faint=np.float32(0), slip=np.float32(0.05))
    scanning._subsequence_dtw(part, metric, values, np.zeros(40, np.float32), totals)
    for i in range(6):
        before = np.r_[np.inf, np.inf, expected]
        arrivals = np.minimum(before[1:-1], np.minimum(before[:-2], before[2:]) + 0.05)
        expected = arrivals + weights[:, i] @ np.abs(values - part[:, i, None])
    assert np.allclose(totals[2:], expected, atol=1e-5)


@pytest.mark.parametrize("share", [0.2, 0.4, 0.8])
def test_a_part_finds_its_own_outline_however_it_is_posed(shapes, share):
    rng = np.random.default_rng(1)
    for index in rng.choice(np.arange(4, len(shapes)), 5):  # past the apples, whose smooth sides fit anywhere
        part = shapes[index].part(start := rng.random(), start + share)
        hits, again = shapes.search(part, 4), shapes.search(moved(part, -1), 4)
        assert hits.indices[0] == again.indices[0] == index
        assert np.allclose(hits.distances, again.distances, atol=1e-3)


def test_shaky_parts_of_unseen_poses_find_their_class(shapes):
    kinds = sm.datasets.CLASSES
    parts = [part_trial(sm.datasets.shape(kind, 99), seed).source for seed, kind in enumerate(kinds)]
    assert sum(shapes.classify(part).label == kind for part, kind in zip(parts, kinds, strict=True)) >= 14


def test_the_shortlist_loses_no_leading_hit_and_grows_with_k(shapes, monkeypatch):
    part = shapes["camel-1"].part(0.3, 0.6)
    everything = shapes.search(part, len(shapes))
    monkeypatch.setattr(by_part, "SHORTLIST", 12)
    assert shapes.search(part, 4).names == everything.names[:4]
    assert np.isfinite(shapes.search(part, 40).distances).all()


def test_reflection_can_be_turned_off():
    key = sm.datasets.shape("key")
    both = sm.Collection([moved(key, -1), key], reflection=False)
    for query in (key, key.part(0.1, 0.6)):
        hits = both.search(query)
        assert hits.indices[0] == 1 and hits.distances[1] > 10 * hits.distances[0]
        assert not hits[1].match.mirrored


@pytest.mark.parametrize("xy", [[(0, 0), (1, 0)], [(0, 0), (1, 0), (0, 0)], [(0, 0), (1e-9, 1), (0, 0), (1e-9, 1)]])
def test_degenerate_contours_give_finite_distances(few, xy):
    flat = sm.Collection([*few, sm.Contour([(0, 0), (1, 0), (2, 0)])])
    for rerank in (False, True):
        assert np.isfinite(flat.search(sm.Contour(xy, closed=False), 99, rerank=rerank).distances).all()


def test_open_curves_are_compared_end_to_end(shapes):
    curves = sm.Collection([shapes[name].part(0.1, 0.5) for name in ("hand-0", "bat-0", "hand-1")])
    assert curves.distances()[0, 1] == sm.match(curves[0], curves[1]).distance
    assert curves.search(moved(curves[2])).indices.tolist() == [2, 0, 1]
    assert curves.correspond(20).points.shape == (3, 20, 2)


@pytest.mark.parametrize("rerank", [False, True])
def test_exclude_leaves_members_out(shapes, rerank):
    for query in (shapes["cat-0"], shapes["cat-0"].part(0, 0.5)):
        hits = shapes.search(query, 999, exclude=["cat-0", shapes.index("cat-1")], rerank=rerank)
        assert len(hits) == len(shapes) - 2 and set(hits.names[:2]) == {"cat-2", "cat-3"}


def test_labels_follow_names_and_keep_their_type(few):
    by_name = {name: k for k, name in enumerate(few.names)}
    backwards = dict(reversed(by_name.items()))
    for labels in (backwards, pd.Series(backwards), np.arange(len(few)), pd.Series(range(len(few)))):
        assert sm.Collection(few, labels).classify(few[3]).label == 3


def test_results_survive_pickling(shapes):
    answer = pickle.loads(pickle.dumps(shapes.classify(shapes[5], exclude=5)))
    assert answer.label == "bat" and answer.hits[0].match.distance == pytest.approx(answer.ranking["bat"])


def test_bad_input_says_what_to_do(few, monkeypatch):
    cases = {
        "at least one": lambda: sm.Collection([]),
        "read_all": lambda: sm.Collection("folder"),
        "Shape 'a' is Points": lambda: sm.Collection({"a": sm.Points(few[0].points)}),
        "separate collections": lambda: sm.Collection([few[0], few[1].part(0, 0.5)]),
        "one class for each": lambda: sm.Collection(few, ["a"]),
        "Give every shape": lambda: sm.Collection(few, [np.nan] * len(few)),
        "no class for": lambda: sm.Collection(few, {}),
        "labels=": lambda: few.classify(few[0]),
        "closed=False": lambda: few.search(few[0].points),
        "k must": lambda: few.search(few[0], 0),
        "0 members are named": lambda: few.search(few[0], exclude="nobody"),
        "nothing to search": lambda: few.search(few[0], exclude=range(len(few))),
        "cannot be matched": lambda: few.distances(method=sm.JunctionTree()),
        "at most 20 shapes": lambda: sm.Collection([few[0]] * 21).distances(),
    }
    monkeypatch.setattr(pairwise, "MAX_SQUARE", 20)
    for message, call in cases.items():
        with pytest.raises((ValueError, TypeError), match=message):
            call()


def test_correspondence_finds_the_same_places_on_posed_specimens():
    truths = [sm.datasets.shape("camel", pose) for pose in range(6)]
    posed = [truths[0], *(moved(truth, (-1) ** k) for k, truth in enumerate(truths[1:], 1))]
    result = sm.Collection(posed).correspond(60, reference=0)
    assert result.mirrored.tolist() == [False, True] * 3
    # Vertex k is the same place on every pose, so the nearest vertices must agree.
    vertices = np.array([cdist(xy, c.points).argmin(axis=1) for xy, c in zip(result.points, posed, strict=True)])
    vertices[1:] = 359 - vertices[1:]
    assert np.abs((vertices - vertices[0] + 180) % 360 - 180).mean() < 2
    assert np.allclose(np.linalg.norm(result.aligned, axis=(1, 2)), 1)
    assert np.allclose(result.aligned.mean(axis=0), result.mean.points)
    assert np.linalg.norm(result.aligned - result.mean.points, axis=(1, 2)).max() < 0.25


def test_an_interrupt_abandons_the_remaining_jobs(request):
    # A process that was started in the background ignores interrupts.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous))
    started = []

    def job(number):
        started.append(number)
        if number == 3:
            _thread.interrupt_main()
        np.linalg.svd(np.eye(100))

    with joblib.parallel_config(n_jobs=2), pytest.raises(KeyboardInterrupt):
        list(run_all(job, [(k,) for k in range(50_000)], 1, "Waiting", compiled=True))
    assert len(started) < 25_000


def test_threads_and_a_dask_cluster_give_identical_results(few):
    distributed = pytest.importorskip("distributed")

    def results():
        fresh = sm.Collection(few)
        filtered = fresh.search(few[0], method=sm.ParticleFilter(4, samples=20), seed=3)
        return fresh.distances(), fresh.distances(True), fresh.search(few[1].part(0, 0.3)).distances, filtered.distances

    with joblib.parallel_config(n_jobs=1):
        alone = results()
    with joblib.parallel_config(n_jobs=2, backend="threading"):
        assert all(map(np.array_equal, alone, results()))
    with (
        distributed.LocalCluster(
            n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster),
        distributed.get_task_stream() as tasks,
        joblib.parallel_config(backend="dask"),
    ):
        assert all(map(np.array_equal, alone, results()))
    assert len(tasks.data) >= 4
