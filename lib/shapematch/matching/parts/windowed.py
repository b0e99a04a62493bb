"""Named methods for partial matches: one L and one learned window for each guess at scale, direction and mirror."""

from collections.abc import Iterator
from dataclasses import replace
from heapq import nlargest
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.constraints.order import Order
from shapematch.constraints.window import Window
from shapematch.features.base import Feature
from shapematch.features.bends import Bends
from shapematch.features.curvature import Curvature
from shapematch.features.distance_signature import DistanceSignature
from shapematch.features.local import as_features, describe, likeness
from shapematch.geometry.contour import Contour
from shapematch.matching.parts.placements import Placement
from shapematch.matching.parts.tracks import Track
from shapematch.matching.settings import NO_PAIR, Settings
from shapematch.matching.ways import Way, ways
from shapematch.solvers.dynamic_programming import DynamicProgramming
from shapematch.solvers.particle_filter import ParticleFilter
from shapematch.solvers.protocol import Solver
from shapematch.solvers.restrictions import Pairs
from shapematch.solvers.two_passes import two_passes

RUNS = 8  # the hypotheses with the strongest diagonals are solved, and share the particles
LEEWAY = 1.2  # by which a window's slope may differ from its hypothesis
SIGMA_MIN = 0.02  # of the columns
NEIGHBOURHOODS: dict[type, str] = {Bends: "reach", Curvature: "smoothing", DistanceSignature: "sigma_w"}


class _Hypothesis(NamedTuple):
    strength: float
    way: Way
    L: Floats
    window: Window


def needs_solver(settings: Settings) -> bool:
    """Whether anything in the settings calls for a matrix."""
    return settings.method is not None or settings.constraint is not None or bool(settings.pin)


def solver_for(settings: Settings, runs: int = 1) -> Solver:
    return settings.solver(DynamicProgramming() if settings.constraint is None else ParticleFilter(), runs)


def solve_hypotheses(ours: Track, theirs: Track, ratios: Floats, reach: float, settings: Settings) -> list[Placement]:
    """Where the solver lays the whole of our track, under each of the strongest hypotheses.

    Args:
        ratios: the guesses at our length over theirs, once both are at one scale.
        reach: that of the default feature, as a share of our length.
    """
    a, b = ours.contour.standard(settings.samples[0]), theirs.contour.standard(settings.samples[1])
    options = ways(False, settings.reflection)
    if settings.constraint is None:
        options = [way for way in options if _keeps_order(settings.pin, settings.samples, b.closed, way)] or options

    chosen = () if settings.features is None else as_features(settings.features)

    def guess(ratio: float) -> Iterator[_Hypothesis]:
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
            yield _Hypothesis(window.diagonals(L).strengths.max(), way, L, window)

    hypotheses = nlargest(RUNS, (each for ratio in ratios for each in guess(ratio)), key=attrgetter("strength"))
    solver, placements = solver_for(settings, len(hypotheses)), []
    for _, way, L, window in hypotheses:
        rule = window if settings.constraint is None else settings.constraint
        if isinstance(rule, Window):
            pairs = two_passes(solver, L, rule, settings.seed, pin=settings.pin, forbid=settings.forbid)[0].pairs
        else:
            pairs = settings.solve(solver, L, rule)
        if len(pairs):
            along = _suggested(ours, theirs, pairs, L, window)
            placements.append(Placement(ours.knots, along, way.mirrored, pairs=pairs, L=L / L.sum()))
    if not placements:
        raise ValueError(NO_PAIR)
    return placements


def _keeps_order(pin: Pairs, shape: tuple[int, int], closed: bool, way: Way) -> bool:
    return len(pin) < 2 or bool(Order(closed, False, way.backwards)(pin[1:], np.ones(shape))[pin[0]])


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
