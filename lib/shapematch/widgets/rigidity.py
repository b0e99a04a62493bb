"""Views of k-trees and of the messages on their junction trees."""

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.figures.panels import matrix_panel, shape_panel
from shapematch.figures.style import FAINT, INK, MUTED, SOURCE, TARGET, WRONG, Drawing, Panel, Trace, compose
from shapematch.figures.traces import dots, links
from shapematch.solvers.hugin import Hugin, Message
from shapematch.solvers.ktree import Clique, distance_matrix
from shapematch.widgets.controls import choice, seed_slider, slider
from shapematch.widgets.view import View


def scattered(count: int, seed: int = 0) -> Floats:
    """Up to 12 random points that keep clear of each other. More points leave the earlier ones in place.

    >>> scattered(5).shape
    (5, 2)
    """
    rng = np.random.default_rng(seed)
    cells = np.indices((4, 3)).reshape(2, -1).T
    return np.asarray(rng.permutation(cells + rng.uniform(-0.33, 0.33, cells.shape))[:count])


class GrowingTree(View):
    """A 3-tree, one vertex at a time, and the second embedding that appears when an edge is removed."""

    def __init__(self) -> None:
        edges = {"no edge": -1, "orange edge 1": 0, "orange edge 2": 1, "orange edge 3": 2}
        super().__init__(
            count=slider("Points", 7, 3, 12),
            common=choice("Bases", {"drawn at random": False, "one for all": True}),
            remove=choice("Remove", edges, hint="One of the three edges of the newest vertex"),
            seed=seed_slider(3),
        )

    def draw(self) -> Drawing:
        v = self.values
        self.enable(remove=v.count > 3, common=v.count > 4)
        c = self.computed()
        points, tree = c.points, c.tree
        edges, newest = tree.edges, tree.edges[3:][-3:]
        known, ghost, hinge = np.zeros((v.count, v.count)), points[:0], newest[:0, 0]
        self.note = f"The {len(edges)} edges fix all {v.count * (v.count - 1) // 2} distances."
        if v.remove >= 0 and v.count > 3:
            dropped = int(newest[v.remove, 0])
            edges, newest = np.delete(edges, v.remove - 3, axis=0), np.delete(newest, v.remove, axis=0)
            ghost, hinge = c.second[-1:], newest[:, 0]
            self.note = (
                f"Without the edge from {v.count - 1} to {dropped}, vertex {v.count - 1} can fold over "
                f"the line through {hinge[0]} and {hinge[1]}. No remaining edge changes its length."
            )
        known[tuple(edges.T)] = known[tuple(edges.T[::-1])] = 1
        lost = np.argwhere(np.abs(c.distances - distance_matrix(points)) > 1e-6)
        traces = [
            links(points[hinge], ghost.repeat(len(hinge), axis=0), WRONG, 2, dash="dash"),
            *_framework(points, edges, newest),
            _labelled(ghost, [f"{v.count - 1}′"], WRONG, 22),
        ]
        caption = "orange: the newest vertex's edges" + "; red: its other place" * len(ghost)
        crosses = dots(lost, WRONG, 11, symbol="x")
        legend = "dark: an edge; pale: implied" + "; ✕: open" * len(ghost)
        cells = np.maximum(known, 0.25 * (1 - np.eye(v.count)))
        matrix = matrix_panel("Distances", cells, None, legend, gamma=1, axes=("vertex", "vertex"), over=[crosses])
        return compose([shape_panel("The framework", traces, caption, width=1.4), matrix], height=360)

    def code(self) -> str:
        v = self.values
        tree = f"common_base({v.count}, (0, 1, 2))" if v.common else f"random({v.count}, seed={v.seed})"
        last = "distances = tree.distances(tree.lengths(points))"
        if v.remove >= 0 and v.count > 3:
            last = f"second = tree.folded(points, dropped=tree.edges[{v.remove - 3}, 0])\n"
            last += "distances = distance_matrix(second)"
        return (
            "from shapematch.solvers.ktree import KTree, distance_matrix\n"
            "from shapematch.widgets.rigidity import scattered\n\n"
            f"points, tree = scattered({v.count}, {v.seed}), KTree.{tree}\n{last}"
        )


class Messages(View):
    """HUGIN on a random 3-tree over 7 of 12 points, one message at a time."""

    def __init__(self) -> None:
        super().__init__(
            step=slider("Messages", 1, 0, 6),
            jitter=slider("Jitter", 6, 0, 30, hint="Standard deviation, in a field 256 wide"),
            seed=seed_slider(14),
        )

    def draw(self) -> Drawing:
        v, c = self.values, self.computed()
        hugin, messages, marginals, axes = c.hugin, c.messages, c.marginals, ("source point", "target point")
        best = np.column_stack([np.arange(7), marginals.argmax(axis=1)])
        beliefs, right = np.exp(marginals - marginals.max(axis=1, keepdims=True)), c.case.marks(best)
        table, names, caption = np.zeros((12, 12)), ("target point", "target point"), "none yet"
        self.note = "No message yet: each clique knows only its own edges."
        if messages:
            last = messages[-1]
            logs = last.log_potential.max(axis=2)
            first, second, third = last.separator
            table, names = np.exp(logs - logs.max()), (f"image of {first}", f"image of {second}")
            caption = f"at the best image of {third}"
            way = "towards the root" if v.step <= len(hugin.links) else "away from the root"
            self.note = f"Clique {sorted(last.sender)} tells clique {sorted(last.receiver)}, {way}."
        if v.step == 2 * len(hugin.links):
            self.note = "Every clique has now heard from all the others, and the max-marginals are exact."
        panels = [
            _junction_panel(hugin, messages),
            matrix_panel("Last message", table, None, caption, axes=names),
            matrix_panel(
                "Max-marginals", beliefs, best, f"row maxima: {right.sum()} of 7 right", right=right, axes=axes
            ),
        ]
        return compose(panels, height=340)

    def code(self) -> str:
        v = self.values
        return (
            "from itertools import islice\nfrom shapematch.experiments.point_sets import trial\n"
            "from shapematch.solvers.hugin import Hugin\nfrom shapematch.solvers.ktree import KTree\n\n"
            f"case = trial(T=7, S=12, jitter={v.jitter}, seed={v.seed})\n"
            f"hugin = Hugin(case.source, case.target, KTree.random(7, seed={v.seed}), sigma=20)\n"
            f"messages = list(islice(hugin.steps(), {v.step}))\nmarginals = hugin.max_marginals()"
        )


def _labelled(xy: Floats, labels: list[str], colour: str, size: float = 20, ink: str = "white") -> Trace:
    """Discs with a few characters on each."""
    return dots(xy, colour, size, mode="markers+text", text=labels, textfont={"color": ink, "size": 12})


def _framework(points: Floats, edges: Ints, bold: Ints) -> list[Trace]:
    """Numbered points joined by `edges`, with the `bold` ones on top."""
    return [
        links(points[edges[:, 0]], points[edges[:, 1]], MUTED, 1),
        links(points[bold[:, 0]], points[bold[:, 1]], TARGET, 3),
        _labelled(points, [str(row) for row in range(len(points))], SOURCE),
    ]


def _junction_panel(hugin: Hugin, messages: list[Message]) -> Panel:
    """The cliques from the root down, with their separators. The last message is an arrow."""
    depths, spots = [0], {0: 0.0}
    for _, parent in hugin.links:
        depths.append(depths[parent] + 1)
    for depth in range(1, max(depths) + 1):
        level = sorted((spots[parent], child) for child, parent in hugin.links if depths[child] == depth)
        spots |= {child: place - (len(level) - 1) / 2 for place, (_, child) in enumerate(level)}
    places = np.array([(spots[clique], -depth) for clique, depth in enumerate(depths)])
    children, parents = np.reshape(hugin.links, (-1, 2)).T
    route = [hugin.cliques.index(clique) for last in messages[-1:] for clique in (last.sender, last.receiver)]
    path = np.array([[0.8, 0.2], [0.22, 0.78]]) @ places[route] if route else places[:0]
    head = {"symbol": "arrow", "angleref": "previous", "size": [0, 15], "color": TARGET}
    separators = [_digits(hugin.cliques[child][:-1]) for child in children]
    boxes = {"symbol": "square", "size": 26, "color": "white", "line": {"color": FAINT, "width": 1.5}}
    traces = [
        links(places[children], places[parents], FAINT, 2),
        links(path[:1], path[1:], TARGET, 4),
        dots(path, TARGET, marker=head),
        _labelled((places[children] + places[parents]) / 2, separators, FAINT, ink=INK) | {"marker": boxes},
        _labelled(places, [_digits(clique) for clique in hugin.cliques], SOURCE, 40),
    ]
    hidden: Trace = {"visible": False}
    across = np.abs(places[:, 0]).max() + 0.5
    xaxis, yaxis = {"range": [-across, across]}, {"range": [-max(depths) - 0.25, 0.25]}
    return Panel("Junction tree", traces, "discs: cliques; squares: separators", hidden | xaxis, hidden | yaxis)


def _digits(clique: Clique) -> str:
    return "".join(map(str, sorted(clique)))
