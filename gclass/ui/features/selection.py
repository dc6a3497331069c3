"""The Features page's account of an FDR rule: the coefficients that pass."""

import streamlit as st

from gclass.figures.features.selection import feature_map, map_caption, step_figure
from gclass.ui.features.detail import feature_chart
from gclass.ui.features.evidence import selects_nothing
from gclass.ui.shell import results
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import opened, plain, table

_TERMS = (
    r"Per feature, with class means $m_0, m_1$, variances $v_0, v_1$, $\Delta = m_1 - m_0$ and "
    r"$y = x - (m_0 + m_1)/2$, the score adds up"
)
_SCORE = (
    r"\underbrace{\tfrac12\big(\tfrac1{v_1}+\tfrac1{v_0}\big)\Delta\,y}_{\text{linear}}"
    r"\;\underbrace{-\,\tfrac12\big(\tfrac1{v_1}-\tfrac1{v_0}\big)\big(y^2+\tfrac{\Delta^2}4\big)"
    r"-\tfrac12\ln\tfrac{v_1}{v_0}}_{\text{quadratic}}"
)


def selection_panel(space: Workspace) -> None:
    selection = results.selection(space)
    if not selects_nothing(space):
        figure = feature_map(selection, selection.discriminant(), results.bands(space))
        feature_chart(space, figure, map_caption(selection), key="feature_map")
    floor = selection.noise_floor
    for remark in filter(None, (floor and floor.text(), selection.overlooked())):
        st.info(plain(remark))
    if (selection.count or floor) and (fold := opened("Table of the selected features")):
        with fold:
            formats = {"Adjusted p-value": "%.2g", "Statistic": "%.3g"}
            config = {name: st.column_config.NumberColumn(format=f) for name, f in formats.items()}
            table(selection.table(), "features", ["Share of folds"], column_config=config)
            st.caption(
                "A feature that differs in both ways has two rows. The statistic is Welch's T for "
                "a linear one and, for a quadratic one or the noise floor, the ratio of variances "
                "(published tests: their standardised difference). A feature that few folds "
                "select owes its place to a few curves."
            )
    if fold := opened("Benjamini–Hochberg steps"):
        with fold:
            caption = (
                "The p-values in ascending order. Everything up to the last one under the dashed "
                "line is selected."
            )
            feature_chart(space, step_figure(selection), caption, key="steps")
    if fold := opened("Formulas"):
        fold.markdown(_TERMS)
        fold.latex(_SCORE)
        fold.markdown(
            "over the selected features. A quadratic one keeps its linear term, except with the "
            "published tests."
        )


def selection_code(_: Workspace) -> str:
    return (
        "features = gclass.selected_features(data, pair, settings)\n"
        "weights = analysis.selection(pair).discriminant()"
    )
