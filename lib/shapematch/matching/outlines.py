"""Two whole outlines, or two open curves from end to end."""

from dataclasses import dataclass

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.constraints.one_to_one import OneToOne
from shapematch.constraints.order import Order
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import spread
from shapematch.geometry.transforms import fit, procrustes
from shapematch.matching import hypotheses
from shapematch.matching.confidence import pair_confidence
from shapematch.matching.hypotheses import MatrixSolver, Way
from shapematch.matching.position_map import PositionMap
from shapematch.matching.result import Match
from shapematch.matching.settings import Settings
from shapematch.solvers.dynamic_programming import DynamicProgramming
from shapematch.solvers.grouping import sample_counts
from shapematch.solvers.hungarian import Hungarian
from shapematch.solvers.particle_filter import ParticleFilter

FEATURES = ("height",)


def match_outlines(source: Contour, target: Contour, settings: Settings) -> Match:
    solver = settings.method or (ParticleFilter() if settings.constraint else DynamicProgramming())
    assert isinstance(solver, MatrixSolver)
    n, m = sample_counts(solver.samples)
    a, b = source.standard(n), target.standard(m)
    options = hypotheses.ways(a.closed, settings.reflection)
    matrices = dict(zip(options, hypotheses.local_matrices(a, b, solver.features or FEATURES, options)))
    costs, found = {}, {}
    for way, (L, likeness) in matrices.items():
        own = OneToOne() if isinstance(solver, Hungarian) else Order(a.closed, False, way.backwards)
        found[way] = pairs = hypotheses.solve(solver, L, settings.constraint or own, settings, len(options))
        costs[way] = 1 - likeness[*pairs.T].sum() / max(min(n, m), len(pairs))
    way = min(options, key=lambda way: way.handicapped(costs[way]))
    pairs = found[way]
    return Match(
        source=a,
        target=b,
        pairs=pairs,
        confidence=pair_confidence({w: x[1] for w, x in matrices.items()}, way, pairs, a.closed),
        transform=fit(settings.model, a.points[pairs[:, 0]], b.points[pairs[:, 1]], mirrored=way.mirrored),
        distance=max(min(costs.values()), 0),
        mirrored=way.mirrored,
        method=type(solver).__name__,
        settings=settings,
        L=matrices[way][0],
        source_positions=source.standard_positions(n),
        target_positions=target.standard_positions(m),
    )
