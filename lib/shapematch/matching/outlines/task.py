"""Two whole outlines, or two open curves from end to end."""

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.constraints.one_to_one import OneToOne
from shapematch.constraints.order import Order
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import spread
from shapematch.geometry.transforms import fit, procrustes
from shapematch.matching import hypotheses
from shapematch.matching.hypotheses import MatrixSolver, Way
from shapematch.matching.outlines.confidence import pair_confidence
from shapematch.matching.outlines.distance import distances
from shapematch.matching.outlines.elastic import Refined
from shapematch.matching.outlines.profile import Profiles
from shapematch.matching.position_map import PositionMap
from shapematch.matching.result import Match
from shapematch.matching.settings import Settings
from shapematch.solvers.dynamic_programming import DynamicProgramming
from shapematch.solvers.grouping import PinConflict, sample_counts
from shapematch.solvers.hungarian import Hungarian
from shapematch.solvers.particle_filter import ParticleFilter

FEATURES = "height"


def match_outlines(source: Contour, target: Contour, settings: Settings) -> Match:
    """Solve L under the order constraint, for the target and for its mirror image.

    The default adds two things to dynamic programming: `transfer` is refined between the samples, and closed
    outlines get the distance that collections search by.
    """
    default = settings.method is None and settings.constraint is None
    solver = settings.method or (DynamicProgramming() if default else ParticleFilter())
    assert isinstance(solver, MatrixSolver)
    n, m = sample_counts(solver.samples)
    a, b = source.standard(n), target.standard(m)
    ways = hypotheses.ways(a.closed, settings.reflection)
    features = FEATURES if solver.features is None else solver.features
    L, likeness = hypotheses.local_matrices(a, b, features, ways)

    found = _solve_each(hypotheses.shared_among(solver, len(ways)), a, b, L, settings)
    way = _best_way(a, b, found, likeness)
    pairs, distance = found[way], min(_shortfall(likeness[way], pairs) for way, pairs in found.items())
    ours, theirs = a.points[pairs[:, 0]], b.points[pairs[:, 1]]
    if settings.constraint is not None:  # it may have let the pairs run either way
        mirrored = settings.reflection and procrustes(ours, theirs).mirrored
        way = Way(mirrored, mirrored if a.closed else bool(pairs[-1, 1] < pairs[0, 1]))

    along_source, along_target = _fractions(pairs, n, m, a.closed, way.backwards)
    along_source, along_target = source.from_standard(along_source), target.from_standard(along_target)
    steered = settings.pin or settings.forbid  # such pairs are kept to the letter
    if not (default or steered):  # whole-numbered partners make a staircase of a steady stretch
        along_target[1:-1] = (along_target[:-2] + along_target[1:-1] + along_target[2:]) / 3
    carry = PositionMap(source, target, along_source, along_target)
    if default and a.closed:
        distance = float(distances(Profiles.of([source]), Profiles.of([target]), settings.reflection)[0])
    return Match(
        source=a,
        target=b,
        pairs=pairs,
        confidence=pair_confidence(likeness, way, pairs, a.closed),
        transform=fit(settings.model, ours, theirs, mirrored=way.mirrored),
        distance=distance,
        mirrored=way.mirrored,
        method=type(solver).__name__ + (" with elastic refinement" if default else ""),
        settings=settings,
        L=L[way],
        source_positions=source.standard_positions(n),
        target_positions=target.standard_positions(m),
        carry=Refined(carry, way.mirrored) if default and not steered else carry,
    )


def _shortfall(likeness: Floats, pairs: Ints, power: float = 1) -> float:
    """How far the pairs fall short of giving every vertex a perfect partner, from 0 to 1."""
    return max(1 - float((likeness[*pairs.T] ** power).sum()) / max(min(likeness.shape), len(pairs)), 0.0)


def _best_way(a: Contour, b: Contour, found: dict[Way, Ints], likeness: dict[Way, Floats]) -> Way:
    """A mirror image must win clearly, and more so if the shapes already overlay well without one."""
    costs = {way: _shortfall(likeness[way], pairs, power=0.25) for way, pairs in found.items()}
    best = min(costs, key=costs.__getitem__)
    plain = min((way for way in costs if not way.mirrored), key=costs.__getitem__, default=best)
    if plain == best:
        return best
    ours, theirs = a.points[found[plain][:, 0]], b.points[found[plain][:, 1]]
    misfit = (spread(procrustes(ours, theirs, mirrored=False)(ours) - theirs) / spread(b.points)) ** 2
    margin = 0.05 * costs[best] + min(3 * costs[best], 0.002 + 0.06 * np.exp(-((misfit / 0.02) ** 2))) + 1e-9
    return best if costs[best] + margin < costs[plain] else plain


def _solve_each(
    solver: MatrixSolver, a: Contour, b: Contour, L: dict[Way, Floats], settings: Settings
) -> dict[Way, Ints]:
    """The pairs for each way that the pins and the constraint leave open."""
    # The longer contour for its size leads, so that swapping the two repeats the same random run.
    transpose = settings.constraint is None and a.length / spread(a.points) < b.length / spread(b.points) - 1e-9
    found, conflict = {}, None
    for way, matrix in L.items():
        own = OneToOne() if isinstance(solver, Hungarian) else Order(a.closed, False, way.backwards)
        try:
            pairs = hypotheses.solve(solver, matrix, settings.constraint or own, settings, transpose)
        except PinConflict as error:
            conflict = error
            continue
        if len(pairs):
            found[way] = pairs
    if not found:
        raise conflict or ValueError("The constraint and the forbidden pairs allow no pair at all. Loosen them.")
    return found


def _fractions(pairs: Ints, n: int, m: int, closed: bool, backwards: bool) -> tuple[Floats, Floats]:
    """Each source sample and its partner, interpolated where it has none, as fractions that do not wrap."""
    rows, columns = pairs.T
    if not closed:
        inside = (rows > 0) & (rows < n - 1)
        partners = np.r_[int(backwards), columns[inside] / (m - 1), int(not backwards)]
        return np.linspace(0, 1, n), np.interp(np.arange(n), np.r_[0, rows[inside], n - 1], partners)
    sign = -1 if backwards else 1
    steps = (sign * np.diff(columns, append=columns[0]) - 1) % m + 1
    if steps.sum() != m:  # the pairs are out of order, so go the shorter way from each to the next
        steps = (steps + m // 2) % m - m // 2
    lap = rows[0] + np.arange(n + 1)
    partners = columns[0] + sign * np.append(0, np.cumsum(steps))
    return lap / n, np.interp(lap, np.append(rows, lap[-1]), partners) / m
