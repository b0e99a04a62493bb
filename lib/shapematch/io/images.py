"""Outlines from pictures."""

from io import BytesIO

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from shapematch.geometry.contour import Contour
from shapematch.io.boundaries import outer_boundaries


def trace(image: ArrayLike, *, name: str | None = None) -> Contour:
    """The outline of the largest object in a picture, with x = column and y = row."""
    grey = np.asarray(image, dtype=np.float32)
    if grey.ndim == 3:
        grey = grey[..., 3] if grey.shape[2] == 4 and np.ptp(grey[..., 3]) else grey[..., :3].mean(axis=2)
    if grey.min() == grey.max():
        raise ValueError("The image is blank: it needs an object that differs from its background.")
    field = grey - (grey.min() + grey.max()) / 2
    if (np.concatenate([field[0], field[-1], field[:, 0], field[:, -1]]) > 0).mean() > 0.5:
        field = -field
    xy = outer_boundaries(field)[0]
    return Contour((np.roll(xy, 1, 0) + 2 * xy + np.roll(xy, -1, 0)) / 4, name=name, y_down=True)


def read_image(data: bytes, name: str) -> Contour:
    image = Image.open(BytesIO(data))
    return trace(np.asarray(image.convert("RGBA" if image.has_transparency_data else "L")), name=name)
