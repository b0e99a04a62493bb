"""The weights of the coarse warping rounds of `Collection.correspond`, on the 218 fishes as saved.

The cost is the mean error plus 0.4 of the worst specimen's, over both ways to take every other one of 200 points.
"""

from itertools import product
from unittest.mock import patch

import numpy as np
from tests.benchmarks import specimen_cases as cases
from tests.benchmarks.harness import data_folder

import shapematch as sm
from shapematch.matching import fitted

NAMES = ("COARSE_WEIGHTS",)


def fit():
    fishes, _, landmarks = cases.specimens(data_folder(), "fishes")
    true = np.array(list(map(sm.Contour.locate, fishes, landmarks)))

    def cost(weights):
        with patch.object(fitted, "COARSE_WEIGHTS", weights):
            found = cases.positions(sm.Collection(fishes).correspond(200), fishes)
        errors = np.array([cases.landmark_errors(found[:, first::2], true) for first in (0, 1)])
        return errors.mean() + 0.4 * errors.max()

    return {"COARSE_WEIGHTS": min(product((1.0, 2.0, 4.0), (0.3, 1.0), (0.06, 0.12, 0.25)), key=cost)}
