"""What every reader shares: the caller's choices, the limit on size, and how coordinates become a shape."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, get_args, get_origin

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
    """The arguments of `read`, which describes them."""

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
    #: Where a reader gives its reasons, under a specimen's name, or under "" for the file as a whole.
    left_out: dict[str, str] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, hint in Options.__annotations__.items():
            choices = get_args(kind) if get_origin(kind := get_args(hint)[0]) is Literal else ()
            if choices and getattr(self, name) not in (None, *choices):
                raise ValueError(f"{name} must be one of {listing(choices)}, not {getattr(self, name)!r}.")
        if self.threshold is not None and not 0 < self.threshold < 1:
            raise ValueError(f"threshold is a share of the contrast, between 0 and 1, not {self.threshold}.")

    def text(self, data: bytes) -> str:
        """From UTF-8, UTF-16 or Windows' western code page, unless `encoding` names another."""
        named = [self.encoding] if self.encoding else []
        return UnicodeDammit(data or b" ", named, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""

    def doubt(self, name: str, reason: str) -> None:
        self.doubts[name] = f"{self.doubts.get(name, '')} {reason}".lstrip()

    def shape(
        self,
        xy: Floats,
        name: str,
        closed: bool | None = None,
        ids: Iterable[object] | None = None,
        y_down: bool | None = None,
        spherical: bool = False,
    ) -> Shape:
        """What the caller asked for, or else what the file holds: Points if `closed` is None."""
        closed = closed if self.closed is None else self.closed
        if self.kind == "points" or (self.kind is None and closed is None):
            return Points(xy, ids=ids, name=name, y_down=y_down, spherical=spherical)
        return Contour(xy, closed is None or closed, name=name, y_down=y_down)

    @contextmanager
    def specimen(self, name: str) -> Iterator[None]:
        """Leave this specimen out if it is faulty, so that it does not cost the others."""
        try:
            yield
        except ValueError as error:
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
