"""Families of point sets. Each function draws a member of `count` points that owes nothing to any other member."""

from functools import cache

import numpy as np
from tests.benchmarks import point_cases as cases
from tests.benchmarks.harness import data_folder

from shapematch.experiments.posing import random_pose


def _polar(radii, angles):
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def uniform(rng, count):
    return rng.uniform(size=(count, 2))


def ring(rng, count):
    return _polar(rng.normal(1, 0.005, count), rng.uniform(0, 2 * np.pi, count))


def blob(rng, count):
    angles, k = rng.uniform(0, 2 * np.pi, (count, 1)), np.arange(2, 7)
    waves = rng.normal(0, 0.25 / k) * np.cos(k * angles + rng.uniform(0, 2 * np.pi, 5))
    return _polar(1 + waves.sum(axis=1), angles[:, 0])


def clusters(rng, count):
    return uniform(rng, 4)[np.arange(count) % 4] + rng.normal(0, 0.03, (count, 2))


def doubles(rng, count):
    centres = uniform(rng, count // 2)
    return np.vstack([centres, centres + rng.normal(0, 0.004, centres.shape)])


def lattice(rng, count):
    side = round(count**0.5)
    return np.indices((side, side)).reshape(2, -1).T + rng.normal(0, 0.08, (side**2, 2))


def sphere(rng, count):
    points = rng.normal(size=(count, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def spiral(rng, count):
    along = rng.uniform(0.2, 1, count)
    return _polar(along ** rng.uniform(0.5, 2), rng.uniform(4, 14) * along) + rng.normal(0, 0.003, (count, 2))


def walk(rng, count):
    return rng.normal(size=(count, 2)).cumsum(axis=0)


def clumps(rng, count):
    """Clusters of all sizes, in 3D."""
    which = rng.integers(7, size=count)
    return rng.uniform(size=(7, 3))[which] + 10 ** rng.uniform(-2.3, -1, (7, 1))[which] * rng.normal(size=(count, 3))


def triples(rng, count):
    return np.repeat(uniform(rng, count // 3), 3, axis=0) + rng.normal(0, 0.006, (count // 3 * 3, 2))


def honeycomb(rng, count):
    sites = (np.indices((41, 41)).reshape(2, -1).T - 20) @ [[1, 0], [0.5, 0.75**0.5]]
    nearest = np.argsort(np.linalg.norm(sites - rng.uniform(size=2), axis=1))[:count]
    return sites[nearest] + rng.normal(0, 0.08, (count, 2))


def cog(rng, count):
    return _polar(1 + 0.2 * (np.arange(count) % 2), np.arange(count) * 2 * np.pi / count) + rng.normal(
        0, 0.5 / count, (count, 2)
    )


def bilateral(rng, count):
    half = uniform(rng, count // 2)
    return np.vstack([half, half * (-1, 1) + rng.normal(0, 0.01, half.shape)])


def tube(rng, count):
    return np.column_stack([ring(rng, count), rng.uniform(0, 4, count)])


def strokes(rng, count):
    """Something like a written character: eight strokes, most of them level or upright."""
    angles = rng.choice([0, 0, np.pi / 2, np.pi / 2, 1, 2], 8) + rng.normal(0, 0.05, 8)
    centres, lengths = rng.uniform(0.2, 0.8, (8, 2)), rng.uniform(0.2, 0.8, 8)
    which = rng.choice(8, count, p=lengths / lengths.sum())
    return centres[which] + _polar(lengths[which] * rng.uniform(-0.5, 0.5, count), angles[which])


def stars(rng, count):
    turned = _sky() @ random_pose(rng, 3).matrix
    return turned[np.argsort(-turned[:, 2])[:count], :2]


def tree(rng, count):
    """Points along twelve twigs, each of which sprouts from an earlier one."""
    starts, twigs = np.zeros((12, 2)), _polar(rng.uniform(0.3, 1, 12), rng.normal(0, 1, 12))
    for k in range(1, 12):
        starts[k] = starts[parent := rng.integers(k)] + twigs[parent]
    which = rng.integers(12, size=count)
    return starts[which] + rng.uniform(size=(count, 1)) * twigs[which]


def wave(rng, count):
    along = rng.uniform(size=count)
    heights = rng.uniform(0.05, 0.3) * np.sin(rng.uniform(6, 25) * along + rng.uniform(0, 2 * np.pi))
    return np.column_stack([along, heights]) + rng.normal(0, 0.003, (count, 2))


def halo(rng, count):
    """A dense core that thins out, as a globular cluster does."""
    return rng.normal(size=(count, 2)) * np.exp(rng.normal(0, 0.7, (count, 1)))


@cache
def _sky():
    return cases.sky(data_folder())


def wings():
    table = np.loadtxt(data_folder() / "morphometrics/data_landmark_mosquito_wings.csv", delimiter=",", skiprows=1)
    return table[:, 2:].reshape(-1, 18, 2)


def hands():
    return np.loadtxt(data_folder() / "hands/hands.csv", delimiter=",").reshape(-1, 2, 56).transpose(0, 2, 1)


#: The verdict was designed on the first group, and only measured on the second.
DESIGNED_ON = uniform, ring, blob, clusters, doubles, lattice, sphere, spiral, honeycomb, cog
LEFT_OUT = walk, clumps, triples, bilateral, tube, strokes, stars, tree, wave, halo
