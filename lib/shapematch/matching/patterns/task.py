"""A pattern of points in a field of them, under a rigid, similarity or affine map.

It minimises the number of false alarms (Desolneux, Moisan and Morel's a contrario measure): how many matches this
close a random field would offer. Poses come from the images of a few base points, as in the alignment method of
Huttenlocher and Ullman. They are screened by Wald's sequential test, and refined by one-to-one ICP.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.geometry.coordinates import MAX_MAGNITUDE, relative_residual, spread
from shapematch.geometry.points import Points
from shapematch.geometry.transforms import Affine, Similarity, procrustes
from shapematch.matching.patterns.false_alarms import RESOLUTION, Freedom, survey
from shapematch.matching.patterns.kriging import with_kriging
from shapematch.matching.patterns.refinement import Task, weigh_map
from shapematch.matching.patterns.rivals import choose, confidence, pair_leftovers
from shapematch.matching.patterns.search import Candidate, search
from shapematch.matching.result import Match, Verdict
from shapematch.matching.settings import Settings
from shapematch.matching.verdict import LOG_FOUND, explain
from shapematch.solvers.bases import AFFINE, BUDGET, RIGID, SIMILARITY, Budget, determinant, spread_base
from shapematch.solvers.junction_tree import JunctionTree, Labelling
from shapematch.solvers.relaxation import Relaxation
from shapematch.solvers.restrictions import Restrictions

ALTERNATIVES = 3
_MODELS = {"rigid": RIGID, "similarity": SIMILARITY, "affine": AFFINE}


def match_pattern(source: Points, target: Points, settings: Settings) -> Match:
    """Match by the search over poses, or by the one solver that the settings name."""
    method, task = settings.method, _task(source.points, target.points, settings)
    if method is None:
        budget = Budget(BUDGET + 2_000 * len(target))
        candidates = choose(task, with_kriging(task, search(task, settings.reflection, budget)))
        proved = False if budget.spent else None
        shown = [c.images if settings.partial else pair_leftovers(task, c) for c in _distinct(candidates)]
    else:
        labelling = _solve(source, target, settings)
        place = task.field.tree.rows.argsort()
        shown, proved = [place[labelling.images]], labelling.proved
        # Rivals that move only a point or two are close neighbours, which the confidence covers anyway.
        elsewhere = [r for r in labelling.rivals if 2 * np.count_nonzero(r != labelling.images) >= len(r)]
        candidates = [_weigh(task, place[images], settings) for images in (labelling.images, *elsewhere)]

    def report(images: Ints, best: Candidate, rivals: list[Candidate]) -> Match:
        rows = np.flatnonzero(images >= 0)
        pairs = np.column_stack([rows, task.field.tree.rows[images[rows]]])
        transform = (Affine if task.model == AFFINE else Similarity)(best.pose[:-1].T, best.pose[-1])
        fitted = best.images >= 0
        return Match(
            source=source,
            target=target,
            pairs=pairs,
            judge=partial(
                Verdict,
                bool(best.log_chance < LOG_FOUND),
                explain(best.log_chance, best.pairs, source, target, settings, stopped=proved is False),
                confidence(task, [best, *rivals])[rows],
            ),
            transform=transform,
            distance=_distance(transform(source.points[rows]), target.points[pairs[:, 1]]),
            mirrored=best.mirrored,
            method="pose search" if method is None else type(method).__name__,
            settings=settings,
            proved=proved,
            anchors=(task.pattern[fitted], task.field.tree.points[best.images[fitted]]) if best.pairs else None,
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


def _distance(moved: Floats, reached: Floats) -> float:
    """Pairs that all end in one place say nothing of the shape."""
    return relative_residual(moved, reached) if (reached != reached[:1]).any() else math.inf


def _task(pattern: Floats, points: Floats, settings: Settings) -> Task:
    d, model = pattern.shape[1], _MODELS[settings.model]
    rank = len(spread_base(pattern, d + 1)) - 1
    parameters = d * (rank + 1) if model == AFFINE else d + rank * (2 * d - rank - 1) // 2 + (model == SIMILARITY)
    freedom = Freedom(parameters, spread(pattern) if model == RIGID else 0.0, settings.partial)
    field, noises = survey(points), (_stated(settings.noise, points), _stated(settings.source_noise, pattern))
    rules = Restrictions.of(len(pattern), field.tree.rows, settings.pin, settings.forbid)
    return Task(pattern.copy(), rank, field, model, freedom, *noises, *rules)


def _stated(noise: float | None, points: Floats) -> float:
    """0 if the noise is left to be estimated, as it must be when it is below rounding."""
    return min(float(noise), MAX_MAGNITUDE) if noise and noise >= RESOLUTION * spread(points) else 0.0


def _solve(source: Points, target: Points, settings: Settings) -> Labelling:
    method, pin, forbid = settings.method, settings.pin, settings.forbid
    if settings.partial:
        raise ValueError(f"{type(method).__name__} pairs every point, so partial=True needs method=None.")
    if isinstance(method, JunctionTree):
        return method.solve(source.points, target.points, reflection=settings.reflection, pin=pin, forbid=forbid)
    assert isinstance(method, Relaxation)
    if not settings.reflection:
        raise ValueError(
            "Relaxation sees only distances, which cannot tell a mirror image: "
            "reflection=False needs method=None or sm.JunctionTree()."
        )
    return method.solve(source.points, target.points, pin=pin, forbid=forbid)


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
