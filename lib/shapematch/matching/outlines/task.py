"""Two whole outlines, or two open curves from end to end.

It maximises the summed L of pairs that keep their order (the filter paper's eq. 8 under section 7.3), once for the
target and once for its mirror image. The default does so exactly, by cyclic dynamic programming (Maes 1990) on height
functions (Wang et al. 2012).
"""

from functools import partial

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.constraints.one_to_one import OneToOne
from shapematch.constraints.order import Order
from shapematch.features.local import Features, as_features, compare, describe
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import relative_residual
from shapematch.geometry.transforms import fit, procrustes
from shapematch.matching import fitted
from shapematch.matching.outlines.alignment import Alignment, Finish
from shapematch.matching.outlines.confidence import judge
from shapematch.matching.outlines.distance import distances
from shapematch.matching.outlines.profile import Profiles
from shapematch.matching.result import Match
from shapematch.matching.settings import NO_PAIR, Settings
from shapematch.matching.ways import Way, ways
from shapematch.solvers.dynamic_programming import DynamicProgramming
from shapematch.solvers.grouping import PinConflict
from shapematch.solvers.hungarian import Hungarian
from shapematch.solvers.particle_filter import ParticleFilter
from shapematch.solvers.protocol import Solver

FEATURES = "height"
TIE = 0.002  # costs that are closer than this say nothing
BROADENING = 0.25  # this power of the likeness doubles its tolerance, so that a swung limb still has a say


def match_outlines(source: Contour, target: Contour, settings: Settings) -> Match:
    """The default refines `transfer` between the samples, and gives outlines the distance that collections use."""
    default = settings.method is None and settings.constraint is None
    a, b = source.standard(settings.samples[0]), target.standard(settings.samples[1])
    options = ways(a.closed, settings.reflection)
    solver = settings.solver(DynamicProgramming() if default else ParticleFilter(), len(options))
    L, likeness = _local_matrices(a, b, FEATURES if settings.features is None else settings.features, options)

    found = _solve_each(solver, L, a.closed, settings)
    way = _best_way(a, b, found, likeness)
    pairs, distance = found[way], min(_shortfall(likeness[way], pairs) for way, pairs in found.items())
    ours, theirs = a.points[pairs[:, 0]], b.points[pairs[:, 1]]
    if settings.constraint is not None:  # it may have let the pairs run either way
        mirrored = settings.reflection and procrustes(ours, theirs).mirrored
        way = Way(mirrored, mirrored if a.closed else bool(pairs[-1, 1] < pairs[0, 1]))

    if default and a.closed:
        distance = float(distances(Profiles.of([source]), Profiles.of([target]), settings.reflection)[0])
    return Match(
        source=a,
        target=b,
        pairs=pairs,
        judge=partial(judge, likeness, way, pairs, a.closed),
        transform=fit(settings.model, ours, theirs, mirrored=way.mirrored),
        distance=distance,
        mirrored=way.mirrored,
        method=type(solver).__name__ + (" with elastic refinement" if default else ""),
        settings=settings,
        L=L[way],
        source_positions=source.standard_positions(len(a)),
        target_positions=target.standard_positions(len(b)),
        carry=Alignment(source, target, pairs, settings.samples, way, _finish(default, settings)),
        anchors=(ours, theirs),
    )


def _local_matrices(
    source: Contour, target: Contour, features: Features, options: list[Way]
) -> tuple[dict[Way, Floats], dict[Way, Floats]]:
    """For each way: L, and how alike each two vertices are from 0 to 1. Columns keep the target's order."""
    chosen = as_features(features)
    ours = describe(chosen, source)
    L, likeness = {}, {}
    for way in options:
        theirs = [values[::-1] if way.backwards else values for values in describe(chosen, way.view(target))]
        L[way], likeness[way] = compare(chosen, ours, theirs)
    return L, likeness


def _finish(default: bool, settings: Settings) -> Finish:
    if settings.pin or settings.forbid:
        return "as paired"
    return "elastic" if default else "smoothed"


def _shortfall(likeness: Floats, pairs: Ints, power: float = 1) -> float:
    """How far the pairs fall short of giving every vertex a perfect partner, from 0 to 1."""
    return max(1 - float((likeness[*pairs.T] ** power).sum()) / max(min(likeness.shape), len(pairs)), 0.0)


def _best_way(a: Contour, b: Contour, found: dict[Way, Ints], likeness: dict[Way, Floats]) -> Way:
    """A mirror image must win clearly, and more so if the shapes already overlay well without one."""
    costs = {way: _shortfall(likeness[way], pairs, BROADENING) for way, pairs in found.items()}
    best = min(costs, key=costs.__getitem__)
    plain = min((way for way in costs if not way.mirrored), key=costs.__getitem__, default=best)
    if plain == best:
        return best
    ours, theirs = a.points[found[plain][:, 0]], b.points[found[plain][:, 1]]
    residual = relative_residual(procrustes(ours, theirs, mirrored=False)(ours), theirs)
    overlay = fitted.OVERLAY_MARGIN * np.exp(-((residual / fitted.OVERLAY_RESIDUAL) ** 4))
    # The cap lets an exact mirror image win, however nearly symmetric the shape.
    margin = fitted.MIRROR_MARGIN * costs[best] + min(TIE + overlay, 3 * costs[best]) + 1e-9
    return best if costs[best] + margin < costs[plain] else plain


def _solve_each(solver: Solver, L: dict[Way, Floats], closed: bool, settings: Settings) -> dict[Way, Ints]:
    """The pairs for each way that the pins and the constraint leave open."""
    found, conflict = {}, None
    for way, matrix in L.items():
        own = OneToOne() if isinstance(solver, Hungarian) else Order(closed, False, way.backwards)
        try:
            pairs = settings.solve(solver, matrix, own)
        except PinConflict as error:
            conflict = error
            continue
        if len(pairs):
            found[way] = pairs
    if not found:
        raise conflict or ValueError(NO_PAIR)
    return found
