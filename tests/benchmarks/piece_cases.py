"""Pieces in their true places: two public sets, and breaks of another make than the lesson's."""

import numpy as np
import pandas as pd
import shapely
from scipy import ndimage
from scipy.spatial import KDTree
from shapely.ops import split
from skimage import draw, measure
from skimage.segmentation import watershed

import shapematch as sm
from shapematch.experiments.pieces import scattered
from shapematch.geometry.transforms import procrustes

SQUARE = sm.Contour([(0, 0), (1.3, 0), (1.3, 1), (0, 1)])


def read_pieces(data, name):
    table = pd.read_csv(data / "fragments" / f"{name}.csv")
    return [sm.Contour(rows[["x", "y"]].to_numpy()) for _, rows in table.groupby("piece")]


def mixed(*sets):
    """Several sets at one median perimeter, and far apart."""
    return [
        sm.Contour(piece.points / np.median([other.length for other in pieces]) + 100 * k)
        for k, pieces in enumerate(sets)
        for piece in pieces
    ]


def cells(outline, count, seed, pixels=500):
    """Voronoi cells with wandering walls, traced from a picture. They meet in Ys, where `shattered` makes Ts."""
    rng = np.random.default_rng(seed)
    xy = (outline.points - outline.points.min(axis=0)) / np.ptp(outline.points, axis=0).max() * (pixels - 9) + 4
    mask = draw.polygon2mask((pixels, pixels), xy)
    inside = np.argwhere(mask)
    some = inside[rng.choice(len(inside), 40 * count)]
    sites = some[:count].astype(float)
    for _ in range(3):
        owners = KDTree(sites).query(some)[1]
        sites = np.array([some[owners == k].mean(axis=0) if k in owners else sites[k] for k in range(count)])
    width, warp = np.sqrt(len(inside) / count), 0
    for scale in (0.2, 0.08, 0.03):
        field = ndimage.gaussian_filter(rng.normal(size=(2, pixels, pixels)), (0, scale * width, scale * width))
        warp = warp + 0.3 * scale * width * field / field.std()
    labels = np.zeros(mask.shape, int)
    labels[mask] = 1 + KDTree(sites).query(inside + warp[:, mask].T)[1]
    # A cell may span two limbs, so each keeps its largest part and its neighbours take the rest.
    parts = measure.label(labels, connectivity=1)
    largest = [np.bincount(parts[labels == k]).argmax() for k in np.unique(labels[mask])]
    labels = watershed(np.zeros(mask.shape), labels * np.isin(parts, largest), mask=mask)
    traced = (max(measure.find_contours(labels == k, 0.5), key=len) for k in np.unique(labels[labels > 0]))
    return [sm.Contour(xy) for xy in traced]


def waves(outline, count, seed):
    """Smooth cuts, each the sum of three sines."""

    def sideways(along, rng):
        rates = rng.uniform([0.7, 2, 4], [2, 4, 8])
        return (0.07 / rates * np.sin(2 * np.pi * (rates * along[:, None] + rng.random(3)))).sum(axis=1)

    return _cut(outline, count, seed, sideways)


def zigzags(outline, count, seed):
    """Cuts of straight runs and sharp turns."""

    def sideways(along, rng):
        return np.interp(along, along[0] + rng.uniform(0.05, 0.25, 200).cumsum(), rng.normal(0, 0.04, 200))

    return _cut(outline, count, seed, sideways)


def scallops(outline, count, seed):
    """Cuts of arcs that meet in cusps, as a shell or glass breaks. No weight was fitted on these."""

    def sideways(along, rng):
        widths = rng.uniform(0.1, 0.4, 200)
        arc, share = np.divmod(np.interp(along, along[0] + np.append(0, widths.cumsum()), np.arange(201)), 1)
        return (widths * rng.normal(0, 0.12, 200))[arc.astype(int)] * np.sin(np.pi * share)

    return _cut(outline, count, seed, sideways)


def _cut(outline, count, seed, sideways):
    """Cut the largest piece in two, again and again. A cut is measured in square roots of that piece's area."""
    rng, pieces, along = np.random.default_rng(seed), [shapely.Polygon(outline.points).buffer(0)], np.r_[-6:6:0.01]
    while len(pieces) < count:
        piece = pieces.pop(np.argmax(shapely.area(pieces)))
        for attempt in range(2000):
            z = (along + 1j * sideways(along, rng)) * np.sqrt(piece.area) * np.exp(2j * np.pi * rng.random())
            knife = np.column_stack([z.real, z.imag]) + rng.uniform(*np.reshape(piece.bounds, (2, 2)))
            halves = split(piece, shapely.LineString(knife)).geoms
            if len(halves) == 2 and shapely.area(halves).min() > 0.3 * 0.99**attempt * piece.area:
                break
        pieces += halves
    return [sm.Contour(piece.exterior.coords) for piece in pieces]


def broken_shapes(breaker, seeds, count=12, vertices=300):
    """Built-in shapes in turn, as pieces with so many vertices each."""
    for seed in seeds:
        outline = sm.datasets.shape(sm.datasets.CLASSES[seed % len(sm.datasets.CLASSES)], seed)
        yield [piece.resample(vertices) for piece in breaker(outline, count, seed)]


def jittered(pieces, amount, seed):
    """Scattered, with independent jitter on every vertex."""
    rng = np.random.default_rng(seed)
    heap = scattered(pieces, seed=rng)
    return {k: sm.Contour(rng.normal(piece.points, amount * piece.length)) for k, piece in heap.items()}


def neighbours(pieces):
    """The pairs that lie within 0.5% of a perimeter of each other along 8% of one."""
    dense = [piece.resample(1000).points for piece in pieces]
    trees = [KDTree(xy) for xy in dense]
    return [
        (a, b)
        for b in range(len(pieces))
        for a in range(b)
        if np.isfinite(trees[b].query(dense[a], distance_upper_bound=0.005 * pieces[a].length)[0]).mean() > 0.08
    ]


def is_right(transform, a, b, heap, truth):
    """Whether `transform` lays piece a within 3% of its perimeter of its true place beside b, which is held still."""
    home = procrustes(heap[b].points, truth[b].points, scaling=False)
    return np.hypot(*(home(transform(heap[a].points)) - truth[a].points).T).mean() <= 0.03 * truth[a].length
