"""Poses from which the search for a warp sets out."""

import numpy as np
from scipy.spatial.distance import cdist

from shapematch._numeric import Floats, Ints
from shapematch.features.cloud_context import SECTORS, contexts, local_frames, turn_matrices, turns
from shapematch.matching.clouds.problem import Problem
from shapematch.matching.clouds.warps import Warps, farthest_rows

WHOLE_SCALES = (1.0, 0.7)
SCALES = (0.35, 0.5, 0.7, 1.0, 1.35)
REACHES = (0.7, 1.4)
SEEDS = 20  # for each scale and reach
CENTRES = 48
PATCH = 0.4  # the reach of a local fit


def default_poses(problem: Problem, patient: bool) -> Warps:
    """For the first pass of the search, or for a patient one."""
    wholes = [whole_poses(problem)] if not patient or problem.backwards else []
    if patient:
        wholes += [
            whole_poses(problem, True),
            _turned_onto(problem, problem.field.core[problem.densest], True, np.ones(1)),
        ]
    return Warps.joined([*wholes, seeded_poses(problem)])


def whole_poses(problem: Problem, stretched: bool = False) -> Warps:
    """Centre on centre, in every turn about the principal axes. `stretched` makes the covariances agree too."""
    return _turned_onto(problem, problem.field.core, stretched, np.unique(np.clip(WHOLE_SCALES, *problem.scales)))


def _turned_onto(problem: Problem, field: Floats, stretched: bool, scales: Floats) -> Warps:
    centre, dimensions = field.mean(axis=0), field.shape[1]
    clouds = problem.pattern.core, field - centre
    ours, theirs = local_frames(
        np.array([(points**2).sum(axis=1) @ points for points in clouds]),
        np.array([points.T @ points for points in clouds]),
    )
    maps = turn_matrices(dimensions, problem.settings.reflection)
    if dimensions > 2:
        maps = np.concatenate([maps, maps @ np.diag([1, -1, *[1] * (dimensions - 3), -1])])  # and upside down
    if stretched:
        ours = ours / ((clouds[0] @ ours).std(axis=0) + 0.05)
        theirs = theirs * ((clouds[1] @ theirs).std(axis=0) + 0.05)
    linear = np.concatenate([scale * ours @ maps @ theirs.T for scale in scales])
    return Warps.similarities(linear, np.zeros((len(linear), dimensions)), centre[None])


def seeded_poses(problem: Problem) -> Warps:
    """Poses that lay a neighbourhood of the pattern on the one in the field that is most like it."""
    pattern, field = problem.samples(250)
    centres, sites = pattern[:CENTRES], field[: 5 * CENTRES]
    reflection = problem.settings.reflection
    maps = turn_matrices(pattern.shape[1], reflection)
    poses = [pinned_poses(problem)] if len(problem.pins) else []
    for reach in REACHES:
        ours, our_frames = contexts(centres, pattern, reach)
        turned = np.stack(list(turns(ours.astype(np.float32), reflection)), axis=1)
        for scale in np.unique(np.clip(SCALES, *problem.scales)):
            theirs, their_frames = contexts(sites, field, reach * scale)
            likeness = (turned.reshape(-1, ours.shape[1]) @ theirs.T.astype(np.float32)).reshape(len(ours), -1)
            turn, j = np.divmod(likeness.argmax(axis=1), len(sites))
            linear = scale * our_frames @ (their_frames[j] @ maps[turn]).transpose(0, 2, 1)
            found = Warps.similarities(linear, centres, sites[j])
            order = np.argsort(-likeness.max(axis=1), kind="stable")
            poses.append(found.take(order[distinct(found.take(order)(centres[:12], centres[:12]), 0.3 * scale, SEEDS)]))
    return Warps.joined(poses)


def grouping_poses(problem: Problem, groupings: list[Ints], patches: int) -> Warps:
    """The similarities that fit each grouping around its first pair, and around a few others far from it."""
    rows = np.unique(np.concatenate(groupings)[:, 0])
    points = problem.pattern.points[rows]
    weights, goals = [], []
    for pairs in groupings:
        places, ours = np.searchsorted(rows, pairs[:, 0]), problem.pattern.points[pairs[:, 0]]
        squares = cdist(ours[farthest_rows(ours, patches)], ours, "sqeuclidean")
        weights.append(np.zeros((len(squares), len(rows))))
        goals.append(np.zeros((len(squares), *points.shape)))
        weights[-1][:, places] = np.exp(-0.5 * squares / PATCH**2) + 1e-3
        goals[-1][:, places] = problem.field.points[pairs[:, 1]]
    all_weights, all_goals = np.concatenate(weights), np.concatenate(goals)
    poses, errors = [], []
    for hand in turn_matrices(points.shape[1], problem.settings.reflection)[::SECTORS]:
        unposed = Warps.similarities(np.tile(hand, (len(all_goals), 1, 1)), all_goals[:, 0], all_goals[:, 0])
        poses.append(unposed.posed(points, all_goals, all_weights, problem.scales))
        misses = poses[-1](*problem.at(rows)) - all_goals
        errors.append(np.einsum("hi,hid,hid->h", all_weights, misses, misses))
    # A straight stroke fits about as well in either hand, and then both are kept.
    return Warps.joined(poses).take(np.flatnonzero(errors <= 1.5 * np.min(errors, axis=0) + 1e-9))


def pinned_poses(problem: Problem) -> Warps:
    """Every turn about the first pin, and the poses that suit all pins."""
    linear = whole_poses(problem).linear
    i, j = np.tile(problem.pins[0], (len(linear), 1)).T
    turned = Warps.similarities(linear, problem.pattern.points[i], problem.field.points[j])
    return Warps.joined([turned, grouping_poses(problem, [problem.pins], 1)])


def likeliest_pose(problem: Problem, pairs: Ints) -> Warps:
    """The pose that brings most of these pairs together, whatever the others do."""
    pairs = pairs[np.lexsort(pairs.T)]
    poses = grouping_poses(problem, [pairs], 16)
    goals = problem.field.points[pairs[:, 1]]
    for width in np.geomspace(0.6, 0.1, 6):
        squares = ((poses(*problem.at(pairs[:, 0])) - goals) ** 2).sum(axis=2)
        weights = 1 / (1 + squares / (width * poses.scales[:, None]) ** 2) ** 2
        poses = poses.posed(problem.pattern.points[pairs[:, 0]], goals[None], weights, problem.scales)
    return poses.take(weights.sum(axis=1).argmax(keepdims=True))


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
