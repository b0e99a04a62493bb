"""Which columns name the specimens, and which the points. Specimens are never merged on a guess."""

import re
from unicodedata import normalize

import numpy as np
import pandas as pd

from shapematch._numeric import Ints
from shapematch.io.options import Options
from shapematch.io.tables.cells import Table
from shapematch.io.tables.headings import role, words


class Labels:
    """A column as names: `values[codes]`. A name that stands once above empty cells, as if merged, fills them."""

    def __init__(self, table: Table, column: int) -> None:
        codes, cells = pd.factorize(table.columns[column])
        texts = [normalize("NFC", str(cell)).replace("\xa0", " ").strip() for cell in cells]
        same, values = pd.factorize(np.array(texts, dtype=object))
        self.codes: Ints = same[codes]
        if (given := values[self.codes] != "")[0] and 1 < given.sum() == len(values) - 1 < len(given) / 2:
            self.codes, values = np.cumsum(given) - 1, values[values != ""]
        # Numbers become integers, unless that would change one, as it would 007.
        self.whole = all(re.fullmatch(r"(0|-?[1-9][0-9]{0,17})(\.0)?", text) for text in values)
        self.values = np.array([int(text.removesuffix(".0")) for text in values] if self.whole else values, object)
        self.column, self.title, self.numeric = column, table.titles([column])[0], table.is_numeric(column)
        self.habit = self._role_from_values()
        self.role = role(table.names[column]) or self.habit

    def _role_from_values(self) -> str | None:
        """What counts 1, 2, 3 is an id, and what begins again and again numbers points."""
        order = self.values.astype(np.int64)[self.codes] if self.whole else self.codes
        onward = np.diff(order) == 1
        if len(order) < 3 or onward.all() or (self.numeric and not self.whole):
            return "id" if self.whole and len(order) >= 3 else None
        return "point" if order[0] in (0, 1) and set(order[1:][~onward]) == {order[0]} and onward.mean() > 0.6 else None

    def within(self, groups: Ints) -> Ints:
        """The groups, divided by this column and numbered as they first appear."""
        return np.asarray(pd.factorize(groups * len(self.values) + self.codes)[0])

    def is_distinct(self, groups: Ints) -> bool:
        return bool(self.within(groups).max() + 1 == len(groups))

    def divides(self, groups: Ints, counters: list["Labels"]) -> bool:
        """Whether this column runs in blocks within the groups, or tells their repeated ids apart."""
        if self.role == "point" or not groups.max() < (parts := self.within(groups)).max():
            return False
        slips = np.sum(sizes == 1) if np.sum((sizes := np.bincount(parts)) > 1) > 1 else 0  # a typo breaks its block
        blocks = np.count_nonzero(np.diff(parts)) - slips <= parts.max() < len(groups) // 3 and "" not in self.values
        pairing = parts.max() < len(groups) // 2 and any(c.is_distinct(parts) and c.repeats(groups) for c in counters)
        return bool((self.role == "specimen" and len(self.values) < len(groups)) or blocks or pairing)

    def repeats(self, groups: Ints) -> bool:
        """Whether this column numbers the points, yet within some group most of its numbers come twice."""
        _, firsts, counts = np.unique(self.within(groups), return_index=True, return_counts=True)
        twice, every = np.bincount(groups[firsts], counts > 1), np.bincount(groups[firsts])
        counts_points = "point" in (self.role, self.habit) or "id" in words(str(self.title)).split()
        return counts_points and any(twice > (every / 2).clip(1))


def specimens(table: Table, labels: list[Labels], name: str, options: Options) -> tuple[Ints, list[str], Labels | None]:
    """The specimen of each row, their names, and the column that names the points."""
    groups: Ints = np.zeros(len(table.lines), np.int64)
    names, dividing = [name], [each for each in labels if each.divides(groups, labels)]
    # Where rows have ids of their own, blocks may as well be kinds of point, so that the caller is asked.
    numbered = any(each.role and each.is_distinct(groups) and each.title != each.column for each in labels)
    headed = [each for each in labels if each.role == "specimen" and (each in dividing or len(each.values) == 1)]
    by = sorted(headed + ([] if numbered or {*headed} & {*dividing} else dividing), key=lambda c: len(c.values))[-1:]
    if options.by is not None:
        by = [] if options.by is False or options.by == "blocks" else [Labels(table, k) for k in table.find(options.by)]
    for each in by:
        if any(blank := each.values[each.codes] == ""):
            raise ValueError(f"Line {table.lines[blank.argmax()]} names no specimen. Fill it in.")
        groups = each.within(groups)
        names = ["/".join(str(c.values[c.codes[row]]) for c in by) for row in np.unique(groups, return_index=True)[1]]
    gaps = np.flatnonzero(np.diff(table.lines) > 1) + 1
    if options.by == "blocks" or (options.by is None and table.restarts and not names[1:]):
        groups = pd.factorize(np.searchsorted(table.lines[gaps] if options.by else table.restarts, table.lines + 1))[0]
        names = [str(k + 1) for k in range(groups.max() + 1)]
    others = [each for each in labels if each.column not in [chosen.column for chosen in by]]
    naming = [c for c in others if c.role in ("point", "id") or (c.is_distinct(groups) and (c.role or not c.numeric))]
    merits = {c: (c.is_distinct(groups), c.role == "point", table.names[c.column] not in ("", "id")) for c in naming}
    point = max(naming, key=merits.__getitem__, default=None)
    landmarks = point and point.role != "specimen" and merits[point][0] and len(point.values) < len(groups)
    if options.by is None and not landmarks:
        chosen = [each.title for each in by]
        parting = [f"by={[*chosen, c.title]} if that names the specimens" for c in others if c.divides(groups, others)]
        blocks = not names[1:] and not (point and merits[point][0]) and sum(np.diff([0, *gaps, len(groups)]) > 2) > 1
        doubtful = parting or any(each.repeats(groups) for each in others)
        if blocks and not doubtful and any(table.names) and len(gaps) == 1:
            options.doubt("", f"If the gap before line {table.lines[gaps[0]]} parts specimens, pass by='blocks'.")
        elif blocks or doubtful:
            parting += ["by='blocks' if empty lines or remarks part them" if blocks else "by= to name their column"]
            as_now = f"by={chosen} if that alone names them" if by else "by=False if all the rows are one shape"
            raise table.question("Its ids repeat or its rows run in blocks, as if of more specimens.", *parting, as_now)
    return groups, names, point
