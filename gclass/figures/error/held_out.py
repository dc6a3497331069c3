"""Held-out results: error against the FDR level, scores, ROC and confusion."""

import textwrap

import numpy as np
import plotly.graph_objects as go

from gclass.analysis.error.headline import the_rule
from gclass.analysis.naming import rule_name
from gclass.analysis.results import Analysis
from gclass.analysis.training import Pair
from gclass.evaluate.outcome import Validation
from gclass.figures.style import (
    ACCENT,
    CONTRAST,
    NEUTRAL,
    class_colours,
    histogram_traces,
    line,
    new_figure,
    plain,
    shaded,
    translucent,
)
from gclass.types import Ints
from gclass.words import counted

_GUIDE = {
    "type": "line",
    "yref": "paper",
    "y0": 0,
    "y1": 1,
    "line": {"color": NEUTRAL, "dash": "dot"},
}
_MOST_CELL_LABELS, _MOST_WRAPPED = 12, 6


def error_caption(analysis: Analysis) -> str:
    """What `error_figure` draws."""
    predicted = (
        "The Gaussian prediction comes from the same scores, so agreement only shows that they "
        "look Gaussian. "
    )
    return (
        f"Held-out errors of {the_rule(analysis.fdr_rule.settings.rule)}, which selects afresh in "
        f"each of {analysis.study.fold.max() + 1} folds; the band is a 95% interval. "
        f"{predicted * analysis.settings.traits.has_level}The lowest point is optimistic."
    )


def error_figure(analysis: Analysis, pair: Pair, height: int = 360) -> go.Figure:
    """The headline error and the pair's above, and its features below, by FDR level.

    A rule without a level is drawn as a level line across the usual FDR rule's errors.
    """
    curve, settings = analysis.error_by_level(pair), analysis.settings
    stops, (errors, low, high) = np.arange(len(curve.levels), dtype=float), curve.errors.T
    unit, pair_unit = (
        name.removeprefix("Balanced error ") for name in (curve.name, curve.pair_name)
    )
    traces = [
        shaded(stops, low, high, ACCENT),
        line(stops, errors, ACCENT, f"{rule_name(analysis.fdr_rule.settings.rule)}, {unit}"),
    ]
    here, shapes = float(np.searchsorted(curve.levels, settings.fdr)), []
    if settings.traits.has_level:
        if curve.has_own_pair:
            traces.append(line(stops, curve.observed, CONTRAST, pair_unit.capitalize(), width=1.2))
        prediction = "Its Gaussian prediction" if curve.has_own_pair else "Gaussian prediction"
        traces.append(line(stops, curve.predicted, CONTRAST, prediction, dash="dash", width=1.2))
        shapes.append(_GUIDE | {"x0": here, "x1": here})
    else:
        level = np.full(len(stops), analysis.error.value)
        traces.append(
            line(stops, level, CONTRAST, f"{rule_name(settings.rule)}, which has no level")
        )
    lower = {"yaxis": "y2", "showlegend": False}
    traces.append(line(stops, curve.selected, NEUTRAL, "Features selected", **lower))
    return new_figure(
        traces,
        height,
        xaxis={
            "title": {"text": "FDR level b<sub>p</sub>"},
            "tickvals": stops,
            "ticktext": [f"{each:g}" for each in curve.levels],
            "anchor": "y2",
        },
        yaxis={
            "domain": [0.28, 1],
            "title": {"text": "Balanced error"},
            "tickformat": ".0%",
            "hoverformat": ".1%",
            "rangemode": "tozero",
        },
        yaxis2={
            "domain": [0, 0.2],
            "title": {"text": "Features"},
            "rangemode": "tozero",
            "nticks": 3,
        },
        shapes=shapes,
        hovermode="x unified",
    )


def score_caption(analysis: Analysis, pair: Pair) -> str:
    """What `score_figure` draws."""
    unscored = sum(np.isnan(own).sum() for own in analysis.by_curve.pair_scores(*pair))
    return (
        f"{analysis.subject(by_sample=False)}. Right of the dotted line, {pair[1]} is called."
        + f" Not drawn: {unscored:,} whose fold selected nothing." * bool(unscored)
    )


def score_figure(analysis: Analysis, pair: Pair, height: int = 320) -> go.Figure:
    """Each class's held-out scores, with the boundary at 0. See `rows_in_bar` for a bar's data."""
    validation = analysis.by_curve
    scores = zip(pair, validation.pair_scores(*pair), strict=True)
    judged = {name: own[~np.isnan(own)] for name, own in scores}
    bars = histogram_traces(judged, class_colours(validation.classes.tolist()))
    unit = "standard deviations" if analysis.settings.traits.has_level else "log odds"
    return new_figure(
        [trace | {"customdata": trace["x"].tolist()} for trace in bars],
        height,
        barmode="overlay",
        xaxis={"title": {"text": f"Held-out score ({unit})"}},
        yaxis={
            "title": {"text": f"Share of the class's {analysis.curve_noun}s"},
            "tickformat": ".0%",
        },
        shapes=[_GUIDE | {"x0": 0, "x1": 0}],
    )


def rows_in_bar(analysis: Analysis, pair: Pair, middle: float) -> Ints:
    """The curves of either class in the bar of `score_figure` whose `customdata` this is."""
    validation, bars = analysis.by_curve, score_figure(analysis, pair).data
    rows = np.concatenate(
        [np.flatnonzero(validation.truth == code) for code in analysis.study.pair_codes(pair)]
    )
    scores, width = np.concatenate(validation.pair_scores(*pair)), bars[0].width
    middles = np.concatenate([trace.x for trace in bars])
    # Far outliers are drawn in the end bars.
    place = np.clip((np.floor(scores / width) + 0.5) * width, middles.min(), middles.max())
    return rows[np.abs(place - middle) < width / 2]


def roc_figure(validation: Validation, pair: Pair, height: int = 320) -> go.Figure:
    """The ROC of detecting the pair's second class."""
    roc, ends = validation.roc(*pair), np.array([0.0, 1.0])
    share = {"tickformat": ".0%", "range": [-0.02, 1.02]}
    return new_figure(
        [
            line(ends, ends, NEUTRAL, "Chance", dash="dot", width=1),
            line(roc.false_positive_rate, roc.true_positive_rate, ACCENT, f"AUC {roc.auc:.3f}"),
        ],
        height,
        xaxis={"title": {"text": "False positives"}} | share,
        yaxis={"title": {"text": "True positives"}} | share,
    )


def _tick(name: str, classes: int) -> str:
    """A class's name, on two lines where there are few enough classes to have room for that."""
    lines = 2 if classes <= _MOST_WRAPPED else 1
    return "<br>".join(
        map(plain, textwrap.wrap(name, 28 // lines, max_lines=lines, placeholder="…"))
    )


def confusion_caption(analysis: Analysis, *, by_sample: bool) -> str:
    """What `confusion_figure` draws."""
    held_out = analysis.by_sample.held_out if by_sample else analysis.by_curve
    guessed = int(held_out.undecided.sum())
    is_divided = by_sample and analysis.by_sample.samples < len(held_out.truth)
    return (
        f"{analysis.subject(by_sample=by_sample)}: counts, shaded by their share of the true class."
        + " One with curves of several classes counts in each." * is_divided
        + f" The {guessed:,} that it could only guess are shared out evenly." * bool(guessed)
    )


def confusion_figure(validation: Validation, height: int, noun: str) -> go.Figure:
    """Counts of true against called classes. A cell's `customdata` is its place, row by row."""
    counts = validation.confusion
    names = {
        "tickvals": list(range(len(counts))),
        "ticktext": [_tick(name, len(counts)) for name in validation.classes],
        "showgrid": False,
    }
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    cells = {
        "type": "heatmap",
        "z": shares,
        "zmin": 0,
        "zmax": 1,
        "hoverinfo": "skip",
        "colorscale": [[0, translucent(ACCENT, 0.06)], [1, translucent(ACCENT, 0.7)]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    # Unlike a heat map's cells, markers can be clicked, and their text takes the theme's colour.
    has_room = len(counts) <= _MOST_CELL_LABELS
    rows, columns = np.nonzero((counts > 0) | has_room)
    found = zip(counts[rows, columns], shares[rows, columns], strict=True)
    numbers = {
        "type": "scatter",
        "mode": "markers+text" if has_room else "markers",
        "x": columns,
        "y": rows,
        "marker": {"color": translucent(ACCENT, 0)},
        "text": [f"{count:,}" for count in counts[rows, columns]],
        "customdata": (rows * len(counts) + columns).tolist(),
        "hovertext": [
            f"{counted(n, noun, f'{noun}s')}, {share:.0%} of the class" for n, share in found
        ],
        "hoverinfo": "text",
    }
    ends = [-0.5, len(counts) - 0.5]
    return new_figure(
        [cells, numbers],
        height,
        showlegend=False,
        margin={"l": 80, "r": 20, "t": 28, "b": 60},
        hoverdistance=-1 if has_room else 10,
        xaxis={"title": {"text": f"Held-out call, by {noun}"}, "range": ends} | names,
        yaxis={"title": {"text": "True class"}, "range": ends[::-1]} | names,
    )
