"""Table 2 of the filter paper: how many of the best hits for a part belong to its class (section 8.5)."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.experiments import series
from shapematch.experiments.labelled import classes
from shapematch.experiments.measurement import Measurement
from shapematch.experiments.part_fitness import Sampled, fit_part
from shapematch.features.curvature import Curvature
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import complex_points, spread
from shapematch.retrieval.collection import Collection
from shapematch.retrieval.work import blocks, run_all

TOPS = (1, 5, 10, 20)
PUBLISHED = {"PFPA": (100, 96, 91, 74), "OSB": (100, 92, 84, 67), "DTWCW": (90, 72, 67, 59), "LCSS": (90, 42, 34, 26)}
METHODS = (*PUBLISHED, "search")
#: The paper shows its ten parts only in a figure. The most winding parts of these MPEG-7 shapes stand in for them.
STAND_INS = (
    *("bird-5", "Bone-17", "camel-1", "cellular_phone-14", "crown-16"),
    *("fish-9", "fountain-17", "Glas-13", "rat-16", "watch-16"),
)
SAMPLES, CURVATURE = 100, Curvature()


@dataclass(frozen=True, eq=False)
class Query:
    """A part that was cut from a member of class `label`, of whose length it is `share`."""

    part: Contour
    label: str
    share: float

    @classmethod
    def cut(cls, shapes: Collection, member: int | str, start: float, share: float) -> "Query":
        """From `start` on, anticlockwise, so that the sign of its curvature is the outline's."""
        outline = shapes[member]
        part = outline.part(start, start + share)
        label = next(label for label, members in classes(shapes).items() if shapes.index(member) in members)
        return cls(part.with_points(part.points[:: outline.sense]), label, share)


def winding_parts(shapes: Collection, members: Iterable[int | str], share: float = 0.4) -> list[Query]:
    """The stretch of each member that turns the most."""
    queries, count = [], 200
    for member in members:
        edges = np.diff(complex_points(shapes[member].resample(count).path))
        turns = np.abs(np.angle(edges * np.roll(edges, 1).conj()))
        totals = np.convolve(np.tile(turns, 2), np.ones(round(share * count)), "valid")[:count]
        queries.append(Query.cut(shapes, member, int(totals.argmax()) / count, share))
    return queries


def table_2_queries(shapes: Collection) -> list[Query]:
    """Ten winding parts: of the stand-ins if the collection has them, or else of the first ten classes."""
    firsts = [members[0] for members in classes(shapes).values()]
    return winding_parts(shapes, STAND_INS if set(STAND_INS) <= set(shapes.names) else firsts[:10])


def random_parts(shapes: Collection, share: float = 0.3, seed: int = 0) -> list[Query]:
    """A stretch at a random place on the first shape of each class."""
    rng = np.random.default_rng(seed)
    return [Query.cut(shapes, members[0], rng.random(), share) for members in classes(shapes).values()]


def table_2(
    shapes: Collection,
    queries: Sequence[Query],
    methods: Iterable[str] = METHODS,
    tops: Sequence[int] = TOPS,
    seed: int = 0,
) -> Iterator[Measurement]:
    """For each method and each of `tops`, the share of that many best hits that have the query's class.

    The paper's four methods see curvature at 100 vertices an outline, and the part at the same spacing. "search"
    and "search, re-ranked" are `Collection.search`, which is not told the part's share.

    >>> from shapematch.experiments.labelled import labelled_shapes
    >>> shapes = labelled_shapes(per_class=2)
    >>> list(table_2(shapes, winding_parts(shapes, ["hand-0"]), ["PFPA", "search"], tops=[2]))
    [PFPA at 2: 1.00 (1.00 to 1.00), search at 2: 1.00 (1.00 to 1.00)]
    """
    members = classes(shapes)
    for method in methods:
        rankings = _rankings(shapes, queries, method, max(tops), seed)
        right = np.array([np.isin(best, members[q.label]) for q, best in zip(queries, rankings, strict=True)])
        yield from (Measurement(method, top, right[:, :top].mean(axis=1)) for top in tops)


def _rankings(shapes: Collection, queries: Sequence[Query], method: str, k: int, seed: int) -> list[Ints]:
    if method in ("search", "search, re-ranked"):
        return [shapes.search(query.part, k, rerank=method != "search").indices for query in queries]
    if method not in PUBLISHED:
        raise ValueError(f"The methods are {', '.join(METHODS)} and 'search, re-ranked', not {method!r}.")
    parts = [Sampled.part(q.part.resample(round(q.share * SAMPLES) + 1), CURVATURE, SAMPLES) for q in queries]
    wholes = [Sampled.whole(outline, CURVATURE, SAMPLES) for outline in shapes]
    if method == "PFPA":
        jobs = [(parts, wholes[block], seed) for block in blocks(len(shapes), 10)]
        distances = np.hstack([*run_all(_procrustes, jobs, 5e-3 * len(parts) * len(shapes), method)])
    else:
        distances = np.array([_baseline(part, wholes, method) for part in parts])
    # LCSS gives whole numbers. Breaking its ties by position would favour the classes that come first.
    order = np.random.default_rng(seed).permutation(len(shapes))
    return [order[row[order].argsort(kind="stable")[:k]] for row in distances]


def _procrustes(parts: Sequence[Sampled], wholes: Sequence[Sampled], seed: int) -> Floats:
    """The residual over the size of the stretch, so that shrinking onto a small one gains nothing."""
    distances = np.empty((len(parts), len(wholes)))
    for i, j in np.ndindex(distances.shape):
        fit = fit_part(parts[i], wholes[j], seed=seed)
        distances[i, j] = fit.residual / spread(wholes[j].contour.points[fit.pairs[:, 1]])
    return distances


def _baseline(part: Sampled, wholes: Sequence[Sampled], method: str) -> Floats:
    matrices = [np.subtract.outer(part.values, whole.values) ** 2 for whole in wholes]
    # One price for all outlines, or those with every curvature to offer would skip for nothing.
    price = float(np.mean([series.skipping_price(squares) for squares in matrices]))
    measures: dict[str, Callable[[Floats], float]] = {
        "OSB": partial(series.osb, price=price),
        "DTWCW": series.windowed_dtw,
        "LCSS": series.lcss,
    }
    return np.array([min(map(measures[method], (squares, squares[::-1].copy()))) for squares in matrices])
