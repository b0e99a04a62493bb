"""The weights of the clues in `matching/parts/seams.py`, by logistic regression on the trials that `assemble` makes.

Built-in shapes of seeds 0 to 15 are broken into 12 in two ways, and given jitter of 0.3%, or of 0.1% with a quarter of
the pieces removed. A trial is right if it lays the piece with its longest seam within 3% of its true place.
"""

from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from tests.benchmarks.piece_cases import broken_shapes, cells, is_right, jittered

import shapematch as sm
from shapematch.experiments.pieces import scattered, shattered
from shapematch.matching.parts.pieces import after, undone
from shapematch.matching.parts.seams import clash
from shapematch.retrieval.assembly.layout import Layout

NAMES = ("SEAM_WEIGHTS",)


def fit():
    rows = []
    for breaker in (shattered, cells):
        for seed, truth in enumerate(broken_shapes(breaker, range(16))):
            for heap in (jittered(truth, 0.003, seed), scattered(truth, 0.001, 0.25, seed)):
                rows += _trials(heap, truth)
    clues, right = np.array(rows)[:, :-1], np.array(rows)[:, -1]
    weights = minimize(lambda w: np.logaddexp(0, clues @ w).mean() - (right * (clues @ w)).mean(), np.zeros(6)).x
    return {"SEAM_WEIGHTS": weights[:3].round(2)}


def _trials(heap, truth):
    rows, names, tried = [], list(heap), Layout.tried

    def recording(layout, fits):
        trials = tried(layout, fits)
        for trial in trials:
            seams = trial.seams
            pair = trial.pairs[seams["steps"][:, 0].argmax()]
            pose = after(undone(layout.poses[pair[1] // 2]), trial.poses[trial.faces == pair[0]][0])
            right = is_right(layout.pieces.transform(pair, pose), *(names[face // 2] for face in pair), heap, truth)
            clues = [seams[name].sum() for name in ("bends", "corners", "flush")]
            rows.append([*clues, np.sqrt(clash(seams).sum()), np.count_nonzero(seams["steps"][:, 0]), 1, right])
        return trials

    with patch.object(Layout, "tried", recording):
        sm.assemble(heap)
    return rows
