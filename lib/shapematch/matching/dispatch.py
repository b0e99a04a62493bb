"""The entry point: validate once, put the two shapes in one frame and in order, and hand them to an engine.

Engines always get the leading shape as their source: the curve before the outline, and the smaller point set before
the larger. So `match(a, b)` and `match(b, a)` are one computation, down to its random draws.
"""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shapematch import matching
from shapematch._numeric import check_count
from shapematch.constraints.base import Rule, as_pairs
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import as_coordinates, spread
from shapematch.geometry.points import Points
from shapematch.geometry.transforms import MODELS, Model
from shapematch.matching.framing import match_as_seen
from shapematch.matching.result import Match
from shapematch.matching.settings import SAMPLES, Method, Settings
from shapematch.solvers.dynamic_programming import DynamicProgramming
from shapematch.solvers.grouping import sample_counts
from shapematch.solvers.hungarian import Hungarian
from shapematch.solvers.junction_tree import JunctionTree
from shapematch.solvers.particle_filter import ParticleFilter
from shapematch.solvers.relaxation import Relaxation
from shapematch.solvers.restrictions import checked_pins

Engine = Callable[..., Match]

ASTRAY = 0.15  # in radii: how far a landmark may lie from its shape

_ORDERED, _UNORDERED = (ParticleFilter, DynamicProgramming), (ParticleFilter, Hungarian)
_RIGID = (JunctionTree, Relaxation)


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
    landmarks: tuple[ArrayLike, ArrayLike] | None = None,
    noise: float | None = None,
) -> Match:
    """Find which points of `source` correspond to which points of `target`.

    The task follows from the shapes: two outlines, a curve in an outline, two curves end to end, or two
    point sets. A bare array means Points, and a Contour against Points is treated as Points.

    Args:
        method: a solver such as `ParticleFilter()`, or any object with `solve(L, constraint, seed, *, pin, forbid)`.
            None picks what measures best for the task.
        model: "rigid" (the default for Points), "similarity" (the default for Contours), "affine" or
            "deformable". For Contours it chooses only the transform that is fitted to the pairs.
        reflection: whether the target may be a mirror image, as seen: `y_down` is taken into account.
        partial: each side may hold things that the other lacks.
        seed: the same seed gives the same result.
        constraint: replaces the task's own constraint, and selects the particle filter.
        pin: pairs that the result must hold, as rows of `m.source.points` and `m.target.points`.
        forbid: pairs that it must not hold.
        landmarks: known partners, as coordinates on the source and coordinates on the target.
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
    if not contours:
        source, target = _as_points(source, "source"), _as_points(target, "target")
    marks = () if landmarks is None else _located(landmarks, source, target)
    if marks and not contours:
        pin, marks = [*as_pairs(pin, (len(source), len(target))).tolist(), *marks], ()
    wanted = getattr(method, "samples", None)
    samples = sample_counts(SAMPLES if wanted is None else wanted)
    pin, forbid = checked_pins(
        pin, forbid, samples if contours else (len(source), len(target)), one_to_one=not contours
    )
    settings = Settings(
        model=model or ("similarity" if contours else "rigid"),
        method=method,
        reflection=bool(reflection),
        partial=bool(partial),
        seed=check_count("seed", seed, 0, 2**64 - 1),
        constraint=constraint,
        pin=pin,
        forbid=forbid,
        landmarks=marks,
        noise=noise,
        samples=samples,
    )
    return match_as_seen(source, target, settings, _match_in_order)


def _match_in_order(source: Contour | Points, target: Contour | Points, settings: Settings) -> Match:
    engine = _engine(source, target, settings)
    if _precedence(target, settings) < _precedence(source, settings):
        return engine(target, source, settings.swapped()).swapped()
    return engine(source, target, settings)


def as_shape(shape: Contour | Points | ArrayLike) -> Contour | Points:
    """A bare array means Points, except in OpenCV's (N, 1, 2) layout, which holds an outline."""
    if isinstance(shape, Contour | Points):
        return shape
    if isinstance(shape, np.ndarray) and shape.shape[1:] == (1, 2):
        return Contour(shape, y_down=True)
    return Points(shape)


def _located(landmarks: Any, source: Contour | Points, target: Contour | Points) -> tuple[tuple[Any, Any], ...]:
    """Each two landmarks as positions on contours, or as rows of point sets."""
    sides = [as_coordinates(np.atleast_2d(xy)) for xy in landmarks] if isinstance(landmarks, tuple | list) else []
    if len(sides) != 2 or not sides[0].shape == sides[1].shape == (len(sides[0]), source.points.shape[1]):
        raise ValueError("landmarks must be (points on the source, points on the target), with as many of each.")
    places: list[Any] = []
    for side, shape, xy in zip(("source", "target"), (source, target), sides, strict=True):
        if isinstance(shape, Contour):
            places.append(shape.locate(xy))
            nearest = shape.at(places[-1])
        else:
            places.append(np.array([np.linalg.norm(shape.points - point, axis=1).argmin() for point in xy]))
            nearest = shape.points[places[-1]]
        if (far := np.linalg.norm(nearest - xy, axis=1) > ASTRAY * spread(shape.points)).any():
            raise ValueError(f"The landmark {xy[far][0].tolist()} is not on the {side}. Give it in the {side}'s units.")
    return tuple(zip(places[0].tolist(), places[1].tolist(), strict=True))


def _precedence(shape: Contour | Points, settings: Settings) -> tuple[object, ...]:
    """The shape with the lower key leads. Coordinates decide only between copies, where either order would do."""
    if isinstance(shape, Contour):
        return shape.closed, shape.length if settings.partial else -shape.windiness, shape.points.tobytes()
    method = settings.method
    names_source_rows = isinstance(method, JunctionTree) and (method.base is not None or method.tree is not None)
    return () if names_source_rows else (len(shape),)


def _engine(source: Contour | Points, target: Contour | Points, settings: Settings) -> Engine:
    method = settings.method
    if settings.constraint is not None:
        _check_method(method, "A constraint of your own", (ParticleFilter,))
    if isinstance(source, Contour) and isinstance(target, Contour):
        if settings.partial:
            _check_method(method, "A shared stretch", _ORDERED)
            return matching.match_stretch
        if source.closed != target.closed:
            _check_method(method, "A part in a whole", _ORDERED)
            return matching.match_part
        if source.closed:
            _check_method(method, "A pair of outlines", (*_ORDERED, Hungarian))
        else:
            _check_method(method, "A pair of open curves", _ORDERED)
        return matching.match_outlines
    dimensions = source.points.shape[1], target.points.shape[1]
    if dimensions[0] != dimensions[1]:
        raise ValueError("The source is {}D and the target {}D: give both the same columns.".format(*dimensions))
    exact = _RIGID if settings.model == "rigid" else ()
    _check_method(method, f"Points with model={settings.model!r}", (*exact, *_UNORDERED))
    by_pose = isinstance(method, _RIGID) or (method is None and settings.constraint is None)
    return matching.match_pattern if by_pose and settings.model != "deformable" else matching.match_clouds


def _check_method(method: object, task: str, suitable: tuple[type, ...]) -> None:
    """Each of our solvers suits some tasks. Any other object that solves L suits them all."""
    ours = isinstance(method, (*_ORDERED, *_UNORDERED, *_RIGID))
    solves = callable(getattr(method, "solve", None)) and not isinstance(method, type)
    if not (method is None or isinstance(method, suitable) or (solves and not ours)):
        choices = ", ".join(f"sm.{kind.__name__}()" for kind in suitable)
        raise ValueError(
            f"{task} cannot be matched with method={method!r}. Use {choices}, None, "
            "or an instance of your own class with a solve method."
        )


def _as_points(shape: Contour | Points, side: str) -> Points:
    if not np.count_nonzero(shape.points != shape.points[0]):
        raise ValueError(f"All points of the {side} coincide, so it has no shape: give two or more distinct points.")
    return shape if isinstance(shape, Points) else Points(shape.points, name=shape.name, y_down=shape.y_down)
