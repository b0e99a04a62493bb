"""Families of outlines. Two members of one family are alike in kind, and otherwise unrelated."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from tests.benchmarks.harness import data_folder
from tests.benchmarks.part_cases import countries

import shapematch as sm

TURN = np.linspace(0, 2 * np.pi, 400, endpoint=False)


def polar(radii):
    return sm.Contour(np.column_stack([radii * np.cos(TURN), radii * np.sin(TURN)]))


def waves(rng, harmonics, sizes):
    cosines, sines = rng.normal(size=(2, len(harmonics))) * sizes
    return cosines @ np.cos(np.outer(harmonics, TURN)) + sines @ np.sin(np.outer(harmonics, TURN))


def smooth(rng):
    harmonics = np.arange(2, 7)
    return polar(1 + waves(rng, harmonics, 0.25 / harmonics))


def jagged(rng):
    harmonics = np.arange(2, 120)
    return polar(np.exp(waves(rng, harmonics, 0.2 / harmonics)))


def repeating(rng):
    """A wheel of three to twelve equal teeth."""
    orders = np.arange(1, 5)
    return polar(np.exp(waves(rng, rng.integers(3, 13) * orders, 0.12 / orders**1.5)))


def clustered(rng):
    """A smooth outline with all its detail in two places."""
    places = sum(np.exp(10 * (np.cos(TURN - place) - 1)) for place in rng.uniform(0, 2 * np.pi, 2))
    return polar(np.exp(waves(rng, np.arange(2, 4), 0.08) + places * waves(rng, np.arange(8, 30), 0.025)))


def nearly_symmetric(rng):
    harmonics = np.arange(2, 12)
    even = rng.normal(size=len(harmonics)) * 0.3 / harmonics @ np.cos(np.outer(harmonics, TURN))
    return polar(np.exp(even + waves(rng, harmonics, 0.02 / harmonics)))


def polygon(rng):
    angles = np.sort(rng.uniform(0, 2 * np.pi, rng.integers(8, 20)))
    return sm.Contour(rng.uniform(0.5, 1, (len(angles), 1)) * np.column_stack([np.cos(angles), np.sin(angles)]))


def pebble(rng):
    """A polygon, worn down a little or a lot."""
    return sm.Contour(gaussian_filter1d(polygon(rng).resample(400).points, rng.uniform(10, 35), axis=0, mode="wrap"))


def rosette(rng):
    """Two to eight turned copies of one zigzag."""
    copies, corners = rng.integers(2, 9), rng.integers(3, 6)
    angles = 2 * np.pi * (np.arange(copies)[:, None] + np.sort(rng.random(corners))).ravel() / copies
    radii = np.tile(rng.uniform(0.6, 1, corners), copies)
    return sm.Contour(radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]))


def hands():
    rows = np.loadtxt(data_folder() / "hands/hands.csv", delimiter=",")
    return [sm.Contour(row.reshape(2, -1).T) for row in rows]


def specimens(name):
    table = pd.read_csv(data_folder() / f"specimens/{name}.csv")
    return [sm.Contour(rows[["x", "y"]].to_numpy()) for _, rows in table.groupby("specimen")]


def silhouettes():
    drawings = [sm.read_all(file).values() for file in sorted((data_folder() / "svg").glob("*.svg"))]
    return [max((shape for shape in shapes if shape.closed), key=lambda shape: shape.length) for shapes in drawings]


def lands():
    """The countries of 25 vertices or more, without those that border on the one before."""
    kept = []
    for land in countries():
        if len(land) >= 25 and not (kept and set(map(tuple, land.points)) & set(map(tuple, kept[-1].points))):
            kept.append(land)
    return kept


def generated(draw):
    return lambda: [draw(np.random.default_rng(seed)) for seed in range(120)]


def mpeg7():
    """Two rounds of the 70 classes, so that neighbours differ in class. The other benchmarks use other members."""
    outlines = list(sm.datasets.mpeg7().values())
    return outlines[::20] + outlines[8::20]


FITTED = {
    "MPEG-7": mpeg7,
    "built-in": lambda: [sm.datasets.shape(kind, pose) for pose in range(1, 8) for kind in sm.datasets.CLASSES],
    "jagged": generated(jagged),
    "polygons": generated(polygon),
    "pebbles": generated(pebble),
    "rosettes": generated(rosette),
}
LEFT_OUT = {
    "smooth": generated(smooth),
    "repeating": generated(repeating),
    "clustered": generated(clustered),
    "nearly symmetric": generated(nearly_symmetric),
    "countries": lands,
    "PhyloPic": lambda: 4 * silhouettes(),
}


@cache
def family(name):
    return (FITTED | LEFT_OUT)[name]()
