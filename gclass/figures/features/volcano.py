"""Named features by the size and the significance of their change."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gclass.analysis.features.named import ADJUSTED, EFFECT, FOLD_CHANGE, SIGNIFICANT
from gclass.analysis.training import Pair
from gclass.figures.style import NEUTRAL, class_colours, new_figure, plain

_MOST_DOTS, _MOST_NAMED, _LONGEST_NAME = 3000, 10, 24


def volcano_caption(noun: str) -> str:
    """What `volcano_figure` draws; `noun` is one sample's."""
    return (
        f"Rank tests by {noun}, which no rule has a part in. Features above the dashed line pass "
        f"at an FDR level of {SIGNIFICANT:g}, and have the colour of the class that has more."
    )


def volcano_figure(
    tests: pd.DataFrame, pair: Pair, classes: Sequence[str], height: int = 340
) -> go.Figure:
    """The table of `rank_tests`. A dot's data is its feature's number."""
    tests = tests.dropna(subset=ADJUSTED)
    if len(tests) > _MOST_DOTS:
        # The strongest half, and an even draw of the cloud below them.
        rest = np.linspace(_MOST_DOTS // 2, len(tests) - 1, _MOST_DOTS // 2, dtype=int)
        tests = tests.iloc[np.append(np.arange(_MOST_DOTS // 2), rest)]
    x, title = _changes(tests)
    y = -np.log10(np.maximum(tests[ADJUSTED].to_numpy(), 1e-300))
    names, passes = tests["Feature"].to_numpy(), tests[ADJUSTED].to_numpy() <= SIGNIFICANT
    higher, colours = tests["More in"].to_numpy(), class_colours(classes)
    groups = [("Not significant", NEUTRAL, ~passes)]
    groups += [(f"More in {name}", colours[name], passes & (higher == name)) for name in pair]
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": plain(name),
            "x": x[own],
            "y": y[own],
            "marker": {"color": colour, "size": 8 if len(tests) < 300 else 5, "opacity": 0.8},
            "unselected": {"marker": {"opacity": 0.6}},
            "customdata": tests.index[own].tolist(),
            "hovertext": [plain(feature) for feature in names[own]],
            "hoverinfo": "text",
        }
        for name, colour, own in groups
    ]
    level = -np.log10(SIGNIFICANT)
    limit = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": level, "y1": level}
    reach, top = 1.25 * np.abs(x).max(initial=0.1), 1.15 * y.max(initial=level)
    return new_figure(
        traces,
        height,
        xaxis={
            "title": {"text": f"{title}, {plain(pair[1])} over {plain(pair[0])}"},
            "range": [-reach, reach],
            "zeroline": True,
        },
        yaxis={"title": {"text": "−log₁₀ adjusted p"}, "range": [-0.03 * top, top]},
        shapes=[limit | {"line": {"color": NEUTRAL, "dash": "dash", "width": 1}}],
        annotations=_labels(names[passes], x[passes], y[passes], reach, top),
        showlegend=True,
    )


def _changes(tests: pd.DataFrame) -> tuple[np.ndarray, str]:
    """Where the dots lie across. A feature that one class lacks lies just beyond all others."""
    if tests[FOLD_CHANGE].isna().any():
        return tests[EFFECT].fillna(0).to_numpy(), "Effect size"
    with np.errstate(divide="ignore"):
        logs = np.log2(tests[FOLD_CHANGE].to_numpy())
    edge = 1.1 * np.abs(logs[np.isfinite(logs)]).max(initial=1)
    return logs.clip(-edge, edge), "log₂ fold change"


def _labels(
    names: np.ndarray, x: np.ndarray, y: np.ndarray, reach: float, top: float
) -> list[dict[str, Any]]:
    """The strongest features' names, without any that would cover another."""
    labels: list[dict[str, Any]] = []
    style = {"showarrow": False, "yshift": 11, "font": {"size": 11}}
    for name, across, up in zip(names[: 5 * _MOST_NAMED], x, y, strict=False):
        if all(abs(across - at["x"]) > reach / 4 or abs(up - at["y"]) > top / 16 for at in labels):
            short = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
            labels.append(style | {"x": across, "y": up, "text": plain(short)})
    return labels[:_MOST_NAMED]
