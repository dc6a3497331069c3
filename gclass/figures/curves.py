"""Curves on the data's own axis: class bands, and single curves over them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gclass.analysis.envelopes import Envelope
from gclass.dataset import Dataset
from gclass.figures.style import (
    CONTRAST,
    NEUTRAL,
    class_colours,
    line,
    new_figure,
    plain,
    shaded,
    spectral_axis,
    translucent,
)
from gclass.mrs.metabolites import PEAKS
from gclass.prepare.resampling import breaks
from gclass.types import Floats

_MOST_SHADED = 6
_WIDEST_LINEAR_RANGE = 300
_MOST_WHISKERS, _MOST_TICKS, _LONGEST_TICK = 200, 40, 16


def bands_figure(
    data: Dataset,
    bands: Mapping[str, Envelope],
    shown: Sequence[str] | None = None,
    curves: Mapping[str, Floats] | None = None,
    height: int = 380,
) -> go.Figure:
    """The bands of the `shown` classes (all by default), with any named curves over them."""
    traces = band_traces(data, bands, list(bands) if shown is None else shown)
    for name, curve in (curves or {}).items():
        traces.append(series(data, curve, CONTRAST, plain(name), width=1.5))
    yaxis: dict[str, Any] = {"title": {"text": "Value"}}
    if traces and data.acquisitions:
        yaxis |= room_for_labels(traces)
    elif bands and not data.is_curve:
        means = np.array([band.mean for band in bands.values()])
        # Otherwise one abundant feature would leave all the others flat on the floor.
        if 0 < _WIDEST_LINEAR_RANGE * means.min() < means.max():
            yaxis |= {"type": "log", "dtick": 1}
    return new_figure(
        traces,
        height,
        xaxis=data_axis(data),
        yaxis=yaxis,
        annotations=metabolite_labels(data.axis) if data.acquisitions else [],
        showlegend=True,
    )


def bands_caption(data: Dataset) -> str:
    """What `bands_figure` draws of these data."""
    said = "Each class's mean as prepared"
    if not data.is_curve:
        whiskers = ", with whiskers over the middle 80% of its rows"
        return f"{said}{whiskers * (len(data.axis) <= _MOST_WHISKERS)}."
    shade = ", shaded over the middle 80% of its curves"
    return f"{said}{shade * (len(data.classes) <= _MOST_SHADED)}."


def band_traces(
    data: Dataset, bands: Mapping[str, Envelope], shown: Sequence[str]
) -> list[dict[str, Any]]:
    """Each class's mean and, while few enough to see through, its middle 80%."""
    colours = class_colours(data.classes)
    fills, means = [], []
    for name in shown:
        band, colour, label = bands[name], colours.get(name, NEUTRAL), plain(name)
        means.append(series(data, band.mean, colour, label, width=1.6, legendgroup=label))
        if not data.is_curve:
            if len(data.axis) <= _MOST_WHISKERS:
                place = 0.6 * (len(means) / (len(shown) + 1) - 0.5)
                means[-1] |= {"x": data.axis + place, "error_y": _whiskers(band, colour)}
        elif len(shown) <= _MOST_SHADED:
            for at in np.split(np.arange(len(data.axis)), breaks(data.axis)):
                limits = band.low[at], band.high[at]
                fills.append(shaded(data.axis[at], *limits, colour, legendgroup=label))
    return fills + means


def series(data: Dataset, values: Floats, colour: str, name: str, **options: Any) -> dict[str, Any]:
    """A curve as a line that stops at cuts; named features as dots, as nothing lies between."""
    trace = line(data.axis, values, colour, name, **options)
    if data.feature_names is None:
        gaps = np.searchsorted(trace["x"], data.axis[breaks(data.axis)])
        return trace | {key: np.insert(trace[key], gaps, np.nan) for key in "xy"}
    names = [plain(data.feature_names[at]) for at in np.searchsorted(data.axis, trace["x"])]
    marker = {"color": colour, "size": 6 if len(values) <= _MOST_WHISKERS else 3}
    return trace | {"mode": "markers", "marker": marker, "text": names, "hoverinfo": "text+y+name"}


def data_axis(data: Dataset) -> dict[str, Any]:
    """Layout of these data's axis, with the features' names while there is room for them."""
    names = data.feature_names
    if names is None or len(names) > _MOST_TICKS:
        return spectral_axis(data.unit, data.is_curve)
    ticks = [name if len(name) <= _LONGEST_TICK else f"{name[:_LONGEST_TICK]}…" for name in names]
    return {"tickvals": data.axis, "ticktext": [plain(tick) for tick in ticks]}


def _whiskers(band: Envelope, colour: str) -> dict[str, Any]:
    reach = {"array": band.high - band.mean, "arrayminus": band.mean - band.low}
    return reach | {"color": translucent(colour, 0.5), "width": 0, "thickness": 1.5}


def room_for_labels(traces: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Layout that ends the vertical axis far enough above these traces for `metabolite_labels`."""
    drawn = np.concatenate([trace["y"] for trace in traces])
    top = np.nanmax(drawn)
    return {"autorangeoptions": {"include": float(top + 0.25 * (top - np.nanmin(drawn)))}}


def metabolite_labels(ppm: Floats) -> list[dict[str, Any]]:
    """Annotations that name the brain's main peaks along the top of a chart."""
    label = {"yref": "paper", "y": 1, "yanchor": "top", "showarrow": False, "textangle": -90}
    return [
        label | {"x": peak.ppm, "text": peak.name, "font": {"size": 11, "color": NEUTRAL}}
        for peak in PEAKS
        if ppm[0] <= peak.ppm <= ppm[-1]
    ]
