"""The names, labels and frame of many shapes, however they were given."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

Labels = Iterable[Hashable] | Mapping[str, Hashable]


def named(shapes: Iterable[Any] | Mapping[str, Any], taker: str) -> tuple[list[str], list[Any]]:
    if isinstance(shapes, str) or not isinstance(shapes, Iterable):
        raise TypeError(f"{taker} takes a list or dict of shapes, such as sm.read_all(folder) gives.")
    listed = list(shapes.values() if isinstance(shapes, Mapping) else shapes)
    if not listed:
        raise ValueError(f"{taker} needs at least one shape.")
    if isinstance(shapes, Mapping):
        return [str(key) for key in shapes], listed
    return [str(getattr(shape, "name", None) or k) for k, shape in enumerate(listed)], listed


def shared_frame(y_downs: list[bool | None]) -> bool | None:
    """The frame that the shapes have once those that `to_flip` names are turned over."""
    return False if False in y_downs else any(y_downs) or None


def as_labels(labels: Labels | None, names: list[str]) -> list[Hashable] | None:
    if labels is None:
        return None
    # A pandas Series that is indexed by name counts as a dict, so that its order does not matter.
    keys = {str(key): key for key in labels.keys()} if hasattr(labels, "keys") else {}  # noqa: SIM118
    if isinstance(labels, Mapping) or any(isinstance(keys.get(name), str) for name in names):
        if missing := [name for name in names if name not in keys]:
            raise ValueError(f"labels has no class for {missing[0]!r}. Give one for every name.")
        labels = [labels[keys[name]] for name in names]  # type: ignore[index]
    listed = [label.item() if isinstance(label, np.generic) else label for label in labels]
    if isinstance(labels, str) or len(listed) != len(names):
        raise ValueError(f"labels must hold one class for each of the {len(names):,} shapes.")
    for name, label in zip(names, listed, strict=True):
        if label is None or not isinstance(label, Hashable) or (label == label) is not True:
            raise ValueError(f"The label of {name!r} is {label!r}. Give every shape a name or number as its class.")
    return listed
