"""The entry point: validate once, then hand the shapes to the task that suits them."""

from __future__ import annotations

from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from shapematch import matching
from shapematch._numeric import check_count
from shapematch.geometry.contour import Contour
from shapematch.geometry.points import Points
from shapematch.geometry.transforms import MODELS, Model
from shapematch.matching.result import Match
from shapematch.matching.settings import Method, Pairs, Settings

if TYPE_CHECKING:
    from shapematch.constraints.base import Rule

_ORDERED = ("ParticleFilter", "DynamicProgramming")
_UNORDERED = ("ParticleFilter", "Hungarian")


def match(
    source: Contour | Points | ArrayLike,
    target: Contour | Points | ArrayLike,
    method: Method | None = None,
    model: Model | None = None,
    reflection: bool = True,
    partial: bool = False,
    seed: int = 0,
    *,
    constraint: Rule | None = None,
    pin: ArrayLike = (),
    forbid: ArrayLike = (),
    noise: float | None = None,
) -> Match:
    """Find which points of `source` correspond to which points of `target`.

    The task follows from the shapes: two outlines, a curve in an outline, two curves end to end, or two
    point sets. A bare array means Points, and a Contour against Points is treated as Points.

    Args:
        method: a solver such as `ParticleFilter()`. None picks what measures best for the task.
        model: "rigid" (the default for Points), "similarity" (the default for Contours), "affine" or
            "deformable". For Contours it chooses only the transform that is fitted to the pairs.
        reflection: whether the target may be a mirror image.
        partial: each side may hold things that the other lacks.
        seed: the same seed gives the same result.
        constraint: replaces the task's own constraint, and selects the particle filter.
        pin: pairs that the result must hold, as rows of `m.source.points` and `m.target.points`.
        forbid: pairs that it must not hold.
        noise: for Points, the standard deviation of each target coordinate. None estimates it.

    >>> import shapematch as sm
    >>> kite = sm.Contour([(0, 0), (3, 1), (4, 4), (0, 2)])
    >>> m = sm.match(kite, sm.perturb.rotate(kite, 40))
    >>> round(m.distance, 3), round(m.transform.angle)
    (0.0, 40)
    """
    source, target = as_shape(source), as_shape(target)
    contours = isinstance(source, Contour) and isinstance(target, Contour)
    if model is not None and model not in MODELS:
        raise ValueError(f"model must be one of {', '.join(map(repr, MODELS))}, not {model!r}.")
    if noise is not None and (contours or not isinstance(noise, Real) or not 0 <= noise < np.inf):
        raise ValueError("noise applies to Points only, as a standard deviation of 0 or more in their units.")
    settings = Settings(
        model=model or ("similarity" if contours else "rigid"),
        method=method,
        reflection=bool(reflection),
        partial=bool(partial),
        seed=check_count("seed", seed, 0, 2**64 - 1),
        constraint=constraint,
        pin=_as_pairs("pin", pin),
        forbid=_as_pairs("forbid", forbid),
        noise=noise,
    )
    if both := set(settings.pin) & set(settings.forbid):
        raise ValueError(f"The pair {min(both)} is both pinned and forbidden: drop it from one list.")
    if constraint is not None:
        _check_method(method, "A constraint of your own", ("ParticleFilter",))
    if isinstance(source, Contour) and isinstance(target, Contour):
        return _match_contours(source, target, settings)
    return _match_points(_as_points(source), _as_points(target), settings)


def as_shape(shape: Contour | Points | ArrayLike) -> Contour | Points:
    """A bare array means Points, except in OpenCV's (N, 1, 2) layout, which holds an outline."""
    if isinstance(shape, Contour | Points):
        return shape
    if isinstance(shape, np.ndarray) and shape.shape[1:] == (1, 2):
        return Contour(shape, y_down=True)
    return Points(shape)


def _match_contours(source: Contour, target: Contour, settings: Settings) -> Match:
    if settings.partial:
        _check_method(settings.method, "A shared stretch", _ORDERED)
        return matching.match_stretch(source, target, settings)
    if source.closed != target.closed:
        _check_method(settings.method, "A part in a whole", _ORDERED)
        return matching.match_part(source, target, settings)
    if source.closed:
        _check_method(settings.method, "A pair of outlines", (*_ORDERED, "Hungarian"))
    else:
        _check_method(settings.method, "A pair of open curves", _ORDERED)
    return matching.match_outlines(source, target, settings)


def _match_points(source: Points, target: Points, settings: Settings) -> Match:
    dimensions = source.points.shape[1], target.points.shape[1]
    if dimensions[0] != dimensions[1]:
        raise ValueError("The source is {}D and the target {}D: give both the same columns.".format(*dimensions))
    exact = ("JunctionTree", "Relaxation") if settings.model == "rigid" else ()
    _check_method(settings.method, f"Points with model={settings.model!r}", (*exact, *_UNORDERED))
    by_features = type(settings.method).__name__ in _UNORDERED or settings.constraint is not None
    if settings.model == "deformable" or by_features:
        return matching.match_clouds(source, target, settings)
    return matching.match_pattern(source, target, settings)


def _check_method(method: Method | None, task: str, suitable: tuple[str, ...]) -> None:
    if method is not None and type(method).__name__ not in suitable:
        choices = ", ".join(f"sm.{name}()" for name in suitable)
        raise ValueError(f"{task} cannot be matched with method={method!r}. Use {choices} or None.")


def _as_points(shape: Contour | Points) -> Points:
    return shape if isinstance(shape, Points) else Points(shape.points, name=shape.name, y_down=shape.y_down)


def _as_pairs(name: str, given: ArrayLike) -> Pairs:
    pairs = np.asarray(list(given) if isinstance(given, set | frozenset) else given)
    if pairs.size == 0:
        return ()
    if pairs.ndim != 2 or pairs.shape[1] != 2 or pairs.dtype.kind not in "iu" or pairs.min() < 0:
        raise ValueError(f"{name} must list (source row, target row) pairs, such as {name}=[(3, 17)].")
    return tuple(dict.fromkeys((i, j) for i, j in pairs.tolist()))
