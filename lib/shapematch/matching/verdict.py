"""The verdict on two point sets in words. It quotes no odds, since every null here is estimated from the input."""

import numpy as np

from shapematch.geometry.coordinates import spread
from shapematch.geometry.points import Points
from shapematch.matching.settings import Settings

UNFOUND = 0.85  # the most that a placement is trusted without being found


def explain(found: bool, rivalled: bool, pairs: int, source: Points, target: Points, settings: Settings) -> str:
    """With what to try if it is no. `pairs` fit closely, and `rivalled` says that other placements do too."""
    offered, dimensions = min(len(source), len(target)), source.points.shape[1]
    if found:
        reason = f"{pairs} of {offered} points fit more closely than unrelated sets of this kind would."
        if pairs < offered and not settings.partial and settings.model != "deformable":
            reason += " The others have no close partner: partial=True leaves such points unpaired."
        return reason
    if offered <= dimensions + (settings.model != "rigid") + (settings.model == "affine"):
        return (
            f"Too few points: {offered} fit about this well by chance under model={settings.model!r}. "
            "Add points, or use a stricter model."
        )
    wider = {"rigid": 'model="similarity" if the scales differ', "similarity": 'model="affine"'}
    sampled = offered >= 50 and settings.model != "deformable"
    ideas = {
        "passing sm.Contour(xy), since the rows look like ordered outlines": _traced(source) and _traced(target),
        'model="deformable" if the two are separate samples of one curve or surface': sampled,
        "removing repeated points with np.unique(xy, axis=0)": _repeats(source) or _repeats(target),
        "method=None": settings.method is not None,
        "reflection=True": not settings.reflection,
        "partial=True if either side has points that the other lacks": not settings.partial,
        wider.get(settings.model, ""): settings.model in wider,
        'model="deformable"': settings.model == "affine" and not sampled,
        "noise=None": (settings.noise, settings.source_noise) != (None, None),
        "checking the pins" if settings.pin else "pinning a pair that you know": True,
    }
    advice = ", or ".join(idea for idea, applies in ideas.items() if applies)
    cause = "Other placements fit about as well" if rivalled else "Unrelated sets of this kind often fit as well"
    return f"{cause}. Try {advice}."


def _repeats(shape: Points) -> bool:
    """Whether enough points are repeated to spoil the estimate of their density."""
    return len(np.unique(shape.points, axis=0)) < 0.75 * len(shape)


def _traced(shape: Points) -> bool:
    """Whether the rows follow a plane curve in many small steps, as landmarks do not."""
    steps = np.linalg.norm(np.diff(shape.points, axis=0), axis=1)
    return shape.points.shape[1] == 2 and len(shape) >= 30 and bool(steps.max() < 0.5 * spread(shape.points))
