"""Two unordered clouds, one a bent copy of all or part of the other (section 8.8)."""

import numpy as np

from shapematch._numeric import Floats, Ints, check_cells
from shapematch.features.cloud_context import CloudContext
from shapematch.features.local import local_matrix
from shapematch.geometry.coordinates import spread
from shapematch.geometry.points import Points
from shapematch.geometry.transforms import ThinPlateSpline, Transform, fit
from shapematch.matching.clouds.filtering import filtered_poses, second_pass
from shapematch.matching.clouds.fit import PAIRED, Fit, confidence
from shapematch.matching.clouds.problem import Problem
from shapematch.matching.clouds.search import search, search_from
from shapematch.matching.clouds.settling import settle
from shapematch.matching.clouds.starts import likeliest_pose
from shapematch.matching.clouds.warps import farthest_rows
from shapematch.matching.result import Match
from shapematch.matching.settings import Settings
from shapematch.matching.verdict import LOG_FOUND, explain
from shapematch.solvers.hungarian import Hungarian
from shapematch.solvers.particle_filter import ParticleFilter
from shapematch.solvers.restrictions import check_pairs

MAX_POINTS = 50_000
SPLINE_KNOTS = 400
SINGLE = 0.5  # what a point without a partner adds to the distance, in radii


def match_clouds(source: Points, target: Points, settings: Settings) -> Match:
    """By the warp search, by the filter, or by one run of a solver on the features alone."""
    _check(source, target, settings)
    problem, method = Problem.of(source, target, settings), settings.method
    L: Floats | None = None
    if settings.constraint is not None or isinstance(method, Hungarian):
        solver = method if isinstance(method, Hungarian | ParticleFilter) else ParticleFilter(particles=10)
        # In a sparse cloud the paper's radius would hold no neighbours, and all contexts would be alike.
        radius = max(CloudContext.radius, (6 / problem.capacity) ** 0.5)
        context = CloudContext(radius=radius, reflection=settings.reflection)
        features = context if solver.features is None else solver.features
        L, name = local_matrix(source, target, features), type(solver).__name__
        pairs = solver.solve(L, settings.constraint, settings.seed, pin=settings.pin, forbid=settings.forbid).pairs
        if not len(pairs):
            raise ValueError("No pair is allowed: loosen the constraint, or forbid fewer pairs.")
        own = problem.own_pairs(pairs)
        fits = [settle(problem, likeliest_pose(problem, own), own)]
        if settings.partial:
            pinned = np.isin(own[:, 0], problem.pins[:, 0])
            pairs = pairs[(fits[0].chance_of(pairs) > PAIRED) | pinned]
    elif isinstance(method, ParticleFilter):
        check_cells(len(source), len(target))
        L = None if method.features is None else local_matrix(source, target, method.features)
        fits, name = search_from(problem, filtered_poses(problem, method, L)), "ParticleFilter"
        pairs, L = second_pass(fits[0], method)
    else:
        fits, name = search(problem), "warp search"
        pairs = fits[0].problem.given_pairs(fits[0].likeliest_pairs())

    best = fits[0]
    pairs = pairs if len(pairs) else best.problem.given_pairs(best.nearest_pair())
    pairs = pairs[np.lexsort(pairs.T[::-1])]
    alarms = best.log_false_alarms
    return Match(
        source=source,
        target=target,
        pairs=pairs,
        confidence=confidence(fits, pairs),
        transform=_transform(best),
        distance=_distance(source, target, pairs, best),
        mirrored=best.mirrored,
        method=name,
        settings=settings,
        found=alarms < LOG_FOUND,
        reason=explain(alarms, len(pairs), source, target, settings),
        L=L,
    )


def _check(source: Points, target: Points, settings: Settings) -> None:
    for side, cloud in (("source", source), ("target", target)):
        if len(cloud) > MAX_POINTS:
            raise ValueError(
                f"A cloud may hold at most {MAX_POINTS:,} points, and the {side} has {len(cloud):,}. Thin it out."
            )
        if len(np.unique(cloud.points, axis=0)) < 3:
            raise ValueError(f"A cloud needs at least 3 distinct points, and the {side} has fewer.")
    if settings.model == "rigid" and not 1e-6 < spread(source.points) / spread(target.points) < 1e6:
        raise ValueError("One cloud is over a million times the size of the other: use model='similarity'.")
    check_pairs(len(source), len(target), settings.pin, settings.forbid)


def _transform(best: Fit) -> Transform:
    """Fitted to where the warp puts the points, so that it follows neither noise nor wrong pairs."""
    problem = best.problem
    knots = farthest_rows(problem.pattern.core, SPLINE_KNOTS)
    ends = problem.pattern.in_units(problem.pattern.points[knots]), problem.field.in_units(best.moved[knots])
    ours, theirs = ends[::-1] if problem.swapped else ends
    if problem.settings.model == "deformable":
        return ThinPlateSpline(ours, theirs, smoothing=1e-6)
    return fit(problem.settings.model, ours, theirs, mirrored=best.mirrored)


def _distance(source: Points, target: Points, pairs: Ints, best: Fit) -> float:
    """What an unbent map leaves between the pairs, in radii. Without `partial`, single points count too."""
    settings = best.problem.settings
    ours, theirs = source.points[pairs[:, 0]], target.points[pairs[:, 1]]
    unbent = fit(
        "similarity" if settings.model == "deformable" else settings.model,
        ours,
        theirs,
        mirrored=best.mirrored,
    )
    misfit = spread(unbent(ours) - theirs) / (spread(theirs) or 1.0)
    singles = 0.0 if settings.partial else max(1 - len(pairs) / best.problem.capacity, 0)
    return float(np.sqrt((1 - singles) * misfit**2 + singles * SINGLE**2))
