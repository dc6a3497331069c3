"""The adaptive rule's evidence on the data's own axis."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from gclass.analysis.envelopes import Envelope
from gclass.analysis.features.explanation import Explanation
from gclass.figures.curves import band_traces, series
from gclass.figures.style import (
    CONTRAST,
    class_colours,
    new_figure,
    plain,
    spectral_axis,
)
from gclass.types import Floats

_MOST_NAMED = 20


def explanation_figure(
    explanation: Explanation, bands: Mapping[str, Envelope], curve: Floats
) -> go.Figure:
    """Bars of log odds under the pair's bands; for named features, the strongest by name.

    Each bar takes the colour of the class that it speaks for.
    """
    data, pair = explanation.data, explanation.pair
    colours = class_colours(data.classes)
    palette = [colours[name] for name in pair]
    title = {"text": "Log odds"}

    def bars(amounts: Floats) -> dict[str, object]:
        marker = {"color": [palette[int(amount > 0)] for amount in amounts]}
        hover = "%{x}: %{y:.3g}<extra></extra>"
        return {"type": "bar", "y": amounts, "marker": marker, "hovertemplate": hover}

    if not data.is_curve:
        strongest = explanation.table().head(_MOST_NAMED)
        names = {"x": [plain(name) for name in strongest["Feature"]]}
        trace = bars(strongest["Log odds"].to_numpy()) | names
        trace["customdata"] = strongest.index.tolist()
        return new_figure([trace], 330, xaxis={"type": "category"}, yaxis={"title": title})

    low, high = explanation.limits
    spacing = np.ptp(data.axis) / max(len(data.axis) - 1, 1) or 1
    places = {"x": (low + high) / 2, "width": 0.9 * (high - low + spacing), "yaxis": "y2"}
    traces = [
        *band_traces(data, bands, pair),
        bars(explanation.amounts) | places | {"showlegend": False},
        series(data, curve, CONTRAST, "This curve", width=1.2),
    ]
    return new_figure(
        traces,
        330,
        xaxis=spectral_axis(data.unit) | {"anchor": "y2", "hoverformat": ".4g"},
        yaxis={"title": {"text": "Value"}, "domain": [0.5, 1]},
        yaxis2={"title": title, "domain": [0, 0.44], "automargin": True},
    )
