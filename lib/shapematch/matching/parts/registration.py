"""Register a roughly placed part on a contour by Gauss-Newton: its pose, and the position of each point, at once.

With e the gap from each point of the part to its partner, and s running from 0 to 1 along the part, it minimises

    mean |e|^2 + elasticity^2 mean |de/ds|^2 + evenness^2 mean strain^2.

The first two terms are a Sobolev norm. With an elasticity near 0 the part is rigid. With more, a limb that has swung
costs little as long as it keeps its form. The strain is how far the partners are from evenly spaced, as the part's
points are. Gaps are measured in the part's frame, so that shrinking onto a speck gains nothing.
"""

from typing import NamedTuple

import numpy as np

from shapematch._numeric import Complexes, Floats, kernel

DAMPING = 1e-3  # keeps a featureless part, which fits equally well all along, where it was put
LONGEST_STEP = 0.04  # of the window's length
BORDER = (0, 1, 2, 3, 5)  # the columns of the pose, and of the mean step between partners
GROWTH_TURNS, SHORTEST = 3, 8
TOLERANCE, LEAST_TOLERANCE = 3.0, 0.001  # a match grows within so many of its own gaps, plus this


class Path(NamedTuple):
    """A contour's complex vertices, the first again at the end if it is closed, and their positions from 0 to 1."""

    points: Complexes
    knots: Floats
    closed: bool


@kernel
def register(
    part: Complexes, path: Path, along: Floats, elasticity: float, steps: int, evenness: float = 0.0
) -> tuple[float, Complexes]:
    """Improve `along` in place by Gauss-Newton steps. Return the energy's root and the partners in the part's frame.

    `part` holds evenly spaced points. `along` is the position of each one's partner: rising or falling, not wrapped.
    """
    k = len(part)
    stiffness = (elasticity * (k - 1)) ** 2
    # The columns: how the gaps change with the four numbers of the pose, then the gaps themselves.
    columns, weighted = np.empty((5, k), np.complex128), np.empty((5, k), np.complex128)
    tangents, partners = np.empty(k, np.complex128), np.empty(k, np.complex128)
    strains, length = np.zeros(k), 0.0  # the last strain stays 0, and stands for both ends
    for i in range(k - 1):
        length += abs(part[i + 1] - part[i])
    best, trial, move, least = along, along.copy(), np.zeros(k), np.inf
    for step in range(steps + 1):
        reach = 0.5 * (trial[-1] - trial[0]) / (k - 1)
        for i in range(k):
            columns[0, i] = _at(path, trial[i])
        turn = _fit_pose(part, columns, weighted, stiffness)
        strained = 0.0
        for i in range(k - 1):
            strains[i] = trial[i + 1] - trial[i] - 2 * reach
            strained += strains[i] ** 2
        tension = (evenness * length) ** 2 / (4 * reach**2 + 1e-20)
        energy = (_inner(columns[4], weighted[4]) + tension * strained) / k
        if energy < least:
            converged, least = energy > least * (1 - 1e-3), energy
            for i in range(k):
                best[i], partners[i] = trial[i], part[i] + columns[4, i]
            if converged or step == steps:
                break
            for i in range(k):
                chord = _at(path, best[i] + reach) - _at(path, best[i] - reach)
                tangents[i] = turn * chord * (0.5 / reach)
            _newton_step(columns, weighted, tangents, stiffness, strains, tension, move)
            longest = 1e-300
            for i in range(k):
                longest = max(longest, abs(move[i]))
            fraction = min(1.0, LONGEST_STEP * abs(best[-1] - best[0]) / longest)
        else:
            fraction /= 3
        _advance(best, move, fraction, path.closed, trial)
    return np.sqrt(max(least, 0.0)), partners


@kernel
def grow(
    curve: Complexes, seed: Floats, first: int, most: int, path: Path, elasticity: float, evenness: float
) -> tuple[int, Floats, float, Complexes, float]:
    """Lengthen a match of `curve[first:]` to the positions `seed`, both ways, for as long as the two agree.

    Return its new first point and positions, at most `most` of them, what `register` returns, and the scale.
    """
    along, moved, beside = seed, np.empty(len(curve), np.complex128), np.empty(len(curve))
    for turn in range(GROWTH_TURNS + 1):
        count = len(along)
        gap, partners = register(curve[first : first + count], path, along, elasticity, 4, evenness)
        middle, step = count // 2, (along[-1] - along[0]) / (count - 1)
        # The partners are the contour's points in the curve's frame, so any two of them give the pose.
        far = 0
        for i in range(count):
            far = i if abs(partners[i] - partners[middle]) > abs(partners[far] - partners[middle]) else far
        origin, reach = _at(path, along[middle]), partners[far] - partners[middle]
        pose = (_at(path, along[far]) - origin) / reach if reach != 0 else 0j
        if turn == GROWTH_TURNS or step == 0 or pose == 0:
            break
        for i in range(len(curve)):
            moved[i] = origin + pose * (curve[i] - partners[middle])
        start, room = first + middle, int(min(most - 1, 1 / abs(step)))
        beside[start], tolerance = along[middle], (TOLERANCE * gap + LEAST_TOLERANCE) * abs(pose)
        after = _follow(moved, beside, start, 1, room, path, step, tolerance)
        before = _follow(moved, beside, start, -1, room - after, path, -step, tolerance)
        if before + after < SHORTEST or (before == middle and before + after + 1 == count):
            break
        first, along = start - before, beside[start - before : start + after + 1].copy()
    return first, along, gap, partners, abs(pose)


@kernel
def _follow(
    curve: Complexes, beside: Floats, start: int, way: int, room: int, path: Path, step: float, tolerance: float
) -> int:
    """Walk along the curve from `start`, writing the position beside each point. Return how many points agree.

    Points nearer than `tolerance` earn credit and others spend it, so one wild point does not end the walk.
    """
    position, credit, best, count = beside[start], 0.0, 0.0, 0
    for walked in range(1, min(room, len(curve) - 1 - start if way > 0 else start) + 1):
        i = start + way * walked
        expected = position = position + step
        for _ in range(2):
            chord = _at(path, position + step / 2) - _at(path, position - step / 2)
            ahead = ((curve[i] - _at(path, position)) * chord.conjugate()).real / (abs(chord) ** 2 + 1e-300)
            position = expected + step * min(max((position - expected) / step + ahead, -0.7), 0.7)
        beside[i] = position
        credit += max(1 - (abs(curve[i] - _at(path, position)) / tolerance) ** 2, -3.0)
        if credit < best - 6 or not (path.closed or 0 <= position <= 1):
            break
        if credit > best:
            best, count = credit, walked
    return count


@kernel
def _at(path: Path, position: float) -> complex:
    points, knots, closed = path
    position = position - np.floor(position) if closed else min(max(position, 0.0), 1.0)
    low, high = 0, len(knots) - 1
    # Right at once if the knots are evenly spaced, and in bounds even after a singular step has left no number.
    guess = min(max(int(position * high), 0), high - 1)
    if knots[guess] <= position <= knots[guess + 1]:
        low, high = guess, guess + 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if knots[middle] <= position else (low, middle)
    return complex(points[low] + (position - knots[low]) / (knots[high] - knots[low]) * (points[high] - points[low]))


@kernel
def _inner(a: Complexes, b: Complexes) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i].real * b[i].real + a[i].imag * b[i].imag
    return total


@kernel
def _weigh(values: Complexes, stiffness: float, weighted: Complexes) -> None:
    """Multiply by the energy's tridiagonal matrix."""
    last = len(values) - 1
    for i in range(last + 1):
        weighted[i] = values[i] + stiffness * (2 * values[i] - values[max(i - 1, 0)] - values[min(i + 1, last)])


@kernel
def _fit_pose(part: Complexes, columns: Complexes, weighted: Complexes, stiffness: float) -> complex:
    """From the partners in the first column, fill all five. Return the factor that turns and scales them."""
    k = len(part)
    centre = part_centre = 0j
    for i in range(k):
        centre, part_centre = centre + columns[0, i] * (1 / k), part_centre + part[i] * (1 / k)
    for i in range(k):
        columns[0, i] -= centre
    _weigh(columns[0], stiffness, weighted[0])
    for i in range(k):
        columns[1, i], weighted[1, i] = 1j * columns[0, i], 1j * weighted[0, i]
        columns[2, i], weighted[2, i], columns[3, i], weighted[3, i] = 1, 1, 1j, 1j
    size = _inner(columns[0], weighted[0]) + 1e-300
    turn = complex(_inner(part, weighted[0]) / size, _inner(part, weighted[1]) / size)
    for i in range(k):
        columns[4, i] = turn * columns[0, i] + part_centre - part[i]
    _weigh(columns[4], stiffness, weighted[4])
    return turn


@kernel
def _newton_step(
    columns: Complexes,
    weighted: Complexes,
    tangents: Complexes,
    stiffness: float,
    strains: Floats,
    tension: float,
    move: Floats,
) -> None:
    """Solve the normal equations: tridiagonal in the positions, with a border for the pose and the mean step."""
    k = len(tangents)
    border, pivots, factors, corner = np.empty((k, 6)), np.empty(k), np.zeros(k + 1), np.zeros((6, 6))
    damping = DAMPING * _inner(tangents, tangents) / k + 1e-300
    for a in range(4):
        for b in range(5):
            corner[a, b] = _inner(columns[a], weighted[b])
    corner[5, 5] = tension * (k - 1)
    for i in range(k):
        back, neighbours = tangents[i].conjugate(), (i > 0) + (i < k - 1)
        pivots[i] = (1 + stiffness * neighbours) * (back * tangents[i]).real + tension * neighbours + damping
        for a in range(5):
            border[i, a] = (back * weighted[a, i]).real
        border[i, 4] += tension * (strains[i - 1] - strains[i])
        border[i, 5] = tension * ((i == 0) - (i == k - 1))
        if i:
            link = -stiffness * (back * tangents[i - 1]).real - tension
            factors[i] = link / pivots[i - 1]
            pivots[i] -= factors[i] * link
            for a in range(6):
                border[i, a] -= factors[i] * border[i - 1, a]
        for a in range(6):
            share = border[i, a] / pivots[i]
            for b in range(6):
                corner[a, b] -= share * border[i, b]
    for a in BORDER:
        for other in range(6):
            factor = corner[other, a] / corner[a, a] if other != a and corner[a, a] > 0 else 0.0
            for b in range(6):
                corner[other, b] -= factor * corner[a, b]
    pose = np.zeros(6)
    for a in BORDER:
        pose[a] = corner[a, 4] / corner[a, a] if corner[a, a] > 0 else 0.0
    following = 0.0
    for i in range(k - 1, -1, -1):
        pull = -border[i, 4]
        for a in range(6):
            pull += border[i, a] * pose[a]
        move[i] = following = pull / pivots[i] - factors[i + 1] * following


@kernel
def _advance(along: Floats, move: Floats, fraction: float, closed: bool, moved: Floats) -> None:
    """Take the step, keeping the positions in order, on the contour and within one lap."""
    way = 1.0 if along[-1] > along[0] else -1.0
    for i in range(len(along)):
        moved[i] = along[i] + fraction * move[i]
        if i:
            moved[i] = way * min(max(way * moved[i], way * moved[i - 1]), way * moved[0] + 1)
        if not closed:
            moved[i] = min(max(moved[i], 0.0), 1.0)
