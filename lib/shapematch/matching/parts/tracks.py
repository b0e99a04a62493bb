"""Contours in the form that partial matching searches: smoothed, evenly spaced complex points."""

from dataclasses import dataclass

import numpy as np

from shapematch._numeric import Complexes, Floats, kernel
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import complex_points
from shapematch.matching import fitted
from shapematch.matching.parts.registration import Path, register

DENSE = 1024  # the fewest points at which a contour is read, before smoothing
FINE = 100  # pairs of positions in a finished placement
RIGID, SUPPLE, SWUNG = 0.01, 0.3, 1.0  # the elasticity with which a part is registered
JOINT = 0.08  # the share of a part, either way, over which a limb swings as one


@dataclass(frozen=True, eq=False)
class Track:
    """A contour with its jitter smoothed away, since jitter adds length unevenly and would upset the spacing.

    A track has length 1, and starts and runs as `Contour.standard` does, however the contour was traced.
    """

    contour: Contour
    #: Evenly spaced complex points. A closed track ends with its first point again.
    points: Complexes
    #: The position of each point on the track, and (not wrapped) on the contour.
    knots: Floats
    positions: Floats
    #: The track's length in the contour's units.
    length: float
    #: Whether it is spaced by the contour's vertices, rather than by length. See `is_paced`.
    paced: bool
    #: The noise on the contour's vertices, in lengths of the track.
    jitter: float

    @classmethod
    def of(cls, contour: Contour, count: int, blur: float, jitter: float = 0.0) -> "Track":
        """`count` points, after smoothing with a Gaussian of `blur` times the length. See `vertex_jitter`."""
        paced = is_paced(contour, jitter)
        start, second = contour.standard_positions(4)[:2]
        reads = max(DENSE, count - 1)
        dense = start + np.linspace(0, 1 if (second - start) % 1 < 0.5 else -1, reads + 1)
        if paced:
            laps = np.concatenate([contour.knots[:-1] - 1, contour.knots[:-1], contour.knots + 1])
            rows = np.arange(len(laps))
            first, last = np.interp(dense[[0, -1]], laps, rows)
            dense = np.interp(np.linspace(first, last, reads + 1), rows, laps)
        z = complex_points(contour.at(dense))
        z = z - z[0]
        pad = int(np.ceil(2.5 * blur * reads))
        bell = np.exp(-0.5 * (np.arange(-pad, pad + 1) / (blur * reads)) ** 2)
        if contour.closed:
            before, after = z[-pad - 1 : -1], z[1 : pad + 1]
        else:  # carried on straight, so that the ends stay where they are
            before, after = -z[pad:0:-1], 2 * z[-1] - z[-2 : -pad - 2 : -1]
        z = np.convolve(np.concatenate([before, z, after]), bell / bell.sum(), "valid")
        walked = np.append(0.0, np.abs(np.diff(z)).cumsum())
        length, knots = float(walked[-1]) or contour.length, np.linspace(0, 1, count)
        if paced:
            walked = np.linspace(0, length, reads + 1)
        points, positions = np.interp(knots * length, walked, z), np.interp(knots * length, walked, dense)
        return cls(contour, points / length, knots, positions, length, paced, jitter * contour.length / length)

    def at(self, along: Floats) -> Complexes:
        """The track's points at these positions."""
        return np.interp(along % 1 if self.contour.closed else along, self.knots, self.points)

    def on_contour(self, along: Floats) -> Floats:
        """Positions on the track as positions on the contour. Neither is wrapped."""
        laps = np.floor(along) if self.contour.closed else 0
        way = 1 if self.positions[-1] > self.positions[0] else -1
        return np.asarray(np.interp(along - laps, self.knots, self.positions) + way * laps)

    def samples(self, along: Floats, count: int) -> Floats:
        """Positions on the track as fractional rows of `contour.standard(count)`."""
        way = self.positions[-1] - self.positions[0]
        return np.asarray((self.on_contour(along) - self.positions[0]) * way * (count - (not self.contour.closed)))

    @property
    def path(self) -> Path:
        return Path(self.points, self.knots, self.contour.closed)

    def register(self, part: Complexes, along: Floats, bent: bool, paced: bool = False) -> tuple[float, Complexes]:
        """Register complex points on the track, from and into `along`. Return the gap and their partners."""
        return _register(part, self.path, along, bent, 8, fitted.PACED_EVENNESS if paced else fitted.EVENNESS)


def vertex_jitter(part: Contour) -> float:
    """The independent noise on its vertices, over its length. Noise makes successive bends oppose each other."""
    if len(part) < 23:  # the corners of a sparse polygon are meant
        return 0.0
    bends = np.diff(complex_points(part.points), 2)
    opposition = -(bends[1:] * bends[:-1].conj()).real
    return float(np.sqrt(max(np.median(opposition), 0) / 5)) / part.length


def is_paced(contour: Contour, jitter: float) -> bool:
    """Whether jitter makes up much of each edge and explains all their differences, as if they had once been equal.

    Counting vertices is then a better measure of length than adding up edges.
    """
    if not jitter:
        return False
    squares, noise = np.diff(contour.knots) ** 2, jitter**2
    if 10 * noise <= squares.mean():
        return False
    # Noise makes the squared edges vary this much. A staircase of pixels varies less, and uneven sampling drifts.
    deviation = np.sqrt(8 * noise * max(squares.mean() - 2 * noise, 2 * noise))
    drift = np.abs(np.cumsum(squares - squares.mean())).max() / np.sqrt(len(squares))
    return bool(squares.std() > 0.55 * deviation and drift < 1.5 * deviation)  # Kolmogorov's test, at 2%


def polish(
    ours: Track, theirs: Track, along_ours: Floats, along_theirs: Floats, mirrored: bool, bent: bool
) -> tuple[Floats, Floats]:
    """Register once more, on the contours as they were given: from positions on the tracks to positions on those."""
    coarse = ours.on_contour(along_ours)
    positions, order = np.linspace(coarse[0], coarse[-1], FINE), coarse.argsort()
    along = theirs.on_contour(np.interp(positions, coarse[order], along_theirs[order]))
    if not (ours.paced or theirs.paced):  # their vertices are worse guides than their tracks
        part, whole = complex_points(ours.contour.at(positions)), theirs.contour
        path = complex_points(whole.path)
        part, path = (part - part[0]) / ours.length, (path - path[0]) * (1 / theirs.length)
        part = part.conj() if mirrored else part
        _register(part, Path(path, whole.knots, whole.closed), along, bent, 15, fitted.EVENNESS)
    return positions, along


def _register(
    part: Complexes, path: Path, along: Floats, bent: bool, steps: int, evenness: float
) -> tuple[float, Complexes]:
    """A bent part is registered twice: as it is, and then with its limbs swung to where they were found."""
    gap, partners = register(part, path, along, SUPPLE if bent else RIGID, steps, evenness)
    if not bent:
        return gap, partners
    swung = _swing(part, partners)
    rest, partners = register(swung, path, along, SWUNG, steps, evenness)
    return float(np.hypot(rest * SUPPLE / SWUNG, gap / 4)), partners - swung + part


@kernel
def _swing(part: Complexes, partners: Complexes) -> Complexes:
    """Turn each edge of the part by the mean angle to its partners nearby."""
    edges, reach = len(part) - 1, 1 + int(JOINT * len(part))
    swung = np.zeros(len(part), np.complex128)
    for i in range(edges):
        turn = 0j
        for j in range(max(i - reach, 0), min(i + reach + 1, edges)):
            turn += (reach - abs(i - j)) * (partners[j + 1] - partners[j]) * (part[j + 1] - part[j]).conjugate()
        swung[i + 1] = swung[i] + (part[i + 1] - part[i]) * (turn / abs(turn) if turn else 1)
    return swung
