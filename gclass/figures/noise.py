"""Figures of the Noise page, and the regions and boundaries that its lesson draws too."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from gclass.analysis.noise.experiment import Outcome
from gclass.analysis.noise.plane import DecisionSurface, Plane, Profile
from gclass.analysis.noise.tolerance import NoiseTolerance
from gclass.figures.lessons.parts import axis, cursor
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
    # Scaled first, so that scores of any size fit single precision.
    z = (scores / (np.abs(scores).max() or 1)).astype(np.float32)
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
    regions: dict[str, DecisionSurface],
    colours: dict[str, str],
    before: tuple[Plane, DecisionSurface] | None = None,
) -> go.Figure:
    """The first region filled in the classes' colours, and every region's boundary.

    `before` is the plane and the region from which noise has led to these.
    """
    pale = [translucent(colours[name], 0.16) for name in view.pair]
    scale = [[0, pale[0]], [0.5, pale[0]], [0.5, pale[1]], [1, pale[1]]]
    filled = next(iter(regions.values())).scores
    # A heat map, because a contour paints one translucent fill over the other.
    sides = {"type": "heatmap", "x": view.across, "y": view.up, "z": (filled > 0).astype(np.uint8)}
    traces = [
        sides | {"colorscale": scale, "zmin": 0, "zmax": 1, "showscale": False, "hoverinfo": "skip"}
    ]
    for name, region in regions.items():
        visible = "legendonly" if name == "Plug-in" else True
        traces.append(boundary(view.across, view.up, region.scores, name, visible=visible))
    if before:
        traces.append(
            boundary(before[0].across, before[0].up, before[1].scores, "Before the noise")
        )
    for second, name in enumerate(view.pair):
        points = view.points[view.second == second]
        traces.append(
            markers(
                points,
                colours[name],
                plain(name),
                legendrank=1,
                showlegend="Corrected" not in regions,
            )
        )
    ranges = [[grid[0], grid[-1]] for grid in (view.across, view.up)]
    xaxis, yaxis = (
        axis(plain(name).replace(" (", "<br>("), range=span, showgrid=False)
        for name, span in zip(view.names, ranges, strict=True)
    )
    frame = {"margin": {"l": 64, "r": 34, "t": 50, "b": 46}, "modebar": {"orientation": "v"}}
    legend = _CORNER | {"x": -0.1}
    return new_figure(
        traces, 330, xaxis=xaxis, yaxis=yaxis, legend=legend, showlegend=True, **frame
    )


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


def experiment_figure(outcome: Outcome, level: float) -> go.Figure:
    """Held-out error against the noise added to the training curves."""
    return _error_figure(outcome, (outcome.naive, outcome.corrected), level, "training curves")


def tolerance_figure(found: NoiseTolerance, level: float, rise: float) -> go.Figure:
    """Held-out error against the noise added to new cases, under their signal-to-noise ratio."""
    errors = (found.uncorrected, found.corrected)
    figure = _error_figure(found, errors, level, "new cases")
    start, own = found.uncorrected[0], found.signal_to_noise()
    ratio = f", SNR {ratio_text(own)}" if np.isfinite(own) else ""
    ends = _stretched(found.levels[[0, -1]])
    limit = line(ends, np.full(2, start + rise), NEUTRAL, f"{100 * rise:g} points more", dash="dot")
    star = {"symbol": "star", "size": 15, "color": NEUTRAL}
    here = {"x": [0], "y": [start], "mode": "markers", "marker": star, "name": f"Your data{ratio}"}
    figure.add_traces([limit | {"hoverinfo": "skip"}, here | {"hoverinfo": "name"}])
    if not np.isnan(own):
        ticks = _ticks(found.levels)
        ratios = [ratio_text(each) for each in np.atleast_1d(found.signal_to_noise(ticks))]
        above = {
            "overlaying": "x",
            "matches": "x",
            "side": "top",
            "showgrid": False,
            "tickangle": 0,
        }
        title = "Signal-to-noise ratio of the new cases"
        # An axis is drawn only if a trace uses it.
        figure.add_trace({"xaxis": "x2", "x": [None], "y": [None], "showlegend": False})
        figure.update_layout(
            xaxis2=axis(title, tickvals=_stretched(ticks), ticktext=ratios, **above), margin_t=56
        )
    return figure


def ratio_text(ratio: Floats | float) -> str:
    """A signal-to-noise ratio, to the digits that it is good for."""
    return "∞" if np.isinf(ratio) else f"{ratio:,.0f}" if ratio >= 9.95 else f"{ratio:#.2g}"


def _error_figure(
    found: Outcome | NoiseTolerance, both: tuple[Floats, Floats | None], level: float, whose: str
) -> go.Figure:
    x, traces = _stretched(found.levels), []
    for name, errors, colour in zip(
        ("Without correction", "With correction"), both, (CONTRAST, ACCENT), strict=True
    ):
        if errors is not None and (known := np.isfinite(errors)).any():
            low, high = found.interval(errors)[:, known]
            hover = {"customdata": found.levels, "hovertemplate": "%{y:.1%} at %{customdata}"}
            traces.append(shaded(x[known], low, high, colour, fillcolor=translucent(colour, 0.1)))
            traces.append(line(x, errors, colour, name, mode="lines+markers", **hover))
    ticks = _ticks(found.levels)
    labels = {"tickvals": _stretched(ticks), "ticktext": [f"{tick:g}" for tick in ticks]}
    return new_figure(
        traces,
        350,
        xaxis=axis(f"Noise level added to the {whose}", tickangle=0, **labels),
        yaxis=axis("Held-out balanced error", tickformat=".0%", rangemode="tozero"),
        shapes=[cursor(float(_stretched(level)))],
        legend={"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"},
        margin={"l": 70, "r": 34, "t": 16, "b": 50},
        modebar={"orientation": "v"},
        showlegend=True,
    )


def _stretched(levels: Floats | float) -> Floats:
    """Logarithmic but for the smallest levels, so that 0 has a place."""
    return np.arcsinh(np.asarray(levels) / 0.1)


def _ticks(levels: Floats) -> Floats:
    return _TICKS[levels[-1] >= _TICKS]
