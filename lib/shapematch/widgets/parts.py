"""Live views of parts in wholes and of shared stretches."""

from functools import lru_cache
from typing import Any

import ipywidgets as w

from shapematch import datasets
from shapematch._numeric import Floats, Ints
from shapematch.constraints.order import Order
from shapematch.constraints.window import Window
from shapematch.experiments.parts import broken, window_problem
from shapematch.figures.match import overlay_panel, pairs_panel, verdict
from shapematch.figures.panels import matrix_panel, shape_panel
from shapematch.figures.style import MUTED, SOURCE, TARGET, Drawing, Panel, compose
from shapematch.figures.traces import line, links, outline
from shapematch.geometry import perturb
from shapematch.geometry.contour import Contour
from shapematch.geometry.transforms import procrustes
from shapematch.matching.dispatch import match
from shapematch.matching.result import Match
from shapematch.solvers.dynamic_programming import DynamicProgramming
from shapematch.solvers.particle_filter import ParticleFilter
from shapematch.solvers.two_passes import two_passes
from shapematch.widgets.controls import choice, ladder, look, seed_slider, slider, switch
from shapematch.widgets.view import View

METHODS = {"default": None, "particle filter": ParticleFilter(), "dynamic programming": DynamicProgramming()}
FRAMES = 20  # shown of the first pass; the slider's last stop is the second pass


class PartFinder(View):
    """Cut a part from a shape, disguise it, and look for it on the same shape, a class mate or a stranger.

    >>> PartFinder().set(target="itself").match.found
    True
    """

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
        return _part_drawing(m)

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
        pairs, window, stage = frames[v.iteration - 1]
        shapes = [_aligned("Contiguity alone", part, whole, ordered), _aligned("Learned window", part, whole, pairs)]
        wide: dict[str, Any] = {"axes": ("part vertex i", "outline vertex j"), "square": False}
        matrices = [
            matrix_panel("L", L, ordered, "dots: the pairs by contiguity alone", **wide),
            matrix_panel("The window", window, pairs, "dots: the pairs of the best particle", gamma=1, **wide),
        ]
        return compose(shapes, matrices, height=[250, 270], headline=stage)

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

    def frame(pairs: Ints, used: Window, t: int) -> tuple[Ints, Floats, str]:
        stage = f"First pass, iteration {t}" if t else "Second pass, 8 particles"
        diagonal = used.learned(pairs, L).diagonal
        assert diagonal is not None
        facts = f"<b>{stage}</b>  ·  σ = {used.sigma(t, *L.shape):.0f}  ·  slope {diagonal.slope:.2f}"
        return pairs, used.blur(diagonal, L.shape, t), facts

    shown = [states[min(t, len(states) - 1)] for t in range(FRAMES)]
    frames = [frame(state.particles[int(state.weights.argmax())], window, state.iteration) for state in shown]
    grouping, learned = two_passes(paper, L, window, seed)
    frames.append(frame(grouping.pairs, learned, 0))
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
        self.match = m = match(one, other, partial=True, reflection=False)
        pairs = pairs_panel(m.source, m.target, m.pairs, match=m, title="Apart")
        return compose([pairs, overlay_panel(m, "Together", width=1.3)], height=360, headline=verdict(m))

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


def _part_drawing(match: Match) -> Drawing:
    """The pairs, and the part laid on the outline in its best place and, dotted, in the next best."""
    part = match.source.points
    runner_up = match.alternatives[0].transform(part) if match.alternatives else part[:0]
    traces = [
        outline(Contour(match.target.points), TARGET),
        line(runner_up, MUTED, 2, "dot"),
        line(match.transform(part), SOURCE, 3),
    ]
    caption = f"confidence {match.confidence.mean():.2f}" + "; dotted: the runner-up" * bool(match.alternatives)
    pairs = pairs_panel(match.source, match.target, match.pairs, match=match)
    return compose([pairs, shape_panel("In place", traces, caption, width=1.3)], height=360, headline=verdict(match))


def _aligned(title: str, part: Contour, whole: Contour, pairs: Ints) -> Panel:
    ours, theirs = part.points[pairs[:, 0]], whole.points[pairs[:, 1]]
    pose = procrustes(ours, theirs)
    traces = [outline(whole, TARGET), links(pose(ours), theirs, MUTED), line(pose(part.points), SOURCE, 3)]
    return shape_panel(title, traces, f"the part after a Procrustes fit to {len(pairs)} pair{'s' * (len(pairs) > 1)}")
