"""From a rough pose to a match: pair, drop what does not fit, refit, and take in more of the pattern."""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from shapematch._numeric import ZERO, Floats, Ints, kernel
from shapematch.geometry.kdtree import fill_nearest
from shapematch.matching.patterns.affine import refit_affine, reshape_metric
from shapematch.matching.patterns.false_alarms import RESOLUTION, Field, Freedom, log_chance
from shapematch.matching.patterns.pairing import assign
from shapematch.matching.patterns.poses import moments, move, refit_similarity
from shapematch.solvers.bases import AFFINE, SIMILARITY
from shapematch.solvers.restrictions import is_forbidden

ROUNDS = 12
GATE = 40  # squared residuals beyond this many variances are not paired
LARGE = 10_000  # points: a pattern with more is refined from Python, which can be interrupted between the steps


class Task(NamedTuple):
    """A pattern to find in a field. Points of the field are numbered as in its tree."""

    pattern: Floats
    rank: int  # the dimension of its span
    field: Field
    model: int
    freedom: Freedom
    field_noise: float  # these two are 0 unless stated
    pattern_noise: float
    steered: bool  # whether any pair is pinned or forbidden
    pinned: Ints  # these two as in Restrictions
    forbidden: Ints


def refine(task: Task, order: Ints, active: int, pose: Floats, metric: Floats, images: Ints) -> tuple[float, float]:
    """Improve `pose` and write the `images` of the points, taking them in `order`, `active` of them at first.

    Returns the log of the match's false alarms and the variance of its residuals, which are measured in `metric`.
    """
    rounds = _rounds if len(order) <= LARGE else getattr(_rounds, "py_func", _rounds)
    # Given None, numba leaves out all that only pins and affine maps need, which is a third of the first wait.
    return rounds(task, order, active, pose, metric if task.steered or task.model == AFFINE else None, images)


@kernel
def _rounds(
    task: Task, order: Ints, active: int, pose: Floats, metric: Floats | None, images: Ints
) -> tuple[float, float]:
    pattern, _, field, model, freedom, field_noise, pattern_noise, _, pinned, forbidden = task
    tree, spacing, typical, sides, _ = field
    points, (count, dimensions), width = tree.points, pattern.shape, 14 if model == AFFINE else 4
    gate, rounds = (0.5 if freedom.partial else 4.0) * typical**2, 0
    sums = np.empty((2 * dimensions + 2, dimensions))
    chance = variance = np.inf
    while rounds < ROUNDS:
        rows, row = order[:active], ZERO
        moved, options, costs = (
            move(pose, pattern, rows),
            np.empty((active, width), np.int64),
            np.empty((active, width)),
        )
        while row < active:
            row = fill_nearest(tree, moved, row, np.inf, options, costs)
        if metric is not None:
            reprice(pinned, forbidden, rows, moved, points, metric, options, costs)
        partners, squares, keys = assign(options, costs, gate, pinned, rows, len(points))
        noise = _noise(field_noise, pattern_noise, pose)
        pairs, changed = _keep_best(
            spacing, sides, freedom, noise, rows, _ranking(keys), keys, partners, squares, images
        )
        moments(pattern, points, images, sums)
        if pairs and metric is not None and model == AFFINE:
            refit_affine(sums, pose)
        elif pairs:
            refit_similarity(sums, model == SIMILARITY, pose)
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
def reprice(
    pinned: Ints,
    forbidden: Ints,
    rows: Ints,
    moved: Floats,
    points: Floats,
    metric: Floats,
    options: Ints,
    costs: Floats,
) -> None:
    """Put -1 for the options that are not allowed, and measure the others' squared residuals in the metric."""
    for k, i in enumerate(rows):
        for place in range(options.shape[1]):
            if pinned[i] >= 0:
                options[k, place] = -1 if place else pinned[i]
            elif len(forbidden) and is_forbidden(forbidden, len(pinned), i, options[k, place]):
                options[k, place] = -1
            j, cost = options[k, place], 0.0
            for a in range(len(metric)):
                for b in range(len(metric)):
                    cost += metric[a, b] * (moved[k, a] - points[j, a]) * (moved[k, b] - points[j, b])
            costs[k, place] = cost


@kernel
def _keep_best(
    spacing: Floats,
    sides: Floats,
    freedom: Freedom,
    noise: float,
    rows: Ints,
    ranking: Ints,
    keys: Floats,
    partners: Ints,
    squares: Floats,
    images: Ints,
) -> tuple[int, bool]:
    """Keep the pins and the closest pairs, as many as chance explains least. Returns how many, and if any is new."""
    error = logs = 0.0
    best, kept = np.inf, 0
    for pairs in range(1, len(rows) + 1):
        k = ranking[pairs - 1]
        if partners[k] < 0:
            break
        error += squares[k]
        logs += np.log(spacing[partners[k]])
        chance = log_chance(len(spacing), sides, freedom, pairs, len(rows), error, logs / pairs, noise)
        if chance <= best or keys[k] < 0:
            best, kept = chance, pairs
    changed = False
    for rank in range(len(rows)):
        i, image = rows[ranking[rank]], partners[ranking[rank]] if rank < kept else -1
        changed |= images[i] != image
        images[i] = image
    return kept, changed


def _ranking(keys: Floats) -> Ints:
    return keys.argsort()


@overload(_ranking)  # type: ignore[untyped-decorator]
def _shell_sort(keys: Floats) -> Any:
    """What kernels run instead, since numba's argsort takes over a second to compile."""

    def ranked(keys: Floats) -> Ints:
        ranking, gap = np.empty(len(keys), np.int64), len(keys)
        for k in range(len(keys)):
            ranking[k] = k
        while gap > 1:
            gap = gap // 3 + 1
            for k in range(gap, len(keys)):
                row, place = ranking[k], k
                while place >= gap and keys[ranking[place - gap]] > keys[row]:
                    ranking[place], place = ranking[place - gap], place - gap
                ranking[place] = row
        return ranking

    return ranked


@kernel
def _noise(field_noise: float, pattern_noise: float, pose: Floats) -> float:
    """What was stated, as a length in the field."""
    square = 0.0
    for a in range(pose.shape[1]):
        for b in range(pose.shape[1]):
            square += pose[a, b] ** 2 / pose.shape[1]
    return float(field_noise + pattern_noise * np.sqrt(square))


@kernel
def weigh(task: Task, images: Ints, offered: int, pose: Floats, metric: Floats | None) -> tuple[float, float]:
    """The log false alarms of these pairs and the variance of their residuals. Updates an affine model's `metric`."""
    pattern, rank, (tree, spacing, typical, sides, _), model, freedom, field_noise, pattern_noise, _, _, _ = task
    points, dimensions, noise = tree.points, len(sides), _noise(field_noise, pattern_noise, pose)
    misses, pairs, logs, error = np.empty(pattern.shape), ZERO, 0.0, 0.0
    for i in range(len(images)):
        if images[i] < 0:
            continue
        for a in range(dimensions):
            miss = pose[dimensions, a] - points[images[i], a]
            for b in range(dimensions):
                miss += pattern[i, b] * pose[b, a]
            misses[pairs, a], error = miss, error + miss**2
        pairs, logs = pairs + 1, logs + np.log(spacing[images[i]])
    spare = pairs * dimensions - freedom.parameters
    if spare <= 0:
        return np.inf, typical**2
    floor, penalty = (RESOLUTION * np.exp(logs / pairs)) ** 2, 0.0
    if metric is not None and model == AFFINE:
        shaped = spare >= 4 * dimensions and error > spare * floor and noise == 0
        error, penalty = reshape_metric(metric, misses[:pairs], error, shaped, pose)
        # Maps that keep the pattern unflattened and inside the field take up about 0.3 of each parameter's range.
        penalty += np.log(0.3) * dimensions**2 if rank == dimensions else 0.0
    chance = log_chance(len(spacing), sides, freedom, pairs, offered, error, logs / pairs, noise)
    return chance + penalty, max(noise**2 if noise else error / spare, floor)
