"""Frameworks and junction trees (Figs. 1-3 of the tree paper)."""

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.figures.style import FAINT, INK, MUTED, SOURCE, TARGET, Panel, Trace
from shapematch.figures.traces import dots, links
from shapematch.solvers.hugin import Hugin, Message
from shapematch.solvers.ktree import Clique


def labelled(xy: Floats, labels: list[str], colour: str, size: float = 20, ink: str = "white") -> Trace:
    """Discs with a few characters on each."""
    return dots(xy, colour, size, mode="markers+text", text=labels, textfont={"color": ink, "size": 12})


def framework(points: Floats, edges: Ints, bold: Ints) -> list[Trace]:
    """Numbered points joined by `edges`, with the `bold` ones on top."""
    return [
        links(points[edges[:, 0]], points[edges[:, 1]], MUTED, 1),
        links(points[bold[:, 0]], points[bold[:, 1]], TARGET, 3),
        labelled(points, [str(row) for row in range(len(points))], SOURCE),
    ]


def junction_panel(hugin: Hugin, messages: list[Message]) -> Panel:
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
        labelled((places[children] + places[parents]) / 2, separators, FAINT, ink=INK) | {"marker": boxes},
        labelled(places, [_digits(clique) for clique in hugin.cliques], SOURCE, 40),
    ]
    hidden: Trace = {"visible": False}
    across = np.abs(places[:, 0]).max() + 0.5
    xaxis, yaxis = {"range": [-across, across]}, {"range": [-max(depths) - 0.25, 0.25]}
    return Panel("Junction tree", traces, "discs: cliques; squares: separators", hidden | xaxis, hidden | yaxis)


def _digits(clique: Clique) -> str:
    return "".join(map(str, sorted(clique)))
