"""Measured curves with their intervals."""

from collections.abc import Iterable, Sequence

import numpy as np

from shapematch.experiments.measurement import Measurement
from shapematch.figures.style import Trace
from shapematch.figures.traces import band, curve

# Dashes tell the curves apart where colours do not, and where one lies on another.
_LOOKS = (("#B8509E", "dot"), ("#0072B2", "solid"), ("#E69F00", "dash"))


def measured_curves(points: Sequence[Measurement], methods: Iterable[str], legend: bool = True) -> list[Trace]:
    """A curve and a band for each of up to three methods, through the points measured so far."""
    traces = []
    for method, (colour, dash) in zip(methods, _LOOKS, strict=False):
        rows = [(point.x, point.mean, *point.interval) for point in points if point.method == method]
        x, mean, low, high = np.reshape(rows, (-1, 4)).T
        series = curve(x, mean, colour, method, dash=dash, mode="lines+markers", showlegend=legend)
        traces += [band(x, low, high, colour), series]
    return traces
