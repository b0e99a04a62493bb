"""What every reader shares: the caller's choices, the limit on size, and where its shapes and its reasons go."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, get_args, get_origin

import numpy as np
from bs4 import UnicodeDammit

from shapematch._numeric import Floats
from shapematch.geometry.contour import Contour
from shapematch.geometry.points import Points

Shape = Contour | Points
Kind = Literal["contour", "points"]
Foreground = Literal["dark", "light"]
Flag = Literal[True, False]
Column = str | int

MAX_BYTES = 500_000_000


@dataclass(frozen=True)
class Options:
    """The arguments of `read`, and what has been read with them. `replace` begins afresh."""

    kind: Kind | None = None
    closed: Flag | None = None
    columns: Sequence[Column] | None = None
    by: Column | Sequence[Column] | Literal[False] | None = None
    header: Flag | None = None
    wide: Literal["xyxy", "xxyy", "xyzxyz", "xxyyzz"] | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    sheet: str | None = None
    curves: Flag | None = None
    foreground: Foreground | None = None
    threshold: float | None = None
    labels: Flag | None = None
    shapes: dict[str, Shape] = field(default_factory=dict, init=False)
    #: Reasons stand under a specimen's name, or under "" for the file as a whole.
    left_out: dict[str, str] = field(default_factory=dict, init=False)
    doubts: dict[str, str] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            kind = None if value is None else get_args(Options.__annotations__[name])[0]
            if get_origin(kind) is Literal and value not in get_args(kind):
                raise ValueError(f"{name} must be one of {listing(get_args(kind))}, not {value!r}.")
        if self.threshold is not None and not 0 < self.threshold < 1:
            raise ValueError(f"threshold is a share of the contrast, between 0 and 1, not {self.threshold}.")

    def text(self, data: bytes) -> str:
        """From UTF-8, UTF-16 or Windows' western code page, unless `encoding` names another."""
        named = [self.encoding] if self.encoding else []
        return UnicodeDammit(data or b" ", named, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""

    def doubt(self, name: str, reason: str) -> None:
        self.doubts[name] = f"{self.doubts.get(name, '')} {reason}".lstrip()

    def add(self, name: str, xy: Floats, closed: bool | None = None, ids: Any = None, **frame: Any) -> None:
        """What the caller asked for, or else Points if `closed` is None. With `ids`, a row of NaN is a missing one."""
        closed = closed if self.closed is None else self.closed
        if ids is not None and (missing := np.isnan(xy[:, 0])).any():
            self.doubt(name, f"Missing landmarks: {listing(np.array(ids, object)[missing])}.")
            xy, ids = xy[~missing], np.array(ids, object)[~missing]
        with self.specimen(name):
            if self.kind == "points" or (self.kind is None and closed is None):
                self.shapes[name] = Points(xy, ids=ids, name=name, **frame)
            else:
                self.shapes[name] = Contour(xy, closed is None or closed, name=name, y_down=frame.get("y_down"))

    def include(self, part: "Options", prefix: str, whole: str) -> None:
        """Take over what was read from one file or sheet. Its specimens are named after `prefix`, if there is one."""
        if not part.shapes:
            raise ValueError(next((part.left_out[key] for key in part.left_out if key), "There is no shape in it."))
        keys = [*part.shapes, *part.left_out, *part.doubts]
        names = {key: f"{prefix}/{key}" if prefix else key for key in keys} | {"": whole}
        for key, shape in part.shapes.items():
            name = prefix if prefix and len(part.shapes) == 1 else names[key]
            shape.name = names[key] = distinct([*self.shapes, name])[-1] if name in self.shapes else name
            self.shapes[names[key]] = shape
        self.left_out.update({names[key]: reason for key, reason in part.left_out.items()})
        self.doubts.update({names[key]: reason for key, reason in part.doubts.items()})

    @contextmanager
    def specimen(self, name: str) -> Iterator[None]:
        """Leave this specimen or file out if it is faulty, so that it does not cost the others."""
        try:
            yield
        except (ValueError, OSError) as error:
            self.left_out[name] = str(error)


def check_size(size: int, most: int = MAX_BYTES) -> None:
    if size > most:
        raise ValueError(f"It holds {size / 1e6:,.0f} MB, and the limit is {most / 1e6:,.0f} MB. Split it up.")


def listing(items: Iterable[object], most: int = 6) -> str:
    """The first few items, for a message."""
    quoted = [repr(item)[:60] for item in items]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most:,} more" if len(quoted) > most else "")


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with repeats numbered: wing, wing (2)."""
    taken: dict[str, int] = {}
    for name in names:
        free = name
        while free in taken:
            taken[name] += 1
            free = f"{name} ({taken[name]})"
        taken[free] = 1
    return list(taken)
