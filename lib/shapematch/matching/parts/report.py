"""What parts and stretches share: from rough placements to the Match that reports the best and its rivals."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shapematch._numeric import Bools, Floats, Ints
from shapematch.constraints.base import as_pairs
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import relative_residual
from shapematch.geometry.transforms import fit, procrustes
from shapematch.matching.parts.placements import NEAR, Placement
from shapematch.matching.parts.verdict import Judge, Search
from shapematch.matching.parts.windowed import needs_solver, solver_for
from shapematch.matching.position_map import PositionMap
from shapematch.matching.result import Match

MOST_ALTERNATIVES = 7
HOPELESS = 5.0  # a rival this far behind in log odds is not worth finishing
MIRROR_ODDS = 0.7  # so that the unmirrored answer wins a near tie


def report(search: Search, rough: Sequence[Placement], default: str) -> Match:
    """Polish the placements that stand a chance, and make them keep to the pins. `default` names the search."""
    ours, theirs, settings = search.ours, search.theirs, search.settings
    best, steered = max(placement.log_odds for placement in rough), bool(settings.pin or settings.forbid)
    worthwhile: dict[tuple[int, ...], Placement] = {}
    for placement in sorted(rough, key=lambda placement: -placement.log_odds):
        if placement.log_odds > best - HOPELESS or steered:
            # Many starts end in one place, which need be polished only once.
            worthwhile.setdefault(placement.place(32), placement)
    placements = [placement.polished(ours, theirs) for placement in worthwhile.values()]
    source, target = ours.contour, theirs.contour
    positions = source.standard_positions(settings.samples[0]), target.standard_positions(settings.samples[1])
    if settings.pin:
        pins = np.array([(positions[0][i], positions[1][j]) for i, j in settings.pin])
        placements = [each.through(pins, settings, ours, theirs) for each in placements]
    method = type(solver_for(settings)).__name__ if needs_solver(settings) else default
    return _match(search, positions, _distinct(placements), method)


def _distinct(placements: Sequence[Placement]) -> list[Placement]:
    """The distinct placements, best first."""
    kept: list[Placement] = []
    for placement in sorted(placements, key=_standing, reverse=True):
        if not any(placement.repeats(better) for better in kept):
            kept.append(placement)
    return kept


def _match(search: Search, positions: tuple[Floats, Floats], placements: Sequence[Placement], method: str) -> Match:
    source, target, settings = search.ours.contour, search.theirs.contour, search.settings
    ours, theirs = source.standard(len(positions[0])), target.standard(len(positions[1]))
    allowed = np.ones((len(ours), len(theirs)), bool)
    allowed[*as_pairs(settings.forbid, allowed.shape).T] = False

    def paired(rival: Placement) -> tuple[Placement, PositionMap, Floats]:
        carry = PositionMap(source, target, rival.along_source, rival.along_target)
        partners = np.where(_inside(positions[0], rival.along_source, source), carry.positions(positions[0]), np.nan)
        pairs = _nearest_pairs(partners, positions[1], target) if rival.pairs is None else rival.pairs
        kept = allowed[*pairs.T]
        if settings.constraint is None or settings.partial:  # a solver fills its window, even beyond the stretch
            kept &= ~np.isnan(partners[pairs[:, 0]]) & _inside(positions[1], rival.along_target, target)[pairs[:, 1]]
        for pin in settings.pin:
            kept |= (pairs == pin).all(axis=1)
        if 2 * allowed[*pairs.T].sum() < len(pairs):
            rival = replace(rival, log_odds=rival.log_odds - 1e3, doubt="Most of its pairs are forbidden.")
        return replace(rival, pairs=pairs[kept]), carry, partners

    found = sorted(map(paired, placements), key=lambda entry: -_standing(entry[0]))
    rivals, maps, predictions = zip(*found, strict=True)
    odds = np.exp([_standing(rival) - _standing(rivals[0]) for rival in rivals])
    # A near copy is worth showing even where an exact one has left it no chance.
    least = min(np.log(0.02) + (rivals[0].rough or rivals[0]).log_odds, rivals[0].log_odds - 1)
    shown = [k for k, rival in enumerate(rivals) if rival.log_odds > least][: 1 + MOST_ALTERNATIVES]

    def as_match(k: int) -> Match:
        rival, carry, pairs = rivals[k], maps[k], rivals[k].pairs
        assert pairs is not None
        apart = np.abs(target.shortest_way(np.array(predictions)[:, pairs[:, 0]] - positions[1][pairs[:, 1]]))
        agreed = (odds / odds.sum()) @ (apart <= max(NEAR, 1 / len(theirs)))
        xy, uv = source.at(rival.along_source), target.at(rival.along_target)
        similarity = procrustes(xy, uv, mirrored=rival.mirrored)
        return Match(
            source=ours,
            target=theirs,
            pairs=pairs,
            judge=Judge(search, rival, agreed),
            transform=similarity
            if settings.model == "similarity"
            else fit(settings.model, xy, uv, mirrored=rival.mirrored),
            distance=relative_residual(similarity(xy), uv),
            mirrored=rival.mirrored,
            method=method,
            settings=settings,
            L=rival.L,
            source_positions=positions[0],
            target_positions=positions[1],
            source_stretch=_stretch(rival.along_source, source.closed),
            target_stretch=_stretch(rival.along_target, target.closed),
            carry=carry,
            anchors=(xy, uv),
        )

    best, *others = map(as_match, shown)
    return replace(best, alternatives=tuple(others))


def _standing(placement: Placement) -> float:
    return placement.log_odds + (np.log(MIRROR_ODDS) if placement.mirrored else 0.0)


def _inside(positions: Floats, along: Floats, contour: Contour) -> Bools:
    """Which of these evenly spaced positions lie on the stretch, to within half their spacing."""
    middle, reach = (along[0] + along[-1]) / 2, abs(along[-1] - along[0]) / 2 + 0.51 / (len(positions) - 1)
    return np.asarray(np.abs(contour.shortest_way(positions - middle)) <= reach)


def _nearest_pairs(partners: Floats, positions: Floats, target: Contour) -> Ints:
    """Pair each source sample with the target sample nearest its partner. Where several claim one, the nearest wins."""
    rows = np.flatnonzero(~np.isnan(partners))
    apart = np.abs(target.shortest_way(partners[rows, None] - positions))
    columns, closest_first = apart.argmin(axis=1), apart.min(axis=1).round(9).argsort(kind="stable")
    winners = np.sort(closest_first[np.unique(columns[closest_first], return_index=True)[1]])
    return np.column_stack([rows[winners], columns[winners]])


def _stretch(along: Floats, closed: bool) -> tuple[float, float]:
    """The arguments for `Contour.part`."""
    start, stop = sorted([float(along[0]), float(along[-1])])
    if not closed:
        return max(min(start, 1 - 1e-9), 0.0), min(max(stop, start + 1e-9), 1.0)
    length = min(max(stop - start, 1e-9), 1 - 1e-9)
    return start % 1, (start + length) % 1
