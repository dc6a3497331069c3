"""The score plot: who groups with whom, and which curves lie outside."""

import streamlit as st

from gclass.analysis.components import LEVEL, colourings, outliers, principal_components
from gclass.figures.data.components import MOST_DOTS, components_figure
from gclass.ui.data.curve import chart_of_curves, curve_list
from gclass.ui.shell.cache import cached
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import opened, table, wrapping_columns


def components_panel(space: Workspace) -> str:
    data = space.data
    components, known = cached(principal_components, data), colourings(data)
    numbers = range(components.count)
    left, across, upward, right, last = wrapping_columns([3, 2, 2, 2, 4], 90, key="pca_controls")
    colour = left.selectbox("Colour by", list(known), key="pca_colour", persist_state="session")
    axes = (
        across.selectbox("Across", numbers, format_func=lambda number: f"PC{number + 1}"),
        upward.selectbox("Up", numbers, 1, format_func=lambda number: f"PC{number + 1}"),
    )
    count = right.selectbox(
        "Components", range(2, components.count + 1), components.usual_count - 2
    )
    distances = components.table(data.ids, count)
    outside = outliers(distances)
    with last:
        curve_list(f"{len(outside):,} of {len(data):,} beyond a limit", outside, key="pca")
    if axes[0] == axes[1]:
        st.info("Choose two different components.")
    else:
        drawn = (
            f" The {MOST_DOTS // 3} farthest and {MOST_DOTS - MOST_DOTS // 3:,} others are drawn."
        )
        chart_of_curves(
            space,
            components_figure(data, components, count, axes, known.get(colour or "")),
            "Click a dot to open its curve. T² is a prepared curve's distance within the "
            f"components, and Q what they leave of it. Each dashed limit holds about {LEVEL:.0%} "
            f"of a uniform cohort.{drawn * (len(data) > MOST_DOTS)}",
            key="pca",
        )
    if fold := opened("Scores and distances, the farthest first"):
        with fold:
            table(distances.sort_values("Multiple of the limit", ascending=False), "components")
    return f"""
from gclass.analysis.components import outliers, principal_components

prepared = settings.preparation.apply(raw)
components = principal_components(prepared)
outside = outliers(components.table(prepared.ids, {count}))
print(f"{{len(outside):,}} of {{len(prepared):,}} beyond a limit:", *outside)
print("Shares of the variance:", *map("{{:.1%}}".format, components.shares))
"""
