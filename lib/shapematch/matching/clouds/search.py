"""The search for the best warp, which works harder for as long as a better fit is likely."""

from collections.abc import Callable

import numpy as np

from shapematch.matching.clouds.annealing import PATIENT, Stage, anneal
from shapematch.matching.clouds.em import FIRST_NOISE, converge
from shapematch.matching.clouds.fit import Fit
from shapematch.matching.clouds.problem import Problem
from shapematch.matching.clouds.slips import unslipped
from shapematch.matching.clouds.warps import Warps

LOPSIDED = 2.5  # a cloud with this many times the points of the other is not warped onto it
TWIN = 0.02  # annealed warps whose scores are this close may be equally good


def search(problem: Problem, starts: Callable[[Problem, bool], Warps], first: tuple[Stage, ...]) -> list[Fit]:
    """The fits that were found, best first.

    `starts` gives the poses to set out from: for the `first` pass, or for a patient one. Even with `partial`, one
    cloud may lie wholly in the other. Patient passes suppose that, which allows a suppler warp at a price for each
    point left single.
    """
    fits = _refine(problem, starts(problem, False), first)
    if fits[0].conclusive:
        return fits
    if fits[0].overlaid:  # unless a suppler warp gains, the clouds are as close as their noise or sampling allows
        best, fits = fits[0], _ranked(fits + _refine(problem.whole, fits[0].warp, PATIENT[1:]))
        if fits[0].posterior < best.posterior + best.tie:
            return fits
    fits = _ranked(fits + _patiently(problem, starts(problem, True)))
    if fits[0].conclusive or len(problem.field) > LOPSIDED * len(problem.pattern):
        return fits
    # A warp that squeezes or folds has no smooth inverse, so it can be found in one direction only.
    back = problem.reversed
    fits = _ranked([*fits, converge(back, _inverse(fits[0], back))])
    return fits if fits[0].conclusive else _ranked(fits + _patiently(back, starts(back, True)))


def _patiently(problem: Problem, starts: Warps) -> list[Fit]:
    """With `partial`, the best of these fits is finished as a partial one too."""
    fits = _refine(problem.whole, starts, PATIENT)
    return [*fits, converge(problem, fits[0].warp)] if problem.settings.partial and not fits[0].conclusive else fits


def _refine(problem: Problem, starts: Warps, stages: tuple[Stage, ...]) -> list[Fit]:
    """Anneal these starts and finish the survivors by EM. A good fit can lose only to its symmetric twin."""
    warps, scores = anneal(problem, starts, stages)
    fits: list[Fit] = []
    for h, score in enumerate(scores):
        if score > scores[0] - TWIN or not any(fit.conclusive or fit.overlaid for fit in fits):
            fits.append(unslipped(converge(problem, warps.take(np.array([h])))))
    return _ranked(fits)


def _inverse(fit: Fit, back: Problem) -> Warps:
    """The warp through the same pairs the other way."""
    rows = fit.options[np.arange(len(fit.options)), fit.chances.argmax(axis=1)]
    (points, basis), goals, weights = back.at(rows), back.field.points[None], fit.chances.max(axis=1)[None]
    warp = fit.warp.posed(points, goals, weights, back.scales)
    return warp.bent(points, basis, goals, weights / FIRST_NOISE**2, 1.0)


def _ranked(fits: list[Fit]) -> list[Fit]:
    """A near tie goes to the fit that is not mirrored."""
    return sorted(fits, key=lambda fit: fit.mirrored * fit.tie - fit.posterior)
