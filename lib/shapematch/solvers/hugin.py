"""The tree paper's model (section 4.1) and HUGIN's max-product message passing over it (section 4.2).

Potentials are kept as logarithms, so products are sums and nothing underflows.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Floats, Ints
from shapematch.geometry.coordinates import as_coordinates
from shapematch.solvers.ktree import Clique, KTree, distance_matrix

MAX_CELLS = 60_000_000


def paper_sigma(source_lengths: Floats, target_lengths: Floats) -> float:
    """Section 5: the sigma at which the least similarity of any two edges is 1e-12."""
    widest = max(source_lengths.max() - target_lengths.min(), target_lengths.max() - source_lengths.min())
    return float(widest / np.sqrt(2 * np.log(1e12))) or 1.0


def log_similarity(length: Floats | float, other: Floats, sigma: float) -> Floats:
    """The logarithm of eq. 2."""
    if not 0 < sigma < np.inf:
        raise ValueError(f"sigma must be a positive length, not {sigma!r}.")
    return -0.5 * ((length - other) / sigma) ** 2


def log_potential(length: float, target_lengths: Floats, sigma: float) -> Floats:
    """The logarithm of eq. 1, for an edge of this length: entry (k, l) rates laying it on target points k, l.

    >>> np.exp(log_potential(1.0, np.array([[0.0, 1], [1, 0]]), sigma=0.2)).round(3).tolist()
    [[0.0, 0.5], [0.5, 0.0]]
    """
    logs = log_similarity(length, target_lengths, sigma)
    logs = logs - logs.max()
    return np.asarray(logs - np.log(np.exp(logs).sum()))


def junction_links(tree: KTree) -> list[tuple[int, int]]:
    """The junction tree of a k-tree, as (clique, parent) indices into `tree.cliques`. Clique 0 is the root.

    A clique hangs on the one that added the newest vertex of its base, and their separator is that base.
    """
    added = {vertex: step for step, (vertex, _) in enumerate(tree.steps)}
    return [(step, max(added.get(v, 0) for v in base)) for step, (_, base) in enumerate(tree.steps) if step]


@dataclass(frozen=True, eq=False)
class Message:
    """The updated separator potential that one clique passed to another, with an axis for each vertex."""

    sender: Clique
    receiver: Clique
    separator: Clique
    log_potential: Floats


class Hugin:
    """Exact inference on any k-tree over the source points, in tables of S ** (k + 1) entries.

    `potentials[c]` has one axis for each vertex of `cliques[c]`, and changes as messages arrive.

    >>> target = np.array([(0.0, 0), (5, 1), (2, 4), (7, 7), (9, 2), (1, 8)])
    >>> hugin = Hugin(target[:0:-1], target, KTree.random(5))
    >>> [message.separator for message in hugin.steps()]
    [(1, 2, 3), (1, 2, 3)]
    >>> hugin.decode().tolist()
    [5, 4, 3, 2, 1]
    """

    def __init__(self, source: ArrayLike, target: ArrayLike, tree: KTree, sigma: float | None = None) -> None:
        points, self.cliques, self.links = as_coordinates(target), tree.cliques, junction_links(tree)
        cells = len(self.cliques) * len(points) ** len(self.cliques[0])
        if cells > MAX_CELLS:
            raise ValueError(
                f"HUGIN would need {cells:,} table entries, and its limit is {MAX_CELLS:,}. Use fewer "
                "points, or JunctionTree without a tree of your own, which needs no tables."
            )
        lengths, target_lengths = tree.lengths(source), distance_matrix(points)
        self.sigma = paper_sigma(lengths, target_lengths) if sigma is None else sigma
        self.potentials = [np.zeros((len(points),) * len(clique)) for clique in self.cliques]
        # Each edge enters one clique only: the first that holds it.
        unused = dict(zip(map(frozenset, tree.edges.tolist()), lengths, strict=True))
        for index, clique in enumerate(self.cliques):
            for edge in combinations(clique, 2):
                if frozenset(edge) in unused:
                    table = log_potential(unused.pop(frozenset(edge)), target_lengths, self.sigma)
                    self.potentials[index] += _align(table, edge, clique)
        self._separators: dict[int, Floats] = {}
        self._schedule = [*reversed(self.links), *((parent, child) for child, parent in self.links)]

    def observe(self, vertices: Clique, log_evidence: Floats) -> None:
        """Before any message, multiply in evidence on vertices of one clique; -inf rules a state out."""
        index = self._holder(vertices)
        self.potentials[index] += _align(log_evidence, vertices, self.cliques[index])

    def steps(self) -> Iterator[Message]:
        """Pass the messages that are still due: towards the root, and then back out."""
        while self._schedule:
            sender, receiver = self._schedule.pop(0)
            child = max(sender, receiver)
            separator = self.cliques[child][:-1]
            updated = self._maximise(sender, separator)
            # Division is subtraction here, and 0 / 0 is 0.
            old = np.where(np.isfinite(updated), self._separators.get(child, 0.0), 0.0)
            self.potentials[receiver] += _align(updated - old, separator, self.cliques[receiver])
            self._separators[child] = updated
            yield Message(self.cliques[sender], self.cliques[receiver], separator, updated)

    def max_marginals(self) -> Floats:
        """Entry (i, k): the log probability of the best map with i at k, as far as i's clique knows yet."""
        count = len({vertex for clique in self.cliques for vertex in clique})
        return np.array([self._maximise(self._holder((i,)), (i,)) for i in range(count)])

    def decode(self) -> Ints:
        """The target row of each source point in a most probable map, after any messages still due.

        It backtracks from the root, because separate maxima of the max-marginals can disagree under ties.
        """
        for _ in self.steps():
            pass
        root = self.potentials[0]
        images = dict(zip(self.cliques[0], np.unravel_index(root.argmax(), root.shape), strict=True))
        for (*base, vertex), table in zip(self.cliques[1:], self.potentials[1:], strict=True):
            images[vertex] = table[tuple(images[v] for v in base)].argmax()
        return np.array([images[vertex] for vertex in sorted(images)])

    def _holder(self, vertices: Clique) -> int:
        for index, clique in enumerate(self.cliques):
            if set(vertices) <= set(clique):
                return index
        raise ValueError(f"No clique holds all of {vertices}.")

    def _maximise(self, index: int, kept: Clique) -> Floats:
        axes = [self.cliques[index].index(vertex) for vertex in kept]
        table = np.moveaxis(self.potentials[index], axes, range(len(kept)))
        return np.asarray(table.max(axis=tuple(range(len(kept), table.ndim))))


def _align(table: Floats, vertices: Clique, clique: Clique) -> Floats:
    """A view of a table over some of a clique's vertices, which broadcasts against the clique's potential."""
    padded = table.reshape(table.shape + (1,) * (len(clique) - len(vertices)))
    return np.moveaxis(padded, range(len(vertices)), [clique.index(vertex) for vertex in vertices])
