"""Views of point patterns: the tree paper's two methods, its Fig. 4, and a search of the sky."""

from typing import Any

import numpy as np

from shapematch.experiments.point_sets import JITTERS, METHODS, SIZES, trial
from shapematch.figures.match import pairs_panel, verdict
from shapematch.figures.measured import curves_panel
from shapematch.figures.panels import matrix_panel, shape_panel
from shapematch.figures.style import MUTED, RIGHT, SOURCE, TARGET, WRONG, Drawing, Trace, compose
from shapematch.figures.traces import dots
from shapematch.solvers.ktree import KTree
from shapematch.widgets.controls import choice, ladder, seed_slider, slider
from shapematch.widgets.view import LongView, Steps, View

_AXES = ("source point", "target point")


class TreeAgainstRelaxation(View):
    """Both methods on one trial of the paper's protocol."""

    def __init__(self) -> None:
        super().__init__(
            T=slider("T", 10, 4, 15, hint="Points in the source"),
            S=slider("S", 30, 15, 50, hint="Points in the target"),
            jitter=slider("Jitter", 2, 0, 15, hint="Standard deviation, in a field 256 wide"),
            sigma=choice("Relaxation", {"the paper's σ": "paper", "tuned σ": "tuned"}),
            updates=ladder("Updates", 200, (1, 2, 5, 10, 20, 50, 100, 200), hint="Of relaxation, at most"),
            seed=seed_slider(),
        )

    def draw(self) -> Drawing:
        v, c = self.values, self.computed()
        case, source, target, solved, relaxed = c.case, c.source, c.target, c.solved, c.relaxed
        base, rows = c.tree.base_for(case.source), np.arange(v.T)

        to_base = np.linalg.norm(case.source[:, None] - case.source[base], axis=2)
        to_images = np.linalg.norm(case.target[:, None] - case.target[solved.images[base]], axis=2)
        errors = np.sum((to_base[:, None] - to_images) ** 2, axis=2)
        given_base = np.exp((errors.min(axis=1, keepdims=True) - errors) / (2 * 20**2))

        tree = KTree.common_base(v.T, base.tolist())
        true_cost = np.sum((tree.lengths(source) - tree.lengths(case.target[case.truth])) ** 2)
        same = np.array_equal(solved.images, case.truth)
        moral = "here the optimal map is the right one" if same else "the noise has made a wrong map fit better"
        self.note = f"The optimum costs {solved.cost:,.0f} and the true map {true_cost:,.0f}: {moral}."

        lines = []
        for title, images, matrix, meaning in (
            ("Junction tree", solved.images, given_base, "Fit, given the base"),
            ("Relaxation", relaxed.argmax(axis=1), relaxed, "Probabilities"),
        ):
            right = case.marks(pairs := np.column_stack([rows, images]))
            drawn = pairs_panel(source, target, pairs, right, title=title, width=1.7)
            lines.append([drawn, matrix_panel(meaning, matrix, pairs, right=right, axes=_AXES)])
        return compose(*lines, height=265)

    def code(self) -> str:
        v = self.values
        sigma = "paper" if v.sigma == "paper" else None
        return (
            "from shapematch.experiments.point_sets import trial\n\n"
            f"case = trial(T={v.T}, S={v.S}, jitter={v.jitter}, seed={v.seed})\n"
            "source, target, tree = sm.Points(case.source), sm.Points(case.target), sm.JunctionTree()\n"
            "solved = tree.solve(source, target)\n\n"
            f"*_, relaxed = sm.Relaxation({sigma!r}, iterations={v.updates}).steps(source, target)"
        )


class Figure4(LongView):
    """Both experiments of section 5, recomputed."""

    def __init__(self) -> None:
        sizes = {"quick: 8 trials": 8, "100 trials": 100, "full: 1,000 trials": 1000}
        super().__init__(trials=choice("Size", sizes, hint="Trials for each point"), seed=seed_slider())

    def work(self) -> Steps:
        return self.steps(len(METHODS) * (len(SIZES) + len(JITTERS)))

    def draw(self) -> Drawing:
        state = self.caption(f"{self.values.trials:,} trials, 95% intervals")
        a, b = self.results[: len(METHODS) * len(SIZES)], self.results[len(METHODS) * len(SIZES) :]
        across: list[Trace] = [
            {"x": "target points S", "xaxis": {"range": [13, 52]}},
            {"x": "jitter", "xaxis": {"range": [0.5, 10.5]}},
        ]
        panels = [
            curves_panel("(a) T = 10, jitter 2", a, METHODS, state, y="share right", **across[0]),
            curves_panel("(b) T = 10, S = 20", b, METHODS, state, legend=False, y="share right", **across[1]),
        ]
        return compose(panels, height=340)

    def code(self) -> str:
        arguments = f"trials={self.values.trials}, seed={self.values.seed}, progress=False"
        return (
            "from itertools import chain\n"
            "from shapematch.experiments.point_sets import growing_field, growing_jitter\n\n"
            f"steps = chain(growing_field({arguments}), growing_jitter({arguments}))\nlist(steps)"
        )


class StarFinder(View):
    """Click stars to make a pattern. It is turned, scaled and spoilt, and the default match looks for it."""

    def __init__(self) -> None:
        self.sky = trial(S=200, jitter=0).target
        nearest = np.argsort(np.linalg.norm(self.sky - (170, 150), axis=1))
        self.chosen: list[int] = sorted(nearest[:60:5].tolist())
        super().__init__(
            jitter=ladder("Jitter, %", 0.5, (0, 0.1, 0.2, 0.5, 1, 2, 5), hint="Of the pattern's width"),
            spurious=slider("Spurious", 2, 0, 6, hint="Points in the photograph that are no stars"),
            seed=seed_slider(),
            clear=self.action("Clear the pattern", lambda: self.chosen.clear()),
        )

    def clicked(self, trace: Trace, index: Any) -> None:
        if trace.get("name") == "stars":
            self.chosen = sorted(set(self.chosen) ^ {int(index)})

    def draw(self) -> Drawing:
        c, sky = self.computed(), self.sky
        real = spurious = good = bad = sky[:0]
        headline = "Click at least three stars."
        if len(self.chosen) >= 3:
            case, m = c.case, c.m
            right = case.marks(m.pairs)
            headline = verdict(m, "Add stars, or lower Jitter or Spurious.", right)
            real, spurious = case.source[case.truth >= 0], case.source[case.truth < 0]
            good, bad = sky[m.pairs[right, 1]], sky[m.pairs[~right, 1]]
            self.note = f"Paired rightly: {right.sum()} of your {len(self.chosen)} stars."
        stars = [
            dots(sky[self.chosen], TARGET, 10),
            dots(sky, MUTED, 4, hover=[f"star {row}" for row in range(len(sky))], name="stars"),
            dots(good, RIGHT, 17, symbol="circle-open"),
            dots(bad, WRONG, 15, symbol="square-open"),
        ]
        photo = [dots(real, SOURCE, 9), dots(spurious, MUTED, 9, symbol="diamond-open")]
        panels = [
            shape_panel("The sky: click stars", stars, "orange: yours; rings: right pairs; squares: wrong", width=1.3),
            shape_panel("The photograph", photo, "diamonds: spurious"),
        ]
        return compose(panels, height=430, headline=headline)

    def code(self) -> str:
        v = self.values
        start = "from shapematch.experiments.point_sets import photograph, trial\n\n"
        start += "sky = trial(S=200, jitter=0).target"
        if len(self.chosen) < 3:
            return start
        return (
            f"{start}\n\ncase = photograph(sky, {self.chosen}, {v.jitter / 100:g}, {v.spurious}, {v.seed})\n"
            f'm = sm.match(case.source, sky, model="similarity", partial={v.spurious > 0})'
        )
