"""The default search for a pattern: try the images of one base after another, cheap and likely ones first."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.geometry.grid import Grid, build_grid
from shapematch.matching.patterns.false_alarms import LOG_FOUND
from shapematch.matching.patterns.parallax import parallax_metric, screen_parallax
from shapematch.matching.patterns.plan import CHEAP, Pass, local_bases, plan, wide_bases
from shapematch.matching.patterns.poses import frames_of
from shapematch.matching.patterns.refinement import Task, refine
from shapematch.matching.patterns.screening import PROBE_WORK, Screen, Trials, enlist, orient, screen
from shapematch.solvers.bases import AFFINE, Budget, base_images, determinant

# A local base says little about far points. A wide one gets enough probes to notice a lattice's gaps.
LOCAL_PROBES, WIDE_PROBES = 12, 100
OUTCLASSED = 0.35  # a pose is not refined if its log screening ratio is below this share of a found match's
DECISIVE = 3 * LOG_FOUND


class Candidate(NamedTuple):
    """One way in which the pattern may lie in the field."""

    log_chance: float
    images: Ints  # -1 where a point has no partner
    pose: Floats
    metric: Floats
    variance: float
    mirrored: bool

    @property
    def pairs(self) -> int:
        return int(np.count_nonzero(self.images >= 0))

    def contradicts(self, other: "Candidate") -> bool:
        """Whether most of this match's pairs are not the other's."""
        return 2 * int(np.count_nonzero((self.images == other.images) & (self.images >= 0))) < self.pairs

    def repeats(self, other: "Candidate") -> bool:
        """Whether both are beyond chance, yet contradict each other, as fits on a lattice do."""
        return max(self.log_chance, other.log_chance) < DECISIVE and self.contradicts(other)


def search(task: Task, reflection: bool, budget: Budget, thorough: bool = False) -> list[Candidate]:
    """The distinct matches that were met, best first. A `thorough` search goes on after success, to meet rivals."""
    (count, dimensions), rank = task.pattern.shape, task.rank
    size = rank + 1 if task.model == AFFINE else min(rank + 1, dimensions)
    wide = wide_bases(task, size)
    # Under parallax, small bases would extrapolate wildly.
    local, parallax = (local_bases(task, size, max(size + 2, least)) for least in (0, count // 3))
    supply = {"wide": wide, "local": local, "parallax": parallax}
    bases: dict[str, list[Ints | None]] = {kind: [] for kind in supply}
    met: dict[bytes, Candidate] = {}
    grid = build_grid(task.field.tree.points, 1.2 * task.field.typical)
    best, confirmed, repetitive = None, 0, False
    for step in plan(task, size):
        if best and best.log_chance < DECISIVE and (not _covers(task, step, best) or (repetitive and step.local)):
            continue
        kind = "wide" if not step.local else "parallax" if step.parallax else "local"
        while len(bases[kind]) <= step.number:
            bases[kind].append(next(supply[kind], None))
        if (base := bases[kind][step.number]) is None:
            continue
        confirmed += 1
        for candidate in _try_base(task, grid, base, step, reflection and rank == dimensions, budget):
            met[candidate.images.tobytes()] = candidate
            repetitive = repetitive or bool(best and candidate.repeats(best))
            if best is None or candidate.log_chance < best.log_chance:
                confirmed = confirmed if best and candidate.log_chance > best.log_chance - 1 else 0
                best = candidate
        # A local base fits a lattice at any shift, so only a wide one can tell the shifts apart.
        trusted = not (thorough or (repetitive and step.local))
        if budget.spent or (best and trusted and _covers(task, step, best) and _may_stop(task, best, confirmed)):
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


def _may_stop(task: Task, best: Candidate, confirmed: int) -> bool:
    """Whether the search may stop, `confirmed` passes after it met its best match."""
    if best.log_chance > LOG_FOUND:
        return False
    sharp = best.variance < (0.1 * task.field.typical) ** 2
    doubts = [not sharp, best.pairs < len(best.images)].count(True)
    if best.log_chance > DECISIVE and (doubts or task.model == AFFINE):
        return confirmed >= 8
    return confirmed >= doubts


def _try_base(task: Task, grid: Grid, base: Ints, step: Pass, reflection: bool, budget: Budget) -> Iterator[Candidate]:
    """Screen every image of the base on a few probes, and refine the most promising."""
    pattern, field = task.pattern, task.field
    count, dimensions = pattern.shape
    frame, scratch = _frames(pattern, base[None], task.model)[0], np.empty((dimensions, dimensions))
    if determinant(frame, scratch) == 0:
        return
    to_frame, offsets = np.linalg.inv(frame[:-1]), pattern - frame[-1]
    remoteness = np.einsum("ij,ij->i", offsets, offsets)
    remoteness[base] = -1
    order = remoteness.argsort(kind="stable")
    others = order[len(base) :]
    if step.parallax:  # it is least beside the base's own points
        gaps = np.linalg.norm(pattern[others, None] - pattern[base], axis=2).min(axis=1)
        others = others[gaps.argsort(kind="stable")]
    probes = others[:LOCAL_PROBES] if step.local else _spread_out(others, WIDE_PROBES)[:WIDE_PROBES]
    test = Screen(
        offsets[probes] @ to_frame,
        to_frame,
        missing=0.25 if task.freedom.partial else 0.05,
        least=0.03 if step.parallax or step.poses > 10 * CHEAP else 1e-3 if step.poses > CHEAP / 3 else 1e-6,
    )
    order, first = (order, 8 + len(base)) if step.local else (_spread_out(order, 64), 64)
    first, cut = min(first, count), 0.0
    ratios, frames, directions = _shortlist(task, grid, base, step, test, reflection, budget)
    for k in (-ratios).argsort(kind="stable").tolist():
        ratio, image = ratios[k], frames[k]
        if ratio <= cut:
            return
        pose, images = np.empty_like(frame), np.full(count, -1)
        pose[:-1] = to_frame.dot(image[:-1])
        pose[-1] = image[-1] - frame[-1].dot(pose[:-1])
        metric = parallax_metric(directions[k]) if step.parallax else np.eye(dimensions)
        chance, variance = refine(task, order, first, pose, metric, images)
        budget.left -= 100 * PROBE_WORK * max(first, int(np.count_nonzero(images >= 0)))
        mirrored = determinant(pose, scratch) < 0
        if reflection or not mirrored:
            if chance < LOG_FOUND and variance * metric[0, 0] < (0.1 * field.typical) ** 2:
                cut = max(cut, min(ratio**OUTCLASSED, 1e-3 * ratio))
            yield Candidate(chance, images, pose, metric, variance, mirrored)


def _shortlist(
    task: Task, grid: Grid, base: Ints, step: Pass, test: Screen, reflection: bool, budget: Budget
) -> Trials:
    """The base's most promising images. Places that stay empty have a ratio of 0."""
    field, (count, dimensions) = task.field, task.pattern.shape
    keep = max(4, min(64 if task.model == AFFINE else 32, 100_000 // count))
    hand, free = (
        math.copysign(1, determinant(test.to_frame, np.empty((dimensions, dimensions)))),
        len(base) <= dimensions,
    )
    hands = (hand,) if not reflection else (hand, -hand) if free else (0.0,)
    bound = (step.tolerance * field.typical) ** 2 * (len(base) - 1)
    reach, anchor = step.reach * field.spacing, task.pinned[base[0]]
    best = Trials(np.zeros(keep), np.empty((keep, dimensions + 1, dimensions)), np.empty(keep, np.int64))
    for images, _ in base_images(
        field.tree, task.pattern[base], bound, budget, model=task.model, reach=reach, anchor=anchor
    ):
        frames = _frames(field.tree.points, images, task.model)
        ratios, directions = np.empty(len(images)), np.zeros(len(images), np.int64)
        budget.left -= PROBE_WORK * len(images)
        for hand in hands:
            orient(frames, hand, free, ratios)
            if step.parallax:
                budget.left -= screen_parallax(field, images, frames, test, ratios, directions)
            else:
                budget.left -= screen(field, grid, images, frames, test, ratios)
            enlist(Trials(ratios, frames, directions), test.least, best)
    return best


def _frames(points: Floats, bases: Ints, model: int) -> Floats:
    frames = np.empty((len(bases), points.shape[1] + 1, points.shape[1]))
    frames_of(points, bases, model, frames)
    return frames


def _spread_out(rows: Ints, count: int) -> Ints:
    """The rows in an order whose first `count` are spread evenly over the present one."""
    if len(rows) < 2 * count:
        return rows
    return rows[np.argsort(np.arange(len(rows)) % (len(rows) // count), kind="stable")]
