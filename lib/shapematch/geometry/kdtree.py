"""A k-d tree that kernels can query: for nearest points, and for points near several spheres at once."""

from typing import NamedTuple

import numpy as np

from shapematch._numeric import Floats, Ints, inline_kernel, kernel

LEAF_SIZE = 8
SLICE = 2_000_000  # the points and boxes that one kernel call examines, since it cannot be interrupted


class KDTree(NamedTuple):
    """Node 1 is the root and node n has children 2n and 2n + 1. Queries return indices into `points`."""

    points: Floats  # in leaf order
    rows: Ints  # the caller's row of each point
    nodes: Ints  # start, stop and splitting axis
    boxes: Floats  # lowest and highest corner


def build_tree(points: Floats) -> KDTree:
    count, dimensions = points.shape
    size = 2 << ((count - 1) // LEAF_SIZE).bit_length()
    nodes, boxes = np.empty((size, 3), np.int64), np.empty((size, 2, dimensions))
    tree = KDTree(np.array(points, np.float64, order="C"), np.arange(count), nodes, boxes)
    nodes[1, :2], node = (0, count), 1
    while node < size:
        node = _split(*tree, node)
    return tree


@kernel
def _split(points: Floats, rows: Ints, nodes: Ints, boxes: Floats, begin: int) -> int:
    """Split the nodes from `begin` on. Returns the first that is left."""
    work = 0
    for node in range(begin, len(nodes)):
        if work > SLICE:
            return node
        start, stop, axis = nodes[node, 0], nodes[node, 1], 0
        work += stop - start
        for a in range(points.shape[1]):
            low, high = np.inf, -np.inf
            for j in range(start, stop):
                low, high = min(low, points[j, a]), max(high, points[j, a])
            boxes[node, 0, a], boxes[node, 1, a] = low, high
            if high - low > boxes[node, 1, axis] - boxes[node, 0, axis]:
                axis = a
        nodes[node, 2] = axis
        if 2 * node >= len(nodes):
            continue
        middle = (start + stop) // 2
        nodes[2 * node, 0], nodes[2 * node, 1] = start, middle
        nodes[2 * node + 1, 0], nodes[2 * node + 1, 1] = middle, stop
        first, last = start, stop - 1
        while first < last:  # Hoare's selection, with a pivot that sorted input cannot mislead
            pivot = points[first + (7919 * (first + last)) % (last - first + 1), axis]
            i, j = first, last
            while i <= j:
                while points[i, axis] < pivot:
                    i += 1
                while points[j, axis] > pivot:
                    j -= 1
                if i <= j:
                    rows[i], rows[j] = rows[j], rows[i]
                    for a in range(points.shape[1]):
                        points[i, a], points[j, a] = points[j, a], points[i, a]
                    i, j = i + 1, j - 1
            first, last = i if j < middle else first, j if middle < i else last
    return len(nodes)


@inline_kernel
def squared_distance(points: Floats, i: int, others: Floats, j: int) -> float:
    total = (points[i, 0] - others[j, 0]) ** 2 + (points[i, 1] - others[j, 1]) ** 2
    for a in range(2, points.shape[1]):
        total += (points[i, a] - others[j, a]) ** 2
    return float(total)


def nearest(tree: KDTree, queries: Floats, count: int) -> tuple[Ints, Floats]:
    """The `count` points nearest to each query, and their squared distances. -1 and infinity if points run out."""
    found, squares, row = np.empty((len(queries), count), np.int64), np.empty((len(queries), count)), 0
    while row < len(queries):
        row = fill_nearest(tree, queries, row, np.inf, found, squares)
    return found, squares


@kernel
def fill_nearest(tree: KDTree, queries: Floats, begin: int, limit: float, found: Ints, squares: Floats) -> int:
    """`nearest` from row `begin` on, within the squared distance `limit`. Returns the first row that is left."""
    points, _, nodes, boxes = tree
    last, leaves, work = found.shape[1] - 1, len(nodes) // 2, 0
    for i in range(begin, len(queries)):
        if work > SLICE:
            return i
        for place in range(last + 1):
            found[i, place], squares[i, place] = -1, limit
        home = 1
        while home < leaves:
            axis = nodes[home, 2]
            home = 2 * home + (queries[i, axis] > boxes[2 * home, 1, axis])
        top = node = home
        while True:  # the query's own leaf, then the sibling of each of its ancestors
            gap, work = 0.0, work + 1
            for a in range(points.shape[1]):
                gap += max(boxes[node, 0, a] - queries[i, a], queries[i, a] - boxes[node, 1, a], 0.0) ** 2
            if gap < squares[i, last]:
                if node < leaves:
                    node *= 2
                    continue
                work += LEAF_SIZE
                for j in range(nodes[node, 0], nodes[node, 1]):
                    square = squared_distance(queries, i, points, j)
                    if square < squares[i, last]:
                        place = last
                        while place > 0 and squares[i, place - 1] > square:
                            found[i, place], squares[i, place] = found[i, place - 1], squares[i, place - 1]
                            place -= 1
                        found[i, place], squares[i, place] = j, square
            while node != top and node & 1:
                node //= 2
            if node != top:
                node += 1
            elif home == 1:
                break
            else:
                top = node = home ^ 1
                home //= 2
    return len(queries)


@kernel
def near_spheres(
    tree: KDTree, centres: Ints, radii: Floats, spheres: int, bound: float, found: Ints, errors: Floats
) -> tuple[int, int]:
    """List the points whose squared gaps to the first `spheres` spheres add up to at most `bound`.

    Returns their number, and the number of boxes and points examined.
    """
    points, _, nodes, boxes = tree
    count, work, node = 0, 0, 1
    while node:
        least = 0.0
        for s in range(spheres):
            near = far = 0.0
            for a in range(points.shape[1]):
                below = boxes[node, 0, a] - points[centres[s], a]
                above = points[centres[s], a] - boxes[node, 1, a]
                near += max(below, above, 0.0) ** 2
                far += min(below, above) ** 2
            least += max(np.sqrt(near) - radii[s], radii[s] - np.sqrt(far), 0.0) ** 2
            if least > bound:
                break
        work += 1
        if least <= bound:
            start, stop = nodes[node, 0], nodes[node, 1]
            if stop - start > 2 * LEAF_SIZE:  # smaller boxes cost more to test than they save
                node *= 2
                continue
            work += stop - start
            for j in range(start, stop):
                error = 0.0
                for s in range(spheres):
                    error += (np.sqrt(squared_distance(points, centres[s], points, j)) - radii[s]) ** 2
                    if error > bound:
                        break
                if error <= bound:
                    found[count], errors[count] = j, error
                    count += 1
        while node & 1:
            node //= 2
        node += node > 0
    return count, work
