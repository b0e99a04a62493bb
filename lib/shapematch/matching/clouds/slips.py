"""Points in a row can each lock onto the next one's partner, which leaves a single point at either end of the row.

No small step of the warp undoes that. An augmenting path between the two single points does, all at once.
"""

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from shapematch._numeric import Ints
from shapematch.matching.clouds.em import converge
from shapematch.matching.clouds.fit import BLURRED, Fit

FEW = 0.15  # of the points: more singles than this are not the ends of rows
MOST_POINTS = 10_000  # the assignment takes quadratic time, and Ctrl-C waits for it


def unslipped(fit: Fit) -> Fit:
    """Fit again to pairs that leave no point single, for as long as that gains."""
    while _may_have_slipped(fit):
        again = converge(fit.problem, converge(fit.problem, fit.warp, _fullest_pairs(fit)).warp)
        gain = again.posterior - fit.posterior
        fit = again if gain > 0 else fit
        if gain < fit.tie:
            break
    return fit


def _may_have_slipped(fit: Fit) -> bool:
    problem = fit.problem
    singles, sharp = problem.capacity - fit.chances.sum(), fit.noise < BLURRED * problem.spacing
    return sharp and 0.5 < singles < FEW * problem.capacity and len(fit.moved) <= MOST_POINTS


def _fullest_pairs(fit: Fit) -> Ints:
    """The closest one-to-one pairs, if staying single costs more than moving every point on by one."""
    (n, k), field = fit.options.shape, fit.problem.field
    squares = ((field.points[fit.options] - fit.moved[:, None]) ** 2).sum(axis=2) / fit.problem.spacing**2
    # Whole numbers keep the solver from bidding in tiny steps, and a 0 would mean no edge.
    costs = 1 + np.rint(100 * np.column_stack([np.minimum(squares, 4 * n), np.full(n, 2 * n)]))
    columns = np.column_stack([fit.options, len(field) + np.arange(n)])  # each point has a column for staying single
    graph = csr_matrix((costs.ravel(), columns.ravel(), (k + 1) * np.arange(n + 1)), (n, len(field) + n))
    pairs = np.column_stack(min_weight_full_bipartite_matching(graph))
    return pairs[pairs[:, 1] < len(field)]
