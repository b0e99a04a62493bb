"""Two unordered clouds, one a bent copy of all or part of the other (section 8.8).

It maximises the posterior of a warp, a similarity plus a Gaussian process, summed over one-to-one matchings. Many
starting poses are annealed as in robust point matching (Chui and Rangarajan 2003), and the best are finished by
expectation-maximisation with leave-one-out predictions.
"""

from functools import partial

import numpy as np

from shapematch._numeric import Floats, Ints, check_cells
from shapematch.constraints.one_to_one import OneToOne
from shapematch.features.cloud_context import CloudContext
from shapematch.features.local import local_matrix
from shapematch.geometry.coordinates import relative_residual, spread
from shapematch.geometry.points import Points
from shapematch.geometry.transforms import ThinPlateSpline, fit
from shapematch.matching.clouds.annealing import CLOSE, QUICK
from shapematch.matching.clouds.em import converge
from shapematch.matching.clouds.filtering import filtered_poses, second_pass
from shapematch.matching.clouds.fit import PAIRED, Fit
from shapematch.matching.clouds.judging import judge
from shapematch.matching.clouds.problem import Cloud, Problem
from shapematch.matching.clouds.search import search
from shapematch.matching.clouds.starts import default_poses, likeliest_pose
from shapematch.matching.clouds.warps import farthest_rows
from shapematch.matching.result import Match
from shapematch.matching.settings import NO_PAIR, Settings
from shapematch.solvers.particle_filter import ParticleFilter

MAX_POINTS = 50_000
SPLINE_KNOTS = 400
SINGLE = 0.5  # what a point without a partner adds to the distance, in radii


def match_clouds(source: Points, target: Points, settings: Settings) -> Match:
    """By the warp search, by the filter, or by one run of a solver on the features alone."""
    _check(source, target, settings)
    problem, method = Problem(Cloud(source), Cloud(target), settings), settings.method
    L: Floats | None = None
    if isinstance(method, ParticleFilter) and settings.constraint is None:
        check_cells(len(source), len(target))
        L = None if method.features is None else local_matrix(source, target, method.features)
        fits, name = search(problem, partial(filtered_poses, method, L), CLOSE), type(method).__name__
        pairs, L = second_pass(fits[0], method)
    elif method is not None or settings.constraint is not None:
        solver = settings.solver(ParticleFilter(particles=10))
        # In a sparse cloud the paper's radius would hold no neighbours, and all contexts would be alike.
        radius = max(CloudContext.radius, (6 / problem.capacity) ** 0.5)
        context = CloudContext(radius=radius, reflection=settings.reflection)
        L = local_matrix(source, target, context if settings.features is None else settings.features)
        pairs, name = settings.solve(solver, L, OneToOne()), type(solver).__name__
        if not len(pairs):
            raise ValueError(NO_PAIR)
        places = problem.places(pairs)
        fits = [converge(problem, likeliest_pose(problem, places), places)]
        if settings.partial:
            pairs = pairs[(fits[0].chance_of(pairs) > PAIRED) | np.isin(places[:, 0], problem.pins[:, 0])]
    else:
        fits, name = search(problem, default_poses, QUICK), "warp search"
        pairs = fits[0].problem.rows(fits[0].likeliest_pairs())
    if fits[0].problem.backwards:
        return _report(target, source, settings.swapped(), fits, pairs, name, L).swapped()
    return _report(source, target, settings, fits, pairs, name, L)


def _report(
    source: Points, target: Points, settings: Settings, fits: list[Fit], pairs: Ints, name: str, L: Floats | None
) -> Match:
    """From the pattern of the best fit to its field."""
    best = fits[0]
    pairs = pairs if len(pairs) else best.problem.rows(best.nearest_pair())
    pairs = pairs[np.lexsort(pairs.T[::-1])]
    anchors, bends = _anchors(best), settings.model == "deformable"
    return Match(
        source=source,
        target=target,
        pairs=pairs,
        judge=partial(judge, fits, pairs, source, target, settings),
        transform=ThinPlateSpline(*anchors, 1e-6) if bends else fit(settings.model, *anchors, mirrored=best.mirrored),
        distance=_distance(source, target, pairs, best, settings),
        mirrored=best.mirrored,
        method=name,
        settings=settings,
        L=L,
        anchors=anchors,
    )


def _check(source: Points, target: Points, settings: Settings) -> None:
    for cloud in (source, target):
        if len(cloud) > MAX_POINTS:
            raise ValueError(f"A cloud may hold at most {MAX_POINTS:,} points, not {len(cloud):,}. Thin it out.")
        if len(np.unique(cloud.points, axis=0)) < 3:
            raise ValueError(f"A cloud needs at least 3 distinct points, and {cloud} has fewer.")
    if settings.model == "rigid" and not 1e-6 < spread(source.points) / spread(target.points) < 1e6:
        raise ValueError("One cloud is over a million times the size of the other: use model='similarity'.")


def _anchors(best: Fit) -> tuple[Floats, Floats]:
    """Where the warp puts some points. A transform fitted to these follows neither noise nor wrong pairs."""
    pattern, field = best.problem.pattern, best.problem.field
    knots = farthest_rows(pattern.core, SPLINE_KNOTS)
    return pattern.in_units(pattern.points[knots]), field.in_units(best.moved[knots])


def _distance(source: Points, target: Points, pairs: Ints, best: Fit, settings: Settings) -> float:
    """What an unbent map leaves between the pairs, in radii. Without `partial`, single points count too."""
    ours, theirs = source.points[pairs[:, 0]], target.points[pairs[:, 1]]
    model = "similarity" if settings.model == "deformable" else settings.model
    misfit = relative_residual(fit(model, ours, theirs, mirrored=best.mirrored)(ours), theirs)
    singles = 0.0 if settings.partial else max(1 - len(pairs) / best.problem.capacity, 0)
    return float(np.sqrt((1 - singles) * misfit**2 + singles * SINGLE**2))
