"""The search for the best warp, which works harder for as long as no fit is beyond doubt."""

import numpy as np

from shapematch.matching.clouds.annealing import CLOSE, PATIENT, QUICK, Stage, anneal
from shapematch.matching.clouds.em import FIRST_NOISE, converge
from shapematch.matching.clouds.fit import Fit
from shapematch.matching.clouds.problem import Problem
from shapematch.matching.clouds.starts import dense_poses, seeded_poses, whole_poses
from shapematch.matching.clouds.warps import Warps

LOPSIDED = 2.5  # a cloud with this many times the points of the other is not warped onto it
PROMISING = 0.7  # the log evidence a point below which given starts get a second, patient try
TWIN = 0.02  # annealed warps whose scores are this close may be equally good


def search(problem: Problem) -> list[Fit]:
    """The fits that were found, best first."""
    seeded = seeded_poses(problem)
    fits = _refine(problem, Warps.joined([whole_poses(problem), seeded]), QUICK)
    if fits[0].conclusive:
        return fits
    fits = _patiently(problem, [whole_poses(problem, True), dense_poses(problem), seeded], fits)
    if fits[0].conclusive or len(problem.field) > LOPSIDED * len(problem.pattern):
        return fits
    # A warp that squeezes or folds has no smooth inverse, so it can be found in one direction only.
    back = problem.reversed
    fits = _ranked([*fits, converge(back, _inverse(fits[0], back))])
    if fits[0].conclusive:
        return fits
    return _patiently(back, [whole_poses(back), whole_poses(back, True), seeded_poses(back)], fits)


def search_from(problem: Problem, starts: Warps) -> list[Fit]:
    """The same from given starts alone. They are taken to lie close, unless a whole cloud then fits poorly."""
    fits = _refine(problem, starts, CLOSE)
    if problem.settings.partial or fits[0].evidence > PROMISING * problem.capacity:
        return fits
    return _ranked(fits + _refine(problem, starts, PATIENT))


def _patiently(problem: Problem, starts: list[Warps], fits: list[Fit]) -> list[Fit]:
    """These fits and those of a patient pass.

    Even with `partial`, one cloud may lie wholly in the other. So the pass supposes that, which allows a suppler
    warp at a price for each point left single, and its best is then finished as a partial fit too.
    """
    found = _refine(problem.whole, Warps.joined(starts), PATIENT)
    if problem.settings.partial and not found[0].conclusive:
        found.append(converge(problem, found[0].warp))
    return _ranked(fits + found)


def _refine(problem: Problem, starts: Warps, stages: tuple[Stage, ...]) -> list[Fit]:
    """Anneal these starts and finish the survivors by EM. A conclusive fit can lose only to its symmetric twin."""
    warps, scores = anneal(problem, starts, stages)
    fits: list[Fit] = []
    for h, score in enumerate(scores):
        if score > scores[0] - TWIN or not any(fit.conclusive for fit in fits):
            fits.append(converge(problem, warps.take(np.array([h]))))
    return _ranked(fits)


def _inverse(fit: Fit, back: Problem) -> Warps:
    """The warp through the same pairs the other way."""
    rows = fit.options[np.arange(len(fit.options)), fit.chances.argmax(axis=1)]
    (points, basis), goals, weights = back.at(rows), back.field.points[None], fit.chances.max(axis=1)[None]
    warp = fit.warp.posed(points, goals, weights, back.scales)
    return warp.bent(points, basis, goals, weights / FIRST_NOISE**2, 1.0)[0]


def _ranked(fits: list[Fit]) -> list[Fit]:
    """A near tie goes to the fit that is not mirrored."""
    return sorted(fits, key=lambda fit: fit.mirrored * fit.tie - fit.posterior)
