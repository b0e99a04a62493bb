"""The default search for a pattern: try the images of one base after another, cheap and likely ones first."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.matching.pattern_poses import frame
from shapematch.matching.pattern_refinement import Task, refine
from shapematch.matching.pattern_screening import PROBE_WORK, Screen, parallax_metric, screen
from shapematch.matching.verdict import LOG_FOUND
from shapematch.solvers.bases import AFFINE, RIGID, Budget, base_images, determinant, spread_base
from shapematch.solvers.grid import Grid, build_grid

PROBES = 12
CHEAP = 30_000  # poses: a pass this small is not worth preceding by a smaller one
OUTCLASSED = 1e-4  # a pose with less than this share of a found match's screening ratio is not refined
DECISIVE = 3 * LOG_FOUND
PARALLAX_POINTS = 80  # in denser fields, parallax would make any pose fit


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
    parallax: bool = False


def search(task: Task, reflection: bool, budget: Budget) -> list[Candidate]:
    """The distinct matches that were met, best first."""
    (count, dimensions), rank = task.pattern.shape, task.rank
    size = rank + 1 if task.model == AFFINE else min(rank + 1, dimensions)
    supply = {False: _wide_bases(task, size), True: _local_bases(task, size)}
    bases: dict[bool, list[Ints | None]] = {False: [], True: []}
    met: dict[bytes, Candidate] = {}
    grid = build_grid(task.field.tree.points, 1.2 * task.field.typical)
    best, confirmed = None, 0
    for step in _plan(task, size):
        if best and best.log_chance < DECISIVE and not _covers(task, step, best):
            continue
        while len(bases[step.local]) <= step.number:
            bases[step.local].append(next(supply[step.local], None))
        if (base := bases[step.local][step.number]) is None:
            continue
        confirmed += 1
        for candidate in _try_base(task, grid, base, step, reflection and rank == dimensions, budget):
            met[candidate.images.tobytes()] = candidate
            if best is None or candidate.log_chance < best.log_chance:
                confirmed = confirmed if best and candidate.log_chance > best.log_chance - 1 else 0
                best = candidate
        if budget.spent or (best and _covers(task, step, best) and _settled(task, best, confirmed)):
            break
    if not met:  # no base fitted anywhere, so the best guess is to lay the pattern in the middle
        shift = task.field.tree.points.mean(axis=0) - task.pattern.mean(axis=0)
        pose, metric, images = np.vstack([np.eye(dimensions), shift]), np.eye(dimensions), np.full(count, -1)
        chance, variance = refine(task, np.arange(count), count, pose, metric, images)
        return [Candidate(chance, images, pose, metric, variance, False)]
    return sorted(met.values(), key=lambda candidate: candidate.log_chance)


def _covers(task: Task, step: Pass, best: Candidate) -> bool:
    """Whether this pass is loose enough to meet any rival that fits as well as the best match."""
    return step.tolerance > 0.3 or step.tolerance * task.field.typical > 3 * math.sqrt(best.variance)


def _settled(task: Task, best: Candidate, confirmed: int) -> bool:
    """Whether the search may stop, `confirmed` passes after it met its best match."""
    if best.log_chance > LOG_FOUND:
        return False
    sharp = best.variance < (0.1 * task.field.typical) ** 2
    doubts = (not sharp) + (best.images.min() < 0)
    if best.log_chance > DECISIVE and (doubts or task.model == AFFINE):
        return confirmed >= 8
    return bool(confirmed >= doubts)


def _plan(task: Task, size: int) -> list[Pass]:
    """Every pass that may be needed. A base is tried more loosely once that costs less than new bases."""
    (count, dimensions), points = task.pattern.shape, len(task.field.spacing)
    partial, kinds = task.freedom.partial, []
    if task.model == RIGID:
        width = 2 * task.freedom.radius / task.field.typical
        for local, length in ((False, width), (True, width * (5 / count) ** (1 / dimensions))):
            for tolerance in (1.0, 1 / 3, 1 / 12, 1 / 48):
                shell = min(points, 12 * tolerance * length ** (dimensions - 1))
                poses = points * (1 + shell) * (1 + 25 * length * tolerance**2) ** (size - 2)
                kinds.append(Pass(0, poses, local, 0, tolerance, np.inf))
                if tolerance < 1 and (poses < CHEAP or shell < 4):
                    break
            if count <= PROBES or (kinds[1].poses < CHEAP and not partial):
                break
    else:
        open_edges = size - 1 if task.model == AFFINE else 1
        poses = float(points) ** (1 + open_edges)
        kinds.append(Pass(0, poses, False, 0, 1 / 3, np.inf))
        if partial and count > PROBES:  # a wide base may never fit in the overlap
            kinds.append(Pass(0, 2 * poses, True, 0, 1 / 3, np.inf))
        if task.model == AFFINE and size == 3 == dimensions + 1 and 8 <= count <= points <= PARALLAX_POINTS:
            kinds.append(Pass(0, 1.5 * poses, False, 0, 1 / 3, np.inf, parallax=True))
        for neighbours in (12, 48, 192, 768):
            if 4 * neighbours < points and poses > 10 * CHEAP:
                reach = (neighbours / 3) ** (1 / dimensions)
                kinds.append(Pass(0, points * neighbours**open_edges, True, 0, 1 / 3, reach))
    # When every point has a partner, another base seldom succeeds where the first failed.
    return sorted(
        Pass(kind.poses * (number + 1) ** (1 if partial else 2), kind.poses, kind.local, number, *kind[4:])
        for kind in kinds
        for number in range(24 if partial else 4)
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


def _try_base(
    task: Task, grid: Grid, base: Ints, step: Pass, reflection: bool, budget: Budget
) -> Iterator[Candidate]:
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
    probes = offsets[order[len(base) :: stride][: PROBES * (1 + step.parallax)]] @ to_frame

    keep = max(4, min(64 if task.model == AFFINE else 32, 100_000 // count))
    test = Screen(
        probes,
        task.model,
        handedness=0.0 if reflection else math.copysign(1, volume),
        flip=reflection and len(base) == dimensions,
        parallax=step.parallax,
        missing=0.25 if task.freedom.partial else 0.05,
        least=0.03 if step.parallax or step.poses > 10 * CHEAP else 1e-3 if step.poses > CHEAP / 3 else 1e-6,
        ratios=np.zeros(keep),
        frames=np.empty((keep, *axes.shape)),
        directions=np.empty(keep, np.int64),
    )
    bound = (step.tolerance * field.typical) ** 2 * (len(base) - 1)
    reach, anchor = step.reach * field.spacing, task.pinned[base[0]]
    for images, _ in base_images(
        field.tree, pattern[base], bound, budget, model=task.model, reach=reach, anchor=anchor
    ):
        budget.left -= screen(field, grid, images, test)

    cut = 0.0
    for k in (-test.ratios).argsort(kind="stable").tolist():
        if test.ratios[k] <= cut:
            return
        pose, images = np.empty_like(axes), np.full(count, -1)
        pose[:-1] = to_frame @ test.frames[k, :-1]
        pose[-1] = test.frames[k, -1] - axes[-1] @ pose[:-1]
        metric = parallax_metric(test.directions[k]) if step.parallax else np.eye(dimensions)
        first = min(count, 8 + len(base) if step.local else 64)
        chance, variance = refine(task, _spread_out(order, step), first, pose, metric, images)
        budget.left -= 100 * PROBE_WORK * max(first, int(np.count_nonzero(images >= 0)))
        mirrored = determinant(pose, scratch) < 0
        if reflection or not mirrored:
            if chance < LOG_FOUND and variance * metric[0, 0] < (0.1 * field.typical) ** 2:
                cut = max(cut, test.ratios[k] * OUTCLASSED)
            yield Candidate(chance, images, pose, metric, variance, mirrored)


def _spread_out(order: Ints, step: Pass) -> Ints:
    """A wide base fixes the pose everywhere, so its first points are taken from all over the pattern."""
    if step.local or len(order) <= 64:
        return order
    return order[np.argsort(np.arange(len(order)) % (len(order) // 64), kind="stable")]
