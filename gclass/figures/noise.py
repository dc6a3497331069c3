"""Figures of the Noise page, and the regions and boundaries that its lesson draws too."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from gclass.analysis.noise.experiment import Outcome
from gclass.analysis.noise.headlines import ratio_text
from gclass.analysis.noise.plane import DecisionSurface, Plane, Profile
from gclass.analysis.noise.tolerance import NoiseTolerance
from gclass.figures.lessons.parts import LEGEND_BELOW, axis, cursor, lesson_figure, two_panels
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
from gclass.noise.extent import thinned
from gclass.types import Floats

RULE_LINES = {
    "Naive": (CONTRAST, "solid"),
    "Smoothed": (CONTRAST, "dot"),
    "Corrected": (ACCENT, "solid"),
    "Plug-in": (ACCENT, "dot"),
    "Bayes": (NEUTRAL, "dash"),
    "Before the noise": (NEUTRAL, "dash"),
}
MOST_MARKERS = 150
_MARGIN = {"l": 70, "r": 34, "t": 16, "b": 50}
_TICKS = np.array([0, 0.1, 0.2, 0.5, 1, 2, 4, 8, 16])
# Starting above the vertical axis's labels leaves a narrow chart room for a row of names.
_CORNER = {
    "orientation": "h",
    "x": -0.2,
    "y": 1.01,
    "yanchor": "bottom",
    "bgcolor": "rgba(0,0,0,0)",
}


def boundary(across: Floats, up: Floats, scores: Floats, name: str, **options: Any) -> dict:
    """The line on which (up, across) scores change sign, in the style of the named rule."""
    colour, dash = RULE_LINES[name]
    # Only the scores beside the line place it, so a byte for each is enough.
    sign = np.where(scores > 0, 1, -1)
    is_beside = np.any(np.gradient(sign), axis=0)
    scale = np.abs(scores[is_beside]).max(initial=0) or 1
    z = (sign * np.rint(127 * np.abs(scores) / scale).clip(1, 127)).astype(np.int8)
    trace = {"type": "contour", "x": across, "y": up, "z": z, "name": name, "zorder": 1}
    style = {
        "contours": {"start": 0, "end": 0, "size": 1, "coloring": "none"},
        "line": {"color": colour, "dash": dash, "width": 2.4},
    }
    return trace | style | {"showlegend": True, "legendgroup": name, "hoverinfo": "skip"} | options


def markers(points: Floats, colour: str, name: str, **options: Any) -> dict[str, Any]:
    """One class's points; of many, an even selection."""
    x, y = thinned(points, MOST_MARKERS).T
    size, opacity = (7, 0.9) if len(x) < 100 else (5, 0.55)
    marker = {"color": colour, "size": size, "opacity": opacity}
    trace = {"type": "scatter", "mode": "markers", "x": x, "y": y, "name": name, "marker": marker}
    return trace | {"legendgroup": name, "hoverinfo": "skip"} | options


def regions_figure(
    view: Plane,
    naive: dict[str, DecisionSurface],
    corrected: dict[str, DecisionSurface],
    colours: dict[str, str],
    before: DecisionSurface | None = None,
) -> go.Figure:
    """The regions without and with correction. Each panel is tinted by its first rule.

    `before` is the region that was learned without the noise. A dot's data is its ID.
    """
    pale = [translucent(colours[name], 0.16) for name in view.pair]
    scale = [[0, pale[0]], [0.5, pale[0]], [0.5, pale[1]], [1, pale[1]]]
    # A heat map, because a contour paints one translucent fill over the other.
    tint: dict[str, Any] = {"type": "heatmap", "x": view.across, "y": view.up, "colorscale": scale}
    tint |= {"zmin": 0, "zmax": 1, "showscale": False, "hoverinfo": "skip"}
    traces = []
    for panel, regions in (("x", naive), ("x2", corrected)):
        place = {"xaxis": panel, "showlegend": panel == "x"}
        for second, name in enumerate(view.pair):
            own = view.second == second
            ids = thinned(view.ids[own], MOST_MARKERS).tolist()
            named: dict[str, Any] = {
                "customdata": ids,
                "hovertext": list(map(plain, ids)),
                "hoverinfo": "text",
            }
            named |= {"unselected": {"marker": {"opacity": 0.5}}}
            traces.append(markers(view.points[own], colours[name], plain(name), **place | named))
        for number, (name, region) in enumerate(regions.items()):
            if not number:
                traces.append(tint | {"z": (region.scores > 0).astype(np.uint8), "xaxis": panel})
            shown = {"visible": "legendonly" if number else True, "xaxis": panel}
            traces.append(boundary(view.across, view.up, region.scores, name, **shown))
        if before:
            name = "Before the noise"
            traces.append(boundary(view.across, view.up, before.scores, name, **place))
    across, up = (
        axis(plain(name), range=[grid[0], grid[-1]], showgrid=False)
        for name, grid in zip(view.names, (view.across, view.up), strict=True)
    )
    up["title"]["text"] = up["title"]["text"].replace(" (", "<br>(")
    panels = two_panels(("Without correction", "With correction"), across)
    return lesson_figure(traces, 320, yaxis=up, **panels)


def density_figure(shapes: Profile) -> go.Figure:
    """The error's density in a feature, and on a single point."""
    return _curves_figure(shapes.u, shapes.densities, "Error ÷ its scale", "Density")


def kernel_figure(shapes: Profile) -> go.Figure:
    """The deconvolution kernel beside the plain smoothing one."""
    return _curves_figure(shapes.kernel_u, shapes.kernels, "Distance ÷ noise scale", "Weight")


def _curves_figure(u: Floats, curves: dict[str, Floats], across: str, up: str) -> go.Figure:
    styles = zip(curves.items(), (ACCENT, NEUTRAL), ("solid", "dot"), strict=False)
    traces = [line(u, y, colour, name, dash=dash) for (name, y), colour, dash in styles]
    yaxis = axis(up, zeroline=True)
    return new_figure(traces, 260, xaxis=axis(across), yaxis=yaxis, legend=_CORNER, showlegend=True)


def experiment_figure(outcome: Outcome, level: float, measure: str) -> go.Figure:
    """The held-out `measure` of error against the noise added to the training curves."""
    traces = _error_traces(outcome, outcome.naive, outcome.corrected)
    return _error_figure(traces, outcome.levels, level, "training curves", measure)


def tolerance_figure(found: NoiseTolerance, level: float, rise: float, measure: str) -> go.Figure:
    """The same against the noise added to new cases, under their signal-to-noise ratio."""
    start, own = found.uncorrected[0], found.signal_to_noise()
    ratio = f", SNR {ratio_text(own)}" if np.isfinite(own) else ""
    ends = _stretched(found.levels[[0, -1]])
    limit = line(ends, np.full(2, start + rise), NEUTRAL, f"{100 * rise:g} points more", dash="dot")
    star = {"symbol": "star", "size": 15, "color": NEUTRAL}
    here = {"x": [0], "y": [start], "mode": "markers", "marker": star, "name": f"Your data{ratio}"}
    traces = _error_traces(found, found.uncorrected, found.corrected)
    traces += [
        limit | {"hoverinfo": "skip"},
        here | {"type": "scatter", "hoverinfo": "name", "cliponaxis": False},
    ]
    layout: dict[str, Any] = {}
    if not np.isnan(own):
        ticks = _ticks(found.levels)
        ratios = [ratio_text(each) for each in np.atleast_1d(found.signal_to_noise(ticks))]
        above: dict[str, Any] = {
            "overlaying": "x",
            "matches": "x",
            "side": "top",
            "showgrid": False,
        }
        above |= {"tickangle": 0, "tickvals": _stretched(ticks), "ticktext": ratios}
        # An axis is drawn only if a trace uses it.
        traces[-1]["xaxis"] = "x2"
        layout["xaxis2"] = axis("Signal-to-noise ratio (SNR) of the new cases", **above)
        layout["margin"] = _MARGIN | {"t": 56}
    return _error_figure(traces, found.levels, level, "new cases", measure, **layout)


def _error_traces(found: Outcome | NoiseTolerance, *both: Floats | None) -> list[dict[str, Any]]:
    x, traces = _stretched(found.levels), []
    for name, errors, colour in zip(
        ("Without correction", "With correction"), both, (CONTRAST, ACCENT), strict=True
    ):
        if errors is not None and (known := np.isfinite(errors)).any():
            low, high = found.interval(errors)[:, known]
            hover = {"customdata": found.levels, "hovertemplate": "%{y:.1%} at %{customdata}"}
            traces.append(shaded(x[known], low, high, colour, fillcolor=translucent(colour, 0.1)))
            # The first is wider, so that it still shows where the two coincide.
            width, size = (3.5, 8) if colour == CONTRAST else (2, 5)
            style = {
                "mode": "lines+markers",
                "width": width,
                "marker": {"size": size},
                "cliponaxis": False,
            }
            traces.append(line(x, errors, colour, name, **style | hover))
    return traces


def _error_figure(
    traces: list[dict[str, Any]],
    levels: Floats,
    level: float,
    whose: str,
    measure: str,
    **layout: Any,
) -> go.Figure:
    ticks = _ticks(levels)
    labels = {"tickvals": _stretched(ticks), "ticktext": [f"{tick:g}" for tick in ticks]}
    return lesson_figure(
        traces,
        350,
        xaxis=axis(f"Noise level added to the {whose}", tickangle=0, **labels),
        yaxis=axis(measure.capitalize(), tickformat=".0%", rangemode="tozero"),
        shapes=[cursor(float(_stretched(level)))],
        legend=LEGEND_BELOW,
        showlegend=True,
        **{"margin": _MARGIN} | layout,
    )


def _stretched(levels: Floats | float) -> Floats:
    """Logarithmic but for the smallest levels, so that 0 has a place."""
    return np.arcsinh(np.asarray(levels) / 0.1)


def _ticks(levels: Floats) -> Floats:
    return _TICKS[levels[-1] >= _TICKS]
