"""Scores for a match between contours whose true correspondence is known: vertex k belongs with vertex k."""

import numpy as np

from shapematch._numeric import Bools, Floats
from shapematch.geometry.contour import Contour
from shapematch.matching.result import Match

TOLERANCE = 0.02  # of the target's length


def true_positions(positions: Floats, source: Contour, target: Contour) -> Floats:
    """The positions on the target that truly correspond to these positions on the source.

    >>> square, oblong = Contour([(0, 0), (1, 0), (1, 1), (0, 1)]), Contour([(0, 0), (3, 0), (3, 1), (0, 1)])
    >>> true_positions(np.array([0.25, 0.875]), square, oblong).tolist()
    [0.375, 0.9375]
    """
    if len(source) != len(target) or source.closed != target.closed:
        raise ValueError(
            f"The truth is known only when vertex k of the source is vertex k of the target, unlike {source} "
            f"and {target}. Use two variants of one built-in class, or a contour and its perturbed copy."
        )
    end = [1.0] if source.closed else []
    return np.asarray(np.interp(positions, np.append(source.positions, end), np.append(target.positions, end)))


def pair_errors(match: Match, source: Contour, target: Contour) -> Floats:
    """For each pair, the way along the target from the chosen partner to the true one, over its length.

    `source` and `target` are the contours that were matched.

    >>> import shapematch as sm
    >>> fish = sm.datasets.shape("fish")
    >>> turned = sm.perturb.rotate(fish, 70)
    >>> bool(pair_errors(sm.match(fish, turned), fish, turned).max() < 0.01)
    True
    """
    if match.source_positions is None or match.target_positions is None:
        raise ValueError("Errors are measured along a contour, so this needs a match between two Contours.")
    rows, columns = match.pairs.T
    truth = true_positions(match.source_positions[rows], source, target)
    errors: Floats = np.abs(match.target_positions[columns] - truth)
    return np.minimum(errors, 1 - errors) if target.closed else errors


def right_pairs(match: Match, source: Contour, target: Contour) -> Bools:
    """Which pairs are right: within 2% of the target's length, or one sample spacing if that is more.

    >>> import shapematch as sm
    >>> hand = sm.datasets.shape("hand")
    >>> mirrored = sm.perturb.mirror(hand)
    >>> bool(right_pairs(sm.match(hand, mirrored), hand, mirrored).all())
    True
    """
    spacing = 1 / (len(match.target) - (not target.closed))
    # The margin keeps rounding from deciding about a pair that is exactly one sample out.
    return pair_errors(match, source, target) <= max(TOLERANCE, spacing) + 1e-9
