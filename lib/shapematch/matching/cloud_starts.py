"""Poses from which the search for a warp sets out."""

import numpy as np
from scipy.spatial.distance import cdist

from shapematch._numeric import Floats
from shapematch.features.cloud_context import contexts, local_frames, turn_matrices, turns
from shapematch.matching.cloud_problem import Problem
from shapematch.matching.cloud_warps import Warps

WHOLE_SCALES = (1.0, 0.7)
SCALES = (0.35, 0.5, 0.7, 1.0, 1.35)
REACHES = (0.7, 1.4)
SEEDS = 20  # for each scale and reach
CENTRES = 48


def whole_poses(problem: Problem) -> Warps:
    """Centre on centre, in every turn about the principal axes."""
    clouds = problem.pattern.points, problem.field.points
    ours, theirs = local_frames(
        np.array([(points**2).sum(axis=1) @ points for points in clouds]),
        np.array([points.T @ points for points in clouds]),
    )
    dimensions = len(ours)
    maps = turn_matrices(dimensions, problem.settings.reflection)
    if dimensions > 2:
        over = np.diag([1, -1, *[1] * (dimensions - 3), -1])
        maps = np.concatenate([maps, maps @ over])
    rotations = ours @ maps @ theirs.T
    linear = np.concatenate(
        [scale * rotations for scale in np.unique(np.clip(WHOLE_SCALES, *problem.scales))]
    )
    return Warps.similarities(linear, *np.zeros((2, len(linear), dimensions)))


def seeded_poses(problem: Problem) -> Warps:
    """Poses that lay a neighbourhood of the pattern on the one in the field that is most like it."""
    pattern, field = problem.samples(300)
    centres, sites = pattern[:CENTRES], field[: 5 * CENTRES]
    reflection = problem.settings.reflection
    maps = turn_matrices(pattern.shape[1], reflection)
    poses = []
    for reach in REACHES:
        ours, our_frames = contexts(centres, pattern, reach)
        turned = np.stack(list(turns(ours.astype(np.float32), reflection)), axis=1)
        for scale in np.unique(np.clip(SCALES, *problem.scales)):
            theirs, their_frames = contexts(sites, field, reach * scale)
            likeness = (turned.reshape(-1, ours.shape[1]) @ theirs.T.astype(np.float32)).reshape(
                len(ours), -1
            )
            turn, j = np.divmod(likeness.argmax(axis=1), len(sites))
            linear = scale * our_frames @ (their_frames[j] @ maps[turn]).transpose(0, 2, 1)
            found = Warps.similarities(linear, centres, sites[j])
            order = np.argsort(-likeness.max(axis=1), kind="stable")
            poses.append(
                found.take(order[distinct(found.take(order)(centres[:12], centres[:12]), 0.3 * scale, SEEDS)])
            )
    return Warps.joined(poses)


def distinct(moved: Floats, gap: float, count: int) -> list[int]:
    """The first `count` placings of some points, leaving out those within `gap` of an earlier one."""
    flat = moved.reshape(len(moved), -1)
    apart = cdist(flat, flat, "sqeuclidean") > gap**2 * moved.shape[1]
    chosen: list[int] = []
    free = np.ones(len(moved), bool)
    while len(chosen) < count and free.any():
        chosen.append(int(free.argmax()))
        free &= apart[chosen[-1]]
    return chosen
