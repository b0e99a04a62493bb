"""Pictures of partial matches: a part with its rivals, and the window as it forms (Figs. 13, 14, 16 and 23)."""

from dataclasses import replace

from shapematch._numeric import Floats, Ints
from shapematch.figures.match import overlay_panel, pairs_panel, verdict
from shapematch.figures.panels import matrix_panel, shape_panel
from shapematch.figures.style import MUTED, SOURCE, TARGET, Drawing, Panel, compose
from shapematch.figures.traces import line, links, outline
from shapematch.geometry.contour import Contour
from shapematch.geometry.transforms import procrustes
from shapematch.matching.result import Match

_AXES = ("part vertex i", "outline vertex j")


def part_drawing(match: Match) -> Drawing:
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


def fragments_drawing(match: Match) -> Drawing:
    """Two pieces apart, with the stretch that they share, and fitted together."""
    pairs = pairs_panel(match.source, match.target, match.pairs, match=match, title="Apart")
    return compose([pairs, overlay_panel(match, "Together", width=1.3)], height=360, headline=verdict(match))


def window_drawing(
    part: Contour, whole: Contour, L: Floats, ordered: Ints, windowed: Ints, window: Floats, stage: str
) -> Drawing:
    """Contiguity alone on the left and the learned window on the right, on the shapes and in the matrix."""
    shapes = [_aligned("Contiguity alone", part, whole, ordered), _aligned("Learned window", part, whole, windowed)]
    matrices = [
        matrix_panel("L", L, ordered, "dots: the pairs by contiguity alone", axes=_AXES),
        matrix_panel("The window", window, windowed, "dots: the pairs of the best particle", gamma=1, axes=_AXES),
    ]
    wide = [replace(p, yaxis={key: v for key, v in p.yaxis.items() if not key.startswith("scale")}) for p in matrices]
    return compose(shapes, wide, height=[250, 270], headline=stage)


def _aligned(title: str, part: Contour, whole: Contour, pairs: Ints) -> Panel:
    ours, theirs = part.points[pairs[:, 0]], whole.points[pairs[:, 1]]
    pose = procrustes(ours, theirs)
    traces = [outline(whole, TARGET), links(pose(ours), theirs, MUTED), line(pose(part.points), SOURCE, 3)]
    return shape_panel(title, traces, f"the part after a Procrustes fit to {len(pairs)} pair{'s' * (len(pairs) > 1)}")
