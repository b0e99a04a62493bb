"""What tells a real seam from an accident: clues along it and at its ends, and a small network that weighs them."""

from pathlib import Path

import numpy as np

from shapematch._numeric import Complexes, Floats, kernel

REACHES = (2, 4, 8)  # steps either way, over which bends are measured
#: Steps from the end of a seam: back along it, and to the near and far end of the edge that carries on.
ARMS = ((3, 1, 4), (5, 3, 9), (10, 4, 16))
CLUES = 3 + 2 * len(REACHES) + 4 * len(ARMS)  # for each end
FAINT = 0.005  # bends shallower than this, in radians, count as straight
EVEN = 8.0  # the evidence at which a join is as likely right as wrong
#: One column for each hidden unit: the weights of its inputs, its bias, and the weight of its output.
WEIGHTS = np.loadtxt(Path(__file__).with_name("seam_weights.txt"))


def weighed(inputs: Floats) -> Floats:
    """The evidence for each seam: the log of how much likelier a real one is to look like this, up to a constant."""
    return np.asarray(np.maximum(inputs @ WEIGHTS[:-2] + WEIGHTS[-2], 0).sum(axis=1) @ WEIGHTS[-1])


@kernel
def read_bends(ours: Complexes, gaps: Floats, first: int, steps: int, noise: float, clues: Floats) -> None:
    """At each reach: how far the bends of the seam stand out from the noise, and how far those of its gap do."""
    n = len(ours)
    for k, reach in enumerate(REACHES):
        shared, missed, floor = 0.0, 0.0, 4 * noise**2 + (FAINT * reach) ** 2
        for i in range(first + reach, first + steps - reach, reach // 2):
            before, here, beyond = (i - reach) % n, i % n, (i + reach) % n
            chord = ours[beyond] - ours[before]
            bend = ((ours[before] - 2 * ours[here] + ours[beyond]) * chord.conjugate()).imag / (abs(chord) + 1e-9)
            miss = gaps[before] - 2 * gaps[here] + gaps[beyond]
            shared += np.log(1 + 2 * (bend - miss / 2) ** 2 / floor)
            missed += np.log(1 + miss**2 / (4 * floor))
        clues[:, 2 * k], clues[:, 2 * k + 1] = np.arcsinh(shared / 8), np.arcsinh(missed / 8)


@kernel
def read_end(ours: Complexes, theirs: Complexes, i: int, j: int, way: int, clues: Floats) -> None:
    """With each arm: how sharply the pieces turn away where the seam ends, and how flush their edges carry on."""
    n, m = len(ours), len(theirs)
    for k, (back, near, far) in enumerate(ARMS):
        along = (ours[i] - ours[(i - back * way) % n] + theirs[j] - theirs[(j + back * way) % m]).conjugate()
        a, b = ours[(i + near * way) % n], theirs[(j - near * way) % m]
        a_on, b_on = ours[(i + far * way) % n] - a, theirs[(j - far * way) % m] - b
        turns = way * np.angle(a_on * along), -way * np.angle(b_on * along)
        kink = np.angle(-a_on * b_on.conjugate())
        ledge = ((a - b) * (a_on - b_on).conjugate()).imag / (abs(a_on - b_on) + 1e-9)
        clues[4 * k : 4 * k + 4] = min(turns), max(turns), np.log(abs(ledge) + 0.15), np.log(abs(kink) + 0.08)
