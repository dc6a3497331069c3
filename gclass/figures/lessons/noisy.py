"""Figures of the lesson on noisy boundaries."""

import numpy as np
import plotly.graph_objects as go

from gclass.figures.lessons.parts import axis, cursor, estimates, lesson_figure, two_panels
from gclass.figures.noise import RULE_LINES, boundary, markers
from gclass.figures.style import ACCENT, CONTRAST, NEUTRAL, PALETTE, line
from gclass.lessons.noisy import GRID, Trial
from gclass.lessons.noisy_rates import RULES, Sweep

_HEIGHT = 330


def scene_figure(trial: Trial, bandwidth: float) -> go.Figure:
    """The clean points, which no rule sees, beside the noisy ones and what the rules learn."""
    learned = {
        "Naive": trial.naive,
        "Smoothed": trial.smoothed,
        "Corrected": trial.corrected[bandwidth],
    }
    traces = []
    for panel, points in (("x", trial.clean), ("x2", trial.noisy)):
        place = {"xaxis": panel, "showlegend": panel == "x"}
        for label, name in enumerate(("Class f", "Class g")):
            traces.append(markers(points[trial.labels == label], PALETTE[label], name, **place))
        traces.append(boundary(GRID, GRID, trial.bayes, "Bayes", **place))
    traces += [
        boundary(GRID, GRID, each.scores, name, xaxis="x2") for name, each in learned.items()
    ]
    xaxis, yaxis = (axis(name, range=[0, 1], showgrid=False, dtick=1) for name in ("x₁", "x₂"))
    panels = two_panels(("Clean: to classify", "Noisy: to learn from"), xaxis)
    return lesson_figure(traces, 380, yaxis=yaxis, **panels)


def bandwidth_figure(trial: Trial, bandwidth: float) -> go.Figure:
    """Excess error against bandwidth, with the uncorrected rules as level lines."""
    factors = np.array(list(trial.corrected))
    excess = np.array([rule.distances.excess_points for rule in trial.corrected.values()])
    traces = [line(factors, excess, ACCENT, "Corrected", mode="lines+markers")]
    for name, rule in (("Naive", trial.naive), ("Smoothed", trial.smoothed)):
        colour, dash = RULE_LINES[name]
        level = np.full(len(factors), rule.distances.excess_points)
        traces.append(line(factors, level, colour, name, dash=dash))
    return lesson_figure(
        traces,
        _HEIGHT,
        xaxis=axis("Bandwidth ÷ the data's choice", type="log", tickvals=[0.5, 1, 2]),
        yaxis=axis("Excess error (points)", rangemode="tozero"),
        shapes=[cursor(bandwidth)],
    )


def rates_figure(sweep: Sweep) -> go.Figure:
    """Observed errors on log-log axes; each exponent is a line through a rule's first point."""
    sizes, means = sweep.sizes, sweep.d_fg.mean(axis=-1)
    errors = sweep.d_fg.std(axis=-1, ddof=1) / np.sqrt(sweep.d_fg.shape[-1])
    traces = [
        estimates(sizes, mean, error, colour, f"{name}: {slope:.2f}", mode="lines+markers")
        for name, colour, mean, error, slope in zip(
            RULES, (NEUTRAL, CONTRAST, ACCENT), means, errors, sweep.slopes, strict=True
        )
    ]
    exponents = sweep.theory.d_fg
    unproved = "" if sweep.theory.upper_applies else " (needs γ > 1)"
    for name, exponent, start, colour, dash in (
        ("Theory without noise", exponents.noise_free, means[0, 0], NEUTRAL, "dash"),
        ("Lower bound", exponents.lower, means[2, 0], ACCENT, "dash"),
        (f"Upper bound{unproved}", exponents.upper, means[2, 0], ACCENT, "dot"),
    ):
        decay = start * (sizes / sizes[0]) ** -exponent
        traces.append(line(sizes, decay, colour, f"{name}: {exponent:.2f}", dash=dash, width=1.5))
    return lesson_figure(
        traces,
        _HEIGHT,
        xaxis=axis("Points per class", type="log", tickvals=sizes, tickformat=","),
        yaxis=axis(
            "d<sub>fg</sub>, twice the excess error", type="log", dtick="D2", tickformat="~g"
        ),
    )
