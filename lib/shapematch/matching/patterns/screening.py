"""A quick test of every image of a base: do a few more points of the pattern land near points of the field?

Each such probe multiplies a likelihood ratio, and a trial ends as soon as that has sunk too low.
"""

from typing import NamedTuple

import numpy as np

from shapematch._numeric import ZERO, Floats, Ints, inline_kernel, kernel
from shapematch.geometry.grid import Grid, cell_of
from shapematch.geometry.kdtree import nearest, squared_distance
from shapematch.matching.patterns.false_alarms import Field, ball_volume
from shapematch.matching.patterns.poses import frame, move

PROBE_WORK = 6  # in the units of a Budget
CROWDED = 40  # a cell with more points than this is searched through the tree
MOST_SQUASH = 3.0  # two views of a solid that differ by more have too much parallax to be matched
DIRECTIONS = 32  # of parallax that are tried
ALONG, ACROSS = 0.7, 0.07  # the size of residuals along the parallax and across it, in spacings
_ANGLES = np.arange(DIRECTIONS) * np.pi / DIRECTIONS
_COS, _SIN = np.cos(_ANGLES), np.sin(_ANGLES)


class Screen(NamedTuple):
    """What to test, and the shortlist so far."""

    probes: Floats  # pattern points in the base's frame
    to_frame: Floats  # the matrix that took them there
    model: int
    handedness: float  # that a frame's volume must not oppose
    flip: bool  # whether to try each frame's mirror image too
    parallax: bool  # whether residuals may be large, provided that they share one direction
    missing: float  # the share of probes expected to have no partner
    least: float  # the ratio at which a trial ends
    ratios: Floats
    frames: Floats
    directions: Ints


def parallax_metric(direction: int) -> Floats:
    """The metric, of determinant 1, in which parallax in this direction is as cheap as noise across it."""
    turn = np.array([[_COS[direction], _SIN[direction]], [-_SIN[direction], _COS[direction]]])
    return np.asarray(turn.T @ np.diag([ACROSS / ALONG, ALONG / ACROSS]) @ turn)


@kernel
def screen(field: Field, grid: Grid, images: Ints, test: Screen) -> int:
    """Put the most promising of these images of the base on the shortlist. Returns the work done."""
    tree, spacing, probes = field.tree, field.spacing, test.probes
    cell_side, mask, starts, members = grid
    size, dimensions = images.shape[1], probes.shape[1]
    axes, scratch = np.empty((dimensions + 1, dimensions)), np.empty((dimensions, dimensions))
    spot, found, squares = np.empty((1, dimensions)), np.empty((1, 1), np.int64), np.empty((1, 1))
    used, votes = np.empty(size + len(probes), np.int64), np.empty((2, DIRECTIONS))
    ball, work, worst = ball_volume(dimensions), 0, test.ratios.argmin()
    for row in range(len(images)):
        work += PROBE_WORK
        volume = frame(tree.points, images, row, test.model, axes, scratch)
        if volume == 0 or volume * test.handedness < 0:
            continue
        if test.parallax and _squashed(test.to_frame, axes):
            continue
        for corner in range(size):
            used[corner] = images[row, corner]
        for side in range(2 if test.flip else 1):
            if side == 1:
                for a in range(dimensions):
                    axes[dimensions - 1, a] *= -1
            ratio, direction = 1.0 - 1e-6 * side, 0
            for probe in range(len(probes)):
                work += PROBE_WORK
                move(axes, probes, probe, spot, ZERO)
                if test.parallax:
                    work += 2 * len(spacing)
                    direction = _vote(tree.points, spot, field.typical, used, size + probe, test.missing, votes)
                    ratio = votes[0, direction]
                else:
                    cell = cell_of(cell_side, mask, spot[0, 0], spot[0, 1])
                    hit, least = -1, cell_side**2
                    if starts[cell + 1] - starts[cell] > CROWDED:
                        work += CROWDED
                        nearest(tree, spot, ZERO, least, found, squares)
                        hit, least = found[0, 0], squares[0, 0]
                    else:
                        for member in range(starts[cell], starts[cell + 1]):
                            square = squared_distance(spot, ZERO, tree.points, ZERO + members[member])
                            hit, least = members[member] if square < least else hit, min(square, least)
                    used[size + probe] = hit
                    for earlier in range(size + probe):
                        if used[earlier] == hit:  # or a collapsed pose would fit anything
                            hit = -1
                    gain = test.missing
                    if hit >= 0:  # every scale of noise up to the spacing is equally likely
                        closeness = least / spacing[hit] ** 2
                        by_chance = ball * (closeness if dimensions == 2 else closeness ** (dimensions / 2))
                        gain += (1 - test.missing) * 0.2 / (by_chance + 0.01)
                    ratio *= gain
                if ratio < test.least:
                    break
            if ratio >= test.least and ratio > test.ratios[worst]:
                test.ratios[worst], test.directions[worst] = ratio, direction
                for a in range(dimensions + 1):
                    for b in range(dimensions):
                        test.frames[worst, a, b] = axes[a, b]
                worst = test.ratios.argmin()
    return work


@inline_kernel
def _squashed(to_frame: Floats, axes: Floats) -> bool:
    """Whether this plane map stretches one direction over MOST_SQUASH times as much as the other."""
    a = to_frame[0, 0] * axes[0, 0] + to_frame[0, 1] * axes[1, 0]
    b = to_frame[0, 0] * axes[0, 1] + to_frame[0, 1] * axes[1, 1]
    c = to_frame[1, 0] * axes[0, 0] + to_frame[1, 1] * axes[1, 0]
    d = to_frame[1, 0] * axes[0, 1] + to_frame[1, 1] * axes[1, 1]
    return bool(a * a + b * b + c * c + d * d > (MOST_SQUASH + 1 / MOST_SQUASH) * abs(a * d - b * c))


@inline_kernel
def _vote(points: Floats, spot: Floats, spacing: float, used: Ints, place: int, missing: float, votes: Floats) -> int:
    """Multiply each direction's ratio in `votes[0]` by what this probe says, and return the leading one.

    In two affine views of a solid, the map that fits three points misses every other one along the
    epipolar direction, by an amount that grows with its depth.
    """
    used[place], directions, unit = -1, votes.shape[1], 1 / spacing  # loops of unknown length are vectorised
    for direction in range(directions):
        votes[1, direction] = 1e9
        votes[0, direction] = 1.0 if place == 3 else votes[0, direction]
    for j in range(len(points)):
        x, y = (points[j, 0] - spot[0, 0]) * unit, (points[j, 1] - spot[0, 1]) * unit
        if x * x + y * y > (2.5 * ALONG) ** 2:
            continue
        fresh = True
        for earlier in range(place):
            fresh &= used[earlier] != j
        if not fresh:
            continue
        if x * x + y * y < (2 * ACROSS) ** 2:
            used[place] = j
        for direction in range(directions):
            along = x * _COS[direction] + y * _SIN[direction]
            misfit = (x * x + y * y) * ACROSS**-2 - along * along * (ACROSS**-2 - ALONG**-2)
            votes[1, direction] = min(votes[1, direction], misfit)
    for direction in range(directions):  # Student's t with two degrees of freedom
        votes[0, direction] *= missing + (1 - missing) / (np.pi * ALONG * ACROSS * (1 + votes[1, direction]) ** 2)
    leader, most = 0, 0.0
    for direction in range(directions):
        if votes[0, direction] > most:
            leader, most = direction, votes[0, direction]
    return leader
