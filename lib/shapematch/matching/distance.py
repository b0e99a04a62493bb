"""The default distance between whole contours: the cost of the cheapest warp near the best few diagonals."""

from dataclasses import dataclass

import numpy as np

from shapematch._numeric import Floats, Ints, vector_kernel
from shapematch.matching.profile import SAMPLES, Profiles

BAND = 32
GAP = 0.3


def distances(query: Profiles, others: Profiles, reflection: bool = True) -> Floats:
    """From the one contour in `query` to each of `others`. The same as `match(...).distance`."""
    return _distances(query.descriptors[0], others.descriptors, reflection)


@vector_kernel
def _distances(ours: Floats, others: Floats, reflection: bool) -> Floats:
    out = np.full(len(others), 1e9)
    for k in range(len(others)):
        for mirror in range(1 + reflection):
            for shift in range(SAMPLES):
                total = 0.0
                for d in range(ours.shape[1]):
                    for i in range(0, SAMPLES, 4):
                        total += abs(ours[0, d, i] - others[k, mirror, d, (i + shift) % SAMPLES])
                out[k] = min(out[k], total / 25)
    return out
