"""The paper's level on built-in shapes: two resampled outlines, their L, and the truth."""

from dataclasses import dataclass

import numpy as np

from shapematch._numeric import Bools, Floats, Ints
from shapematch.datasets import shape
from shapematch.experiments.truth import TOLERANCE, true_positions
from shapematch.features.local import Features, local_matrix
from shapematch.geometry.contour import Contour


@dataclass(frozen=True, eq=False)
class Problem:
    """A built-in shape against another pose of itself.

    >>> problem = Problem.of("fish", pose=0, samples=20)
    >>> problem.L.shape, problem.right(np.array([(4, 4), (0, 19), (4, 9)])).tolist()
    ((20, 20), [True, True, False])
    """

    source: Contour
    target: Contour
    L: Floats
    #: For each source vertex, the column of its true partner, which may lie between two vertices.
    partners: Floats

    @classmethod
    def of(cls, kind: str, pose: int, samples: int, features: Features | None = None) -> "Problem":
        first, second = shape(kind), shape(kind, pose)
        source, target = first.resample(samples), second.resample(samples)
        partners = samples * true_positions(np.arange(samples) / samples, first, second)
        return cls(source, target, local_matrix(source, target, features), partners)

    def right(self, pairs: Ints) -> Bools:
        """Which pairs are right, by the same measure as `right_pairs`."""
        samples = len(self.target)
        errors = np.abs(pairs[:, 1] - self.partners[pairs[:, 0]])
        return np.asarray(np.minimum(errors, samples - errors) <= max(TOLERANCE * samples, 1) + 1e-9)
