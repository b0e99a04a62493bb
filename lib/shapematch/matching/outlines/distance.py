"""The default distance between whole outlines: a weighted geometric mean of six terms.

Four terms are the least summed difference of height functions (Wang, Bai, You, Liu and Latecki 2012) over cyclic
alignments, one for each version in `Profiles`. Dynamic time warping in a band (Sakoe and Chiba 1978) finds them,
around the most promising shifts. The other two compare the summaries of mass and roughness.

The kernels use float32 and fixed loop lengths, so that they run in vector registers.
"""

import numpy as np

from shapematch._numeric import ZERO, Complexes, Floats, kernel
from shapematch.matching import fitted
from shapematch.matching.outlines.profile import SAMPLES, STRETCHES, Profiles, coarse_heights

BAND = 10  # the partners open to a sample, around its diagonal
TRIES = 3  # diagonals that are warped
FLOOR = 0.06  # added to each term, so that one that vanishes cannot silence the others


def distances(query: Profiles, others: Profiles, reflection: bool = True) -> Floats:
    """From the one outline in `query` to each of `others`."""
    return combined(terms(query, others, reflection), query.intricacy + others.intricacy)


def terms(query: Profiles, others: Profiles, reflection: bool) -> Floats:
    """(6, others): the warps of the plain, rounded, bridged and near versions, then mass and roughness."""
    leads, views = query.windiness - others.windiness, 2 if reflection else 1
    warps = _warp_costs(query.heights[0], others.heights, leads, views, TRIES, np.float32(fitted.WARP_GAP))
    mass, roughness = np.abs(others.mass - query.mass), np.abs(others.roughness - query.roughness)
    return np.vstack([warps, mass.sum(axis=1), roughness.sum(axis=1)])


def plain_warp(ours: Complexes, theirs: Complexes, reflection: bool) -> float:
    """The first term alone, between two closed paths that run anticlockwise."""
    query, other = coarse_heights((ours, 1.0), (theirs, 1.0))[:, None]
    views, gap = 2 if reflection else 1, np.float32(fitted.WARP_GAP)
    return float(_warp_costs(query, other[None], np.ones(1), views, TRIES, gap)[0, 0])


def combined(terms: Floats, intricacy: Floats) -> Floats:
    """The mean of the terms, shifted to start at 0. `intricacy` is summed over the two outlines of each pair."""
    plain, rounded, bridged, near, mass, roughness = terms
    ceiling = fitted.INLET_FACTOR * bridged + fitted.INLET_PRICE
    weighted = [
        (fitted.PLAIN_WEIGHT, np.minimum(plain, ceiling)),
        (fitted.ROUNDED_WEIGHT, np.minimum(rounded, ceiling)),
        (fitted.BRIDGED_WEIGHT, bridged),
        (fitted.NEAR_WEIGHT, near),
        (fitted.MASS_WEIGHT, mass),
        (fitted.ROUGHNESS_WEIGHT, roughness),
    ]
    mean = sum(weight * np.log1p(term / FLOOR) for weight, term in weighted) / sum(weight for weight, _ in weighted)
    # Plain, convex shapes resemble everything a little, so their distances are multiplied by more.
    plainness = np.exp(-fitted.CONCAVITY_DISCOUNT * intricacy[..., 0] - fitted.VARIATION_DISCOUNT * intricacy[..., 1])
    return np.asarray(np.expm1(mean) * plainness / 20)


@kernel
def _warp_costs(ours: Floats, others: Floats, leads: Floats, views: int, tries: int, gap: np.float32) -> Floats:
    """For each version and other outline, the cheapest warp along the most promising diagonals of any view.

    The side that leads is turned against the other, and its ends are free. Ours leads where `leads` is positive, and
    in a tie each has a turn.
    """
    costs = np.full((len(ours), len(others)), np.inf)
    tiled = np.empty((2, STRETCHES, 2 * SAMPLES + BAND), np.float32)
    rough, rows = np.empty((2, SAMPLES), np.float32), np.full((BAND + 2, SAMPLES), 1e9, np.float32)
    for version, k in np.ndindex(costs.shape):
        for sign in (1, -1):
            if sign * leads[k] < 0:
                continue
            leader, other = (ours[version], others[k, version]) if sign > 0 else (others[k, version], ours[version])
            for view in range(views):
                _tile_and_scan(other, leader, view == 1, tiled[view], rough[view])
            for _ in range(tries):
                view = shift = ZERO
                for v in range(views):
                    for s in range(SAMPLES):
                        if rough[v, s] < rough[view, shift]:
                            view, shift = v, s
                for s in range(shift - 5, shift + 6):
                    rough[view, s % SAMPLES] = 1e9
                costs[version, k] = min(costs[version, k], _banded_dtw(other, tiled[view], shift, gap, rows) / SAMPLES)
    return costs


@kernel
def _tile_and_scan(first: Floats, second: Floats, mirrored: bool, tiled: Floats, rough: Floats) -> None:
    """Lay `second` out twice over, and cost every straight diagonal on a quarter of the samples."""
    for shift in range(SAMPLES):
        rough[shift] = 0
    for stretch in range(STRETCHES):
        theirs = STRETCHES - 1 - stretch if mirrored else stretch
        for j in range(2 * SAMPLES + BAND):
            place = BAND // 2 - j if mirrored else j - BAND // 2
            tiled[stretch, j] = second[theirs, np.uint64(place & (SAMPLES - 1))]
        for shift in range(SAMPLES):
            cost = rough[shift]
            for i in range(SAMPLES // 4):
                cost += abs(first[stretch, 4 * i] - tiled[stretch, np.uint64(BAND // 2 + 4 * i + shift)])
            rough[shift] = cost


@kernel
def _banded_dtw(first: Floats, tiled: Floats, shift: int, gap: np.float32, rows: Floats) -> float:
    """Symmetric steps: one along a single side costs half a difference, plus `gap`. `rows` has a wall each side."""
    for k in range(BAND):
        for i in range(SAMPLES):
            cost = np.float32(0)
            for stretch in range(STRETCHES):
                cost += abs(first[stretch, i] - tiled[stretch, np.uint64(shift + k) + np.uint64(i)])
            rows[k + 1, i] = cost
    for i in range(1, SAMPLES):
        below = rows[0, i]
        for k in range(1, BAND + 1):
            cost = rows[k, i]
            slip = gap + np.float32(0.5) * cost
            rows[k, i] = below = min(min(rows[k, i - 1] + cost, rows[k + 1, i - 1] + slip), below + slip)
    least = 1e9
    for k in range(1, BAND + 1):
        least = min(least, rows[k, SAMPLES - 1])
    return least
