"""Refine a coarse alignment of two contours to a fraction of the spacing between samples.

Viterbi's algorithm minimises the squared differences in turning and heading, plus the square-root stretching energy
of elastic shape analysis.
"""

import numpy as np

from shapematch._numeric import Complexes, Floats, Ints, vector_kernel
from shapematch.geometry.coordinates import complex_points
from shapematch.matching import fitted
from shapematch.matching.position_map import PositionMap

FINE = 8  # candidate positions for each sample spacing; the next two count in these
REACH = 20  # how far a sample may move, either way
CHORDS = (3, 6, 16)  # the scales at which turning is compared


def refine(coarse: PositionMap, mirrored: bool) -> Floats:
    """Move each position on the target to where it turns and heads as the source does at its partner.

    The source's positions are evenly spaced. They go once round an outline, or from end to end of a curve.
    """
    source, target, along_source, along_target = coarse.source, coarse.target, coarse.along_source, coarse.along_target
    lap = source.closed
    n, margin = len(along_source) - 1, REACH + max(CHORDS)
    span = along_target[-1] - along_target[0]
    grid = np.arange(-margin, n * FINE + margin + 1) / (n * FINE)
    ours = complex_points(source.at(along_source[0] + grid * (along_source[-1] - along_source[0])))
    theirs = complex_points(target.at(along_target[0] + grid * span))
    centres = np.rint((along_target - along_target[0]) * (n * FINE / span) + 1e-6).astype(np.int64)

    our_turns, our_headings = _turns_and_headings(ours, REACH + FINE * np.arange(n + 1))
    turns, headings = _turns_and_headings(theirs.conj() if mirrored else theirs, np.arange(len(grid) - 2 * max(CHORDS)))
    rotations = _smoothed(headings[centres + REACH] * our_headings.conj(), fitted.DRIFT, lap)
    expected = our_headings * np.exp(1j * np.angle(rotations))
    wanted = np.vstack([our_turns, expected.real, expected.imag]).T.copy()
    offered = np.vstack([turns, headings.real, headings.imag])

    # On a lap the path runs on past both ends, so that the seam is as well placed as the rest.
    run_up = n // 8 if lap else 0
    laps, rows = np.divmod(np.arange(-run_up, n + run_up + 1), n if lap else n + 1)
    path = _viterbi(wanted[rows], offered, centres[rows], centres[rows] + laps * n * FINE, fitted.STIFFNESS)
    places = (centres + path[run_up : run_up + n + 1] - REACH).astype(np.float64)
    if lap:
        places[-1] = places[0] + n * FINE
        places = np.minimum(places, places[-1])
    else:
        places[[0, -1]] = 0, n * FINE
    places[1:-1] = (places[:-2] + 2 * places[1:-1] + places[2:]) / 4
    refined = along_target[0] + places * span / (n * FINE)
    return np.asarray(refined if target.closed else np.clip(refined, 0, 1))


def _turns_and_headings(z: Complexes, places: Ints) -> tuple[Floats, Complexes]:
    """At each place, counted from the first that has room for every chord."""
    places, chords = places + max(CHORDS), np.array(CHORDS)[:, None]
    ahead, behind = z[places + chords] - z[places], z[places] - z[places - chords]
    bends, tangents = ahead * behind.conj(), ahead[0] + behind[0]
    # Past the end of a curve a chord has no length, and its angle would be rounding noise.
    return np.where(bends == 0, 0, np.angle(bends)), tangents / np.maximum(np.abs(tangents), 1e-300)


def _smoothed(values: Complexes, sigma: int, lap: bool) -> Complexes:
    reach, n = 3 * sigma, len(values) - 1
    rows = np.arange(-reach, n + reach + 1)
    padded = values[rows % n if lap else np.clip(rows, 0, n)]
    return np.convolve(padded, np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2), "valid")


@vector_kernel
def _viterbi(wanted: Floats, offered: Floats, firsts: Ints, centres: Ints, stiffness: float) -> Ints:
    """Viterbi's algorithm over each sample's candidates, which start at column `firsts[i]` of `offered`."""
    n, states = len(wanted), 2 * REACH + 1
    totals, strains = np.zeros((n, states)), np.empty((n, 2 * states))
    for i in range(n):
        if i:
            for move in range(2 * states):
                step = centres[i] - centres[i - 1] + move - states
                strains[i, move] = stiffness * (np.sqrt(step / FINE) - 1) ** 2 if step >= 0 else 1e9
            for state in range(states):
                totals[i, state] = 1e18
            for before in range(states):
                total, strain = totals[i - 1, before], strains[i, states - before :]
                for state in range(states):
                    totals[i, state] = min(totals[i, state], total + strain[state])
        for cue in range(len(offered)):
            values, cap = offered[cue, firsts[i] :], 1.0 if cue < len(CHORDS) else 4.0
            for state in range(states):
                totals[i, state] += min((wanted[i, cue] - values[state]) ** 2, cap)
    path = np.zeros(n, np.int64)
    for i in range(n - 1, -1, -1):
        least = 1e19
        for state in range(states):
            total = totals[i, state] + (strains[i + 1, states + path[i + 1] - state] if i < n - 1 else 0.0)
            total += 1e-9 * abs(state - REACH)  # where nothing tells, stay put
            if total < least:
                least, path[i] = total, state
    return path
