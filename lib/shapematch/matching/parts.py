"""A part in a whole (section 7.4): an open curve that covers an unknown 10% to 90% of an outline."""

from dataclasses import replace

import numpy as np

from shapematch._numeric import Floats
from shapematch.features.base import complex_points
from shapematch.geometry.contour import Contour
from shapematch.matching.evidence import evidence, plainest
from shapematch.matching.placements import Placement, ranked, report
from shapematch.matching.result import Match
from shapematch.matching.settings import Settings
from shapematch.matching.tracks import Track
from shapematch.solvers.settling import settle
from shapematch.solvers.sliding import share_ladder, slide

SHARES = share_ladder(0.1, 0.9, 0.05)
CANDIDATES = 12
RIGID, SUPPLE = 0.01, 0.3
NU_RIGID, NU_SUPPLE, PRIOR, CENTRE, WHITE, FLOOR = 30, 12, 0.6, 0.33, 0.5, 0.001
DEBUG = {}


def match_part(source: Contour, target: Contour, settings: Settings) -> Match:
    """Find the open contour on the closed one, whichever is the source."""
    part, whole = (target, source) if source.closed else (source, target)
    ours, theirs = Track.of(part, 63, 0.01), Track.of(whole, 513, 0.002)
    windows = slide(
        ours.points[None, ::2], theirs.points[None], SHARES, reflection=settings.reflection, keep=CANDIDATES
    )
    starts = [
        (np.linspace(first, last, len(ours.points)), bool(mirrored))
        for misfit, first, last, mirrored in zip(*(field[0, 0] for field in windows), strict=True)
        if misfit < np.inf
    ]
    rivals = _judge(ours, theirs, starts)
    if source.closed:
        rivals = [rival.swapped for rival in rivals]
    return report(source, target, rivals, settings, "sliding window", "no stretch fits better than chance")


def _prior(along):
    return -0.5 * (np.log(abs(along[-1] - along[0]) / CENTRE + 1e-9) / PRIOR) ** 2


def _judge(ours, theirs, starts):
    shapes = ours.points, ours.points.conj()
    fine = np.linspace(0, 1, 100)
    positions = ours.on_contour(fine)
    raw = complex_points(ours.contour.at(positions)) / ours.length
    whole = theirs.contour
    path, knots = complex_points(whole.path).copy(), np.append(whole.positions, 1.0)

    def run(give, nu, starts):
        out = []
        for along, mirrored in starts:
            along = along.copy()
            e, q = settle(shapes[mirrored], theirs.points, theirs.knots, True, along, give, 8)
            out.append((-nu * np.log(e + FLOOR) + _prior(along), e, along, mirrored, q))
        return sorted(out, key=lambda x: -x[0])

    def polish(give, nu, row):
        _, e, along, mirrored, q = row
        along = theirs.on_contour(np.interp(fine, ours.knots, along))
        z = raw.conj() if mirrored else raw
        e2, q2 = settle(z, path, knots, True, along, give, 15)
        return e2, along, q2 - z

    rigid = run(RIGID, NU_RIGID, starts)
    e, along, gaps = polish(RIGID, NU_RIGID, rigid[0])
    low = np.sqrt(np.mean(np.abs(np.convolve(gaps, np.hanning(17) / 8, "valid")) ** 2))
    bent = low > WHITE * e + FLOOR
    supple = run(SUPPLE, NU_SUPPLE, starts)
    rows = supple if bent else rigid
    DEBUG.update(
        low=low,
        e=e,
        rigid=rigid[0][1],
        supple=supple[0][1],
        plain=plainest(ours.points)[0],
        ev=evidence(shapes[rows[0][3]], rows[0][4]),
        ev2=evidence(shapes[rows[0][3]][::2].copy(), rows[0][4][::2].copy()),
        r6=rigid[min(6, len(rigid) - 1)][1],
        s6=supple[min(6, len(rigid) - 1)][1],
        bent=bent,
    )
    out = []
    for k, row in enumerate(rows):
        if row[0] < rows[0][0] - 6:
            break
        e, along, gaps = polish(SUPPLE if bent else RIGID, 0, row)
        out.append(Placement(positions, along, row[3], row[0], float(row[1] < 0.1), bent))
    return ranked(out)
