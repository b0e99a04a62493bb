"""Residual resampling (section 5.2), within islands of particles that do not compete with each other."""

import numpy as np

from shapematch._numeric import Floats, Ints, draw, kernel


@kernel
def residual_resample(log_weights: Floats, islands: int, uniforms: Floats) -> tuple[Floats, Ints]:
    """The normalised weights, and the parent of each new particle. Each island's first is a copy of its best.

    A particle is sure of the whole part of its expected number of copies. The remaining places are drawn in
    proportion to the fractions left over.
    """
    count = len(log_weights)
    weights, leftovers, parents = np.empty(count), np.empty(count), np.empty(count, np.int64)
    for island in range(islands):
        first, end = island * count // islands, (island + 1) * count // islands
        best, total = first, 0.0
        for p in range(first, end):
            best = p if log_weights[p] > log_weights[best] else best
        for p in range(first, end):
            weights[p] = np.exp(log_weights[p] - log_weights[best])
            total += weights[p]
        place, left_over = first, 0.0
        for k in range(end - first):
            p = first + (best - first + k) % (end - first)
            expected = weights[p] * (end - first) / total
            copies = min(int(expected + 1e-9), end - place)
            for _ in range(copies):
                parents[place] = p
                place += 1
            weights[p], leftovers[p] = expected / count, max(expected - copies, 0.0)
            left_over += leftovers[p]
        for free in range(place, end):
            parents[free] = first + draw(leftovers[first:end], uniforms[free] * left_over)[0]
    return weights, parents
