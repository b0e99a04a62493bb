"""Many contours, described once and then searched, classified and compared."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np

from shapematch._numeric import MAX_CELLS, Complexes, Floats, check_count
from shapematch.geometry.contour import Contour
from shapematch.matching.dispatch import as_shape, match
from shapematch.matching.outlines.profile import Profiles
from shapematch.matching.settings import Method
from shapematch.retrieval import by_part, pairwise, reranking
from shapematch.retrieval.members import Labels, as_labels, named, shared_frame
from shapematch.retrieval.morphometrics.landmarks import stacked
from shapematch.retrieval.morphometrics.outlines import correspond
from shapematch.retrieval.morphometrics.result import Correspondence
from shapematch.retrieval.results import Classification, Hit, Hits

Members = int | str | Iterable[int | str]


class Collection:
    """Contours to search, classify and compare: all outlines, or all open curves.

    Args:
        contours: a sequence, or a dict of name to contour such as `read_all` gives.
        labels: the class of each, in the same order or as a dict by name. Only `classify` needs them.
        reflection: whether a mirror image counts as the same shape.

    Every method takes `method=` and `seed=` as `match` does, and then matches every pair in full.

    >>> import shapematch as sm
    >>> shapes = Collection(sm.datasets.shapes(per_class=2))
    >>> shapes, shapes["bat-1"]
    (Collection(32 outlines), Contour('bat-1', 360 points, closed))
    """

    def __init__(
        self,
        contours: Iterable[Any] | Mapping[str, Any],
        labels: Labels | None = None,
        *,
        reflection: bool = True,
    ) -> None:
        self.names, shapes = named(contours, "A Collection")
        self.contours = tuple(map(_as_contour, shapes, (f"Shape {name!r}" for name in self.names)))
        self.labels = as_labels(labels, self.names)
        self._reflection, self._closed = bool(reflection), self.contours[0].closed
        for name, contour in zip(self.names, self.contours, strict=True):
            if contour.closed != self._closed:
                raise ValueError(
                    f"One of {self.names[0]!r} and {name!r} is closed and the other is open. "
                    "Keep outlines and open curves in separate collections."
                )

    def search(
        self,
        query: Contour,
        k: int = 10,
        *,
        rerank: bool = False,
        exclude: Members = (),
        method: Method | None = None,
        seed: int = 0,
    ) -> Hits:
        """The `k` nearest members, best first. An open query among outlines searches by part.

        Args:
            rerank: let the best hits bring their own neighbours along. The first call compares all pairs.
            exclude: names or indices of members to leave out, such as the query's own.

        >>> import shapematch as sm
        >>> shapes = Collection(sm.datasets.shapes(per_class=2))
        >>> shapes.search(shapes["hand-1"].part(0.2, 0.6), k=2).names
        ['hand-1', 'hand-0']
        """
        query, k = _as_contour(query, "The query"), check_count("k", k, 1, 2**62)
        kept = np.setdiff1d(np.arange(len(self)), self._indices(exclude))
        if not len(kept):
            raise ValueError("exclude leaves nothing to search.")
        matcher, distances = self._matcher(method, seed), np.full(len(self), np.inf)
        seen = _in_frame(query, self._y_down)
        rows = slice(None) if len(kept) == len(self) else kept
        if method is not None or not self._closed:
            distances[kept] = pairwise.matched_row(seen, [self._seen[i] for i in kept], matcher)
        elif query.closed:
            distances[kept] = pairwise.profile_row(seen, self._profiles, self._reflection)[rows]
        else:
            distances[kept] = by_part.part_distances(seen, self._outline_points[rows], self._reflection, k)
        if rerank:
            distances = reranking.reranked_query(distances, self._warmths)
        best = kept[distances[kept].argsort(kind="stable")[:k]].tolist()
        labels, match_to = self.labels or [None] * len(self), partial(matcher, query)
        hits = (Hit(i, self.names[i], labels[i], float(distances[i]), self.contours[i], match_to) for i in best)
        return Hits(query, tuple(hits))

    def classify(
        self, query: Contour, *, exclude: Members = (), method: Method | None = None, seed: int = 0
    ) -> Classification:
        """The class of the nearest member. To test on a member, leave it out with `exclude`.

        >>> import shapematch as sm
        >>> named = sm.datasets.shapes(per_class=2)
        >>> shapes = Collection(named, labels=[name.split("-")[0] for name in named])
        >>> shapes.classify(shapes["bat-1"], exclude="bat-1").label
        'bat'
        """
        if self.labels is None:
            raise ValueError("classify needs the class of each shape: use Collection(contours, labels=...).")
        hits = self.search(query, len(self), exclude=exclude, method=method, seed=seed)
        ranking: dict[Hashable, float] = {}
        for hit in hits:
            ranking.setdefault(hit.label, hit.distance)
        return Classification(ranking, hits[:10])

    def distances(self, rerank: bool = False, *, method: Method | None = None, seed: int = 0) -> Floats:
        """The distance that `match` gives, for every pair: symmetric, with a diagonal of 0.

        With `rerank`, distance is measured through the collection's neighbourhood graph instead.

        >>> import shapematch as sm
        >>> Collection(sm.datasets.shapes(per_class=1)).distances().shape
        (16, 16)
        """
        if method is None:
            return reranking.reranked(self._distances, self._warmths) if rerank else self._distances.copy()
        matrix = pairwise.matched_matrix(self._seen, self._matcher(method, seed))
        return reranking.reranked(matrix, reranking.warmths(matrix)) if rerank else matrix

    def correspond(
        self,
        points: int = 100,
        *,
        reference: int | str | None = None,
        landmarks: Iterable[Any] | Mapping[Any, Any] | None = None,
        upright: bool | None = None,
        adjust: Mapping[Any, tuple[float, bool]] | None = None,
        method: Method | None = None,
        seed: int = 0,
    ) -> Correspondence:
        """`points` corresponding points on every member, aligned for PCA, and the mean shape.

        Args:
            reference: the member whose start, direction and pose the mean takes. Without one, a typical member serves.
            landmarks: known points on the contours, as `align` takes them: a dict for some members, or a list.
                Each landmark becomes one of the points.
            upright: True keeps every member in its pose as saved, and False ignores the poses. By default a pose
                that most share is kept, unless a member's shape clearly says otherwise.
            adjust: for a member that came out wrong, (degrees to turn it, whether to mirror it left to right first).

        >>> import shapematch as sm
        >>> fish = Collection([sm.datasets.shape("fish", pose) for pose in range(4)])
        >>> fish.correspond(60).aligned.shape
        (4, 60, 2)
        """
        if upright not in (None, True, False):
            raise ValueError(f"upright must be True, False or None, not {upright!r}.")
        known = self._landmarks(landmarks)
        return correspond(
            self.contours,
            self._seen,
            list(self.names),
            self.labels and list(self.labels),
            check_count("points", points, max(3, known.shape[1]), min(10_000, MAX_CELLS // len(self))),
            reference=None if reference is None else self.index(reference),
            landmarks=known,
            upright=upright,
            reflection=self._reflection,
            adjust={self.index(member): how for member, how in (adjust or {}).items()},
            matcher=None if method is None else partial(match, method=method, reflection=False, seed=seed),
        )

    def index(self, member: int | str) -> int:
        """The place of a member, given by name or by index.

        >>> Collection({"kite": Contour([(0, 0), (3, 1), (4, 4), (0, 2)])}).index("kite")
        0
        """
        if not isinstance(member, str):
            return check_count("The index of a member", member, -len(self), len(self) - 1) % len(self)
        if (count := self.names.count(member)) != 1:
            raise ValueError(f"{count} members are named {member!r}. Use an index, or a name from .names.")
        return self.names.index(member)

    def __len__(self) -> int:
        return len(self.contours)

    def __iter__(self) -> Iterator[Contour]:
        return iter(self.contours)

    def __getitem__(self, member: int | str) -> Contour:
        return self.contours[self.index(member)]

    def __repr__(self) -> str:
        classes = "" if self.labels is None else f" in {len(set(self.labels)):,} classes"
        return f"Collection({len(self):,} {'outlines' if self._closed else 'open curves'}{classes})"

    def _matcher(self, method: Method | None, seed: int) -> pairwise.Matcher:
        return partial(match, method=method, reflection=self._reflection, seed=seed)

    def _indices(self, members: Members) -> list[int]:
        if isinstance(members, str) or not isinstance(members, Iterable):
            return [self.index(members)]
        return [self.index(member) for member in members]

    def _landmarks(self, landmarks: Iterable[Any] | Mapping[Any, Any] | None) -> Floats:
        if landmarks is not None and not isinstance(landmarks, Mapping):
            if len(landmarks := list(landmarks)) != len(self):
                raise ValueError(f"landmarks needs an entry for each of the {len(self):,} members, or a dict by name.")
            landmarks = dict(enumerate(landmarks))
        given = {self.index(member): xy for member, xy in (landmarks or {}).items() if xy is not None}
        rows = stacked(list(given.values()), [self.names[i] for i in given])[0] if given else np.empty((0, 0, 2))
        if rows.shape[2] != 2:
            raise ValueError("Landmarks on contours need two coordinates each.")
        known = np.full((len(self), *rows.shape[1:]), np.nan)
        known[list(given)] = rows
        return known

    @cached_property
    def _y_down(self) -> bool | None:
        """The frame in which the members are compared."""
        return shared_frame([contour.y_down for contour in self.contours])

    @cached_property
    def _seen(self) -> tuple[Contour, ...]:
        return tuple(_in_frame(contour, self._y_down) for contour in self.contours)

    @cached_property
    def _profiles(self) -> Profiles:
        return pairwise.describe_all(self._seen)

    @cached_property
    def _outline_points(self) -> Complexes:
        return by_part.outline_points(self._seen)

    @cached_property
    def _distances(self) -> Floats:
        pairwise.check_square(len(self))
        if self._closed:
            return pairwise.profile_matrix(self._profiles, self._reflection)
        return pairwise.matched_matrix(self._seen, self._matcher(None, 0))

    @cached_property
    def _warmths(self) -> Floats:
        return reranking.warmths(self._distances)


def _as_contour(shape: Any, role: str) -> Contour:
    if isinstance(shape, np.ndarray) and shape.ndim == 3:
        shape = as_shape(shape)
    if not isinstance(shape, Contour):
        raise TypeError(
            f"{role} is {type(shape).__name__}, but collections work on ordered vertices. Wrap them as "
            'sm.Contour(xy), with closed=False for a part, or read files with kind="contour".'
        )
    return shape


def _in_frame(contour: Contour, y_down: bool | None) -> Contour:
    """The contour as it is seen, in that frame. If either frame is not known, the two are taken to be the same."""
    points = contour.points * (1, -1 if {contour.y_down, y_down} == {True, False} else 1)
    return contour if contour.y_down == y_down else Contour(points, contour.closed, name=contour.name, y_down=y_down)
