"""From an image file, or an array of pixels, to the outlines of its objects."""

from dataclasses import replace
from io import BytesIO

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageOps, UnidentifiedImageError

from shapematch._numeric import Bools, Floats
from shapematch.geometry.contour import Contour
from shapematch.io.images.boundaries import SPECK, enclosed_area, outer_boundaries, smoothed
from shapematch.io.images.labels import labelled_outlines
from shapematch.io.images.segmentation import BlankImageError, Pixels, object_field, plain_background
from shapematch.io.options import Foreground, Options, Shape

FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM")
MAX_PIXELS = 80_000_000
PHOTO_PIXELS = 4_000_000  # a larger photograph is averaged down, which also calms its grain
RIVAL = 0.5  # an object this large beside the largest leaves it open which one is meant

_TOO_LARGE = f"An image may have at most {MAX_PIXELS:,} pixels, over all its pages. Scale it down or crop it."


def trace(
    image: ArrayLike,
    *,
    name: str | None = None,
    foreground: Foreground | None = None,
    threshold: float | None = None,
) -> Contour:
    """The outline of the largest object in an array of pixels, with x = column and y = row.

    The array is a mask, or a grey, RGB or RGBA picture. `foreground` and `threshold` are as in `read`.

    >>> rows, columns = np.mgrid[:60, :80]
    >>> disc = trace(np.hypot(columns - 50, rows - 30) < 20)
    >>> disc.points.mean(axis=0).round(1).tolist(), round((disc.area / np.pi) ** 0.5)
    ([50.0, 30.0], 20)
    """
    outlines = _outlines(_channels(np.asarray(image)), Options(foreground=foreground, threshold=threshold))
    return Contour(max(outlines, key=enclosed_area), name=name, y_down=True)


def object_mask(image: ArrayLike, foreground: Foreground | None = None) -> Bools:
    """Which pixels of a mask or a picture belong to objects, whatever its polarity."""
    return object_field(_channels(np.asarray(image)), foreground, None) > 0


def read_outline(data: bytes, name: str) -> Contour:
    """The largest object of an image file."""
    return trace(_pixels(Image.open(BytesIO(data), formats=FORMATS)), name=name)


def thumbnail(data: bytes, side: int) -> tuple[Pixels, float]:
    """A small grey copy of an image file, and how many of the file's pixels lie across one of its own."""
    grey = _channels(_pixels(Image.open(BytesIO(data), formats=FORMATS))).mean(axis=2, dtype=np.float32)
    step = -(-max(grey.shape) // side)
    small = np.asarray(Image.fromarray(grey).reduce(step))
    return (255 * (small - small.min()) / (np.ptp(small) or 1)).astype(np.uint8), step


def read_image(data: bytes, name: str, options: Options) -> dict[str, Shape]:
    """The objects of an image file, page by page if it is a stack."""
    try:
        image = Image.open(BytesIO(data), formats=FORMATS)
    except UnidentifiedImageError:
        raise ValueError("This is not an image, or it is damaged. Save it again as PNG.") from None
    except Image.DecompressionBombError:
        raise ValueError(_TOO_LARGE) from None
    # The further pages of a camera's JPEG are previews.
    pages = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
    shapes: dict[str, Shape] = {}
    for page in range(pages):
        image.seek(page)
        if image.width * image.height * pages > MAX_PIXELS:
            raise ValueError(_TOO_LARGE)
        if pages == 1:
            return read_pixels(_pixels(image), name, options)
        try:
            found = read_pixels(_pixels(image), f"page {page + 1}", replace(options, every_object=False))
        except BlankImageError:
            options.left_out[f"page {page + 1}"] = "It is blank."
            continue
        for key, shape in found.items():
            shapes[key if len(found) == 1 else f"page {page + 1}/{key}"] = shape
    if not shapes:
        raise BlankImageError
    return shapes


def read_pixels(image: Pixels, name: str, options: Options) -> dict[str, Shape]:
    """The objects of a picture: by label if it has labels, and otherwise numbered from the top."""
    pixels = _channels(image)
    outlines = labelled_outlines(pixels, options) or numbered(_outlines(pixels, options), name, options)
    return {key: options.shape(xy, key, closed=True, y_down=True) for key, xy in outlines.items()}


def numbered(outlines: list[Floats], name: str, options: Options) -> dict[str, Floats]:
    """Several objects by number. One that stands alone, or outweighs the rest, takes the file's name."""
    areas = np.array([enclosed_area(xy) for xy in outlines])
    if len(outlines) == 1 or (not options.every_object and np.sum(areas >= RIVAL * areas.max()) == 1):
        return {name: outlines[areas.argmax()]}
    return {str(number): xy for number, xy in enumerate(outlines, 1)}


def _pixels(image: Image.Image) -> Pixels:
    """The picture as a viewer shows it."""
    if image.getexif():
        image = ImageOps.exif_transpose(image)
    if image.mode[0] in "IF":
        return np.asarray(image)
    if image.has_transparency_data:
        return np.asarray(image.convert("RGBA"))
    if image.mode in ("L", "RGB"):
        return np.asarray(image)
    grey = image.mode == "1"
    if image.mode == "P":
        used = np.reshape(image.getpalette() or [], (-1, 3))
        used = used[np.flatnonzero(image.histogram()[: len(used)])]
        grey = bool((used == used[:, :1]).all())
    return np.asarray(image.convert("L" if grey else "RGB"))


def _channels(image: Pixels) -> Pixels:
    """One channel or three: opacity if that is what draws the object, and otherwise grey or colour."""
    pixels = image[..., None] if image.ndim == 2 else image
    if pixels.ndim != 3 or not 1 <= pixels.shape[2] <= 4 or pixels.dtype.kind not in "buif" or not pixels.size:
        raise ValueError(
            f"An image needs numbers in shape (rows, columns) or (rows, columns, 3), not {image.dtype} in "
            f"shape {image.shape}. To load a file, use shapematch.read(path)."
        )
    if pixels.shape[0] * pixels.shape[1] > MAX_PIXELS:
        raise ValueError(_TOO_LARGE)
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


def _outlines(pixels: Pixels, options: Options, framed: bool = True) -> list[Floats]:
    """The outer boundary of every object that is more than a speck."""
    height, width = pixels.shape[:2]
    step = int(np.ceil(np.sqrt(height * width / PHOTO_PIXELS)))
    if step > 1 and plain_background(pixels) is None:
        depth = np.uint8 if pixels.dtype == np.uint8 else np.float32
        bands = [Image.fromarray(band.astype(depth)).reduce(step) for band in np.moveaxis(pixels, 2, 0)]
        return [
            step * xy + (step - 1) / 2 for xy in _outlines(np.dstack(list(map(np.asarray, bands))), options, framed)
        ]
    field = object_field(pixels, options.foreground, options.threshold)
    outlines = outer_boundaries(field)
    if not outlines:
        raise BlankImageError
    if framed and len(outlines) == 1 and (inner := _within_frame(outlines[0], pixels, options)):
        return inner
    return [smoothed(xy) for xy in outlines]


def _within_frame(outline: Floats, pixels: Pixels, options: Options) -> list[Floats]:
    """What lies inside the outline, if that is only a frame round the picture or the edge of a scan."""
    low, high = outline.min(axis=0), outline.max(axis=0)
    if enclosed_area(outline) < max(0.99 * np.prod(high - low), 0.85 * pixels[..., 0].size):
        return []
    margin = 2 + 0.02 * (high - low).min()
    (left, top), (right, bottom) = (low + margin).astype(int), (high - margin).astype(int)
    inner = pixels[top:bottom, left:right]
    try:
        found = _outlines(inner, options, framed=False) if min(right - left, bottom - top) > 8 else []
    except BlankImageError:
        return []
    large = max(map(enclosed_area, found), default=0) > SPECK * inner[..., 0].size
    return [xy + np.array([left, top]) for xy in found] if large else []
