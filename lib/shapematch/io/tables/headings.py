"""What the name of a column says about it."""

import re
from functools import lru_cache
from typing import Literal

Role = Literal["specimen", "point", "id", "measure"]

BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")

_AXES = {"x": 0, "y": 1, "z": 2}
# Other names for x and y. Those that count rows downwards are image coordinates.
_PAIRS = {
    "image": (
        ("col", "row"),
        ("column", "row"),
        ("xm", "ym"),
        ("centroid 1", "centroid 0"),
        ("axis 1", "axis 0"),
    ),
    "map": (
        ("lon", "lat"),
        ("long", "lat"),
        ("lng", "lat"),
        ("longitude", "latitude"),
        ("easting", "northing"),
        ("ra", "dec"),
    ),
}
_ROLES: dict[Role, str] = {
    "point": "landmark lm coord point pt vertex node order",
    "specimen": "specimen individual ind subject sample shape outline contour curve frame image file",
    "id": "id name label index idx no nr num number n i key object roi unnamed",
    "measure": "area mean min max perim perimeter slice mag magnitude intensity weight time",
}


@lru_cache(maxsize=1024)
def words(name: str) -> tuple[str, ...]:
    """ "posX (mm)" gives ("pos", "x")."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[XYZ])(?=[A-Z][a-z])", " ", BRACKETS.sub(" ", name)).casefold()
    spaced = re.sub(r"\b([xyz])(?=coord|pos)", r"\1 ", spaced)
    return tuple(re.findall(r"[^\W\d_]+|\d+", spaced))


def axis(name: str) -> tuple[int, str] | None:
    """The axis that a name mentions, with the rest of the name: "tip_y" gives (1, "tip")."""
    letters = [word for word in words(name) if word in _AXES]
    if len(letters) != 1:
        return None
    return _AXES[letters[0]], " ".join(word for word in words(name) if word not in _AXES)


def axis_sets(names: list[str]) -> dict[str, list[int]]:
    """Each set of columns named as x, y and perhaps z, under what else their names share."""
    found: dict[str, dict[int, int]] = {}
    for column, name in enumerate(names):
        if parts := axis(name):
            stem = parts[1] if parts[0] not in found.get(parts[1], ()) else f"{parts[1]} again"
            found.setdefault(stem, {})[parts[0]] = column
    sets = {stem: [axes[k] for k in sorted(axes)] for stem, axes in found.items() if 0 in axes and 1 in axes}
    plain = [" ".join(words(name)) for name in names]
    if not sets and "centroid 2" not in plain and "axis 2" not in plain:
        for stem, pairs in _PAIRS.items():
            for x, y in pairs:
                if x in plain and y in plain:
                    sets[stem] = [plain.index(x), plain.index(y)]
    return sets


def role(name: str) -> Role | None:
    """Whether the name is that of a specimen, a point within one, either of them, or a measurement."""
    given = [word for word in words(name) if not word.isdigit()]
    if not words(name):
        return "id"
    labels = set(_ROLES["id"].split())
    for kind, known in _ROLES.items():
        # "specimen_id" names the specimen, but "specimen_length" and "coord_1" do not name anything.
        if (
            given
            and given[0] in known.split()
            and set(given[1:]) <= labels
            and (kind == "id" or given == list(words(name)))
        ):
            return kind
    return "id" if given and given[-1] in ("id", "name", "label", "index", "number", "no") else None
