"""Pieces that touch: the seam between two, and the rigid motion that closes it.

Seating minimises the squared gaps across the seams, point to line, less one even gap for wear and tracing.
"""

import numpy as np
from numpy.typing import NDArray

from shapematch._numeric import Bools, Complexes, Floats, Ints, inline_kernel, kernel
from shapematch.matching.parts.clues import CLUES, REACHES, read_bends, read_end, weighed
from shapematch.matching.parts.pieces import MARGIN, MOST_STEPS, Faces, Pieces, after

TIGHTEST, LOOSEST = 0.3, 2.5  # a seam bears gaps of three times its own, within these bounds
DRIFT = 0.03  # small errors add up across large groups, so they bear at least this for each two pieces that meet
SHORTEST = 5  # steps
ROUNDS = 5  # of Gauss-Newton
DAMPING, WEAR_PRICE = 0.003, 0.03  # a plain seam could slide, and could not tell wear from a shift
BEARABLE = 7.0  # the samples that jitter alone may put inside another piece
#: A seam's first step and number of steps on each face, its root mean square gap, the evidence that it gives, and
#: what the overlap of its pieces takes from that.
SEAM = np.dtype([("first", int, 2), ("steps", int, 2), ("gap", float), ("evidence", float), ("clash", float)])
Seams = NDArray[np.void]


def seat(pieces: Pieces, pairs: Ints, poses: Complexes, trials: Ints, free: Bools) -> tuple[Complexes, Seams]:
    """Close seams. In each row of `pairs` and `poses` the first face moves, as one with all others of its trial.

    Return the motion of each trial, and the seam of each row, weighed in view of the sites that are still `free`.
    """
    firsts, poses = np.unique(trials, return_index=True)[1], poses.copy()
    motions, wear, slack = np.tile([1, 0j], (len(firsts), 1)), np.zeros(len(firsts)), np.full(len(firsts), LOOSEST)
    tightest = np.maximum(DRIFT * np.bincount(trials), TIGHTEST)
    for _ in range(ROUNDS):
        sums = np.add.reduceat(touch(pieces.faces, pairs, poses, wear[trials], slack[trials])[1], firsts)
        move = -np.linalg.solve(sums[:, :4, :4] + 1e-6 * np.eye(4), sums[:, :4, 4:])[..., 0]
        left = np.abs(sums[:, 4, 4] + (sums[:, 4, :4] * move).sum(axis=1)) / (sums[:, 3, 3] + 1e-9)
        slack = np.clip(3 * np.sqrt(left), np.maximum(slack / 2, tightest), LOOSEST)
        motion, wear = as_pose(move), np.clip(wear + move[:, 3], -LOOSEST / 2, LOOSEST)
        motions, poses[:, 0] = after(motion, motions), after(motion[trials], poses[:, 0])
    seams, _, clues = touch(pieces.faces, pairs, poses, wear[trials], slack[trials], judged=True)
    before, beyond = (free[pieces.sites(pairs, seams["first"] + steps)] for steps in (-5, seams["steps"] + 4))
    taken = ~np.column_stack([before[:, 0] & beyond[:, 1], beyond[:, 0] & before[:, 1]])
    seams["evidence"] = weighed(np.dstack([clues, taken])) * (seams["steps"][:, 0] > 0)
    return motions, seams


def as_pose(move: Floats) -> Complexes:
    """Rows (spin, x, y) as poses, by Cayley's map, which keeps the centre of the spin where it is."""
    half = 0.5j * move[:, :1]
    return np.asarray(np.hstack([1 + half, move[:, 1:2] + 1j * move[:, 2:3]]) / (1 - half))


def touch(
    faces: Faces,
    pairs: Ints,
    poses: Complexes,
    wear: Floats | float = 0.0,
    slack: Floats | float = LOOSEST,
    judged: bool = False,
) -> tuple[Seams, Floats, Floats]:
    """For each pair: its seam; the normal equations in (spin, x, y, wear) of its first face, bordered by the gaps;
    and the clues at both ends. Unless it is `judged`, a seam holds only its gap, and there are no clues.
    """
    count, pairs, poses = len(pairs), np.ascontiguousarray(pairs), np.ascontiguousarray(poses)
    seams, sums, clues = np.zeros(count, SEAM), np.zeros((count, 5, 5)), np.zeros((count if judged else 0, 2, CLUES))
    _touch(faces, pairs, poses, np.full(count, wear), np.full(count, slack), seams, sums, clues)
    return seams, sums, clues


@kernel
def _touch(
    faces: Faces, pairs: Ints, poses: Complexes, wear: Floats, slack: Floats, seams: Seams, sums: Floats, clues: Floats
) -> None:
    points, normals, starts = faces.points, faces.normals, faces.starts
    gaps, facing, feet = np.empty(MOST_STEPS), np.empty(MOST_STEPS), np.empty(MOST_STEPS, np.int64)
    for k in range(len(pairs)):
        a, b, seam, back = pairs[k, 0], pairs[k, 1], seams[k], poses[k, 1, 0].conjugate()
        ours, theirs = points[starts[a] : starts[a + 1]], points[starts[b] : starts[b + 1]]
        turn, shift, n = back * poses[k, 0, 0], back * (poses[k, 0, 1] - poses[k, 1, 1]), len(ours)
        gap, foot, outwards = 0.0, starts[b], normals[starts[a] :]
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
        if not len(clues):
            continue
        overlap = 0.0
        for i in range(n):
            lies_on = facing[i] < -0.9 and abs(gaps[i]) < slack[k]  # along the same edge, on the same side
            overlap += 1 if lies_on else min(max(-gaps[i] / slack[k] - 1, 0), 2)
        for j in range(0, len(theirs), 4):  # a small piece may lie wholly inside ours
            overlap += 4 if _gap(faces, a, (theirs[j] - shift) * turn.conjugate())[0] < -2 * LOOSEST else 0
        seam["clash"] = overlap / BEARABLE + (overlap / BEARABLE) ** 2 / 5
        if steps >= SHORTEST:
            last = (first + steps - 1) % n
            start, stop = feet[last] - starts[b], feet[first] - starts[b]
            seam["first"][0], seam["steps"][0] = first, steps
            seam["first"][1], seam["steps"][1] = start, (stop - start) % len(theirs) + 1
            laid, noise, ends = turn * ours + shift, np.hypot(faces.noise[a], faces.noise[b]), 3 + 2 * len(REACHES)
            for end, (i, j, way) in enumerate(((first, stop, -1), (last, start, 1))):
                clues[k, end, :3] = np.log(steps + 1), np.log(seam["gap"] + 0.02), np.log(noise)
                read_end(laid, theirs, i, j, way, clues[k, end, ends:])
            read_bends(ours, gaps, first, steps, noise, clues[k, :, 3:])


@inline_kernel
def _gap(faces: Faces, face: int, z: complex) -> tuple[float, int]:
    """How far outside the face a point lies, and the nearest sample."""
    points, normals, starts, radii, _, nearest, inside = faces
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
