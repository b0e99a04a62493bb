"""The chance of each pair in a one-to-one matching, by loopy belief propagation (Williams and Lau 2014)."""

import numpy as np

from shapematch._numeric import Floats, Ints, kernel

SWEEPS = 12


@kernel
def pair_chances(options: Ints, odds: Floats, columns: int) -> Floats:
    """Row i may take any column in `options[i]`, at these odds against leaving both single. -1 needs odds of 0."""
    n, k = odds.shape
    bids, chances, demand = np.zeros((n, k)), np.empty((n, k)), np.zeros(columns)
    for _ in range(SWEEPS):
        for i in range(n):
            total = 1.0
            for c in range(k):
                demand[options[i, c]] = max(demand[options[i, c]] - bids[i, c], 0.0)
                chances[i, c] = odds[i, c] / (1 + demand[options[i, c]])
                total += chances[i, c]
            for c in range(k):
                bids[i, c] = min(odds[i, c] / max(total - chances[i, c], 1.0), 1e12)
                demand[options[i, c]] += bids[i, c]
                chances[i, c] /= total
    return chances
