"""Re-ranking: the sum of three mean average precisions on MPEG-7's tuning half.

One is among its 700 shapes. One is the mean over smaller collections, with the first 5 and 10 shapes of each class.
One is for 175 parts (seed 1), half of them sought without their own outline.

The search starts from the middle of each grid, which an earlier tuning on this half chose, and leaves it only for a
gain of twice the standard error over classes.
"""

import numpy as np
from tests.calibration._mpeg7 import average_precision, random_parts, tuning_half
from tests.calibration._search import coordinate_search

from shapematch.retrieval import by_part
from shapematch.retrieval.reranking import reranked, reranked_query, warmths

NAMES = {
    "LINKED_SHARE": (0.5, 0.75, 1.0),
    "LINK_DECAY": (1.0, 1.5, 2.5),
    "ONE_SIDED": (0.03, 0.1, 0.3),
    "DIFFUSION_STEPS": (16, 32, 48),
    "HIT_DECAY": (4, 8, 16),
}


def fit():
    shapes = tuning_half()
    plain, labels = shapes.distances(), np.array(shapes.labels)
    owners, parts = zip(*random_parts(shapes, seed=1), strict=True)
    points = by_part.outline_points(shapes.contours)
    rows = np.array([by_part.part_distances(part, points, True, 20) for part in parts])
    rows[range(0, len(rows), 2), owners[::2]] = np.inf

    def of_wholes(per_class):
        kept = np.arange(len(shapes)) % 20 < per_class
        distances = plain[kept][:, kept]
        return average_precision(reranked(distances, warmths(distances)), labels[kept], labels[kept])

    def score():
        warmth = warmths(plain)
        of_parts = np.array([reranked_query(row, warmth) for row in rows])
        wholes = of_wholes(20) + (of_wholes(10) + of_wholes(5)) / 2
        return wholes + average_precision(of_parts, labels[list(owners)], labels)

    return coordinate_search(score, NAMES, {name: grid[1] for name, grid in NAMES.items()})
