"""Live views of the paper's hard cases (sections 8.2, 8.3 and 8.7)."""

from shapematch.experiments.cases import DAMAGE, UNITS
from shapematch.experiments.hard_cases import CASES, METHODS
from shapematch.experiments.truth import right_pairs
from shapematch.figures.match import overlay_panel, pairs_panel, verdict
from shapematch.figures.measured import curves_panel
from shapematch.figures.panels import matrix_panel
from shapematch.figures.style import Drawing, compose
from shapematch.widgets.choices import FILTERS, feature_menu, method_code, method_menu, mpeg7_switch
from shapematch.widgets.controls import choice, ladder, seed_slider, slider
from shapematch.widgets.view import LongView, Steps, View


class HardCases(View):
    """Figs. 18-22 and 28-30, on built-in shapes or on the paper's own."""

    def __init__(self) -> None:
        super().__init__(
            case=choice("Case", {f"{name} ({case.figure})": name for name, case in CASES.items()}, "occluded"),
            severity=slider("Severity", 0.3, 0, 1, 0.05, hint="How much is hidden, or how strong the noise"),
            mpeg7=mpeg7_switch(),
            method=method_menu(),
            features=feature_menu(),
            samples=ladder("Samples", 100, [20, 50, 100, 200, 500, 800]),
            particles=ladder("Particles", 50, [1, 5, 20, 50, 200]),
            seed=seed_slider(),
        )

    def draw(self) -> Drawing:
        v = self.values
        filtering = v.method in FILTERS
        self.enable(severity=bool(CASES[v.case].damage) and not v.mpeg7, particles=filtering, seed=filtering)
        c = self.computed()
        self.match = c.m
        if v.mpeg7:
            self.note = "MPEG-7 shapes by Latecki, Lakaemper and Eckhardt (2000). Their true pairs are unknown."
        m, right = c.m, None if v.mpeg7 else right_pairs(c.m, c.source, c.target)
        shapes = [pairs_panel(m.source, m.target, m.pairs, right, match=m), overlay_panel(m)]
        rows = m.L / m.L.max(axis=1, keepdims=True)  # or a few sharp corners would leave the ridges pale
        matrices = [
            matrix_panel("Local matrix L", rows, None, "dark: the likeliest in each row", gamma=1.5),
            matrix_panel("The pairs on L", rows, m.pairs, "one dot a pair", right=right, gamma=1.5, dot=5),
        ]
        return compose(shapes, matrices, height=[270, 390], headline=verdict(m, right=right))

    def code(self) -> str:
        v = self.values
        return (
            "from shapematch.experiments.hard_cases import hard_case\n\n"
            f"source, target = hard_case({v.case!r}, severity={v.severity}, mpeg7={v.mpeg7})\n"
            f"m = sm.match(source, target, {method_code(v)}, seed={v.seed})\nm.plot()"
        )


class DamageCurves(LongView):
    """The share of true pairs found as the target is damaged more and more."""

    def __init__(self) -> None:
        sizes = {"quick": ((0, 0.25, 0.5, 0.75, 1), 16), "full": (tuple(k / 10 for k in range(11)), 160)}
        super().__init__(
            damage=choice("Damage", list(DAMAGE)),
            size=choice("Size", sizes, hint="16 or 160 trials a point"),
            seed=seed_slider(),
        )

    def work(self) -> Steps:
        return self.steps(len(self.values.size[0]) * len(METHODS))

    def draw(self) -> Drawing:
        v = self.values
        caption = self.caption(f"mean of {v.size[1]} trials, with its 95% interval")
        xaxis = {"range": [-0.02 * DAMAGE[v.damage], 1.02 * DAMAGE[v.damage]]}
        panel = curves_panel(
            "True pairs", self.results, METHODS, caption, x=UNITS[v.damage], y="share found", xaxis=xaxis
        )
        return compose([panel], height=340)

    def code(self) -> str:
        v = self.values
        call = f"steps = damage_curves({v.damage!r}, {v.size[0]}, trials={v.size[1]}, seed={v.seed})\nlist(steps)"
        return f"from shapematch.experiments.hard_cases import damage_curves\n\n{call}"
