"""The Noise page's controls. Its density and level are the sidebar's, and move with them."""

from dataclasses import dataclass

import streamlit as st

from gclass.analysis.features import feature_label
from gclass.analysis.noise_plane import METHODS
from gclass.analysis.training import Pair, Study
from gclass.noise import KINDS
from gclass.ui.sidebar import NOISE_LEVELS
from gclass.ui.state import Workspace, set_control
from gclass.ui.widgets import switch

REPLICATES, ERRORS = "from replicates", "from an error sample"


@dataclass(frozen=True)
class NoiseChoices:
    """`measured` is REPLICATES, ERRORS, or None for the sidebar's density."""

    measured: str | None
    future_is_noisy: bool
    method: str


def noise_controls(space: Workspace) -> NoiseChoices:
    """One row: the noise, whether new curves will have it too, and how to correct for it."""
    density, level, future, method = st.columns([4, 4, 5, 4], gap="medium")
    if st.session_state.get("noise_density") not in (REPLICATES, ERRORS) or (
        st.session_state.get("noise_density_beside") != space.noise_kind
    ):
        st.session_state["noise_density"] = space.noise_kind
    st.session_state.update(noise_density_beside=space.noise_kind, noise_scale=space.noise_level)
    source = density.selectbox(
        "Noise in these curves",
        [*KINDS, REPLICATES, ERRORS],
        format_func=str.capitalize,
        key="noise_density",
        on_change=_share_density,
        persist_state="session",
        help="The density of each point's error. It is the sidebar's, unless you measure it.",
    )
    level.select_slider(
        "Its level",
        NOISE_LEVELS,
        format_func="{:g}".format,
        key="noise_scale",
        on_change=lambda: set_control("noise_level", st.session_state["noise_scale"]),
        help="The error's standard deviation (Cauchy: half-width), as a multiple of a point's "
        "typical deviation within a class.",
    )
    with future:
        answer = switch(
            "Will future curves be cleaner?",
            ["Yes", "No, as noisy"],
            key="future",
        )
    chosen = method.selectbox(
        "Correction",
        list(METHODS),
        format_func=METHODS.__getitem__,
        key="correction",
        bind="query-params",
        help="Deconvolution assumes nothing about the classes but needs hundreds of curves. The "
        "mixture is usually better with fewer, or when the noise in the features is near Gaussian.",
    )
    return NoiseChoices(None if source in KINDS else source, answer != "Yes", chosen)


def _share_density() -> None:
    if st.session_state["noise_density"] in KINDS:
        set_control("noise_kind", st.session_state["noise_density"])


def plane_controls(
    study: Study, pair: Pair, offered: list[int]
) -> tuple[tuple[int, int], tuple[int | None, bool | None]]:
    """The two features among those offered, and the boundary's (vertical axis, lower class)."""
    names = {feature: feature_label(study, feature) for feature in offered}
    with st.popover("Features and orientation", type="tertiary", icon=":material/tune:"):
        across = st.selectbox("Across", offered, format_func=names.__getitem__)
        others = [feature for feature in offered if feature != across]
        up = st.selectbox("Upward", others, format_func=names.__getitem__)
        axes = {None: "Chosen from the data", 1: "Upward", 0: "Across"}
        vertical = st.selectbox(
            "Axis of the boundary's height", list(axes), format_func=axes.__getitem__
        )
        classes = {None: "Chosen from the data", False: pair[0], True: pair[1]}
        lower = st.selectbox(
            "Class at lower values", list(classes), format_func=classes.__getitem__
        )
    return (across, up), (vertical, lower)
