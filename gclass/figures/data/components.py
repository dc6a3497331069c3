"""The score plot beside the plot of T² against Q."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gclass.analysis.components import Components
from gclass.dataset import Dataset
from gclass.figures.style import NEUTRAL, PALETTE, class_colours, line, new_figure, plain
from gclass.types import Ints

MOST_DOTS = 1500
_UNKNOWN = "Not given"


def components_figure(
    data: Dataset,
    components: Components,
    count: int,
    axes: tuple[int, int],
    colour: pd.Series | None,
) -> go.Figure:
    """Two components' scores, and the distances for `count` of them. A dot's data is its ID."""
    table = components.table(data.ids, count)
    rows = _drawn(table["Multiple of the limit"].to_numpy())
    colour = pd.Series(["Curves"] * len(data)) if colour is None else colour
    names = colour.iloc[rows].astype(object).fillna("").astype(str).replace("", _UNKNOWN).to_numpy()
    panels = (
        ("", *components.scores[:, list(axes)].T),
        ("2", table["T²"].to_numpy(), table["Q"].to_numpy()),
    )
    traces: list[dict[str, Any]] = []
    for name, members, marker in _groups(names, data.classes):
        own = rows[members]
        ids = data.ids[own].tolist()
        hover = [plain(f"{id}: {value}") for id, value in zip(ids, names[members], strict=True)]
        for panel, x, y in panels:
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "name": plain(name),
                    "legendgroup": plain(name),
                    "showlegend": bool(name) and not panel,
                    "x": x[own],
                    "y": y[own],
                    "xaxis": f"x{panel}",
                    "yaxis": f"y{panel}",
                    "marker": {"size": 8 if len(rows) < 300 else 5, "opacity": 0.8} | marker,
                    "unselected": {"marker": {"opacity": 0.5}},
                    "customdata": np.array(ids, dtype=object),
                    "hovertext": np.array(hover, dtype=object),
                    "hoverinfo": "text",
                }
            )
    turn = np.linspace(0, 2 * np.pi, 120)
    across, upward = np.sqrt(components.variances[list(axes)] * components.t_squared_limit(2))
    guide: dict[str, Any] = {"dash": "dash", "width": 1.2, "hoverinfo": "skip", "showlegend": False}
    t_limit, q_limit = components.t_squared_limit(count), components.q_limit(count)
    corner = np.array([0, t_limit, t_limit]), np.array([q_limit, q_limit, 0])
    traces.append(line(across * np.cos(turn), upward * np.sin(turn), NEUTRAL, "Limit", **guide))
    traces.append(line(*corner, NEUTRAL, "Limits", xaxis="x2", yaxis="y2", **guide))
    titles = [{"text": f"PC{axis + 1} ({components.shares[axis]:.1%})"} for axis in axes]
    return new_figure(
        traces,
        320,
        xaxis={"title": titles[0], "domain": [0, 0.5]},
        yaxis={"title": titles[1]},
        xaxis2={"title": {"text": f"T², {count} components"}, "domain": [0.64, 1], "anchor": "y2"},
        yaxis2={"title": {"text": "Q"}, "anchor": "x2"},
        margin={"l": 60, "r": 34, "t": 34, "b": 46},
        modebar={"orientation": "v"},
        coloraxis={"colorscale": "Viridis", "colorbar": {"thickness": 12}},
    )


def _drawn(reach: np.ndarray) -> Ints:
    """All rows, or the farthest and a fixed random draw of the others."""
    order = np.argsort(-reach, kind="stable")
    farthest, others = np.split(order, [MOST_DOTS // 3])
    drawn = np.random.default_rng(0).permutation(others)[: MOST_DOTS - len(farthest)]
    return np.sort(np.append(farthest, drawn))


def _groups(
    names: np.ndarray, classes: tuple[str, ...]
) -> list[tuple[str, np.ndarray, dict[str, Any]]]:
    """Each trace's name in the legend, its members among the dots, and its marker."""
    known = names != _UNKNOWN
    groups = [] if known.all() else [(_UNKNOWN, ~known, {"color": NEUTRAL})]
    levels = np.unique(names[known]).tolist()
    are_classes = set(levels) <= set(classes)
    if are_classes or len(levels) <= len(PALETTE):
        colours = class_colours(classes if are_classes else levels)
        return [(name, names == name, {"color": colours[name]}) for name in levels] + groups
    numbers = pd.to_numeric(pd.Series(names[known]), errors="coerce").to_numpy(float)
    if np.isfinite(numbers).all():
        return [("", known, {"color": numbers, "coloraxis": "coloraxis"}), *groups]
    # Too many for a legend, so the colours repeat and the pointer tells which is which.
    codes = np.searchsorted(levels, names[known].astype(str)) % len(PALETTE)
    scale = {"colorscale": list(PALETTE), "cmin": 0, "cmax": len(PALETTE) - 1}
    return [("", known, {"color": codes} | scale), *groups]
