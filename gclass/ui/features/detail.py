"""One clicked coefficient: its wavelet and its class distributions."""

import plotly.graph_objects as go
import streamlit as st

from gclass.analysis.features.selection import feature_label
from gclass.figures.features.selection import atom_figure, distribution_figure
from gclass.ui.shell import results
from gclass.ui.shell.detail import clicked_in, drawer
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import chart, plain


def feature_chart(space: Workspace, figure: go.Figure, caption: str, *, key: str) -> None:
    """A chart whose `customdata` are features, each of which opens in the drawer."""
    index = clicked_in(figure, f"{plain(caption)} Click a feature for more.", key=key)
    if index is not None:
        drawer("Feature", lambda: _feature(space, index))


def _feature(space: Workspace, index: int) -> None:
    study, pair = space.study, space.pair
    st.markdown(f"**{plain(feature_label(study, index))}**")
    if study.basis.wavelet is not None:
        chart(
            atom_figure(study, pair, results.bands(space), index),
            "The feature is a curve multiplied by this wavelet, and summed.",
            key="atom",
        )
    chart(
        distribution_figure(study, pair, index),
        "A shift between the classes makes it linear; unequal widths make it quadratic.",
        key="distribution",
    )
