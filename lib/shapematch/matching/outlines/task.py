"""Two whole outlines, or two open curves from end to end.

It maximises the summed L of pairs that keep their order (the filter paper's eq. 8 under section 7.3), once for the
target and once for its mirror image. The default does so exactly, by cyclic dynamic programming (Maes 1990) on height
functions (Wang et al. 2012).
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.constraints.one_to_one import OneToOne
from shapematch.constraints.order import Order
from shapematch.features.local import Features, as_features, compare, describe
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import relative_residual
from shapematch.geometry.transforms import fit, procrustes
from shapematch.matching import fitted
from shapematch.matching.outlines.alignment import Alignment
from shapematch.matching.outlines.confidence import Judge
from shapematch.matching.outlines.distance import distances
from shapematch.matching.outlines.profile import Profiles
from shapematch.matching.outlines.stalks import Body, bodies
from shapematch.matching.result import Match
from shapematch.matching.settings import NO_PAIR, Settings
from shapematch.matching.ways import Way, ways
from shapematch.solvers.dynamic_programming import DynamicProgramming, best_chain
from shapematch.solvers.grouping import PinConflict
from shapematch.solvers.hungarian import Hungarian
from shapematch.solvers.particle_filter import ParticleFilter
from shapematch.solvers.protocol import Solver

FEATURES = "height"
TIE = 0.002  # costs that are closer than this say nothing
BROADENING = 0.25  # this power of the likeness doubles its tolerance, so that a swung limb still has a say


class _Solved(NamedTuple):
    """The samples of two contours, and for each way that is open: L, the likeness and the pairs."""

    a: Contour
    b: Contour
    L: dict[Way, Floats]
    likeness: dict[Way, Floats]
    found: dict[Way, Ints]

    @classmethod
    def of(cls, source: Contour, target: Contour, settings: Settings) -> "_Solved":
        a, b = source.standard(settings.samples[0]), target.standard(settings.samples[1])
        options = ways(a.closed, settings.reflection)
        solver = settings.solver(DynamicProgramming() if settings.automatic else ParticleFilter(), len(options))
        L, likeness = _local_matrices(a, b, FEATURES if settings.features is None else settings.features, options)
        return cls(a, b, L, likeness, _solve_each(solver, L, a.closed, settings))

    @property
    def shortfall(self) -> float:
        return min(_shortfall(self.likeness[way], pairs) for way, pairs in self.found.items())


def match_outlines(source: Contour, target: Contour, settings: Settings) -> Match:
    """The default refines `transfer` between the samples. On outlines it also sets stalks aside, and gives the
    distance that collections search by, plus what any pins cost."""
    ours, theirs, free = Body(source), Body(target), None
    if settings.automatic and source.closed:
        # Pins name the samples of an earlier match, so they must have no say in where the samples lie.
        ours, theirs = bodies(source, target, settings.reflection)
        free = _Solved.of(ours.contour, theirs.contour, settings.free)
    if ours.share or theirs.share:
        places = [
            body.contour.locate(whole.at(at))
            for body, whole, at in zip(
                (ours, theirs), (source, target), np.reshape(settings.landmarks, (-1, 2)).T, strict=True
            )
        ]
        settings = replace(settings, landmarks=tuple(zip(*places, strict=True)))
    settings = settings.pinned_on(ours.contour, theirs.contour)
    solved = free if free and _obeys(free, settings) else _Solved.of(ours.contour, theirs.contour, settings)

    a, b, L, likeness, found = solved
    way = _best_way(a, b, found, likeness)
    pairs, distance = found[way], solved.shortfall
    xy, uv = a.points[pairs[:, 0]], b.points[pairs[:, 1]]
    judge = Judge(found, likeness, way, a.closed, settings.pin)
    if settings.constraint is not None:  # it may have let the pairs run either way
        mirrored = settings.reflection and procrustes(xy, uv).mirrored
        way = Way(mirrored, mirrored if a.closed else bool(pairs[-1, 1] < pairs[0, 1]))
    if free:
        distance = max(distance - free.shortfall, 0.0)
        distance += float(distances(Profiles.of([source]), Profiles.of([target]), settings.reflection)[0])
    return Match(
        source=a,
        target=b,
        pairs=pairs,
        judge=judge,
        transform=fit(settings.model, xy, uv, mirrored=way.mirrored),
        distance=distance,
        mirrored=way.mirrored,
        method=_name(settings, bool(ours.share or theirs.share)),
        settings=settings,
        L=L[way],
        source_positions=ours.on_outline(ours.contour.standard_positions(len(a)), source),
        target_positions=theirs.on_outline(theirs.contour.standard_positions(len(b)), target),
        carry=Alignment(ours.contour, theirs.contour, pairs, way, settings),
        anchors=(xy, uv),
    )


def _obeys(solved: _Solved, settings: Settings) -> bool:
    """Whether the pairs hold every pin and no forbidden pair."""
    if not (settings.pin or settings.forbid):
        return True
    held = set(map(tuple, solved.found[_best_way(solved.a, solved.b, solved.found, solved.likeness)].tolist()))
    return held.issuperset(settings.pin) and held.isdisjoint(settings.forbid)


def _name(settings: Settings, trimmed: bool) -> str:
    if settings.automatic:
        return "DynamicProgramming with elastic refinement" + (", a stalk set aside" if trimmed else "")
    return type(settings.solver(ParticleFilter())).__name__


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
        if settings.automatic and not (settings.pin or settings.forbid):  # there is nothing to check
            found[way] = best_chain(matrix, closed, way.backwards)
            continue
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
