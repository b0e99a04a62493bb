"""k-trees, whose few edges hold all the distances of a point set (section 3.2 of the tree paper)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Floats, Ints, check_count
from shapematch.geometry.coordinates import as_coordinates
from shapematch.solvers.bases import spread_base

Clique = tuple[int, ...]


@dataclass(frozen=True)
class KTree:
    """Definition 2: a first k-clique, and steps that each join a new vertex to a base k-clique.

    Points in d dimensions need k = d + 1.

    >>> tree = KTree((0, 1, 2)).grow(3, (0, 1, 2)).grow(4, (1, 2, 3))
    >>> tree.k, len(tree.edges), tree.cliques
    (3, 9, [(0, 1, 2, 3), (1, 2, 3, 4)])
    """

    first: Clique
    steps: tuple[tuple[int, Clique], ...] = ()

    def __post_init__(self) -> None:
        if not self.first or len(set(self.first)) < self.k:
            raise ValueError(f"The first clique needs distinct vertices, not {self.first}.")
        vertices, bases = set(self.first), {frozenset(self.first)}
        for vertex, base in self.steps:
            if vertex in vertices:
                raise ValueError(f"Vertex {vertex} is in the tree already: each step adds a new one.")
            if len(base) != self.k or frozenset(base) not in bases:
                raise ValueError(f"{base} is no base for vertex {vertex}: pick {self.k} mutually joined vertices.")
            vertices.add(vertex)
            bases.update(map(frozenset, combinations((*base, vertex), self.k)))

    @classmethod
    def common_base(cls, count: int, base: Sequence[int]) -> "KTree":
        """Every other one of `count` vertices joined to the same base."""
        first = tuple(map(int, base))
        return cls(first, tuple((vertex, first) for vertex in range(count) if vertex not in first))

    @classmethod
    def random(cls, count: int, k: int = 3, seed: int | np.random.Generator = 0) -> "KTree":
        """Vertices 0 to count - 1 in turn, each joined to a base drawn from all that exist."""
        first = tuple(range(check_count("k", k, 1, count)))
        rng, bases, steps = np.random.default_rng(seed), [first], []
        for vertex in range(k, count):
            base = bases[rng.integers(len(bases))]
            steps.append((vertex, base))
            bases += [(*kept, vertex) for kept in combinations(base, k - 1)]
        return cls(first, tuple(steps))

    @classmethod
    def from_edges(cls, edges: Iterable[Sequence[int]], k: int = 3) -> "KTree":
        """Recognise a k-tree, by peeling off vertices of degree k. Any other graph raises a ValueError."""
        neighbours: dict[int, set[int]] = {}
        for i, j in edges:
            neighbours.setdefault(int(i), set()).add(int(j))
            neighbours.setdefault(int(j), set()).add(int(i))
        leaves, steps = sorted(v for v, around in neighbours.items() if len(around) == k), []
        while leaves and len(neighbours) > k:
            base = neighbours.pop(vertex := leaves.pop())
            steps.append((vertex, tuple(sorted(base))))
            for other in sorted(base - {vertex}):
                neighbours[other].discard(vertex)
                if len(neighbours[other]) == k:
                    leaves.append(other)
        if len(neighbours) != k or any(around != neighbours.keys() - {v} for v, around in neighbours.items()):
            raise ValueError(f"These edges are no {k}-tree: peeling vertices of degree {k} leaves no {k}-clique.")
        return cls(tuple(sorted(neighbours)), tuple(reversed(steps)))

    def grow(self, vertex: int, base: Sequence[int]) -> "KTree":
        """This tree with one more vertex, joined to each vertex of `base`."""
        return KTree(self.first, (*self.steps, (vertex, tuple(base))))

    @property
    def k(self) -> int:
        return len(self.first)

    @property
    def vertices(self) -> list[int]:
        """In the order in which they were added."""
        return [*self.first, *(vertex for vertex, _ in self.steps)]

    @property
    def edges(self) -> Ints:
        added = [(other, vertex) for vertex, base in self.steps for other in base]
        return np.array([*combinations(self.first, 2), *added], dtype=np.int64).reshape(-1, 2)

    @property
    def cliques(self) -> list[Clique]:
        """The maximal cliques: one a step, with the new vertex last."""
        return [(*base, vertex) for vertex, base in self.steps] or [self.first]

    def check_covers(self, count: int) -> None:
        """Raise unless the vertices are the rows of a set of `count` points."""
        if sorted(self.vertices) != list(range(count)):
            raise ValueError(f"The tree's vertices must be the rows 0 to {count - 1} of the points, each once.")

    def folded(self, points: ArrayLike, dropped: int) -> Floats:
        """A second embedding of the tree without the edge from its last vertex to `dropped`.

        That vertex is mirrored in the rest of its base, which keeps the length of every other edge.

        >>> KTree.common_base(4, (0, 1, 2)).folded([(0, 0), (4, 0), (1, 5), (2, 2)], 2)[3].round(9).tolist()
        [2.0, -2.0]
        """
        xy = as_coordinates(points)
        self.check_covers(len(xy))
        if not self.steps or dropped not in self.steps[-1][1]:
            raise ValueError(f"Vertex {dropped} is not in the base of the vertex that was added last.")
        vertex, base = self.steps[-1]
        hinge = xy[[other for other in base if other != dropped]]
        edges = (hinge[1:] - hinge[0]).T
        foot = hinge[0] + edges @ np.linalg.lstsq(edges, xy[vertex] - hinge[0])[0]
        xy[vertex] = 2 * foot - xy[vertex]
        return xy

    def lengths(self, points: ArrayLike) -> Floats:
        """The length of each of `edges` when the vertices lie at these points."""
        xy = as_coordinates(points)
        self.check_covers(len(xy))
        return np.asarray(np.linalg.norm(xy[self.edges[:, 0]] - xy[self.edges[:, 1]], axis=1))

    def flat_bases(self, points: ArrayLike) -> list[Clique]:
        """The base cliques that are not in general position. With none, the framework is globally rigid.

        >>> KTree.common_base(4, (0, 1, 2)).flat_bases([(0, 0), (1, 1), (2, 2), (0, 5)])
        [(0, 1, 2)]
        """
        xy = as_coordinates(points)
        self.check_covers(len(xy))
        bases = dict.fromkeys(base for _, base in self.steps)
        return [base for base in bases if len(spread_base(xy[list(base)], self.k)) < self.k]

    def embed(self, lengths: ArrayLike) -> Floats:
        """Proposition 1: the only points in k - 1 dimensions, up to isometry, with edges this long."""
        self.check_covers(len(self.vertices))
        given = np.asarray(lengths, dtype=np.float64)
        if given.shape != (len(self.edges),) or not np.isfinite(given).all():
            raise ValueError(f"Give one finite length for each of the tree's {len(self.edges)} edges.")
        k, inside = self.k, self.k * (self.k - 1) // 2
        squares = np.zeros((k, k))
        squares[np.triu_indices(k, 1)] = given[:inside] ** 2
        squares += squares.T
        # The law of cosines gives the inner products of the edges from the first vertex.
        values, vectors = np.linalg.eigh((squares[0, 1:] + squares[1:, :1] - squares[1:, 1:]) / 2)
        points = np.zeros((len(self.vertices), k - 1))
        points[list(self.first[1:])] = vectors * np.sqrt(np.maximum(values, 0))
        for (vertex, base), radii in zip(self.steps, given[inside:].reshape(-1, k), strict=True):
            centres = points[list(base)]
            if len(spread_base(centres, k)) < k:
                raise ValueError(f"The base {base} is flat, so vertex {vertex} could lie on either side of it.")
            # Subtracting the first sphere's equation from the others leaves a linear system.
            edges = centres[1:] - centres[0]
            sides = (np.sum(edges**2, axis=1) + radii[0] ** 2 - radii[1:] ** 2) / 2
            points[vertex] = centres[0] + np.linalg.solve(edges, sides)
        return points

    def distances(self, lengths: ArrayLike) -> Floats:
        """All distances between the vertices, rebuilt from the lengths of the edges alone.

        >>> tree, kite = KTree.common_base(5, (0, 1, 2)), [(0, 0), (4, 0), (1, 2), (2, 2), (5, 6)]
        >>> round(float(tree.distances(tree.lengths(kite))[3, 4]), 9)
        5.0
        """
        return distance_matrix(self.embed(lengths))


def distance_matrix(points: Floats) -> Floats:
    """The edge attributes of section 4.1: the distance between every two points."""
    return np.asarray(np.sqrt(sum((axis[:, None] - axis) ** 2 for axis in points.T)))
