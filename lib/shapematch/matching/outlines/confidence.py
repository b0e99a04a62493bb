"""How sure each pair of two contours is: do its surroundings fit better there than anywhere else?"""

from functools import lru_cache

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.constraints.look_ahead import chain_scores
from shapematch.matching.result import Verdict
from shapematch.matching.ways import Way

GRID = 100  # larger matrices are thinned to about this many rows and columns
TOLERANCE = 0.02  # a partner within this share of the length counts as right


def judge(likeness: dict[Way, Floats], chosen: Way, pairs: Ints, closed: bool) -> Verdict:
    """The share of each source vertex's credit, over every way and target vertex, that lies near its partner.

    `likeness` holds, for each way, how alike each two vertices are from 0 to 1.
    """
    row_step, column_step = (max(size // GRID, 1) for size in likeness[chosen].shape)
    rows = pairs[:, 0] // row_step
    ideal = _ideal(likeness[chosen][::row_step, ::column_step].shape, closed)
    misfits = {}
    for way, matrix in likeness.items():
        order = -1 if way.backwards else 1
        fits = chain_scores(matrix[::row_step, ::column_step][:, ::order], closed) / ideal
        misfits[way] = 1.002 - fits[rows, ::order]
    least = np.min([misfit.min(axis=1) for misfit in misfits.values()], axis=0)[:, None]
    # A place loses credit with the eighth power of its misfit.
    credits = {way: np.square(np.square(np.square(least / misfit))) for way, misfit in misfits.items()}

    m = ideal.shape[1]
    apart = np.abs(np.arange(m) - pairs[:, [1]] / column_step)
    near = (np.minimum(apart, m - apart) if closed else apart) <= max(TOLERANCE * m, 1)
    return Verdict(None, "", (credits[chosen] * near).sum(axis=1) / sum(c.sum(axis=1) for c in credits.values()))


@lru_cache(maxsize=8)
def _ideal(shape: tuple[int, ...], closed: bool) -> Floats:
    """The score of each pair if all vertices were alike."""
    return chain_scores(np.ones(shape), closed)
