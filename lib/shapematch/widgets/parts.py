"""Live views of parts in wholes and of shared stretches."""

from typing import Any

import ipywidgets as w

from shapematch import datasets
from shapematch._numeric import Ints
from shapematch.figures.match import overlay_panel, pairs_panel, verdict
from shapematch.figures.panels import matrix_panel, shape_panel
from shapematch.figures.style import MUTED, SOURCE, TARGET, Drawing, Panel, compose, counted
from shapematch.figures.traces import line, links, outline
from shapematch.geometry.contour import Contour
from shapematch.geometry.transforms import procrustes
from shapematch.matching.result import Match
from shapematch.widgets.controls import choice, ladder, look, seed_slider, slider, switch
from shapematch.widgets.view import View

METHODS = {
    "default": "",
    "particle filter": ", sm.ParticleFilter()",
    "dynamic programming": ", sm.DynamicProgramming()",
}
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
        self.match = m = self.computed().m
        self.note = (
            f"Cut from {start:.2f} to {stop:.2f} and scaled by {v.scale:g}. Placed from {m.target_stretch[0]:.2f} to "
            f"{m.target_stretch[1]:.2f}, by scaling it by {getattr(m.transform, 'scale', 1):.2f}."
        )
        return _part_drawing(m)

    def code(self) -> str:
        v = self.values
        return (
            f"part = sm.perturb.scale(sm.datasets.shape({v.kind!r}, 1).part{self._cut()}, {v.scale})\n"
            f"part = sm.perturb.noise(sm.perturb.rotate(part, 120), {v.noise:g})\n"
            f"m = sm.match(part, sm.datasets.shape{self._target()}{METHODS[v.method]})"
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
        c, first = self.computed(), self.values.iteration <= FRAMES
        part, whole, L, ordered, pairs, window = c.part, c.whole, c.L, c.ordered.pairs, c.pairs, c.weights
        stage = f"First pass, iteration {c.t}" if first else "Second pass, 8 particles"
        facts = f"<b>{stage}</b>  ·  σ = {c.used.sigma(c.t, *L.shape):.0f}  ·  slope {c.diagonal.slope:.2f}"
        shapes = [_aligned("Contiguity alone", part, whole, ordered), _aligned("Learned window", part, whole, pairs)]
        wide: dict[str, Any] = {"axes": ("part vertex i", "outline vertex j"), "square": False}
        matrices = [
            matrix_panel("L", L, ordered, "dots: the pairs by contiguity alone", **wide),
            matrix_panel("The window", window, pairs, "dots: the pairs of the best particle", gamma=1, **wide),
        ]
        return compose(shapes, matrices, height=[250, 270], headline=facts)

    def code(self) -> str:
        v = self.values
        stage = "pairs, used, t = grouping.pairs, learned, 0"
        if v.iteration <= FRAMES:
            stage = f"state = states[:{v.iteration}][-1]\n"
            stage += "pairs, used, t = state.particles[state.weights.argmax()], window, state.iteration"
        return (
            "from shapematch.experiments.parts import window_problem\n"
            "from shapematch.solvers.two_passes import two_passes\n\n"
            f"part, whole, L = window_problem({v.kind!r}, {v.start:g}, {v.points})\n"
            "ordered = sm.DynamicProgramming().solve(L, sm.constraints.Order())\n"
            "window, paper = sm.constraints.Window(slopes=(0.5, 2)), sm.ParticleFilter(plain=True)\n"
            f"states = list(paper.steps(L, window, seed={v.seed}))\n"
            f"grouping, learned = two_passes(paper, L, window, seed={v.seed})\n\n{stage}\n"
            "diagonal = used.learned(pairs, L).diagonal\nweights = used.blur(diagonal, L.shape, t)"
        )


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
        self.match = m = self.computed().m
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
            "m = sm.join(one, other)"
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
    return shape_panel(title, traces, f"the part after a Procrustes fit to {counted(len(pairs), 'pair')}")
