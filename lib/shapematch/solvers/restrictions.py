"""Pinned and forbidden pairs, in the two forms that the point-set solvers read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shapematch._numeric import Floats, Ints, kernel

PairList = Sequence[tuple[int, int]]


class Restrictions(NamedTuple):
    pinned: Ints  # the image that each point must have, or -1
    forbidden: Ints  # sorted keys: image * number of points + point

    @classmethod
    def of(cls, count: int, rows: Ints, pin: PairList, forbid: PairList) -> "Restrictions":
        """For `count` points, and images numbered by their place in `rows`. `check_pairs` comes first."""
        pinned, keys = np.full(count, -1), []
        if pin or forbid:
            place = np.argsort(rows)
            pinned[[i for i, _ in pin]] = place[[j for _, j in pin]]
            keys = sorted(place[j] * count + i for i, j in forbid)
        return cls(pinned, np.array(keys, np.int64))


@kernel
def is_forbidden(forbidden: Ints, count: int, i: int, j: int) -> bool:
    key, low, high = j * count + i, 0, len(forbidden)
    while low < high:
        middle = (low + high) // 2
        if forbidden[middle] == key:
            return True
        low, high = (middle + 1, high) if forbidden[middle] < key else (low, middle)
    return False


def log_prior(count: int, size: int, pin: PairList, forbid: PairList) -> Floats:
    """0 where a pair is allowed and -inf where it is not."""
    prior = np.zeros((count, size))
    for i, j in pin:
        prior[i] = np.where(np.arange(size) == j, 0, -np.inf)
    for i, j in forbid:
        prior[i, j] = -np.inf
    if stuck := np.flatnonzero(np.isinf(prior).all(axis=1)).tolist():
        raise ValueError(f"Every pair of point {stuck[0]} is forbidden: allow it at least one partner.")
    return prior


def check_pairs(count: int, size: int, pin: PairList, forbid: PairList) -> None:
    """Raise unless all pairs name existing rows, and no point is pinned twice."""
    for i, j in (*pin, *forbid):
        if not (0 <= i < count and 0 <= j < size):
            raise ValueError(f"The pair {(i, j)} does not exist: the source has {count} rows, the target {size}.")
    if len({i for i, _ in pin}) < len(pin) or len({j for _, j in pin}) < len(pin):
        raise ValueError("A point is pinned to two partners: keep one pin for each point.")
