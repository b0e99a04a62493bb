"""The chance of each pair in a one-to-one matching, by loopy belief propagation (Williams and Lau 2014)."""

import numpy as np

from shapematch._numeric import Floats, Ints, kernel

SWEEPS = 12
LARGE = 1_000_000  # options: beyond this each sweep is a call of its own, so that Ctrl-C is heard


def pair_chances(options: Ints, odds: Floats, columns: int) -> Floats:
    """Row i may take any column in `options[i]`, at these odds against leaving both single. -1 needs odds of 0."""
    bids, chances, demand = np.zeros(odds.shape), np.empty(odds.shape), np.zeros(columns)
    for sweeps in [SWEEPS] if odds.size < LARGE else [1] * SWEEPS:
        _sweep(options, odds, sweeps, bids, demand, chances)
    return chances


@kernel
def _sweep(options: Ints, odds: Floats, sweeps: int, bids: Floats, demand: Floats, chances: Floats) -> None:
    n, k = odds.shape
    for _ in range(sweeps):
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
