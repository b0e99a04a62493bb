"""Named methods for partial matches: one L and one learned window for each guess at scale, direction and mirror."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from heapq import nlargest
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.constraints.base import as_pairs
from shapematch.constraints.order import Order
from shapematch.constraints.window import Window
from shapematch.features.base import Feature
from shapematch.features.bends import Bends
from shapematch.features.curvature import Curvature
from shapematch.features.distance_signature import DistanceSignature
from shapematch.features.local import as_features, describe, likeness
from shapematch.geometry.contour import Contour
from shapematch.matching.hypotheses import Way, shared_among, solve, ways
from shapematch.matching.parts.placements import NEAR, Placement, sample_pair
from shapematch.matching.parts.tracks import Track
from shapematch.matching.position_map import PositionMap
from shapematch.matching.settings import Settings
from shapematch.solvers.dynamic_programming import DynamicProgramming
from shapematch.solvers.particle_filter import ParticleFilter
from shapematch.solvers.two_passes import two_passes

RUNS = 8  # the hypotheses with the strongest diagonals are solved, and share the particles
LEEWAY = 1.2  # by which a window's slope may differ from its hypothesis
HALF_STEP = 1.13  # of the guesses at the scale
SIGMA_MIN = 0.02  # of the columns
NEIGHBOURHOODS: dict[type, str] = {Bends: "reach", Curvature: "smoothing", DistanceSignature: "sigma_w"}


class _Hypothesis(NamedTuple):
    promise: float
    ratio: float
    way: Way
    L: Floats
    window: Window


@dataclass(frozen=True, eq=False)
class Run:
    """What the solver made of one hypothesis. Rows of L belong to our track, and columns to theirs."""

    L: Floats
    pairs: Ints
    mirrored: bool
    #: For each point of our track, the position on theirs that the pairs suggest.
    along: Floats
    #: The positions of the pinned pairs on both contours.
    pins: Floats

    def adopt(self, placement: Placement, ours: Track, theirs: Track) -> Placement:
        """The placement with this run's pairs, bent through the pins at a cost in merit."""
        placement = replace(placement, pairs=self.pairs, L=self.L)
        if not len(self.pins):
            return placement
        along_ours, along_theirs = placement.along_source, placement.along_target
        at = self.pins[:, 0] - ours.contour.closed * np.rint(self.pins[:, 0] - along_ours.mean())
        knots = np.union1d(along_ours, at)[:: 1 if along_ours[-1] > along_ours[0] else -1]
        way = PositionMap(ours.contour, theirs.contour, along_ours, along_theirs)
        misses = self.pins[:, 1] - way.positions(at)
        misses -= theirs.contour.closed * np.rint(misses)
        moved = way.positions(knots) + np.interp(knots, np.sort(at), misses[at.argsort()])
        cost = float(((misses / NEAR) ** 2).sum())
        placement = replace(placement, along_source=knots, along_target=moved, merit=placement.merit - cost)
        if np.abs(misses).max() > 2 * NEAR:
            return replace(placement, trust=0.0, doubt="no stretch that fits passes through the pinned pairs")
        return placement


def solver_for(settings: Settings) -> ParticleFilter | DynamicProgramming | None:
    """What must solve L, or None if nothing in the settings calls for a matrix."""
    if isinstance(settings.method, ParticleFilter | DynamicProgramming):
        return settings.method
    if settings.constraint is not None:
        return ParticleFilter()
    return DynamicProgramming() if settings.pin else None


def solve_hypotheses(
    ours: Track, theirs: Track, ratios: Floats, reach: float, settings: Settings, swapped: bool
) -> list[Run]:
    """Solve the most promising hypotheses.

    Args:
        ratios: the guesses at our length over theirs, once both are at one scale.
        reach: that of the default feature, as a share of our length.
        swapped: whether our track is the target, to which pins and a constraint of the caller's refer.
    """
    solver = solver_for(settings)
    assert solver is not None
    way_round = -1 if swapped else 1
    counts = sample_pair(settings)[::way_round]
    a, b = ours.contour.standard(counts[0]), theirs.contour.standard(counts[1])
    shape = len(a), len(b)
    pin, forbid = (as_pairs(pairs, sample_pair(settings))[:, ::way_round] for pairs in (settings.pin, settings.forbid))
    options = ways(False, settings.reflection)
    if settings.constraint is None:
        options = [way for way in options if _keeps_order(pin, shape, b.closed, way)] or options

    chosen = () if solver.features is None else as_features(solver.features)

    def guess(ratio: float, options: list[Way]) -> Iterator[_Hypothesis]:
        features = chosen or (Bends(reach=reach * ratio),)
        their_values, shortened = describe(features, b), [_shortened(feature, ratio) for feature in features]
        slope = ratio * (len(b) - (not b.closed)) / (len(a) - 1)
        for way in options:
            # An open curve is described in the direction given, so it is ours that is turned round.
            values = describe(shortened, way.view(Contour(a.points, closed=False)))
            # Eq. 5 would raise a row that is like nothing, and the hypotheses would not compare.
            L = likeness(features, [v[::-1] if way.backwards else v for v in values], their_values)
            L = _outstanding(L) if settings.partial else L
            window = Window(
                (slope / LEEWAY, slope * LEEWAY), b.closed, False, way.backwards, max(SIGMA_MIN * len(b), 1)
            )
            yield _Hypothesis(window.diagonals(L).strengths.max(), ratio, way, L, window)

    strongest = partial(nlargest, RUNS, key=attrgetter("promise"))
    hypotheses = strongest(h for ratio in ratios for h in guess(ratio, options))
    # Between two guesses at the scale a look-alike can outshine the true place, so the best are guessed more finely.
    finer = dict.fromkeys((h.ratio * step, h.way) for h in hypotheses[:3] for step in (1 / HALF_STEP, HALF_STEP))
    hypotheses = strongest([*hypotheses, *(h for ratio, way in finer for h in guess(ratio, [way]))])

    solver = shared_among(solver, len(hypotheses))
    runs = []
    for _, _, way, L, window in hypotheses:
        if settings.constraint is None or isinstance(settings.constraint, Window):
            pairs = two_passes(solver, L, settings.constraint or window, settings.seed, pin=pin, forbid=forbid)[0].pairs
        else:
            given = np.ascontiguousarray(L.T) if swapped else L
            pairs = solve(solver, given, settings.constraint, settings)[:, ::way_round]
        along = _suggested(ours, theirs, pairs, L, window)
        pins = np.column_stack(
            [
                ours.contour.standard_positions(counts[0])[pin[:, 0]],
                theirs.contour.standard_positions(counts[1])[pin[:, 1]],
            ]
        )
        runs.append(Run(L / L.sum(), pairs, way.mirrored, along, pins))
    return runs


def _keeps_order(pin: Ints, shape: tuple[int, int], closed: bool, way: Way) -> bool:
    return len(pin) < 2 or bool(Order(closed, False, way.backwards)(pin[1:], np.ones(shape))[*pin[0]])


def _shortened(feature: Feature, ratio: float) -> Feature:
    """Neighbourhoods are shares of the whole's length, so on a part they follow from the guess at its scale."""
    name = NEIGHBOURHOODS.get(type(feature))
    return feature if name is None else replace(feature, **{name: getattr(feature, name) / ratio})


def _suggested(ours: Track, theirs: Track, pairs: Ints, L: Floats, window: Window) -> Floats:
    """Follow the pairs that lie in their own window, and its diagonal beyond them."""
    diagonal = window.learned(pairs, L).diagonal
    assert diagonal is not None
    offsets = diagonal.offsets(pairs[:, 0], pairs[:, 1], L.shape, window.closed)
    inside = np.abs(offsets) <= 2 * window.sigma_min
    rows = ours.samples(ours.knots, len(L))
    columns = diagonal.centre + diagonal.slope * (rows - (len(L) - 1) / 2)
    if inside.any():
        known, first = np.unique(pairs[inside, 0], return_index=True)
        columns = columns + np.interp(rows, known, offsets[inside][first])
    columns = np.sort(columns)[:: 1 if diagonal.slope > 0 else -1]
    laps = np.linspace(-2, 3, 5 * len(theirs.knots)) if window.closed else theirs.knots
    return np.asarray(np.interp(columns, theirs.samples(laps, L.shape[1]), laps))


def _outstanding(L: Floats) -> Floats:
    """When most rows have no partner, a pair counts only by how far it stands out."""
    return np.asarray(np.maximum(np.log(L / np.sqrt(L.mean(axis=1, keepdims=True) * L.mean(axis=0))), 0) ** 2 + 1e-9)
