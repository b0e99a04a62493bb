"""Where one contour lies along another, and the Match that reports the best place and its rivals."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from shapematch._numeric import Bools, Floats, Ints
from shapematch.constraints.base import as_pairs
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import spread
from shapematch.geometry.transforms import fit, procrustes
from shapematch.matching.parts.sliding import SAME_PLACE
from shapematch.matching.position_map import PositionMap
from shapematch.matching.result import Match
from shapematch.matching.settings import Settings
from shapematch.solvers.grouping import sample_counts

SAMPLES = 100
MOST_ALTERNATIVES = 7
HOPELESS = 5.0  # a rival this far behind in merit is not worth finishing
NEAR = 0.02  # of the target's length: two placements agree about a point if they put it this near
MIRROR_ODDS = 0.7  # so that the unmirrored answer wins a near tie


@dataclass(frozen=True, eq=False)
class Placement:
    """Takes `along_source[k]` to `along_target[k]`. Positions are not wrapped."""

    along_source: Floats
    along_target: Floats
    mirrored: bool
    #: The logarithm of the odds on this placement against its rivals.
    merit: float = 0.0
    #: The chance that so good a fit is no accident.
    trust: float = 0.0
    #: The reason to give if it may be one.
    doubt: str = ""
    #: Whether the two differ by more than a similarity and jitter, which leaves each pair less sure.
    bent: bool = False
    #: What a named method chose, and from which matrix.
    pairs: Ints | None = None
    L: Floats | None = field(default=None, repr=False)

    @property
    def swapped(self) -> "Placement":
        pairs = None if self.pairs is None else self.pairs[self.pairs[:, 1].argsort(kind="stable"), ::-1]
        L = None if self.L is None else self.L.T
        return replace(self, along_source=self.along_target, along_target=self.along_source, pairs=pairs, L=L)

    def repeats(self, other: "Placement") -> bool:
        """Whether both put the ends of the same stretch in about the same places."""
        apart = self._ends() - other._ends()
        reach = SAME_PLACE * np.abs(np.diff(self._ends()))
        return self.mirrored == other.mirrored and bool((np.abs(apart - np.rint(apart[:, :1])) <= reach).all())

    def _ends(self) -> Floats:
        ours, theirs = self.along_source, self.along_target
        return np.array([(ours[0], ours[-1]), (theirs[0], theirs[-1])])


def _distinct(placements: Sequence[Placement]) -> list[Placement]:
    """The distinct placements, best first."""
    kept: list[Placement] = []
    for placement in sorted(placements, key=_standing, reverse=True):
        if not any(placement.repeats(better) for better in kept):
            kept.append(placement)
    return kept


def chance(log_odds: float) -> float:
    return float(0.5 + 0.5 * np.tanh(log_odds / 2))


def sample_pair(settings: Settings) -> tuple[int, int]:
    """How many points of the source and of the target the pairs refer to."""
    return sample_counts(getattr(settings.method, "samples", SAMPLES))


def report(source: Contour, target: Contour, placements: Sequence[Placement], settings: Settings, method: str) -> Match:
    """The Match for the best of the placements, with its rivals as alternatives."""
    positions = [c.standard_positions(n) for c, n in zip((source, target), sample_pair(settings), strict=True)]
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
            rival = replace(rival, merit=rival.merit - 1e3, trust=0.0, doubt="most of its pairs are forbidden")
        return replace(rival, pairs=pairs[kept]), carry, partners

    found = sorted(map(paired, _distinct(placements)), key=lambda entry: -_standing(entry[0]))
    rivals, maps, predictions = zip(*found, strict=True)
    odds = np.exp([_standing(rival) - _standing(rivals[0]) for rival in rivals])
    shown = [k for k, rival in enumerate(rivals) if odds[k] > 0.02 or rival.trust >= 0.5][: 1 + MOST_ALTERNATIVES]

    def as_match(k: int) -> Match:
        rival, carry, pairs = rivals[k], maps[k], rivals[k].pairs
        assert pairs is not None
        apart = _apart(np.array(predictions)[:, pairs[:, 0]], positions[1][pairs[:, 1]], target.closed)
        agreed = (odds / odds.sum()) @ (apart <= max(NEAR, 1 / len(theirs)))
        xy, uv = source.at(rival.along_source), target.at(rival.along_target)
        similarity = procrustes(xy, uv, mirrored=rival.mirrored)
        return Match(
            source=ours,
            target=theirs,
            pairs=pairs,
            confidence=np.minimum(agreed * rival.trust * (0.95 if rival.bent else 1), 1),
            transform=similarity
            if settings.model == "similarity"
            else fit(settings.model, xy, uv, mirrored=rival.mirrored),
            distance=spread(similarity(xy) - uv) / (spread(uv) or 1.0),
            mirrored=rival.mirrored,
            method=method,
            settings=settings,
            found=rival.trust >= 0.5,
            reason="" if rival.trust >= 0.5 else rival.doubt,
            L=rival.L,
            source_positions=positions[0],
            target_positions=positions[1],
            source_stretch=_stretch(rival.along_source, source.closed),
            target_stretch=_stretch(rival.along_target, target.closed),
            carry=carry,
        )

    best, *others = map(as_match, shown)
    return replace(best, alternatives=tuple(others))


def _standing(placement: Placement) -> float:
    return placement.merit + placement.mirrored * float(np.log(MIRROR_ODDS))


def _apart(a: Floats, b: Floats, closed: bool) -> Floats:
    return np.asarray(np.abs(a - b - closed * np.rint(a - b)))


def _inside(positions: Floats, along: Floats, contour: Contour) -> Bools:
    """Which of these evenly spaced positions lie on the stretch, to within half their spacing."""
    middle, reach = (along[0] + along[-1]) / 2, abs(along[-1] - along[0]) / 2 + 0.51 / (len(positions) - 1)
    return np.asarray(_apart(positions, middle, contour.closed) <= reach)


def _nearest_pairs(partners: Floats, positions: Floats, target: Contour) -> Ints:
    """Pair each source sample with the target sample nearest its partner. Where several claim one, the nearest wins."""
    rows = np.flatnonzero(~np.isnan(partners))
    apart = _apart(partners[rows, None], positions, target.closed)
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
