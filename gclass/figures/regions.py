"""Decision regions, with the curves as points on them."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from gclass.analysis.regions import Regions
from gclass.dataset import Dataset
from gclass.figures.style import (
    NEUTRAL,
    class_colours,
    class_symbols,
    new_figure,
    plain,
    translucent,
)
from gclass.types import Ints

MOST_POINTS = 1200


def regions_figure(regions: Regions, data: Dataset, height: int = 470) -> go.Figure:
    """The plane; of many curves, a fixed random sample. A point's `customdata` is its row."""
    colours, symbols = class_colours(data.classes), class_symbols(data.classes)
    shown = np.sort(np.random.default_rng(0).permutation(len(regions.rows))[:MOST_POINTS])
    size = 9 if len(shown) <= 200 else 5
    labels = np.asarray(data.labels)[regions.rows[shown]]

    def markers(which: Ints, name: str, **marker: Any) -> dict[str, Any]:
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": regions.points[which, 0],
            "y": regions.points[which, 1],
            "marker": marker,
            "unselected": {"marker": {"opacity": 0.8}},
            "customdata": regions.rows[which].tolist(),
            "hovertext": np.array([plain(name) for name in data.ids[regions.rows[which]]]),
            "hoverinfo": "text+name",
        }

    traces = [_background(regions, list(colours.values()))]
    for name in (data.classes[code] for code in regions.codes):
        style = {"color": colours[name], "symbol": symbols[name], "size": size}
        traces.append(markers(shown[labels == name], plain(name), **style))
    ring = {
        "color": NEUTRAL,
        "symbol": "circle-open",
        "size": size * 1.8,
        "line": {"width": size / 5},
    }
    traces.append(markers(shown[regions.wrong[shown]], "Held-out error", **ring))
    x, y = (
        {"title": {"text": plain(title)}, "range": cells[[0, -1]].tolist(), "showgrid": False}
        for title, cells in zip(regions.titles, (regions.x, regions.y), strict=True)
    )
    return new_figure(traces, height, xaxis=x, yaxis=y)


def _background(regions: Regions, colours: list[str]) -> dict[str, Any]:
    shades = ["rgba(0,0,0,0)", *(translucent(colour, 0.2) for colour in colours)]
    return {
        "type": "heatmap",
        "x": regions.x,
        "y": regions.y,
        "z": regions.winner.astype(np.int8),
        "zmin": -1,
        "zmax": len(colours) - 1,
        "colorscale": [[index / len(colours), shade] for index, shade in enumerate(shades)],
        "zsmooth": "fast",
        "showscale": False,
        "hoverinfo": "skip",
    }
