"""Pieces that touch: the seam between two, the evidence that it is real, and the rigid motion that closes it.

Seating minimises the squared gaps across the seams, point to line, less one even gap for wear and tracing.
"""

import numpy as np
from numpy.typing import NDArray

from shapematch._numeric import Complexes, Floats, Ints, inline_kernel, kernel
from shapematch.matching import fitted
from shapematch.matching.parts.pieces import MARGIN, MOST_STEPS, Faces, after

TIGHTEST, LOOSEST = 0.3, 2.5  # a seam bears gaps of three times its own, within these bounds
SHORTEST = 5  # steps
FAINT = 0.02  # bends shallower than this, in radians, count as straight
DAMPING, WEAR_PRICE = 0.003, 0.03  # a plain seam could slide, and could not tell wear from a shift
#: A seam's first step and number of steps on each face, its root mean square gap, and four clues.
SEAM = np.dtype(
    [("first", int, 2), ("steps", int, 2), *((name, float) for name in ["gap", "bends", "corners", "flush", "overlap"])]
)
Seams = NDArray[np.void]
EVEN = 8.0  # the evidence at which a join is as likely right as wrong
PLAIN = 0.25  # a crack bends by more than this a step
BEARABLE = 7.0  # the overlap that jitter alone may cause


def evidence(seams: Seams) -> Floats:
    """The logarithm of how much likelier a real seam is to look like this than an accident is, up to a constant."""
    # Rims and borders are long and plain, and cracks are not.
    bends = seams["bends"] - np.maximum(PLAIN * (seams["steps"][:, 0] - 2 * SHORTEST) - seams["bends"], 0)
    per_bend, per_corner, per_flush = fitted.SEAM_WEIGHTS
    return np.asarray(per_bend * bends + per_corner * seams["corners"] + per_flush * seams["flush"] - clash(seams))


def clash(seams: Seams) -> Floats:
    """What overlap takes from the evidence."""
    overlap = seams["overlap"] / BEARABLE
    return np.asarray(overlap + overlap**2 / 5)


def seat(faces: Faces, pairs: Ints, poses: Complexes, trials: Ints, rounds: int = 5) -> tuple[Complexes, Seams]:
    """Close seams. In each row of `pairs` and `poses` the first face moves, as one with all others of its trial.

    Return the motion of each trial, and the seam of each row.
    """
    firsts, poses = np.unique(trials, return_index=True)[1], poses.copy()
    motions, wear, slack = np.tile([1, 0j], (len(firsts), 1)), np.zeros(len(firsts)), np.full(len(firsts), LOOSEST)
    for _ in range(rounds):
        sums = np.add.reduceat(touch(faces, pairs, poses, wear[trials], slack[trials])[1], firsts)
        move = -np.linalg.solve(sums[:, :4, :4] + 1e-6 * np.eye(4), sums[:, :4, 4:])[..., 0]
        left = np.abs(sums[:, 4, 4] + (sums[:, 4, :4] * move).sum(axis=1)) / (sums[:, 3, 3] + 1e-9)
        slack = np.clip(3 * np.sqrt(left), np.maximum(slack / 2, TIGHTEST), LOOSEST)
        motion, wear = as_pose(move), np.clip(wear + move[:, 3], -LOOSEST / 2, LOOSEST)
        motions, poses[:, 0] = after(motion, motions), after(motion[trials], poses[:, 0])
    return motions, touch(faces, pairs, poses, wear[trials], slack[trials], judged=True)[0]


def as_pose(move: Floats) -> Complexes:
    """Rows (spin, x, y) as poses, by Cayley's map, which keeps the centre of the spin where it is."""
    half = 0.5j * move[:, :1]
    return np.asarray(np.hstack([1 + half, move[:, 1:2] + 1j * move[:, 2:3]]) / (1 - half))


def touch(
    faces: Faces, pairs: Ints, poses: Complexes, wear: Floats, slack: Floats, judged: bool = False
) -> tuple[Seams, Floats]:
    """Each pair's seam, and the normal equations in (spin, x, y, wear) of its first face, bordered by the gaps."""
    seams, sums = np.zeros(len(pairs), SEAM), np.zeros((len(pairs), 5, 5))
    _touch(faces, np.ascontiguousarray(pairs), np.ascontiguousarray(poses), wear, slack, judged, seams, sums)
    return seams, sums


@kernel
def _touch(
    faces: Faces, pairs: Ints, poses: Complexes, wear: Floats, slack: Floats, judged: bool, seams: Seams, sums: Floats
) -> None:
    points, normals, starts = faces.points, faces.normals, faces.starts
    gaps, facing, feet = np.empty(MOST_STEPS), np.empty(MOST_STEPS), np.empty(MOST_STEPS, np.int64)
    for k in range(len(pairs)):
        a, b, seam, back = pairs[k, 0], pairs[k, 1], seams[k], poses[k, 1, 0].conjugate()
        ours, theirs, outwards = (
            points[starts[a] : starts[a + 1]],
            points[starts[b] : starts[b + 1]],
            normals[starts[a] :],
        )
        turn, shift, n = back * poses[k, 0, 0], back * (poses[k, 0, 1] - poses[k, 1, 1]), len(ours)
        gap, foot = 0.0, starts[b]
        for i in range(n):
            # A point far from the other piece vouches for the next, which is only a step nearer.
            gap, foot = (gap - 1, foot) if gap > 3 * LOOSEST else _gap(faces, b, turn * ours[i] + shift)
            gaps[i], feet[i] = gap - wear[k], foot
            facing[i] = -(turn * outwards[i] * normals[foot].conjugate()).real
        first, steps = _closest_run(gaps[:n], facing, slack[k])
        for lap in range(first, first + steps):
            i = lap if lap < n else lap - n
            normal = 0.5 * (poses[k, 1, 0] * normals[feet[i]] - poses[k, 0, 0] * outwards[i])
            z = poses[k, 0, 0] * ours[i] + poses[k, 0, 1]
            _add(sums[k], z, normal, -1.0, min(max(gaps[i], -slack[k]), slack[k]))
            if lap in (first, first + steps - 1):
                _add(sums[k], z, 1j * normal * np.sqrt(DAMPING * steps), 0.0, 0.0)
        seam["gap"] = np.sqrt(sums[k, 4, 4] / max(steps, 1))
        _add(sums[k], 0j, 0j, np.sqrt(WEAR_PRICE * steps), np.sqrt(WEAR_PRICE * steps) * wear[k])
        if not judged:
            continue
        for i in range(n):
            lies_on = facing[i] < -0.9 and abs(gaps[i]) < slack[k]  # along the same edge, on the same side
            seam["overlap"] += 1 if lies_on else min(max(-gaps[i] / slack[k] - 1, 0), 2)
        for j in range(0, len(theirs), 4):  # a small piece may lie wholly inside ours
            seam["overlap"] += 4 if _gap(faces, a, (theirs[j] - shift) * turn.conjugate())[0] < -2 * LOOSEST else 0
        if steps >= SHORTEST:
            last = (first + steps - 1) % n
            start, stop = feet[last] - starts[b], feet[first] - starts[b]
            seam["first"][0], seam["steps"][0] = first, steps
            seam["first"][1], seam["steps"][1] = start, (stop - start) % len(theirs) + 1
            seam["bends"] = _shared_bends(ours, gaps, first, steps)
            for i, j, way in ((first, stop, -1), (last, start, 1)):
                corners, flush = _ending(ours, theirs, turn, shift, i, j, way)
                seam["corners"] += corners
                seam["flush"] += flush


@inline_kernel
def _gap(faces: Faces, face: int, z: complex) -> tuple[float, int]:
    """How far outside the face a point lies, and the nearest sample."""
    points, normals, starts, radii, nearest, inside = faces
    low, high, radius, half = starts[face], starts[face + 1], radii[face], nearest.shape[1] // 2
    if not z.real**2 + z.imag**2 < 0.999 * radius**2:
        return np.sqrt(z.real**2 + z.imag**2) - radius + MARGIN, low
    x, y, foot, least = int((z.real / radius + 1) * half), int((z.imag / radius + 1) * half), low, np.inf
    for node in range(4):  # the corners of the cell, which may lie on both sides of a thin limb
        sample = low + nearest[face, x + node // 2, y + node % 2]
        off = z - points[sample]
        if off.real**2 + off.imag**2 < least:
            foot, least = sample, off.real**2 + off.imag**2
    off = (z - points[foot]) * normals[foot].conjugate()
    for _ in range(2 if abs(off.real) < 2 * LOOSEST else 0):
        foot += int(np.rint(min(max(off.imag, -3), 3)))
        foot += high - low if foot < low else low - high if foot >= high else 0
        off = (z - points[foot]) * normals[foot].conjugate()
    if off.real**2 + off.imag**2 < 4:
        return off.real, foot
    # Farther off, the normal at a worn tip may point the wrong way, so the grid must agree.
    within = off.real < 0 and (
        inside[face, x, y] or inside[face, x + 1, y + 1] or inside[face, x + 1, y] or inside[face, x, y + 1]
    )
    return (-1 if within else 1) * np.sqrt(off.real**2 + off.imag**2), foot


@inline_kernel
def _closest_run(gaps: Floats, facing: Floats, slack: float) -> tuple[int, int]:
    """The start and length of the best run of samples that are close and face the other piece (Kadane's algorithm)."""
    n, first, steps, best, start, credit = len(gaps), 0, 0, 0.0, 0, 0.0
    for lap in range(2 * n):
        i = lap if lap < n else lap - n
        credit += max(1 - (gaps[i] / slack) ** 2, -3.0) if facing[i] > 0.7 else -3.0
        if credit <= 0 or lap - start >= n:
            start, credit = lap + 1, 0.0
            if start >= n:
                break
        elif credit > best:
            first, steps, best = start, lap + 1 - start, credit
    return first, steps


@inline_kernel
def _add(sums: Floats, z: complex, normal: complex, wear: float, gap: float) -> None:
    row = ((z.conjugate() * normal).imag, normal.real, normal.imag, wear, gap)
    for p in range(5):
        for q in range(5):
            sums[p, q] += row[p] * row[q]


@kernel
def _shared_bends(ours: Complexes, gaps: Floats, first: int, steps: int) -> float:
    """A bend counts by the logarithm of its depth over that of the bend in the gaps, so a line counts for nothing."""
    n, total = len(ours), 0.0
    for reach in (2, 4, 8, 16):
        for i in range(first + reach, first + steps - reach, reach // 2):
            before, here, beyond = (i - reach) % n, i % n, (i + reach) % n
            chord = ours[beyond] - ours[before]
            bend = ((ours[before] - 2 * ours[here] + ours[beyond]) * chord.conjugate()).imag / (abs(chord) + 1e-9)
            miss, faint = gaps[before] - 2 * gaps[here] + gaps[beyond], (FAINT * reach) ** 2
            total += np.log((bend**2 + (bend - miss) ** 2 + faint) / (2 * miss**2 + faint)) / (4 if reach < 8 else 2.7)
    return total


@kernel
def _ending(
    ours: Complexes, theirs: Complexes, turn: complex, shift: complex, i: int, j: int, way: int
) -> tuple[float, float]:
    """From 0 to 1: whether both pieces have a corner where the seam ends, and whether one edge carries on the other."""
    n, m = len(ours), len(theirs)
    along = (turn * (ours[i] - ours[(i - 5 * way) % n])).conjugate()
    a, b = turn * ours[(i + 3 * way) % n] + shift, theirs[(j - 3 * way) % m]
    a_on, b_on = turn * ours[(i + 9 * way) % n] + shift - a, theirs[(j - 9 * way) % m] - b
    corner = min(way * np.angle(a_on * along), -way * np.angle(b_on * along))
    kink = np.angle(-a_on * b_on.conjugate())
    ledge = ((a - b) * (a_on - b_on).conjugate()).imag / (abs(a_on - b_on) + 1e-9)
    return min(max(corner, 0), 1), np.exp(-((kink / 0.5) ** 2) - (ledge / 1.2) ** 2)
