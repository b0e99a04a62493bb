"""Live views of parts in wholes and of shared stretches."""

from typing import Any

import ipywidgets as w
import numpy as np

from shapematch import datasets
from shapematch._numeric import Ints
from shapematch.experiments.parts import carried, right_on_crack, right_on_whole
from shapematch.experiments.problem import Problem
from shapematch.figures.match import overlay_panel, pairs_panel, tally, verdict
from shapematch.figures.panels import matrix_panel, shape_panel
from shapematch.figures.style import MUTED, RIGHT, SOURCE, TARGET, WRONG, Drawing, Panel, compose, tint
from shapematch.figures.traces import dots, line, links, outline
from shapematch.geometry.transforms import procrustes
from shapematch.widgets.controls import choice, ladder, look, seed_slider, slider, switch
from shapematch.widgets.view import View

METHODS = {
    "default": "",
    "particle filter": ", sm.ParticleFilter()",
    "dynamic programming": ", sm.DynamicProgramming()",
}
_TRUE_PLACE = tint(RIGHT, 0.3)
FRAMES = 20  # shown of the first pass; the slider's last stop is the second pass


class PartFinder(View):
    """Cut a part from a shape, disguise it, and look for it on the same shape, a class mate or a stranger."""

    def __init__(self) -> None:
        part = look("Part", hint="From where to where along the outline")
        super().__init__(
            kind=choice("Shape", datasets.CLASSES, "hand"),
            part=w.FloatRangeSlider(value=(0.15, 0.5), min=0, max=1, step=0.01, readout=False, **part),
            target=choice("Look on", ["a class mate", "itself", "a stranger"]),
            scale=ladder("Scale", 1.5, [0.5, 0.75, 1, 1.5, 2], hint="Of the part"),
            noise=slider("Noise", 0.0, 0, 0.06, 0.01, hint="As a share of the part's radius"),
            method=choice("Method", METHODS.keys()),
        )

    def draw(self) -> Drawing:
        v, c = self.values, self.computed()
        self.match = m = c.m
        self.right, places, key = np.zeros(len(m.pairs), dtype=bool), c.part.points[:0], "it belongs nowhere here"
        if v.target != "a stranger":
            places, key = carried(c.cut.points, c.shape, c.whole), "green: where it belongs"
            self.right = right_on_whole(m, c.part, places, c.whole)
        self.note = "Cut from {:.2f} to {:.2f} and scaled by {:g}. ".format(*self._cut(), v.scale)
        self.note += "Placed from {:.2f} to {:.2f}, by scaling it by {:.2f}.".format(
            *m.target_stretch, m.transform.scale
        )
        runners_up = [line(other.transform(c.part.points), MUTED, 2, "dot") for other in m.alternatives[:1]]
        traces = [line(places, _TRUE_PLACE, 12), outline(c.whole, TARGET), *runners_up]
        traces.append(line(m.transform(c.part.points), SOURCE, 3))
        placed = shape_panel("In place", traces, key + "; dotted: the runner-up" * len(runners_up), width=1.3)
        pairs = pairs_panel(m.source, m.target, m.pairs, self.right, match=m)
        return compose([pairs, placed], height=360, headline=verdict(m, None, self.right))

    def code(self) -> str:
        v = self.values
        return (
            f"shape, whole = sm.datasets.shape({v.kind!r}, 1), sm.datasets.shape{self._target()}\n"
            f"cut = shape.part{self._cut()}\n"
            f"part = sm.perturb.noise(sm.perturb.rotate(sm.perturb.scale(cut, {v.scale}), 120), {v.noise:g})\n"
            f"m = sm.match(part, whole{METHODS[v.method]})"
        )

    def _cut(self) -> tuple[float, float]:
        start, stop = self.values.part
        start = min(start, 0.98)  # the two handles may meet
        return round(start, 2), round(max(stop, start + 0.02), 2)

    def _target(self) -> tuple[str, int]:
        kind, classes = self.values.kind, datasets.CLASSES
        stranger = classes[classes.index(kind) - 5]
        return {"itself": (kind, 1), "a class mate": (kind, 2), "a stranger": (stranger, 1)}[self.values.target]


class WindowForming(View):
    """Step through the paper's filter as it learns its window, beside the answer of order alone."""

    def __init__(self) -> None:
        super().__init__(
            iteration=slider("Iteration", 14, 1, FRAMES + 1, hint="The last stop is the second pass"),
            kind=choice("Shape", datasets.CLASSES, "hand"),
            start=slider("Part from", 0.1, 0, 0.95, 0.05, hint="The part covers 30% of the outline from here"),
            points=ladder("Outline", 50, [30, 50, 75, 100], hint="Its number of vertices; the part has 15"),
            seed=seed_slider(),
        )

    def draw(self) -> Drawing:
        c, first = self.computed(), self.values.iteration <= FRAMES
        problem, L, ordered, pairs = c.problem, c.L, c.ordered.pairs, c.pairs
        stage = f"First pass, iteration {c.t}" if first else "Second pass, 8 particles"
        facts = f"<b>{stage}</b>  ·  σ = {c.used.sigma(c.t, *L.shape):.0f}  ·  slope {c.diagonal.slope:.2f}"
        shapes = [_aligned("Order alone", problem, ordered), _aligned("Learned window", problem, pairs)]
        wide: dict[str, Any] = {"axes": ("part vertex i", "outline vertex j"), "square": False, "dot": 7}
        right = problem.right
        matrices = [
            matrix_panel("L", L, ordered, "with the pairs by order alone", right=right(ordered), **wide),
            matrix_panel(
                "The window", c.weights, pairs, "with its particle's pairs", right=right(pairs), gamma=1, **wide
            ),
        ]
        return compose(shapes, matrices, height=[310, 270], headline=facts)

    def code(self) -> str:
        v = self.values
        stage = "pairs, used, t = grouping.pairs, learned, 0"
        if v.iteration <= FRAMES:
            stage = f"state = states[:{v.iteration}][-1]\n"
            stage += "pairs, used, t = state.particles[state.weights.argmax()], window, state.iteration"
        return (
            "from shapematch.experiments.parts import part_problem\n"
            "from shapematch.solvers.two_passes import two_passes\n\n"
            f"problem = part_problem({v.kind!r}, {v.start:g}, {v.points})\nL = problem.L\n"
            "ordered = sm.DynamicProgramming().solve(L, sm.constraints.Order(reflection=False))\n"
            "window = sm.constraints.Window(slopes=(0.5, 2.5), reflection=False)\n"
            "paper = sm.ParticleFilter(plain=True)\n"
            f"states = list(paper.steps(L, window, seed={v.seed}))\n"
            f"grouping, learned = two_passes(paper, L, window, seed={v.seed})\n\n{stage}\n"
            "diagonal = used.learned(pairs, L).diagonal\nweights = used.blur(diagonal, L.shape, t)"
        )


class Fragments(View):
    """Crack an apple in two, turn and roughen one piece, and fit the pieces together again."""

    def __init__(self) -> None:
        super().__init__(
            crack=slider("Crack", 0, 0, 20, hint="Each number is another crack"),
            noise=slider("Noise", 0.0, 0, 0.05, 0.005, hint="As a share of the piece's radius"),
            stranger=switch("Wrong piece", hint="Take the second piece from another crack"),
        )

    def draw(self) -> Drawing:
        c = self.computed()
        self.match = m = c.m
        self.right = right_on_crack(m, c.one, c.other) & (not self.values.stranger)
        pairs = pairs_panel(m.source, m.target, m.pairs, self.right, match=m, title="Apart")
        together = overlay_panel(m, "Together", width=1.3)
        return compose([pairs, together], height=360, headline=verdict(m, right=self.right))

    def code(self) -> str:
        v = self.values
        return (
            "from shapematch.experiments.parts import broken\n\n"
            "shape = sm.datasets.shape('apple').standard(360)\n"
            f"one = broken(shape, 0.22, 0.91, seed={v.crack})[0]\n"
            f"other = broken(shape, 0.22, 0.91, seed={v.crack + 50 * v.stranger})[1]\n"
            f"one = sm.perturb.noise(sm.perturb.rotate(one, 100), {v.noise:g})\n"
            "m = sm.join(one, other)"
        )


def _aligned(title: str, problem: Problem, pairs: Ints) -> Panel:
    part, whole, right = problem.source, problem.target, problem.right(pairs)
    ours, theirs = part.points[pairs[:, 0]], whole.points[pairs[:, 1]]
    first, last = problem.partners[[0, -1]].round().astype(int)
    pose, span = procrustes(ours, theirs), first + np.arange((last - first) % len(whole) + 1)
    traces = [
        line(whole.points[span % len(whole)], _TRUE_PLACE, 12),
        outline(whole, TARGET),
        links(pose(ours), theirs, MUTED),
        line(pose(part.points), SOURCE, 3),
        dots(theirs[~right], WRONG, 8, symbol="x"),
    ]
    return shape_panel(title, traces, f"{tally(right)}; green: where it belongs")
