"""A pattern of points in a field of them, under a rigid, similarity or affine map.

The smaller set is the pattern, whichever side it is on.
"""

import math
from dataclasses import replace

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.geometry.coordinates import MAX_MAGNITUDE, spread
from shapematch.geometry.points import Points
from shapematch.geometry.transforms import Affine, Similarity, fit, procrustes
from shapematch.matching.patterns.refinement import Task, weigh_map
from shapematch.matching.patterns.relief import with_relief
from shapematch.matching.patterns.rivals import choose, confidence, pair_leftovers
from shapematch.matching.patterns.search import Candidate, search
from shapematch.matching.result import Match
from shapematch.matching.settings import Settings
from shapematch.matching.verdict import LOG_FOUND, RESOLUTION, Freedom, explain, survey
from shapematch.solvers.bases import AFFINE, BUDGET, RIGID, SIMILARITY, Budget, determinant, spread_base
from shapematch.solvers.junction_tree import JunctionTree, Labelling
from shapematch.solvers.relaxation import Relaxation
from shapematch.solvers.restrictions import PairList, Restrictions, check_pairs

ALTERNATIVES = 3
_MODELS = {"rigid": RIGID, "similarity": SIMILARITY, "affine": AFFINE}


def match_pattern(source: Points, target: Points, settings: Settings) -> Match:
    """Match by the search over poses, or by the one solver that the settings name."""
    check_pairs(len(source), len(target), settings.pin, settings.forbid)
    method = settings.method
    names_rows = isinstance(method, JunctionTree) and (method.base is not None or method.tree is not None)
    swapped = len(source) > len(target) and not names_rows
    pattern, points = (target.points, source.points) if swapped else (source.points, target.points)
    pin, forbid = ([(j, i) for i, j in pairs] if swapped else pairs for pairs in (settings.pin, settings.forbid))
    task = _task(pattern, points, settings, swapped, pin, forbid)

    if method is None:
        budget = Budget(BUDGET + 2_000 * len(points))
        candidates = choose(task, with_relief(task, search(task, settings.reflection, budget)))
        proved = False if budget.spent else None
        shown = [c.images if settings.partial else pair_leftovers(task, c) for c in _distinct(candidates)]
    else:
        labelling = _solve(task, points, settings, pin, forbid)
        place = task.field.tree.rows.argsort()
        shown, proved = [place[labelling.images]], labelling.proved
        # Rivals that move only a point or two are close neighbours, which the confidence covers anyway.
        elsewhere = [r for r in labelling.rivals if 2 * np.count_nonzero(r != labelling.images) >= len(r)]
        candidates = [_weigh(task, place[images], settings) for images in (labelling.images, *elsewhere)]

    def report(images: Ints, best: Candidate, rivals: list[Candidate]) -> Match:
        rows = np.flatnonzero(images >= 0)
        pairs = np.empty((len(rows), 2), np.int64)
        pairs[:, int(swapped)], pairs[:, 1 - swapped] = rows, task.field.tree.rows[images[rows]]
        chances = confidence(task, [best, *rivals])[rows]
        transform = (Affine if task.model == AFFINE else Similarity)(best.pose[:-1].T, best.pose[-1])
        if swapped:
            order = pairs[:, 0].argsort(kind="stable")
            pairs, chances = pairs[order], chances[order]
            transform = _reverse(task, best, settings)
        reached = target.points[pairs[:, 1]]
        residuals = transform(source.points[pairs[:, 0]]) - reached
        size = len(pairs) and (spread(reached) or spread(target.points))
        return Match(
            source=source,
            target=target,
            pairs=pairs,
            confidence=chances,
            transform=transform,
            distance=math.sqrt(np.vdot(residuals, residuals) / len(pairs)) / size if size else math.inf,
            mirrored=best.mirrored,
            method="pose search" if method is None else type(method).__name__,
            settings=settings,
            found=bool(best.log_chance < LOG_FOUND),
            reason=explain(best.log_chance, best.pairs, source, target, settings, stopped=proved is False),
            proved=proved,
        )

    best, *others = _distinct(candidates)[: len(shown)]
    match = report(shown[0], best, candidates[1:])
    if not others:
        return match
    alternatives = (
        report(images, other, [c for c in candidates if c is not other])
        for images, other in zip(shown[1:], others, strict=True)
    )
    return replace(match, alternatives=tuple(alternatives))


def _task(pattern: Floats, points: Floats, settings: Settings, swapped: bool, pin: PairList, forbid: PairList) -> Task:
    d, model = pattern.shape[1], _MODELS[settings.model]
    rank = len(spread_base(pattern, d + 1)) - 1
    if rank == 0 or len(spread_base(points, 2)) < 2:
        side = "source" if (rank == 0) != swapped else "target"
        raise ValueError(f"All points of the {side} coincide, so it has no shape: give two or more distinct points.")
    parameters = d * (rank + 1) if model == AFFINE else d + rank * (2 * d - rank - 1) // 2 + (model == SIMILARITY)
    freedom = Freedom(parameters, spread(pattern) if model == RIGID else 0.0, settings.partial)
    field, noise = survey(points), min(float(settings.noise or 0), MAX_MAGNITUDE)
    if noise and noise < RESOLUTION * spread(pattern if swapped else points):
        noise = 0.0  # below rounding, so it can only be estimated
    rules = Restrictions.of(len(pattern), field.tree.rows, pin, forbid)
    return Task(pattern.copy(), rank, field, model, freedom, noise, swapped, *rules)


def _solve(task: Task, points: Floats, settings: Settings, pin: PairList, forbid: PairList) -> Labelling:
    method = settings.method
    if settings.partial:
        raise ValueError(f"{type(method).__name__} pairs every point, so partial=True needs method=None.")
    if isinstance(method, JunctionTree):
        return method.solve_indexed(task.pattern, task.field.tree, settings.reflection, pin, forbid)
    assert isinstance(method, Relaxation)
    if not settings.reflection:
        raise ValueError(
            "Relaxation sees only distances, which cannot tell a mirror image: "
            "reflection=False needs method=None or sm.JunctionTree()."
        )
    return method.solve(task.pattern, points, pin=pin, forbid=forbid)


def _weigh(task: Task, images: Ints, settings: Settings) -> Candidate:
    """A named solver's map as a candidate, with its pairs untouched."""
    mirrored = None if settings.reflection else False
    rigid = procrustes(task.pattern, task.field.tree.points[images], scaling=False, mirrored=mirrored)
    pose, metric = np.array([*rigid.matrix.T, rigid.translation]), np.eye(len(rigid.matrix))
    chance, variance = weigh_map(task, images, pose, metric)
    return Candidate(chance, images, pose, metric, variance, determinant(pose, metric.copy()) < 0)


def _distinct(candidates: list[Candidate]) -> list[Candidate]:
    """The answer, and those found rivals that lay the pattern somewhere else."""
    kept = candidates[:1]
    for other in candidates[1:]:
        if len(kept) <= ALTERNATIVES and other.log_chance < LOG_FOUND and all(map(other.contradicts, kept)):
            kept.append(other)
    return kept


def _reverse(task: Task, candidate: Candidate, settings: Settings) -> Affine:
    """The fit from the field to the pattern."""
    rows = np.flatnonzero(candidate.images >= 0)
    if not len(rows):
        return Similarity(candidate.pose[:-1].T, candidate.pose[-1]).inverse
    points = task.field.tree.points[candidate.images[rows]]
    fitted = fit(settings.model, points, task.pattern[rows], mirrored=candidate.mirrored)
    assert isinstance(fitted, Affine)
    return fitted
