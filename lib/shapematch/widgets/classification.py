"""Live views of classification by random parts (section 8.6)."""

from collections.abc import Sequence

import numpy as np

from shapematch.datasets import CLASSES
from shapematch.experiments.random_parts import PARTS, Round, table_3
from shapematch.figures.panels import chart_panel, shape_panel
from shapematch.figures.retrieval import ACROSS, hit_panel, query_panel
from shapematch.figures.style import FAINT, MUTED, RIGHT, SOURCE, WRONG, Drawing, Trace, compose, escape, tint
from shapematch.figures.traces import bars, curve, lines
from shapematch.widgets.choices import credit, mpeg7_switch, offer_classes, shapes_code
from shapematch.widgets.controls import choice, ladder, seed_slider, slider
from shapematch.widgets.view import LongView, Steps, View


def _classifier_code(mpeg7: bool) -> str:
    start = "from shapematch.experiments.random_parts import RandomParts\n"
    return f"{start}{shapes_code(mpeg7)}classifier = RandomParts(shapes)\n\n"


class ClassRanking(View):
    """Fig. 25: watch the ranking of the classes settle, part by part."""

    def __init__(self) -> None:
        super().__init__(
            kind=choice("Class", CLASSES, "cat"),
            parts=slider("Parts", 6, 1, PARTS),
            seed=seed_slider(),
            mpeg7=mpeg7_switch(),
        )

    def code(self) -> str:
        v = self.values
        rounds = f"rounds = list(classifier.rounds({self._index}, seed={v.seed}))"
        return f"{_classifier_code(v.mpeg7)}{rounds}\nrounds[{v.parts - 1}].fitness"

    def draw(self) -> Drawing:
        shapes = self.computed(_classifier_code(self.values.mpeg7)).shapes
        self._index = offer_classes(self.controls["kind"], shapes)[0]
        self.rounds, self.note = self.computed().rounds[: self.values.parts], credit(self.values.mpeg7, shapes)
        return _rounds_drawing(self.rounds, self.values.kind)


class ClassRanks(LongView):
    """Fig. 26 and Table 3: classify the first shape of every class."""

    def __init__(self) -> None:
        super().__init__(
            parts=ladder("Parts", 1, [1, 3, 5, 10, PARTS], hint="The paper uses 20"),
            mpeg7=mpeg7_switch(),
            seed=seed_slider(),
        )

    def code(self) -> str:
        v = self.values
        rank = f"classifier.ranks([label], parts={v.parts}, seed={v.seed})[label]"
        return f"{_classifier_code(v.mpeg7)}steps = ((label, {rank}) for label in classifier.members)\ndict(steps)"

    def work(self) -> Steps:
        return self.steps(len(self.computed().classifier.members))

    def draw(self) -> Drawing:
        v, ranks = self.values, dict(self.results)
        table = "Table 3: {} at rank 1, {} at rank 2, {} at rank 3, {} lower".format(*table_3(ranks))
        caption = "MPEG-7 shapes; " if v.mpeg7 else "built-in shapes; "
        caption += self.caption(table + ", without the device classes in red" * v.mpeg7)
        labels, top = list(self.computed().classifier.members), max([4, *ranks.values()])
        colours = [WRONG if label.startswith("device") else SOURCE for label in labels]
        trace = bars([escape(label) for label in labels], [ranks.get(label, 0) for label in labels], colours)
        xaxis = {"type": "category", "dtick": 1, "tickfont": {"size": 12 if len(labels) < 20 else 8}}
        yaxis = {"range": [0, top + 0.2], "dtick": -(-top // 8)}
        chart = chart_panel("Rank of the true class", [trace], caption, x="", y="rank", xaxis=xaxis, yaxis=yaxis)
        return compose([chart], height=320)


def _rounds_drawing(rounds: Sequence[Round], label: str) -> Drawing:
    """Fig. 25: the latest part on the leading classes, and how every class has fared so far."""
    now = rounds[-1]
    panels = [query_panel(now.part.contour, now.query.contour)]
    for rank, (name, fitness) in enumerate(list(now.fitness.items())[:ACROSS], 1):
        if name in now.fits:
            target, fit = now.fits[name]
            moved = fit.transform(now.part.contour.points)
            panels.append(hit_panel(f"{rank}. {name}", f"{1000 * fitness:.1f}", target.contour, moved, name == label))
        else:
            panels.append(shape_panel(escape(f"{rank}. {name}"), [lines([], FAINT)] * 2, "pruned"))
    counts = np.arange(1, len(rounds) + 1)
    courses = {
        name: np.column_stack([counts, [1000 * r.fitness[name] if name in r.fits else np.nan for r in rounds]])
        for name in now.fitness
    }
    own = courses.pop(label)
    marked: Trace = {"mode": "lines+markers", "showlegend": True}
    traces = [
        lines(courses.values(), tint(MUTED, 0.5), 1, name="other classes", marker={"size": 3}, **marked),
        curve(own[:, 0], own[:, 1], RIGHT, escape(label), width=3, **marked),
    ]
    caption = f"lower is better; {len(now.fits)} of {len(now.fitness)} classes met this part"
    axes = {"range": [0.5, PARTS + 0.5], "dtick": 1}, {"rangemode": "tozero"}
    chart = chart_panel(
        "Average class fitness", traces, caption, x="parts", y="thousandths of the length", xaxis=axes[0], yaxis=axes[1]
    )
    headline = f"After part {len(rounds)}, the true class is at rank {now.rank(label)}"
    return compose(panels, [chart], height=[170, 280], headline=headline)
