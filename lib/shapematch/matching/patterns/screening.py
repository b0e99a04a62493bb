"""A quick test of every image of a base: do a few more points of the pattern land near points of the field?

Each such probe multiplies a likelihood ratio, and a trial ends as soon as that has sunk too low.
"""

from typing import NamedTuple

import numpy as np

from shapematch._numeric import ZERO, Floats, Ints, kernel
from shapematch.geometry.grid import Grid, cell_of
from shapematch.geometry.kdtree import fill_nearest, squared_distance
from shapematch.matching.patterns.false_alarms import Field
from shapematch.solvers.bases import determinant

PROBE_WORK = 6  # in the units of a Budget
CROWDED = 40  # a cell with more points than this is searched through the tree


class Screen(NamedTuple):
    """What to test."""

    probes: Floats  # pattern points in the base's frame
    to_frame: Floats  # the matrix that took them there
    missing: float  # the share of probes expected to have no partner
    least: float  # the ratio at which a trial ends


class Trials(NamedTuple):
    """Images of a base."""

    ratios: Floats
    frames: Floats
    directions: Ints  # of parallax


@kernel
def enlist(trials: Trials, least: float, shortlist: Trials) -> None:
    """Let each trial that reached the `least` ratio take the place of a worse one."""
    (ratios, frames, directions), (best, best_frames, best_directions) = trials, shortlist
    for row in range(len(ratios)):
        if ratios[row] < least:
            continue
        worst = 0
        for place in range(len(best)):
            worst = place if best[place] < best[worst] else worst
        least = max(least, best[worst])
        if ratios[row] > best[worst]:
            best[worst], best_directions[worst] = ratios[row], directions[row]
            for a in range(frames.shape[1]):
                for b in range(frames.shape[2]):
                    best_frames[worst, a, b] = frames[row, a, b]


@kernel
def orient(frames: Floats, hand: float, free: bool, ratios: Floats) -> None:
    """Start each trial at a ratio of 1, or at 0 if its frame is flat or opposes `hand`, which may be 0.

    If the base leaves the last axis `free`, that is turned round to agree instead.
    """
    dimensions = frames.shape[2]
    axes = np.empty((dimensions, dimensions))
    for row in range(len(frames)):
        for a in range(dimensions):
            for b in range(dimensions):
                axes[a, b] = frames[row, a, b]
        volume = determinant(axes, axes)
        if free and volume * hand < 0:
            volume = -volume
            for a in range(dimensions):
                frames[row, dimensions - 1, a] *= -1
        ratios[row] = 1.0 if volume != 0 and volume * hand >= 0 else 0.0


@kernel
def screen(field: Field, grid: Grid, images: Ints, frames: Floats, test: Screen, ratios: Floats) -> int:
    """Multiply up the ratio of each of these images of the base. Returns the work done."""
    tree, spacing, probes = field.tree, field.spacing, test.probes
    points = tree.points
    cell_side, mask, starts, members = grid
    size, dimensions = images.shape[1], probes.shape[1]
    spot, found, squares = np.empty((1, dimensions)), np.empty((1, 1), np.int64), np.empty((1, 1))
    used, work = np.empty(size + len(probes), np.int64), 0
    for row in range(len(images)):
        for corner in range(size):
            used[corner] = images[row, corner]
        for probe in range(len(probes)):
            if ratios[row] < test.least:
                break
            work += PROBE_WORK
            for a in range(dimensions):
                total = frames[row, dimensions, a]
                for b in range(dimensions):
                    total += probes[probe, b] * frames[row, b, a]
                spot[0, a] = total
            cell = cell_of(cell_side, mask, spot[0, 0], spot[0, 1])
            hit, least = -1, cell_side**2
            if starts[cell + 1] - starts[cell] > CROWDED:
                work += CROWDED
                fill_nearest(tree, spot, ZERO, least, found, squares)
                hit, least = found[0, 0], squares[0, 0]
            else:
                for member in range(starts[cell], starts[cell + 1]):
                    square = squared_distance(spot, ZERO, points, ZERO + members[member])
                    hit, least = members[member] if square < least else hit, min(square, least)
            used[size + probe] = hit
            for earlier in range(size + probe):
                if used[earlier] == hit:  # or a collapsed pose would fit anything
                    hit = -1
            gain = test.missing
            if hit >= 0:  # every scale of noise up to the spacing is equally likely
                closeness = least / spacing[hit] ** 2
                by_chance = field.ball * (closeness if dimensions == 2 else closeness ** (dimensions / 2))
                gain += (1 - test.missing) * 0.2 / (by_chance + 0.01)
            ratios[row] *= gain
    return work
