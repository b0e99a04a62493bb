"""Label images, in which each object is a patch of one exact value."""

import numpy as np
import scipy

from shapematch._numeric import Floats
from shapematch.io.images.boundaries import MAX_OBJECTS, outer_boundaries, smoothed
from shapematch.io.images.segmentation import Pixels, border, plain_background
from shapematch.io.options import Options


def labelled_outlines(pixels: Pixels, options: Options) -> dict[str, Floats]:
    """The outline of each label, or nothing if this is another kind of picture.

    Labels are numbers on 0, or exact colours on black. Other even patches may be the parts of one object.
    """
    grey = pixels.shape[2] == 1
    if options.foreground or options.threshold or options.labels is False or pixels.shape[2] not in (1, 3):
        return {}
    if (pixels.dtype.kind == "f" and (pixels % 1).any()) or (not grey and plain_background(pixels) is None):
        return {}
    labels = pixels[..., 0] if grey else pixels @ np.array([1 << 16, 1 << 8, 1], np.int32)
    if len(values := _patch_values(labels)) < 3:
        return {}
    rim = border(labels)
    background = np.sort(rim)[len(rim) // 2]
    numbers = not grey or pixels.itemsize > 1 or values[-1] <= max(64, 4 * len(values))
    certain = numbers and (background == 0 or (grey and values[0] in (0, 1) and np.mean(rim == background) < 0.9))
    background = 0 if certain else background
    values, bands = values[values != background], np.array_split(labels, 16)  # Ctrl-C waits for each band
    index = np.vstack([(np.searchsorted(values, band).astype(np.int32) + 1) * (band != background) for band in bands])
    if not options.labels and not ((solid := _are_solid(index, len(values))) and certain):
        if solid:
            options.doubts[""] = "Even patches that touch are taken as one object. If each is one, pass labels=True."
        return {}
    if len(values) > MAX_OBJECTS:
        raise ValueError(f"A label image may hold at most {MAX_OBJECTS:,} objects. Crop it.")
    outlines: dict[str, Floats] = {}
    for number, (rows, columns) in enumerate(scipy.ndimage.find_objects(index), 1):
        pieces = outer_boundaries((index[rows, columns] == number) - np.float32(0.5))
        label, corner = str(int(values[number - 1]) if grey else number), np.array([columns.start, rows.start])
        outlines |= {f"{label}.{k}" if pieces[1:] else label: smoothed(xy) + corner for k, xy in enumerate(pieces, 1)}
    return outlines


def _patch_values(labels: Pixels) -> Pixels:
    """The distinct values, or none if they are the grain of a photograph or the bands of a gradient."""
    flat = labels.ravel()
    changes = [flat[step:] != flat[:-step] for step in (1, labels.shape[1])]
    if np.count_nonzero(changes[0]) > 0.4 * len(flat):
        return flat[:0]
    across, down = map(np.flatnonzero, changes)
    values = np.union1d(flat[across], flat[-1:])
    before, after = flat[np.append(across, down)], flat[np.append(across + 1, down + labels.shape[1])]
    gradual = len(values) > 8 and np.mean(np.maximum(before, after) - np.minimum(before, after) == 1) > 0.7
    return flat[:0] if gradual else values


def _are_solid(index: Pixels, count: int) -> bool:
    """Whether most patches have an inside, as the greys along a soft edge have not."""
    corner = index[:-1, :-1]
    solid = (corner == index[1:, :-1]) & (corner == index[:-1, 1:]) & (corner == index[1:, 1:])
    areas, cores = (np.histogram(part, count, (0.5, count + 0.5))[0] for part in (index, corner[solid]))
    return bool(np.mean(cores > 0.3 * areas) >= 0.6)
