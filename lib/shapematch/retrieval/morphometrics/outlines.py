"""Correspond a collection of outlines, or of open curves, as a whole."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from shapematch._numeric import Complexes, Floats
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import complex_points, spread
from shapematch.retrieval.morphometrics.poses import settle_poses
from shapematch.retrieval.morphometrics.procrustes import superimpose, typicality
from shapematch.retrieval.morphometrics.result import Correspondence
from shapematch.retrieval.morphometrics.warping import SAMPLES, follow, place_of, warp
from shapematch.retrieval.pairwise import MATCH_COST, Matcher
from shapematch.retrieval.work import run_all

ROUNDING = 0.35  # 0 leaves an outline as it is, and 0.5 makes it as wide as it is long
EVEN = np.linspace(0, 1, SAMPLES + 1)


def correspond(
    contours: Sequence[Contour],
    seen: Sequence[Contour],
    names: list[str],
    labels: list[Hashable] | None,
    count: int,
    *,
    reference: int | None,
    landmarks: Floats,
    upright: bool | None,
    reflection: bool,
    adjust: Mapping[int, tuple[float, bool]],
    matcher: Matcher | None,
) -> Correspondence:
    """`seen` are the contours in one frame. `landmarks` is (specimens, landmarks, 2), with NaN for those not known."""
    closed, known = contours[0].closed, _located(contours, names, landmarks)
    # The work is done in an order that the shapes fix, so the order in which they came cannot matter.
    order = sorted(range(len(seen)), key=lambda i: (seen[i].windiness, seen[i].points.tobytes()))
    ranks = np.argsort(order)
    routes, walks = map(np.array, zip(*(_walk(seen[i]) for i in order), strict=True))
    anchors = np.array([_along(route, own, closed) for route, own in zip(routes, known[order], strict=True)])
    poses = settle_poses(walks, anchors, closed, reflection, upright, {ranks[i]: how for i, how in adjust.items()})

    senses = np.where(poses.backwards, -1, 1)
    for i, (start, sense) in enumerate(zip(poses.starts, senses, strict=True)):
        laps, samples = np.divmod(round(start * SAMPLES) + sense * np.arange(SAMPLES + 1), SAMPLES + (not closed))
        routes[i] = routes[i, samples] + laps * (routes[i, -1] - routes[i, 0])
        walks[i] = poses.turns[i] * (walks[i, samples].conj() if poses.mirrored[i] else walks[i, samples])
    anchors = np.array([_along(route, own, closed) for route, own in zip(routes, known[order], strict=True)])
    leads, places = warp(walks, anchors, closed)
    _check_order(anchors[ranks], places, names, closed)

    first = order[poses.typical] if reference is None else reference
    routes, leads, mirrored = routes[ranks], leads[ranks], poses.mirrored[ranks] != poses.mirrored[ranks[first]]
    marks, pinned = _marks(routes, leads, places, first, count, closed)
    positions = np.array([_positions(*own, marks, closed) for own in zip(routes, leads, strict=True)])
    positions[:, pinned] = np.where(np.isnan(known), positions[:, pinned], known)
    points = np.array([contour.at(along) for contour, along in zip(seen, positions, strict=True)])
    pose = points[~mirrored].mean(axis=0) if poses.upright and reference is None else points[first]
    aligned, sizes = superimpose(points, mirrored, pose)
    if matcher is not None:
        jobs = [(aligned.mean(axis=0), *specimen, matcher) for specimen in zip(seen, mirrored, strict=True)]
        positions = np.array(list(run_all(_matched, jobs, MATCH_COST * len(jobs), "Matching")))
        positions[:, pinned] = np.where(np.isnan(known), positions[:, pinned], known)
        aligned, sizes = superimpose(np.array(list(map(Contour.at, seen, positions))), mirrored, pose)
    confidence = np.minimum(poses.confidence, typicality(aligned[order]))[ranks]
    mean = Contour(aligned.mean(axis=0), closed, name="mean", y_down=seen[0].y_down)
    points = np.array(list(map(Contour.at, contours, positions)))
    frames = [contour.y_down for contour in contours]
    return Correspondence(names, labels, points, aligned, mean, mirrored, sizes, confidence, poses.upright, frames)


def _walk(contour: Contour) -> tuple[Floats, Complexes]:
    """Positions along a contour, and the points there.

    An outline is first stretched to be rounder. Otherwise a slender fish would be more like any slender fish, even
    one that faces the other way, than like a deep one.
    """
    if not contour.closed:
        return EVEN, complex_points(contour.at(EVEN))
    route = contour.from_standard(EVEN)
    xy = contour.at(route)
    xy -= xy[1:].mean(axis=0)
    variances, axes = np.linalg.eigh(xy[1:].T @ xy[1:] / np.vdot(xy, xy))
    rounded = complex_points(xy @ (axes * (variances + 1e-3) ** -ROUNDING) @ axes.T)
    arc = np.r_[0, np.abs(np.diff(rounded)).cumsum()]
    return np.interp(EVEN * arc[-1], arc, route), np.interp(EVEN * arc[-1], arc, rounded)


def _along(route: Floats, positions: Floats, closed: bool) -> Floats:
    """How far along a walk these positions of its contour lie."""
    walked, ahead = np.abs(route - route[0]), (positions - route[0]) * np.sign(route[-1] - route[0])
    return np.asarray(np.interp(ahead % 1 if closed else ahead, walked, EVEN))


def _positions(route: Floats, leads: Floats, places: Floats, closed: bool) -> Floats:
    """The positions on a contour of these places on the mean."""
    fractions = follow(leads, places, closed)
    laps = np.floor(fractions) * closed
    return np.asarray(np.interp(fractions - laps, EVEN, route) + laps * (route[-1] - route[0]))


def _marks(
    routes: Floats, leads: Floats, places: Floats, first: int, count: int, closed: bool
) -> tuple[Floats, Sequence[int]]:
    """Places that are evenly spaced on the average specimen and run as `first` does, and which are the landmarks."""
    from scipy.optimize import linear_sum_assignment

    start = place_of(leads[first], _along(routes[first], np.zeros(1), closed), closed)[0]
    dense = start + np.sign(routes[first, -1] - routes[first, 0]) * EVEN
    walked = np.mean([np.abs(np.diff(_positions(*own, dense, closed))) for own in zip(routes, leads, strict=True)], 0)
    marks = np.interp(np.linspace(0, walked.sum(), count, endpoint=not closed), np.r_[0, walked.cumsum()], dense)
    gaps = places[:, None] - marks
    gaps -= np.rint(gaps) * closed
    rows, pinned = linear_sum_assignment(gaps**2)
    marks[pinned] += gaps[rows, pinned]
    return marks, pinned


def _located(contours: Sequence[Contour], names: list[str], landmarks: Floats) -> Floats:
    """The position of each landmark on its contour."""
    positions = np.full(landmarks.shape[:2], np.nan)
    for i in np.flatnonzero(np.isfinite(landmarks).any(axis=(1, 2))).tolist():
        known = np.isfinite(landmarks[i, :, 0])
        positions[i, known] = contours[i].locate(landmarks[i, known])
        if np.abs(contours[i].at(positions[i, known]) - landmarks[i, known]).max() > spread(contours[i].points) / 3:
            raise ValueError(f"A landmark of {names[i]!r} is far from its contour. Give both in the same coordinates.")
    return positions


def _check_order(anchors: Floats, places: Floats, names: list[str], closed: bool) -> None:
    for name, own in zip(names, anchors[:, places.argsort()], strict=True):
        own = own[np.isfinite(own)]
        if (np.diff(own, append=own[:1] if closed else []) < 0).sum() > closed:
            raise ValueError(
                f"The landmarks of {name!r} lie in another order along it than those of the other specimens. "
                "Check their numbers or, if it is a mirror image, allow that."
            )


def _matched(mean: Floats, contour: Contour, mirrored: bool, matcher: Matcher) -> Floats:
    marks = mean * [-1 if mirrored else 1, 1]
    return contour.locate(matcher(contour.with_points(marks), contour).transfer(marks))
