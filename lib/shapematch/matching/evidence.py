"""Is a fit between two stretches more than an accident? Any two lines fit, and so do many bumps."""

import numpy as np

from shapematch._numeric import Floats, kernel

FAINT = 0.03  # bends shallower than this, in radians, count as straight


@kernel
def evidence(ours: Floats, theirs: Floats) -> float:
    """How much of its bending one row of complex points shares with another in the same frame, in nats.

    At each scale, a bend that the two have in common counts by the logarithm of its depth over their
    disagreement. Straight stretches and independent jitter count for nothing, and a bend on one side only counts
    against.
    """
    k, total, reach = len(ours), 0.0, 1
    spacing = 0.0
    for i in range(1, k):
        spacing += abs(ours[i] - ours[i - 1]) / (k - 1)
    while 2 * reach < k:
        faint = (FAINT * reach * spacing) ** 2 + 1e-300
        stride = max(reach // 2, 1)
        for i in range(reach + (k - 1 - 2 * reach) % stride // 2, k - reach, stride):
            a = ours[i - reach] - 2 * ours[i] + ours[i + reach]
            b = theirs[i - reach] - 2 * theirs[i] + theirs[i + reach]
            depth = a.real**2 + a.imag**2 + b.real**2 + b.imag**2
            disagreement = (a - b).real ** 2 + (a - b).imag ** 2
            total += 0.5 * np.log((depth + faint) / (2 * disagreement + faint)) * stride / reach
        reach *= 2
    return total


def plainest(curve: Floats) -> tuple[float, str]:
    """The root mean square distance of complex points from the nearest curve that fits itself in many ways, and why it does."""
    z = curve - curve.mean()
    line = _off_line(z)
    tip = int(np.clip((np.abs(z - z[0]) + np.abs(z - z[-1])).argmax(), 1, len(z) - 2))
    corner = np.sqrt((tip * _off_line(z[:tip]) ** 2 + (len(z) - tip) * _off_line(z[tip:]) ** 2) / len(z))
    squares = np.abs(z) ** 2
    centre = complex(*np.linalg.lstsq(np.column_stack([z.real, z.imag]), (squares - squares.mean()) / 2)[0])
    arc = np.abs(z - centre).std()
    if line < 0.01:
        return float(min(line, corner, arc)), "nearly straight, so it fits any straight stretch"
    if corner < arc:
        return float(corner), "a single corner, so it fits such a corner at any size"
    return float(arc), "nearly an arc of a circle, so it slides along any such arc"


def _off_line(z: Floats) -> float:
    z = z - z.mean()
    return float(np.sqrt(max(np.vdot(z, z).real - abs(z @ z), 0) / (2 * len(z))))
