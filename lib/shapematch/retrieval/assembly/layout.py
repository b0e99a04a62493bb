"""Pieces on a table, in groups that move as one: try a join between two groups, make it, and adjust the result."""

from copy import copy

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from shapematch._numeric import Bools, Complexes, Floats, Ints
from shapematch.matching.parts.clues import EVEN
from shapematch.matching.parts.joins import SAME_POSE, Fits
from shapematch.matching.parts.pieces import MARGIN, Pieces, after, undone
from shapematch.matching.parts.seams import LOOSEST, TIGHTEST, as_pose, seat, touch

HOPELESS = 20.0  # log odds against
WORTH_NAMING = 2.0  # the evidence from which a seam counts as a join
#: A seam loses this much evidence for each factor e by which its gap passes this multiple of its pieces' usual gap.
LOOSE_PRICE, LOOSE = 4.0, 1.6


class Layout:
    """The group, face and pose of each piece."""

    def __init__(self, pieces: Pieces) -> None:
        count = len(pieces.contours)
        self.pieces, self.groups = pieces, np.arange(count)
        self.faces, self.poses = 2 * self.groups, np.tile([1, 0j], (count, 1))
        #: For each piece: the evidence that chance gives beyond the usual, and the gap that a real seam leaves.
        self.bars: Floats = np.zeros(count)
        self.gaps: Floats = np.full(count, LOOSEST)
        #: The sites that no seam has taken.
        self.free = np.full(pieces.sizes.sum(), True)
        #: The odds on each pair of pieces that share a seam, in the order in which they met.
        self.joined: dict[tuple[int, int], float] = {}

    @property
    def group_count(self) -> int:
        return len(np.unique(self.groups))

    def open(self, fits: Fits) -> Bools:
        """Whether each fit would join two groups, along edges that are free."""
        apart = np.not_equal(*self.groups[fits.pairs // 2].T)
        return np.asarray(apart & self.free[fits.middles(self.pieces)].all(axis=1))

    def obeys(self, fits: Fits) -> Bools:
        """Whether the two pieces of each fit already lie as it says."""
        (a, b), (goals, over) = fits.pairs.T // 2, self._goals(fits)
        turn, shift = np.abs(goals - self.poses[a]).T
        near = shift + turn * self.pieces.faces.radii[2 * a] / 2 < 2 * SAME_POSE
        return np.asarray(near & ~over & (self.groups[a] == self.groups[b]))

    def odds(self, fits: Fits) -> tuple[Floats, Floats]:
        """The log odds on each fit, from all the seams between its two groups, and what overlap has taken from them."""
        trials, pairs, poses = self._meeting(*self._moved(fits))
        # Most fits fail, and their own two pieces show it. Farther off, a fit that is not yet seated means little.
        own = (pairs[:, :, None] // 2 == fits.pairs[trials, None] // 2).any(axis=(1, 2))
        seams = touch(self.pieces.faces, pairs[own], poses[own], judged=True)[0]
        clashes = np.bincount(trials[own], seams["clash"], len(fits.pairs)).astype(float)
        odds = np.full(len(clashes), -np.inf)
        rows = clashes[trials] < HOPELESS
        hopeful, trials = np.unique(trials[rows], return_inverse=True)
        seams = seat(self.pieces, pairs[rows], poses[rows], trials, self.free)[1]
        bars, gaps = (values[pairs[rows] // 2].mean(axis=1) for values in (self.bars, self.gaps))
        discount = bars + LOOSE_PRICE * np.log(np.maximum(seams["gap"] / (LOOSE * gaps), 1))
        gains = seams["evidence"] - np.clip(seams["evidence"], 0, discount)
        clashes[hopeful] = np.bincount(trials, seams["clash"])
        odds[hopeful] = np.bincount(trials, gains) - clashes[hopeful] - EVEN
        return odds, clashes

    def merged(self, fit: Fits, odds: float) -> "Layout":
        """A new layout, which obeys this one fit."""
        trials, faces, placed, resting = self._moved(fit)
        trials, pairs, poses = self._meeting(trials, faces, placed, resting)
        motion, seams = seat(self.pieces, pairs, poses, trials, self.free)
        new, moved, group = copy(self), faces // 2, resting.item()
        vars(new).update({name: copy(value) for name, value in vars(self).items() if name != "pieces"})
        new.groups[moved], new.faces[moved], new.poses[moved] = group, faces, after(motion, placed)
        for rank, k in enumerate(np.argsort(-seams["evidence"])):
            if rank == 0 or seams["evidence"][k] > WORTH_NAMING:
                new.joined[int(pairs[k, 0] // 2), int(pairs[k, 1] // 2)] = odds
                new.free[self.pieces.stretches(pairs[k], seams[k])] = False
        size = np.count_nonzero(new.groups == group)
        if size > 2 and int(4 * np.log(size)) > int(4 * np.log(size - len(moved))):  # it has grown by about a quarter
            new.adjust(group)
        return new

    def adjust(self, group: int) -> None:
        """Move all the pieces of a group at once, by Gauss-Newton steps, so that its seams share the error."""
        members = np.flatnonzero(self.groups == group)
        pairs = np.array([pair for pair in self.joined if self.groups[pair[0]] == group])
        if len(pairs) < len(members):
            return  # without a loop, each seam is already as close as it can be
        # Each seam feels the motion of one piece less that of the other, and the wear of all. The first piece rests.
        incidence = sparse.eye_array(len(members), format="csr")[:, 1:]
        ours, theirs = np.searchsorted(members, pairs).T
        motion = sparse.kron(incidence[ours] - incidence[theirs], np.eye(4, 3))
        felt = sparse.hstack([motion, np.tile([0, 0, 0, 1.0], len(pairs))[:, None]], format="csr")
        wear, slack, rows = np.zeros(len(pairs)), np.full(len(pairs), LOOSEST), np.arange(len(pairs) + 1)
        for _ in range(3):
            seams, sums, _ = touch(self.pieces.faces, self.faces[pairs], self.poses[pairs], wear, slack)
            system = felt.T @ sparse.bsr_array((sums[:, :4, :4], rows[:-1], rows)) @ felt
            move = -spsolve(system.tocsc() + 1e-6 * sparse.eye_array(felt.shape[1]), felt.T @ sums[:, :4, 4].ravel())
            self.poses[members[1:]] = after(as_pose(move[:-1].reshape(-1, 3)), self.poses[members[1:]])
            wear, slack = wear + move[-1], np.clip(4 * seams["gap"], 2 * TIGHTEST, LOOSEST)

    def _goals(self, fits: Fits) -> tuple[Complexes, Bools]:
        """Where each fit wants its first piece while the second rests, and whether it must be turned over."""
        pairs, poses, _ = fits
        ours, theirs = (pairs != self.faces[pairs // 2]).T  # a fit of two backs is a fit seen from below
        return after(self.poses[pairs[:, 1] // 2], np.where(theirs[:, None], poses.conj(), poses)), ours != theirs

    def _moved(self, fits: Fits) -> tuple[Ints, Ints, Complexes, Ints]:
        """Each fit moves the smaller of its groups: rows of (fit, face, pose), and each fit's resting group."""
        sizes = np.bincount(self.groups)[self.groups[fits.pairs // 2]]
        fits = fits.swapped(sizes[:, 0] > sizes[:, 1])
        (a, b), (goals, over) = fits.pairs.T // 2, self._goals(fits)
        trials, members = np.nonzero(self.groups[a, None] == self.groups)
        within = after(undone(self.poses[a[trials]]), self.poses[members])
        placed = after(goals[trials], np.where(over[trials, None], within.conj(), within))
        return trials, self.faces[members] ^ over[trials], placed, self.groups[b]

    def _meeting(self, trials: Ints, faces: Ints, poses: Complexes, resting: Ints) -> tuple[Ints, Ints, Complexes]:
        """Rows of (fit, two faces, their poses), for each moved piece and each resting one that it may touch."""
        radii = self.pieces.faces.radii - MARGIN / 2
        i, j = np.nonzero(resting[trials, None] == self.groups)
        near = np.abs(poses[i, 1] - self.poses[j, 1]) < radii[faces[i]] + radii[2 * j]
        i, j = i[near], j[near]
        return trials[i], np.column_stack([faces[i], self.faces[j]]), np.stack([poses[i], self.poses[j]], axis=1)
