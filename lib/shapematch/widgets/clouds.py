"""Views of unordered clouds: the constraint of Fig. 31, the characters of Fig. 33, and both papers side by side."""

from typing import Any

import numpy as np

from shapematch.experiments.clouds import SHARING, CloudTrial
from shapematch.figures.match import pairs_panel, tally
from shapematch.figures.panels import matrix_panel, shape_panel
from shapematch.figures.style import FAINT, INK, RIGHT, SOURCE, TARGET, WRONG, Drawing, Panel, Trace, compose
from shapematch.figures.traces import dots, links, thinned
from shapematch.matching.result import Match
from shapematch.widgets.controls import choice, ladder, seed_slider, slider
from shapematch.widgets.view import View

POINTS = 120


class NeighbourhoodUpdate(View):
    """Fig. 31: which partners are left for one point, after a few pairs have been established."""

    def __init__(self) -> None:
        super().__init__(
            pairs=slider("Pairs", 1, 0, 12, hint="How many right pairs are established"),
            point=slider("Point", 40, 0, POINTS - 1, hint="The source point to ask about; or click on one"),
            radius=slider("Radius", 0.5, 0.1, 1.0, 0.05, hint="How far a pair's say reaches, in diameters"),
            tolerance=slider("Tolerance", 0.06, 0.02, 0.2, 0.02, hint="How much two distances may differ"),
        )

    def draw(self) -> Drawing:
        v, c = self.values, self.computed()
        source, target, GC = c.case.source.points, c.case.target.points, c.GC
        row = GC[v.point]
        self.note = f"Point {v.point} may still pair with {np.count_nonzero(row)} of the {POINTS} target points."
        ours = [
            links(source[: v.pairs], np.tile(source[v.point], (v.pairs, 1))),
            dots(source, SOURCE, 6, hover=[f"point {i}" for i in range(POINTS)], name="source"),
            dots(source[: v.pairs], TARGET, 11, symbol="diamond"),
            dots(source[[v.point]], INK, 16, symbol="circle-open"),
        ]
        theirs = [
            dots(target, FAINT, 4),
            dots(target[row > 0], row[row > 0], 9, hover=[f"GC = {value:.2f}" for value in row[row > 0]]),
            dots(target[: v.pairs], TARGET, 11, symbol="diamond"),
            dots(target[[v.point]], INK, 16, symbol="circle-open"),
        ]
        # Sorted by distance from the first pair, the matrix shows the band of Fig. 31.
        down, across = (np.argsort(np.linalg.norm(points - points[0], axis=1)) for points in (source, target))
        axes = "source, outwards", "target, outwards"
        panels = [
            shape_panel("Source", ours, "◆ paired   ○ asked about", y_down=True),
            shape_panel("Its row of GC", theirs, "dark: allowed   ○ its true partner", y_down=True),
            matrix_panel("All of GC", GC[np.ix_(down, across)], None, "sorted from the first pair", gamma=1, axes=axes),
        ]
        return compose(panels, height=320)

    def clicked(self, trace: Trace, index: Any) -> None:
        if trace.get("name") == "source":
            self.controls["point"].value = int(index)

    def code(self) -> str:
        v = self.values
        return (
            "import numpy as np\nfrom shapematch.experiments.clouds import bent_copy\n\n"
            f'case = bent_copy(sm.datasets.character("good", {POINTS}), 0.05)\n\n'
            f"rule = sm.constraints.Neighbourhood(case.source, case.target, radius={v.radius:g}, "
            f"tolerance={v.tolerance:g})\n"
            f"GC = rule([(k, k) for k in range({v.pairs})], np.ones(({POINTS}, {POINTS})))\nGC[{v.point}]"
        )


class HungarianBesideFilter(View):
    """Fig. 33: one local matrix, solved with and without neighbourhood consistency."""

    def __init__(self) -> None:
        clouds = {f"{first} and {second}": (first, second) for first, second in SHARING}
        super().__init__(
            clouds=choice("Clouds", clouds | {"a bent shell, in 3D": ()}),
            particles=ladder("Particles", 10, (1, 2, 5, 10, 20, 50)),
            radius=slider("Radius", 0.2, 0.05, 1.0, 0.05, hint="Of the shape context, in diameters"),
            outliers=slider("Outliers", 0.0, 0.0, 1.0, 0.1, hint="Random points added for each point of the target"),
            noise=slider("Noise", 0.0, 0.0, 0.1, 0.01, hint="Jitter, as a share of the target's radius"),
            seed=seed_slider(),
        )

    def draw(self) -> Drawing:
        v, c = self.values, self.computed()
        case, groupings = c.case, {"Hungarian: one to one": c.assigned, "Filter: consistent neighbourhoods": c.filtered}
        rows = []
        for title, grouping in groupings.items():
            pairs = grouping.pairs[case.shared[grouping.pairs[:, 0]]]
            right = case.right(pairs)
            drawn = thinned(len(pairs), len(pairs) if v.clouds else 25)  # more lines would hide a solid
            shown = case.source, case.target, pairs[drawn], right[drawn]
            rows.append([pairs_panel(*shown, title=title, caption=tally(right))])
        self.note = "Only the shared component's pairs are drawn." if v.clouds else "25 pairs are drawn. Drag to turn."
        return compose(*rows, height=270 if v.clouds else 380)

    def code(self) -> str:
        v = self.values
        names = ", ".join(map(repr, v.clouds))
        clean = f"shared_component({names}, seed={v.seed})" if names else f"bent_copy(shell(200), seed={v.seed})"
        return (
            "from shapematch.experiments.clouds import bent_copy, shared_component, shell\n\n"
            f"case = {clean}.damaged({v.noise:g}, {v.outliers:g}, seed={v.seed})\n"
            f"L = sm.local_matrix(case.source, case.target, sm.features.CloudContext(radius={v.radius:g}))\n"
            "rule = sm.constraints.Neighbourhood(case.source, case.target)\n"
            "assigned = sm.Hungarian().solve(L)\n\n"
            f"filtered = sm.ParticleFilter({v.particles}).solve(L, rule, seed={v.seed})"
        )


class RigidToBent(View):
    """The junction tree, relaxation labelling and the filter on one pattern, which is bent more and more."""

    def __init__(self) -> None:
        super().__init__(
            bend=slider("Bend", 0.0, 0.0, 0.2, 0.025, hint="How far points move, as a share of the pattern's radius"),
            others=slider("Clutter", 60, 0, 80, 10, hint="Points in the field that are not part of the pattern"),
            seed=seed_slider(),
        )

    def draw(self) -> Drawing:
        c = self.computed()
        rivals = {"Junction tree": c.tree, "Relaxation": c.relaxed, "Particle filter": c.filtered}
        self.note = "Orange: the pattern's true place. Rings: right choices. Crosses: wrong ones."
        return compose([_choices(name, c.case, found) for name, found in rivals.items()], height=300)

    def code(self) -> str:
        v = self.values
        return (
            "from shapematch.experiments.clouds import pattern_in_clutter\n\n"
            f"case = pattern_in_clutter({v.bend:g}, others={v.others}, seed={v.seed})\n"
            "tree = sm.match(case.source, case.target, sm.JunctionTree())\n"
            "relaxed = sm.match(case.source, case.target, sm.Relaxation())\n"
            'filtered = sm.match(case.source, case.target, sm.ParticleFilter(particles=20), "deformable")'
        )


def _choices(name: str, case: CloudTrial, found: Match) -> Panel:
    """The field, with the points that one method chose."""
    right = case.right(found.pairs, within=1e-9)
    chosen, wanted = case.target.points[found.pairs[:, 1]], case.truth[found.pairs[:, 0]]
    traces = [
        links(chosen[~right], wanted[~right]),
        dots(case.target.points, FAINT, 4),
        dots(case.truth, TARGET, 8),
        dots(chosen[right], RIGHT, 14, symbol="circle-open"),
        dots(chosen[~right], WRONG, 8, symbol="x"),
    ]
    return shape_panel(name, traces, f"{right.sum()} of {len(case.source)} right")
