"""Which way round each specimen lies: its turn, its handedness, and where and in which direction it is walked.

A *reading* is one way to walk a specimen: mirrored or not, from one of many starts or from either end. Each settled
specimen votes for the readings of the others that fit it rigidly, the more the closer the fit, so near neighbours
decide. Specimens are settled one by one, the surest first, as in Prim's algorithm. What the files share
(a pose, a handedness, a direction) puts a price on the readings that depart from it. The price rises where the
shapes are so nearly symmetric that chance alone would often pay it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from shapematch._numeric import Bools, Complexes, Floats, Ints
from shapematch.retrieval.work import blocks

VOTERS = 256  # a larger collection is settled by this many of its members, so time grows in proportion
STARTS, HARMONICS = 128, 12
SHARPNESS = 4  # a vote is the squared Procrustes distance to the power of minus this
# How many times smaller a squared distance must be to overrule what the files share. Curves and symmetric outlines
# fit by chance more easily. An outline is the less symmetric, the more the usual specimen's pose leads its rivals.
CLEAR, CLEAR_BY_CHANCE = 2.0, 16.0
TILT = 0.6  # radians by which specimens in one pose may differ
DECISIVE = 1000.0  # a score that outweighs all votes


@dataclass(frozen=True)
class Poses:
    """A specimen is read from `starts` along its walk, perhaps `backwards`, then perhaps mirrored, then turned."""

    starts: Floats
    backwards: Bools
    mirrored: Bools
    turns: Complexes
    confidence: Floats
    upright: bool
    typical: int


def settle_poses(
    walks: Complexes,
    anchors: Floats,
    closed: bool,
    reflection: bool,
    upright: bool | None,
    adjust: Mapping[int, tuple[float, bool]],
) -> Poses:
    """`walks` and `anchors` are as for `warp`, but in any pose. Outlines run anticlockwise."""
    voters = voters_among(len(walks))
    panel = _Readings(walks[voters], anchors[voters], closed)
    habits, kinship, seed = _survey(panel, reflection, upright)
    settled, places, wary = _grow(panel, habits, kinship, seed)
    if (wary.prices > habits.prices).any():
        settled, places, _ = _grow(panel, habits := wary, kinship, seed)
    columns = []
    for block in blocks(len(walks), 8):
        readings, members = _Readings(walks[block], anchors[block], closed), np.arange(len(walks))[block]
        votes = _votes(readings.shapes @ settled.conj().T)
        votes *= (members[:, None, None] != voters) | (len(walks) == 1)
        support = votes.sum(axis=2)
        scores = habits.scores(support, _kinship(votes)) + readings.agreement(places)
        best, margins = readings.choose(scores, habits.orders(support))
        for row in np.flatnonzero(np.isin(members, list(adjust))):
            best[row] = _adjusted(support[row], readings.mirrored, best[row], *adjust[members[row]])
            margins[row] = DECISIVE
        columns.append((best, _unit(support[np.arange(len(best)), best]).conj(), np.tanh(margins.clip(0) / 2)))
    best, turns, confidence = map(np.concatenate, zip(*columns, strict=True))
    chosen = panel.starts[best], panel.backwards[best], panel.mirrored[best]
    return Poses(*chosen, turns, confidence, habits.upright, int(voters[seed]))


def voters_among(count: int) -> Ints:
    return np.unique(np.linspace(0, count - 1, VOTERS).round().astype(int))


def nearest_others(shapes: Floats, count: int) -> Ints:
    """For each of some aligned shapes, the nearest voters other than itself."""
    rows, voters = shapes.reshape(len(shapes), -1).astype(float), voters_among(len(shapes))
    apart = (rows[voters] ** 2).sum(axis=1) - 2 * rows @ rows[voters].T
    apart[voters, np.arange(len(voters))] = np.inf
    return np.asarray(voters[apart.argsort(axis=1)[:, : np.clip(len(rows) - 1, 1, count)]])


class _Readings:
    """Every reading of some specimens. `shapes` is (specimens, readings, coefficients), each row of length 1."""

    def __init__(self, walks: Complexes, anchors: Floats, closed: bool) -> None:
        starts = np.arange(STARTS) / STARTS if closed else np.array([0.0, 1.0])
        self.closed, self.starts, self.mirrored = closed, np.tile(starts, 2), np.repeat([False, True], len(starts))
        # A mirrored outline is read backwards, to stay anticlockwise. Together, the two conjugate its spectrum.
        self.backwards = self.mirrored if closed else self.starts == 1
        if closed:
            orders = np.r_[1 : HARMONICS + 1, -HARMONICS:0]
            spectra = np.fft.fft(walks[:, :-1])[:, None, orders] * np.abs(orders) ** 0.5  # details count for more
            shapes = spectra * np.exp(2j * np.pi * np.outer(starts, orders))
        else:
            points = walks[:, :: walks.shape[1] // 32]
            shapes = np.stack([points, points[:, ::-1]], axis=1) - points.mean(axis=1)[:, None, None]
        shapes = (shapes / np.linalg.norm(shapes, axis=2, keepdims=True)).astype(np.complex64)
        self.shapes = np.hstack([shapes, shapes.conj()])
        fractions = (anchors[:, None] - self.starts[:, None]) * np.where(self.backwards, -1, 1)[:, None]
        #: How far along each reading each landmark lies, as a phase. It is 0 for one that is not known.
        self.places = np.nan_to_num(np.exp((2j if closed else 1j) * np.pi * fractions))

    def agreement(self, places: Complexes) -> Floats:
        """A score against the readings that put landmarks over 0.3 radians from these places."""
        gaps = np.abs(np.angle(self.places * places.conj() + 1e-12))
        return np.asarray(-DECISIVE / 10 * (np.maximum(gaps - 0.3, 0) ** 2).sum(axis=2))

    def choose(self, scores: Floats, orders: Floats) -> tuple[Ints, Floats]:
        """Each specimen's best reading under the user's orders, and its lead on merit over the best of its rivals."""
        chosen = (scores + orders).argmax(axis=1)
        rivals = np.where(np.logical_or(*self.rivals(chosen)), scores, -np.inf)
        return chosen, scores[np.arange(len(scores)), chosen] - rivals.max(axis=1)

    def rivals(self, chosen: Ints) -> tuple[Bools, Bools]:
        """The readings that turn each specimen well away from the chosen one, and those that mirror it."""
        apart, mirrors = np.abs(self.starts - self.starts[chosen, None]), self.mirrored != self.mirrored[chosen, None]
        return ((np.minimum(apart, 1 - apart) if self.closed else apart) > 1 / 8) & ~mirrors, mirrors


@dataclass(frozen=True)
class _Habits:
    """What the files share, and what it costs a reading to depart from that."""

    upright: bool
    forced: bool
    #: Of turning and of mirroring, in logs of votes.
    prices: Floats
    #: The share of each price that each reading pays, whatever its angle.
    dues: Floats
    #: The turn that goes with the mirroring that changes the specimens least, if they share a pose.
    symmetry: complex = 0

    def scores(self, support: Complexes, kinship: Floats) -> Floats:
        """The log of each reading's support, less its price."""
        votes, tilted = np.log(np.abs(support) + 1e-30), self._tilted(support)
        price = np.maximum((self.prices @ self.dues).astype(np.float32), float(self.prices[0]) * tilted)
        if self.symmetry:  # a fish mirrored back to belly is hard to tell, but mirrored head to tail it is not
            price -= 0.75 * max(np.diff(self.prices)[0], 0) * (self.dues[1] > 0) * self._tilted(support / self.symmetry)
        # A group that is merely different fits the rest much worse than it fits itself, however it is turned.
        foreign = np.maximum(np.log(kinship[:, None] / 2**SHARPNESS + 1e-30) - votes, 0) * self.upright
        return np.asarray(votes - price - foreign * np.maximum(tilted, self.dues.any(axis=0)))

    def orders(self, support: Complexes) -> Floats:
        if not self.forced:
            return np.zeros(1)
        return np.asarray(-DECISIVE * ((self._tilted(support) > 0.5) + 2 * self.dues.any(axis=0)))

    def _tilted(self, support: Complexes) -> Floats:
        if not self.upright:
            return np.zeros(1, dtype=np.float32)
        return np.asarray(1 - np.exp(-np.square(np.square(np.angle(support) / TILT))))


def _survey(panel: _Readings, reflection: bool, upright: bool | None) -> tuple[_Habits, Floats, int]:
    """What fits between near neighbours say that the files share; each voter's kinship; and a typical voter."""
    count, everyone = len(panel.shapes), np.arange(len(panel.shapes))
    kinds = 2 * panel.mirrored + (panel.backwards & (not panel.closed))
    fits = np.zeros((count, 4, count), dtype=np.complex64)  # for each pair, the best of each kind of reading
    unturned = np.zeros((count, count))
    for kind in np.unique(kinds):
        for i, shapes in enumerate(panel.shapes[:, kinds == kind]):
            products = panel.shapes[:, 0].conj() @ shapes.T
            fits[i, kind] = products[everyone, np.abs(products).argmax(axis=1)] * (everyone != i)
            if kind == 0:
                unturned[i] = products.real.max(axis=1)

    def nearest(*allowed: int) -> tuple[Ints, Ints, Complexes]:
        pool = fits[:, allowed].reshape(count, -1)
        near = np.argsort(-np.abs(pool), axis=1)[:, : np.clip(count // 4, 1, 10)]
        return np.array(allowed)[near // count], near % count, np.take_along_axis(pool, near, axis=1)

    kinds_found, others, near = nearest(0, 1)
    directed = not panel.closed and bool(np.mean(kinds_found == 0) > 0.7)
    as_saved = fits[:, : 1 if directed else 2]
    forced = bool(upright)
    if upright is None:
        # A symmetric shape fits as well after part of a turn, so multiples of the angle count too.
        agreement = max(np.mean(_unit(near) ** order).real for order in range(1, 7 if count >= 12 else 3))
        # Too few specimens for that may still fit nearly as well with no turn as with any.
        needless = 1 - unturned[everyone[:, None], others] ** 2 < 2 * (1 - np.abs(near) ** 2)
        upright = bool(agreement > 0.5 or needless.mean() >= 0.75)
    handed = upright or np.mean((nearest(0, 2) if directed else nearest(0, 1, 2, 3))[0] < 2) > 0.6
    dues = np.array([panel.backwards & directed, panel.mirrored * ((1 if handed else 0.1) if reflection else 1e9)])
    prices = np.full(2, SHARPNESS * np.log(CLEAR if panel.closed else CLEAR_BY_CHANCE))
    likeness = np.median((as_saved.real if upright else np.abs(as_saved)).max(axis=1), axis=1)
    habits = _Habits(bool(upright), forced, prices, dues)
    return habits, _kinship(_votes(fits)), int(likeness.round(5).argmax())


def _grow(panel: _Readings, habits: _Habits, kinship: Floats, seed: int) -> tuple[Complexes, Complexes, _Habits]:
    """The settled shape of each voter, the usual place of each landmark, and the habits, priced above chance."""
    support, chosen = np.zeros(panel.shapes.shape[:2], dtype=np.complex64), np.zeros(len(kinship), dtype=int)
    settled, places = panel.shapes[:, 0].copy(), panel.places[seed, 0].copy()
    newest, waiting = seed, np.arange(len(settled))
    while True:
        votes = _votes(panel.shapes @ settled[newest].conj())
        votes[newest] = 0
        support += votes
        if not len(waiting := waiting[waiting != newest]):
            break
        scores = habits.scores(support[waiting], kinship[waiting]) + panel.agreement(places)[waiting]
        chosen[waiting], margins = panel.choose(scores, habits.orders(support[waiting]))
        newest = waiting[(scores.max(axis=1) + 2 * margins).argmax()]
        settled[newest] = panel.shapes[newest, chosen[newest]] * _unit(support[newest, chosen[newest]]).conj()
        places += panel.places[newest, chosen[newest]]
    logs = np.log(np.abs(support) + 1e-30)
    rows, rivals = np.arange(len(logs)), np.where(panel.rivals(chosen), logs, -np.inf)
    usual_leads = np.median(logs[rows, chosen] - rivals.max(axis=2), axis=1)
    prices = np.maximum(SHARPNESS * np.log(CLEAR_BY_CHANCE) - 1.7 * usual_leads.clip(0), habits.prices)
    symmetry = complex(_unit(support[rows, rivals[1].argmax(axis=1)]).sum()) * habits.upright
    return settled, places, replace(habits, prices=prices, symmetry=symmetry)


def _adjusted(support: Complexes, mirrored: Bools, found: int, degrees: float, mirror: bool) -> int:
    """The reading of a specimen that is to be mirrored left to right, and turned, from the reading that was found."""
    wanted = (-support[found].conj() if mirror else support[found]) * np.exp(-1j * np.radians(degrees))
    right = (mirrored == (mirrored[found] != mirror)) * (1 + np.cos(np.angle(support / wanted)) / 20)
    return int((np.log(np.abs(support) + 1e-30) + DECISIVE * right).argmax())


def _votes(fits: Complexes) -> Complexes:
    """A vote's angle is the turn between the two shapes. No fit counts as closer than the spacing of the starts."""
    return np.asarray(fits * (1.0001 - fits.real**2 - fits.imag**2) ** -SHARPNESS)


def _kinship(votes: Complexes) -> Floats:
    """The support that each specimen would have if every voter lay as suits it best."""
    return np.asarray(np.abs(votes).max(axis=1).sum(axis=1))


def _unit(z: Complexes) -> Complexes:
    return np.asarray(np.exp(1j * np.angle(z)))
