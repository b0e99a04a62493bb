"""Real collections of specimens, and the ways in which a correspondence of them is scored."""

import numpy as np
import pandas as pd

import shapematch as sm


def specimens(folder, name):
    """The fishes, molars or olives: their contours, their groups and their true landmarks."""
    tables = [rows for _, rows in pd.read_csv(folder / "specimens" / f"{name}.csv").groupby("specimen")]
    contours = [sm.Contour(rows[["x", "y"]].to_numpy(), name != "olives") for rows in tables]
    landmarks = [rows[rows.landmark > 0].sort_values("landmark")[["x", "y"]].to_numpy(float) for rows in tables]
    return contours, [rows.group.iloc[0] for rows in tables], landmarks


def wings(folder):
    table = pd.read_csv(folder / "morphometrics" / "data_outline_mosquito_wings.csv")
    return [sm.Contour(rows[["x", "y"]].to_numpy()) for _, rows in table.groupby("specimen_id")]


def hands(folder):
    rows = np.loadtxt(folder / "hands" / "hands.csv", delimiter=",")
    return [sm.Contour(xy.T) for xy in rows.reshape(-1, 2, 56)]


def trilobite_curves(folder):
    """Four collections, one for each of the curves that every trilobite has."""
    curves = sm.read_all(folder / "morphometrics" / "data_landmark_trilobite_cephala.tps", kind="contour")
    return [[sm.Contour(c.points, False) for name, c in curves.items() if name.endswith(f"curve {k}")] for k in "1234"]


def turned_at_random(contours, seed=0):
    angles = np.random.default_rng(seed).uniform(0, 360, len(contours))
    return list(map(sm.perturb.rotate, contours, angles))


def with_a_tenth_upset(contours, seed=0):
    """A twentieth turned over and a twentieth turned round, and which were turned over."""
    chosen = np.random.default_rng(seed).permutation(len(contours))[: len(contours) // 10]
    upset = list(contours)
    for k, i in enumerate(chosen):
        upset[i] = sm.perturb.rotate(upset[i], 180) if k % 2 else sm.perturb.mirror(upset[i])
    return upset, np.isin(np.arange(len(upset)), chosen[::2])


def positions(result, contours):
    return np.array([contour.locate(xy) for contour, xy in zip(contours, result.points, strict=True)])


def landmark_errors(found, true):
    """Each specimen's mean gap, in % of its perimeter, from each true landmark to the point that suits it best."""
    gaps = np.abs((found[:, None] - true[..., None] + 0.5) % 1 - 0.5)
    return 100 * gaps[:, np.arange(true.shape[1]), gaps.mean(axis=0).argmin(axis=1)].mean(axis=1)


def astray(result, contours, saved):
    """Which specimens are mirrored, or turned by 60 degrees or more, against the pose of `saved`."""
    points = np.array([c.at(along) for c, along in zip(saved, positions(result, contours), strict=True)]) @ [1, 1j]
    points -= points.mean(axis=1, keepdims=True)
    aligned = result.aligned @ [1, 1j]
    plain, mirrored = (points.conj() * aligned).sum(axis=1), (points * aligned).sum(axis=1)
    flipped, turns = np.abs(mirrored) > np.abs(plain), plain / np.abs(plain)
    return flipped | (np.abs(np.angle(turns / turns.mean())) >= np.pi / 3)


def reversed_or_mirrored(result, curves):
    backwards = positions(result, curves)[:, 0] > 0.5
    return result.mirrored | (backwards != (backwards.mean() > 0.5))


def disagreement(points, contours):
    """Where vertex k is the same landmark on all: how much a point's place among them varies, in their spacings."""
    count = len(contours[0])
    places = [np.interp(c.locate(xy), c.knots, range(count + 1)) for c, xy in zip(contours, points, strict=True)]
    phases = np.exp(2j * np.pi * np.array(places) / count)
    return np.abs(np.angle(phases / phases.mean(axis=0))).mean() * count / (2 * np.pi)


def told_apart(scores, groups):
    """The percentage that linear discriminant analysis of 20 components gets right, each left out in turn."""
    rows, codes = scores[:, :20] / scores[:, :20].std(axis=0), np.unique(groups, return_inverse=True)[1]
    right = 0
    for i in range(len(rows)):
        rest, known = np.delete(rows, i, axis=0), np.delete(codes, i)
        present, inverse, counts = np.unique(known, return_inverse=True, return_counts=True)
        means = np.array([rest[known == code].mean(axis=0) for code in present])
        within, gaps = rest - means[inverse], rows[i] - means
        distances = (gaps @ np.linalg.inv(within.T @ within / (len(rest) - len(present))) * gaps).sum(axis=1)
        right += present[(distances / 2 - np.log(counts)).argmin()] == codes[i]
    return 100 * right / len(rows)
