"""The picture of a comparison of methods: their accuracy and their time."""

from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from textwrap import wrap

import plotly.graph_objects as go

from shapematch.figures.measured import COLOURS, Measured, curves_panel, measured_bars
from shapematch.figures.panels import chart_panel
from shapematch.figures.style import Panel, compose, escape
from shapematch.figures.traces import bars


def comparison_figure(
    points: Mapping[str, Sequence[Measured]], units: Mapping[str, str], seconds: Mapping[str, float], count: int
) -> go.Figure:
    """Curves for each damage that has a unit, and otherwise bars. Each point is the mean of `count` cases."""
    names, colours = [escape(name) for name in seconds], list(islice(cycle(COLOURS), len(seconds)))
    room = max(40 // len(names), 3)  # letters under each bar, where turned labels would be cut off
    ticks = ["<br>".join(map(escape, wrap(name, room, max_lines=3, placeholder="…"))) for name in seconds]
    by_name = {"type": "category", "tickvals": names, "ticktext": ticks, "tickangle": 0}
    charts: list[Panel] = []
    for damage, measured in points.items():
        if damage in units:
            chart = curves_panel(
                damage.capitalize(), measured, seconds, "", not charts, x=units[damage], y="share found"
            )
        else:
            traces = [measured_bars(names, measured, colours)]
            chart = chart_panel("Accuracy", traces, x="", y="found, %", xaxis=by_name, yaxis={"range": [0, 103]})
        charts.append(chart)
    times = [1000 * time for time in seconds.values()]
    labels = [f"{time:,.0f}" if time >= 10 else f"{time:.2g}" for time in times]
    trace = bars(names, times, colours, text=labels, textposition="outside", cliponaxis=False)
    yaxis = {"range": [0, 1.15 * max(times)]}
    charts.append(chart_panel("Time", [trace], "the median for one case", x="", y="ms", xaxis=by_name, yaxis=yaxis))
    basis = f"mean of {count:,} cases, with its 95% interval" if count > 1 else "one case, so no interval"
    rows = [charts[k : k + 2] for k in range(0, len(charts), 2)]
    return go.Figure(compose(*rows, height=270, headline=f"<b>True pairs found</b>: {basis}"))
