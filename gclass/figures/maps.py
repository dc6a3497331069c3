"""Maps as images: of a band, of classes, and of one class's probability."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gclass.analysis.maps import Raster
from gclass.dataset import Dataset
from gclass.figures.curves import series
from gclass.figures.style import (
    ACCENT,
    CONTRAST,
    NEUTRAL,
    class_colours,
    new_figure,
    plain,
    spectral_axis,
)
from gclass.review.maps import MapVerdicts
from gclass.review.verdicts import CONFIDENT, INDETERMINATE, UNLIKE
from gclass.types import Bools, Floats

CLASSES_CAPTION = (
    "Each spectrum's class: in full colour if confident, pale if indeterminate, black if it is "
    "unlike any. White has no spectrum."
)
PROBABILITY_CAPTION = "Each spectrum's probability of one class. What is unlike any has none."
# Doubt and strangeness differ from the classes in lightness, which needs no colour vision.
_FOREIGN, _LEAST, _PALE = "#111111", "#E4E6EA", 0.38
_MOST_MARKED_CELLS = 32
_BAR = {"orientation": "h", "thickness": 8, "y": 1.01, "yanchor": "bottom", "ypad": 0}
_PLACE = "x %{x:.6g}, y %{y:.6g}"


def band_figure(raster: Raster, values: Floats, opened: int | None = None) -> go.Figure:
    """One value per position. The colours span the middle 98%, so that a spike cannot hide all."""
    known = values[np.isfinite(values)]
    low, high = np.quantile(known, [0.01, 0.99]) if len(known) else (0, 1)
    limits = {"zmin": low, "zmax": high} if low < high else {}
    image = _cells(raster, values, "%{z:.4g}", colorscale="Viridis", **limits)
    return _figure(
        raster,
        [image | {"showscale": True, "colorbar": _BAR | {"len": 0.6, "x": 0, "xanchor": "left"}}],
        opened,
    )


def spectrum_figure(
    data: Dataset, curves: Mapping[str, Floats], band: tuple[float, float]
) -> go.Figure:
    """A map's mean and its open spectrum, over the band that its image shows."""
    traces = [
        series(data, curve, colour, plain(name), showlegend=True)
        for (name, curve), colour in zip(curves.items(), (NEUTRAL, CONTRAST), strict=False)
    ]
    shade = {"type": "rect", "x0": band[0], "x1": band[1], "yref": "paper", "y0": 0, "y1": 1}
    shade |= {"fillcolor": ACCENT, "opacity": 0.3, "line": {"color": ACCENT, "width": 1}}
    return new_figure(
        traces,
        320,
        xaxis=spectral_axis(data.unit, data.is_curve),
        yaxis={"title": {"text": plain(data.ordinate or "Value")}},
        shapes=[shade],
    )


def classes_figure(judged: MapVerdicts, opened: int | None = None, height: int = 320) -> go.Figure:
    """Each position's class, pale where it is in doubt."""
    raster, colours = judged.raster, class_colours(judged.classes)
    is_doubtful = judged.verdicts == INDETERMINATE
    traces, keys = [], []
    for name, colour in [*colours.items(), ("", NEUTRAL)]:
        is_own = judged.labels == name
        for verdict, shade in ((CONFIDENT, colour), (INDETERMINATE, _paler(colour))):
            text = f"{plain(name) or 'no class'}: {verdict}"
            traces += _patch(raster, is_own & (judged.verdicts == verdict), shade, text)
        if name and (is_own & (judged.verdicts != UNLIKE)).any():
            keys.append(_key(plain(name), colour))
    keys += [_key(INDETERMINATE, _paler(NEUTRAL))] * bool(is_doubtful.any())
    traces += [*_foreign(judged), *_marks(raster, is_doubtful, "circle-open", _FOREIGN)]
    keys += [_key(UNLIKE, _FOREIGN)] * bool((judged.verdicts == UNLIKE).any())
    return _figure(raster, [*traces, *keys], opened, height)


def probability_figure(
    judged: MapVerdicts, name: str, opened: int | None = None, height: int = 320
) -> go.Figure:
    """Each position's probability of one class. What is unlike any class has none."""
    shares = judged.probabilities[:, judged.classes.index(name)]
    image = _cells(
        judged.raster,
        np.where(judged.verdicts == UNLIKE, np.nan, shares),
        f"{plain(name)} %{{z:.0%}}",
        colorscale=[[0, _LEAST], [1, class_colours(judged.classes)[name]]],
        zmin=0,
        zmax=1,
        showscale=True,
        colorbar={
            **_BAR,
            "tickformat": ".0%",
            "title": {"text": f"Probability of {plain(name)}", "side": "top"},
        },
    )
    doubts = _marks(judged.raster, judged.verdicts == INDETERMINATE, "circle-open", _FOREIGN)
    return _figure(judged.raster, [image, *_foreign(judged), *doubts], opened, height)


def _foreign(judged: MapVerdicts) -> list[dict[str, Any]]:
    where = judged.verdicts == UNLIKE
    patch = _patch(judged.raster, where, _FOREIGN, UNLIKE)
    return [*patch, *_marks(judged.raster, where, "x-thin", "white")]


def _cells(raster: Raster, values: np.ndarray, text: str, **style: Any) -> dict[str, Any]:
    return {
        "type": "heatmap",
        "x": raster.x,
        "y": raster.y,
        "z": raster.image(values).astype(np.float32),
        "hovertemplate": f"{text}<br>{_PLACE}<extra></extra>",
        "hoverongaps": False,
        "showscale": False,
    } | style


def _patch(raster: Raster, where: Bools, colour: str, text: str) -> list[dict[str, Any]]:
    """These positions in one colour."""
    scale = [[0, colour], [1, colour]]
    cells = _cells(raster, np.where(where, 1, np.nan), text, colorscale=scale, zmin=0, zmax=1)
    return [cells] if where.any() else []


def _marks(raster: Raster, where: Bools, symbol: str, colour: str) -> list[dict[str, Any]]:
    """A sign on each of these positions, if the cells are large enough to hold one."""
    extent = max(raster.shown.shape) if raster.is_grid else 2 * np.sqrt(len(raster.places))
    if extent > _MOST_MARKED_CELLS or not where.any():
        return []
    return [_dots(raster.places[where], symbol=symbol, size=4, colour=colour, width=1)]


def _dots(places: Floats, *, symbol: str, size: int, colour: str, width: int) -> dict[str, Any]:
    edge = {"color": colour, "width": width}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": places[:, 0],
        "y": places[:, 1],
        "marker": {"symbol": symbol, "size": size, "color": colour, "line": edge},
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _key(name: str, colour: str) -> dict[str, Any]:
    edge = {"color": NEUTRAL, "width": 1}
    marker = {"symbol": "square", "size": 11, "color": colour, "line": edge}
    empty = {"type": "scatter", "mode": "markers", "x": [None], "y": [None]}
    return empty | {"name": name, "marker": marker, "showlegend": True}


def _paler(colour: str) -> str:
    return "#" + bytes(round(255 - _PALE * (255 - c)) for c in bytes.fromhex(colour[1:])).hex()


def _figure(
    raster: Raster, traces: Sequence[dict[str, Any]], opened: int | None, height: int = 320
) -> go.Figure:
    """An image with y downward, as cameras and microscopes show it, and the open position boxed."""
    axes: list[dict[str, Any]] = []
    for title, centres, toward in (("x", raster.x, "left"), ("y", raster.y, "top")):
        half = (centres[1] - centres[0]) / 2 if len(centres) > 1 else 0.5
        ends = [centres[0] - half, centres[-1] + half]
        frame = {"showline": True, "mirror": True, "linecolor": NEUTRAL, "showgrid": False}
        axis = {"title": {"text": title}, "constrain": "domain", "constraintoward": toward, **frame}
        axis |= {"tickvals": centres} if len(centres) == 1 else {}
        axes.append(axis | {"range": ends if title == "x" else ends[::-1]})
    # To scale, unless that would leave a line scan too thin to see.
    spans = np.array([np.ptp(raster.x), np.ptp(raster.y)])
    if spans.max() <= 12 * spans.min():
        axes[1]["scaleanchor"] = "x"
    if opened is not None:
        box = partial(_dots, raster.places[[opened]], symbol="square-open", size=14)
        traces = [*traces, box(colour="white", width=5), box(colour=CONTRAST, width=2)]
    figure = new_figure(
        traces,
        height,
        xaxis=axes[0],
        yaxis=axes[1],
        plot_bgcolor="white",
        margin={"l": 50, "r": 34, "t": 50, "b": 45, "pad": 0},
        modebar={"orientation": "v"},
    )
    return figure.update_layout(legend={"itemclick": False, "itemdoubleclick": False})
