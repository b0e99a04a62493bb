"""The filter on clouds: shape contexts and neighbourhood consistency (section 8.8), at several scales."""

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.constraints.neighbourhood import Neighbourhood
from shapematch.constraints.one_to_one import OneToOne
from shapematch.features.cloud_context import CloudContext, contexts
from shapematch.features.local import compare
from shapematch.geometry.coordinates import diameter, spread
from shapematch.matching.clouds.fit import Fit
from shapematch.matching.clouds.problem import Problem
from shapematch.matching.clouds.starts import grouping_poses, pinned_poses
from shapematch.matching.clouds.warps import Warps
from shapematch.solvers.particle_filter import ParticleFilter
from shapematch.solvers.protocol import run
from shapematch.solvers.restrictions import checked_pins

#: The scale of the pattern in the field, once both have radius 1, and the radius of the shape contexts.
RUNS = ((1.0, 0.2), (1.0, 0.32), (0.75, 0.25), (0.5, 0.25))
#: The radius and the tolerance of the constraint. A rigid map keeps even long distances.
BENT_RULE, RIGID_RULE = (0.5, 0.07), (5.0, 0.04)
#: How many groupings of a run give several poses, and how many give one. Weight is a poor guide in clutter.
FEW, MANY = (3, 40), (12, 80)


def filtered_poses(method: ParticleFilter, own_L: Floats | None, problem: Problem, patient: bool) -> Warps:
    """The poses of the groupings that the filter finds between samples of the two clouds.

    `own_L` is the caller's local matrix, source by target. Without one, each scale has its own. Clutter spoils shape
    contexts, so a `patient` run sees only the densest points of the field.
    """
    settings = problem.settings
    pattern, field = problem.samples(min(settings.samples))
    places = problem.densest[: len(pattern)] if patient else np.arange(len(field))
    field = problem.field.points[places]
    extent, tolerance = RIGID_RULE if settings.model == "rigid" else BENT_RULE
    heaviest, most = MANY if patient else FEW
    poses = []
    for number, (guess, radius) in enumerate(RUNS):
        scale = float(np.clip(guess * (spread(field) if patient else 1), *problem.scales))
        if own_L is None:
            reach = radius * diameter(pattern)
            ours, theirs = contexts(pattern, pattern, reach)[0], contexts(field, field, scale * reach)[0]
            L = compare([CloudContext(reflection=settings.reflection)], [ours], [theirs])[0]
        else:
            rows, columns = problem.pattern.rows[: len(pattern)], problem.field.rows[places]
            L = (own_L.T if problem.backwards else own_L)[np.ix_(rows, columns)]
        constraint = Neighbourhood(pattern, field, radius=extent, tolerance=tolerance, scale=scale)
        complete: dict[float, Ints] = {}
        for state in method.steps(L, constraint, settings.seed + number + patient * len(RUNS)):
            scores = state.particles.scores
            complete |= {scores[p]: state.particles[p] for p in np.flatnonzero(state.particles.complete).tolist()}
        groupings = [complete[score] for score in sorted(complete, reverse=True)[:most]]
        groupings = [np.column_stack([pairs[:, 0], places[pairs[:, 1]]]) for pairs in groupings]
        poses += [grouping_poses(problem, groupings[:heaviest], 4), grouping_poses(problem, groupings, 1)]
    return Warps.joined(poses + ([pinned_poses(problem)] if settings.pin else []))


def second_pass(fit: Fit, method: ParticleFilter) -> tuple[Ints, Floats]:
    """The filter's pairs among all the points, and their L, which now says who lies close under the warp."""
    problem = fit.problem
    L = np.zeros((len(problem.pattern), len(problem.field)))
    np.put_along_axis(L, fit.options, fit.likely, axis=1)
    quick = method.varied(recede=False, particles=min(method.particles, 10))
    pin, forbid = checked_pins(problem.pins, problem.forbidden, L.shape, one_to_one=True)
    pairs = run(quick, L, OneToOne(), problem.settings.seed, pin, forbid).pairs
    pairs = pairs[(L[*pairs.T] > 0) | np.isin(pairs[:, 0], problem.pins[:, 0])]
    return problem.rows(pairs), L[np.ix_(problem.pattern.places, problem.field.places)]
