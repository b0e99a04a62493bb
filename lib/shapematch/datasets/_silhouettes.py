"""Shapes that need no download: generated silhouettes with known correspondences, and one real image."""

import sys
import tomllib
from functools import cache
from importlib.resources import files
from random import Random

from shapematch._numeric import check_count
from shapematch.datasets._drawing import Drawing
from shapematch.geometry.contour import Contour

MAX_PER_CLASS = 5_000

_DRAWINGS = tomllib.loads(files("shapematch.datasets").joinpath("drawings.toml").read_text("utf-8"))

#: The kinds of shape that `shape` draws.
CLASSES: tuple[str, ...] = tuple(_DRAWINGS)


def shape(kind: str, variant: int = 0) -> Contour:
    """A silhouette of one of `CLASSES`, one unit across. Variant 0 is the neutral pose.

    Other variants differ in pose and proportions. Vertex k is the same point of the body in all of them.

    >>> shape("hand", 3)
    Contour('hand-3', 360 points, closed)
    """
    if kind not in CLASSES:
        raise ValueError(f"There is no built-in shape {kind!r}. Choose from {', '.join(CLASSES)}.")
    variant = check_count("variant", variant, 0, sys.maxsize)
    name = f"{kind}-{variant}"
    # Python promises the same stream from a seed in every version, which NumPy's generators do not.
    return Contour(_drawing(kind).outline(Random(name) if variant else None), name=name, y_down=False)


def shapes(per_class: int = 8) -> dict[str, Contour]:
    """The first `per_class` variants of every class, by name.

    >>> list(shapes(per_class=2))[:3]
    ['apple-0', 'apple-1', 'bat-0']
    """
    variants = range(check_count("per_class", per_class, 1, MAX_PER_CLASS))
    drawn = (shape(kind, variant) for kind in CLASSES for variant in variants)
    return {str(outline.name): outline for outline in drawn}


def horse() -> Contour:
    """The outline of scikit-image's horse (by Andreas Preuss, CC0), in pixels.

    >>> horse().name
    'horse'
    """
    from skimage import data

    from shapematch.io.images import trace

    return trace(data.horse(), name="horse")


@cache
def _drawing(kind: str) -> Drawing:
    return Drawing(_DRAWINGS[kind])
