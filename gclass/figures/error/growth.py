"""The learning curve: measured up to the present study, and forecast beyond it."""

import numpy as np
import plotly.graph_objects as go

from gclass.analysis.error.growth import Growth
from gclass.figures.style import ACCENT, CONTRAST, NEUTRAL, line, new_figure, shaded

_HEIGHT = 300


def growth_figure(growth: Growth, error_title: str, target: float | None = None) -> go.Figure:
    """The error against the number of samples, with the present interval and a target."""
    value, low, high = growth.now
    hover = f"%{{x:,.0f}} {growth.noun}s: %{{y:.1%}}<extra></extra>"
    marked = {"hovertemplate": hover, "mode": "lines+markers", "cliponaxis": False}
    traces = [line(growth.samples, growth.errors, ACCENT, "Measured", **marked)]
    if len(growth.ahead):
        onward = np.append(growth.present, growth.ahead), np.append(value, growth.forecast[0])
        traces += [
            shaded(growth.ahead, growth.forecast[1], growth.forecast[2], ACCENT),
            line(onward[0], onward[1], ACCENT, "Forecast", dash="dash", hovertemplate=hover),
        ]
    sizes = np.append(growth.samples, growth.ahead)
    if target is not None:
        traces.append(line(sizes[[0, -1]], np.full(2, target), NEUTRAL, "Target", dash="dot"))
    bar = {"array": [high - value], "arrayminus": [value - low], "color": CONTRAST}
    now = {"type": "scatter", "x": [growth.present], "y": [value], "name": "Now", "error_y": bar}
    traces.append(now | marked | {"mode": "markers", "marker": {"color": CONTRAST, "size": 10}})
    ticks = growth.present * np.array([1 / 8, 1 / 4, 1 / 2, 1, 2, 5, 10])
    if np.sum((ticks >= sizes[0]) & (ticks <= sizes[-1])) < 2:
        ticks = sizes
    return new_figure(
        traces,
        _HEIGHT,
        xaxis={
            "title": {"text": f"{growth.noun.capitalize()}s in the study"},
            "type": "log",
            "tickvals": ticks.round(),
            "tickformat": ",.0f",
        },
        yaxis={"title": {"text": error_title}, "tickformat": ".1~%", "rangemode": "tozero"},
        showlegend=True,
    )
