"""Search by part: 175 parts (seed 0), sought among the 700 shapes of MPEG-7's tuning half.

The score is the share of the part's class among the best 1 to 20 hits, on average, plus a tenth of the share of parts
whose own outline comes first. The search starts from the middle of each grid, which an earlier tuning on this half
chose, and leaves it only for a gain of twice the standard error.
"""

from unittest.mock import patch

import joblib
import numpy as np
from tests.calibration._mpeg7 import random_parts, tuning_half
from tests.calibration._search import coordinate_search

from shapematch.matching import fitted
from shapematch.retrieval.scanning import Scanner

NAMES = {
    "SLIP_PRICE": (0.025, 0.05, 0.1),
    "FAINT_BEND": (0.015, 0.05, 0.15),
    "REACH_DECAY": (0.0, 0.3, 0.6),
    "ALONG_WEIGHT": (0.3, 0.6, 1.0),
    "SHARE_PENALTY": (0.1, 0.2, 0.4),
    "USUAL_SHARE": (0.28, 0.35, 0.44),
    "JITTER_BLUR": (1.0, 2.5, 4.0),
    "LOUD_JITTER": (0.0015, 0.003, 0.006),
    "DETAIL_WEIGHT": (0.3, 0.45, 0.6),
    "TURNING_WEIGHT": (0.0, 0.1, 0.2),
    "NEAR_COPY": (0.0007, 0.0015, 0.003),
}


def fit():
    shapes = tuning_half()
    parts, labels = list(random_parts(shapes, seed=0)), np.array(shapes.labels)
    scan, scanned = Scanner.scan, {}

    def remembered(scanner, views, outlines, starts, shares, counts):
        """Scans take most of the time, and most of the numbers leave them as they were."""
        metric = fitted.SLIP_PRICE, fitted.FAINT_BEND, fitted.REACH_DECAY, fitted.ALONG_WEIGHT
        key = hash((metric, *(array.tobytes() for array in (views, outlines[:, 1], starts, shares))))
        if key not in scanned:
            scanned[key] = scan(scanner, views, outlines, starts, shares, counts)
        return [array.copy() for array in scanned[key]]

    def merit(index, part):
        hits = shapes.search(part, 20).indices
        precisions = np.cumsum(labels[hits] == labels[index]) / np.arange(1, 21)
        return 100 * precisions.mean() + (10 if hits[0] == index else 0)

    def score():
        return [merit(index, part) for index, part in parts]

    with patch.object(Scanner, "scan", remembered), joblib.parallel_config(n_jobs=1):
        return coordinate_search(score, NAMES, {name: grid[1] for name, grid in NAMES.items()})
