"""Curves on the data's own axis: class bands, and single curves over them."""

from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from gclass.analysis.bands import Band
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
)
from gclass.mrs.metabolites import PEAKS
from gclass.types import Floats

_MOST_SHADED = 6


def bands_figure(
    data: Dataset,
    bands: Mapping[str, Band],
    shown: Sequence[str] | None = None,
    curves: Mapping[str, Floats] | None = None,
    height: int = 380,
) -> go.Figure:
    """The bands of the `shown` classes (all by default), with any named curves over them."""
    traces = band_traces(data, bands, list(bands) if shown is None else shown)
    for name, curve in (curves or {}).items():
        traces.append(line(data.axis, curve, CONTRAST, plain(name), width=1.5))
    return new_figure(
        traces,
        height,
        xaxis=spectral_axis(data.unit, data.is_curve),
        yaxis={"title": {"text": "Value"}},
        annotations=metabolite_labels(data.axis) if data.acquisitions else [],
        showlegend=True,
    )


def band_traces(
    data: Dataset, bands: Mapping[str, Band], shown: Sequence[str]
) -> list[dict[str, Any]]:
    """Each class's mean and, while few enough to see through, its middle 80%."""
    colours = class_colours(data.classes)
    fills, means = [], []
    for name in shown:
        band, colour, label = bands[name], colours.get(name, NEUTRAL), plain(name)
        means.append(line(data.axis, band.mean, colour, label, width=1.6, legendgroup=label))
        if len(shown) <= _MOST_SHADED:
            fills.append(shaded(data.axis, band.low, band.high, colour, legendgroup=label))
    return fills + means


def metabolite_labels(ppm: Floats) -> list[dict[str, Any]]:
    """Annotations that name the brain's main peaks along the top of a chart."""
    label = {"yref": "paper", "y": 1, "yanchor": "top", "showarrow": False, "textangle": -90}
    return [
        label | {"x": peak.ppm, "text": peak.name, "font": {"size": 11, "color": NEUTRAL}}
        for peak in PEAKS
        if ppm[0] <= peak.ppm <= ppm[-1]
    ]
