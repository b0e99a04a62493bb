"""Slide points along the specimens until they agree, from coarse to fine.

In each round every specimen is fitted to a template by dynamic time warping. The cost is the squared difference in
position, heading and turning, plus a price on the squared log of the stretch. No step is zero, so points cannot pile
up. The template is a blend of the mean and the specimen's nearest neighbours, which share its fins or lobes.

A warp is held as *leads*: at each of some even places on the mean, how far ahead of that place the specimen's point is.
"""

from typing import NamedTuple

import numpy as np

from shapematch._numeric import Complexes, Floats, Ints, kernel, vector_kernel
from shapematch.matching import fitted
from shapematch.retrieval.morphometrics.poses import nearest_others


class Round(NamedTuple):
    rows: int  # steps along the mean
    reach: float  # how far a point may slide, as a share of the length
    span: float  # the chords that give heading and turning, likewise
    neighbours: float = 0.0  # their share in the template
    fine: bool = False  # the template takes on the specimen's own posture, and landmarks are held


ROUNDS = (
    Round(64, 0.14, 0.1),
    Round(64, 0.12, 0.075, neighbours=0.3),
    Round(128, 0.06, 0.03, neighbours=0.3),
    Round(128, 0.03, 0.015, neighbours=0.3),
    Round(256, 0.012, 0.008, fine=True),
    Round(256, 0.006, 0.004, fine=True),
)
SAMPLES, PER_ROW = 1536, 6  # samples along a specimen, and how many of them a round uses to each step along the mean
# The weights of position, heading and stretch beside 1 for turning. In the fine rounds, corners decide.
FINE_WEIGHTS = (0.05, 0.01, 0.05)
NEIGHBOURS = 10
POSTURE = 0.025  # differences broader than this share of the length are posture


def warp(walks: Complexes, anchors: Floats, closed: bool) -> tuple[Floats, Floats]:
    """The leads of each specimen, and the place of each landmark on the mean.

    Args:
        walks: `SAMPLES + 1` even samples of each specimen, from end to end or once round, all in one pose.
        anchors: how far along each walk each landmark lies, or NaN.
    """
    from scipy.ndimage import gaussian_filter1d

    walks = (walks - walks.mean(axis=1, keepdims=True)) / walks.std(axis=1, keepdims=True)
    leads, places = _pinned(np.zeros((len(walks), ROUNDS[0].rows + 1)), anchors, closed)
    for step in ROUNDS:
        even, samples = np.linspace(0, 1, step.rows + 1), step.rows * PER_ROW
        columns = np.rint([follow(own, even, closed) * samples for own in leads]).astype(np.int64)
        sampled, span = _superimposed(walks[:, :: SAMPLES // samples], columns), max(round(step.span * samples), 1)
        seen = np.array([_describe(walk, at, span, closed) for walk, at in zip(sampled, columns, strict=True)])
        position, heading, stretch = FINE_WEIGHTS if step.fine else fitted.COARSE_WEIGHTS
        weights = np.sqrt([position, position, heading, heading, 1]).astype(np.float32)
        holds = np.zeros(columns.shape, dtype=np.float32)
        holds[:, np.rint(places * step.rows).astype(int)] = step.fine * np.isfinite(anchors)
        holds[:, [0, -1]] += 0 if closed else 1e3
        # An outline is followed for a little more than a lap, by when the path has forgotten where it began.
        extra = step.rows // 8 * closed
        laps, rows = np.divmod(np.arange(-extra, step.rows + extra + 1), step.rows + (not closed))
        prices = (stretch * np.log(np.arange(1, 3 * PER_ROW + 1) / PER_ROW) ** 2).astype(np.float32)
        paths = np.empty((len(walks), len(rows)))
        for i, template in enumerate(_templates(seen, step, closed)):
            own = _describe(sampled[i], np.arange(samples + 1), span, closed)
            centres, reach = columns[i, rows] + laps * samples, round(step.reach * samples)
            paths[i] = _cheapest_path(template[rows] * weights, own * weights, centres, reach, holds[i, rows], prices)
        leads = gaussian_filter1d(paths / samples - even[rows] - laps, 1, mode="nearest")[:, extra:][:, : len(even)]
        leads -= even * (leads[:, -1:] - leads[:, :1]) + (0 if closed else leads[:, :1])
        usual = even + leads.mean(axis=0) - leads[:, 0].mean()  # spaces the places evenly on the average specimen
        leads = np.array([np.interp(even, usual, even + own) - even for own in leads])
        leads, places = _pinned(leads, anchors, closed)
    return leads, places


def follow(leads: Floats, places: Floats, closed: bool) -> Floats:
    """How far along one specimen these places on the mean lie."""
    return np.asarray(places + np.interp(places % 1 if closed else places, np.linspace(0, 1, len(leads)), leads))


def place_of(leads: Floats, fractions: Floats, closed: bool) -> Floats:
    """The inverse of `follow`."""
    even = np.linspace(0, 1, len(leads))
    return np.asarray(fractions - np.interp(fractions, even + leads, leads, period=1 if closed else None))


def _pinned(leads: Floats, anchors: Floats, closed: bool) -> tuple[Floats, Floats]:
    """The warps changed so that each landmark is at one place on all specimens, and those places."""
    if not anchors.size:
        return leads, np.zeros(0)
    found = np.array([place_of(own, known, closed) for own, known in zip(leads, anchors, strict=True)])
    if closed:
        places = np.angle(np.nansum(np.exp(2j * np.pi * found), axis=0)) / (2 * np.pi) % 1
        gaps = (found - places + 0.5) % 1 - 0.5
    else:
        places = np.nanmean(found, axis=0)
        gaps = found - places
    even, ends, pinned = np.linspace(0, 1, leads.shape[1]), [] if closed else [0.0, 1.0], leads.copy()
    for i in np.flatnonzero(np.isfinite(gaps).any(axis=1)):
        known = np.isfinite(gaps[i])
        knots, moves = np.r_[places[known], ends], np.r_[gaps[i, known], np.zeros(len(ends))]
        order = knots.argsort()
        moved = even + np.interp(even, knots[order], moves[order], period=1 if closed else None)
        pinned[i] = follow(leads[i], moved, closed) - even
    return pinned, places


def _superimposed(walks: Complexes, columns: Ints) -> Complexes:
    """The walks moved and turned so that their points at these columns lie nearest the mean."""
    points = np.take_along_axis(walks, columns % walks.shape[1], axis=1)
    centres = points.mean(axis=1, keepdims=True)
    turns = np.exp(1j * np.angle((points - centres).conj() @ points.mean(axis=0)))
    return np.asarray((walks - centres) * turns[:, None])


def _templates(seen: Floats, step: Round, closed: bool) -> Floats:
    from scipy.ndimage import gaussian_filter1d

    mean = seen.mean(axis=0)
    if step.fine:
        mode = "wrap" if closed else "nearest"
        return np.asarray(mean + gaussian_filter1d(seen - mean, POSTURE * step.rows, axis=1, mode=mode, truncate=2.5))
    local = np.array([seen[near].mean(axis=0) for near in nearest_others(seen[..., :4], NEIGHBOURS)])
    return np.asarray(mean + step.neighbours * (local - mean))


@kernel
def _describe(walk: Complexes, columns: Ints, span: int, closed: bool) -> Floats:
    """Position (x, y), heading (x, y) and turning at these samples. Turning is twice the sine of half the angle."""
    features, last = np.empty((len(columns), 5), dtype=np.float32), len(walk) - 1
    for k, column in enumerate(columns):
        if closed:
            before, here, after = walk[(column - span) % last], walk[column % last], walk[(column + span) % last]
        else:
            before, here, after = walk[max(column - span, 0)], walk[column], walk[min(column + span, last)]
        heading, bend = _direction(after - before), _direction((after - here) * (here - before).conjugate())
        features[k] = here.real, here.imag, heading.real, heading.imag, 2 * _direction(1 + bend).imag
    return features


@kernel
def _direction(z: complex) -> complex:
    return complex(z * (1 / np.sqrt(z.real**2 + z.imag**2 + 1e-30)))


@vector_kernel
def _cheapest_path(template: Floats, own: Floats, centres: Ints, reach: int, holds: Floats, prices: Floats) -> Ints:
    """The sample of `own` for each row of the template, within `reach` of its centre and drawn to it by `holds`."""
    width, last = 2 * reach + 1, len(own) - 1
    totals = np.full((len(template), width), 1e18, dtype=np.float32)
    totals[0] = 0
    for row in range(len(template)):
        for step in range(1, len(prices) + 1 if row else 0):
            shift = centres[row] - centres[row - 1] - step
            first, stop = max(0, -shift), min(width, width - shift)
            ours, before, price = totals[row, first:], totals[row - 1, first + shift :], prices[step - 1]
            for k in range(stop - first):
                ours[k] = min(ours[k], before[k] + price)
        for k in range(width):
            column = centres[row] - reach + k
            column = column if 0 <= column <= last else column % last
            cost = holds[row] * (k - reach) ** 2
            for feature in range(5):
                cost += (template[row, feature] - own[column, feature]) ** 2
            totals[row, k] += cost
    path = centres.copy()
    path[-1] += totals[-1].argmin() - reach
    for row in range(len(template) - 2, -1, -1):
        least = 1e17
        for step in range(1, len(prices) + 1):
            k = path[row + 1] - step - centres[row] + reach
            if 0 <= k < width and totals[row, k] + prices[step - 1] < least:
                least, path[row] = totals[row, k] + prices[step - 1], path[row + 1] - step
    return path
