"""Break a shape into pieces, scatter them, and score how they were put together again."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from shapematch._numeric import Floats, check_count
from shapematch.experiments.parts import CRACK, broken
from shapematch.geometry import perturb
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import spread
from shapematch.geometry.transforms import procrustes
from shapematch.retrieval.assembly.whole import MAX_PIECES, Assembly

RIGHT_WITHIN = 0.03  # of a piece's perimeter


def shattered(outline: Contour, count: int, seed: perturb.Seed = 0) -> list[Contour]:
    """`count` pieces, each in its true place. The largest so far is cracked in two, again and again.

    >>> pieces = shattered(Contour([(0, 0), (2, 0), (2, 2), (0, 2)]), 5)
    >>> len(pieces), round(sum(piece.area for piece in pieces), 9)
    (5, 4.0)
    """
    from skimage.measure import points_in_poly

    rng, pieces, count = np.random.default_rng(seed), [outline], check_count("count", count, 1, MAX_PIECES)
    while len(pieces) < count:
        piece = pieces.pop(int(np.argmax([abs(piece.area) for piece in pieces])))
        for attempt in range(2000):
            start = rng.random()
            halves = broken(piece, start, (start + rng.uniform(0.25, 0.5)) % 1, rng)
            even = min(abs(half.area) for half in halves) > 0.3 * 0.99**attempt * abs(piece.area)
            if even and points_in_poly(halves[0].points[1:CRACK], piece.points).all():
                break
        else:
            raise ValueError("No crack stays inside this outline. Break a plumper one.")
        pieces += [outline.with_points(half.points) for half in halves]
    return pieces


def scattered(
    pieces: list[Contour], wear: float = 0.0, loss: float = 0.0, seed: perturb.Seed = 0, face_down: float = 0.0
) -> dict[int, Contour]:
    """The pieces by index, shuffled, turned and moved. Row k of each is row k of the piece that was given.

    Args:
        wear: the standard deviation of the jitter on each edge, as a share of the piece's perimeter.
        loss: the share of the pieces that are left out.
        face_down: the chance that a piece is turned over.

    >>> len(scattered(5 * [Contour([(0, 0), (2, 0), (2, 2)])], loss=0.2))
    4
    """
    rng, heap = np.random.default_rng(seed), {}
    for k in rng.permutation(len(pieces))[round(loss * len(pieces)) :].tolist():
        piece = perturb.noise(pieces[k], wear * pieces[k].length / spread(pieces[k].points), rng)
        piece = perturb.rotate(piece, rng.uniform(0, 360))
        piece = perturb.mirror(piece) if face_down and rng.random() < face_down else piece
        heap[k] = piece.with_points(piece.points + piece.length * rng.normal(size=2))
    return heap


def misplaced(
    whole: Assembly, truth: Mapping[Any, Contour] | list[Contour], groups: list[list[Hashable]] | None = None
) -> list[Hashable]:
    """The pieces that lie over 3% of their perimeter from their true places, after one rigid fit of each group.

    If that is better, the fit uses only the most pieces that agree, so that one stray does not condemn its group.
    Give `groups` to judge an earlier stage of the work.

    >>> import shapematch as sm
    >>> truth = shattered(sm.datasets.shape("apple"), 4)
    >>> misplaced(sm.assemble(scattered(truth)), truth)
    []
    """
    wrong = []
    for group in groups or whole.groups:
        placed = {name: whole.transforms[name](whole.pieces[name].points) for name in group}
        agreeing = max((_right(placed, truth, [name]) for name in group), key=len)
        right = max(_right(placed, truth, group), _right(placed, truth, agreeing or group), key=len)
        wrong += [name for name in group if name not in right]
    return wrong


def _right(placed: Mapping[Hashable, Floats], truth: Any, fitted: list[Hashable]) -> list[Hashable]:
    fit = procrustes(
        np.vstack([placed[k] for k in fitted]), np.vstack([truth[k].points for k in fitted]), scaling=False
    )
    return [
        k
        for k, xy in placed.items()
        if np.hypot(*(fit(xy) - truth[k].points).T).mean() <= RIGHT_WITHIN * truth[k].length
    ]
