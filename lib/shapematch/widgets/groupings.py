"""Live views of groupings (section 4) and of the filter that grows them (sections 5 and 6)."""

from typing import Any

import ipywidgets as w
import numpy as np

from shapematch.constraints import Order
from shapematch.experiments.problem import Problem
from shapematch.figures.groupings import filter_drawing, grouping_drawing
from shapematch.figures.style import Drawing, Trace
from shapematch.solvers.dynamic_programming import DynamicProgramming
from shapematch.solvers.particle_filter import ParticleFilter
from shapematch.widgets.choices import problem_code, shape_controls
from shapematch.widgets.controls import choice, seed_slider, slider, switch
from shapematch.widgets.view import View


class GroupingBuilder(View):
    """Be a particle: add pairs by clicking on L, and watch the order constraint close in.

    >>> builder = GroupingBuilder()
    >>> builder.controls["optimum"].click()
    >>> Order()(builder.pairs, builder.problem.L).any().item()
    False
    """

    SAMPLES = 20

    def __init__(self) -> None:
        self.pairs: list[tuple[int, int]] = []
        self._shapes: tuple[Any, ...] = ()
        self._refused = ""
        actions = {"greedy": "Add the heaviest pair", "optimum": "Show the best", "clear": "Clear"}
        buttons = {name: w.Button(description=text, layout={"width": "auto"}) for name, text in actions.items()}
        super().__init__(**shape_controls("rabbit", 1), reflection=switch("Reflection", True), **buttons)
        for name, button in buttons.items():
            button.on_click(lambda _, name=name: self._act(name))

    def draw(self) -> Drawing:
        v = self.values
        if self._shapes != (shapes := (v.kind, v.pose, v.reflection)):
            self._shapes, self.pairs = shapes, []
            self.problem, self._order = (
                Problem.of(v.kind, v.pose, self.SAMPLES),
                Order(reflection=v.reflection),
            )
            self._best = DynamicProgramming().solve(self.problem.L, self._order)
        self._GC = self._order(self.pairs, self.problem.L)
        self.enable(greedy=self._GC.any().item(), clear=bool(self.pairs))
        self.note, self._refused = self._refused, ""
        pairs = np.array(self.pairs, dtype=np.int64).reshape(-1, 2)
        return grouping_drawing(self.problem, pairs, self._GC, self._best.weight)

    def clicked(self, trace: Trace, index: Any) -> None:
        if trace["type"] != "heatmap":
            return
        pair = index[0], index[1]
        if pair in self.pairs:
            self.pairs.remove(pair)
        elif self._GC[pair]:
            self.pairs.append(pair)
        else:
            self._refused = f"The pair {pair} would use a vertex twice, or break the order."

    def code(self) -> str:
        v = self.values
        constraint = f"GC = sm.constraints.Order(reflection={v.reflection})(g, L)"
        return f"{problem_code(v.kind, v.pose, self.SAMPLES)}g = {self.pairs}\n{constraint}"

    def _act(self, action: str) -> None:
        with self.changing():
            if action == "greedy":
                heaviest = np.where(self._GC > 0, self.problem.L, -1).argmax()
                self.pairs.append(divmod(int(heaviest), self.SAMPLES))
            else:
                self.pairs = [(i, j) for i, j in self._best.pairs.tolist()] if action == "optimum" else []


class FilterPlayer(View):
    """Play or scrub through one run of the filter, and look into any particle.

    >>> FilterPlayer().set(iteration=11).state.receded
    True
    """

    SAMPLES = 30

    def __init__(self) -> None:
        self._run: tuple[Any, ...] = ()
        iteration = slider("Iteration", 21, 1, 100)
        self._play = w.Play(21, min=1, interval=350, layout={"margin": "2px 0 2px 12px"})
        w.link((iteration, "value"), (self._play, "value"))
        super().__init__(
            **shape_controls("fish", 2),
            seed=seed_slider(),
            plain=choice("Filter", {"plain (the paper's)": True, "default": False}),
            particles=slider("Particles", 16, 1, 40),
            recede=switch("Recede", True, hint="Let particles delete pairs and try again"),
            play=w.HBox([self._play]),
            iteration=iteration,
            rank=slider("Rank", 1, 1, 16, hint="Which particle to show: 1 is the heaviest"),
        )

    def draw(self) -> Drawing:
        v = self.values
        if self._run != (run := (v.kind, v.pose, v.seed, v.plain, v.particles, v.recede)):
            self._problem = Problem.of(v.kind, v.pose, self.SAMPLES)
            self._optimum = DynamicProgramming().solve(self._problem.L).weight
            solver = ParticleFilter(v.particles, plain=v.plain, recede=v.recede)
            self.states, self._run = list(solver.steps(self._problem.L, seed=v.seed)), run
            self.controls["iteration"].max = self._play.max = len(self.states)
            self.controls["rank"].max = v.particles
            v = self.values
        self.enable(rank=v.particles > 1)
        self.state = self.states[v.iteration - 1]
        self._ranking = np.argsort(-self.state.particles.scores, kind="stable").tolist()
        self.particle = self._ranking[v.rank - 1]
        GC = Order()(self.state.particles[self.particle], self._problem.L)
        return filter_drawing(self._problem, self.states, v.iteration - 1, self.particle, GC, self._optimum)

    def clicked(self, trace: Trace, index: Any) -> None:
        if trace.get("name") == "particles":
            self.set(rank=self._ranking.index(index) + 1)

    def code(self) -> str:
        v = self.values
        return (
            f"{problem_code(v.kind, v.pose, self.SAMPLES)}"
            f"solver = sm.ParticleFilter({v.particles}, plain={v.plain}, recede={v.recede})\n"
            f"states = list(solver.steps(L, seed={v.seed}))\n"
            f"g = states[{v.iteration - 1}].particles[{self.particle}]"
        )
