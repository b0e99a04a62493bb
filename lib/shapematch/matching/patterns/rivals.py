"""Choosing among the ways in which a pattern may lie in a field."""

import math

import numpy as np

from shapematch._numeric import Ints
from shapematch.matching.patterns.false_alarms import LOG_FOUND
from shapematch.matching.patterns.poses import moved_by
from shapematch.matching.patterns.refinement import Task
from shapematch.matching.patterns.search import Candidate

NEGLIGIBLE = 7.0  # a match whose log evidence lies this far below the best is no rival
ASSIGNMENT_WORK, BLOCK = 10**8, 16  # leftovers that would cost more to pair at once go by blocks of this size
MAX_LEFTOVER_CELLS = 200_000_000


def choose(task: Task, candidates: list[Candidate]) -> list[Candidate]:
    """The answer, followed by its rivals. `candidates` come best first.

    An unmirrored match wins a tie, and so does an unmirrored twin.
    """
    best = candidates[0]
    # Fits of a symmetric pattern differ in log evidence by about this much, from noise on both sides alone.
    scatter = math.sqrt(task.pattern.size)
    rivals, favoured = [], None
    for other in candidates:
        gap = other.log_chance - best.log_chance if other is not best else 0.0
        # Which of two overlaps of lattices is the larger says nothing about which one is true.
        if best.pairs < 0.97 * len(best.images) and other.repeats(best) and other.pairs > 0.8 * best.pairs:
            other = other._replace(log_chance=best.log_chance + (gap := min(gap, 1.0)))
        if not gap <= max(NEGLIGIBLE, 2.5 * scatter):
            continue
        if twin := other is not best and best.log_chance < LOG_FOUND and _twins(task, best, other):
            other = other._replace(log_chance=best.log_chance + gap / scatter)
        if twin or gap <= NEGLIGIBLE:
            rivals.append(other)
        if favoured is None and best.mirrored and not other.mirrored and (twin or gap < 0.01):
            favoured = other
    best = favoured or best
    return [best, *(c for c in rivals if c is not best)]


def distinct(candidates: list[Candidate], most: int) -> list[Candidate]:
    """The first candidate, and those after it that lay the pattern somewhere else."""
    kept = candidates[:1]
    for other in candidates[1:]:
        if len(kept) < most and all(map(other.contradicts, kept)):
            kept.append(other)
    return kept


def pair_leftovers(task: Task, candidate: Candidate) -> Ints:
    """The candidate's images, with the nearest free points given to those that have none."""
    images, points = candidate.images.copy(), task.field.tree.points
    if images.min() >= 0:
        return images
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist

    root = np.linalg.cholesky(candidate.metric)
    moved, points = moved_by(candidate.pose, task.pattern) @ root, points @ root
    left, vacant = np.flatnonzero(images < 0), ~np.isin(np.arange(len(points)), images)
    # The best assignment takes cubic time when nothing fits, and cannot be interrupted.
    block = len(left) if len(left) ** 2 * vacant.sum() <= ASSIGNMENT_WORK else BLOCK
    for start in range(0, min(len(left), MAX_LEFTOVER_CELLS // max(vacant.sum(), 1)), block):
        rows, free = left[start : start + block], np.flatnonzero(vacant)
        costs = cdist(moved[rows], points[free])
        banned = np.isin(free * len(images) + rows[:, None], task.forbidden)
        i, j = linear_sum_assignment(np.where(banned, 2 * costs.sum() + 1, costs))
        images[rows[i]], vacant[free[j]] = np.where(banned[i, j], -1, free[j]), banned[i, j]
    return images


def _twins(task: Task, one: Candidate, other: Candidate) -> bool:
    """Whether two matches pair the same points in a different way, as the symmetries of a pattern do."""
    if np.count_nonzero(one.images == other.images) > 0.7 * len(one.images):
        return False
    taken = np.zeros(len(task.field.spacing) + 1, bool)  # the last place stands for no partner
    taken[one.images] = True
    return bool(taken[other.images].mean() > 0.9)
