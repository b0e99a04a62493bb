"""The search that the topics share."""

from functools import cache
from itertools import product
from unittest.mock import patch

import numpy as np

from shapematch.matching import fitted


def coordinate_search(score, grids, start, least_gain=0.0):
    """Raise `score()` by changing one fitted number at a time, until no change gains more than `least_gain`.

    `score` takes no arguments: the values on trial are in `fitted` while it runs. `grids` gives the values open to
    each name, and `start` where each begins, so that the result does not depend on what is shipped. If `score`
    gives an array with an entry for each trial, a change must also gain twice its standard error.
    """

    @cache
    def score_of(*values):
        with patch.multiple(fitted, **dict(zip(grids, values, strict=True))):
            return np.asarray(score())

    best, previous = {name: start[name] for name in grids}, None
    while best != previous:
        previous = best
        for name, grid in grids.items():
            rival = max(({**best, name: value} for value in grid), key=lambda trial: score_of(*trial.values()).mean())
            gains = score_of(*rival.values()) - score_of(*best.values())
            if gains.mean() > least_gain + 2 * gains.std() / np.sqrt(gains.size):
                best = rival
    return best


def grid_search(score, grids):
    """The same by trying every combination. The first of equals wins."""

    def score_of(values):
        with patch.multiple(fitted, **values):
            return score()

    return max((dict(zip(grids, values, strict=True)) for values in product(*grids.values())), key=score_of)
