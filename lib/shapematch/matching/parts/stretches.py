"""Two contours that share only a stretch, such as overlapping fragments or neighbouring countries.

Among the candidates that `growing` offers, it maximises a conditional logit of the information that each shares.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from shapematch.geometry.contour import Contour
from shapematch.matching import fitted
from shapematch.matching.parts.evidence import featureless, gap_roughness, information
from shapematch.matching.parts.growing import RATIOS, Stretch, grown_stretches
from shapematch.matching.parts.report import report
from shapematch.matching.parts.tracks import Track
from shapematch.matching.parts.verdict import Search
from shapematch.matching.result import Match
from shapematch.matching.settings import Settings

TIP = 0.015  # of a curve's length
# A rival is a real repeat if its gap is below this multiple of the winner's, and its information above this share.
REPEAT_GAP, REPEAT_INFORMATION = 2.0, 0.3


class Cues(NamedTuple):
    """What tells a true stretch from an accident.

    A true stretch is long on both contours, its bends foretell each other, and its gap is what their jitter explains.
    It often ends because a curve does, rather than because the two part ways, and it often needs no scaling.
    """

    log_length: float
    log_information: float
    log_roughness: float
    #: The log of its gap over their jitter.
    excess: float
    #: The longer a gap runs, the more it tells: by its size, and by being smoother than jitter.
    lasting_excess: float
    lasting_smoothness: float
    #: How many of its two ends lie at the end of a curve.
    tips: int
    unscaled: float


def match_stretch(short: Contour, long: Contour, settings: Settings) -> Match:
    """Find the stretch that two contours most surely share. If only one is closed, it is the second."""
    settings = settings.pinned_on(short, long)
    ours, theirs, stretches = grown_stretches(short, long, settings)
    every = [cues(stretch, ours, theirs) for stretch in stretches]
    odds = np.array(every) @ fitted.STRETCH_WEIGHTS
    best, placements = odds.argmax(), []
    for stretch, its, log_odds in zip(stretches, every, odds.tolist(), strict=True):
        plain = featureless(stretch.points, stretch.gap, float(np.ptp(stretch.placement.along_source)))
        stops_short = max(2 - short.closed - long.closed - its.tips, 0)
        signs = log_odds, its.log_information, its.unscaled, its.tips == 2, stops_short
        if (
            stretch.gap < REPEAT_GAP * stretches[best].gap
            and its.log_information > every[best].log_information + np.log(REPEAT_INFORMATION)
            and its.tips >= every[best].tips
        ):  # a longer repeat is hardly likelier to be the one meant
            log_odds = max(log_odds, odds[best] - 1)
        doubt = plain and f"The stretch that fits best is {plain}."
        placements.append(replace(stretch.placement, log_odds=log_odds, signs=signs, doubt=doubt))
    search = Search(ours, theirs, RATIOS, settings, fitted.STRETCH_EVIDENCE, fitted.STRETCH_CONFIDENCE)
    return report(search, placements, "growing probes")


def cues(stretch: Stretch, ours: Track, theirs: Track) -> Cues:
    (a, b), (c, d) = map(sorted, stretch.placement.ends.tolist())
    tips = sum(
        (start < TIP) + (stop > 1 - TIP)
        for track, start, stop in ((ours, a, b), (theirs, c, d))
        if not track.contour.closed
    )
    ratio, roughness = stretch.scale + 1e-9, gap_roughness(stretch.partners - stretch.points)
    leeway = 0.002 + 0.7 * (stretch.gap + 2e-4) / (b - a)
    excess = np.log((stretch.gap + 5e-4) / (0.8 * np.hypot(ours.jitter, theirs.jitter / ratio) + 5e-4))
    return Cues(
        log_length=np.log(min(b - a, d - c) + 1e-3),
        log_information=np.log1p(information(stretch.points, stretch.partners)),
        log_roughness=np.log(0.1 + 1e3 * roughness),
        excess=excess,
        lasting_excess=(b - a) * max(excess, 0),
        lasting_smoothness=(b - a) * np.log((stretch.gap + 5e-4) / (roughness + 5e-4)),
        tips=min(tips, 2),
        unscaled=np.log1p(0.5 / leeway * np.exp(-0.5 * (np.log(ratio * theirs.length / ours.length) / leeway) ** 2)),
    )
