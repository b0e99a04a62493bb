"""Where one contour lies along another."""

from dataclasses import dataclass, field, replace

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.geometry.coordinates import relative_residual
from shapematch.geometry.transforms import procrustes
from shapematch.matching.parts.sliding import SAME_PLACE
from shapematch.matching.parts.tracks import Track, polish
from shapematch.matching.position_map import PositionMap
from shapematch.matching.settings import Settings

COPY = 1e-3  # a relative residual below this marks a copy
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
    #: What speaks for its being no accident, beside its leads over chance.
    signs: tuple[float, ...] = ()
    #: Why it cannot count as found, however well it fits.
    doubt: str = ""
    #: Whether the two differ by more than a similarity and jitter, so that it is polished elastically.
    bent: bool = False
    #: What a named method chose, and from which matrix.
    pairs: Ints | None = None
    L: Floats | None = field(default=None, repr=False)
    #: Once polished, what it was on the tracks.
    rough: "Placement | None" = field(default=None, repr=False)

    @property
    def ends(self) -> Floats:
        ours, theirs = self.along_source, self.along_target
        return np.array([(ours[0], ours[-1]), (theirs[0], theirs[-1])])

    def place(self, cells: int) -> tuple[int, ...]:
        """The same for placements whose ends fall into the same of so many cells."""
        ends = (along.item(end) for along in (self.along_source, self.along_target) for end in (0, -1))
        return self.mirrored, *(round(cells * end) for end in ends)

    def repeats(self, other: "Placement") -> bool:
        """Whether both put the ends of the same stretch in about the same places."""
        apart = self.ends - other.ends
        reach = SAME_PLACE * np.abs(np.diff(self.ends))
        return self.mirrored == other.mirrored and bool((np.abs(apart - np.rint(apart[:, :1])) <= reach).all())

    def polished(self, ours: Track, theirs: Track) -> "Placement":
        """Smoothing hides the difference between a copy and a near copy, so a copy gains its odds only now."""
        on_ours, on_theirs = polish(ours, theirs, self.along_source, self.along_target, self.mirrored, self.bent)
        xy, uv = ours.contour.at(on_ours), theirs.contour.at(on_theirs)
        residual = relative_residual(procrustes(xy, uv, mirrored=self.mirrored)(xy), uv)
        log_odds = self.log_odds + 4 * np.log1p(COPY / (residual + COPY / 100))
        return replace(self, along_source=on_ours, along_target=on_theirs, log_odds=log_odds, rough=self)

    def through(self, pins: Floats, settings: Settings, ours: Track, theirs: Track) -> "Placement":
        """Bent to pass through the pins, given as positions, and the landmarks, at a cost to its odds."""
        free = PositionMap(ours.contour, theirs.contour, self.along_source, self.along_target)
        misses = free.misses(pins)
        bent = free.through(pins, 1 / settings.samples[1], np.reshape(settings.landmarks, (-1, 2)))
        doubt = (
            "No stretch that fits passes through the pinned pairs." if np.abs(misses).max() > 2 * NEAR else self.doubt
        )
        log_odds = self.log_odds - float(((misses / NEAR) ** 2).sum())
        return replace(
            self, along_source=bent.along_source, along_target=bent.along_target, log_odds=log_odds, doubt=doubt
        )
