"""The two features that a visitor has chosen to look at."""

import streamlit as st

from gclass.analysis.features.selection import feature_label
from gclass.analysis.regions import Candidates
from gclass.ui.shell.session import bound
from gclass.ui.shell.state import Workspace, keep_in_url

_AXES = ("across", "upward")


def feature_controls(space: Workspace, offered: Candidates) -> tuple[int, int]:
    """Across and Upward. The strongest two are shown until one is chosen; then both stay."""
    study, planes = space.study, _planes(space)
    held = planes.get(_features_meant(space))
    if held and len(set(held) & set(offered.features.tolist())) < 2:
        held = None
    plane = held or (offered.choices[0], offered.choices[1])

    def choose(side: int, feature: int) -> None:
        chosen = (feature, plane[1]) if side == 0 else (plane[0], feature)
        planes[_features_meant(space)] = plane[::-1] if chosen[0] == chosen[1] else chosen

    names = {index: feature_label(study, index) for index in (*offered.choices, *plane)}
    for side, axis in enumerate(_AXES):
        saved = bound(f"plane_{axis}", plane[side], lambda new, side=side: choose(side, new))  # type: ignore[misc]
        st.selectbox(axis.capitalize(), list(names), format_func=names.__getitem__, **saved)
        keep_in_url(axis, str(plane[side]) if held else None)
    return plane


def _planes(space: Workspace) -> dict[object, tuple[int, int]]:
    """This tab's choices, at first those of its address."""
    if "planes" not in st.session_state:
        linked = [st.query_params.get(axis, "") for axis in _AXES]
        is_valid = all(text.isdecimal() and len(text) < 10 for text in linked)
        chosen = {_features_meant(space): tuple(map(int, linked))} if is_valid else {}
        st.session_state["planes"] = chosen
    return st.session_state["planes"]


def _features_meant(space: Workspace) -> object:
    """All that decides which feature a number stands for."""
    data = space.study.data
    return space.source, space.study.basis.wavelet, hash((data.axis.tobytes(), data.feature_names))
