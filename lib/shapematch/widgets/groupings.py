"""Live views of groupings (section 4) and of the filter that grows them (sections 5 and 6)."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as w
import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.experiments.problem import Problem
from shapematch.figures.match import pairs_panel, side_by_side, tally
from shapematch.figures.panels import chart_panel, matrix_panel
from shapematch.figures.style import FAINT, INK, MUTED, SOURCE, TARGET, Drawing, Panel, Trace, compose, counted
from shapematch.figures.traces import bars, curve, dots, line, links
from shapematch.solvers.particle_filter import State
from shapematch.widgets.choices import problem_code, shape_controls
from shapematch.widgets.controls import choice, seed_slider, slider, switch
from shapematch.widgets.view import View


class GroupingBuilder(View):
    """Be a particle: add pairs by clicking on L, and watch the order constraint close in."""

    SAMPLES = 20

    def __init__(self) -> None:
        self.pairs: list[tuple[int, int]] = []
        self._shapes: tuple[Any, ...] = ()
        self._refused = ""
        super().__init__(
            **shape_controls("rabbit", 1),
            reflection=switch("Reflection", True),
            greedy=self.action("Add the heaviest pair", self._add_heaviest),
            optimum=self.action("Show the best", self._take_best),
            clear=self.action("Clear", lambda: self.pairs.clear()),
        )

    def draw(self) -> Drawing:
        v = self.values
        if self._shapes != (shapes := (v.kind, v.pose, v.reflection)):
            self._shapes, self.pairs = shapes, []
        c = self.computed()
        self.enable(greedy=c.GC.any().item(), clear=bool(self.pairs))
        self.note, self._refused = self._refused, ""
        pairs = np.array(self.pairs, dtype=np.int64).reshape(-1, 2)
        return _grouping_drawing(c.problem, pairs, c.GC, c.best.weight)

    def clicked(self, trace: Trace, index: Any) -> None:
        if trace["type"] != "heatmap":
            return
        pair = index[0], index[1]
        if pair in self.pairs:
            self.pairs.remove(pair)
        elif self.computed().GC[pair]:
            self.pairs.append(pair)
        else:
            self._refused = f"The pair {pair} would use a vertex twice, or break the order."

    def code(self) -> str:
        v = self.values
        return (
            f"{problem_code(v.kind, v.pose, self.SAMPLES)}order = sm.constraints.Order(reflection={v.reflection})\n"
            f"best = sm.DynamicProgramming().solve(L, order)\n\ng = {self.pairs}\nGC = order(g, L)"
        )

    def _add_heaviest(self) -> None:
        c = self.computed()
        self.pairs.append(divmod(int(np.where(c.GC > 0, c.L, -1).argmax()), self.SAMPLES))

    def _take_best(self) -> None:
        self.pairs = [(i, j) for i, j in self.computed().best.pairs.tolist()]


class FilterPlayer(View):
    """Play or scrub through one run of the filter, and look into any particle."""

    SAMPLES = 30

    def __init__(self) -> None:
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

    def _run_code(self) -> str:
        v = self.values
        return (
            f"{problem_code(v.kind, v.pose, self.SAMPLES)}best = sm.DynamicProgramming().solve(L)\n"
            f"solver = sm.ParticleFilter({v.particles}, plain={v.plain}, recede={v.recede})\n"
            f"states = list(solver.steps(L, seed={v.seed}))\n\n"
        )

    def code(self) -> str:
        g = f"states[{self.values.iteration - 1}].particles[{self.particle}]"
        return f"{self._run_code()}g = {g}\nGC = sm.constraints.Order()(g, L)"

    def draw(self) -> Drawing:
        self.states = self.computed(self._run_code()).states
        self.controls["iteration"].max = self._play.max = len(self.states)
        self.controls["rank"].max = self.values.particles
        v = self.values
        self.enable(rank=v.particles > 1)
        self.state = self.states[v.iteration - 1]
        self._ranking = np.argsort(-self.state.particles.scores, kind="stable").tolist()
        self.particle = self._ranking[v.rank - 1]
        c = self.computed()
        return _filter_drawing(c.problem, c.states, v.iteration - 1, self.particle, c.GC, c.best.weight)

    def clicked(self, trace: Trace, index: Any) -> None:
        if trace.get("name") == "particles":
            self.set(rank=self._ranking.index(index) + 1)


def _grouping_drawing(problem: Problem, pairs: Ints, GC: Floats, optimum: float) -> Drawing:
    """One grouping on the shapes and on L, and the pairs that it may still add."""
    score, right = problem.L[*pairs.T].sum(), problem.right(pairs)
    caption = tally(right) if len(pairs) else "no pairs yet"
    state = f"{counted(int(np.count_nonzero(GC)), 'pair')} may be added" if GC.any() else "<b>complete</b>"
    facts = [f"<b>{counted(len(pairs), 'pair')}</b>", f"score {score:.3f}, {score / optimum:.0%} of the best", state]
    panels = [
        pairs_panel(problem.source, problem.target, pairs, right, title="The grouping g", caption=caption, width=1.3),
        matrix_panel("L", problem.L, pairs, "click a cell: add or remove", right=right),
        matrix_panel("GC(g)", GC, pairs, "dark: may be added"),
    ]
    return compose(panels, height=290, headline="  ·  ".join(facts))


def _filter_drawing(
    problem: Problem, states: Sequence[State], t: int, particle: int, GC: Floats, optimum: float
) -> Drawing:
    """One particle of `states[t]` above, and the whole population below."""
    state = states[t]
    pairs = state.particles[particle]
    inherited = states[t - 1].particles[state.parents[particle]] if t else pairs[:0]
    added, lost = _missing(pairs, inherited), _missing(inherited, pairs)
    left, beside = side_by_side(problem.source, problem.target)
    changes = (
        links(left.points[lost[:, 0]], beside.points[lost[:, 1]], INK, 1.5, dash="dot"),
        links(left.points[added[:, 0]], beside.points[added[:, 1]], INK, 2),
    )
    caption = "black: just added" + "; dotted: receded" * bool(len(lost))
    title, right = f"Particle {particle}", problem.right(pairs)
    gone = [dots(lost[:, ::-1], INK, 7, symbol="circle-open")]
    above = [
        pairs_panel(problem.source, problem.target, pairs, right, title=title, caption=caption, over=changes),
        matrix_panel("L", problem.L, pairs, "fixed for the run", right=right, axes=None, over=gone),
        matrix_panel("GC(g)", GC, pairs, "what order allows", axes=None),
        matrix_panel("W = L ⊙ GC(g)", problem.L * GC, None, "for the next draw", axes=None),
    ]
    places = _places(states[: t + 1])
    below = [_family_tree(states, places, particle), _weights(state, places[-1], particle)]
    below.append(_effective_size(states, t))
    facts = [f"<b>Iteration {state.iteration}</b> of {len(states)}", tally(right)]
    facts += [f"score {problem.L[*pairs.T].sum() / optimum:.0%} of the best"]
    facts += ["complete"] * (not GC.any()) + ["<b>just receded</b>"] * state.receded
    return compose(above, below, height=[225, 270], headline="  ·  ".join(facts))


def _places(states: Sequence[State]) -> Ints:
    """The height of each particle of each state in the tree: by its siblings, so no branches cross."""
    places = [np.arange(len(states[0].weights))]
    for state in states[1:]:
        places.append(np.argsort(np.argsort(places[-1][state.parents], kind="stable")))
    return np.array(places)


def _family_tree(states: Sequence[State], places: Ints, particle: int) -> Panel:
    """The tree as far as `places` goes."""
    grown, count = places.shape
    times = np.arange(grown)[:, None]
    nodes = np.stack(np.broadcast_arrays(times + 1, places), axis=-1).astype(np.float64)
    parents = np.array([state.parents for state in states[:grown]])
    origins = nodes[np.maximum(times - 1, 0), parents]
    # Row k holds, for each living particle, its ancestor in state k.
    ancestors = np.tile(np.arange(count), (grown, 1))
    for k in range(grown - 1, 0, -1):
        ancestors[k - 1] = parents[k, ancestors[k]]
    living = np.zeros(places.shape, dtype=bool)
    living[times, ancestors] = True
    traces = [
        _recedes(states, -0.5, count - 0.5),
        links(origins[~living], nodes[~living], FAINT),
        links(origins[living], nodes[living], SOURCE, 1.3),
        line(nodes[times[:, 0], ancestors[:, particle]], TARGET, 3),
        dots(nodes[-1], SOURCE, 5, hover=[f"particle {p}" for p in range(count)], name="particles"),
    ]
    axes = {"range": [0, len(states) + 1], "showgrid": False}, _particle_axis(count)
    caption = "orange: this one's ancestors; grey: died out; dotted: receding"
    return chart_panel(
        "Family tree", traces, caption, x="iteration", y="particles", xaxis=axes[0], yaxis=axes[1], width=2
    )


def _weights(state: State, places: Ints, particle: int) -> Panel:
    colours = [TARGET if p == particle else SOURCE for p in range(len(places))]
    hover = [f"particle {p}: {weight:.2f}" for p, weight in enumerate(state.weights)]
    trace = bars(state.weights, places, colours, orientation="h", name="particles")
    traces = [trace | {"hoverinfo": "text", "hovertext": hover}]
    xaxis, yaxis = {"rangemode": "tozero", "nticks": 3}, _particle_axis(len(places))
    return chart_panel("Weights", traces, "click to choose one", x="weight", y="", xaxis=xaxis, yaxis=yaxis)


def _effective_size(states: Sequence[State], t: int) -> Panel:
    count = len(states[t].weights)
    sizes = [state.effective_size for state in states[: t + 1]]
    traces = [curve(np.arange(1, t + 2), sizes, MUTED, width=1.5), dots([t + 1, sizes[-1]], INK, 7)]
    xaxis, yaxis = {"range": [0, len(states) + 1]}, {"range": [0, 1.05 * count]}
    caption = f"{sizes[-1]:.1f} of {counted(count, 'particle')}"
    return chart_panel("Effective size", traces, caption, x="iteration", y="", xaxis=xaxis, yaxis=yaxis, width=1.1)


def _particle_axis(count: int) -> dict[str, object]:
    return {"range": [count - 0.5, -0.5], "showgrid": False, "showticklabels": False, "ticks": ""}


def _recedes(states: Sequence[State], low: float, high: float) -> Trace:
    times = np.array([state.iteration - 0.5 for state in states if state.receded])
    ends = [np.column_stack([times, np.full(len(times), y)]) for y in (low, high)]
    return links(ends[0], ends[1], INK, 0.7, dash="dot")


def _missing(pairs: Ints, among: Ints) -> Ints:
    """The pairs that the other list lacks."""
    return np.asarray(pairs[~(pairs[:, None] == among).all(axis=2).any(axis=1)])
