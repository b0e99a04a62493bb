"""How well a part fits an outline, as sections 8.5 and 8.6 measure it: the filter's pairs, then Procrustes."""

from dataclasses import dataclass, replace

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.constraints.window import Window
from shapematch.features.bends import Bends
from shapematch.features.curvature import Curvature
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import spread
from shapematch.geometry.transforms import Similarity, procrustes
from shapematch.solvers.dynamic_programming import DynamicProgramming
from shapematch.solvers.particle_filter import ParticleFilter
from shapematch.solvers.two_passes import two_passes

Solver = ParticleFilter | DynamicProgramming

SAMPLES = 50
FILTER = ParticleFilter(particles=50)
WINDOW = Window(slopes=(1, 1), sigma_min=1.5)
BENDS = Bends(reach=0.06, sigma_l=0.8)


@dataclass(frozen=True, eq=False)
class Sampled:
    """An outline of `samples` vertices, or a part at the same spacing, with its feature computed once."""

    contour: Contour
    feature: Bends | Curvature
    values: Floats

    @classmethod
    def whole(cls, outline: Contour, feature: Bends | Curvature, samples: int = SAMPLES) -> "Sampled":
        """Scaled to a length of 1, since the scale penalty takes all shapes to be of one size."""
        sampled = outline.standard(samples)
        sampled = sampled.with_points(sampled.points / sampled.length)
        return cls(sampled, feature, feature(sampled))

    @classmethod
    def part(cls, curve: Contour, feature: Bends | Curvature, samples: int = SAMPLES) -> "Sampled":
        """Described from its own vertices alone, with neighbourhoods of as many vertices as on an outline."""
        name = "reach" if isinstance(feature, Bends) else "smoothing"
        widened = replace(feature, **{name: getattr(feature, name) * samples / (len(curve) - 1)})
        return cls(curve, feature, widened(curve))


@dataclass(frozen=True, eq=False)
class PartFit:
    pairs: Ints
    transform: Similarity
    #: P: the root mean square gap between paired vertices after alignment, in lengths of the outline.
    residual: float

    @property
    def penalised(self) -> float:
        """d_P = P max(s, 1/s)."""
        return self.residual * max(self.transform.scale, 1 / self.transform.scale)


def fit_part(part: Sampled, whole: Sampled, solver: Solver = FILTER, seed: int = 0, trim: bool = False) -> PartFit:
    """Match under the window of section 7.4, and align the part by its pairs. `trim` drops the two end pairs.

    >>> import shapematch as sm
    >>> hand = Sampled.whole(sm.datasets.shape("hand"), BENDS)
    >>> fit = fit_part(Sampled.part(sm.Contour(hand.contour.points[5:20], closed=False), BENDS), hand, trim=True)
    >>> fit.pairs[0].tolist(), round(fit.penalised, 6)
    ([1, 6], 0.0)
    """
    # Eq. 4 as it stands. Normalising the columns would favour vertices that have no partner on the part.
    L = np.exp(-whole.feature.misfit(part.values, whole.values) / 2)
    pairs = two_passes(solver, L, WINDOW, seed)[0].pairs
    pairs = pairs[1:-1] if trim and len(pairs) > 4 else pairs
    ours, theirs = part.contour.points[pairs[:, 0]], whole.contour.points[pairs[:, 1]]
    transform = procrustes(ours, theirs)
    return PartFit(pairs, transform, spread(transform(ours) - theirs))
