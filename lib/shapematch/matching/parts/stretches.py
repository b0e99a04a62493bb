"""Two contours that share only a stretch, such as overlapping fragments or neighbouring countries.

Among the candidates that `growing` offers, it maximises a conditional logit of their length, detail and closeness.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from shapematch._numeric import Floats
from shapematch.geometry.contour import Contour
from shapematch.matching import fitted
from shapematch.matching.parts.evidence import featureless, gap_roughness, plainness
from shapematch.matching.parts.growing import Stretch, grown_stretches
from shapematch.matching.parts.placements import Placement
from shapematch.matching.parts.report import report
from shapematch.matching.parts.tracks import DENSE, Track
from shapematch.matching.parts.verdict import Numbers, surrogates
from shapematch.matching.result import Match
from shapematch.matching.settings import Settings

SURROGATES = 6


def match_stretch(short: Contour, long: Contour, settings: Settings) -> Match:
    """Find the stretch that two contours most surely share. If only one is closed, it is the second."""
    settings = settings.pinned_on(short, long)
    ours, theirs, stretches = grown_stretches(short, long, settings)
    ranked = [_ranked(stretch, ours, theirs) for stretch in stretches]
    return report(ours, theirs, ranked, _Null(short, long, settings), settings, "growing probes")


@dataclass(frozen=True, eq=False)
class _Null:
    short: Contour
    long: Contour
    settings: Settings

    @property
    def numbers(self) -> tuple[Numbers, Numbers]:
        return fitted.STRETCH_EVIDENCE, fitted.STRETCH_CONFIDENCE

    def signs(self, rough: Placement) -> Floats:
        """Its lead over the winners on the surrogates."""
        return np.array([rough.log_odds - self._by_chance])

    @cached_property
    def _by_chance(self) -> float:
        track, winners = Track.of(self.long, DENSE // 2 + 1, 1 / DENSE), []
        search = Settings("similarity", reflection=self.settings.reflection)
        for z in surrogates(track.points, self.long.closed, SURROGATES, self.settings.seed):
            other = Contour(track.length * np.column_stack([z.real, z.imag]), self.long.closed)
            ours, theirs, stretches = grown_stretches(self.short, other, search)
            winners.append(max(cues(stretch, ours, theirs) @ fitted.STRETCH_WEIGHTS for stretch in stretches))
        return float(np.mean(winners))


def _ranked(stretch: Stretch, ours: Track, theirs: Track) -> Placement:
    plain = featureless(stretch.points, stretch.gap, float(np.ptp(stretch.placement.along_source)))
    log_odds = float(cues(stretch, ours, theirs) @ fitted.STRETCH_WEIGHTS)
    return replace(stretch.placement, log_odds=log_odds, doubt=plain and f"The stretch that fits best is {plain}.")


def cues(stretch: Stretch, ours: Track, theirs: Track) -> Floats:
    """What tells a true stretch from an accident.

    A true stretch is long, not plain, and close apart from jitter. It often ends because a curve does, rather than
    because the two part ways, and it often needs no scaling.
    """
    (a, b), (c, d) = np.sort(stretch.placement.ends)
    length, gap = b - a, stretch.gap + 2e-4
    ends = sum(
        int(start < 0.015) + int(stop > 0.985)
        for track, start, stop in ((ours, a, b), (theirs, c, d))
        if not track.contour.closed
    )
    scale = (
        theirs.at(stretch.placement.along_target).std()
        * theirs.length
        / (stretch.partners.std() * ours.length + 1e-300)
    )
    leeway = 0.002 + 0.7 * gap / length
    unscaled = np.log1p(0.5 / leeway * np.exp(-0.5 * (np.log(scale + 1e-9) / leeway) ** 2))
    detail = min(plainness(stretch.points)) + 0.3 * gap
    roughness = gap_roughness(stretch.partners - stretch.points) + 1e-4
    sizes = np.log([length, d - c + 1e-3, detail, gap, roughness])
    # The longer a gap runs, the more it tells: by its size, and by being smoother than jitter.
    lasting = np.log(length) * np.log(gap), length * np.log((gap + 5e-4) / (roughness + 5e-4))
    return np.array([*sizes, min(ends, 2), unscaled, *lasting])
