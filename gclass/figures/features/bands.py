"""The bands of evidence, over the two classes' curves and their difference."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from gclass.analysis.envelopes import Envelope
from gclass.analysis.features.bands import EvidenceBands
from gclass.dataset import Dataset
from gclass.figures.curves import band_traces, series
from gclass.figures.style import ACCENT, class_colours, new_figure, spectral_axis, translucent


def evidence_caption(evidence: EvidenceBands) -> str:
    """The sentence that explains `evidence_figure`."""
    shading = (
        "Each band is shaded in the colour of the class that has more there, under its share of "
        "the evidence. "
    )
    first, second = evidence.pair
    return (
        shading * bool(evidence.bands)
        + f"The lower line is the mean of {second} less that of {first}."
    )


def evidence_figure(
    data: Dataset, evidence: EvidenceBands, envelopes: Mapping[str, Envelope], height: int = 260
) -> go.Figure:
    """The bands, shaded across the class means and the difference between those."""
    first, second = (envelopes[name].mean for name in evidence.pair)
    colours, half_step = class_colours(data.classes), np.ptp(data.axis) / len(data.axis) / 2
    difference = series(data, second - first, ACCENT, "Difference", yaxis="y2", width=1.3)
    strip = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    label = {"yref": "paper", "yanchor": "top", "showarrow": False, "font": {"size": 11}}
    along = sorted(evidence.bands, key=lambda band: band.low)
    middles = np.array([(band.low + band.high) / 2 for band in along])
    is_crowded = np.diff(middles, prepend=-np.inf) < np.ptp(data.axis) / 16
    return new_figure(
        [*band_traces(data, envelopes, evidence.pair), difference],
        height,
        xaxis=spectral_axis(data.unit) | {"anchor": "y2"},
        yaxis={"title": {"text": "Class mean"}, "domain": [0.3, 1]},
        yaxis2={"domain": [0, 0.25], "zeroline": True, "nticks": 3},
        margin={"l": 80, "r": 20, "t": 28, "b": 44},
        shapes=[
            strip
            | {"x0": band.low - half_step, "x1": band.high + half_step, "line": {"width": 0}}
            | {"fillcolor": translucent(colours[band.higher_in], 0.25)}
            for band in along
        ],
        annotations=[
            label | {"x": middle, "y": 1, "yshift": -13 * lowered, "text": f"{band.share:.0%}"}
            for band, middle, lowered in zip(along, middles, is_crowded.cumsum() % 2, strict=True)
        ],
    )
