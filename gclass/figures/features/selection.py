"""The selected coefficients: their map, their tests, and one of them in detail."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gclass.analysis.envelopes import Envelope
from gclass.analysis.features.selection import Selection, feature_label
from gclass.analysis.naming import curve_noun, rule_name
from gclass.analysis.training import Pair, Study
from gclass.figures.curves import band_traces, data_axis, metabolite_labels, series
from gclass.figures.style import (
    ACCENT,
    CONTRAST,
    NEUTRAL,
    class_colours,
    histogram_traces,
    line,
    new_figure,
    plain,
)
from gclass.types import Floats

MOST_MARKERS = 200
_DETAIL_HEIGHT = 250
_STYLES: tuple[dict[str, Any], ...] = (
    {"color": ACCENT, "symbol": "circle", "opacity": 0.85},
    {"color": CONTRAST, "symbol": "diamond-open", "line": {"width": 1.5}},
)
_NAMES = ("Linear: means differ", "Quadratic: variances differ")


def map_caption(selection: Selection) -> str:
    """What `feature_map` draws."""
    is_cut = len(selection.ranked[0]) > MOST_MARKERS
    return (
        f"{rule_name(selection.settings.rule)}. {selection.by_kind()} Top: class means. Middle: "
        f"{'the strongest of ' * is_cut}the selected features; larger is stronger. Bottom: the "
        f"discriminant; signal where it is positive speaks for {selection.pair[1]}."
    )


def feature_map(
    selection: Selection, discriminant: Floats, bands: Mapping[str, Envelope], height: int = 385
) -> go.Figure:
    """Class means, the selected coefficients by position and scale, and the discriminant."""
    study, data, basis = selection.study, selection.study.data, selection.study.basis
    kinds, features = (part[:MOST_MARKERS] for part in selection.ranked)
    evidence = -np.log10(np.maximum(selection.tests.adjusted[kinds, features], 1e-300))
    if basis.wavelet is None:
        heights = evidence
        rows: dict[str, Any] = {"title": {"text": "−log₁₀ adjusted p"}, "rangemode": "tozero"}
    else:
        depth = int(np.log2(basis.scale[0]))
        heights = np.log2(basis.scale[features]) + basis.is_average[features]
        ticks = [*(str(2**level) for level in range(1, depth + 1)), "average"]
        step = -(-len(ticks) // 6)
        rows = {
            "title": {"text": "Scale (points)"},
            "tickvals": list(range(len(ticks), 0, -step)),
            "ticktext": ticks[::-step],
            "range": [0.3, depth + 1.7],
        }
    sizes = 7 + 7 * np.sqrt(evidence / max(evidence.max(initial=0), 1))
    traces = band_traces(data, bands, selection.pair)
    for kind in reversed(range(len(selection.kinds))):
        own = kinds == kind
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": _NAMES[kind],
                "legendrank": 1001 + kind,
                "x": study.position(basis.centre[features[own]]),
                "y": heights[own],
                "yaxis": "y2",
                "marker": _STYLES[kind] | {"size": sizes[own]},
                "unselected": {"marker": {"opacity": 0.6}},
                "customdata": features[own].tolist(),
                "hovertext": [plain(feature_label(study, index)) for index in features[own]],
                "hoverinfo": "text",
            }
        )
    weights = series(data, discriminant, ACCENT, "Weight", yaxis="y3", width=1.3, showlegend=False)
    if not data.is_curve:
        # Thousands of dots at zero would say nothing, slowly.
        used = np.flatnonzero(weights["y"])
        weights |= {key: np.asarray(weights[key])[used] for key in ("x", "y", "text")}
    traces.append(weights)
    return new_figure(
        traces,
        height,
        xaxis=data_axis(data) | {"anchor": "y3"},
        yaxis={"domain": [0.6, 1], "title": {"text": "Class mean"}},
        yaxis2={"domain": [0.22, 0.57], "fixedrange": True} | rows,
        yaxis3={"domain": [0, 0.19], "title": {"text": "Weight"}, "zeroline": True, "nticks": 3},
        annotations=metabolite_labels(data.axis) if data.acquisitions else [],
    )


def step_figure(selection: Selection, height: int = 380) -> go.Figure:
    """The sorted p-values against the Benjamini–Hochberg line. A dot's data is its feature."""
    traces, level = [], selection.settings.fdr
    tested = max(int(np.sum(~np.isnan(selection.tests.pvalue[0]))), 1)
    for kind, passed in enumerate(selection.selected.sum(axis=1)):
        order = np.argsort(selection.tests.pvalue[kind], kind="stable")
        ordered = np.maximum(selection.tests.pvalue[kind, order], 1e-300)
        # On a logarithmic axis the high ranks crowd together, so few of them need drawing.
        ranks = np.union1d(np.geomspace(1, tested, 400).round().astype(int), [max(passed, 1)])
        colour = _STYLES[kind]["color"]
        marker = {
            "color": colour,
            "size": np.where(ranks <= passed, 6, 0),
            "opacity": 1,
            "line": {"width": 0},
        }
        name = _NAMES[kind]
        traces.append(
            line(
                ranks,
                ordered[ranks - 1],
                colour,
                name,
                mode="lines+markers",
                marker=marker,
                customdata=order[ranks - 1].tolist(),
                width=1,
            )
        )
    ends = np.array([1, tested])
    traces.append(
        line(ends, level * ends / tested, NEUTRAL, "b<sub>p</sub> × rank / tests", dash="dash")
    )
    return new_figure(
        traces,
        height,
        xaxis={"type": "log", "title": {"text": "Rank"}},
        yaxis={"type": "log", "title": {"text": "p-value"}},
    )


def atom_figure(study: Study, pair: Pair, bands: Mapping[str, Envelope], index: int) -> go.Figure:
    """One coefficient's wavelet over the class means."""
    data = study.data
    traces = band_traces(data, bands, pair)
    traces.append(series(data, study.basis.atom(index), ACCENT, "Wavelet", yaxis="y2"))
    return new_figure(
        traces,
        _DETAIL_HEIGHT,
        xaxis=data_axis(data),
        yaxis={"title": {"text": "Class mean"}},
        yaxis2={"overlaying": "y", "visible": False},
    )


def distribution_figure(study: Study, pair: Pair, index: int) -> go.Figure:
    """One coefficient's values in each class."""
    values = {
        name: study.features[study.codes == code, index]
        for name, code in zip(pair, study.pair_codes(pair), strict=True)
    }
    return new_figure(
        histogram_traces(values, class_colours(study.data.classes)),
        _DETAIL_HEIGHT,
        barmode="overlay",
        xaxis={"title": {"text": "Value of the feature"}},
        yaxis={
            "title": {"text": f"Share of the class's {curve_noun(study.data)}s"},
            "tickformat": ".0%",
        },
    )
