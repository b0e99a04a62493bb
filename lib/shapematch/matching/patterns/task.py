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
from shapematch.matching.patterns.false_alarms import LOG_FOUND, RESOLUTION, Freedom, survey
from shapematch.matching.patterns.kriging import with_kriging
from shapematch.matching.patterns.refinement import Task, weigh
from shapematch.matching.patterns.rivals import choose, distinct, pair_leftovers
from shapematch.matching.patterns.search import Candidate, search
from shapematch.matching.result import Match, Verdict
from shapematch.matching.settings import Settings
from shapematch.matching.verdict import explain
from shapematch.solvers.bases import AFFINE, BUDGET, RIGID, SIMILARITY, Budget, spread_base
from shapematch.solvers.junction_tree import JunctionTree, Labelling
from shapematch.solvers.relaxation import Relaxation
from shapematch.solvers.restrictions import Restrictions

ALTERNATIVES = 3
_MODELS = {"rigid": RIGID, "similarity": SIMILARITY, "affine": AFFINE}


def match_pattern(source: Points, target: Points, settings: Settings) -> Match:
    """Match by the search over poses, or by the one solver that the settings name."""
    if settings.method is not None:
        return _match_by_solver(source, target, settings)
    task = task_of(source.points, target.points, settings)
    met, proved = _search(task, settings)

    def report(answer: Candidate) -> Match:
        images = answer.images if settings.partial else pair_leftovers(task, answer)
        rows, fitted = np.flatnonzero(images >= 0), answer.images >= 0
        pairs = np.column_stack([rows, task.field.tree.rows[images[rows]]])
        transform = (Affine if task.model == AFFINE else Similarity)(answer.pose[:-1].T, answer.pose[-1])
        return Match(
            source=source,
            target=target,
            pairs=pairs,
            judge=partial(_judge, task, images, answer, met, source, target, settings, proved),
            transform=transform,
            distance=_distance(transform(source.points[rows]), target.points[pairs[:, 1]]),
            mirrored=answer.mirrored,
            method="pose search",
            settings=settings,
            proved=proved,
            anchors=(task.pattern[fitted], task.field.tree.points[images[fitted]]) if answer.pairs else None,
        )

    best, *rivals = choose(task, met)
    answers = distinct([best, *(c for c in rivals if c.log_chance < LOG_FOUND)], 1 + ALTERNATIVES)
    match, *alternatives = map(report, answers)
    return replace(match, alternatives=tuple(alternatives)) if alternatives else match


def _match_by_solver(source: Points, target: Points, settings: Settings) -> Match:
    labelling = _solve(source, target, settings)
    partners = target.points[labelling.images]
    rigid = procrustes(source.points, partners, scaling=False, mirrored=None if settings.reflection else False)
    return Match(
        source=source,
        target=target,
        pairs=np.column_stack([np.arange(len(source)), labelling.images]),
        judge=partial(_judge_labelling, labelling, rigid, source, target, settings),
        transform=rigid,
        distance=_distance(rigid(source.points), partners),
        mirrored=rigid.mirrored,
        method=type(settings.method).__name__,
        settings=settings,
        proved=labelling.proved,
        anchors=(source.points, partners),
    )


def _search(task: Task, settings: Settings) -> tuple[list[Candidate], bool | None]:
    """The matches that were met, best first, and False if the budget ran out."""
    budget = Budget(BUDGET + 2_000 * len(task.field.spacing))
    return with_kriging(task, search(task, settings.reflection, budget)), False if budget.spent else None


def _with_more_repeats(task: Task, settings: Settings, met: list[Candidate]) -> list[Candidate]:
    """A pattern that fits in two ways may fit in many, which a search that stops at success does not show."""
    more = search(task, settings.reflection, Budget(BUDGET // 300), thorough=True)
    return sorted({c.images.tobytes(): c for c in more + met}.values(), key=lambda c: c.log_chance)


def _judge(
    task: Task,
    images: Ints,
    answer: Candidate,
    met: list[Candidate],
    source: Points,
    target: Points,
    settings: Settings,
    proved: bool | None,
) -> Verdict:
    """A named solver meets no rivals, so the search is run for it, and its pairs are rated under the nearest pose."""
    from shapematch.matching.patterns.judging import Null, confidence

    null, losers = Null(task, answer), met or _search(task, settings)[0]
    if any(other.log_chance < LOG_FOUND and other.contradicts(losers[0]) for other in losers):
        losers = _with_more_repeats(task, settings, losers)
    rivals = choose(task, losers)
    standing = null.standing(answer, losers)
    nearest = answer if met else max(rivals, key=lambda c: np.count_nonzero(c.images == images))
    chances = confidence(task, images, nearest, rivals) * (standing if met else null.standing(nearest, losers)).trust
    reason = explain(standing.found, standing.rivalled, answer.pairs, source, target, settings)
    reason += " The search stopped at its budget, so optimality is not proved." if proved is False else ""
    return Verdict(standing.found, reason, chances[images >= 0])


def _distance(moved: Floats, reached: Floats) -> float:
    """Pairs that all end in one place say nothing of the shape."""
    return relative_residual(moved, reached) if (reached != reached[:1]).any() else math.inf


def task_of(pattern: Floats, points: Floats, settings: Settings) -> Task:
    d, model = pattern.shape[1], _MODELS[settings.model]
    rank = len(spread_base(pattern, d + 1)) - 1
    parameters = d * (rank + 1) if model == AFFINE else d + rank * (2 * d - rank - 1) // 2 + (model == SIMILARITY)
    freedom = Freedom(parameters, spread(pattern) if model == RIGID else 0.0, settings.partial)
    field, noises = survey(points), (_stated(settings.noise, points), _stated(settings.source_noise, pattern))
    rules = Restrictions.of(len(pattern), field.tree.rows, settings.pin, settings.forbid)
    return Task(pattern.copy(), rank, field, model, freedom, *noises, bool(settings.pin or settings.forbid), *rules)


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


def _judge_labelling(
    labelling: Labelling, rigid: Similarity, source: Points, target: Points, settings: Settings
) -> Verdict:
    """Points that share a partner count as one pair."""
    task = task_of(source.points, target.points, settings)
    images, single = task.field.tree.rows.argsort()[labelling.images], np.full(len(source), -1)
    partners, rows = np.unique(images, return_index=True)
    single[rows] = partners
    pose = np.array([*rigid.matrix.T, rigid.translation])
    chance, variance = weigh(task, single, len(images), pose, None)
    answer = Candidate(chance, single, pose, np.eye(len(rigid.matrix)), variance, rigid.mirrored)
    return _judge(task, images, answer, [], source, target, settings, labelling.proved)
