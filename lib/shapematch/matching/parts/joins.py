"""Two pieces edge to edge, by seed and extend as for any shared stretch.

Probes of one piece slide backwards along the other at one scale. Each find is seated, and its seam grows meanwhile.
What chance gives is read from the placements that lose.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from shapematch._numeric import Bools, Complexes, Floats, Ints
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import relative_residual
from shapematch.matching.parts.clues import EVEN
from shapematch.matching.parts.pieces import Pieces, after, undone
from shapematch.matching.parts.seams import SEAM, Seams, seat
from shapematch.matching.parts.sliding import slide
from shapematch.matching.position_map import PositionMap
from shapematch.matching.result import Match, Verdict
from shapematch.matching.settings import SAMPLES, Settings

PROBES = ((13, 2), (21, 2), (13, 1))  # points, and steps between them; a quick search leaves out the last
QUICK, THOROUGH = 2, 6  # finds for each probe
#: Probes at a corner, by their first and last step from it. The last two span a blunt tip. A quick search takes two.
AT_CORNERS = ((1, 12), (1, 24), (-12, -1), (-4, 4), (-7, 7))
SAME_POSE = 8  # steps by which two finds of one placement may differ
LOSERS, OVER_LOSERS = 3, 1.5  # a join must beat the mean evidence of the best few losers by this factor
BY_CHANCE = "unrelated pieces often fit as well"
AMBIGUOUS = "another placement is about as good"


class Fits(NamedTuple):
    """Rows of: two faces, the pose of the first in the frame of the second, and their seam."""

    pairs: Ints
    poses: Complexes
    seams: Seams

    @property
    def scores(self) -> Floats:
        """The evidence, less what overlap takes from it."""
        return np.asarray(self.seams["evidence"] - self.seams["clash"])

    def middles(self, pieces: Pieces) -> Ints:
        """The sites half way along both sides of each seam."""
        return pieces.sites(self.pairs, self.seams["first"] + self.seams["steps"] // 2)

    def rows(self, chosen: Ints | Bools | list[int]) -> "Fits":
        return Fits(self.pairs[chosen], self.poses[chosen], self.seams[chosen])

    def swapped(self, chosen: Bools) -> "Fits":
        """The same fits, with the two faces of the chosen ones exchanged."""
        pairs, poses, seams = self.pairs.copy(), self.poses.copy(), self.seams.copy()
        for both in (pairs, seams["first"], seams["steps"]):
            both[chosen] = both[chosen, ::-1]
        poses[chosen] = undone(poses[chosen])
        return Fits(pairs, poses, seams)

    @classmethod
    def joined(cls, parts: list["Fits"]) -> "Fits":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def join(a: Contour, b: Contour, reflection: bool = False) -> Match:
    """Fit two closed pieces of one scale edge to edge: on opposite sides of a shared stretch, without overlap.

    `transform` lays `a` beside `b` rigidly. With `reflection`, a piece may be face down.

    >>> import shapematch as sm
    >>> from shapematch.experiments.parts import broken
    >>> one, other = broken(sm.datasets.shape("apple"), 0.22, 0.91, seed=0)
    >>> m = join(sm.perturb.rotate(one, 100), other)
    >>> m.found, round(m.transform.angle)
    (True, -100)
    """
    pieces = Pieces({"a": a, "b": b})
    both, free = np.arange(2), np.full(pieces.sizes.sum(), True)
    fits = search(pieces, both, both, free, reflection, THOROUGH)
    fits = distinct(pieces, Fits.joined([fits.rows(fits.seams["steps"][:, 0] > 0), _tip_to_tip(pieces)]))
    fits, scores = fits.swapped(fits.pairs[:, 0] > 1), fits.scores
    bar = max(EVEN, OVER_LOSERS * scores[1 : 1 + LOSERS].sum() / LOSERS)
    chances, matches = softmax(np.append(scores, bar)), []
    for k in np.flatnonzero(scores > scores[0] - 3)[:8]:
        doubt = BY_CHANCE if scores[k] < bar else AMBIGUOUS if chances[k] < 0.5 else ""
        matches.append(as_match(pieces, fits, int(k), chances[k], doubt, reflection))
    return replace(matches[0], alternatives=tuple(matches[1:]))


def search(pieces: Pieces, ours: Ints, groups: Ints, free: Bools, reflection: bool, finds: int) -> Fits:
    """Seat the best `finds` of each probe of our pieces, on pieces of other groups. Only `free` sites take part."""
    found = []
    for pairs, z, w in _seeds(pieces, ours, groups, free, reflection, finds):
        turn = np.exp(1j * np.angle((w * (z - z.mean(axis=1, keepdims=True)).conj()).sum(axis=1)))
        found.append((pairs, np.column_stack([turn, w.mean(axis=1) - turn * z.mean(axis=1)])))
    pairs, poses = map(np.concatenate, zip(*found, strict=True))
    still = np.broadcast_to([1, 0j], poses.shape)
    motions, seams = seat(pieces, pairs, np.stack([poses, still], axis=1), np.arange(len(pairs)), free)
    return Fits(pairs, after(motions, poses), seams)


def distinct(pieces: Pieces, fits: Fits) -> Fits:
    """Each placement once, best first, from whichever piece it was found."""
    fits = fits.rows(np.argsort(-fits.scores, kind="stable"))
    pairs, poses, _ = fits.swapped(fits.pairs[:, 0] > fits.pairs[:, 1])
    poses, pairs = np.where(pairs[:, :1] & 1, poses.conj(), poses), pairs ^ (pairs[:, :1] & 1)
    poses[:, 0] *= pieces.faces.radii[pairs[:, 0]] / 2
    kept: list[int] = []
    seen: dict[tuple[int, int], list[tuple[complex, complex]]] = {}
    for k, ((a, b), (turn, shift)) in enumerate(zip(pairs.tolist(), poses.tolist(), strict=True)):
        better = seen.setdefault((a, b), [])
        if all(abs(turn - t) + abs(shift - s) > SAME_POSE for t, s in better):
            better.append((turn, shift))
            kept.append(k)
    return fits.rows(kept)


def as_match(pieces: Pieces, fits: Fits, k: int, chance: float, doubt: str, reflection: bool) -> Match:
    """Row k as a Match of the two contours."""
    (a, b), (turn, shift), seam = fits.pairs[k], fits.poses[k], fits.seams[k]
    source, target = pieces.contours[a // 2], pieces.contours[b // 2]
    steps = (seam["first"][0] + np.arange(max(seam["steps"][0], 2))) % pieces.sizes[a]
    across = pieces.outlines[b]
    knots = np.abs(np.diff(across, prepend=across[0], append=across[0])).cumsum()  # a Contour would drop repeats
    laid = turn * pieces.outlines[a][steps, None] + shift
    feet = knots[-1] * Contour(across[:, None].view(float)).locate(laid.view(float))
    laps = np.unwrap(np.append(pieces.positions[b], pieces.positions[b][0]), period=1)
    ours, theirs = (np.unwrap(along, period=1) for along in (pieces.positions[a][steps], np.interp(feet, knots, laps)))
    theirs = np.sort(theirs)[:: 1 if theirs[-1] > theirs[0] else -1]
    carry, transform = PositionMap(source, target, ours, theirs), pieces.transform(fits.pairs[k], fits.poses[k])
    positions = source.standard_positions(SAMPLES), target.standard_positions(SAMPLES)
    rows = np.flatnonzero((positions[0] - ours.min()) % 1 <= max(np.ptp(ours), 1.001 / SAMPLES))
    apart = np.abs(target.shortest_way(carry.positions(positions[0][rows])[:, None] - positions[1]))
    mutual = apart.argmin(axis=0)[apart.argmin(axis=1)] == np.arange(len(rows))
    return Match(
        source=source.standard(SAMPLES),
        target=target.standard(SAMPLES),
        pairs=np.column_stack([rows, apart.argmin(axis=1)])[mutual],
        judge=partial(Verdict, not doubt, doubt, np.full(mutual.sum(), chance)),
        transform=transform,
        distance=relative_residual(transform(source.at(ours)), target.at(theirs)),
        mirrored=bool((a ^ b) & 1),
        method="seating edge to edge",
        settings=Settings("rigid", reflection=reflection, partial=True),
        source_positions=positions[0],
        target_positions=positions[1],
        source_stretch=(float(ours.min() % 1), float(ours.max() % 1)),
        target_stretch=(float(theirs.min() % 1), float((theirs.max() + 1e-9) % 1)),
        carry=carry,
    )


def _tip_to_tip(pieces: Pieces) -> Fits:
    """The last resort, since any two pieces can touch at their farthest points without overlap."""
    seams = np.zeros(1, SEAM)
    seams["first"] = tips = [np.abs(pieces.outlines[face]).argmax() for face in (0, 2)]
    ours, theirs = pieces.outlines[0][tips[0]], pieces.outlines[2][tips[1]]
    turn = -np.sign(theirs / ours)
    return Fits(np.array([[0, 2]]), np.array([[turn, theirs - turn * ours]]), seams)


def _seeds(
    pieces: Pieces, ours: Ints, groups: Ints, free: Bools, reflection: bool, finds: int
) -> Iterator[tuple[Ints, Complexes, Complexes]]:
    """Pairs of faces, each with a probe on the first and the window that it fits on the second."""

    def is_free(faces: Ints, steps: Ints) -> Bools:
        return free[pieces.sites(faces, steps)]

    def best(misfits: Floats, owners: Ints, others: Ints, count: int) -> tuple[Ints, Ints]:
        misfits[groups[owners // 2, None] == groups[others // 2]] = np.inf
        columns = misfits.argsort(axis=1)[:, :count]
        rows, ranks = np.nonzero(np.take_along_axis(misfits, columns, axis=1) < np.inf)
        return rows, columns[rows, ranks]

    targets = np.arange(0, len(pieces.sizes), 1 if reflection else 2)
    keep = max(2, 4 * finds // len(targets))
    others = targets.repeat(keep)
    for count, stride in PROBES if finds > QUICK else PROBES[:-1]:
        steps, span = stride * np.arange(count), stride * (count - 1)
        owners, firsts = np.array([(2 * k, i) for k in ours for i in range(0, pieces.sizes[2 * k], span // 2)]).T
        owners, firsts = (column[is_free(owners, firsts + span // 2)] for column in (owners, firsts))
        probes = pieces.at(owners, firsts[:, None] + steps)
        windows = [
            slide(probes, np.append(z, z[0])[None], np.array([min(span / len(z), 1)]), reflection=False, keep=keep)[:3]
            for z in (pieces.outlines[face] for face in targets)
        ]
        misfits, starts, stops = np.concatenate(windows, axis=3)[:, :, 0]
        backwards = starts > stops
        starts = np.rint(np.where(backwards, starts, 0) * pieces.sizes[others]).astype(int)
        p, w = best(np.where(backwards & is_free(others, starts - span // 2), misfits, np.inf), owners, others, finds)
        yield np.column_stack([owners[p], others[w]]), probes[p], pieces.at(others[w], starts[p, w, None] - steps)

    # A short or worn seam fits almost anywhere, but it is likely to start at a corner of both pieces.
    corners = np.array([(face, i) for face in targets for i in pieces.corners[face]], int).reshape(-1, 2).T
    for start, stop in AT_CORNERS if finds > QUICK else AT_CORNERS[:2]:
        steps, middle = np.arange(start, stop + 1), (start + stop) // 2
        owners, firsts = corners[:, np.isin(corners[0], 2 * ours) & is_free(corners[0], corners[1] + middle)]
        others, lasts = corners[:, is_free(corners[0], corners[1] - middle)]
        arms = pieces.at(owners, firsts[:, None] + steps), pieces.at(others, lasts[:, None] - steps)
        z, v = (points - points.mean(axis=1, keepdims=True) for points in arms)
        p, w = best(len(steps) * v.var(axis=1) - 2 * np.abs(z @ v.conj().T), owners, others, 3 * finds)
        yield np.column_stack([owners[p], others[w]]), arms[0][p], arms[1][w]
