"""Points along the middle of a picture's strokes (section 8.8)."""

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import check_count
from shapematch.geometry.coordinates import MAX_POINTS
from shapematch.geometry.points import Points
from shapematch.io.images.tracing import object_mask


def skeleton_points(image: ArrayLike, count: int = 200, seed: int = 0, *, name: str | None = None) -> Points:
    """`count` random pixels of the skeleton, or all if there are fewer, with x = column and y = row.

    >>> bar = np.zeros((9, 40))
    >>> bar[3:6, 5:35] = 1
    >>> float(np.median(skeleton_points(bar, 10).points[:, 1]))
    4.0
    """
    from skimage.morphology import skeletonize

    check_count("count", count, 1, MAX_POINTS)
    pixels = np.argwhere(skeletonize(object_mask(image)))
    chosen = np.random.default_rng(seed).permutation(len(pixels))[:count]
    return Points(pixels[chosen, ::-1], name=name, y_down=True)
