"""The local correspondence matrix L (section 3.3)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Floats, check_cells
from shapematch.features.base import Feature, squared_differences
from shapematch.features.cloud_context import CloudContext
from shapematch.features.curvature import Curvature
from shapematch.features.distance_signature import DistanceSignature
from shapematch.features.height import Height
from shapematch.features.inner_distance import InnerDistance
from shapematch.features.shape_context import ShapeContext
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import spread
from shapematch.geometry.points import Points

OneFeature: TypeAlias = str | Callable[[Any], ArrayLike]
Features: TypeAlias = OneFeature | Sequence[OneFeature]

NAMED: dict[str, Feature] = {
    "distance_signature": DistanceSignature(),
    "curvature": Curvature(),
    "shape_context": ShapeContext(),
    "inner_distance": InnerDistance(),
    "height": Height(),
}
PAPER_FEATURES = ("distance_signature", "curvature")
MAX_VERTICES = 5_000


def local_matrix(source: Contour | Points, target: Contour | Points, features: Features | None = None) -> Floats:
    """L[i, j]: the probability, judged by features alone, that source vertex i corresponds to target vertex j.

    L sums to 1, and swapping the shapes transposes it. The shapes are used as they are, so resample them first.

    `features` is one feature or several, by default the paper's two, or `CloudContext` for Points.
    Each is a name ("distance_signature",
    "curvature", "shape_context", "inner_distance", "height"), an object from `shapematch.features`, or your
    own function from a shape to one number, or one row of numbers, for each point.

    >>> kite = Contour([(0, 0), (3, 1), (4, 4), (0, 2)])
    >>> local_matrix(kite, kite).argmax(axis=1).tolist()
    [0, 1, 2, 3]
    """
    if features is None:
        features = CloudContext() if isinstance(source, Points) else PAPER_FEATURES
    chosen = as_features(features)
    return compare(chosen, describe(chosen, source), describe(chosen, target))[0]


def as_features(features: Features) -> tuple[Feature, ...]:
    """Whatever `features=` accepts, as Feature objects."""
    listed = list(features) if isinstance(features, list | tuple) else [features]
    if not listed:
        raise ValueError(f"Give at least one feature, such as {', '.join(map(repr, NAMED))}.")
    return tuple(_as_feature(feature) for feature in listed)


def describe(features: Sequence[Feature], shape: Contour | Points) -> list[Floats]:
    """The values of each feature on a shape."""
    if not isinstance(shape, Contour | Points):
        raise TypeError(f"Features describe shapes, not {type(shape).__name__}: wrap the array in sm.Contour.")
    if len(shape) > MAX_VERTICES:
        raise ValueError(f"Features take at most {MAX_VERTICES:,} points, not {len(shape):,}. Resample first.")
    if isinstance(shape, Points) and any(type(feature) in map(type, NAMED.values()) for feature in features):
        raise ValueError("These features follow an outline. Pass a Contour, or features made for Points.")
    return [feature(shape) for feature in features]  # type: ignore[arg-type]


def compare(features: Sequence[Feature], ours: Sequence[Floats], theirs: Sequence[Floats]) -> tuple[Floats, Floats]:
    """L, and the `likeness` from which it is normalised."""
    bells = list(_bells(features, ours, theirs))
    L = np.ones(bells[0][0].shape)
    for forward, backward in bells:
        L *= forward * (1 / forward.sum(axis=1, keepdims=True))
        L *= backward * (1 / backward.sum(axis=0))  # eqs. 5 and 6
        L += 1e-300  # features that agree on nothing must still leave a distribution
        L *= 1 / L.sum()
    return L, _geometric_mean(bells)


def likeness(features: Sequence[Feature], ours: Sequence[Floats], theirs: Sequence[Floats]) -> Floats:
    """How alike each two vertices are, from 0 to 1. Unlike L, it can be compared between pairs of shapes."""
    return _geometric_mean(list(_bells(features, ours, theirs)))


def _bells(
    features: Sequence[Feature], ours: Sequence[Floats], theirs: Sequence[Floats]
) -> Iterator[tuple[Floats, Floats]]:
    """Eq. 4 for each feature, as judged by the source and as judged by the target. Both have source rows."""
    check_cells(len(ours[0]), len(theirs[0]))
    for feature, a, b in zip(features, ours, theirs, strict=True):
        if a.shape[1:] != b.shape[1:]:
            raise ValueError(f"A feature gave shapes {a.shape} and {b.shape}: its rows must have one length.")
        forward = _bell(feature.misfit(a, b))
        yield forward, forward if feature.symmetric else _bell(feature.misfit(b, a)).T


def _bell(misfit: Floats) -> Floats:
    """The cap keeps every value, and the product of any two, from underflowing."""
    logs: Floats = np.minimum(misfit, 600.0)
    logs *= -0.5
    return np.exp(logs, out=logs)


def _geometric_mean(bells: list[tuple[Floats, Floats]]) -> Floats:
    each = [forward if forward is backward else np.sqrt(forward * backward) for forward, backward in bells]
    return each[0] if len(each) == 1 else np.exp(np.mean(np.log(each), axis=0))


def _as_feature(feature: object) -> Feature:
    if isinstance(feature, type) and issubclass(feature, Feature):
        feature = feature()  # type: ignore[call-arg]
    if isinstance(feature, Feature):
        return feature
    if isinstance(feature, str) and feature in NAMED:
        return NAMED[feature]
    if callable(feature):
        return _Function(function=feature)
    raise ValueError(f"{feature!r} is not a feature. Use a function or one of {', '.join(map(repr, NAMED))}.")


@dataclass(frozen=True, kw_only=True)
class _Function(Feature):
    """A user's function. Its units are unknown, so `sigma_l` is a share of the spread of its values."""

    function: Callable[[Any], ArrayLike]
    sigma_l: float = 0.5

    def __call__(self, shape: Contour | Points) -> Floats:
        values = np.asarray(self.function(shape), dtype=np.float64)
        if values.ndim not in (1, 2) or len(values) != len(shape) or values.size == 0:
            raise ValueError(
                f"A feature must return shape ({len(shape)},) or ({len(shape)}, d), one entry a point, "
                f"but yours returned shape {values.shape}."
            )
        if not np.isfinite(values).all():
            raise ValueError("A feature must return finite numbers, but yours returned NaN or infinity.")
        return values

    def misfit(self, ours: Floats, theirs: Floats) -> Floats:
        size = spread(np.concatenate([ours, theirs])) or 1.0
        return squared_differences(ours / size, theirs / size) / self.sigma_l**2
