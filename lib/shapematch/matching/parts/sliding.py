"""Sliding-window Procrustes: every place, size, direction and mirror image of a part along many contours.

Curves are rows of evenly spaced complex points x + iy, so that a similarity is one product and one sum.
"""

from typing import NamedTuple

import numpy as np

from shapematch._numeric import Bools, Complexes, Floats, kernel

SAME_PLACE = 0.2  # windows whose ends are nearer than this share of their length count as one


class Windows(NamedTuple):
    """The best windows, each array of shape (parts, contours, keep), best first."""

    #: The share of the part's variance that the best similarity leaves unexplained. Unused places hold inf.
    misfits: Floats
    #: Where the part's first and last point fall, in fractions of the contour's length. These are not wrapped:
    #: they may pass 1, and `firsts` exceeds `lasts` when the part runs against the contour.
    firsts: Floats
    lasts: Floats
    mirrored: Bools


def slide(
    parts: Complexes,
    contours: Complexes,
    shares: Floats,
    *,
    closed: bool = True,
    reflection: bool = True,
    keep: int = 1,
) -> Windows:
    """Fit each part to every window of each contour, and keep the best that lie apart.

    A contour is resampled at the part's spacing for each share, so the work for one part and one contour is
    about 8 k^2 sum(1 / shares) multiplications.

    Args:
        parts: (parts, k) complex points.
        contours: (contours, n) complex points. A closed one ends with its first point again.
        shares: the fractions of a contour's length that a part may cover, each above 0 and at most 1.

    >>> path = np.array([[0, 1, 2, 2 + 1j, 3 + 3j, 3 + 4j, 5j]])
    >>> best = slide(5j * path[:, 1:5], path, np.array([0.5, 0.75]), closed=False, reflection=False)
    >>> round(6 * best.firsts.item()), round(6 * best.lasts.item())
    (1, 4)
    """
    parts = parts - parts.mean(axis=1, keepdims=True)
    parts = parts / np.maximum(np.linalg.norm(parts, axis=1, keepdims=True), 1e-300)
    contours = contours - contours[:, :1]
    contours = contours / np.maximum(np.abs(contours).max(axis=1, keepdims=True), 1e-300)
    best = np.full((len(parts), len(contours), keep, 4), np.inf)
    shares = np.array(shares, dtype=np.float64)
    _slide(parts.astype(np.complex64), contours.astype(np.complex64), shares, closed, 1 + reflection, best)
    best = np.take_along_axis(best, best[..., :1].argsort(axis=2, kind="stable"), axis=2)
    return Windows(np.maximum(best[..., 0], 0), best[..., 1], best[..., 2], best[..., 3] == 1)


def share_ladder(least: float, most: float, step: float) -> Floats:
    """Shares from `least` to `most` that grow by about `step` of themselves.

    >>> share_ladder(0.1, 0.9, 2.0).round(6).tolist()
    [0.1, 0.3, 0.9]
    """
    rungs = max(round(np.log(most / least) / np.log1p(step)), 1)
    return np.asarray(least * (most / least) ** (np.arange(rungs + 1) / rungs))


@kernel
def _slide(parts: Complexes, contours: Complexes, shares: Floats, closed: bool, mirrors: int, best: Floats) -> None:
    k, edges = parts.shape[1], contours.shape[1] - 1
    for share in shares:
        step = share / (k - 1)
        count = int(np.ceil(1 / step)) if closed else int((1 - share) / step + 1e-9) + 1
        xy, fits = np.empty((2, count + k + 2), np.float32), np.empty((4, count), np.float32)
        sums = np.empty((8, count), np.float32)
        for c in range(len(contours)):
            for i in range(xy.shape[1]):
                along = (i * step - np.floor(i * step) if closed else min(i * step, 1.0)) * edges
                edge = min(int(along), edges - 1)
                z = contours[c, edge] + (along - edge) * (contours[c, edge + 1] - contours[c, edge])
                xy[0, i], xy[1, i] = z.real, z.imag
            for p in range(len(parts)):
                _misfits(parts[p], xy[0], xy[1], sums, fits)
                kept = best[p, c]
                worst = _worst(kept)
                for way in range(2 * mirrors):
                    for i in range(count):
                        misfit = fits[way, i]
                        if misfit < kept[worst, 0] and (
                            misfit <= fits[way, max(i - 1, 0)] and misfit <= fits[way, min(i + 1, count - 1)]
                        ):
                            first, last = i * step + way % 2 * share, i * step + (1 - way % 2) * share
                            _offer(kept, worst, misfit, first, last, way // 2, closed)
                            worst = _worst(kept)


@kernel
def _misfits(part: Complexes, x: Floats, y: Floats, sums: Floats, fits: Floats) -> None:
    """For each start: forwards, backwards, and the same two mirrored. All four share the same products.

    The sums keep their order, so that every process that compiles this gets the same digits.
    """
    k, count = len(part), fits.shape[1]
    factors = np.zeros(k + 3, np.float32)
    for row in range(8):
        along, totals = y if row % 2 else x, sums[row]
        for j in range(k):
            z = part[j] if row < 4 else part[k - 1 - j]
            factors[j] = z.real if row % 4 < 2 else z.imag
        for i in range(count):
            totals[i] = 0
        for j in range(0, k, 4):  # four at a time, since storing a total costs more than a product
            a, b, c, d, ahead = factors[j], factors[j + 1], factors[j + 2], factors[j + 3], along[j:]
            for i in range(count):
                totals[i] += a * ahead[i] + b * ahead[i + 1] + c * ahead[i + 2] + d * ahead[i + 3]
    sum_x = sum_y = squares = 0.0
    for j in range(count + k - 1):
        u, v, i = np.float64(x[j]), np.float64(y[j]), j - k + 1
        sum_x, sum_y, squares = sum_x + u, sum_y + v, squares + u * u + v * v
        if i >= 0:
            fits[0, i] = 1 / (squares - (sum_x * sum_x + sum_y * sum_y) / k + 1e-12)
            u, v = np.float64(x[i]), np.float64(y[i])
            sum_x, sum_y, squares = sum_x - u, sum_y - v, squares - u * u - v * v
    for way in range(3, -1, -1):
        row, sign, one = 4 * (way % 2), np.float32(1 - way // 2 * 2), np.float32(1)
        for i in range(count):
            real, imaginary = (
                sums[row, i] + sign * sums[row + 3, i],
                sums[row + 1, i] - sign * sums[row + 2, i],
            )
            fits[way, i] = one - (real * real + imaginary * imaginary) * fits[0, i]


@kernel
def _worst(kept: Floats) -> int:
    worst = 0
    for place in range(len(kept)):
        if kept[place, 0] > kept[worst, 0]:
            worst = place
    return worst


@kernel
def _offer(kept: Floats, place: int, misfit: float, first: float, last: float, mirror: int, closed: bool) -> None:
    """A window competes with the kept one at the same place if there is one, and otherwise with the worst."""
    near = SAME_PLACE * abs(last - first)
    for other in range(len(kept)):
        if kept[other, 3] == mirror:
            laps = np.rint(first - kept[other, 1]) if closed else 0.0
            if max(abs(first - laps - kept[other, 1]), abs(last - laps - kept[other, 2])) < near:
                place = other
                break
    if misfit < kept[place, 0]:
        kept[place, 0], kept[place, 1], kept[place, 2], kept[place, 3] = misfit, first, last, mirror
