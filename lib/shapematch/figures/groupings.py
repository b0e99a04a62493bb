"""Groupings under a constraint, and the filter's population as it grows (Figs. 7-12)."""

from collections.abc import Sequence

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.experiments.problem import Problem
from shapematch.figures.match import pairs_panel, side_by_side
from shapematch.figures.panels import chart_panel, matrix_panel
from shapematch.figures.style import FAINT, INK, MUTED, SOURCE, TARGET, WRONG, Drawing, Panel, Trace, compose
from shapematch.figures.traces import bars, curve, dots, line, links
from shapematch.solvers.particle_filter import State


def grouping_drawing(problem: Problem, pairs: Ints, GC: Floats, optimum: float) -> Drawing:
    """One grouping on the shapes and on L, and the pairs that it may still add."""
    score = problem.L[*pairs.T].sum()
    state = f"{np.count_nonzero(GC)} pairs may be added" if GC.any() else "<b>complete</b>"
    facts = [f"<b>{len(pairs)} pairs</b>", f"score {score:.3f}, {score / optimum:.0%} of the best", state]
    panels = [
        pairs_panel(problem.source, problem.target, pairs, title="The grouping g", caption="", width=1.3),
        matrix_panel("L", problem.L, pairs, "click a cell: add or remove"),
        matrix_panel("GC(g)", GC, pairs, "dark: may be added"),
    ]
    return compose(panels, height=290, headline="  ·  ".join(facts))


def filter_drawing(
    problem: Problem, states: Sequence[State], t: int, particle: int, GC: Floats, optimum: float
) -> Drawing:
    """One particle of `states[t]` above, and the whole population below."""
    state = states[t]
    pairs = state.particles[particle]
    inherited = states[t - 1].particles[state.parents[particle]] if t else pairs[:0]
    added, lost = _missing(pairs, inherited), _missing(inherited, pairs)
    left, right = side_by_side(problem.source, problem.target)
    changes = (
        links(left.points[lost[:, 0]], right.points[lost[:, 1]], WRONG, 1.5, dash="dot"),
        links(left.points[added[:, 0]], right.points[added[:, 1]], INK, 2),
    )
    caption = "black: just added" + f'; <span style="color:{WRONG}">dotted: receded</span>' * bool(len(lost))
    title = f"Particle {particle}"
    gone = [dots(lost[:, ::-1], WRONG, 7, symbol="circle-open")]
    above = [
        pairs_panel(problem.source, problem.target, pairs, title=title, caption=caption, over=changes),
        matrix_panel("L", problem.L, pairs, "fixed for the run", axes=None, over=gone),
        matrix_panel("GC(g)", GC, pairs, "what order allows", axes=None),
        matrix_panel("W = L ⊙ GC(g)", problem.L * GC, None, "for the next draw", axes=None),
    ]
    places = _places(states[: t + 1])
    below = [_family_tree(states, places, particle), _weights(state, places[-1], particle)]
    below.append(_effective_size(states, t))
    facts = [f"<b>Iteration {state.iteration}</b> of {len(states)}", f"{len(pairs)} pairs"]
    facts += [f"score {problem.L[*pairs.T].sum() / optimum:.0%} of the best"]
    facts += ["complete"] * (not GC.any()) + [f'<b style="color:{WRONG}">just receded</b>'] * state.receded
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
    caption = "orange: this one's ancestors; grey: died out"
    return chart_panel(
        "Family tree", traces, caption, x="iteration", y="particles", xaxis=axes[0], yaxis=axes[1], width=2
    )


def _weights(state: State, places: Ints, particle: int) -> Panel:
    colours = [TARGET if p == particle else SOURCE for p in range(len(places))]
    hover = [f"particle {p}: {weight:.2f}" for p, weight in enumerate(state.weights)]
    trace = bars(state.weights, places, colours, orientation="h", name="particles")
    traces = [trace | {"hoverinfo": "text", "hovertext": hover}]
    xaxis, yaxis = {"rangemode": "tozero", "nticks": 4}, _particle_axis(len(places))
    return chart_panel("Weights", traces, "click to choose one", x="weight", y="", xaxis=xaxis, yaxis=yaxis)


def _effective_size(states: Sequence[State], t: int) -> Panel:
    count = len(states[t].weights)
    sizes = [state.effective_size for state in states[: t + 1]]
    traces = [curve(np.arange(1, t + 2), sizes, MUTED, width=1.5), dots([t + 1, sizes[-1]], INK, 7)]
    xaxis, yaxis = {"range": [0, len(states) + 1]}, {"range": [0, 1.05 * count]}
    caption = f"{sizes[-1]:.1f} of {count} particles"
    return chart_panel("Effective size", traces, caption, x="iteration", y="", xaxis=xaxis, yaxis=yaxis, width=1.1)


def _particle_axis(count: int) -> dict[str, object]:
    return {"range": [count - 0.5, -0.5], "showgrid": False, "showticklabels": False, "ticks": ""}


def _recedes(states: Sequence[State], low: float, high: float) -> Trace:
    times = np.array([state.iteration - 0.5 for state in states if state.receded])
    ends = [np.column_stack([times, np.full(len(times), y)]) for y in (low, high)]
    return links(ends[0], ends[1], WRONG, 0.7, dash="dot")


def _missing(pairs: Ints, among: Ints) -> Ints:
    """The pairs that the other list lacks."""
    return np.asarray(pairs[~(pairs[:, None] == among).all(axis=2).any(axis=1)])
