"""Figures of the Gaussian twin: the two boundaries, and the angle and error over b_p."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gclass.analysis.error.angle import Observed, degree_range, degrees, error_ceiling
from gclass.evaluate.twin import Twin, TwinPath
from gclass.figures.style import (
    ACCENT,
    CONTRAST,
    NEUTRAL,
    line,
    new_figure,
    plain,
    shaded,
    translucent,
)
from gclass.types import Floats

_HEIGHT = 290
_LEVEL_AXIS = {"title": {"text": "FDR level b<sub>p</sub>"}, "type": "log"}


def boundaries_figure(twin: Twin, colours: dict[str, str], true_alpha: float = np.nan) -> go.Figure:
    """Two classes, named by `colours`, in the plane of the optimal and the fitted rule."""
    half = twin.separation / 2
    reach = half + 2.5

    def boundary(alpha: float, colour: str, name: str, **style: Any) -> dict[str, Any]:
        x, y = _on_circle(np.array([alpha, alpha + np.pi]), reach)
        return line(x, y, colour, name, hoverinfo="name", **style)

    traces = []
    for centre, (name, colour) in zip((-half, half), colours.items(), strict=True):
        for radius in (1, 2):
            x, y = _on_circle(np.linspace(0, 2 * np.pi, 61), radius)
            disc = _patch(centre + x, y, translucent(colour, 0.35))
            traces.append(disc | {"name": plain(name), "showlegend": radius == 1})
    x, y = _on_circle(np.linspace(*twin.alpha_range, 30), reach)
    fan = np.concatenate([[0], x, [0], -x]), np.concatenate([[0], y, [0], -y])
    arc = _on_circle(np.linspace(0, twin.alpha, 30), 0.8 * reach)
    traces += [
        _patch(*fan, translucent(ACCENT, 0.18)),
        line(*arc, ACCENT, "", width=1, showlegend=False, hoverinfo="skip"),
        boundary(0, NEUTRAL, "Best boundary"),
        boundary(twin.alpha, ACCENT, "Linear rule", width=3),
    ]
    if not np.isnan(true_alpha):
        traces.append(boundary(true_alpha, CONTRAST, "True angle", dash="dot"))

    label = {"x": 0, "y": 0.8 * reach, "xanchor": "left", "xshift": 4, "showarrow": False}
    angle = degrees(twin.alpha) if twin.pins_alpha else degree_range(twin.alpha_range)
    label |= {"text": f"α ≈ {angle}", "font": {"color": ACCENT, "size": 14}}
    axis = {"range": [-reach, reach], "showgrid": False}
    return new_figure(
        traces,
        _HEIGHT,
        xaxis=axis | {"title": {"text": "Within-class standard deviations"}},
        yaxis=axis | {"visible": False, "scaleanchor": "x"},
        annotations=[label],
    )


def angle_path_figure(
    path: TwinPath, observed: Observed, true_angles: dict[float, float] | None, fdr: float
) -> go.Figure:
    """α at every FDR level: the twin's with its range, the direct estimate and the truth."""
    levels = np.array(list(path.twins))
    twins = [path.at(level) for level in path.twins]
    angles = np.degrees([twin.alpha for twin in twins])
    traces = _banded(levels, angles, np.degrees([twin.alpha_range for twin in twins]), "Twin")
    if observed.estimate.identifiable:
        estimates = np.degrees([observed.alpha(level) for level in path.twins])
        traces.append(line(levels, estimates, NEUTRAL, "Direct estimate", dash="dash"))
    if true_angles is not None:
        truths = np.degrees(list(true_angles.values()))
        traces.append(line(levels, truths, CONTRAST, "True angle", dash="dot"))
    angle_axis = {
        "title": {"text": "Angle α"},
        "ticksuffix": "°",
        "dtick": 15,
        "hoverformat": ".0f",
        "range": [0, max(90, np.nanmax([*traces[0]["y"], 0])) + 2],
    }
    return _over_levels(traces, angle_axis, fdr)


def error_path_figure(path: TwinPath, observed: Observed, fdr: float, title: str) -> go.Figure:
    """The twin's error, its floor and its ceiling beside the observed error, at every level."""
    levels = np.array(list(path.twins))
    twins = [path.at(level, observed.size) for level in path.twins]
    results = [observed.results[level] for level in path.twins]
    errors = np.array([result.balanced_error for result in results])
    intervals = np.array([result.interval for result in results])
    ceilings = np.array([error_ceiling(twin) for twin in twins])
    band, held_out = _banded(levels, errors, intervals, "Observed", CONTRAST)
    traces = [
        band,
        *_twin_errors(levels, twins),
        held_out | {"mode": "lines+markers", "cliponaxis": False},
    ]
    if not np.isnan(ceilings).all():
        traces.append(line(levels, ceilings, NEUTRAL, "Bayes error + upper bound", dash="dot"))
    error_axis = {"title": {"text": title}, "tickformat": ".1~%", "rangemode": "tozero"}
    return _over_levels(traces, error_axis, fdr)


def _twin_errors(x: Floats, twins: Sequence[Twin]) -> list[dict[str, Any]]:
    errors, bayes = np.array([(twin.error, twin.bayes_error) for twin in twins]).T
    ranges = np.array([twin.error_range for twin in twins])
    return [*_banded(x, errors, ranges, "Twin"), line(x, bayes, NEUTRAL, "Bayes error")]


def _banded(
    x: Floats, y: Floats, ranges: Floats, name: str, colour: str = ACCENT
) -> list[dict[str, Any]]:
    known = ~np.isnan(y)
    low, high = ranges[known].T
    return [shaded(x[known], low, high, colour), line(x, y, colour, name)]


def _over_levels(traces: list[dict[str, Any]], axis: dict[str, Any], fdr: float) -> go.Figure:
    chosen = {"type": "line", "x0": fdr, "x1": fdr, "yref": "paper", "y0": 0, "y1": 1}
    return new_figure(
        traces,
        _HEIGHT,
        xaxis=_LEVEL_AXIS,
        yaxis=axis,
        shapes=[chosen | {"line": {"color": NEUTRAL, "width": 1}}],
        showlegend=True,
    )


def _on_circle(turns: Floats, radius: float) -> tuple[Floats, Floats]:
    """Points at these angles, anticlockwise from straight up."""
    return -radius * np.sin(turns), radius * np.cos(turns)


def _patch(x: Floats, y: Floats, colour: str) -> dict[str, Any]:
    return line(
        x,
        y,
        colour,
        "",
        width=0,
        fill="toself",
        fillcolor=colour,
        showlegend=False,
        hoverinfo="skip",
    )
