"""Point-set problems with known answers, made from public data."""

import numpy as np

from shapematch.experiments.point_sets import PatternTrial, photograph
from shapematch.experiments.posing import random_pose


def shuffled(source, target, rng, keep=None):
    """Row i of both is the same thing. Keep some source rows, turn them, and shuffle both sides."""
    rows, order = rng.permutation(len(source))[:keep], rng.permutation(len(target))
    pose = random_pose(rng, source.shape[1])
    return PatternTrial(pose.inverse(source[rows]), target[order], np.argsort(order)[rows], pose)


def house_frames(data):
    table = np.loadtxt(data / "cmu_house/house.csv", delimiter=",", skiprows=1)
    return table[:, 2:].reshape(111, 30, 2)


def solids(data):
    spot = (data / "clouds3d/spot_triangulated.obj").read_text().splitlines()
    bunny = np.loadtxt(data / "clouds3d/bunny_4000.csv", delimiter=",", skiprows=1)
    return bunny, np.array([line.split()[1:] for line in spot if line.startswith("v ")], float)


def two_views(solid, degrees, rng, count=30):
    """Landmarks on the near side of a solid, seen in perspective from two directions, with 0.3% of jitter."""
    points = (solid - solid.mean(axis=0)) @ random_pose(rng, 3).matrix
    points /= np.linalg.norm(points, axis=1).max()
    near = points[points[:, 2] > np.quantile(points[:, 2], 0.4)]
    chosen = []
    for point in rng.permutation(near):  # landmarks keep a little apart, as corners that a person picks do
        if all(np.linalg.norm((point - other)[:2]) > 0.08 for other in chosen):
            chosen.append(point)
        if len(chosen) == count:
            break
    views = []
    for angle in np.radians([-degrees / 2, degrees / 2]):
        x, y, z = np.transpose(chosen)
        x, z = x * np.cos(angle) + z * np.sin(angle), z * np.cos(angle) - x * np.sin(angle)
        view = np.column_stack([x, y]) / (6 - z[:, None])
        views.append(view + 0.003 * np.ptp(view, axis=0).max() * rng.normal(size=view.shape))
    return views


def sky(data):
    """Unit vectors of the catalogue's stars, brightest first, without repeated positions."""
    table = np.genfromtxt(data / "stars/bsc5.csv", delimiter=",", skip_header=1)
    table = table[np.unique(table[:, 1:3], axis=0, return_index=True)[1]]
    ra, dec = np.radians(table[np.argsort(table[:, 3]), 1:3].T)
    return np.column_stack([np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec)])


def star_trial(stars, patch, rng):
    """25 of the `patch` stars nearest to a spot, and 5 spurious ones, in a tangent-plane field of 1,000."""
    turned = stars @ random_pose(rng, 3).matrix
    field = turned[np.argsort(-turned[:, 2])[:1000]]
    field = rng.permutation(field[:, :2] / field[:, 2:])
    around = np.argsort(np.linalg.norm(field - 0.7 * field[rng.integers(1000)], axis=1))[:patch]
    case, order = photograph(field, rng.choice(around, 25, replace=False), 0.001, 5, rng), rng.permutation(30)
    return PatternTrial(case.source[order], field, case.truth[order], case.pose)


def neighbours_trial(size, rng, jitter=0.02):
    """20 neighbouring points among `size`, at one point per unit of area."""
    field = rng.uniform(0, np.sqrt(size), (size, 2))
    rows = np.argsort(np.linalg.norm(field - field[0], axis=1))[:20]
    pose = random_pose(rng)
    return PatternTrial(pose.inverse(field[rows]), field + jitter * rng.normal(size=field.shape), rows, pose)
