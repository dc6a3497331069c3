"""One visual language: colours, axes and escaping for every figure."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gclass.types import Floats

# Okabe and Ito's colour-blind-safe hues, a brown, then Tol's; all show on white and on black.
PALETTE = (
    *("#2A85C4", "#E69F00", "#009E73", "#CC79A7", "#96522B"),
    *("#56B4E9", "#999933", "#AA4499", "#44AA99", "#CC6677"),
)
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down")

# Things that are no class: guides, the quantity in focus, and a second quantity beside it.
NEUTRAL = "#858B94"
ACCENT = "#7B68D9"
CONTRAST = "#E0524D"

_MOST_POINTS = 2048
_MOST_SHADED_POINTS = 1024


def class_colours(classes: Sequence[str]) -> dict[str, str]:
    """Each class's colour. Pass all of the data's classes, so that it is the same everywhere."""
    return {name: PALETTE[index % len(PALETTE)] for index, name in enumerate(classes)}


def class_symbols(classes: Sequence[str]) -> dict[str, str]:
    """Each class's marker, which tells classes apart once the colours repeat."""
    return {
        name: SYMBOLS[index // len(PALETTE) % len(SYMBOLS)] for index, name in enumerate(classes)
    }


def translucent(colour: str, opacity: float) -> str:
    """A "#RRGGBB" colour with an opacity."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def plain(text: object) -> str:
    """Users' text as Plotly must get it to show it literally: no tags, templates or TeX."""
    return html.escape(str(text), quote=False).replace("%", "&#37;").replace("$", "&#36;")


def new_figure(traces: Sequence[Any] = (), height: int = 380, **layout: Any) -> go.Figure:
    """A figure with its legend on top. Keywords update the layout."""
    base = {
        # Naming a template spares Plotly from validating and sending its large default one.
        "template": {"layout": {"colorway": PALETTE, "xaxis": _AXIS, "yaxis": _AXIS}},
        "height": height,
        # Room for usual labels and one legend row: a margin that must grow draws the chart again.
        "margin": {"l": 80, "r": 20, "t": 46, "b": 60},
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
        "hovermode": "closest",
    }
    return go.Figure(list(traces), base | layout)


_AXIS = {
    "automargin": True,
    "exponentformat": "power",
    "zeroline": False,
    "ticklabelstandoff": 4,
    "title": {"standoff": 10},
}


def spectral_axis(unit: str, is_curve: bool = True) -> dict[str, Any]:
    """Layout of the data's own axis. Chemical shift runs right to left."""
    names = {"ppm": "Chemical shift", "cm⁻¹": "Wavenumber", "nm": "Wavelength", "Hz": "Frequency"}
    title = f"{names.get(unit, 'Position')} ({plain(unit)})" if unit else "Position on the axis"
    return {
        "title": {"text": title if is_curve else "Feature number"},
        "autorange": "reversed" if unit == "ppm" else True,
    }


def thinned(axis: Floats, curve: Floats, most: int = _MOST_POINTS) -> dict[str, Floats]:
    """A trace's `x` and `y`; of a long curve, only each short stretch's extremes."""
    if len(curve) > most:
        width = -(-2 * len(curve) // most)
        stretches = np.pad(curve, (0, -len(curve) % width), "edge").reshape(-1, width)
        starts = np.arange(len(stretches)) * width
        extremes = np.union1d(starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1))
        axis, curve = axis[extremes], curve[extremes]
    return {"x": axis, "y": curve}


def shaded(x: Floats, low: Floats, high: Floats, colour: str, **options: Any) -> dict[str, Any]:
    """A trace that fills the space between two curves."""
    lower, upper = thinned(x, low, _MOST_SHADED_POINTS), thinned(x, high, _MOST_SHADED_POINTS)
    return {
        "type": "scatter",
        "x": np.append(lower["x"], upper["x"][::-1]),
        "y": np.append(lower["y"], upper["y"][::-1]),
        "mode": "none",
        "fill": "toself",
        "fillcolor": translucent(colour, 0.18),
        "hoverinfo": "skip",
        "showlegend": False,
    } | options


def line(x: np.ndarray, y: np.ndarray, colour: str, name: str, **options: Any) -> dict[str, Any]:
    """A line trace. `name` must already be `plain`; `dash` and `width` style the line."""
    style = {"color": colour, "width": options.pop("width", 2), "dash": options.pop("dash", None)}
    return (
        {"type": "scatter", "mode": "lines", "name": name, "line": style} | thinned(x, y) | options
    )


def histogram_traces(
    values: Mapping[str, Floats], colours: Mapping[str, str]
) -> list[dict[str, Any]]:
    """Each class's share in common bins, one edge of which is 0. Far outliers join the end bins."""
    pooled = np.concatenate(list(values.values()))
    if not len(pooled):
        return []
    first, third = np.quantile(pooled, [0.25, 0.75])
    reach = 4 * (third - first) or np.inf
    low, high = max(pooled.min(), first - reach), min(pooled.max(), third + reach)
    width = (high - low or abs(high) or 1) / np.clip(2.5 * np.sqrt(len(pooled)), 8, 50)
    traces = []
    for name, own in values.items():
        bins, counts = np.unique(np.floor(np.clip(own, low, high) / width), return_counts=True)
        traces.append(
            {
                "type": "bar",
                "name": plain(name),
                "x": (bins + 0.5) * width,
                "y": counts / max(len(own), 1),
                "width": width,
                "marker": {"color": colours[name], "opacity": 0.6},
            }
        )
    return traces
