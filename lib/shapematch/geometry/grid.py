"""A hashed grid over the first two coordinates, which lists the points near a spot without any search."""

from typing import NamedTuple

import numpy as np

from shapematch._numeric import Floats, Ints, kernel


class Grid(NamedTuple):
    """Cell c lists `members[starts[c] : starts[c + 1]]`: all points within half a side of it, and more."""

    side: float
    mask: int  # the grid wraps round after mask + 1 cells, so that far outliers cost nothing
    starts: Ints
    members: Ints


def build_grid(points: Floats, side: float) -> Grid:
    across = 1 << ((4 * len(points)).bit_length() // 2)
    grid = Grid(side, across - 1, np.zeros(across**2 + 1, np.int32), np.empty(4 * len(points), np.int32))
    _fill(points, grid)
    return grid


@kernel
def cell_of(side: float, mask: int, x: float, y: float) -> int:
    column, row = (
        int(np.floor(min(max(x / side, -1e18), 1e18))),
        int(np.floor(min(max(y / side, -1e18), 1e18))),
    )
    return (row & mask) * (mask + 1) + (column & mask)


@kernel
def _fill(points: Floats, grid: Grid) -> None:
    """A counting sort of each point into the four cells nearest to it."""
    side, mask, starts, members = grid
    for placing in range(2):
        for j in range(len(points)):
            for corner in range(4):
                x, y = points[j, 0] + side * (corner % 2 - 0.5), points[j, 1] + side * (corner // 2 - 0.5)
                cell = cell_of(side, mask, x, y)
                starts[cell] += 1 - 2 * placing
                if placing:
                    members[starts[cell]] = j
        for cell in range(1, 1 if placing else len(starts)):
            starts[cell] += starts[cell - 1]
