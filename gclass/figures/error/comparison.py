"""Several rules' errors side by side."""

import pandas as pd
import plotly.graph_objects as go

from gclass.figures.style import ACCENT, NEUTRAL, new_figure

COMPARISON_CAPTION = (
    "All classes, on the same folds, with 95% intervals. The FDR rules are at a level of {:g}; the "
    "adaptive rule and PLS-DA tune themselves inside each fold. The lowest of several errors "
    "flatters its rule a little."
)


def comparison_figure(table: pd.DataFrame, classes: int) -> go.Figure:
    """The errors and intervals of a `comparison_table`, against the error of guessing."""
    chance = 1 - 1 / classes
    errors, low, high = table.iloc[:, 1:4].to_numpy().T
    markers = {
        "type": "scatter",
        "mode": "markers+text",
        "x": errors,
        "y": table["Rule"].tolist(),
        "marker": {"color": ACCENT, "size": 11},
        "error_x": {"array": high - errors, "arrayminus": errors - low, "color": ACCENT},
        "texttemplate": "%{x:.1%}",
        "textposition": "top right",
        "cliponaxis": False,
        "hovertemplate": "%{y}: %{x:.1%}<extra></extra>",
    }
    guessing = {"x0": chance, "x1": chance, "yref": "paper", "y0": 0, "y1": 1}
    label = {"x": chance, "yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False}
    return new_figure(
        [markers],
        260,
        margin={"l": 100, "r": 30, "t": 24, "b": 50},
        xaxis={
            "title": {"text": table.columns[1]},
            "tickformat": ".0%",
            "range": [0, 1.04 * max(chance, high.max())],
        },
        yaxis={"range": [len(table) - 0.5, -0.8]},
        shapes=[guessing | {"type": "line", "line": {"color": NEUTRAL, "dash": "dot"}}],
        annotations=[label | {"text": "Guessing", "font": {"color": NEUTRAL}}],
    )
