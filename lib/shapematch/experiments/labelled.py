"""Labelled collections, and the scores by which retrieval is judged."""

import numpy as np

from shapematch import datasets
from shapematch._numeric import Floats, check_count
from shapematch.retrieval.collection import Collection


def labelled_shapes(mpeg7: bool = False, per_class: int | None = None) -> Collection:
    """The built-in shapes or MPEG-7, each labelled by the part of its name before the dash.

    `per_class` takes that many of each class. The default is 8 of the built-in shapes, and all 20 of MPEG-7.

    >>> labelled_shapes(per_class=2)
    Collection(32 outlines in 16 classes)
    """
    if mpeg7:
        most = 20 if per_class is None else check_count("per_class", per_class, 1, 20)
        shapes = {name: shape for name, shape in datasets.mpeg7().items() if int(name.rpartition("-")[2]) <= most}
    else:
        shapes = datasets.shapes(8 if per_class is None else per_class)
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
