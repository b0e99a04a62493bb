"""Floors under the accuracy of search, on classes that nothing was fitted on. Each must fail without its mechanism."""

import numpy as np
import pytest

import shapematch as sm
from shapematch.experiments.labelled import bullseye, classes, labelled_shapes
from shapematch.experiments.part_retrieval import random_parts, table_2
from shapematch.matching import fitted


def held_back():
    shapes = labelled_shapes(mpeg7=True)
    members = [index for group in list(classes(shapes).values())[1::2] for index in group]
    return sm.Collection([shapes[index] for index in members], [shapes.labels[index] for index in members])


def plain_bullseye(shapes):
    return bullseye(shapes.distances(), shapes).mean()


def reranked_bullseye(shapes):
    return bullseye(shapes.distances(rerank=True), shapes).mean()


def top_ten_by_part(shapes):
    queries = [query for seed in range(2) for query in random_parts(shapes, 0.3, seed)]
    return np.mean([point.mean for point in table_2(shapes, queries, ["search"], tops=[10])])


FLOORS = [
    (plain_bullseye, 0.97, {"ROUNDED_WEIGHT": 0, "BRIDGED_WEIGHT": 0, "MASS_WEIGHT": 0, "ROUGHNESS_WEIGHT": 0}),
    (reranked_bullseye, 0.99, {"DIFFUSION_STEPS": 0}),
    (top_ten_by_part, 0.79, {"DETAIL_WEIGHT": 0, "TURNING_WEIGHT": 0}),
]


@pytest.mark.parametrize(("score", "floor", "off"), FLOORS, ids=[row[0].__name__ for row in FLOORS])
def test_the_floor_holds_only_with_its_mechanism(score, floor, off, data, monkeypatch):
    working = score(held_back())
    for name, value in off.items():
        monkeypatch.setattr(fitted, name, value)
    assert working >= floor > score(held_back())
