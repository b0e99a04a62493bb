"""Pinned and forbidden pairs: their one check, and the two forms that the point-set solvers read."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Floats, Ints, kernel
from shapematch.constraints.base import as_pairs

Pairs: TypeAlias = tuple[tuple[int, int], ...]


def checked_pins(pin: ArrayLike, forbid: ArrayLike, shape: tuple[int, ...], *, one_to_one: bool) -> tuple[Pairs, Pairs]:
    """Both lists sorted and without repeats, once they are known to lie within `shape` and to agree."""
    pinned, forbidden = ({(i, j) for i, j in as_pairs(given, shape).tolist()} for given in (pin, forbid))
    if not (pinned or forbidden):
        return (), ()
    if both := pinned & forbidden:
        raise ValueError(f"The pair {min(both)} is both pinned and forbidden: drop it from one list.")
    if one_to_one and any(len(set(rows)) < len(pinned) for rows in zip(*pinned, strict=True)):
        raise ValueError("A point is pinned to two partners: keep one pin for each point.")
    return tuple(sorted(pinned)), tuple(sorted(forbidden))


class Restrictions(NamedTuple):
    pinned: Ints  # the image that each point must have, or -1
    forbidden: Ints  # sorted keys: image * number of points + point

    @classmethod
    def of(cls, count: int, rows: Ints, pin: Pairs, forbid: Pairs) -> "Restrictions":
        """For `count` points, and images numbered by their place in `rows`."""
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


def log_prior(count: int, size: int, pin: Pairs, forbid: Pairs) -> Floats:
    """0 where a pair is allowed and -inf where it is not."""
    prior = np.zeros((count, size))
    for i, j in pin:
        prior[i] = np.where(np.arange(size) == j, 0, -np.inf)
    for i, j in forbid:
        prior[i, j] = -np.inf
    if stuck := np.flatnonzero(np.isinf(prior).all(axis=1)).tolist():
        raise ValueError(f"Every pair of point {stuck[0]} is forbidden: allow it at least one partner.")
    return prior
