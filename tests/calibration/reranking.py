"""Re-ranking: mean average precision on MPEG-7's tuning half, with the first 5, 10 and all 20 shapes of each class.

HIT_DECAY is then fitted on 175 parts (seed 1), half of them sought without their own outline.
"""

from unittest.mock import patch

import numpy as np
from tests.calibration._mpeg7 import average_precision, random_parts, tuning_half
from tests.calibration._search import coordinate_search

from shapematch.matching import fitted
from shapematch.retrieval import by_part
from shapematch.retrieval.reranking import reranked, reranked_query, warmths

# The first value of each grid is where the search starts.
OF_THE_GRAPH = {
    "LINKED_SHARE": (1.0, 0.5, 0.75),
    "LINK_DECAY": (1.0, 0.5, 1.5, 2.0, 3.0),
    "DIFFUSION_STEPS": (8, 16, 32),
}
NAMES = *OF_THE_GRAPH, "HIT_DECAY"


def fit():
    shapes = tuning_half()
    plain, labels = shapes.distances(), np.array(shapes.labels)

    def of_wholes():
        subsets = [np.arange(len(shapes)) % 20 < size for size in (5, 10, 20)]
        cases = [(plain[kept][:, kept], labels[kept]) for kept in subsets]
        return np.mean([average_precision(reranked(d, warmths(d)), classes, classes) for d, classes in cases])

    graph = coordinate_search(of_wholes, OF_THE_GRAPH, {name: grid[0] for name, grid in OF_THE_GRAPH.items()}, 0.02)

    owners, parts = zip(*random_parts(shapes, seed=1), strict=True)
    points = by_part.outline_points(shapes.contours)
    rows = np.array([by_part.part_distances(part, points, True, 20) for part in parts])
    rows[range(0, len(rows), 2), owners[::2]] = np.inf
    with patch.multiple(fitted, **graph):
        warmth = warmths(plain)

    def of_parts():
        distances = np.array([reranked_query(row, warmth) for row in rows])
        return average_precision(distances, labels[list(owners)], labels)

    return graph | coordinate_search(of_parts, {"HIT_DECAY": (1, 2, 4, 8, 16, 32)}, {"HIT_DECAY": 1}, 0.02)
