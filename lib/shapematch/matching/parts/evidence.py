"""Measures of the gaps between two stretches, and of how little a stretch has to say. All are evenly spaced."""

import numpy as np

from shapematch._numeric import Complexes, kernel

# A stretch is featureless when it strays from a plain curve by less than the first of these shares of its length,
# or by less than the second and clearly less than it strays from its partner.
PLAIN, NEARLY_PLAIN = 0.002, 0.01
FINEST = 1e-3  # in lengths of the track: smaller bends are within the errors of sampling
PLAIN_CURVES = (
    "nearly straight, so it fits any straight stretch",
    "a single corner, so it fits such a corner at any size",
    "nearly an arc of a circle, so it slides along any such arc",
)


def featureless(ours: Complexes, gap: float, length: float) -> str:
    """Why this stretch could not be placed anywhere, given its `gap` from the best place; or nothing."""
    strays = plainness(ours)
    limit = min(max(PLAIN * length, 0.6 * gap), NEARLY_PLAIN * length)
    return next((words for stray, words in zip(strays, PLAIN_CURVES, strict=True) if stray < limit), "")


@kernel
def information(points: Complexes, partners: Complexes) -> float:
    """About how many nats of the bends in one stretch the other foretells.

    In each octave a bend is a third difference, and is worth the capacity of a Gaussian channel whose noise is the
    bends of the gaps. So jitter costs only the fine octaves, and a limb that has swung only the coarse ones.
    """
    total, lag = 0.0, 1
    while 3 * lag < len(points):
        count = len(points) - 3 * lag
        shared, noise = np.empty(count), FINEST**2 / lag
        for i in range(count):
            ours, theirs = _bend(points, i, lag), _bend(partners, i, lag)
            shared[i], noise = _square(ours + theirs) / 4, noise + 4 * _square(ours - theirs) / count
        for power in shared:
            total += np.log1p(power / noise) / count * len(points) / (4 * lag)
        lag *= 2
    return total


@kernel
def _bend(curve: Complexes, i: int, lag: int) -> complex:
    return complex(curve[i + 3 * lag] - curve[i] + 3 * (curve[i + lag] - curve[i + 2 * lag]))


@kernel
def smoothed_gap(gaps: Complexes, reach: int) -> float:
    """The root mean square gap once jitter has been averaged out over `reach` points either way."""
    total = 0.0
    for i in range(reach, len(gaps) - reach):
        mean = 0j
        for j in range(-reach, reach + 1):
            mean += gaps[i + j] * (reach + 1 - abs(j)) / (reach + 1) ** 2
        total += _square(mean)
    return float(np.sqrt(total / (len(gaps) - 2 * reach)))


@kernel
def gap_roughness(gaps: Complexes) -> float:
    """The root mean square change in the gap from one point to the next: high for jitter, low for other shapes."""
    total = 0.0
    for i in range(1, len(gaps)):
        total += _square(gaps[i] - gaps[i - 1])
    return float(np.sqrt(total / (len(gaps) - 1)))


@kernel
def plainness(curve: Complexes) -> tuple[float, float, float]:
    """The root mean square distance from the best line, the best two lines, and the best circle."""
    k, tip, longest = len(curve), 1, 0.0
    for i in range(1, k - 1):
        detour = abs(curve[i] - curve[0]) + abs(curve[i] - curve[-1])
        if detour > longest:
            tip, longest = i, detour
    mean, power, lean, skew = _moments(curve)
    # The centre of Kasa's algebraic circle fit, in complex numbers.
    centre = mean + (skew * power - skew.conjugate() * lean) / (power**2 - _square(lean) + 1e-300)
    radius = radii = 0.0
    for z in curve:
        radius += abs(z - centre) / k
    for z in curve:
        radii += (abs(z - centre) - radius) ** 2
    corner = _off_line(curve[:tip]) + _off_line(curve[tip:])
    return np.sqrt(_off_line(curve) / k), np.sqrt(corner / k), np.sqrt(radii / k)


@kernel
def _moments(curve: Complexes) -> tuple[complex, float, complex, complex]:
    mean, power, lean, skew = 0j, 0.0, 0j, 0j
    for z in curve:
        mean += z / len(curve)
    for z in curve:
        z -= mean
        power, lean, skew = power + _square(z), lean + z * z, skew + z * _square(z)
    return mean, power, lean, skew


@kernel
def _off_line(curve: Complexes) -> float:
    _, power, lean, _ = _moments(curve)
    return max(power - abs(lean), 0.0) / 2


@kernel
def _square(z: complex) -> float:
    return z.real**2 + z.imag**2
