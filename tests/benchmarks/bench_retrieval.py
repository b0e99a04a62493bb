"""Collections on MPEG-7 and the articulated set.

Settings were fixed on the even-numbered classes of MPEG-7 in alphabetical order, counting from 0. Table 2 and
Table 3 in full take too long for here: `python -m shapematch.experiments table2 table3` recomputes them.
"""

import joblib
import numpy as np
import pandas as pd
from tests.benchmarks.harness import Figure, data_folder, duration, peak_megabytes, race, seconds

import shapematch as sm
from shapematch.experiments.labelled import bullseye, classes, labelled_shapes
from shapematch.experiments.part_retrieval import TOPS, Query, random_parts, table_2
from shapematch.experiments.random_parts import RandomParts, table_3


def part_queries():
    table = pd.read_csv(data_folder() / "mpeg7" / "part_queries.csv")
    return [
        Query(sm.Contour(rows[["x", "y"]].to_numpy(), closed=False), name.rpartition("-")[0], 0.4)
        for name, rows in table.groupby("shape")
    ]


def halves(scores, tuning):
    scores = 100 * np.asarray(scores)
    return f"{scores.mean():.2f} (tuning half {scores[tuning].mean():.2f}, other half {scores[~tuning].mean():.2f})"


def accuracy():
    yield from other_sets()
    shapes = labelled_shapes(mpeg7=True)
    members, labels = classes(shapes), np.array(shapes.labels)
    even = np.arange(len(members)) % 2 == 0
    tuning = np.isin(labels, list(members)[::2])

    yield Figure("Bullseye", halves(bullseye(shapes.distances(), shapes), tuning), "inner distance: 85.40")
    reranked = bullseye(shapes.distances(rerank=True), shapes)
    yield Figure("Bullseye, re-ranked", halves(reranked, tuning), "co-transduction: 97.72")
    right = [shapes.classify(shapes[group[0]], exclude=group[0]).label == label for label, group in members.items()]
    yield Figure("`classify`, first shape of each class, left out", halves(right, even))
    nearest = (shapes.distances() + np.diag(np.full(len(shapes), np.inf))).argmin(axis=1)
    yield Figure("Nearest neighbour, every shape, left out", halves(labels[nearest] == labels, tuning))

    for method in ("search", "search, re-ranked"):
        tops = "/".join(f"{100 * point.mean:.0f}" for point in table_2(shapes, part_queries(), [method]))
        yield Figure(f"Ten winding parts, top {'/'.join(map(str, TOPS))}: {method}", tops, "the paper: 100/96/91/74")
        queries = [query for seed in range(2) for query in random_parts(shapes, 0.3, seed)]
        for point in table_2(shapes, queries, [method], tops=(10, 20)):
            yield Figure(f"Random 30% parts, top {point.x}: {method}", halves(point.trials, np.tile(even, 2)))

    ranks = RandomParts(shapes, sm.DynamicProgramming()).ranks([c for c in members if not c.startswith("device")])
    yield Figure(
        "Classification by random parts with the exact solver, one seed: ranks 1/2/3/lower",
        "/".join(map(str, table_3(ranks))),
        "the paper, with the filter: 55/4/1/0",
    )


def other_sets():
    named = sm.read_all(data_folder() / "articulated")
    labels = np.array([name[:2] for name in named])
    inner = sm.DynamicProgramming(features="inner_distance")
    cases = ("default", None, True), ("inner distance", inner, True), ("inner distance, no reflection", inner, False)
    for name, method, reflection in cases:
        shapes = sm.Collection(named, reflection=reflection)
        nearest = (shapes.distances(method=method) - np.eye(len(shapes))).argsort(axis=1)[:, 1:5]
        hits = "/".join(map(str, (labels[nearest] == labels[:, None]).sum(axis=0)))
        yield Figure(f"Articulated set, hits at ranks 1 to 4: {name}", hits, "Ling and Jacobs: 40/34/35/27")


def speed():
    import cv2

    cv2.setNumThreads(1)
    shapes = labelled_shapes(mpeg7=True)
    part, sample = part_queries()[3].part, shapes.contours[::7]
    with joblib.parallel_config(n_jobs=1):
        pair = seconds(lambda: sm.Collection(sample).distances()) / (len(sample) * (len(sample) - 1) / 2)
        extractor = cv2.createShapeContextDistanceExtractor()
        arrays = [shape.resample(100).points[:, None].astype("f") for shape in sample[::20]]
        opencv = seconds(lambda: [extractor.computeDistance(arrays[0], other) for other in arrays]) / len(arrays)
        yield race("`distances()` a pair, with describing", pair, "OpenCV shape context", opencv)

        filtered = seconds(lambda: sm.Collection(sample[::10]).search(part, method=sm.ParticleFilter()))
        everything = filtered * len(shapes) / len(sample[::10])
        yield race("One part query", seconds(lambda: shapes.search(part)), "the filter, scaled from 20", everything)

        for kind, query in (("whole", shapes[0]), ("part", part)):
            (small, light), (large, heavy) = (_search_cost(shapes.contours * copies, query) for copies in (1, 10))
            yield Figure(
                f"Search by {kind} at 14,000 shapes over 1,400: time; memory",
                f"{large / small:.1f} ({duration(large)}); {heavy / light:.1f} ({heavy:.0f} MB)",
            )


def _search_cost(contours, query):
    """The time of a query, and the memory of the first one, which describes the collection."""
    shapes = sm.Collection(contours)
    memory = peak_megabytes(lambda: shapes.search(query))
    return seconds(lambda: shapes.search(query)), memory
