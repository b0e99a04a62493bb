"""The tree paper's exact matcher. In logarithms, its most probable map has the least squared edge errors."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Floats, Ints, check_count, kernel
from shapematch.geometry.coordinates import MAX_POINTS, as_coordinates
from shapematch.geometry.kdtree import KDTree, build_tree, near_spheres, squared_distance
from shapematch.solvers.bases import BUDGET, Budget, base_images, orientation, spread_base
from shapematch.solvers.hugin import Hugin
from shapematch.solvers.ktree import KTree
from shapematch.solvers.restrictions import Pairs, Restrictions, checked_pins, is_forbidden, log_prior


@dataclass(frozen=True, eq=False)
class Labelling:
    """A map from every source point to a target point. Two may share one."""

    #: The target row of each source row.
    images: Ints
    #: The sum of squared errors in length over the edges that the solver considers.
    cost: float
    #: Whether no map costs less; None from a solver that cannot tell.
    proved: bool | None


@dataclass(frozen=True)
class JunctionTree:
    """The exact optimum of the tree paper's model, for points that differ by an isometry and noise.

    Args:
        base: the d + 1 source rows to which every other point is joined. None picks a well-spread base.
            Branch and bound over the base's images finds the optimum that HUGIN would, without its tables.
        tree: any other k-tree over the source rows, which is solved by HUGIN.
        budget: the points and boxes that branch and bound may examine before it gives up its proof.

    >>> target = np.array([(0.0, 0), (5, 1), (2, 4), (7, 7), (9, 2), (1, 8)])
    >>> solved = JunctionTree().solve(target[[4, 2, 1, 3], ::-1], target)
    >>> solved.images.tolist(), solved.cost, solved.proved
    ([4, 2, 1, 3], 0.0, True)
    """

    base: Sequence[int] | None = None
    tree: KTree | None = None
    budget: int = BUDGET

    def __post_init__(self) -> None:
        check_count("budget", self.budget, 1, 2**62)
        if self.tree is not None and (self.base is not None or not isinstance(self.tree, KTree)):
            raise ValueError("Give either base, as rows of the source, or tree, as a KTree.")
        if self.base is not None:
            rows = tuple(check_count("A row of base", row, 0, MAX_POINTS) for row in np.ravel(self.base))
            object.__setattr__(self, "base", rows)

    def solve(
        self,
        source: ArrayLike,
        target: ArrayLike,
        *,
        reflection: bool = True,
        pin: ArrayLike = (),
        forbid: ArrayLike = (),
    ) -> Labelling:
        """The best map. Without `reflection`, the best of those that keep the first clique's orientation."""
        pattern, points = as_coordinates(source), as_coordinates(target)
        if pattern.shape[1] != points.shape[1] or len(pattern) < 2 or len(points) < 1:
            raise ValueError("Give at least two source points and one target point, with the same columns.")
        pin, forbid = checked_pins(pin, forbid, (len(pattern), len(points)), one_to_one=True)
        if self.tree is not None:
            return _by_hugin(pattern, points, self.tree, reflection, pin, forbid)
        for i, banned in Counter(i for i, _ in forbid).items():
            if banned == len(points):
                raise ValueError(f"Every pair of point {i} is forbidden: allow it at least one partner.")
        index = build_tree(points)
        rules = Restrictions.of(len(pattern), index.rows, pin, forbid)
        return _branch_and_bound(pattern, index, self.base_for(pattern), rules, reflection, Budget(self.budget))

    def base_for(self, pattern: Floats) -> Ints:
        """The rows of the common base."""
        size = min(pattern.shape[1] + 1, len(pattern))
        if self.base is None:
            base = spread_base(pattern, size)
            if len(base) < size:  # a flat pattern has only flat bases
                base = np.append(base, np.setdiff1d(np.arange(len(pattern)), base))[:size]
            return base
        if not len(set(self.base)) == len(self.base) == size or max(self.base) >= len(pattern):
            raise ValueError(f"base must be {size} different rows from 0 to {len(pattern) - 1}, not {self.base}.")
        return np.array(self.base)


def _by_hugin(pattern: Floats, points: Floats, tree: KTree, reflection: bool, pin: Pairs, forbid: Pairs) -> Labelling:
    if tree.k != min(pattern.shape[1] + 1, len(pattern)):
        raise ValueError(f"Points in {pattern.shape[1]}D need a {pattern.shape[1] + 1}-tree, not a {tree.k}-tree.")
    hugin = Hugin(pattern, points, tree)
    for vertex, row in enumerate(log_prior(len(pattern), len(points), pin, forbid)):
        hugin.observe((vertex,), row)
    states = np.indices((len(points),) * tree.k).reshape(tree.k, -1).T.copy()
    mirrored = orientation(points, states) * orientation(pattern, np.array([tree.first])) < 0
    # Where mirrors are allowed, they still lose ties.
    hugin.observe(tree.first, np.where(mirrored, -1e-12 if reflection else -np.inf, 0).reshape((len(points),) * tree.k))
    images = hugin.decode()
    if hugin.potentials[0].max() == -np.inf:
        raise ValueError(_IMPOSSIBLE)
    return Labelling(images, float(np.sum((tree.lengths(pattern) - tree.lengths(points[images])) ** 2)), True)


_IMPOSSIBLE = "Only a mirror image fits the pinned and forbidden pairs: drop some, or allow reflection."


class _Search(NamedTuple):
    pattern: Floats
    tree: KDTree
    base: Ints
    rules: Restrictions
    reflection: bool
    step: float  # a cost that is small beside the spacing of the points
    best: Ints  # the cheapest map so far
    cost: Floats  # its cost, in an array so that a kernel can lower it


def _branch_and_bound(
    pattern: Floats, index: KDTree, base: Ints, rules: Restrictions, reflection: bool, budget: Budget
) -> Labelling:
    """List every image of the base whose own edges cost less than a bound, raising it until a map appears.

    Once the base is placed, each other point picks its best image independently of the rest.
    """
    (count, dimensions), size = pattern.shape, len(index.rows)
    if max(rules.pinned[base].tolist()) >= 0:
        base = base[np.argsort(rules.pinned[base] < 0, kind="stable")]
    corners, handedness = pattern[base], orientation(pattern, base[None])[0]
    width = max((index.boxes[1, 1] - index.boxes[1, 0]).tolist()) or 1.0
    step = (width / size ** (1 / dimensions) / 32) ** 2
    best, cost = np.empty(count, np.int64), np.full(1, np.inf)
    # Small problems skip the tight bounds, which would cost more to set up than they save.
    bound = step * min(max(5e5 / size**dimensions, 1 / 4), 200)
    anchor, batch = rules.pinned[base[0]], max(1, 2**14 // count)
    search, latest = _Search(pattern, index, base, rules, bool(reflection), step, best, cost), None

    def complete(images: Ints, edge_costs: Floats, limit: float) -> None:
        sides = orientation(index.points, images) * handedness
        budget.left -= _complete(search, images, edge_costs, sides, limit)

    while cost[0] == np.inf and not budget.spent:
        for latest in base_images(index, corners, bound, budget, anchor=anchor, batch=batch):
            complete(*latest, bound)
        if cost[0] == np.inf and bound > 1e3 * count * (width + np.ptp(corners, axis=0).max()) ** 2:
            raise ValueError(_IMPOSSIBLE)
        bound *= 3
    proved = not budget.spent
    if cost[0] == np.inf and latest:  # out of budget: settle for any whole map
        complete(latest[0][:8], latest[1][:8], np.inf)
    if cost[0] == np.inf:
        raise ValueError("The budget ran out before any map was found: raise it, or use the default method.")
    return Labelling(index.rows[best], _cost(pattern, index.points, base, best), proved)


@kernel
def _cost(pattern: Floats, points: Floats, base: Ints, images: Ints) -> float:
    total = 0.0
    for i in range(len(pattern)):
        for corner in base:
            if corner == i:  # the base's own edges count once
                break
            length = np.sqrt(squared_distance(points, images[i], points, images[corner]))
            total += (length - np.sqrt(squared_distance(pattern, i, pattern, corner))) ** 2
    return total


@kernel
def _complete(search: _Search, images: Ints, edge_costs: Floats, sides: Floats, bound: float) -> int:
    """Extend each image of the base to a whole map, and keep the cheapest within `bound`."""
    pattern, index, base, (pinned, forbidden), reflection, step, best, cost = search
    count, size = len(pattern), len(base)
    options, errors = np.empty(len(index.rows), np.int64), np.empty(len(index.rows))
    trial, radii, work = np.empty(count, np.int64), np.empty(size), 0
    for row in range(len(images)):
        limit = min(bound, cost[0])
        total, centres = edge_costs[row] if reflection or sides[row] >= 0 else np.nan, images[row]
        for corner in range(size):
            i, j = base[corner], centres[corner]
            if (pinned[i] >= 0 and pinned[i] != j) or is_forbidden(forbidden, count, i, j):
                total = np.nan
            trial[i] = j
        for i in range(count):
            if not total <= limit:
                break
            outside = True
            for corner in range(size):
                radii[corner] = np.sqrt(squared_distance(pattern, i, pattern, base[corner]))
                outside &= base[corner] != i
            # Under a loose limit, look close by first: the best image is seldom far from where it belongs.
            least, room = np.inf if outside else 0.0, 64 * step
            while least == np.inf and room < np.inf:
                room = min(16 * room, limit - total)
                listed, examined = near_spheres(index, centres, radii, size, room, options, errors)
                work += examined
                for place in range(listed):
                    j = options[place]
                    allowed = pinned[i] == j or (pinned[i] < 0 and not is_forbidden(forbidden, count, i, j))
                    if allowed and errors[place] < least:
                        least, trial[i] = errors[place], j
                if room == limit - total:
                    break
            total += least
        if sides[row] < 0:  # a mirror image loses ties
            total += 1e-10 * total + 1e-11 * step
        if total <= bound and total < cost[0]:
            cost[0] = total
            for i in range(count):
                best[i] = trial[i]
    return work
