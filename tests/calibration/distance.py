"""The distance between outlines: mean average precision over the 35 classes of MPEG-7's tuning half and the 8 of Ling
and Jacobs's articulated set. No seeds. The search starts from equal weights and no discounts.
"""

from functools import cache

import numpy as np
from tests.benchmarks.harness import data_folder
from tests.calibration._mpeg7 import average_precision, tuning_half
from tests.calibration._search import coordinate_search

import shapematch as sm
from shapematch.matching import fitted
from shapematch.matching.outlines.distance import combined, terms
from shapematch.matching.outlines.profile import Profiles

WEIGHTS = "PLAIN_WEIGHT", "ROUNDED_WEIGHT", "BRIDGED_WEIGHT", "NEAR_WEIGHT", "MASS_WEIGHT", "ROUGHNESS_WEIGHT"
# The first value of each grid is where the search starts.
OF_THE_MEAN = {
    **dict.fromkeys(WEIGHTS, (8, *range(21))),
    "INLET_FACTOR": (1.5, 1.0, 1.1, 1.2, 1.3, 1.4),
    "INLET_PRICE": (0.1, 0.0, 0.02, 0.04, 0.06, 0.08, 0.12),
    "CONCAVITY_DISCOUNT": (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6),
    "VARIATION_DISCOUNT": (0.0, 0.05, 0.1, 0.15, 0.2, 0.25),
}
OF_THE_TERMS = {
    "NEAR_SPAN": (0.25, 0.125, 0.5),
    "CENTRING": (0.0, 0.4, 0.6, 0.8, 1.0),
    "WARP_GAP": (0.2, 0.3, 0.45),
    "INLET_PREMIUM": (2.0, 1.5, 2.5),
    "INLET_WIDTH": (0.1, 0.05, 0.2),
    "SHORT_CHORD": (4, 2, 3),
    "LONG_CHORD": (16, 8, 12),
}
NAMES = OF_THE_MEAN | OF_THE_TERMS


def fit():
    named = sm.read_all(data_folder() / "articulated")
    sets = tuning_half(), sm.Collection(named, np.unique([name[:2] for name in named], return_inverse=True)[1])

    @cache
    def measured(shapes, *settings):
        profiles, upper = Profiles.of(shapes.contours), np.zeros((6, len(shapes), len(shapes)), np.float32)
        for i in range(len(shapes) - 1):
            upper[:, i, i + 1 :] = terms(profiles[i : i + 1], profiles[i + 1 :], True)
        return upper + upper.transpose(0, 2, 1), profiles.intricacy[:, None] + profiles.intricacy

    def precisions(shapes):
        distances = combined(*measured(shapes, *(getattr(fitted, name) for name in OF_THE_TERMS)))
        return average_precision(distances, shapes.labels, shapes.labels)

    def score():
        return np.concatenate([precisions(shapes) for shapes in sets]).mean()

    return coordinate_search(score, NAMES, {name: grid[0] for name, grid in NAMES.items()}, least_gain=0.005)
