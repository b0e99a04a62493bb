"""Live views of parts in wholes and of shared stretches."""

from functools import lru_cache
from typing import Any

import ipywidgets as w

from shapematch import datasets
from shapematch._numeric import Floats, Ints
from shapematch.constraints.order import Order
from shapematch.constraints.window import Window
from shapematch.experiments.parts import broken, window_problem
from shapematch.figures.parts import fragments_drawing, part_drawing, window_drawing
from shapematch.figures.style import Drawing
from shapematch.geometry import perturb
from shapematch.matching.dispatch import match
from shapematch.solvers.dynamic_programming import DynamicProgramming
from shapematch.solvers.particle_filter import ParticleFilter
from shapematch.solvers.two_passes import two_passes
from shapematch.widgets.controls import choice, ladder, seed_slider, slider, switch
from shapematch.widgets.view import View

METHODS = {"default": None, "particle filter": ParticleFilter(), "dynamic programming": DynamicProgramming()}
FRAMES = 20  # shown of the first pass; the slider's last stop is the second pass


class PartFinder(View):
    """Cut a part from a shape, disguise it, and look for it on the same shape, a class mate or a stranger.

    >>> PartFinder().set(target="itself").match.found
    True
    """

    def __init__(self) -> None:
        like = slider("Part", 0.0, 0, 1, 0.01, hint="From where to where along the outline")
        look = {name: getattr(like, name) for name in ("description", "tooltip", "style", "layout")}
        super().__init__(
            kind=choice("Shape", datasets.CLASSES, "hand"),
            part=w.FloatRangeSlider(value=(0.15, 0.5), min=0, max=1, step=0.01, readout=False, **look),
            target=choice("Look on", ["a class mate", "itself", "a stranger"]),
            scale=ladder("Scale", 1.5, [0.5, 0.75, 1, 1.5, 2], hint="Of the part"),
            noise=slider("Noise", 0.0, 0, 0.06, 0.01, hint="As a share of the part's radius"),
            method=choice("Method", METHODS.keys()),
        )

    def draw(self) -> Drawing:
        v = self.values
        start, stop = self._cut()
        part = perturb.scale(datasets.shape(v.kind, 1).part(start, stop), v.scale)
        part = perturb.noise(perturb.rotate(part, 120), v.noise)
        self.match = m = match(part, datasets.shape(*self._target()), METHODS[v.method])
        assert m.target_stretch is not None
        self.note = (
            f"Cut from {start:.2f} to {stop:.2f} and scaled by {v.scale:g}. Placed from {m.target_stretch[0]:.2f} to "
            f"{m.target_stretch[1]:.2f}, by scaling it by {getattr(m.transform, 'scale', 1):.2f}."
        )
        return part_drawing(m)

    def code(self) -> str:
        v = self.values
        method = "" if METHODS[v.method] is None else f", sm.{type(METHODS[v.method]).__name__}()"
        return (
            f"part = sm.perturb.scale(sm.datasets.shape({v.kind!r}, 1).part{self._cut()}, {v.scale})\n"
            f"part = sm.perturb.noise(sm.perturb.rotate(part, 120), {v.noise:g})\n"
            f"m = sm.match(part, sm.datasets.shape{self._target()}{method})"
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
    """Step through the paper's filter as it learns its window, beside the answer of contiguity alone.

    >>> "Second pass" in WindowForming().set(iteration=FRAMES + 1).figure.layout.annotations[-1].text
    True
    """

    def __init__(self) -> None:
        super().__init__(
            iteration=slider("Iteration", 14, 1, FRAMES + 1, hint="The last stop is the second pass"),
            kind=choice("Shape", datasets.CLASSES, "hand"),
            start=slider("Part from", 0.1, 0, 0.95, 0.05, hint="The part covers 30% of the outline from here"),
            points=ladder("Outline", 50, [30, 50, 75, 100], hint="Its number of vertices; the part has 15"),
            seed=seed_slider(),
        )

    def draw(self) -> Drawing:
        v = self.values
        part, whole, L, ordered, frames = _window_run(v.kind, v.start, v.points, v.seed)
        return window_drawing(part, whole, L, ordered, *frames[v.iteration - 1])

    def code(self) -> str:
        v = self.values
        return (
            "from shapematch.experiments.parts import window_problem\n"
            "from shapematch.solvers.two_passes import two_passes\n\n"
            f"part, whole, L = window_problem({v.kind!r}, {v.start:g}, {v.points})\n"
            "window, paper = sm.constraints.Window(slopes=(0.5, 2)), sm.ParticleFilter(plain=True)\n"
            f"states = list(paper.steps(L, window, seed={v.seed}))\n"
            f"grouping, learned = two_passes(paper, L, window, seed={v.seed})"
        )


@lru_cache(maxsize=1)
def _window_run(kind: str, start: float, points: int, seed: int) -> tuple[Any, ...]:
    part, whole, L = window_problem(kind, start, points)
    window, paper = Window(slopes=(0.5, 2)), ParticleFilter(plain=True)
    states = list(paper.steps(L, window, seed))

    def frame(pairs: Ints, used: Window, t: int, stage: str) -> tuple[Ints, Floats, str]:
        diagonal = used.learned(pairs, L).diagonal
        assert diagonal is not None
        facts = f"<b>{stage}</b>  ·  σ = {used.sigma(t, *L.shape):.0f}  ·  slope {diagonal.slope:.2f}"
        return pairs, used.blur(diagonal, L.shape, t), facts

    shown = [states[min(t, len(states) - 1)] for t in range(FRAMES)]
    frames = [
        frame(
            state.particles[int(state.weights.argmax())],
            window,
            state.iteration,
            f"First pass, iteration {state.iteration}",
        )
        for state in shown
    ]
    grouping, learned = two_passes(paper, L, window, seed)
    frames.append(frame(grouping.pairs, learned, 0, "Second pass, 8 particles"))
    return part, whole, L, DynamicProgramming().solve(L, Order()).pairs, frames


class Fragments(View):
    """Crack an apple in two, turn and roughen one piece, and fit the pieces together again.

    >>> Fragments().match.found
    True
    """

    def __init__(self) -> None:
        super().__init__(
            crack=slider("Crack", 0, 0, 20, hint="Each number is another crack"),
            noise=slider("Noise", 0.0, 0, 0.05, 0.005, hint="As a share of the piece's radius"),
            stranger=switch("Wrong piece", hint="Take the second piece from another crack"),
        )

    def draw(self) -> Drawing:
        v = self.values
        shape = datasets.shape("apple").standard(360)
        one, other = broken(shape, 0.22, 0.91, v.crack)[0], broken(shape, 0.22, 0.91, v.crack + 50 * v.stranger)[1]
        one = perturb.noise(perturb.rotate(one, 100), v.noise)
        self.match = match(one, other, partial=True, reflection=False)
        return fragments_drawing(self.match)

    def code(self) -> str:
        v = self.values
        return (
            "from shapematch.experiments.parts import broken\n\n"
            "shape = sm.datasets.shape('apple').standard(360)\n"
            f"one = broken(shape, 0.22, 0.91, seed={v.crack})[0]\n"
            f"other = broken(shape, 0.22, 0.91, seed={v.crack + 50 * v.stranger})[1]\n"
            f"one = sm.perturb.noise(sm.perturb.rotate(one, 100), {v.noise:g})\n"
            "m = sm.match(one, other, partial=True, reflection=False)"
        )
