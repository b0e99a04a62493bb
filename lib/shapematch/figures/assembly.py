"""The picture of an assembly: its groups side by side."""

from collections.abc import Collection, Hashable, Mapping, Sequence

import numpy as np

from shapematch._numeric import Floats
from shapematch.figures.panels import shape_panel
from shapematch.figures.style import INK, MUTED, SERIES, WRONG, Drawing, Trace, compose, escape, tint
from shapematch.figures.traces import dots, line, thinned
from shapematch.geometry.contour import Contour
from shapematch.geometry.frames import flip
from shapematch.geometry.transforms import Affine, Similarity

Groups = Sequence[Sequence[Hashable]]
MOST_LABELS = 60
COLOURS = SERIES[:5]  # the next is too like the red of a wrong piece


def assembly_drawing(
    pieces: Mapping[Hashable, Contour], groups: Groups, transforms: Mapping[Hashable, Affine]
) -> Drawing:
    traces = group_traces(pieces, groups, shelved(pieces, groups, transforms))
    return compose([shape_panel("Put together", traces, "one colour a group; grey pieces are alone")], height=520)


def shelved(
    pieces: Mapping[Hashable, Contour], groups: Groups, transforms: Mapping[Hashable, Affine]
) -> dict[Hashable, Affine]:
    """Transforms that lay the groups out in rows, each as it is seen."""
    seen = {name: flip(2, bool(pieces[group[0]].y_down)) @ transforms[name] for group in groups for name in group}
    clouds = [np.vstack([seen[name](pieces[name].points) for name in group]) for group in groups]
    sizes = np.array([np.ptp(xy, axis=0) for xy in clouds])
    sizes += 0.1 * sizes.min(axis=0).max()
    width, x, top, bottom = 1.4 * np.sqrt(sizes.prod(axis=1).sum()), 0.0, 0.0, 0.0
    for group, xy, (across, down) in zip(groups, clouds, sizes, strict=True):
        if x + across / 2 > width:
            x, top = 0.0, bottom
        shift = Similarity(np.eye(2), np.array([x - xy[:, 0].min(), top - xy[:, 1].max()]))
        seen |= {name: shift @ seen[name] for name in group}
        x, bottom = x + across, min(bottom, top - down)
    return seen


def group_traces(
    pieces: Mapping[Hashable, Contour],
    groups: Groups,
    transforms: Mapping[Hashable, Affine],
    wrong: Collection[Hashable] = (),
) -> list[Trace]:
    """Each group in its own colour. Pieces that are known to be `wrong` are filled with red and crossed."""
    traces, middles = [], {}
    for number, group in enumerate(groups):
        colour = COLOURS[number % len(COLOURS)] if len(group) > 1 else MUTED
        for name in group:
            xy = transforms[name](pieces[name].path[thinned(len(pieces[name].path), 400)])
            fill, mark = (tint(WRONG, 0.6), " ✗") if name in wrong else (tint(colour, 0.18), "")
            traces.append(line(xy, colour, 1.2, fill="toself", fillcolor=fill))
            middles[escape(name) + mark] = _heart(xy)
    labels: Trace = (
        {"mode": "text", "text": [*middles], "textfont": {"size": 11}} if len(middles) <= MOST_LABELS else {}
    )
    return [*traces, dots([*middles.values()], INK, 2, hover=[*middles], **labels)]


def _heart(xy: Floats) -> Floats:
    """A point well inside an outline, since the centroid of a bent piece may lie outside it."""
    from scipy.spatial.distance import cdist
    from skimage.measure import points_in_poly

    rim = xy[thinned(len(xy), 24)]
    points = (rim[:, None] + rim).reshape(-1, 2) / 2
    return np.asarray(points[(cdist(points, xy).min(axis=1) * points_in_poly(points, xy)).argmax()])
