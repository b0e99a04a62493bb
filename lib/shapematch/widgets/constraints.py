"""Live views of the filter under a constraint, beside the exact solvers (sections 7.1-7.3 and 8.1)."""

from typing import Any

import numpy as np

from shapematch.constraints.base import Rule, as_constraint
from shapematch.experiments.particle_counts import FILTERS
from shapematch.experiments.problem import Problem
from shapematch.figures.match import pairs_panel, tally
from shapematch.figures.measured import curves_panel
from shapematch.figures.panels import matrix_panel
from shapematch.figures.style import Drawing, Panel, compose, counted
from shapematch.solvers.grouping import Grouping
from shapematch.widgets.choices import problem_code, shape_controls
from shapematch.widgets.controls import choice, seed_slider, slider
from shapematch.widgets.script import passing
from shapematch.widgets.view import LongView, Steps, View

#: Each constraint, with the name and the Python of the exact solver that it is set against.
_BUILT_IN = {
    "none": ("Unconstrained", "Sorting L", "sm.Grouping.of(np.c_[divmod(np.argsort(-L, None)[: len(g)], len(L))], L)"),
    "one to one": ("OneToOne", "Hungarian", "sm.Hungarian().solve(L)"),
    "order": ("Order", "Dynamic programming, under order", "sm.DynamicProgramming().solve(L)"),
}


class ConstraintBench(View):
    """The filter under a constraint, above the exact solver. A constraint of `yours` is set against order."""

    SAMPLES = 50

    def __init__(self, yours: Rule | None = None, kind: str = "hand", pose: int = 2) -> None:
        self._yours = yours
        names = [*_BUILT_IN] if yours is None else [*_BUILT_IN, "yours"]
        super().__init__(
            **shape_controls(kind, pose),
            constraint=choice("Constraint", names, "one to one" if yours is None else "yours"),
            particles=slider("Particles", 12, 1, 60),
            seed=seed_slider(),
            held=slider("GC after", 5, 0, 20, hint="Show GC for a particle that holds this many of the pairs"),
        )

    def code(self) -> str:
        v = self.values
        name, _, exact = _BUILT_IN.get(v.constraint, _BUILT_IN["order"])
        rule = passing(rule=self._yours) if v.constraint == "yours" else f"rule = sm.constraints.{name}()\n"
        return (
            f"import numpy as np\n{problem_code(v.kind, v.pose, self.SAMPLES)}{rule}"
            f"g = sm.ParticleFilter({v.particles}).solve(L, rule, seed={v.seed})\nexact = {exact}"
        )

    def draw(self) -> Drawing:
        v, c = self.values, self.computed()
        problem, constraint, self.found, self.exact = c.problem, as_constraint(c.rule), c.g, c.exact
        name = _BUILT_IN.get(v.constraint, _BUILT_IN["order"])[1]
        held = np.random.default_rng(v.seed).permutation(self.found.pairs)[: v.held]
        GC = matrix_panel(
            "GC(g)", constraint(held, problem.L), held, f"after {counted(len(held), 'pair')}", gamma=1, axes=None
        )
        pairs, counts = np.unique(np.vstack([self.found.pairs, self.exact.pairs]), axis=0, return_counts=True)
        difference = matrix_panel("Difference", problem.L, pairs[counts == 1], "pairs not in both", axes=None)
        above = [*_panels("Particle filter", problem, self.found), GC]
        return compose(above, [*_panels(name, problem, self.exact), difference], height=245)


def _panels(title: str, problem: Problem, grouping: Grouping) -> list[Panel]:
    right = problem.right(grouping.pairs)
    caption = f"score {grouping.weight:.3f}  ·  {tally(right)}"
    return [
        pairs_panel(problem.source, problem.target, grouping.pairs, right, title=title, caption=caption),
        matrix_panel("L", problem.L, grouping.pairs, "with the pairs", right=right, axes=None),
    ]


class ParticleCurves(LongView):
    """Fig. 17: what more particles buy, with and without recede."""

    def __init__(self) -> None:
        sizes = {"quick": ((1, 5, 20, 60, 160), 16), "full": ((1, 2, 5, 10, 20, 40, 60, 100, 160), 80)}
        super().__init__(
            pose=choice("Against", {"itself": 0, "another pose": 2}),
            size=choice("Size", sizes, hint="16 or 80 trials a point"),
            seed=seed_slider(),
        )

    def work(self) -> Steps:
        return self.steps(len(self.values.size[0]) * len(FILTERS))

    def draw(self) -> Drawing:
        scores, distances = ([result[k] for result in self.results] for k in (0, 1))
        caption = self.caption(f"mean of {self.values.size[1]} trials, with its 95% interval")
        xaxis = {"type": "log", "range": [-0.08, 2.3], "tickvals": [1, 2, 5, 10, 20, 60, 160]}
        both: dict[str, Any] = {"x": "particles", "xaxis": xaxis, "yaxis": {"range": [-0.03, 1.05]}}
        left = curves_panel("Score", scores, FILTERS, caption, y="share of the optimum", **both)
        right = curves_panel(
            "Procrustes distance", distances, FILTERS, "0: a perfect overlay", False, y="radii", **both
        )
        return compose([left, right], height=340)

    def code(self) -> str:
        v = self.values
        call = f"steps = particle_counts({v.size[0]}, trials={v.size[1]}, pose={v.pose}, seed={v.seed})\nlist(steps)"
        return f"from shapematch.experiments.particle_counts import particle_counts\n\n{call}"
