"""Distances from one shape to many, and between all of them: by the default's kernels, or by any matcher."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from shapematch._numeric import Floats
from shapematch.geometry.contour import Contour
from shapematch.matching.outlines.distance import distances
from shapematch.matching.outlines.profile import Profiles
from shapematch.matching.result import Match
from shapematch.retrieval.work import blocks, run_all

Matcher = Callable[[Contour, Contour], Match]

MAX_SQUARE = 15_000  # shapes whose matrix of distances takes 1.8 GB
# Rough seconds for one of each, which decide whether work is worth spreading.
PROFILE_COST, KERNEL_COST, MATCH_COST = 1e-3, 5e-5, 1e-2


def describe_all(outlines: Sequence[Contour]) -> Profiles:
    jobs = [(outlines[block],) for block in blocks(len(outlines), 200)]
    parts = run_all(Profiles.of, jobs, PROFILE_COST * len(outlines), "Describing")
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    return Profiles(*map(np.concatenate, columns))


def profile_row(query: Contour, others: Profiles, reflection: bool) -> Floats:
    ours = describe_all([query])
    jobs = [(ours, others[block], reflection) for block in blocks(len(others), 512)]
    return np.concatenate([*run_all(distances, jobs, KERNEL_COST * len(others), "Searching", compiled=True)])


def matched_row(query: Contour, others: Sequence[Contour], matcher: Matcher) -> Floats:
    jobs = [(query, others[block], matcher) for block in blocks(len(others), 16)]
    return np.concatenate([*run_all(_match_each, jobs, MATCH_COST * len(others), "Matching")])


def profile_matrix(profiles: Profiles, reflection: bool) -> Floats:
    tiles = _tiles(len(profiles), 100)
    jobs = [(profiles[rows], profiles[columns], rows == columns, reflection) for rows, columns in tiles]
    seconds = KERNEL_COST * len(profiles) ** 2 / 2
    return _assemble(tiles, run_all(_profile_tile, jobs, seconds, "Comparing", compiled=True))


def matched_matrix(contours: Sequence[Contour], matcher: Matcher) -> Floats:
    check_square(len(contours))
    tiles = _tiles(len(contours), max(8, len(contours) // 200))
    jobs = [(contours[rows], contours[columns], rows == columns, matcher) for rows, columns in tiles]
    return _assemble(tiles, run_all(_matched_tile, jobs, MATCH_COST * len(contours) ** 2 / 2, "Matching"))


def check_square(count: int) -> None:
    if count > MAX_SQUARE:
        raise ValueError(
            f"Distances between all pairs take at most {MAX_SQUARE:,} shapes, not {count:,}. "
            "Use a subset, or search() without rerank, which has no such limit."
        )


def _tiles(count: int, size: int) -> list[tuple[slice, slice]]:
    """The blocks of a square matrix that touch its upper triangle."""
    cuts = blocks(count, size)
    return [(rows, columns) for k, rows in enumerate(cuts) for columns in cuts[k:]]


def _assemble(tiles: list[tuple[slice, slice]], results: Iterator[Floats]) -> Floats:
    """Each pair is measured once and mirrored, so the matrix is exactly symmetric with a zero diagonal."""
    matrix = np.zeros((tiles[-1][0].stop,) * 2)
    for (rows, columns), tile in zip(tiles, results, strict=True):
        matrix[rows, columns] = tile
        matrix[columns, rows] += tile.T
    return matrix


def _profile_tile(ours: Profiles, theirs: Profiles, diagonal: bool, reflection: bool) -> Floats:
    tile = np.zeros((len(ours), len(theirs)))
    for i in range(len(ours)):
        above = slice(i + 1 if diagonal else 0, None)
        tile[i, above] = distances(ours[i : i + 1], theirs[above], reflection)
    return tile


def _matched_tile(ours: Sequence[Contour], theirs: Sequence[Contour], diagonal: bool, matcher: Matcher) -> Floats:
    tile = np.zeros((len(ours), len(theirs)))
    for i, query in enumerate(ours):
        above = slice(i + 1 if diagonal else 0, None)
        tile[i, above] = _match_each(query, theirs[above], matcher)
    return tile


def _match_each(query: Contour, others: Sequence[Contour], matcher: Matcher) -> Floats:
    return np.array([matcher(query, other).distance for other in others])
