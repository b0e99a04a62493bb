"""Labelled collections, and the scores by which retrieval is judged."""

import numpy as np

from shapematch import datasets
from shapematch._numeric import Floats
from shapematch.retrieval.collection import Collection


def labelled_shapes(mpeg7: bool = False, per_class: int = 8) -> Collection:
    """The built-in shapes, or all of MPEG-7, each labelled by the part of its name before the dash.

    >>> labelled_shapes(per_class=2)
    Collection(32 outlines in 16 classes)
    """
    shapes = datasets.mpeg7() if mpeg7 else datasets.shapes(per_class)
    return Collection(shapes, [name.rpartition("-")[0] for name in shapes])


def classes(shapes: Collection) -> dict[str, list[int]]:
    """The indices of each class's members, with the classes in alphabetical order.

    >>> classes(labelled_shapes(per_class=2))["bat"]
    [2, 3]
    """
    if shapes.labels is None:
        raise ValueError("This experiment needs the class of each shape: use Collection(contours, labels=...).")
    members: dict[str, list[int]] = {}
    for index, label in enumerate(shapes.labels):
        members.setdefault(str(label), []).append(index)
    return {label: members[label] for label in sorted(members, key=str.casefold)}


def bullseye(distances: Floats, shapes: Collection) -> Floats:
    """For each shape: the share of its class, itself included, among twice as many nearest as the class has.

    >>> shapes = labelled_shapes(per_class=2)
    >>> float(bullseye(shapes.distances(), shapes).mean())
    1.0
    """
    scores = np.empty(len(shapes))
    for members in classes(shapes).values():
        nearest = distances[members].argsort(axis=1, kind="stable")[:, : 2 * len(members)]
        scores[members] = np.isin(nearest, members).sum(axis=1) / len(members)
    return scores
