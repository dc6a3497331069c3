"""Held-out verdicts by sample: ROCs, calibration and subgroups."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gclass.evaluate.by_sample import SampleValidation
from gclass.evaluate.interval import Estimate
from gclass.figures.style import ACCENT, NEUTRAL, class_colours, line, new_figure, plain

ROC_CAPTION = (
    "Each cut of the held-out scores. The dot is the calls as made, with the 95% intervals of "
    "their sensitivity and specificity."
)
CALIBRATION_CAPTION = (
    "Like probabilities, and how often they came true, with 95% intervals. Points on the diagonal "
    "are calibrated."
)
_SHARE = {"tickformat": ".0%", "hoverformat": ".1%", "range": [-0.03, 1.03]}
_ENDS = np.array([0.0, 1.0])
_MOST_NAMED = 6


def sample_roc_figure(result: SampleValidation, height: int = 340) -> go.Figure:
    """The positive class's ROC; with more classes, each one's against the rest."""
    names, colours = list(result.classes), class_colours(list(result.classes))
    traces = [line(_ENDS, _ENDS, NEUTRAL, "Chance", dash="dot", width=1, showlegend=False)]
    for name in [result.positive] if len(names) == 2 else names:
        figures, colour = result.classes[name], colours[name]
        if np.isnan(figures.auc.value):
            continue
        roc, alarms = result.roc(name), figures.specificity.complement
        title = f"{plain(name)}: AUC {figures.auc:.2f}" if len(names) == 2 else plain(name)
        traces.append(line(roc.false_positive_rate, roc.true_positive_rate, colour, title))
        point = _points([alarms.value], [figures.sensitivity.value], colour)
        bars = {"error_x": _bars([alarms], colour), "error_y": _bars([figures.sensitivity], colour)}
        traces.append(point | bars)
    return new_figure(
        traces,
        height,
        showlegend=len(names) <= _MOST_NAMED,
        xaxis={"title": {"text": "1 − specificity"}} | _SHARE,
        yaxis={"title": {"text": "Sensitivity"}} | _SHARE,
    )


def calibration_figure(result: SampleValidation, height: int = 340) -> go.Figure:
    """Observed frequency against predicted probability."""
    bins = result.calibration
    observed = [each.observed for each in bins]
    named = plain(result.positive) if len(result.classes) == 2 else "the leading class"
    points = _points([each.predicted for each in bins], [each.value for each in observed], ACCENT)
    return new_figure(
        [
            line(_ENDS, _ENDS, NEUTRAL, "Calibrated", dash="dot", width=1, showlegend=False),
            points | {"error_y": _bars(observed, ACCENT)},
        ],
        height,
        xaxis={"title": {"text": f"Probability of {named}"}} | _SHARE,
        yaxis={"title": {"text": "Observed"}} | _SHARE,
    )


def subgroup_figure(table: pd.DataFrame, overall: float, noun: str) -> go.Figure:
    """Each subgroup's error and interval, against that of all samples."""
    errors = [Estimate(*row) for row in table[["Error", "Error from", "Error to"]].to_numpy()]
    places = list(range(len(table)))
    sizes = zip(table["Subgroup"], table["Samples"], strict=True)
    guide = {"type": "line", "x0": overall, "x1": overall, "yref": "paper", "y0": 0, "y1": 1}
    points = _points([each.value for each in errors], places, ACCENT)
    return new_figure(
        [points | {"error_x": _bars(errors, ACCENT), "hovertemplate": "%{x:.1%}<extra></extra>"}],
        130 + 26 * len(table),
        xaxis={
            "title": {"text": f"Error by {noun}, not balanced"},
            "tickformat": ".0%",
            "rangemode": "tozero",
        },
        yaxis={
            "tickvals": places,
            "ticktext": [f"{plain(name)} ({size:,})" for name, size in sizes],
            "range": [len(table) - 0.5, -0.5],
        },
        shapes=[guide | {"line": {"color": NEUTRAL, "dash": "dot"}}],
    )


def _points(x: list[float], y: list[float] | list[int], colour: str) -> dict[str, object]:
    style = {"marker": {"color": colour, "size": 9}, "showlegend": False, "hoverinfo": "x+y"}
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, **style}


def _bars(figures: list[Estimate], colour: str) -> dict[str, object]:
    return {
        "array": [each.high - each.value for each in figures],
        "arrayminus": [each.value - each.low for each in figures],
        "color": colour,
        "thickness": 1,
    }
