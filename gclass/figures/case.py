"""The charts of a case review, for the page and the report alike."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from gclass.dataset import Dataset
from gclass.figures.curves import band_traces, data_axis, metabolite_labels, room_for_labels, series
from gclass.figures.style import (
    NEUTRAL,
    SYMBOLS,
    class_colours,
    new_figure,
    plain,
    shaded,
    translucent,
)
from gclass.review.case import CaseReview

INK = "rgb(29, 32, 38)"
"""The case's colour, which no class has. A dark page swaps it for that of its text."""

CASE_CAPTION = "The case over the usual range of the closest classes."
RESTORED_CAPTION = " The rule saw it restored; grey is as measured."
STRIPS_CAPTION = " The strips below it mark the regions that speak for a class, in its colour."
FEATURES_CAPTION = (
    "The features that weigh most: the case beside each class's mean and usual range, in "
    "deviations from the average of all training cases."
)
MAP_CAPTION = (
    "The star is this case; dots are training cases, each held out. Above the dashed line, a "
    "case is too far from every class."
)
NEIGHBOURS_CAPTION = "The case over the training cases that resemble it most."

_MOST_BANDS = 4
_MOST_DOTS = 300
_ODDS = {1: "even", 10: "10:1", 1e3: "1,000:1", 1e9: "10⁹:1"}


def case_figure(review: CaseReview, height: int = 280) -> tuple[go.Figure, str]:
    """The case over its candidates' bands, and the sentence that explains it."""
    model = review.model
    shown = list(dict.fromkeys([*review.pair, *review.plausible]))[:_MOST_BANDS]
    if model.intake.feature_names:
        return _features_figure(review, shown, height), FEATURES_CAPTION
    traces = band_traces(_profile(review), model.bands, shown)
    caption = CASE_CAPTION
    if not np.array_equal(review.measured, review.curve):
        grey = translucent(NEUTRAL, 0.6)
        traces.append(series(_profile(review), review.measured, grey, "As measured", width=0.8))
        caption += RESTORED_CAPTION
    figure = _over_axis(review, traces + _region_strips(review), height)
    return figure, caption + STRIPS_CAPTION * bool(review.regions)


def neighbours_figure(review: CaseReview, height: int = 300) -> go.Figure:
    """The case over its nearest training curves."""
    colours = class_colours(review.model.classes)
    traces = [
        series(
            _profile(review),
            near.values,
            translucent(colours[near.label], 0.7),
            plain(f"{near.id} {near.label}".strip()),
            width=1,
        )
        for near in review.neighbours
    ]
    return _over_axis(review, traces, height)


def map_figure(review: CaseReview, height: int = 300) -> go.Figure:
    """The regions of the two leading classes and of neither, with the case's place among them."""
    model, calibration = review.validated, review.validated.calibration
    colours = class_colours(model.classes)
    codes = [model.classes.index(name) for name in review.pair]

    def place(probabilities: np.ndarray, strangeness: np.ndarray) -> dict[str, np.ndarray]:
        logs = np.log(np.maximum(probabilities[:, codes], 1e-300))
        return {"x": np.arcsinh(logs[:, 0] - logs[:, 1]), "y": np.log10(strangeness.clip(0.01, 99))}

    traces: list[dict[str, Any]] = []
    for name, code, symbol in zip(review.pair, codes, SYMBOLS, strict=False):
        rows = np.flatnonzero(calibration.truth == code)
        rows = rows[:: -(-len(rows) // _MOST_DOTS)]
        dots = place(calibration.probabilities[rows], model.novelty.held_out[rows])
        traces.append(_markers(plain(name), colours[name], size=7, symbol=symbol) | dots)
    # The dots are single curves with equal classes, so the star is too.
    own = review.result if review.pooled is None else review.pooled.curves
    shown = slice(review.typical, review.typical + 1)
    star = place(
        model.aims.weigh(own.probabilities[shown], model.classes, -1), own.strangeness[shown]
    )
    traces.append(_markers("This case", INK, size=17, symbol="star") | star)

    reach = 1.15 * max(2.0, *(np.abs(trace["x"]).max() for trace in traces))
    heights = np.concatenate([[-0.2, 0.1], *(trace["y"] for trace in traces)])
    bottom, top = heights.min() - 0.08, heights.max() + 0.1
    ticks = {sign * np.arcsinh(np.log(odds)): _ODDS[odds] for odds in _ODDS for sign in (-1, 1)}
    multiples = np.array([0.01, 0.1, 0.25, 0.5, 1, 2, 4, 10, 50])
    region = {"type": "rect", "layer": "below", "line": {"width": 0}, "y0": bottom, "y1": 0}
    limit = {"type": "line", "y0": 0, "y1": 0, "line": {"color": NEUTRAL, "dash": "dash"}}
    corner = {"xref": "paper", "yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False}
    return new_figure(
        traces,
        height,
        xaxis={
            "title": {"text": "Odds between the two"},
            "range": [-reach, reach],
            "tickvals": list(ticks),
            "ticktext": list(ticks.values()),
            "showgrid": False,
        },
        yaxis={
            "title": {"text": "Distance"},
            "range": [bottom, top],
            "tickvals": np.log10(multiples),
            "ticktext": [f"{multiple:g}" for multiple in multiples],
            "showgrid": False,
        },
        showlegend=False,
        margin={"l": 10, "r": 10, "t": 22, "b": 10},
        annotations=[
            corner | {"x": side, "text": plain(name), "font": {"color": colours[name]}}
            for name, side in zip(review.pair, (1, 0), strict=True)
        ],
        shapes=[
            *(
                region | {"x0": 0, "x1": side * reach, "fillcolor": translucent(colours[name], 0.1)}
                for name, side in zip(review.pair, (1, -1), strict=True)
            ),
            limit | {"x0": -reach, "x1": reach},
        ],
    )


def _profile(review: CaseReview) -> Dataset:
    """The model's class means, on its axis."""
    model, names = review.model, review.model.intake.feature_names
    return Dataset(
        model.means, model.axis, model.unit, labels=np.array(model.classes), feature_names=names
    )


def _over_axis(review: CaseReview, traces: list[dict[str, Any]], height: int) -> go.Figure:
    model, profile = review.model, _profile(review)
    traces = [*traces, series(profile, review.curve, INK, "This case", width=1.1)]
    curves = [trace for trace in traces if "yaxis" not in trace]
    room = room_for_labels(curves) if model.intake.is_mr else {}
    return new_figure(
        traces,
        height,
        xaxis=data_axis(profile) | {"anchor": "free", "position": 0},
        yaxis={"title": {"text": "Value"}, "domain": [0.06, 1]} | room,
        yaxis2={"domain": [0, 0.04], "visible": False, "range": [0, 1], "fixedrange": True},
        annotations=metabolite_labels(model.axis) if model.intake.is_mr else [],
    )


def _region_strips(review: CaseReview) -> list[dict[str, Any]]:
    colours = class_colours(review.model.classes)
    margin = np.ptp(review.model.axis) / min(2 * len(review.curve), 400)
    strips = []
    for region in review.regions:
        colour = colours[review.pair[region.share < 0]]
        ends = np.array([region.low - margin, region.high + margin])
        strips.append(shaded(ends, np.zeros(2), np.ones(2), colour, yaxis="y2", fillcolor=colour))
    return strips


def _features_figure(review: CaseReview, shown: list[str], height: int) -> go.Figure:
    model, shapes = review.model, review.model.novelty.shapes
    names = model.intake.feature_names or ()
    chosen = [names.index(region.name) for region in review.regions] or range(min(6, len(names)))
    places, colours, bands = np.arange(len(chosen)), class_colours(model.classes), model.bands

    def standardised(values: np.ndarray) -> np.ndarray:
        return ((values - shapes.origin) / shapes.scale)[list(chosen)]

    traces = []
    for number, name in enumerate(shown, start=1):
        mean, high = standardised(bands[name].mean), standardised(bands[name].high)
        whiskers = {"array": high - mean, "width": 0, "color": colours[name]}
        traces.append(
            _markers(plain(name), colours[name], size=8)
            | {"x": places + 0.12 * number, "y": mean, "error_y": whiskers}
        )
    star = _markers("This case", INK, size=13, symbol="star")
    return new_figure(
        [*traces, star | {"x": places, "y": standardised(review.curve)}],
        height,
        xaxis={"tickvals": places, "ticktext": [plain(names[index]) for index in chosen]},
        yaxis={"title": {"text": "Deviations from average"}},
    )


def _markers(name: str, colour: str, **marker: Any) -> dict[str, Any]:
    style = {"color": colour, **marker}
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "marker": style,
        "hoverinfo": "name",
    }
