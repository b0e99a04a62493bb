"""From an image file, or an array of pixels, to the outlines of its objects."""

from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from shapematch._numeric import Floats
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import signed_area
from shapematch.io.images.boundaries import numbered, outer_boundaries, smoothed
from shapematch.io.images.decoding import check_pixels, pages
from shapematch.io.images.labels import labelled_outlines
from shapematch.io.images.segmentation import BLANK, Pixels, object_field, plain_background, unsteady
from shapematch.io.options import Foreground, Options

PHOTO_PIXELS = 4_000_000  # a larger photograph is averaged down, which also calms its grain
RIM = 0.03  # of the picture's longer side: what lies wholly this near its border is a scanner's edge


def trace(
    image: ArrayLike, *, name: str | None = None, foreground: Foreground | None = None, threshold: float | None = None
) -> Contour:
    """The outline of the largest object in an array of pixels, with x = column and y = row.

    The array is a mask, or a grey, RGB or RGBA picture. `foreground` and `threshold` are as in `read`.

    >>> rows, columns = np.mgrid[:60, :80]
    >>> disc = trace(np.hypot(columns - 50, rows - 30) < 20)
    >>> disc.points.mean(axis=0).round(1).tolist(), round((disc.area / np.pi) ** 0.5)
    ([50.0, 30.0], 20)
    """
    outlines, _ = _outlines(channels(np.asarray(image)), Options(foreground=foreground, threshold=threshold))
    return Contour(max(outlines, key=signed_area), name=name, y_down=True)


def thumbnail(data: bytes, side: int) -> tuple[Pixels, float]:
    """A small grey copy of an image file, and how many of the file's pixels lie across one of its own."""
    grey = channels(next(pages(data))[0]).mean(axis=2, dtype=np.float32)
    step = -(-max(grey.shape) // side)
    small = np.asarray(Image.fromarray(grey).reduce(step))
    return (255 * (small - small.min()) / (np.ptp(small) or 1)).astype(np.uint8), step


def read_image(data: bytes, name: str, options: Options) -> None:
    """The objects of an image file, page by page if it is a stack."""
    for number, (image, palette) in enumerate(stack := list(pages(data)), 1):
        with options.specimen(page := f"page {number}" if stack[1:] else name):
            read_pixels(image, page, options, palette, f"{page}/" if stack[1:] else "")


def read_pixels(image: Pixels, name: str, options: Options, palette: Pixels | None = None, prefix: str = "") -> None:
    """The objects of a picture: by label if it has labels, and otherwise numbered from the top."""
    pixels, corner = channels(image), np.array(image.shape[1::-1]) - 1
    numbers = palette if palette is not None and not palette[0, 0] else image if image.dtype.kind == "f" else pixels
    found = {prefix + label: xy for label, xy in labelled_outlines(np.atleast_3d(numbers), options).items()}
    if not found:
        outlines, doubtful = _outlines(pixels, options)
        strips = [np.minimum(xy, corner - xy).min(axis=1).max() < RIM * corner.max() for xy in outlines]
        objects = [k for k, strip in enumerate(strips) if not strip or all(strips)]
        if len(objects) < len(outlines):
            options.left_out[f"{prefix}border"] = "It lies along the border, like a scanner's edge."
        for key, k in numbered({k: outlines[k] for k in objects}, name, options, prefix).items():
            found[key] = outlines[k]
            if doubtful[k]:
                options.doubt(key, "Its outline is in doubt: a small change of threshold= changes it greatly.")
    for key, xy in found.items():
        if np.minimum(xy, corner - xy).min() < 0:
            options.doubt(key, "It touches the border of the picture, and may be cut by it.")
        options.add(key, xy, closed=True, y_down=True)


def channels(image: Pixels) -> Pixels:
    """One channel or three: opacity if that is what draws the object, and otherwise grey or colour."""
    pixels = image[..., None] if image.ndim == 2 else image
    if pixels.ndim != 3 or not 1 <= pixels.shape[2] <= 4 or pixels.dtype.kind not in "buif" or not pixels.size:
        raise ValueError(f"An image needs rows and columns of numbers, not shape {image.shape}. For a file, use read.")
    check_pixels(pixels.shape[0] * pixels.shape[1])
    if pixels.dtype.kind == "f":
        if not np.isfinite(pixels).all():
            raise ValueError("The image holds NaN or infinity. Set such pixels to the background's value.")
        pixels = pixels / (np.abs(pixels).max() or 1)
    if pixels.shape[2] in (2, 4):
        pixels, alpha = pixels[..., :-1], pixels[..., -1:]
        clear = alpha < alpha.max() / 2
        if clear.mean() > 0.05 or (clear.any() and not np.ptp(pixels[~clear[..., 0]], axis=0).any()):
            return alpha
    if pixels.shape[2] == 3 and all(np.array_equal(pixels[..., 0], pixels[..., k]) for k in (1, 2)):
        return np.ascontiguousarray(pixels[..., :1])
    return pixels


def _outlines(pixels: Pixels, options: Options) -> tuple[list[Floats], list[bool]]:
    """The outer boundary of every object that is more than a speck, and whether each is in doubt."""
    step = int(np.ceil(np.sqrt(pixels[..., 0].size / PHOTO_PIXELS)))
    if step > 1 and plain_background(pixels) is None:
        depth = np.uint8 if pixels.dtype == np.uint8 else np.float32
        bands = [Image.fromarray(band.astype(depth)).reduce(step) for band in np.moveaxis(pixels, 2, 0)]
        outlines, doubtful = _outlines(np.dstack(list(map(np.asarray, bands))), options)
        return [step * xy + (step - 1) / 2 for xy in outlines], doubtful
    field = object_field(pixels, options.foreground, options.threshold)
    if not (outlines := outer_boundaries(field)):
        raise ValueError(BLANK)
    low, high = outlines[0].min(axis=0), outlines[0].max(axis=0)
    if signed_area(outlines[0]) > max(0.99 * np.prod(high - low), 0.85 * field.size) and (high - low).min() > 12:
        # This is only a frame round the picture, if there is something within it.
        margin = 2 + 0.02 * (high - low).min()
        (left, top), (right, bottom) = (low + margin).astype(int), (high - margin).astype(int)
        with suppress(ValueError):
            inner, doubtful = _outlines(pixels[top:bottom, left:right], options)
            if max(map(signed_area, inner)) > 0.02 * (right - left) * (bottom - top):
                return [xy + np.array([left, top]) for xy in inner], doubtful
    return [smoothed(xy) for xy in outlines], unsteady(field, outlines)
