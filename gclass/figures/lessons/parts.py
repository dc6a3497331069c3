"""What the lessons' figures share: bounds, simulated points and the mark of the current setting."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from gclass.figures.style import NEUTRAL, line, new_figure
from gclass.types import Bools, Floats

LEGEND_BELOW = {
    "orientation": "h",
    "x": 0,
    "y": 0,
    "yref": "container",
    "yanchor": "bottom",
    "tracegroupgap": 0,
}


def bound_lines(
    x: Floats, values: Floats, vacuous: Bools, colour: str, name: str, **options: Any
) -> list[dict[str, Any]]:
    """A bound on a probability: dashed, or where it is vacuous, dotted and no higher than 1."""
    informative = np.where(vacuous, np.nan, values)
    says_something = bool(np.isfinite(informative).any())
    shared = {"legendgroup": name, "width": 1.6} | options
    faint = {"dash": "dot", "opacity": 0.55, "showlegend": not says_something}
    traces = []
    if vacuous.any():
        # One point more on each side joins the dots to the dashes.
        joined = np.where(np.convolve(vacuous, [1, 1, 1])[1:-1], np.minimum(values, 1), np.nan)
        traces.append(line(x, joined, colour, f"{name}, vacuous", **shared | faint))
    if says_something:
        traces.append(line(x, informative, colour, name, **{"dash": "dash"} | shared))
    return traces


def estimates(
    x: Floats, y: Floats, standard_error: Floats, colour: str, name: str, **options: Any
) -> dict[str, Any]:
    """Simulated values with bars of two standard errors."""
    bars = {"array": 2 * standard_error, "color": colour, "thickness": 1, "width": 0}
    marker = {"color": colour, "size": 6}
    trace = {"type": "scatter", "mode": "markers", "x": x, "y": y, "name": name}
    return trace | {"marker": marker, "error_y": bars} | options


def cursor(x: float) -> dict[str, Any]:
    """A shape that marks where a control stands."""
    style = {"color": NEUTRAL, "width": 1}
    return {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": style}


def lesson_figure(traces: list[Any], height: int, **layout: Any) -> go.Figure:
    """A chart whose legend wraps to any width. The toolbar stands aside, clear of the legend."""
    frame = {"margin": {"l": 58, "r": 34, "t": 34, "b": 46}, "modebar": {"orientation": "v"}}
    legend = {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "tracegroupgap": 0}
    return new_figure(traces, height, **frame | {"legend": legend} | layout)


def two_panels(titles: tuple[str, str], xaxis: dict[str, Any]) -> dict[str, Any]:
    """Layout of two titled panels, "x" and "x2", that share their scales and a legend below."""
    above = {"xref": "paper", "yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False}
    return {
        "xaxis": xaxis | {"domain": [0, 0.48]},
        "xaxis2": xaxis | {"domain": [0.52, 1], "matches": "x"},
        "annotations": [
            above | {"x": start, "xanchor": "left", "text": f"<b>{title}</b>"}
            for start, title in zip((0, 0.52), titles, strict=True)
        ],
        "legend": LEGEND_BELOW,
    }


def axis(title: str, **options: Any) -> dict[str, Any]:
    """An axis whose title stays close, since a lesson's charts are small."""
    return {"title": {"text": title, "standoff": 10}} | options


def log_axis(title: str, low: float) -> dict[str, Any]:
    """A logarithmic axis of probabilities, labelled in per cent unless they are tiny."""
    span = np.log10([low, 1.5])
    step = int(np.ceil((span[1] - span[0]) / 8))
    labels = ".2~p" if low >= 1e-5 else None
    return axis(title, type="log", range=span, dtick=step, tickformat=labels)
