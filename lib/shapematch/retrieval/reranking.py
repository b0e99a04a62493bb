"""Re-ranking: two shapes are near when short steps through the collection lead from one to the other.

This is diffusion on a nearest-neighbour graph (Coifman and Lafon 2006) with local scaling (Zelnik-Manor and Perona
2004): a power of the normalised affinity matrix, with nothing to optimise. The warmth that one shape gives another is
high throughout a class, even between its far ends, and low across the gap to the next class.
"""

import numpy as np

from shapematch._numeric import Floats
from shapematch.matching import fitted
from shapematch.retrieval.work import blocks, run_all

MOST_NEIGHBOURS = 20
COLD = 1e-6
TIE_BREAK = 0.02  # the share of the plain distance, which orders shapes that are equally warm


def warmths(distances: Floats) -> Floats:
    """From 0 to 1 for every pair: the diffusion kernel of the neighbourhood graph, with a diagonal of 1."""
    from scipy.sparse import csr_array

    count = len(distances)
    # Larger collections tend to have larger classes.
    around = min(round(np.sqrt(count) / 2) + 1, MOST_NEIGHBOURS, count)
    linked = min(max(int(fitted.LINKED_SHARE * around), 2) + 1, count)  # itself, and at least a chain's two
    cuts = blocks(count, 64)
    # Each shape measures distance in its own unit, so that tight and loose classes are linked alike.
    units = np.concatenate([np.partition(distances[cut], around - 1)[:, :around].sum(axis=1) for cut in cuts])
    units = np.sqrt(units / max(around - 1, 1) + 1e-9)
    nearest = np.vstack([(distances[cut] / units).argsort(kind="stable")[:, :linked] for cut in cuts])
    lengths = np.take_along_axis(distances, nearest, axis=1) / (units[:, None] * units[nearest])
    weights = np.exp(-fitted.LINK_DECAY * lengths**2) + 1e-12
    links = csr_array((weights.ravel(), nearest.ravel(), linked * np.arange(count + 1)), (count, count))
    links = links.minimum(links.T) + fitted.ONE_SIDED * links.maximum(links.T)
    degrees = np.sqrt(links.sum(axis=1))
    links = (links / degrees / degrees[:, None]).tocsr()

    steps = fitted.DIFFUSION_STEPS
    heat, seconds = np.empty((count, count)), 5e-10 * steps * links.nnz * count
    spreading = run_all(_spread, [(links, cut, steps) for cut in cuts], seconds, "Re-ranking", compiled=True)
    for cut, columns in zip(cuts, spreading, strict=True):
        heat[cut] = columns.T
    own = np.sqrt(heat.diagonal())
    heat /= own
    heat /= own[:, None]
    return heat


def reranked(distances: Floats, warmth: Floats) -> Floats:
    """The matrix of re-ranked distances, exactly symmetric."""
    typical, result = float(distances.mean()), np.empty_like(distances)
    for cut in blocks(len(distances), 64):
        result[cut] = _as_distances((warmth[cut] + warmth[:, cut].T) / 2, distances[cut], typical)
    np.fill_diagonal(result, 0)
    return result


def reranked_query(distances: Floats, warmth: Floats) -> Floats:
    """Re-rank from a query, whole or part, which spreads the warmth of its few best hits."""
    best = distances.argsort(kind="stable")[:10]
    weights = ((distances[best[0]] + 1e-9) / (distances[best] + 1e-9)) ** fitted.HIT_DECAY
    warm = weights @ warmth[best] / weights.sum()
    return _as_distances(warm, distances, float(np.median(distances[best])))


def _spread(links: Floats, sources: slice, steps: int) -> Floats:
    heat = np.eye(links.shape[0], sources.stop - sources.start, -sources.start)
    for _ in range(steps):
        heat = links @ heat
    return heat


def _as_distances(warmth: Floats, plain: Floats, typical: float) -> Floats:
    coldness = np.log(np.clip(warmth, COLD, 1)) / np.log(COLD)
    return np.asarray(np.abs(coldness) + TIE_BREAK * (1 - 1 / (1 + plain / (typical + 1e-9))))
