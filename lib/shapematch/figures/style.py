"""The one visual language: colours, type, and panels laid out as a figure.

Figures are built as plain dicts in plotly's schema, because plotly's own objects spend longer validating a
figure than the library spends matching two shapes. `go.Figure(drawing)` turns one into a plotly Figure.
"""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

Trace = dict[str, Any]
Drawing = dict[str, Any]

# Colours from Okabe and Ito's and Paul Tol's palettes, which readers with colour blindness can tell apart.
SOURCE, TARGET, RIGHT, WRONG = "#0072B2", "#E69F00", "#009E73", "#D7301F"
INK, MUTED, FAINT = "#1F2933", "#66727F", "#D5DBE1"
SERIES = (SOURCE, TARGET, RIGHT, "#CC79A7", "#56B4E9", "#D55E00", INK)
#: Position along an outline: a cycle, because an outline is one.
ALONG = ("#332288", "#2F8FD0", "#2AA892", "#8FA32B", "#E0A526", "#B8509E")
#: Matrices and likelihoods, from nothing to most.
LEVELS = ("#F7F9FB", "#CFE3F1", "#86BBDD", "#3787BF", "#0B3C6F")

_AXIS = {
    "gridcolor": "#EDF0F3",
    "linecolor": FAINT,
    "zeroline": False,
    "tickfont": {"size": 12, "color": MUTED},
    "title": {"standoff": 4, "font": {"size": 13}},
}
_TEMPLATE = {
    "layout": {
        "font": {"family": "system-ui, Helvetica, Arial, sans-serif", "size": 13, "color": INK},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "colorway": SERIES,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "white", "bordercolor": FAINT, "font": {"color": INK}},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}
# Room in pixels for a panel's title, for the labels of its axes, for a headline, a legend and a line of text.
_TITLE, _LABELS, _HEADLINE, _LEGEND, _LINE = 44, 46, 30, 30, 19
_USUAL_WIDTH = 830


@dataclass(frozen=True)
class Panel:
    """One plot of a figure. `title` and `caption` are markup: pass users' text through `escape`."""

    title: str
    traces: Sequence[Trace]
    caption: str = ""
    xaxis: dict[str, Any] = field(default_factory=dict)
    yaxis: dict[str, Any] = field(default_factory=dict)
    #: Relative to the other panels of its row.
    width: float = 1.0

    @property
    def labelled(self) -> bool:
        return bool(self.xaxis.get("visible", True) and self.xaxis.get("showticklabels", True))


def escape(text: object) -> str:
    """Keep text as text in HTML and in plotly, which would also read $...$ as TeX and %{...} as a field.

    >>> escape("<b>5%</b>")
    '&lt;b&gt;5&#37;&lt;/b&gt;'
    """
    return html.escape(str(text)).replace("&quot;", "&#34;").replace("$", "&#36;").replace("%", "&#37;")


def shortened(name: object, most: int = 24) -> str:
    """A name as markup. A long one loses its middle, since files tend to differ at their ends."""
    text, tail = str(name), most // 2 - 2
    return escape(text if len(text) <= most else f"{text[: most - tail - 1]}…{text[-tail:]}")


def coloured(markup: str, colour: str) -> str:
    return f'<span style="color:{colour}">{markup}</span>'


def alarm(markup: str) -> str:
    return f"<b>{coloured(markup, WRONG)}</b>"


def counted(count: int, noun: str) -> str:
    """As in "1 pair" and "1,200 pairs"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def tint(colour: str, opacity: float) -> str:
    """A see-through version of a colour written as #RRGGBB."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def colour_scale(colours: Sequence[str]) -> list[list[Any]]:
    return [[k / (len(colours) - 1), colour] for k, colour in enumerate(colours)]


def compose(*rows: Sequence[Panel | Sequence[Panel]], height: int | Sequence[int] = 320, headline: str = "") -> Drawing:
    """Lay out rows of panels. A list within a row is a stack. `height` is in pixels, for every row or each.

    Traces that have a name and `showlegend=True` appear in one legend underneath. So do the lines of the
    headline after its first, so that the panels stay put however long it is.

    >>> len(compose([Panel("Left", [{"type": "scatter"}]), Panel("Right", [{"type": "bar"}])])["data"])
    2
    """
    heights = np.broadcast_to(height, len(rows)).tolist()
    total = sum(heights)
    data: list[Trace] = []
    layout: dict[str, Any] = {"template": _TEMPLATE, "annotations": []}
    for number, row in enumerate(rows):
        stacks = [[item] if isinstance(item, Panel) else item for item in row]
        columns = _columns(stacks)
        for stack, across, end in zip(stacks, columns, [*(left for left, _ in columns[1:]), 1], strict=True):
            top = sum(heights[number:])
            gaps = [_LABELS if panel.labelled else 8 for panel in stack]
            each = (heights[number] - sum(gaps)) / len(stack)
            for panel, gap in zip(stack, gaps, strict=True):
                data += _place(panel, across, [max(top - each, 0) / total, (top - _TITLE) / total], end, layout)
                top -= each + gap
    legend = any(trace.get("showlegend") for trace in data)
    headline, _, footer = headline.partition("<br>")
    above, below = 6 + _HEADLINE * bool(headline), 4 + _LEGEND * legend
    if footer:
        _write(layout, footer, 0, 0, 14, yanchor="top", yshift=-below)
        below += 6 + _LINE * (1 + footer.count("<br>"))
    if headline:
        _write(layout, headline, 0, 1, 15, name="fit 1 ")
    layout |= {
        "height": total + above + below,
        "margin": {"l": 12, "r": 12, "t": above, "b": below, "autoexpand": False},
        "showlegend": legend,
        "legend": {"orientation": "h", "x": 0, "y": 0, "yanchor": "top"},
    }
    return {"data": data, "layout": layout}


def _columns(stacks: Sequence[Sequence[Panel]]) -> list[list[float]]:
    """The left and right edge of each stack, with room for the labels of its y axes."""
    widths = [stack[0].width for stack in stacks]
    edges = (np.cumsum([0, *widths]) / sum(widths)).tolist()
    gutters = [any(panel.labelled for panel in stack) * (_LABELS + 4) / _USUAL_WIDTH for stack in stacks]
    return [
        [left + min(gutter, (right - left) / 3), right - min(0.015, (right - left) / 10)]
        for left, right, gutter in zip(edges[:-1], edges[1:], gutters, strict=True)
    ]


def _place(panel: Panel, across: list[float], up: list[float], end: float, layout: dict[str, Any]) -> list[Trace]:
    """Add the panel's axes, and a title that may reach to `end`, and return its traces bound to those axes."""
    solid = any(trace["type"].endswith("3d") for trace in panel.traces)
    count = sum(key.startswith("scene" if solid else "xaxis") for key in layout)
    number = str(count + 1) if count else ""
    if solid:
        hidden = {f"{axis}axis": {"visible": False} for axis in "xyz"}
        camera = {"eye": {"x": 0.1, "y": 0.5, "z": 1.9}, "up": {"x": 0, "y": 1, "z": 0}}
        scene = {"aspectmode": "data", "dragmode": "orbit", "camera": camera, "uirevision": "kept", **hidden}
        layout[f"scene{number}"] = {"domain": {"x": across, "y": up}, **scene}
        binding = {"scene": f"scene{number}"}
    else:
        layout[f"xaxis{number}"] = {"domain": across, "anchor": f"y{number}", **panel.xaxis}
        layout[f"yaxis{number}"] = {"domain": up, "anchor": f"x{number}", **panel.yaxis}
        if "scaleanchor" in panel.yaxis:
            layout[f"yaxis{number}"]["scaleanchor"] = f"x{number}"
        binding = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
    caption = f'<span style="font-size:12px;color:{MUTED}">{panel.caption or " "}</span>'
    # A live view reads this name: the share of the width that the text must fit, and the axis that makes way for it.
    name = f"fit {end - across[0]:.3f} {'scene' if solid else 'yaxis'}{number}"
    _write(layout, f"<b>{panel.title}</b><br>{caption}", across[0], up[1], 14, name=name)
    return [{"showlegend": False, **trace, **binding} for trace in panel.traces]


def _write(layout: dict[str, Any], text: str, x: float, y: float, size: int, **more: Any) -> None:
    place = {"x": x, "y": y, "xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom", "yshift": 2}
    look = {"align": "left", "showarrow": False, "font": {"size": size}}
    layout["annotations"].append({"text": text, **look, **place, **more})
