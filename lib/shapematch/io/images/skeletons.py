"""Points along the middle of a picture's strokes (section 8.8)."""

import numpy as np
import skimage
from numpy.typing import ArrayLike

from shapematch._numeric import check_count
from shapematch.geometry.coordinates import MAX_POINTS
from shapematch.geometry.points import Points
from shapematch.io.images.segmentation import object_field
from shapematch.io.images.tracing import channels


def skeleton_points(image: ArrayLike, count: int = 200, seed: int = 0, *, name: str | None = None) -> Points:
    """`count` random pixels of the skeleton, or all if there are fewer, with x = column and y = row.

    >>> bar = np.zeros((9, 40))
    >>> bar[3:6, 5:35] = 1
    >>> float(np.median(skeleton_points(bar, 10).points[:, 1]))
    4.0
    """
    check_count("count", count, 1, MAX_POINTS)
    pixels = np.argwhere(skimage.morphology.skeletonize(object_field(channels(np.asarray(image))) > 0))
    chosen = np.random.default_rng(seed).permutation(len(pixels))[:count]
    return Points(pixels[chosen, ::-1], name=name, y_down=True)
