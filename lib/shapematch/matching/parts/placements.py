"""Where one contour lies along another."""

from dataclasses import dataclass, field, replace

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.matching.parts.sliding import SAME_PLACE
from shapematch.matching.parts.tracks import Track, polish
from shapematch.matching.position_map import PositionMap

NEAR = 0.02  # of the target's length: two placements agree about a point if they put it this near


@dataclass(frozen=True, eq=False)
class Placement:
    """Takes `along_source[k]` to `along_target[k]`: on the tracks, and once polished on the contours.

    Positions are not wrapped.
    """

    along_source: Floats
    along_target: Floats
    mirrored: bool
    #: The logarithm of the odds on this placement against its rivals.
    log_odds: float = 0.0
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
    def ends(self) -> Floats:
        ours, theirs = self.along_source, self.along_target
        return np.array([(ours[0], ours[-1]), (theirs[0], theirs[-1])])

    def repeats(self, other: "Placement") -> bool:
        """Whether both put the ends of the same stretch in about the same places."""
        apart = self.ends - other.ends
        reach = SAME_PLACE * np.abs(np.diff(self.ends))
        return self.mirrored == other.mirrored and bool((np.abs(apart - np.rint(apart[:, :1])) <= reach).all())

    def polished(self, ours: Track, theirs: Track) -> "Placement":
        positions = polish(ours, theirs, self.along_source, self.along_target, self.mirrored, self.bent)
        return replace(self, along_source=positions[0], along_target=positions[1])

    def through(self, pins: Floats, ours: Track, theirs: Track) -> "Placement":
        """Bent to pass through these pairs of positions, at a cost to its odds."""
        middle = self.along_source.mean()
        at = middle + ours.contour.shortest_way(pins[:, 0] - middle)
        knots = np.union1d(self.along_source, at)[:: 1 if self.along_source[-1] > self.along_source[0] else -1]
        free = PositionMap(ours.contour, theirs.contour, self.along_source, self.along_target)
        misses = theirs.contour.shortest_way(pins[:, 1] - free.positions(at))
        moved = free.positions(knots) + np.interp(knots, np.sort(at), misses[at.argsort()])
        cost = float(((misses / NEAR) ** 2).sum())
        placement = replace(self, along_source=knots, along_target=moved, log_odds=self.log_odds - cost)
        if np.abs(misses).max() > 2 * NEAR:
            return replace(placement, trust=0.0, doubt="no stretch that fits passes through the pinned pairs")
        return placement
