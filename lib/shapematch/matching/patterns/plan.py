"""Which bases the default search tries, how loosely, and in what order."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from shapematch._numeric import Ints
from shapematch.matching.patterns.refinement import Task
from shapematch.solvers.bases import AFFINE, RIGID, spread_base

FEW = 12  # points: every base of such a pattern is a local one too
CHEAP = 30_000  # poses: a pass this small is not worth preceding by a smaller one
PARALLAX_POINTS = 80  # in denser fields, parallax would make any pose fit


class Pass(NamedTuple):
    """One listing of the images of a base. Lengths are in units of the field's spacing."""

    priority: float
    poses: float  # roughly how many it will try
    local: bool  # whether the base is a few neighbours, or spans the pattern
    number: int  # of the base among those of its kind
    tolerance: float  # on the lengths of edges
    reach: float  # of edges whose length the model leaves open
    parallax: bool = False


def plan(task: Task, size: int) -> list[Pass]:
    """Every pass that may be needed. A base is tried more loosely once that costs less than new bases."""
    (count, dimensions), points = task.pattern.shape, len(task.field.spacing)
    partial, kinds = task.freedom.partial, []
    if task.model == RIGID:
        width = 2 * task.freedom.radius / task.field.typical
        for local, length in ((False, width), (True, width * (5 / count) ** (1 / dimensions))):
            for tolerance in (1.0, 1 / 3, 1 / 12, 1 / 48):
                shell = min(points, 12 * tolerance * length ** (dimensions - 1))
                poses = points * (1 + shell) * (1 + 25 * length * tolerance**2) ** (size - 2)
                kinds.append(Pass(0, poses, local, 0, tolerance, np.inf))
                if tolerance < 1 and (poses < CHEAP or shell < 4):
                    break
            if count <= FEW or (kinds[1].poses < CHEAP and not partial):
                break
    else:
        open_edges = size - 1 if task.model == AFFINE else 1
        poses = float(points) ** (1 + open_edges)
        kinds.append(Pass(0, poses, False, 0, 1 / 3, np.inf))
        if partial and count > FEW:  # a wide base may never fit in the overlap
            kinds.append(Pass(0, 2 * poses, True, 0, 1 / 3, np.inf))
        if task.model == AFFINE and size == 3 == dimensions + 1 and 8 <= count <= points <= PARALLAX_POINTS:
            kinds += [Pass(0, 1.5 * poses, local, 0, 1 / 3, np.inf, parallax=True) for local in (False, True)]
        for neighbours in (12, 48, 192, 768):
            if 4 * neighbours < points and poses > 10 * CHEAP:
                reach = (neighbours / 3) ** (1 / dimensions)
                kinds.append(Pass(0, points * neighbours**open_edges, True, 0, 1 / 3, reach))
    # When every point has a partner, another base seldom succeeds where the first failed.
    return sorted(
        Pass(kind.poses * (number + 1) ** (1 if partial else 2), kind.poses, kind.local, number, *kind[4:])
        for kind in kinds
        for number in range(24 if partial else 4)
    )


def wide_bases(task: Task, size: int) -> Iterator[Ints]:
    """Well-spread bases that share no point while points last, so that a spurious one spoils few of them."""
    pattern, pins = task.pattern, np.flatnonzero(task.pinned >= 0)
    yield (base := spread_base(pattern, size, pins[0] if len(pins) else -1))
    seen, unused = {frozenset(base.tolist())}, np.ones(len(pattern), bool)
    for first in np.argsort(-np.sum((pattern - pattern.mean(axis=0)) ** 2, axis=1), kind="stable")[:200]:
        unused[base] = False
        if unused.sum() < max(size, len(pattern) // 3):
            unused[:] = True
        first = pins[0] if len(pins) else first
        unused[first] = True if len(pins) or unused.all() else unused[first]
        rows = np.flatnonzero(unused)
        base = rows[spread_base(pattern[rows], size, int(np.searchsorted(rows, first)) if unused[first] else -1)]
        if len(base) == size and frozenset(base.tolist()) not in seen:
            seen.add(frozenset(base.tolist()))
            yield base


def local_bases(task: Task, size: int, neighbours: int) -> Iterator[Ints]:
    """Bases among a few neighbours, from the middle of the pattern first and then from all over it."""
    pattern, pins = task.pattern, np.flatnonzero(task.pinned >= 0)
    outwards = np.argsort(np.sum((pattern - pattern.mean(axis=0)) ** 2, axis=1), kind="stable")
    for number, first in enumerate(outwards[:: max(1, len(pattern) // 24, neighbours // 2 - 2)]):
        first = pins[0] if len(pins) else first
        around = np.argsort(np.sum((pattern - pattern[first]) ** 2, axis=1), kind="stable")
        rows = np.append(first, around[: neighbours + (number if len(pins) else 0)])
        if len(base := rows[spread_base(pattern[rows], size, 0)]) == size:
            yield base
