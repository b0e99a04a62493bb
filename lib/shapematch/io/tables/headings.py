"""What the name of a column is known to say about it."""

import re
from functools import lru_cache
from typing import NamedTuple

BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")

#: The names of x, y and z in each frame.
_AXES = {
    "plain": ("x", "y", "z"),
    "image": ("col|column|xm|centroid 1|axis 1", "row|ym|centroid 0|axis 0"),
    "map": ("east|easting", "north|northing"),
    "sphere": (
        "g?lon|long|lng|longitude?|ra|raj|right ascension|alpha j",
        "g?lat|latitude?|dec?|dec?j|decl|declination|delta j",
    ),
}
#: Words that may stand beside an axis and leave it a coordinate, as "err" and "size" do not.
QUALIFIERS = re.compile(
    r"\b(pos|position|loc|location|co ?ord(inate)?s?|cent(er|re|roid(?! \d))|point|pt|landmark|lm|image|img|world|win"
    r"|axis(?! \d)|px|pix|pixels?|[mcnkuμ]?m|microns?|decimal|deg|degrees|dd|h|hrs?|hours?|rad|radians?"
    r"|(?<!alpha )(?<!delta )j|2000|icrs|wgs|84|gps|utm)\b"
)
#: Words that make an axis something other than a position.
DERIVED = re.compile(r"err|sig|std|size|offset|arcsec|\b(e|pm|mas|min|sec)\b")
_LABEL = "id|objid|name|label|index|idx|no|nr|num|number|n|i|key|object|roi|unnamed"
_ROLES = {
    "point": rf"(landmark|lm|coord|point|pt|vertex|node|order|seq|sequence)( ({_LABEL}))*",
    "specimen": rf"(specimen|individual|ind|subject|sample|shape|outline|contour|curve|frame|image|file)( ({_LABEL}))*",
    "id": rf"({_LABEL})( ({_LABEL}|\d+))*|.* (id|name|label|index|number|no)",
    "measure": "area|mean|min|max|perim|perimeter|mag|magnitude|intensity|weight|time|angle|likelihood|confidence|score"
    "|type|class|category|kind|colou?r|quality|flags?|status|defined|selected|locked|visible|visibility"
    "|notes?|comments?",
}


class Axes(NamedTuple):
    """Columns that are named as the x, the y and perhaps the z of one thing. The stem of tip_x is "tip"."""

    frame: str
    stem: str
    columns: list[int]


@lru_cache(maxsize=1024)
def words(name: str) -> str:
    """From "posX (mm)", "pos x"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[XYZ])(?=[A-Z][a-z])", " ", BRACKETS.sub(" ", name)).casefold()
    spaced = re.sub(r"\b([xyz])(?=coord|pos|cent|pix|win)|\b(ra|dec?)(?=deg|rad\b)", r"\1\2 ", spaced)
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced))


@lru_cache(maxsize=16)
def axis_sets(*names: str) -> list[Axes]:
    found: dict[tuple[str, str], tuple[list[int], ...]] = {}
    solid = {"centroid 2", "axis 2"} & set(map(words, names))  # then axis 0 is not the row
    for column, name in enumerate(map(words, names)):
        for frame, patterns in _AXES.items():
            stems = {k: re.sub(rf"\b({pattern})\b", "", name) for k, pattern in enumerate(patterns)}
            if len(axes := [k for k in stems if stems[k] != name]) == 1 and not (solid and frame == "image"):
                found.setdefault((frame, " ".join(stems[axes[0]].split())), ([], [], []))[axes[0]].append(column)
    return [
        Axes(frame, stem, [x, y, *zs[k : k + 1]])
        for (frame, stem), (xs, ys, zs) in found.items()
        for k, (x, y) in enumerate(zip(xs, ys, strict=False))
    ]


@lru_cache(maxsize=1024)
def role(name: str) -> str | None:
    """Whether the name is that of a "specimen", a "point" within one, either ("id"), or a "measure" of the point."""
    return next((kind for kind, pattern in _ROLES.items() if re.fullmatch(pattern, words(name))), None)
