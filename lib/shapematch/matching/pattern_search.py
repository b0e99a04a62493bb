"""The default search for a pattern: try the images of one base after another, cheap and likely ones first."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.matching.pattern_poses import PROBE_WORK, frame, screen
from shapematch.matching.pattern_refinement import Task, refine
from shapematch.matching.verdict import LOG_FOUND
from shapematch.solvers.bases import AFFINE, RIGID, Budget, base_images, determinant, spread_base

PROBES = 12
CHEAP = 30_000  # poses: a pass this small is not worth preceding by a smaller one
OUTCLASSED = 9.0  # a pose whose screening score lies this far below that of a found match is not refined


class Candidate(NamedTuple):
    """One way in which the pattern may lie in the field."""

    log_chance: float
    images: Ints  # -1 where a point has no partner
    pose: Floats
    metric: Floats
    variance: float
    mirrored: bool


class Pass(NamedTuple):
    """One listing of the images of a base. Lengths are in units of the field's spacing."""

    priority: float
    poses: float  # roughly how many it will try
    local: bool  # whether the base is a few neighbours, or spans the pattern
    number: int  # of the base among those of its kind
    tolerance: float  # on the lengths of edges
    reach: float  # of edges whose length the model leaves open


def search(task: Task, reflection: bool, budget: Budget) -> list[Candidate]:
    """The distinct matches that were met, best first."""
    (count, dimensions), rank = task.pattern.shape, task.rank
    size = rank + 1 if task.model == AFFINE else min(rank + 1, dimensions)
    supply = {False: _wide_bases(task, size), True: _local_bases(task, size)}
    bases: dict[bool, list[Ints | None]] = {False: [], True: []}
    met: dict[bytes, Candidate] = {}
    best, confirmed = None, 0
    for step in _plan(task, size):
        while len(bases[step.local]) <= step.number:
            bases[step.local].append(next(supply[step.local], None))
        base = bases[step.local][step.number]
        if base is None:
            continue
        confirmed += 1
        for candidate in _try_base(task, base, step, reflection and rank == dimensions, budget):
            met[candidate.images.tobytes()] = candidate
            if best is None or candidate.log_chance < best.log_chance:
                confirmed = confirmed if best and candidate.log_chance > best.log_chance - 1 else 0
                best = candidate
        if budget.spent or (best and _settled(task, best, step, confirmed)):
            break
    if not met:  # no base fitted anywhere, so the best guess is to lay the pattern in the middle
        shift = task.field.tree.points.mean(axis=0) - task.pattern.mean(axis=0)
        pose, metric, images = np.vstack([np.eye(dimensions), shift]), np.eye(dimensions), np.full(count, -1)
        chance, variance = refine(task, np.arange(count), count, pose, metric, images)
        return [Candidate(chance, images, pose, metric, variance, False)]
    return sorted(met.values(), key=lambda candidate: candidate.log_chance)


def _settled(task: Task, best: Candidate, step: Pass, confirmed: int) -> bool:
    """Whether the search may stop, `confirmed` passes after it met its best match."""
    if best.log_chance > LOG_FOUND:
        return False
    noise = np.sqrt(best.variance * best.metric.trace() / len(best.metric)) / task.field.typical
    sharp = noise < (step.tolerance / 3.5 if task.model == RIGID else 0.05)
    if sharp and best.images.min() >= 0:
        return True
    if best.log_chance < 4 * LOG_FOUND:
        return confirmed >= (2 if sharp else 4)
    return False


def _plan(task: Task, size: int) -> list[Pass]:
    """Every pass that may be needed. A base is tried more loosely when that costs as much as further bases."""
    (count, dimensions), points = task.pattern.shape, len(task.field.spacing)
    tries = 24 if task.freedom.partial else 8 if task.model == AFFINE else 4
    kinds = []
    if task.model == RIGID:
        for local in (False, True)[: 1 + (count > 2 * PROBES)]:
            length = (
                2 * task.freedom.radius / task.field.typical * (6 / count if local else 1) ** (1 / dimensions)
            )
            for tolerance in (1 / 48, 1 / 12, 1 / 3, 1.0):
                shell = min(points, 12 * tolerance * length ** (dimensions - 1))
                poses = points * shell * (1 + 25 * length * tolerance**2) ** (size - 2)
                if 4 ** (size - 1) * poses > CHEAP or tolerance > 0.3:
                    kinds.append((poses + points, local, tolerance, np.inf))
    else:
        open_edges = size - 1 if task.model == AFFINE else 1
        for neighbours in (12, 48, 192, 768):
            if 4 * neighbours < points and float(points) ** (1 + open_edges) > 10 * CHEAP:
                reach = (neighbours / 3) ** (1 / dimensions)
                kinds.append((points * neighbours**open_edges, True, 1 / 3, reach))
        kinds.append((float(points) ** (1 + open_edges), False, 1 / 3, np.inf))
        if task.freedom.partial and count > PROBES:  # a wide base may never fit in the overlap
            kinds.append((float(points) ** (1 + open_edges) * 2, True, 1 / 3, np.inf))
    return sorted(
        Pass(poses * (number + 1), poses, local, number, tolerance, reach)
        for poses, local, tolerance, reach in kinds
        for number in range(tries)
    )


def _wide_bases(task: Task, size: int) -> Iterator[Ints]:
    """Well-spread bases that share no point while points last, so that a spurious one spoils few of them."""
    pattern, pins = task.pattern, np.flatnonzero(task.pinned >= 0)
    yield (base := spread_base(pattern, size, pins[0] if len(pins) else -1))
    seen, unused = {frozenset(base.tolist())}, np.ones(len(pattern), bool)
    for first in np.argsort(-np.sum((pattern - pattern.mean(axis=0)) ** 2, axis=1), kind="stable")[:200]:
        unused[base] = False
        if unused.sum() < max(size, len(pattern) // 3):
            unused[:] = True
        first = pins[0] if len(pins) else first
        unused[first] = True if len(pins) or unused.all() else unused[first]
        rows = np.flatnonzero(unused)
        base = rows[
            spread_base(pattern[rows], size, int(np.searchsorted(rows, first)) if unused[first] else -1)
        ]
        if len(base) == size and frozenset(base.tolist()) not in seen:
            seen.add(frozenset(base.tolist()))
            yield base


def _local_bases(task: Task, size: int) -> Iterator[Ints]:
    """Bases of near neighbours, from the middle of the pattern first and then from all over it."""
    pattern, pins = task.pattern, np.flatnonzero(task.pinned >= 0)
    outwards = np.argsort(np.sum((pattern - pattern.mean(axis=0)) ** 2, axis=1), kind="stable")
    for number, first in enumerate(outwards[:: max(1, len(pattern) // 24)]):
        first = pins[0] if len(pins) else first
        around = np.argsort(np.sum((pattern - pattern[first]) ** 2, axis=1), kind="stable")
        rows = np.append(first, around[: size + 2 + (number if len(pins) else 0)])
        if len(base := rows[spread_base(pattern[rows], size, 0)]) == size:
            yield base


def _try_base(task: Task, base: Ints, step: Pass, reflection: bool, budget: Budget) -> Iterator[Candidate]:
    """Screen every image of the base on a few probes, and refine the most promising."""
    pattern, field = task.pattern, task.field
    count, dimensions = pattern.shape
    axes, scratch = np.empty((dimensions + 1, dimensions)), np.empty((dimensions, dimensions))
    volume = frame(pattern, base[None], 0, task.model, axes, scratch)
    if volume == 0:
        return
    to_frame, offsets = np.linalg.inv(axes[:-1]), pattern - axes[-1]
    remoteness = np.einsum("ij,ij->i", offsets, offsets)
    remoteness[base] = -1
    order = remoteness.argsort(kind="stable")
    stride = 1 if step.local else max(1, (count - len(base)) // PROBES)
    probes = offsets[order[len(base) :: stride][:PROBES]] @ to_frame

    keep = max(4, min(96 if task.model == AFFINE else 32, 100_000 // count))
    scores, frames = np.full(keep, -np.inf), np.empty((keep, *axes.shape))
    missing = 0.25 if task.freedom.partial else 0.05
    patience = 14.0 if step.poses < CHEAP else 7.0 if step.poses < 10 * CHEAP else 3.5
    handedness, flip = 0.0 if reflection else np.sign(volume), reflection and len(base) == dimensions
    bound = (step.tolerance * field.typical) ** 2 * (len(base) - 1)
    reach, anchor = step.reach * field.spacing, task.pinned[base[0]]
    for images, _ in base_images(
        field.tree, pattern[base], bound, budget, model=task.model, reach=reach, anchor=anchor
    ):
        budget.left -= screen(
            field, images, probes, task.model, handedness, flip, missing, patience, scores, frames
        )

    poses = np.empty_like(frames)
    ranking, cut = (-scores).argsort(kind="stable"), -np.inf
    for k in ranking.tolist():
        if scores[k] <= cut:
            return
        pose, metric, images = poses[k], np.eye(dimensions), np.full(count, -1)
        pose[:-1] = to_frame @ frames[k, :-1]
        pose[-1] = frames[k, -1] - axes[-1] @ pose[:-1]
        first = min(count, 8 + len(base) if step.local else 64)
        chance, variance = refine(task, _spread_out(order, step), first, pose, metric, images)
        budget.left -= 20 * PROBE_WORK * np.count_nonzero(images >= 0)
        mirrored = determinant(pose, scratch) < 0
        if reflection or not mirrored:
            if chance < LOG_FOUND and variance * metric[0, 0] < (0.1 * field.typical) ** 2:
                cut = max(cut, scores[k] - OUTCLASSED)
            yield Candidate(chance, images, pose, metric, variance, mirrored)


def _spread_out(order: Ints, step: Pass) -> Ints:
    """A wide base fixes the pose everywhere, so its first points are taken from all over the pattern."""
    if step.local or len(order) <= 64:
        return order
    return order[np.argsort(np.arange(len(order)) % (len(order) // 64), kind="stable")]
