"""Marching squares: the boundaries of the regions where an array is positive."""

import numpy as np

from shapematch._numeric import Bools, Floats, Ints, kernel


def outer_boundaries(field: Floats, share: float = 1.0) -> list[Floats]:
    """The outer boundary of each region that encloses at least `share` of the largest area, top to bottom.

    Pixels that meet at a corner are connected. Vertices are (column, row), placed where the field crosses
    zero between two pixels, or half a pixel outside the array where a region meets its border.
    """
    padded = np.full((field.shape[0] + 2, field.shape[1] + 2), -np.inf, np.float32)
    padded[1:-1, 1:-1] = field
    inside = padded.ravel() > 0
    starts = np.flatnonzero(inside[1:] > inside[:-1]) + 1
    visited = np.zeros(len(inside), np.bool_)
    areas, counts = np.zeros(len(starts)), np.zeros(len(starts), np.int64)
    _survey(padded.ravel(), padded.shape[1], starts, visited, areas, counts)
    boundaries = []
    for k in np.flatnonzero((areas > 0) & (areas >= share * areas.max(initial=0))):
        boundaries.append(np.empty((counts[k], 2)))
        _follow(padded.ravel(), padded.shape[1], starts[k], visited, boundaries[-1])
    return boundaries


@kernel
def _survey(field: Floats, width: int, starts: Ints, visited: Bools, areas: Floats, counts: Ints) -> None:
    """Walk each boundary once, noting its area (negative round a hole) and its number of vertices."""
    nowhere = np.empty((0, 2))
    for k in range(len(starts)):
        if not visited[starts[k]]:
            areas[k], counts[k] = _follow(field, width, starts[k], visited, nowhere)


@kernel
def _follow(field: Floats, width: int, start: int, visited: Bools, vertices: Floats) -> tuple[float, int]:
    """Walk from the left side of pixel `start` back to it, filling `vertices` if there is room."""
    x, y = start % width, start // width
    dx, dy = -1, 0  # from the pixel inside to its neighbour outside
    area, count = 0.0, 0
    while count == 0 or dx != -1 or y * width + x != start:
        here, out, along = y * width + x, dy * width + dx, dx * width - dy
        if dx == -1:
            visited[here] = True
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
