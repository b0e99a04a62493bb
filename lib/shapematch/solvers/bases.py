"""Base cliques: choosing a well-spread one, and listing the places in the target where it might lie."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shapematch._numeric import ZERO, Floats, Ints, inline_kernel, kernel
from shapematch.geometry.kdtree import KDTree, near_spheres, squared_distance

FLAT = 1e-6  # a simplex whose height is below this share of its first edge counts as flat
BUDGET = 1_000_000_000
SLICE = 5_000_000  # the work of one kernel call, which cannot be interrupted
RIGID, SIMILARITY, AFFINE = range(3)


@dataclass
class Budget:
    """Work left, counted in points and boxes examined, so that every machine stops at the same place."""

    left: int

    @property
    def spent(self) -> bool:
        return self.left < 0


class _Search(NamedTuple):
    """The arguments of `base_images`, and its stack: a row of options and their errors for each corner."""

    corners: Floats
    bound: float
    model: int
    reach: Floats
    anchor: int
    state: Ints  # for each corner: the chosen point, the next option to try, and the number of options
    options: Ints
    errors: Floats


def spread_base(points: Floats, size: int, first: int = -1) -> Ints:
    """Up to `size` rows, each the farthest from the span of those before it; fewer if the points are flat.

    The first is the farthest from the centroid, unless given.

    >>> spread_base(np.array([(0.0, 0), (1, 1), (9, 0), (4, 5)]), 3).tolist()
    [2, 0, 3]
    """
    base = np.empty(size, np.int64)
    return base[: _spread(np.array(points, np.float64, order="C"), first, base)]


@kernel
def _spread(offsets: Floats, first: int, base: Ints) -> int:
    count, dimensions = offsets.shape
    longest = 0.0
    for step in range(len(base)):
        if step < 2:  # measure from the centroid, then from the first row
            for a in range(dimensions):
                origin = offsets[base[0], a] if step else offsets[:, a].sum() / count
                for i in range(count):
                    offsets[i, a] -= origin
        far, height = 0, -1.0
        for i in range(count):
            square = 0.0
            for a in range(dimensions):
                square += offsets[i, a] ** 2
            if square > height * (1 + 1e-9):
                far, height = i, square
        base[step] = first if step == 0 and first >= 0 else far
        if step:
            longest = max(longest, height)
            if height <= FLAT**2 * longest:
                return step
            for turn in range(1, count + 1):  # project the new edge out, from its own row last
                i, along = (far + turn) % count, 0.0
                for a in range(dimensions):
                    along += offsets[i, a] * offsets[far, a] / height
                for a in range(dimensions):
                    offsets[i, a] -= along * offsets[far, a]
    return len(base)


@inline_kernel
def determinant(matrix: Floats, work: Floats) -> float:
    """Of the top square of `matrix`."""
    size = matrix.shape[1]
    if size == 2:
        return float(matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0])
    for a in range(size):
        for b in range(size):
            work[a, b] = matrix[a, b]
    product = 1.0
    for p in range(size):
        for a in range(p + 1, size):
            if abs(work[a, p]) > abs(work[p, p]):
                for b in range(size):
                    work[a, b], work[p, b] = work[p, b], -work[a, b]
        product *= work[p, p]
        if product == 0:
            break
        for a in range(p + 1, size):
            for b in range(size - 1, p - 1, -1):
                work[a, b] -= work[a, p] / work[p, p] * work[p, b]
    return product


@kernel
def orientation(points: Floats, bases: Ints) -> Floats:
    """The handedness of each base: 1 or -1, and 0 if it is flat or too small to have one."""
    dimensions = points.shape[1]
    edges, work = np.empty((dimensions, dimensions)), np.empty((dimensions, dimensions))
    signs = np.zeros(len(bases))
    if bases.shape[1] <= dimensions:
        return signs
    for row in range(len(bases)):
        square = 0.0
        for a in range(dimensions):
            for b in range(dimensions):
                edges[a, b] = points[bases[row, a + 1], b] - points[bases[row, 0], b]
                square += edges[a, b] ** 2
        volume = determinant(edges, work)
        if abs(volume) > 1e-12 * square ** (dimensions / 2):
            signs[row] = 1 if volume > 0 else -1
    return signs


def base_images(
    tree: KDTree,
    corners: Floats,
    bound: float,
    budget: Budget,
    *,
    model: int = RIGID,
    reach: Floats | None = None,
    anchor: int = -1,
    batch: int = 4096,
) -> Iterator[tuple[Ints, Floats]]:
    """Yield batches of tuples of tree points that could be the images of `corners`, with their edge errors.

    Squared errors of edge lengths add up to at most `bound`. Where the model leaves an edge's length open,
    the edge is at most `reach` of its first point long. `anchor` fixes the image of the first corner.
    """
    size, count = len(corners), len(tree.points)
    options, errors = np.empty((size, count), np.int64), np.empty((size, count))
    reach = errors[0] if reach is None else reach
    search = _Search(corners, bound, model, reach, anchor, np.zeros((3, size), np.int64), options, errors)
    depth = -1
    while not budget.spent:
        images, costs = np.empty((batch, size), np.int64), np.empty(batch)
        depth, filled, work = _walk(tree, search, depth, images, costs)
        budget.left -= work
        if filled:
            yield images[:filled], costs[:filled]
        if depth < 0:
            return


@kernel
def _walk(tree: KDTree, search: _Search, depth: int, images: Ints, costs: Floats) -> tuple[int, int, int]:
    """Go on with a depth-first search, one corner a level, until the batch is full or the slice is used."""
    corners, bound, model, reach, anchor, state, options, errors = search
    chosen, untried, total = state[0], state[1], state[2]
    size, points = len(corners), tree.points
    if depth < 0:
        depth, total[0] = 0, len(points) if anchor < 0 else 1
        for j in range(total[0]):
            options[0, j], errors[0, j] = max(j, anchor), 0.0
    radii = np.empty(size)
    filled = work = 0
    while depth >= 0 and filled < len(images) and work < SLICE:
        place = untried[depth]
        if place == total[depth]:
            depth -= 1
            continue
        untried[depth] += 1
        chosen[depth], cost = options[depth, place], errors[depth, place]
        if depth == size - 1:
            for corner in range(size):
                images[filled, corner] = chosen[corner]
            costs[filled] = cost
            filled += 1
            continue
        depth += 1
        spheres, room = depth, bound - cost
        free = model == AFFINE or (model == SIMILARITY and depth == 1)
        if free:
            spheres, radii[0], room = 1, 0.0, reach[chosen[0]] ** 2
        else:
            stretch = 1.0
            if model == SIMILARITY:
                stretch = squared_distance(points, chosen[0], points, chosen[1])
                stretch /= squared_distance(corners, ZERO, corners, ZERO + 1)
            for corner in range(depth):
                radii[corner] = np.sqrt(stretch * squared_distance(corners, corner, corners, depth))
        count, examined = near_spheres(tree, chosen, radii, spheres, room, options[depth], errors[depth])
        for j in range(count):
            errors[depth, j] = 0.0 if free else errors[depth, j] + cost
        untried[depth], total[depth] = 0, count
        work += examined
    return depth, filled, work
