"""What a collection answers."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, overload

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.geometry.contour import Contour
from shapematch.matching.result import Match

if TYPE_CHECKING:
    import plotly.graph_objects as go


@dataclass(frozen=True, eq=False)
class Hit:
    """One shape that a search found.

    >>> import shapematch as sm
    >>> hit = sm.Collection(sm.datasets.shapes(2)).search(sm.datasets.shape("bat"))[0]
    >>> hit.name, hit.distance, hit.match.mirrored
    ('bat-0', 0.0, False)
    """

    index: int
    name: str
    label: Hashable
    distance: float
    shape: Contour = field(repr=False)
    _match_to: Callable[[Contour], Match] = field(repr=False)

    @cached_property
    def match(self) -> Match:
        """How the query corresponds to this shape. It is computed when first asked for."""
        return self._match_to(self.shape)


@dataclass(frozen=True, eq=False, repr=False)
class Hits(Sequence[Hit]):
    """A sequence of `Hit`, best first.

    >>> import shapematch as sm
    >>> hits = sm.Collection(sm.datasets.shapes(2)).search(sm.datasets.shape("bat"), k=2)
    >>> hits.indices.tolist(), hits.names
    ([2, 3], ['bat-0', 'bat-1'])
    """

    query: Contour
    _hits: tuple[Hit, ...]

    @property
    def indices(self) -> Ints:
        return np.array([hit.index for hit in self._hits], dtype=np.intp)

    @property
    def distances(self) -> Floats:
        return np.array([hit.distance for hit in self._hits])

    @property
    def names(self) -> list[str]:
        return [hit.name for hit in self._hits]

    @property
    def labels(self) -> list[Hashable]:
        return [hit.label for hit in self._hits]

    def plot(self) -> go.Figure:
        """A gallery of the hits with the query laid over each, as a plotly figure."""
        import plotly.graph_objects as go

        from shapematch.figures.retrieval import hits_drawing

        return go.Figure(hits_drawing(self))

    def __len__(self) -> int:
        return len(self._hits)

    @overload
    def __getitem__(self, rank: int) -> Hit: ...
    @overload
    def __getitem__(self, rank: slice) -> Hits: ...
    def __getitem__(self, rank: int | slice) -> Hit | Hits:
        return Hits(self.query, self._hits[rank]) if isinstance(rank, slice) else self._hits[rank]

    def __repr__(self) -> str:
        shown = [f"{hit.name} {hit.distance:.3f}" for hit in self._hits[:10]]
        return f"Hits({', '.join(shown)}{', ...' * (len(self) > 10)})"


@dataclass(frozen=True, eq=False, repr=False)
class Classification:
    """The class of a query.

    >>> import shapematch as sm
    >>> shapes = sm.Collection(sm.datasets.shapes(1), labels=sm.datasets.CLASSES)
    >>> answer = shapes.classify(sm.datasets.shape("hand", 5))
    >>> answer.label, answer.hits.names[0], len(answer.ranking)
    ('hand', 'hand-0', 16)
    """

    #: Every class and its distance from the query, nearest first.
    ranking: dict[Hashable, float]
    #: The nearest members of the collection.
    hits: Hits

    @property
    def label(self) -> Hashable:
        return next(iter(self.ranking))

    def __repr__(self) -> str:
        nearest = [f"{label} {distance:.3f}" for label, distance in list(self.ranking.items())[:3]]
        return f"Classification({self.label!r}; nearest classes: {', '.join(nearest)})"
