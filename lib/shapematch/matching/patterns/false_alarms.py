"""The measure by which the search ranks matches.

Suppose that the field were scattered at random, as densely as it is around the matched points. The number
of matches expected to fit as closely as this one is then the density to the power of the number of pairs,
times the volume of all configurations that close to some pose of the pattern. It needs no units and no
noise level, and its inverse serves as the weight of evidence for one match against another.
"""

import math
from typing import NamedTuple

import numpy as np

from shapematch._numeric import Floats, kernel
from shapematch.geometry.kdtree import KDTree, build_tree, nearest

LOG_FOUND = math.log(1e-3)  # a match is found if chance gives one as good less often than this
NEIGHBOURS = 6  # that measure the local density
RESOLUTION = 1e-7  # of the spacing: smaller residuals are rounding
STATED_WEIGHT = 20  # a stated noise level counts as much as this many measured residuals


class Field(NamedTuple):
    """The points in which a pattern is sought. Spacing is the side of the cube that holds one point."""

    tree: KDTree
    spacing: Floats  # around each point of the tree
    typical: float
    sides: Floats  # of the box that has the field's covariance
    ball: float  # the volume of one of radius 1


class Freedom(NamedTuple):
    """What a search was free to choose."""

    parameters: int  # of the pose
    radius: float  # of the pattern, or 0 if its size was free too
    partial: bool


def survey(points: Floats) -> Field:
    """Index the points and measure their density."""
    tree, (count, dimensions) = build_tree(points), points.shape
    neighbours, ball = min(NEIGHBOURS, count - 1), ball_volume(dimensions)
    spacing = np.sqrt(nearest(tree, tree.points, neighbours + 1)[1][:, -1]) * (ball / neighbours) ** (1 / dimensions)
    offsets = points - points.sum(axis=0) / count
    sides = np.sqrt(12 / (count - 1) * np.abs(np.linalg.eigvalsh(offsets.T.dot(offsets))))
    typical = float(np.partition(spacing, count // 2)[count // 2]) or float(sides[-1]) / count
    return Field(tree, np.maximum(spacing, 1e-3 * typical), typical, sides, ball)


def ball_volume(dimensions: float) -> float:
    return float(np.pi ** (dimensions / 2) / math.gamma(dimensions / 2 + 1))


@kernel
def log_poses(size: int, dimensions: int, freedom: Freedom, log_spacing: float) -> float:
    """How many poses can be told apart in a field of `size` points, in logs."""
    log_range = math.log(size) / dimensions
    if freedom.radius > 0:
        log_range = max(math.log(2 * np.pi * freedom.radius) - log_spacing, 0.0)
    return float(math.log(2 * size) + (freedom.parameters - dimensions) * log_range)


@kernel
def log_chance(
    size: int, sides: Floats, freedom: Freedom, pairs: int, offered: int, error: float, log_spacing: float, noise: float
) -> float:
    """The log of the number of matches this good that an even scatter of `size` points would give.

    `pairs` of `offered` points lie in the field with squared residuals that add up to `error`.
    `log_spacing` is the mean around their partners, and `noise` is 0 unless it was stated.
    """
    dimensions = len(sides)
    spare = pairs * dimensions - freedom.parameters
    if spare <= 0:
        return np.inf
    error = max(error, spare * (RESOLUTION * math.exp(log_spacing)) ** 2)
    # Neighbourhoods underrate the density at a border and in a flat field, so the whole box has a say.
    log_volume = 0.0
    for side in sides:
        log_volume += math.log(side**2 + 2 * np.pi * np.e * error / spare) / 2
    log_spacing = min(log_spacing, (log_volume - math.log(size)) / dimensions)

    half, prior = spare / 2, STATED_WEIGHT / 2
    if noise > 0:
        stated = STATED_WEIGHT * noise**2
        closeness = half * math.log(np.pi * (error + stated)) + prior * math.log(1 + error / stated)
        closeness += math.lgamma(prior) - math.lgamma(prior + half)
    else:
        closeness = half * math.log(np.pi * error) - math.lgamma(half + 1)
    closeness -= spare * log_spacing

    poses = log_poses(size, dimensions, freedom, log_spacing) + freedom.parameters / 2 * math.log(pairs)
    subsets = math.lgamma(offered + 1.0) - math.lgamma(pairs + 1.0) - math.lgamma(offered - pairs + 1.0)
    # Without `partial`, a point is given up only on strong evidence that it has no partner.
    subsets += math.log(offered) if freedom.partial else 3.0 * (offered - pairs)
    return float(closeness + poses + subsets)
