"""Screening for two views of a solid, in the plane.

The affine map that fits three points misses every other one along the epipolar direction, by an amount that grows
with its depth. So residuals may be large, provided that they share one direction.
"""

import numpy as np

from shapematch._numeric import Floats, Ints, inline_kernel, kernel
from shapematch.matching.patterns.false_alarms import Field
from shapematch.matching.patterns.screening import PROBE_WORK, Screen

MOST_SQUASH = 3.0  # two views of a solid that differ by more have too much parallax to be matched
DIRECTIONS = 32  # of parallax that are tried
ALONG, ACROSS = 0.7, 0.07  # the size of residuals along the parallax and across it, in spacings
_ANGLES = np.arange(DIRECTIONS) * np.pi / DIRECTIONS
_COS, _SIN = np.cos(_ANGLES), np.sin(_ANGLES)


def parallax_metric(direction: int) -> Floats:
    """The metric, of determinant 1, in which parallax in this direction is as cheap as noise across it."""
    turn = np.array([[_COS[direction], _SIN[direction]], [-_SIN[direction], _COS[direction]]])
    return np.asarray((turn.T * [ACROSS / ALONG, ALONG / ACROSS]) @ turn)


@kernel
def screen_parallax(field: Field, images: Ints, frames: Floats, test: Screen, ratios: Floats, directions: Ints) -> int:
    """Like `screen`, in every direction at once. Writes the direction that suits each image best."""
    points, probes, unit = field.tree.points, test.probes, 1 / field.typical
    used, work = np.empty(3 + len(probes), np.int64), 0
    votes, misfits = np.empty(DIRECTIONS), np.empty(DIRECTIONS)
    for row in range(len(images)):
        if ratios[row] == 0 or _squashed(test.to_frame, frames[row]):
            ratios[row] = 0.0
            continue
        for corner in range(3):
            used[corner] = images[row, corner]
        for direction in range(len(votes)):
            votes[direction] = 1.0
        for probe in range(len(probes)):
            work += PROBE_WORK + 2 * len(points)
            x = frames[row, 2, 0] + probes[probe, 0] * frames[row, 0, 0] + probes[probe, 1] * frames[row, 1, 0]
            y = frames[row, 2, 1] + probes[probe, 0] * frames[row, 0, 1] + probes[probe, 1] * frames[row, 1, 1]
            _least_misfits(points, x, y, unit, used, 3 + probe, misfits)
            for direction in range(len(votes)):  # Student's t with two degrees of freedom
                density = 1 / (np.pi * ALONG * ACROSS * (1 + misfits[direction]) ** 2)
                votes[direction] *= test.missing + (1 - test.missing) * density
            leader, most = 0, 0.0
            for direction in range(len(votes)):
                if votes[direction] > most:
                    leader, most = direction, votes[direction]
            directions[row], ratios[row] = leader, most
            if most < test.least:
                break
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
def _least_misfits(points: Floats, x: float, y: float, unit: float, used: Ints, place: int, misfits: Floats) -> None:
    """In each direction's metric, from (x, y) to a point that is not in `used[:place]`. A very close one is used up."""
    used[place] = -1
    for direction in range(len(misfits)):  # loops of unknown length are vectorised
        misfits[direction] = 1e9
    for j in range(len(points)):
        dx, dy = (points[j, 0] - x) * unit, (points[j, 1] - y) * unit
        square = dx * dx + dy * dy
        if square > (2.5 * ALONG) ** 2:
            continue
        fresh = True
        for earlier in range(place):
            fresh &= used[earlier] != j
        if not fresh:
            continue
        if square < (2 * ACROSS) ** 2:
            used[place] = j
        for direction in range(len(misfits)):
            along = dx * _COS[direction] + dy * _SIN[direction]
            misfits[direction] = min(misfits[direction], square * ACROSS**-2 - along * along * (ACROSS**-2 - ALONG**-2))
