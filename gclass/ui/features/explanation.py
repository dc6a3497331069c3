"""The Features page's account of the adaptive rule."""

import numpy as np
import streamlit as st

from gclass.analysis.features.explanation import Explanation, view_table
from gclass.analysis.training import labels_of
from gclass.figures.features.explanation import explanation_figure
from gclass.ui.features.detail import feature_chart
from gclass.ui.shell import results
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import chart, opened, plain, table

_MOST_LISTED = 500


def explanation_panel(space: Workspace) -> None:
    """One curve's decision, and the views' shares."""
    data, pair, rule = space.study.data, space.pair, results.analysis(space).fitted
    labels = labels_of(data)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("The adaptive rule's decision on", width="content")
        # Numbered, because a select box tells its options apart by their text.
        row = st.selectbox(
            "Curve",
            _listed(space),
            format_func=lambda row: f"{row + 1}. {data.ids[row]} ({labels[row]})",
            key="explained_curve",
            label_visibility="collapsed",
            width=360,
        )
    curve = data.values[row]
    decision = Explanation.of(data, pair, rule.evidence(curve, *pair))
    figure = explanation_figure(decision, results.bands(space), curve)
    caption = (
        f"Bars above zero speak for {pair[1]}, those below for {pair[0]}. They add up to log odds "
        f"of {decision.amounts.sum():+.2f}. The rule has seen this curve; the Case page judges it "
        "unseen."
    )
    if data.is_curve:
        chart(figure, plain(caption), key="adaptive_curve")
    else:
        feature_chart(space, figure, caption, key="adaptive_curve")
    if fold := opened("The rule's views and their shares"):
        config = {
            "Share": st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1),
            "Log odds, this curve": st.column_config.NumberColumn(format="%+.2f"),
        }
        with fold:
            table(view_table(rule, curve, pair), "adaptive_views", column_config=config)
            st.caption("Each view earns its share by predicting samples that it has not seen.")


def explanation_code(space: Workspace) -> str:
    row = st.session_state.get("explained_curve", 0)
    return (
        f"log_odds = analysis.fitted.evidence(data.values[{row}], *pair)\n"
        'print(f"Log odds: {log_odds.sum():+.2f}", analysis.fitted.view_shares())'
    )


def _listed(space: Workspace) -> list[int]:
    labels = labels_of(space.study.data)
    return [
        row for name in space.pair for row in np.flatnonzero(labels == name)[:_MOST_LISTED].tolist()
    ]
