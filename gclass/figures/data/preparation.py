"""A curve or two of each class, before and after preparation."""

import numpy as np
import plotly.graph_objects as go

from gclass.analysis.envelopes import UNLABELLED_NAME
from gclass.dataset import Dataset
from gclass.figures.curves import data_axis, series
from gclass.figures.style import NEUTRAL, class_colours, new_figure, plain, translucent

_MOST_CLASSES, _FEWEST_CURVES = 6, 3


def before_and_after(
    raw: Dataset, prepared: Dataset, cut: tuple[tuple[float, float], ...] = ()
) -> go.Figure:
    """Two panels on one axis. Both data sets hold the same curves in the same order."""
    labels = np.full(len(raw), "") if raw.labels is None else raw.labels
    names = np.unique(labels).tolist()[:_MOST_CLASSES]
    colours = class_colours(raw.classes)
    traces = []
    for name in names:
        members = np.flatnonzero(labels == name)
        spread = np.linspace(0, len(members) - 1, -(-_FEWEST_CURVES // len(names)), dtype=int)
        label = plain(name or UNLABELLED_NAME)
        for row in np.unique(members[spread]):
            traces += [
                series(
                    data,
                    data.values[row],
                    colours.get(name, NEUTRAL),
                    label,
                    width=1,
                    yaxis=panel,
                    legendgroup=label,
                    showlegend=bool(row == members[0]) and panel == "y",
                    hovertext=plain(raw.ids[row]),
                )
                for data, panel in ((raw, "y2"), (prepared, "y"))
            ]
    veil = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "line": {"width": 0}}
    veil |= {"fillcolor": translucent(NEUTRAL, 0.25)}
    ranges = np.clip(np.reshape(cut, (-1, 2)), raw.axis[0], raw.axis[-1])
    return new_figure(
        traces,
        360,
        xaxis=data_axis(raw),
        yaxis={"title": {"text": "After"}, "domain": [0, 0.47]},
        yaxis2={"title": {"text": "Before"}, "domain": [0.53, 1]},
        shapes=[veil | {"x0": low, "x1": high} for low, high in ranges],
        showlegend=True,
    )
