"""Live views of classification by random parts (section 8.6)."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from shapematch.datasets import CLASSES
from shapematch.experiments.labelled import labelled_shapes
from shapematch.experiments.random_parts import PARTS, RandomParts, Round, table_3
from shapematch.figures.retrieval import ranks_panel, rounds_drawing
from shapematch.figures.style import Drawing, compose
from shapematch.widgets.controls import choice, ladder, seed_slider, slider
from shapematch.widgets.retrieval import IMPORT, credit, mpeg7_switch, offer_classes
from shapematch.widgets.view import LongView, View

IMPORTS = f"{IMPORT}from shapematch.experiments.random_parts import RandomParts\n\n"


class ClassRanking(View):
    """Fig. 25: watch the ranking of the classes settle, part by part.

    >>> len(ClassRanking().set(parts=2).rounds)
    2
    """

    def __init__(self) -> None:
        self._shapes = cache(labelled_shapes)
        self._classifier = cache(lambda mpeg7: RandomParts(self._shapes(mpeg7)))
        self._run: tuple[bool, int, int] | None = None
        self._seen: list[Round] = []
        super().__init__(
            kind=choice("Class", CLASSES, "cat"),
            parts=slider("Parts", 6, 1, PARTS),
            seed=seed_slider(),
            mpeg7=mpeg7_switch(),
        )

    def draw(self) -> Drawing:
        shapes = self._shapes(self.values.mpeg7)
        self._index = offer_classes(self.controls["kind"], shapes)[0]
        v = self.values
        if self._run != (run := (v.mpeg7, self._index, v.seed)):
            self._run, self._seen = run, []
            self._coming = self._classifier(v.mpeg7).rounds(self._index, seed=v.seed)
        self._seen += islice(self._coming, max(v.parts - len(self._seen), 0))
        self.rounds, self.note = self._seen[: v.parts], credit(v.mpeg7, shapes)
        return rounds_drawing(self.rounds, v.kind, PARTS)

    def code(self) -> str:
        v = self.values
        return (
            f"{IMPORTS}classifier = RandomParts(labelled_shapes(mpeg7={v.mpeg7}))\n"
            f"rounds = list(classifier.rounds({self._index}, parts={v.parts}, seed={v.seed}))\nrounds[-1].fitness"
        )


class ClassRanks(LongView):
    """Fig. 26 and Table 3: classify the first shape of every class.

    >>> ClassRanks().results
    []
    """

    def __init__(self) -> None:
        self._classifier = cache(lambda mpeg7: RandomParts(labelled_shapes(mpeg7)))
        super().__init__(
            parts=ladder("Parts", 1, [1, 3, 5, 10, PARTS], hint="The paper uses 20"),
            mpeg7=mpeg7_switch(),
            seed=seed_slider(),
        )

    def work(self) -> Iterator[tuple[float, Any]]:
        v = self.values
        classifier = self._classifier(v.mpeg7)
        for done, label in enumerate(classifier.members, 1):
            yield done / len(classifier.members), (label, classifier.ranks([label], v.parts, v.seed)[label])

    def draw(self) -> Drawing:
        v, ranks = self.values, dict(self.results)
        caption = "MPEG-7 shapes; " if v.mpeg7 else "built-in shapes; "
        table = "Table 3: {} at rank 1, {} at rank 2, {} at rank 3, {} lower".format(*table_3(ranks))
        caption += table + ", without the device classes in red" * v.mpeg7 if ranks else "press Run"
        return compose([ranks_panel(ranks, list(self._classifier(v.mpeg7).members), caption)], height=320)

    def code(self) -> str:
        v = self.values
        return f"{IMPORTS}RandomParts(labelled_shapes(mpeg7={v.mpeg7})).ranks(parts={v.parts}, seed={v.seed})"
