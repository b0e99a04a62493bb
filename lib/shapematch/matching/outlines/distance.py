"""The default distance between whole outlines: banded warps of their profiles, and their summaries.

The kernels use float32 and fixed loop lengths, so that they run in vector registers.
"""

import numpy as np

from shapematch._numeric import ZERO, Floats, kernel
from shapematch.matching.outlines.profile import SAMPLES, STRETCHES, Profiles

BAND = 16  # the partners open to a sample, around its diagonal
TRIES = 3  # diagonals that are warped
GAP = np.float32(0.35)  # the price of skipping a sample or using one twice

# For each term of `_terms`: the size at which it starts to level off, and its weight.
KNEES = np.array([0.06, 0.06, 0.06, 0.5, 0.4])
WEIGHTS = np.array([0.3, 0.23, 0.18, 0.17, 0.12])


def distances(query: Profiles, others: Profiles, reflection: bool = True) -> Floats:
    """From the one outline in `query` to each of `others`: a weighted geometric mean, shifted to start at 0."""
    mean = np.expm1((np.log1p(_terms(query, others, reflection) / KNEES) * WEIGHTS).sum(axis=1))
    return np.asarray(mean * (query.plainness * others.plainness) / 10)


def _terms(query: Profiles, others: Profiles, reflection: bool) -> Floats:
    plain, rounded, bridged = _warp_costs(query.heights[0], others.heights, 2 if reflection else 1).T
    apart_from_inlets = 1.3 * bridged + 0.04
    return np.column_stack(
        [
            np.minimum(plain, apart_from_inlets),
            np.minimum(rounded, apart_from_inlets),
            bridged,
            np.abs(others.mass - query.mass).sum(axis=1),
            np.abs(others.roughness - query.roughness).sum(axis=1),
        ]
    )


@kernel
def _warp_costs(ours: Floats, others: Floats, views: int) -> Floats:
    """For each other outline and version, the cheapest warp along the most promising diagonals of any view."""
    costs = np.empty((len(others), len(ours)))
    tiled = np.empty((2, STRETCHES, 2 * SAMPLES + BAND), np.float32)
    rough, rows = np.empty((2, SAMPLES), np.float32), np.full((BAND + 3, SAMPLES), 1e9, np.float32)
    for k in range(len(others)):
        for version in range(len(ours)):
            first, second = ours[version], others[k, version]
            # A warp treats its two sides differently, so their roles follow from the outlines alone.
            lead = 0.0
            for stretch in range(STRETCHES):
                for i in range(SAMPLES):
                    lead += abs(first[stretch, i]) - abs(second[stretch, i])
            if lead < 0:
                first, second = second, first
            for view in range(views):
                _tile_and_scan(first, second, view, tiled[view], rough[view])
            least = 1e9
            for _ in range(TRIES):
                view = shift = ZERO
                for v in range(views):
                    for s in range(SAMPLES):
                        if rough[v, s] < rough[view, shift]:
                            view, shift = v, s
                for s in range(shift - 5, shift + 6):
                    rough[view, s % SAMPLES] = 1e9
                least = min(least, _warp(first, tiled[view], shift, rows))
            costs[k, version] = least / SAMPLES
    return costs


@kernel
def _tile_and_scan(first: Floats, second: Floats, mirrored: int, tiled: Floats, rough: Floats) -> None:
    """Lay `second` out twice over, and cost every straight diagonal on a quarter of the samples."""
    for shift in range(SAMPLES):
        rough[shift] = 0
    for stretch in range(STRETCHES):
        theirs = STRETCHES - 1 - stretch if mirrored else stretch
        for j in range(2 * SAMPLES + BAND):
            place = BAND // 2 - j if mirrored else j - BAND // 2
            tiled[stretch, j] = second[theirs, np.uint64(place & (SAMPLES - 1))]
        for i in range(0, SAMPLES, 4):
            value = first[stretch, i]
            for shift in range(SAMPLES):
                rough[shift] += abs(value - tiled[stretch, np.uint64(BAND // 2 + i + shift)])


@kernel
def _warp(first: Floats, tiled: Floats, shift: int, rows: Floats) -> float:
    """Each sample of `first` takes a partner 0 to 3 samples on from the last one's. `rows` has a wall each side."""
    for k in range(BAND):
        for i in range(SAMPLES):
            cost = np.float32(0)
            for stretch in range(STRETCHES):
                cost += abs(first[stretch, i] - tiled[stretch, np.uint64(shift + k) + np.uint64(i)])
            rows[k + 2, i] = cost
    for i in range(1, SAMPLES):
        for k in range(2, BAND + 2):
            slip = min(min(rows[k + 1, i - 1], rows[k - 1, i - 1]), GAP + rows[k - 2, i - 1])
            rows[k, i] += min(rows[k, i - 1], GAP + slip)
    least = 1e9
    for k in range(2, BAND + 2):
        least = min(least, rows[k, SAMPLES - 1])
    return least
