"""How sure each pair of two whole contours is: that the pose is the right one, times that the pair is, given the pose.

Rival poses are the other ways and, on outlines, every shift of their pairs at which the fit is locally best.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.constraints.look_ahead import chain_scores
from shapematch.matching import fitted
from shapematch.matching.result import Verdict
from shapematch.matching.ways import Way
from shapematch.solvers.restrictions import Pairs

GRID = 100  # larger matrices are thinned to about this many rows and columns
TOLERANCE = 0.02  # a partner within this share of the length counts as right
NEARBY = np.hanning(21) / 10


@dataclass(frozen=True, eq=False)
class Judge:
    """For each way that was open: the pairs, and how alike each two vertices are from 0 to 1."""

    found: dict[Way, Ints]
    likeness: dict[Way, Floats]
    chosen: Way
    closed: bool
    pin: Pairs

    def __call__(self) -> Verdict:
        confidence = chance_right(*self.signs())
        for pin in self.pin:
            confidence[(self.found[self.chosen] == pin).all(axis=1)] = 1
        return Verdict(None, "", confidence)

    def signs(self) -> tuple[Floats, Floats]:
        """Each rival pose's misfit over ours. For each pair: how sharp its fit is, how uneven the path is, and 1."""
        steps = [max(size // GRID, 1) for size in self.likeness[self.chosen].shape]
        misfits = {way: _misfits(self.likeness[way][:: steps[0], :: steps[1]], way, self.closed) for way in self.found}
        n, m = misfits[self.chosen].shape
        reach = max(round(TOLERANCE * m), 1)
        shifts = np.arange(m) if self.closed and not self.pin else np.zeros(1, np.int64)
        rivals = []
        for way, pairs in self.found.items():
            rows, columns = (pairs // steps).T
            # Skipped samples belong to one contour or the other, so the pairs are shifted along each in turn.
            shifted_rows = (rows[:, None] + (1 if way.backwards else -1) * (shifts * n // m)) % n
            along_source = misfits[way][shifted_rows, columns[:, None]]
            along_target = misfits[way][rows[:, None], (columns[:, None] + shifts) % m]
            costs = np.minimum(along_source.mean(axis=0), along_target.mean(axis=0))
            least = costs <= np.min([np.roll(costs, step) for step in range(-reach, reach + 1)], axis=0) + 1e-6
            if way == self.chosen:
                own, least[: reach + 1], least[len(least) - reach :] = costs[0], False, False
            rivals += costs[least].tolist()

        rows, columns = (self.found[self.chosen] // steps).T
        offsets = np.arange(-4 * reach, 4 * reach + 1)
        around = columns[:, None] + offsets
        around = misfits[self.chosen][rows[:, None], around % m if self.closed else np.clip(around, 0, m - 1)]
        here, beside = around[:, 4 * reach], around[:, np.abs(offsets) > reach].min(axis=1)
        # Where the path skips samples, the two contours disagree about the length between their features.
        strides = np.abs((np.diff(columns, append=columns[-1]) + m // 2) % m - m // 2) + np.diff(rows, append=rows[-1])
        skipped = np.convolve(np.maximum(strides - 2, 0), NEARBY)[len(NEARBY) // 2 :][: len(here)]
        signs = np.column_stack([np.log(beside / here), np.log(skipped + 0.05), np.ones(len(here))])
        return np.array(rivals) / own, signs


def chance_right(rivals: Floats, signs: Floats) -> Floats:
    pose = 1 / (1 + (rivals**-fitted.RIVAL_DECAY).sum())
    return np.asarray(pose * (0.5 + 0.5 * np.tanh(signs @ fitted.PAIR_WEIGHTS / 2)))


def _misfits(likeness: Floats, way: Way, closed: bool) -> Floats:
    """How far the best chain through each pair falls short of one of perfect pairs."""
    order = -1 if way.backwards else 1
    chains = chain_scores(np.sqrt(likeness[:, ::order]), closed)
    return np.asarray(1.01 - (chains / _ideal(likeness.shape, closed))[:, ::order])


@lru_cache(maxsize=8)
def _ideal(shape: tuple[int, ...], closed: bool) -> Floats:
    return chain_scores(np.ones(shape), closed)
