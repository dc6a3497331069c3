"""Decision regions, with the curves as points on them."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from gclass.analysis.regions import Regions
from gclass.figures.style import (
    NEUTRAL,
    class_colours,
    class_symbols,
    new_figure,
    plain,
    translucent,
)
from gclass.types import Ints
from gclass.words import counted

MOST_POINTS = 1200


def drawn(regions: Regions) -> Ints:
    """Which of the plane's curves are drawn: of many, the errors and a fixed draw of the others."""
    order = np.random.default_rng(0).permutation(len(regions.rows))
    if len(order) <= MOST_POINTS:
        return np.sort(order)
    # Errors beyond this many would leave no room to see where the right calls lie.
    wrong = order[regions.wrong[order]][: 2 * MOST_POINTS // 3]
    return np.sort(np.append(wrong, order[~regions.wrong[order]][: MOST_POINTS - len(wrong)]))


def regions_caption(regions: Regions, rule: str, noun: str) -> str:
    """What `regions_figure` draws. `rule` is as in "the adaptive rule", and `noun` is one row's."""
    wrong, guessed, shown = int(regions.wrong.sum()), int(regions.guessed.sum()), drawn(regions)
    among = " between these two classes" * (len(regions.codes) < len(regions.data.classes))
    calls = f"Held out and with all its features, {rule} calls"
    if wrong:
        said = f"{regions.about} {calls} {counted(wrong, noun, f'{noun}s')} wrongly{among} (rings)."
    else:
        said = f"{regions.about} {calls} no {noun} wrongly{among}."
    if guessed:
        said += f" It can only guess at {guessed:,} (squares)."
    if len(shown) < len(regions.rows):
        rings = int(regions.wrong[shown].sum())
        errors = "all errors" if rings == wrong else f"{rings:,} of the errors"
        said += f" Drawn are {errors} and a random {len(shown) - rings:,} others."
    return said


def regions_figure(regions: Regions, height: int = 400) -> go.Figure:
    """The plane. A point's `customdata` is its row."""
    data, shown = regions.data, drawn(regions)
    colours, symbols = class_colours(data.classes), class_symbols(data.classes)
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
    ring = {"color": NEUTRAL, "size": size * 1.8, "line": {"width": size / 5}}
    for which, name, symbol in (
        (regions.wrong, "Called wrongly", "circle-open"),
        (regions.guessed, "Guessed", "square-open"),
    ):
        traces.append(markers(shown[which[shown]], name, symbol=symbol, **ring))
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
