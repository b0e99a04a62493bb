"""Pieces on a table, in groups that move as one: try a join between two groups, make it, and adjust the result."""

from copy import deepcopy
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from shapematch._numeric import Complexes, Ints
from shapematch.matching.parts.joins import Fits
from shapematch.matching.parts.pieces import MARGIN, Pieces, after, undone
from shapematch.matching.parts.seams import EVEN, LOOSEST, TIGHTEST, Seams, as_pose, clash, evidence, seat, touch

HOPELESS = 20.0  # log odds against
SEAM_PRICE = 1.0  # the evidence that a further seam gives by accident
WORTH_NAMING = 0.3  # the share of its bar from which a seam counts as a join
#: A seam loses this much evidence for each factor e by which its gap passes this multiple of its pieces' usual gap.
LOOSE_PRICE, LOOSE = 4.0, 1.6


class Trial(NamedTuple):
    """A group laid against another: the new faces and poses of its pieces, and the seams of the pieces that meet."""

    faces: Ints
    poses: Complexes
    pairs: Ints
    seams: Seams
    #: The log odds that this is right, and how much overlap has taken from them.
    odds: float
    overlap: float


class Layout:
    """The group, face and pose of each piece."""

    def __init__(self, pieces: Pieces) -> None:
        count = len(pieces.contours)
        self.pieces, self.groups = pieces, np.arange(count)
        self.faces, self.poses = 2 * self.groups, np.tile([1, 0j], (count, 1))
        #: For each piece: the evidence that a join must beat, and the gap that a real seam leaves.
        self.bars, self.gaps = np.full(count, EVEN), np.full(count, LOOSEST)
        #: The sites that no seam has taken.
        self.free = np.full(pieces.sizes.sum(), True)
        #: The odds on each pair of pieces that share a seam, in the order in which they met.
        self.joined: dict[tuple[int, int], float] = {}

    @property
    def group_count(self) -> int:
        return len(np.unique(self.groups))

    def copy(self) -> "Layout":
        return deepcopy(self, {id(self.pieces): self.pieces})

    def tried(self, fits: Fits) -> list[Trial]:
        """Seat the two groups of each fit against each other, so that every seam between them has its say."""
        moves = [self._moved(pair, pose) for pair, pose in zip(fits.pairs, fits.poses, strict=True)]
        faces, placed, pairs, poses = zip(*moves, strict=True)
        counts = [len(rows) for rows in pairs]
        trials, firsts = np.arange(len(moves)).repeat(counts), np.cumsum([0, *counts[:-1]])
        motions, seams = seat(self.pieces.faces, np.vstack(pairs), np.vstack(poses), trials)
        bars, gaps = (values[np.vstack(pairs) // 2].mean(axis=1) for values in (self.bars, self.gaps))
        loose = LOOSE_PRICE * np.log(np.maximum(seams["gap"] / (LOOSE * gaps), 1))
        gains = np.maximum(evidence(seams) + clash(seams) - loose - (bars - EVEN) - SEAM_PRICE, 0)
        overlaps = np.add.reduceat(clash(seams), firsts)
        odds = np.add.reduceat(gains, firsts) - overlaps - (EVEN - SEAM_PRICE)
        return list(map(Trial, faces, map(after, motions, placed), pairs, np.split(seams, firsts[1:]), odds, overlaps))

    def merge(self, trial: Trial) -> None:
        moved, group = trial.faces // 2, self.groups[trial.pairs[0, 1] // 2]
        self.groups[moved], self.faces[moved], self.poses[moved] = group, trial.faces, trial.poses
        scores = evidence(trial.seams) + clash(trial.seams)
        for k in np.argsort(-scores):
            pair, seam = trial.pairs[k], trial.seams[k]
            if scores[k] > WORTH_NAMING * self.bars[pair // 2].mean():
                self.joined[int(pair[0] // 2), int(pair[1] // 2)] = trial.odds
                self.free[self.pieces.stretches(pair, seam)] = False
        size = np.count_nonzero(self.groups == group)
        if size > 2 and int(4 * np.log(size)) > int(4 * np.log(size - len(moved))):  # it has grown by about a quarter
            self.adjust(group)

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
            seams, sums = touch(self.pieces.faces, self.faces[pairs], self.poses[pairs], wear, slack)
            system = felt.T @ sparse.bsr_array((sums[:, :4, :4], rows[:-1], rows)) @ felt
            move = -spsolve(system.tocsc() + 1e-6 * sparse.eye_array(felt.shape[1]), felt.T @ sums[:, :4, 4].ravel())
            self.poses[members[1:]] = after(as_pose(move[:-1].reshape(-1, 3)), self.poses[members[1:]])
            wear, slack = wear + move[-1], np.clip(4 * seams["gap"], 2 * TIGHTEST, LOOSEST)

    def _moved(self, pair: Ints, pose: Complexes) -> tuple[Ints, Complexes, Ints, Complexes]:
        """The smaller group's faces and poses once it obeys this fit, and the faces and poses of those that meet."""
        ours, theirs = (np.flatnonzero(self.groups == group) for group in self.groups[pair // 2])
        if len(ours) > len(theirs):
            ours, theirs, pair, pose = theirs, ours, pair[::-1], undone(pose)
        (a, b), faces, poses = pair // 2, self.faces[ours], self.poses[ours]
        if pair[1] != self.faces[b]:  # the same fit, seen from below
            pair, pose = pair ^ 1, pose.conj()
        if pair[0] != self.faces[a]:
            faces, poses = faces ^ 1, poses.conj()
        poses = after(after(after(self.poses[b], pose), undone(poses[ours == a])), poses)
        radii = self.pieces.faces.radii
        apart = np.abs(poses[:, 1:] - self.poses[theirs, 1]) / (radii[faces, None] + radii[2 * theirs] - MARGIN)
        i, j = np.nonzero(apart < 1)
        pairs, both = np.column_stack([faces[i], self.faces[theirs[j]]]), np.stack([poses[i], self.poses[theirs[j]]], 1)
        if len(pairs) > 8:  # most trials fail, and the pieces that are nearest each other show it
            nearest = apart[i, j].argsort()[:4]
            seams = touch(self.pieces.faces, pairs[nearest], both[nearest], np.zeros(4), np.full(4, LOOSEST), True)[0]
            if clash(seams).sum() > 2 * HOPELESS:
                pairs, both = pairs[nearest], both[nearest]
        return faces, poses, pairs, both
