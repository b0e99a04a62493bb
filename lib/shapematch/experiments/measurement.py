"""One point of a measured curve, with its interval."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shapematch._numeric import Floats


@dataclass(frozen=True, eq=False)
class Measurement:
    """The outcomes of repeated trials of one method at one setting `x`.

    >>> Measurement("coin", 1, np.tile([0.0, 1.0], 50))
    coin at 1: 0.50 (0.40 to 0.60)
    """

    method: str
    x: float
    trials: Floats

    @property
    def mean(self) -> float:
        return float(self.trials.mean())

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The 95% bootstrap interval of the mean, which unlike a normal one stays within the possible."""
        means = np.random.default_rng(0).choice(self.trials, (2000, len(self.trials))).mean(axis=1)
        low, high = np.quantile(means, [0.025, 0.975])
        return float(low), float(high)

    def __repr__(self) -> str:
        return "{} at {:g}: {:.2f} ({:.2f} to {:.2f})".format(self.method, self.x, self.mean, *self.interval)
