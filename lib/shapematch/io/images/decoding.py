"""From an image file to pixels, page by page."""

from collections.abc import Iterator
from io import BytesIO

import numpy as np
import tifffile
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from shapematch.io.images.segmentation import Pixels

FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM")
MAX_PIXELS = 80_000_000
_TOO_LARGE = f"An image may have at most {MAX_PIXELS:,} pixels, over all its pages. Scale it down or crop it."


def check_pixels(count: int) -> None:
    if count > MAX_PIXELS:
        raise ValueError(_TOO_LARGE)


def pages(data: bytes) -> Iterator[tuple[Pixels, Pixels | None]]:
    """Each page as a viewer shows it, and the numbers behind its colours if it has a palette. Previews are no pages."""
    series = tifffile.TiffFile(BytesIO(data)).series if data[:2] in (b"II", b"MM") else []
    if series and all(_is_plain(each.keyframe) for each in series):
        check_pixels(sum(each.size // each.sizes.get("sample", 1) for each in series))
        for each in (each for each in series if not each.keyframe.is_reduced):
            planes, _, rows, columns, samples = each.keyframe.shaped
            stack = np.moveaxis(each.asarray().reshape(-1, planes, rows, columns, samples), 1, -1)
            for page in stack.reshape(len(stack), rows, columns, -1):
                is_picture = each.keyframe.photometric == 2 or any(each.keyframe.extrasamples)  # RGB, or with opacity
                yield from ((part, None) for part in ([page] if is_picture else np.moveaxis(page, 2, 0)))
        return
    try:
        file = Image.open(BytesIO(data), formats=FORMATS)
    except UnidentifiedImageError:
        raise ValueError("This is not an image, or it is damaged. Save it again as PNG.") from None
    except Image.DecompressionBombError:
        raise ValueError(_TOO_LARGE) from None
    for frame in [file] if file.format == "MPO" else ImageSequence.Iterator(file):
        check_pixels(frame.width * frame.height * (1 if file.format == "MPO" else getattr(file, "n_frames", 1)))
        if not frame.getexif().get(254, 0) & 1:  # TIFF's mark of a preview
            image = ImageOps.exif_transpose(frame) if frame.getexif() else frame
            yield _shown(image), np.asarray(image, np.uint16) if image.mode == "P" and file.format != "GIF" else None


def _is_plain(page: tifffile.TiffPage) -> bool:
    """Grey or RGB, upright, and packed in a way that tifffile knows. Pillow has LZW, JPEG and the other colours."""
    known = page.compression in tifffile.TIFF.DECOMPRESSORS and page.predictor < 3 and page.bitspersample % 8 == 0
    return known and page.photometric in (1, 2) and page.tags.valueof("Orientation", 1) == 1


def _shown(image: Image.Image) -> Pixels:
    if image.mode[0] in "IF" or (image.mode in ("L", "RGB") and not image.has_transparency_data):
        return np.asarray(image)
    return np.asarray(image.convert("RGBA" if image.has_transparency_data else "L" if image.mode == "1" else "RGB"))
