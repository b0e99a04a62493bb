"""From a rough pose to a match: pair, drop what does not fit, refit, and take in more of the pattern."""

from typing import NamedTuple

import numpy as np

from shapematch._numeric import ZERO, Floats, Ints, kernel
from shapematch.geometry.kdtree import nearest
from shapematch.matching.beliefs import pair_chances
from shapematch.matching.patterns.false_alarms import RESOLUTION, Field, Freedom, log_chance
from shapematch.matching.patterns.pairing import assign, discount_swaps
from shapematch.matching.patterns.poses import invert, move, refit
from shapematch.solvers.bases import AFFINE, determinant
from shapematch.solvers.restrictions import is_forbidden

ROUNDS = 12
GATE = 40  # squared residuals beyond this many variances are not paired
FLATTEST = 1e-3  # residuals keep at least this share of their variance in every direction


class Task(NamedTuple):
    """A pattern to find in a field. Points of the field are numbered as in its tree."""

    pattern: Floats
    rank: int  # the dimension of its span
    field: Field
    model: int
    freedom: Freedom
    field_noise: float  # these two are 0 unless stated
    pattern_noise: float
    pinned: Ints  # these two as in Restrictions
    forbidden: Ints


@kernel
def refine(task: Task, order: Ints, active: int, pose: Floats, metric: Floats, images: Ints) -> tuple[float, float]:
    """Improve `pose` and write the `images` of the points, taking them in `order`, `active` of them at first.

    Returns the log of the match's false alarms and the variance of its residuals. Under an affine model
    residuals are measured in a `metric` of their own, because the parallax between two views of a solid
    object lies along one direction, and leaves the other as sharp as ever.
    """
    pattern, field = task.pattern, task.field
    count, points = len(pattern), field.tree.points
    width = 14 if task.model == AFFINE else 4
    options, costs = np.empty((count, width), np.int64), np.empty((count, width))
    moved, skips, choice = np.empty(pattern.shape), np.empty(count), np.empty(count, np.int64)
    gate = (0.5 if task.freedom.partial else 4.0) * field.typical**2
    chance = variance = np.inf
    rounds = 0
    while rounds < ROUNDS:
        _list_options(task, order[:active], pose, metric, moved, options, costs)
        for k in range(active):
            skips[k] = np.inf if task.pinned[order[k]] >= 0 else gate
        assign(options[:active], costs, skips, len(points), choice)
        pairs, changed = _keep_best(task, order[:active], pose, options, costs, choice, images)
        refit(pattern, points, images, task.model, pose)
        chance, variance = weigh(task, images, active, pose, metric)
        narrowest = GATE * variance
        if active == count:
            if not changed and (pairs == count or gate <= 2 * narrowest):
                break
            rounds += 1
        elif active >= 64 and chance > 10:
            return weigh(task, images, count, pose, metric)
        gate = max(narrowest, gate / 4 if changed else 0.0)
        active = min(2 * active, count)
    return chance, variance


@kernel
def _list_options(
    task: Task, rows: Ints, pose: Floats, metric: Floats, moved: Floats, options: Ints, costs: Floats
) -> None:
    """The nearest allowed partners of each of `rows`, with their squared residuals in the metric."""
    tree, forbidden = task.field.tree, task.forbidden
    for k, i in enumerate(rows):
        move(pose, task.pattern, i, moved, k)
        nearest(tree, moved, k, np.inf, options, costs)
        for place in range(options.shape[1]):
            if task.pinned[i] >= 0:
                options[k, place] = -1 if place else task.pinned[i]
            j = options[k, place]
            if len(forbidden) and is_forbidden(forbidden, len(task.pattern), i, j):
                j = options[k, place] = -1
            if j >= 0 and (task.model == AFFINE or task.pinned[i] >= 0):
                costs[k, place] = 0.0
                for a in range(len(metric)):
                    for b in range(len(metric)):
                        product = (moved[k, a] - tree.points[j, a]) * (moved[k, b] - tree.points[j, b])
                        costs[k, place] += metric[a, b] * product


@kernel
def _keep_best(
    task: Task, rows: Ints, pose: Floats, options: Ints, costs: Floats, choice: Ints, images: Ints
) -> tuple[int, bool]:
    """Keep the closest pairs, as many as chance explains least. Returns how many, and if any is new."""
    field, noise = task.field, _stated_noise(task, pose)
    keys = np.empty(len(rows))
    for k, i in enumerate(rows):
        keys[k] = np.inf if choice[k] < 0 else -1.0 if task.pinned[i] >= 0 else costs[k, choice[k]]
    ranking = _ranking(keys)
    error = logs = 0.0
    best, kept = np.inf, 0
    for rank, k in enumerate(ranking):
        if choice[k] < 0:
            break
        error += costs[k, choice[k]]
        logs += np.log(field.spacing[options[k, choice[k]]])
        pairs = rank + 1
        chance = log_chance(field, task.freedom, pairs, len(rows), error, logs / pairs, noise)
        if chance <= best or keys[k] < 0:
            best, kept = chance, pairs
    changed = False
    for rank, k in enumerate(ranking):
        image = options[k, choice[k]] if rank < kept else -1
        changed |= images[rows[k]] != image
        images[rows[k]] = image
    return kept, changed


@kernel
def _ranking(keys: Floats) -> Ints:
    """Shell's sort, since numba's argsort takes over a second to compile."""
    ranking, gap = np.arange(len(keys)), len(keys)
    while gap > 1:
        gap = gap // 3 + 1
        for k in range(gap, len(keys)):
            row, place = ranking[k], k
            while place >= gap and keys[ranking[place - gap]] > keys[row]:
                ranking[place], place = ranking[place - gap], place - gap
            ranking[place] = row
    return ranking


@kernel
def _stated_noise(task: Task, pose: Floats) -> float:
    square = 0.0
    for a in range(pose.shape[1]):
        for b in range(pose.shape[1]):
            square += pose[a, b] ** 2 / pose.shape[1]
    return float(task.field_noise + task.pattern_noise * np.sqrt(square))


@kernel
def weigh(task: Task, images: Ints, offered: int, pose: Floats, metric: Floats) -> tuple[float, float]:
    """The log false alarms of these pairs and the variance of their residuals. Updates the `metric`."""
    field, dimensions = task.field, len(metric)
    scatter, spot = np.zeros((dimensions, dimensions)), np.empty((1, dimensions))
    pairs, logs, error = ZERO, 0.0, 0.0
    for i, j in enumerate(images):
        if j >= 0:
            pairs += 1
            logs += np.log(field.spacing[j])
            move(pose, task.pattern, i, spot, ZERO)
            for a in range(dimensions):
                spot[0, a] -= field.tree.points[j, a]
                error += spot[0, a] ** 2
                for b in range(a + 1):
                    scatter[a, b] = scatter[b, a] = scatter[a, b] + spot[0, a] * spot[0, b]
    spare, noise = pairs * dimensions - task.freedom.parameters, _stated_noise(task, pose)
    if spare <= 0:
        return np.inf, field.typical**2
    floor, penalty = (RESOLUTION * np.exp(logs / pairs)) ** 2, 0.0
    if task.model == AFFINE:
        shaped = spare >= 4 * dimensions and error > spare * floor and noise == 0
        for a in range(dimensions):
            for b in range(dimensions):
                metric[a, b] = (scatter[a, b] / error + FLATTEST * (a == b)) if shaped else a == b
        mean = invert(metric) ** (1 / dimensions)
        for a in range(dimensions):
            for b in range(dimensions):
                metric[a, b] *= mean
        if shaped:  # pay for the choice of the metric, by the number that could be told apart
            error *= dimensions * mean
            penalty = (dimensions * (dimensions + 1) / 2 - 1) * np.log(np.sqrt(pairs) / (dimensions * mean))
        # Maps that keep the pattern unflattened and inside the field take up about 0.3 of each parameter's range.
        penalty += _squash(pose, scatter) + np.log(0.3) * dimensions**2 * (task.rank == dimensions)
    chance = log_chance(field, task.freedom, pairs, offered, error, logs / pairs, noise)
    return chance + penalty, max(noise**2 if noise else error / spare, floor)


@kernel
def _squash(pose: Floats, work: Floats) -> float:
    """A mild prior against maps that flatten the pattern, since any row of points fits a flat one."""
    dimensions, square = pose.shape[1], 0.0
    for a in range(dimensions):
        for b in range(dimensions):
            square += pose[a, b] ** 2 / dimensions
    volume = abs(determinant(pose, work))
    return float(4 * (dimensions / 2 * np.log(square) - np.log(volume))) if volume > 0 else np.inf


@kernel
def chances_at(task: Task, images: Ints, pairs: int, pose: Floats, metric: Floats, variance: float) -> Floats:
    """The chance that each point's image is as given, if this pose, fitted to so many `pairs`, is right."""
    count, dimensions = task.pattern.shape
    width = 14 if task.model == AFFINE else 6
    options, odds = np.empty((count, width), np.int64), np.empty((count, width))
    _list_options(task, np.arange(count), pose, metric, np.empty((count, dimensions)), options, odds)
    # Student's t, since the variance and the pose are estimates too.
    spare = min(max(pairs * dimensions - task.freedom.parameters, 1), 30)
    variance *= 1 + task.freedom.parameters / (dimensions * max(pairs, 1))
    present = (pairs + 1) / (count - pairs + (1 if task.freedom.partial else 0.01))
    for i in range(count):
        for place in range(width):
            j = options[i, place]
            if j < 0:
                odds[i, place] = 0.0
                continue
            peak = min((task.field.spacing[j] ** 2 / (2 * np.pi * variance)) ** (dimensions / 2), 1e9)
            fall = (1 + odds[i, place] / (spare * variance)) ** (-(spare + dimensions) / 2)
            odds[i, place] = present * peak * fall
    all_chances, chances = pair_chances(options, odds, len(task.field.spacing)), np.zeros(count)
    discount_swaps(options, odds, len(task.field.spacing), all_chances)
    for i in range(count):
        for place in range(width):
            if options[i, place] == images[i] >= 0:
                chances[i] = all_chances[i, place]
    return chances
