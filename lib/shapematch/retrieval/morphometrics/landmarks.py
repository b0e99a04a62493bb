"""Landmarks that correspond already: line them up by id, and superimpose them."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from shapematch._numeric import Bools, Floats, check_cells
from shapematch.geometry.coordinates import as_coordinates
from shapematch.geometry.frames import to_flip
from shapematch.geometry.points import Points
from shapematch.retrieval.members import Labels, as_labels, named, shared_frame
from shapematch.retrieval.morphometrics.procrustes import fit_all, mirror, superimpose, typicality
from shapematch.retrieval.morphometrics.result import Correspondence

CLEAR = 4.0  # how many times smaller the squared distance of a mirror image must be


def align(
    specimens: Iterable[Any] | Mapping[str, Any], labels: Labels | None = None, *, reflection: bool = True
) -> Correspondence:
    """Generalised Procrustes analysis of landmarks in 2D or 3D.

    Args:
        specimens: a dict, list or array of them. `Points` with ids are paired by id, and others row by row.
            A landmark is missing if its id is, or if its row is NaN.
        labels: the group of each, in the same order or as a dict by name.
        reflection: whether to turn over the specimens that are clearly mirror images of most.

    >>> align({"small": [(0, 0), (4, 0), (0, 3)], "large": [(0, 0), (0, 8), (-6, 0)]}).sizes.round(2).tolist()
    [4.08, 8.16]
    """
    names, shapes = named(specimens, "align")
    points, ids = stacked(shapes, names)
    for name, xy in zip(names, points, strict=True):
        if len(known := xy[~np.isnan(xy[:, 0])]) < 3 or (known == known[0]).all():
            raise ValueError(f"{name!r} has fewer than 3 landmarks, or they all coincide. Leave it out.")
    frames = [getattr(shape, "y_down", None) for shape in shapes]
    seen, flips = points.copy(), to_flip(frames)
    seen[flips, :, 1] *= -1
    # An order that the shapes fix, with the most complete first.
    order = sorted(range(len(seen)), key=lambda i: (np.isnan(seen[i]).sum(), seen[i].tobytes()))
    seen, ranks = seen[order], np.argsort(order)
    mirrored = _mirror_images(seen) if reflection else np.zeros(len(seen), dtype=bool)
    aligned, sizes = superimpose(seen, mirrored, seen[mirrored.argmin()])
    mean = Points(np.nanmean(aligned, axis=0), ids=ids, name="mean", y_down=shared_frame(frames))
    columns = aligned[ranks], mean, mirrored[ranks], sizes[ranks], typicality(aligned)[ranks]
    return Correspondence(names, as_labels(labels, names), points, *columns, False, frames)


def stacked(shapes: Sequence[Any], names: list[str]) -> tuple[Floats, list[Hashable]]:
    """(specimens, landmarks, dimensions), with NaN for what a specimen lacks, and the id of each landmark."""
    tables, ids = [], []
    for name, shape in zip(names, shapes, strict=True):
        try:
            xy: Floats = np.ma.filled(np.ma.asarray(shape, dtype=float), np.nan)
            as_coordinates(np.where(np.isnan(xy), 0, xy))
        except (TypeError, ValueError) as error:
            raise ValueError(f"The landmarks of {name!r} cannot be used. {error}") from None
        tables.append(np.where(np.isnan(xy).any(axis=1, keepdims=True), np.nan, xy))
        ids.append(getattr(shape, "ids", None) or ())
    every = list(dict.fromkeys(key for own in sorted(ids, key=len, reverse=True) for key in own))
    if not all(ids) or (len(ids) > 1 and len(every) == sum(map(len, ids))):  # ids that none share number a file's rows
        every = list(range(1, len(tables[0]) + 1))
        ids = [every] * len(tables)
    elif all(isinstance(key, int | np.integer) for key in every):
        every.sort()
    check_cells(len(tables), len(every))
    points, rows = np.full((len(tables), len(every), tables[0].shape[1]), np.nan), {k: n for n, k in enumerate(every)}
    for name, xy, own, place in zip(names, tables, ids, points, strict=True):
        if xy.shape != (len(set(own)), points.shape[2]):
            raise ValueError(
                f"{name!r} has {len(xy)} landmarks in {xy.shape[1]}D, which cannot be paired with those of "
                f"{names[0]!r}. Give each landmark an id of its own, or a row of NaN where it is missing. "
                "For outlines, use Collection(outlines).correspond()."
            )
        place[[rows[key] for key in own]] = xy
    used = ~np.isnan(points).all(axis=(0, 2))
    return points[:, used], [key for key, kept in zip(every, used, strict=True) if kept]


def _mirror_images(points: Floats) -> Bools:
    """A first guess from one specimen makes a mean, and then only clear cases are kept."""
    mean, images = np.nan_to_num(points[0] - np.nanmean(points[0], axis=0)), mirror(points, np.ones(len(points), bool))
    for factor in (1, CLEAR):
        unit = mean / np.linalg.norm(mean)
        plain, turned = (np.nansum((fit_all(xy, mean)[0] - unit) ** 2, axis=(1, 2)) for xy in (points, images))
        if np.mean(turned < plain) > 0.5:
            plain, turned = turned, plain
        mirrored = factor * turned + 1e-12 < plain
        mean = np.nanmean(superimpose(points, mirrored, points[mirrored.argmin()])[0], axis=0)
    return np.asarray(mirrored)
