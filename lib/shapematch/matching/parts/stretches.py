"""Two contours that share only a stretch, such as overlapping fragments or neighbouring countries.

Among the candidates that `growing` offers, it maximises a conditional logit of their length, detail and closeness.
"""

from dataclasses import replace

import numpy as np

from shapematch._numeric import Floats
from shapematch.geometry.contour import Contour
from shapematch.matching import fitted
from shapematch.matching.parts.evidence import chance, featureless, gap_roughness, plainness, shared_bends
from shapematch.matching.parts.growing import Stretch, grown_stretches
from shapematch.matching.parts.placements import Placement
from shapematch.matching.parts.report import report
from shapematch.matching.parts.tracks import Track
from shapematch.matching.result import Match
from shapematch.matching.settings import Settings

# A logistic regression on `cues`: whether the contours are related at all.
AGAINST_CHANCE = np.array([7.2, 1.48, 2.43, -11.11, 7.69, 2.39, 0.95, 0.045, 0, 0])
NO_FIT = "no stretch of the two agrees better than stretches of unrelated shapes often do"


def match_stretch(short: Contour, long: Contour, settings: Settings) -> Match:
    """Find the stretch that two contours most surely share. If only one is closed, it is the second."""
    ours, theirs, stretches = grown_stretches(short, long, settings)
    return report(ours, theirs, [_judged(stretch, ours, theirs) for stretch in stretches], settings, "growing probes")


def _judged(stretch: Stretch, ours: Track, theirs: Track) -> Placement:
    signs, rows = cues(stretch, ours, theirs), stretch.placement.along_source
    if plain := featureless(stretch.points, stretch.gap, rows[-1] - rows[0]):
        trust, doubt = 0.0, f"the stretch that fits best is {plain}"
    else:
        trust, doubt = chance(signs @ AGAINST_CHANCE - 0.2), NO_FIT
    return replace(stretch.placement, log_odds=float(signs @ fitted.STRETCH_WEIGHTS), trust=trust, doubt=doubt)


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
    roughness = gap_roughness(stretch.points, stretch.partners) + 1e-4
    sizes = np.log([length, d - c + 1e-3, detail, gap, roughness])
    # The longer a gap runs, the more it tells: by its size, and by being smoother than jitter.
    lasting = np.log(length) * np.log(gap), length * np.log((gap + 5e-4) / (roughness + 5e-4))
    return np.array([*sizes, min(ends, 2), unscaled, shared_bends(stretch.points, stretch.partners), *lasting])
