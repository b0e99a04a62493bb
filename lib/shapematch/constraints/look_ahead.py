"""A look-ahead for the order constraint: local alignment scores (Smith and Waterman) through each pair."""

import numpy as np

from shapematch._numeric import Floats, kernel

HORIZON = 0.15  # of the rows and columns; beyond it, finding the way is left to the particles


def chain_scores(L: Floats, closed: bool) -> Floats:
    """Each entry of L plus the best chains that lead to it and from it, fading with their distance."""
    fade = float(np.exp(-2 / (HORIZON * sum(L.shape) + 4)))
    before = _chains(L.copy(), fade, closed)
    after = _chains(L[::-1, ::-1].copy(), fade, closed)[::-1, ::-1]
    return L + before + after


@kernel
def _chains(L: Floats, fade: float, closed: bool) -> Floats:
    n, m = L.shape
    half = np.sqrt(fade)  # a skip covers half the ground of a pair
    # On a torus the chains need a run-up from the far edges.
    lead_rows, lead_columns = (n // 2, m // 2) if closed else (0, 0)
    best = np.zeros(lead_columns + m)
    before = np.empty((n, m))
    for i in range(-lead_rows, n):
        diagonal = left = 0.0
        for j in range(-lead_columns, m):
            above = best[lead_columns + j]
            before[i, j] = fade * diagonal
            left = max(half * left, max(half * above, L[i, j] + fade * diagonal))
            best[lead_columns + j], diagonal = left, above
    return before
