"""Floors under the headline accuracies, each shown to fail without the mechanisms that it guards.

The shapes are ten of each class in the half of MPEG-7 on which nothing was fitted.
"""

import numpy as np
import pytest

import shapematch as sm
from shapematch.experiments.labelled import bullseye, classes, labelled_shapes
from shapematch.matching import fitted
from shapematch.matching.outlines.distance import combined, terms
from shapematch.matching.outlines.profile import Profiles
from shapematch.retrieval.reranking import reranked, warmths

BULLSEYE, RERANKED, BY_PART = 97.7, 98.9, 65.0


@pytest.fixture(scope="module")
def shapes(data):
    every = labelled_shapes(mpeg7=True)
    kept = [index for members in list(classes(every).values())[1::2] for index in members[::2]]
    return sm.Collection([every[index] for index in kept], [every.labels[index] for index in kept])


@pytest.fixture(scope="module")
def measured(shapes):
    """What `combined` takes, for all pairs. Measuring is slow, and weighing is not."""
    profiles, upper = Profiles.of(shapes.contours), np.zeros((6, len(shapes), len(shapes)))
    for i in range(len(shapes)):
        upper[:, i, i + 1 :] = terms(profiles[i : i + 1], profiles[i + 1 :], True)
    return upper + upper.transpose(0, 2, 1), profiles.intricacy[:, None] + profiles.intricacy


def switch(monkeypatch, values):
    for name, value in values.items():
        monkeypatch.setattr(fitted, name, value)


def score(distances, shapes):
    return 100 * bullseye(distances, shapes).mean()


def part_score(shapes):
    """The share of a part's class among its ten best hits, for 30% of every fifth shape."""
    rng, right = np.random.default_rng(0), []
    for index in range(0, len(shapes), 5):
        hits = shapes.search(shapes[index].part(start := rng.random(), start + 0.3), 10)
        right += [hit.label == shapes.labels[index] for hit in hits]
    return 100 * np.mean(right)


def test_bullseye(shapes):
    assert score(shapes.distances(), shapes) >= BULLSEYE


def test_reranked_bullseye(shapes):
    assert score(shapes.distances(rerank=True), shapes) >= RERANKED


def test_search_by_part(shapes):
    assert part_score(shapes) >= BY_PART


def test_the_stored_terms_give_the_collections_distances(shapes, measured):
    assert np.allclose(combined(*measured), shapes.distances(), atol=1e-5)


@pytest.mark.parametrize(
    "off",
    [
        {"PLAIN_WEIGHT": 0},
        {"ROUNDED_WEIGHT": 0},
        {"BRIDGED_WEIGHT": 0, "INLET_PRICE": np.inf},
        {"MASS_WEIGHT": 0},
        {"ROUGHNESS_WEIGHT": 0},
        {"CONCAVITY_DISCOUNT": 0, "VARIATION_DISCOUNT": 0},
    ],
    ids=" ".join,
)
def test_bullseye_falls_without_a_term(shapes, measured, monkeypatch, off):
    switch(monkeypatch, off)
    assert score(combined(*measured), shapes) < BULLSEYE


@pytest.mark.parametrize("off", [False, True])
def test_articulated_shapes_need_the_near_term(data, monkeypatch, off):
    if off:
        monkeypatch.setattr(fitted, "NEAR_WEIGHT", 0)
    named = sm.read_all(data / "articulated")
    labels = np.array([name[:2] for name in named])
    nearest = (sm.Collection(named).distances() - np.eye(len(named))).argsort(axis=1)[:, 1:5]
    assert ((labels[nearest] == labels[:, None]).sum() < 115) == off


def test_reranked_bullseye_falls_without_diffusion(shapes, monkeypatch):
    switch(monkeypatch, {"DIFFUSION_STEPS": 0})
    plain = shapes.distances()
    assert score(reranked(plain, warmths(plain)), shapes) < RERANKED


@pytest.mark.parametrize("off", [{"DETAIL_WEIGHT": 0, "TURNING_WEIGHT": 0}, {"SHARE_PENALTY": 0}], ids=" ".join)
def test_search_by_part_falls_without_a_term(shapes, monkeypatch, off):
    switch(monkeypatch, off)
    assert part_score(shapes) < BY_PART
