"""The nearest point of a path to each query, by branch and bound on a binary tree of boxes around runs of edges."""

import numpy as np

from shapematch._numeric import Floats, inline_kernel, kernel

RUN = 8  # edges in a leaf. Node k has the children 2k and 2k + 1, and a box is the least of x, y, -x and -y


def nearest_positions(path: Floats, knots: Floats, queries: Floats) -> Floats:
    """Interpolated between the `knots` of the path's vertices. Of equally near points, the first is taken."""
    sides, starts = np.hstack([path, -path]), np.arange(0, len(path) - 1, RUN)
    leaves = 1 << (len(starts) - 1).bit_length()
    boxes = np.full((2 * leaves, 4), np.inf)
    boxes[leaves : leaves + len(starts)] = np.minimum.reduceat(np.minimum(sides[:-1], sides[1:]), starts)
    while leaves := leaves // 2:
        boxes[leaves : 2 * leaves] = boxes[2 * leaves : 4 * leaves].reshape(-1, 2, 4).min(axis=1)
    blocks = np.split(queries, range(20_000, len(queries), 20_000))  # Ctrl-C is heard between them
    return np.concatenate([_search(sides, knots, boxes, block) for block in blocks])


@kernel
def _search(path: Floats, knots: Floats, boxes: Floats, queries: Floats) -> Floats:
    positions, stack, leaves = np.zeros(len(queries)), np.empty(64, np.int64), len(boxes) // 2
    for q in range(len(queries)):
        x, y, nearest, stack[0], waiting = queries[q, 0], queries[q, 1], 1e300, 1, 1
        while waiting:
            waiting -= 1
            node = stack[waiting]
            if _gap(boxes, node, x, y) > nearest:
                continue
            if node < leaves:
                nearer = 2 * node + int(_gap(boxes, 2 * node + 1, x, y) < _gap(boxes, 2 * node, x, y))
                stack[waiting], stack[waiting + 1] = nearer ^ 1, nearer
                waiting += 2
                continue
            for k in range((node - leaves) * RUN, min((node - leaves + 1) * RUN, len(path) - 1)):
                ex, ey = path[k + 1, 0] - path[k, 0], path[k + 1, 1] - path[k, 1]
                dx, dy = x - path[k, 0], y - path[k, 1]
                t = min(max((dx * ex + dy * ey) / (ex * ex + ey * ey), 0.0), 1.0)
                gap, position = (dx - t * ex) ** 2 + (dy - t * ey) ** 2, knots[k] + t * (knots[k + 1] - knots[k])
                if gap < nearest or (gap == nearest and position < positions[q]):
                    nearest, positions[q] = gap, position
    return positions


@inline_kernel
def _gap(boxes: Floats, node: int, x: float, y: float) -> float:
    """The squared distance to a box."""
    across, up = max(boxes[node, 0] - x, x + boxes[node, 2], 0.0), max(boxes[node, 1] - y, y + boxes[node, 3], 0.0)
    return float(across * across + up * up)
