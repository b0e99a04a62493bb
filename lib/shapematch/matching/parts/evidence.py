"""Is a fit between two stretches more than an accident? Any two lines fit, and so do many bumps.

Stretches are rows of evenly spaced complex points, and `theirs` has been brought into the frame of `ours`.
"""

import numpy as np

from shapematch._numeric import Complexes, kernel

FAINT = 0.03  # bends shallower than this, in radians, count as straight
# A stretch is featureless when it strays from a plain curve by less than the first of these shares of its length,
# or by less than the second and no more than it strays from its partner.
PLAIN, NEARLY_PLAIN = 0.002, 0.01
PLAIN_CURVES = (
    "nearly straight, so it fits any straight stretch",
    "a single corner, so it fits such a corner at any size",
    "nearly an arc of a circle, so it slides along any such arc",
)


def featureless(ours: Complexes, gap: float, length: float) -> str:
    """Why this stretch could not be placed anywhere, given its `gap` from the best place; or nothing."""
    strays = plainness(ours)
    limit = min(max(PLAIN * length, 1.2 * gap), NEARLY_PLAIN * length)
    return next((words for stray, words in zip(strays, PLAIN_CURVES, strict=True) if stray < limit), "")


def chance(log_odds: float) -> float:
    return float(0.5 + 0.5 * np.tanh(log_odds / 2))


@kernel
def shared_bends(ours: Complexes, theirs: Complexes) -> float:
    """How much bending the two have in common, over all scales.

    A bend counts by the logarithm of its depth over their disagreement about it. So a straight stretch counts for
    nothing, and a bend on one side only counts against.
    """
    k, total, reach, spacing = len(ours), 0.0, 1, 0.0
    for i in range(1, k):
        spacing += abs(ours[i] - ours[i - 1]) / (k - 1)
    while 2 * reach < k:
        faint = (FAINT * reach * spacing) ** 2 + 1e-300
        stride = max(reach // 2, 1)
        for i in range(reach + (k - 1 - 2 * reach) % stride // 2, k - reach, stride):
            a = ours[i - reach] - 2 * ours[i] + ours[i + reach]
            b = theirs[i - reach] - 2 * theirs[i] + theirs[i + reach]
            total += 0.5 * np.log((_square(a) + _square(b) + faint) / (2 * _square(a - b) + faint)) * stride / reach
        reach *= 2
    return total


@kernel
def smoothed_gap(ours: Complexes, theirs: Complexes, reach: int) -> float:
    """The root mean square gap once jitter has been averaged out over `reach` points either way."""
    total = 0.0
    for i in range(reach, len(ours) - reach):
        mean = 0j
        for j in range(-reach, reach + 1):
            mean += (ours[i + j] - theirs[i + j]) * (reach + 1 - abs(j)) / (reach + 1) ** 2
        total += _square(mean)
    return float(np.sqrt(total / (len(ours) - 2 * reach)))


@kernel
def gap_roughness(ours: Complexes, theirs: Complexes) -> float:
    """The root mean square change in the gap from one point to the next: high for jitter, low for other shapes."""
    total = 0.0
    for i in range(1, len(ours)):
        total += _square(ours[i] - theirs[i] - ours[i - 1] + theirs[i - 1])
    return float(np.sqrt(total / (len(ours) - 1)))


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
