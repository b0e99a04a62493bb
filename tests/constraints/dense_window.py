"""The learned window written out in dense NumPy: the reference for its compiled sampler, in results and in speed."""

from dataclasses import dataclass, field

import numpy as np

from shapematch._numeric import Bools, Floats, Ints
from shapematch.constraints.base import Constraint, Sampler
from shapematch.constraints.window import CUT_OFF, Window


@dataclass(frozen=True)
class DenseWindow(Window):
    """A `Window` on a closed outline that builds GC for every draw, as the paper does."""

    _surveys: dict[bytes, tuple[Ints, Floats]] = field(default_factory=dict, init=False, compare=False, repr=False)

    def sampler(self, L: Floats, allowed: Bools, guided: bool) -> Sampler:
        sampler = Constraint.sampler(self, L, allowed, guided)
        sampler.rounds = self.rounds
        return sampler

    def matrix(self, pairs: Ints, L: Floats) -> Floats:
        if not len(pairs):
            return super().matrix(pairs, L)
        m, n = L.shape
        i, j = pairs.T
        shifts, strengths = self._survey(L)
        # The strength of the diagonal with each direction and slope through each pair.
        through = np.take_along_axis(strengths, (j - shifts[..., i]) % n, axis=2)
        ways = np.sign(shifts[:, 0, -1] - shifts[:, 0, 0])
        direction = int(through[..., 0].max(axis=1).argmax())
        if len(pairs) > 2 and (ways[direction] * np.diff(j[i.argsort()], append=j[i.argmin()]) % n).sum() != n:
            direction = len(ways) - 1 - direction

        lines = shifts[direction, through[direction].argmax(axis=0)]
        if self.diagonal is None:
            lines = lines + (j - lines[np.arange(len(i)), i])[:, None]
            near = np.abs((j - lines[:, i] + n // 2) % n - n // 2) <= self.sigma_min
            support = through[direction].max(axis=0) * (near @ L[i, j])
            line = lines[(support >= support.max() * (1 - 1e-9)).argmax()]
        else:
            line = lines[0] + self.diagonal.centre
        sigmas = np.abs((np.arange(n) - line[:, None] + n // 2) % n - n // 2) / self.sigma(len(pairs), m, n)

        # Counted from the oldest pair, a cell keeps the order if it lies on the same side of every pair both ways.
        rows, columns = (np.arange(m) - i[0]) % m, ways[direction] * (np.arange(n) - j[0]) % n
        ranks = np.searchsorted(np.sort(rows[i]), rows)[:, None], np.searchsorted(np.sort(columns[j]), columns)
        GC = np.exp(-0.5 * sigmas**2) * ((sigmas <= CUT_OFF) & (ranks[0] == ranks[1]))
        GC[i] = GC[:, j] = 0
        return np.asarray(GC)

    def _survey(self, L: Floats) -> tuple[Ints, Floats]:
        """The column shifts and the strength of every diagonal, worked out once for each L."""
        if (key := L.tobytes()) not in self._surveys:
            m, n = L.shape
            shifts = np.floor(self.diagonals(L).slopes[..., None] * (np.arange(m) - (m - 1) / 2) + 0.5).astype(int)
            cells = L[np.arange(m)[:, None], (shifts[..., None] + np.arange(n)) % n]
            self._surveys[key] = shifts, cells.mean(axis=2)
        return self._surveys[key]
