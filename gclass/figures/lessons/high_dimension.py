"""The charts of the lesson on high dimension."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from gclass import theory
from gclass.figures.lessons.parts import (
    axis,
    bound_lines,
    cursor,
    estimates,
    lesson_figure,
    log_axis,
)
from gclass.figures.style import (
    ACCENT,
    CONTRAST,
    NEUTRAL,
    PALETTE,
    line,
    shaded,
    translucent,
)
from gclass.lessons import high_dimension as lesson
from gclass.lessons.high_dimension import DimensionSetup, Sweep
from gclass.types import Floats

_COLOURS = {
    lesson.FISHER: CONTRAST,
    lesson.DIAGONAL: PALETTE[2],
    lesson.FDR: ACCENT,
    lesson.MEAN_DIFFERENCE: PALETTE[6],
    lesson.UNIVERSAL: PALETTE[3],
    lesson.KNOWN_FDR: PALETTE[5],
}
_LIMITS = (
    (lesson.FISHER, "learning_error", "Fisher", "≥ Proposition 2.1"),
    (
        lesson.MEAN_DIFFERENCE,
        "learning_error",
        "Mean difference",
        "≥ Proposition 2.2",
    ),
    (lesson.KNOWN_FDR, "excess", "FDR, known C: excess", "Rate of Theorem 4.1"),
)
_SMALL = 330


def error_and_angle_figure(result: Sweep, setup: DimensionSetup) -> go.Figure:
    """Each rule's error and angle side by side, under one legend."""
    angles = {"xaxis": "x2", "yaxis": "y2", "showlegend": False}
    traces = _banded(result, "risk") + _banded(result, "degrees", **angles)
    x = result.limits.index.to_numpy()
    best = np.full(len(x), theory.bayes_risk(setup.r))
    traces.append(line(x, best, NEUTRAL, "Best possible", dash="dot", width=1.5))
    return lesson_figure(
        traces,
        height=390,
        xaxis=_swept_axis(setup) | {"domain": [0, 0.43]},
        xaxis2=_swept_axis(setup) | {"domain": [0.57, 1], "anchor": "y2"},
        yaxis=axis("Error", range=[0, 0.55], tickformat=".0%", hoverformat=".1%"),
        yaxis2=axis(
            "Angle α to the best direction",
            anchor="x2",
            range=[0, 99],
            dtick=15,
            ticksuffix="°",
            hoverformat=".0f",
        ),
        shapes=[cursor(setup.position), cursor(setup.position) | {"xref": "x2"}],
    )


def limits_figure(result: Sweep, setup: DimensionSetup) -> go.Figure:
    """A panel for each rule that theory speaks of, so that a limit meets only its own curve."""
    x, traces, panels = result.limits.index.to_numpy(), [], {}
    for index, (rule, column, name, limit_name) in enumerate(_LIMITS):
        number, colour, limit = str(index + 1), _COLOURS[rule], result.limits[rule].to_numpy()
        place = {"xaxis": f"x{number}"}
        traces.append(line(x, result.repeats(rule, column).mean(axis=1), colour, name, **place))
        marked = {"mode": "lines+markers", "marker": {"size": 4}} | place
        traces += bound_lines(x, limit, (limit >= 0.5) | (limit == 0), colour, limit_name, **marked)
        start = index * 0.35
        panels[f"xaxis{number}"] = _swept_axis(setup) | {"domain": [start, start + 0.3]}
    heights = np.concatenate([trace["y"] for trace in traces])
    lowest = np.min(heights, where=heights > 1e-12, initial=0.01) / 2
    return lesson_figure(
        traces, _SMALL, yaxis=log_axis("Mean learning error, or excess", lowest), **panels
    )


def discoveries_figure(result: Sweep, setup: DimensionSetup) -> go.Figure:
    """How many informative and how many useless features each thresholded rule keeps."""
    x = result.limits.index.to_numpy()
    traces = [
        line(
            x,
            result.repeats(rule, column).mean(axis=1),
            _COLOURS[rule],
            rule if column == "true" else f"{rule}: false",
            dash=dash,
            legendgroup=rule,
            showlegend=column == "true",
        )
        for rule in lesson.THRESHOLDED
        for column, dash in (("true", "solid"), ("false", "dash"))
    ]
    return lesson_figure(
        traces,
        height=_SMALL,
        xaxis=_swept_axis(setup),
        yaxis=axis("Features kept", rangemode="tozero", hoverformat=".2f"),
        shapes=[cursor(setup.position)],
    )


def realised_fdr_figure(shares: dict[str, Floats], fdr: float) -> go.Figure:
    """The share of discoveries that are false, against the level that was asked for."""
    levels = np.array(lesson.LEVELS)
    traces = [
        estimates(
            levels,
            repeats.mean(axis=1),
            repeats.std(axis=1, ddof=1) / np.sqrt(repeats.shape[1]),
            _COLOURS.get(name, PALETTE[4]),
            name,
            mode="lines+markers",
        )
        for name, repeats in shares.items()
    ]
    traces.append(line(levels, levels, NEUTRAL, "Promised at most", dash="dot", width=1.5))
    share = {"tickformat": ".0%", "hoverformat": ".1%", "rangemode": "tozero"}
    return lesson_figure(
        traces,
        height=_SMALL,
        xaxis=axis("FDR level asked for", **share),
        yaxis=axis("False share of discoveries", **share),
        shapes=[cursor(fdr)],
    )


def _banded(result: Sweep, column: str, **options: Any) -> list[dict[str, Any]]:
    """Each rule's mean over the repeats, in a band from their 10th to their 90th percentile."""
    bands, means = [], []
    groups = result.outcomes.groupby(["rule", "position"])[column]
    table = np.column_stack([groups.mean(), groups.quantile(0.1), groups.quantile(0.9)])
    positions = result.limits.index.to_numpy()
    by_rule = dict(zip(sorted(_COLOURS), np.split(table, len(_COLOURS)), strict=True))
    for rule, colour in _COLOURS.items():
        defined = ~np.isnan(by_rule[rule][:, 0])
        x, (mean, low, high) = positions[defined], by_rule[rule][defined].T
        is_practical = rule in lesson.PRACTICAL
        shared = {"legendgroup": rule} | options
        fill = translucent(colour, 0.16 if is_practical else 0.08)
        bands.append(shaded(x, low, high, colour, fillcolor=fill, **shared))
        width = 3 if is_practical else 1.3
        means.append(line(x, mean, colour, rule, width=width, **shared))
    return bands + means


def _swept_axis(setup: DimensionSetup) -> dict[str, Any]:
    stops = lesson.STOPS[setup.along]
    scale = "log" if stops[0] > 0 else "linear"
    # Nine labels do not fit under a small chart; 48 is where the opening preset peaks.
    ticks = (10, 20, 48, 100, 300, stops[-1]) if setup.along == "p" else stops
    return axis(lesson.NAMES[setup.along], type=scale, tickvals=ticks, ticklabeloverflow="allow")
