"""Marching squares: the boundaries of the regions where an array is positive."""

import numpy as np

from shapematch._numeric import Floats, Ints, kernel
from shapematch.geometry.coordinates import MAX_POINTS, signed_area
from shapematch.io.options import Options

MAX_OBJECTS = 20_000
SPECK, SMALL = 0.01, 0.1  # of the largest object's area: too small to mention, and to be a shape
LEFT, RIGHT = 1, 2  # the sides of a pixel along which a boundary has passed


def outer_boundaries(field: Floats, share: float = SPECK) -> list[Floats]:
    """The boundary of each outermost region with at least `share` of the largest area, from the top down.

    Pixels that meet at a corner are connected. Vertices are (column, row), placed where the field crosses
    zero between two pixels, or half a pixel outside the array where a region meets its border.
    """
    padded = np.full((field.shape[0] + 2, field.shape[1] + 2), -np.inf, np.float32)
    padded[1:-1, 1:-1] = field
    flat, width = padded.ravel(), padded.shape[1]
    inside = flat > 0
    crossings = np.flatnonzero(inside[1:] != inside[:-1])
    starts = crossings[::2] + 1
    areas, counts = np.zeros(len(starts)), np.zeros(len(starts), np.int64)
    sides = np.zeros(len(flat), np.uint8)
    _survey(flat, width, starts, crossings[1::2], sides, areas, counts)
    kept = np.flatnonzero((areas > 0) & (areas >= share * areas.max(initial=0)))
    if len(kept) > MAX_OBJECTS or counts[kept].sum() > MAX_POINTS:
        raise ValueError("The image is too busy to trace: it needs clear objects on a plain background.")
    boundaries = [np.empty((count, 2)) for count in counts[kept]]
    for start, vertices in zip(starts[kept], boundaries, strict=True):
        _follow(flat, width, start, sides, vertices)
    return boundaries


def numbered(outlines: dict[int, Floats], name: str, options: Options, prefix: str = "") -> dict[str, int]:
    """Those that are large enough to be shapes, by number. One that stands alone takes the file's name."""
    areas = {k: abs(signed_area(xy)) for k, xy in outlines.items()}
    least = SMALL * max(areas.values())
    for x, y in (outlines[k].mean(axis=0) for k in areas if areas[k] < least):
        options.left_out[f"{prefix}object at ({x:.4g}, {y:.4g})"] = "It has under a tenth of the largest one's area."
    kept = [k for k in areas if areas[k] >= least]
    return {f"{prefix}{number}" if kept[1:] else name: k for number, k in enumerate(kept, 1)}


def smoothed(outline: Floats) -> Floats:
    """Without the steps of the pixel grid, which would make slanting edges longer than upright ones."""
    return np.asarray((np.roll(outline, 1, axis=0) + 2 * outline + np.roll(outline, -1, axis=0)) / 4)


@kernel
def _survey(field: Floats, width: int, starts: Ints, ends: Ints, sides: Ints, areas: Floats, counts: Ints) -> None:
    """Go through the runs of positive pixels, and measure each boundary that lies within no other."""
    nowhere = np.empty((0, 2))
    within = False
    for k in range(len(starts)):
        if not within and sides[starts[k]] & LEFT == 0:
            areas[k], counts[k] = _follow(field, width, starts[k], sides, nowhere)
        within = sides[ends[k]] & RIGHT == 0


@kernel
def _follow(field: Floats, width: int, start: int, sides: Ints, vertices: Floats) -> tuple[float, int]:
    """Walk from the left side of pixel `start` back to it, filling `vertices` if there is room."""
    x, y = start % width, start // width
    dx, dy = -1, 0  # from the pixel inside to its neighbour outside
    area, count = 0.0, 0
    while count == 0 or dx != -1 or y * width + x != start:
        here, out, along = y * width + x, dy * width + dx, dx * width - dy
        if dx != 0:
            sides[here] |= LEFT if dx < 0 else RIGHT
        if count < len(vertices):
            t = 0.5 if field[here + out] == -np.inf else field[here] / (field[here] - field[here + out])
            vertices[count, 0], vertices[count, 1] = x - 1 + t * dx, y - 1 + t * dy
        area += dx * (x + 0.5 * dx)
        count += 1
        if field[here + along + out] > 0:
            x, y, dx, dy = x - dy + dx, y + dx + dy, dy, -dx
        elif field[here + along] > 0:
            x, y = x - dy, y + dx
        else:
            dx, dy = -dy, dx
    return area, count
