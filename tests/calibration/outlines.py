"""Pairs of hands, poses of the built-in shapes, every twentieth MPEG-7 outline against bent copies of itself, and
each of Corny and Détroit's molars and of Caillon et al.'s fishes against the next. Seeds count from 0.

The mirror margins first minimise the wrong decisions on hands, which are plainly asymmetric, and then those on the
others. There a needless mirror counts ten times, since most collections hold no mirror images. The refinement's
numbers minimise the median error of carried landmarks, on the first 20 hands and the built-in shapes.
"""

from itertools import combinations, pairwise

import numpy as np
import pandas as pd
from tests.benchmarks.harness import data_folder
from tests.calibration._search import coordinate_search, grid_search

import shapematch as sm
from shapematch.matching.outlines import task
from shapematch.matching.settings import Settings

MIRROR = {
    "MIRROR_MARGIN": (0.0, 0.025, 0.05, 0.1),
    "OVERLAY_MARGIN": (0.008, 0.015, 0.03, 0.06),
    "OVERLAY_RESIDUAL": (0.1, 0.14, 0.2, 0.28),
}
REFINEMENT = {"STIFFNESS": (1.0, 2.0, 4.0, 8.0, 16.0), "DRIFT": (3, 4, 6, 9, 12)}
NAMES = (*MIRROR, *REFINEMENT)


def fit():
    hands = np.loadtxt(data_folder() / "hands/hands.csv", delimiter=",").reshape(40, 2, 56).transpose(0, 2, 1)
    posed = list(combinations(map(sm.Contour, hands[:20]), 2))
    posed += [
        (sm.datasets.shape(kind, k), sm.datasets.shape(kind, k + 1)) for k in range(6) for kind in sm.datasets.CLASSES
    ]
    outlines = [outline.resample(300) for outline in list(sm.datasets.mpeg7().values())[::20]]
    bent = [(outline, sm.perturb.bend(outline, 0.1, seed)) for seed, outline in enumerate(3 * outlines)]
    neighbours = [
        list(pairwise(sm.Contour(rows[["x", "y"]].to_numpy()) for _, rows in pd.read_csv(file).groupby("specimen")))
        for file in (data_folder() / "specimens/molars.csv", data_folder() / "specimens/fishes.csv")
    ]
    families = [
        ([_solved(a, b) for a, b in couples], [_solved(a, sm.perturb.mirror(b)) for a, b in couples])
        for couples in (list(combinations(map(sm.Contour, hands), 2)), bent, *neighbours)
    ]

    def decisions():
        needless = [sum(task._best_way(*case).mirrored for case in plain) for plain, _ in families]
        missed = [sum(not task._best_way(*case).mirrored for case in mirrored) for _, mirrored in families]
        return -(needless[0] + missed[0]), -(10 * sum(needless) + sum(missed))

    def closeness():
        misses = [np.hypot(*(sm.match(a, b).transfer(a.points) - b.points).T).mean() / b.length for a, b in posed]
        return -np.log(np.median(misses))

    middles = {name: grid[len(grid) // 2] for name, grid in REFINEMENT.items()}
    return grid_search(decisions, MIRROR) | coordinate_search(closeness, REFINEMENT, middles, 0.01)


def _solved(source, target):
    solved = task._Solved.of(source, target, Settings("similarity"))
    return solved.a, solved.b, solved.found, solved.likeness
