"""Classification by random parts (section 8.6): Fig. 25's trace, Fig. 26's ranks and Table 3."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import geometric_mean

import numpy as np

from shapematch._numeric import Ints, check_count
from shapematch.experiments.labelled import classes
from shapematch.experiments.part_fitness import BENDS, FILTER, SAMPLES, PartFit, Sampled, Solver, fit_part
from shapematch.geometry.contour import Contour
from shapematch.retrieval.collection import Collection
from shapematch.retrieval.work import run_all

PARTS, PART_VERTICES = 20, 15
TRIAL_PARTS = 4  # every class meets this many parts before any is pruned
PRUNING = 2.0  # the paper's factor of 4 on a sum of squares, since P here is its root
EXACT = 1e-4  # added to each fitness, so that one exact fit cannot silence the others
#: Table 3: how many of the 60 queries outside the device classes have their class at ranks 1, 2 and 3.
PUBLISHED = (55, 4, 1)


@dataclass(frozen=True, eq=False)
class Round:
    """The standing of the classes after one more part."""

    query: Sampled
    part: Sampled
    #: For each class that was not pruned: the member that it put forward, and how the part fits it.
    fits: dict[str, tuple[Sampled, PartFit]]
    #: The average class fitness, best class first. It is a geometric mean, which one odd member cannot dominate.
    fitness: dict[str, float]

    def rank(self, label: str) -> int:
        """Counted from 1."""
        return list(self.fitness).index(label) + 1


class RandomParts:
    """The classifier of section 8.6 over a labelled collection.

    >>> from shapematch.experiments.labelled import labelled_shapes
    >>> shapes = labelled_shapes(per_class=3)
    >>> rounds = list(RandomParts(shapes).rounds(shapes.index("hand-0"), parts=3))
    >>> rounds[-1].rank("hand")
    1
    """

    def __init__(self, shapes: Collection, solver: Solver = FILTER) -> None:
        self.solver, self.members = solver, classes(shapes)
        self._sampled = [Sampled.whole(outline, BENDS) for outline in shapes]

    def rounds(self, index: int, parts: int = PARTS, seed: int = 0) -> Iterator[Round]:
        """Classify a member, which is left out of its class. No part repeats, nor a rival until all have served."""
        check_count("index", index, 0, len(self._sampled) - 1)
        check_count("parts", parts, 1, SAMPLES)
        rng, query = np.random.default_rng([seed, index]), self._sampled[index]
        rivals = {label: rng.permutation([i for i in group if i != index]) for label, group in self.members.items()}
        if alone := [label for label, group in rivals.items() if not len(group)]:
            raise ValueError(f"The class {alone[0]!r} has no member but the query. Give it another.")
        scores: dict[str, list[float]] = {label: [] for label in rivals}
        fitness = dict.fromkeys(rivals, 0.0)
        for count, start in enumerate(rng.permutation(SAMPLES)[:parts]):
            vertices = np.roll(query.contour.points, -start, axis=0)[:PART_VERTICES]
            part = Sampled.part(Contour(vertices, closed=False, y_down=query.contour.y_down), BENDS)
            fits, limit = {}, PRUNING * min(fitness.values())
            for label, group in rivals.items():
                if count < TRIAL_PARTS or fitness[label] <= limit:
                    target = self._sampled[group[count % len(group)]]
                    fit = fit_part(part, target, self.solver, seed, trim=True)
                    fits[label] = target, fit
                    scores[label].append(fit.penalised + EXACT)
                    fitness[label] = geometric_mean(scores[label])
            yield Round(query, part, fits, dict(sorted(fitness.items(), key=lambda item: item[1])))

    def ranks(self, labels: Iterable[str] | None = None, parts: int = PARTS, seed: int = 0) -> dict[str, int]:
        """Fig. 26: for the first shape of each class, or of these classes, the rank that its own class gets."""
        chosen = list(self.members if labels is None else labels)
        if unknown := [label for label in chosen if label not in self.members]:
            raise ValueError(f"There is no class {unknown[0]!r}. Choose from {', '.join(self.members)}.")
        seconds = 2e-3 * len(chosen) * len(self.members) * parts
        jobs = [(label, parts, seed) for label in chosen]
        return dict(zip(chosen, run_all(self._rank, jobs, seconds, "Classifying"), strict=True))

    def _rank(self, label: str, parts: int, seed: int) -> int:
        return deque(self.rounds(self.members[label][0], parts, seed), maxlen=1)[0].rank(label)


def table_3(ranks: dict[str, int]) -> Ints:
    """How many queries have their class at rank 1, 2, 3, and lower. The device classes are left out (8.6.1).

    >>> table_3({"bat": 1, "cup": 7, "device3": 2}).tolist()
    [1, 0, 0, 1]
    """
    kept = [min(rank, 4) for label, rank in ranks.items() if not label.startswith("device")]
    return np.bincount(kept, minlength=5)[1:]
