"""The verdict on two point sets, and its reason in words."""

import math

import numpy as np

from shapematch.geometry.coordinates import spread
from shapematch.geometry.points import Points
from shapematch.matching.settings import Settings

LOG_FOUND = math.log(1e-3)  # a match is found if chance gives one as good less often than this


def explain(
    log_alarms: float,
    pairs: int,
    source: Points,
    target: Points,
    settings: Settings,
    *,
    stopped: bool = False,
) -> str:
    """The verdict on `pairs` fitting pairs in words, with what to try if it is no."""
    offered = min(len(source), len(target))
    cut_short = " The search stopped at its budget, so optimality is not proved." if stopped else ""
    if log_alarms < LOG_FOUND:
        odds = f"1e{min(int(-log_alarms / math.log(10)), 300)}"
        reason = f"Chance would fit {pairs} of {offered} points this closely less than once in {odds} tries."
        if pairs < offered and not settings.partial:
            reason += " The others have no close partner: partial=True leaves such points unpaired."
        return reason + cut_short
    if offered <= source.points.shape[1] + (settings.model != "rigid") + (settings.model == "affine"):
        return (
            f"Too few points: {offered} fit about this well by chance under model={settings.model!r}. "
            "Add points, or use a stricter model."
        )
    wider = {"rigid": 'model="similarity" if the scales differ', "similarity": 'model="affine"'}
    ideas = {
        "passing sm.Contour(xy), since the rows look like ordered outlines": _ordered(source) and _ordered(target),
        "removing repeated points with np.unique(xy, axis=0)": _repeats(source) or _repeats(target),
        "method=None": settings.method is not None,
        "reflection=True": not settings.reflection,
        "partial=True if either side has points that the other lacks": not settings.partial,
        wider.get(settings.model, 'model="deformable"'): settings.model != "deformable",
        "noise=None": (settings.noise, settings.source_noise) != (None, None),
        "pinning a pair that you know": not settings.pin,
        "checking the pins": bool(settings.pin),
    }
    advice = ", or ".join(idea for idea, applies in ideas.items() if applies)
    return f"Points this dense often fit as well by chance.{cut_short} Try {advice}."


def _repeats(shape: Points) -> bool:
    """Whether enough points are repeated to spoil the estimate of their density."""
    return len(np.unique(shape.points, axis=0)) < 0.75 * len(shape)


def _ordered(shape: Points) -> bool:
    """Whether consecutive rows are neighbours, as along a traced outline."""
    steps = np.linalg.norm(np.diff(shape.points, axis=0), axis=1)
    return len(shape) >= 12 and bool(steps.mean() < 0.5 * spread(shape.points))
