"""Choosing among the ways in which a pattern may lie in a field, and how sure each pair then is."""

import math

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.matching.pattern_refinement import Task, chances_at
from shapematch.matching.pattern_search import Candidate

NEGLIGIBLE = 7.0  # a match whose log evidence lies this far below the best is no rival
MAX_LEFTOVER_CELLS = 4_000_000


def choose(task: Task, candidates: list[Candidate]) -> list[Candidate]:
    """The answer, followed by its rivals. `candidates` come best first.

    The answer is the one that the others agree with most, since that has the most right pairs on average.
    An unmirrored match wins a tie, and wins within the noise if it pairs the same points: then the pattern
    is symmetric, and only the noise tells the two apart.
    """
    best = candidates[0]
    rivals = [c for c in candidates if c.log_chance <= best.log_chance + NEGLIGIBLE]
    if len(rivals) > 1 and not task.freedom.partial:
        images, weights = np.array([c.images for c in rivals[:32]]), _weights(rivals[:32])
        agreed = [weights @ np.sum((images == own) & (own >= 0), axis=1) for own in images]
        best = rivals[int(np.argmax(np.array(agreed) * (1 - 1e-6 * np.arange(len(agreed)))))]
    if best.mirrored:
        spare = math.sqrt(task.pattern.size)
        for other in candidates:
            gap = other.log_chance - best.log_chance
            if gap > 2.5 * spare:
                break
            if not other.mirrored and (gap < 0.01 or _same_points(other, best)):
                best, rivals = other, [*rivals, other]
                break
    return [best, *(c for c in rivals if c is not best)]


def confidence(task: Task, candidates: list[Candidate]) -> Floats:
    """For each point, the chance that the first candidate gives it the right image.

    A pair may be wrong because of a close neighbour, because a rival is right, or because all are chance.
    """
    best = candidates[0]
    chances = chances_at(task, best.images, best.pose, best.metric, best.variance)
    if len(candidates) > 1:
        chances = np.minimum(chances, _weights(candidates) @ [c.images == best.images for c in candidates])
    return chances / (1 + math.exp(min(best.log_chance, 50)))


def pair_leftovers(task: Task, candidate: Candidate) -> Ints:
    """The candidate's images, with the nearest free points given to those that have none."""
    images, points = candidate.images.copy(), task.field.tree.points
    if images.min() >= 0:
        return images
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist

    moved = task.pattern @ candidate.pose[:-1] + candidate.pose[-1]
    left = np.flatnonzero(images < 0)
    # Blocks keep the tables small; only a failed match of large sets needs more than one.
    block = max(1, MAX_LEFTOVER_CELLS // (len(points) - len(images) + len(left)))
    for start in range(0, min(len(left), 50 * block), block):
        rows, free = left[start : start + block], np.setdiff1d(np.arange(len(points)), images)
        costs = cdist(moved[rows], points[free], "mahalanobis", VI=candidate.metric)
        banned = np.isin(free * len(images) + rows[:, None], task.forbidden)
        i, j = linear_sum_assignment(np.where(banned, 2 * costs.sum() + 1, costs))
        images[rows[i]] = np.where(banned[i, j], -1, free[j])
    return images


def _weights(candidates: list[Candidate]) -> Floats:
    logs = np.minimum([c.log_chance for c in candidates], 1e9)
    weights = np.exp(logs.min() - logs)
    return np.asarray(weights / weights.sum())


def _same_points(one: Candidate, other: Candidate) -> bool:
    return bool(np.isin(one.images, other.images).mean() > 0.9)
