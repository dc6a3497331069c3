"""The sidebar: the project, the data set, and the controls that act on the open page."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st

from gclass.analysis.examples import EXAMPLES
from gclass.analysis.settings import Settings
from gclass.errors import GclassError
from gclass.noise import KINDS, densities
from gclass.ui.noise.sidebar import NAMED, link_restored_choices
from gclass.ui.shell import session, state
from gclass.ui.shell.acting import acting
from gclass.ui.shell.controls import CONTROLS, draw, follow_link, order_key, value
from gclass.ui.shell.projects import project_bar
from gclass.ui.shell.widgets import plain


def sidebar(page: str) -> None:
    """Draw the sidebar, and leave its choices where `state.workspace` finds them."""
    with st.sidebar:
        # First, so that a project whose settings cannot be used can still be left or deleted.
        project_bar()
        state.restore_controls()
        if state.is_following_link():
            follow_link()
            if page == "Noise":
                link_restored_choices()
        space = _workspace(_source(), page)
        shown = acting(page, space)
        # Each group keeps its place, so that one which comes or goes remounts no other.
        with st.container(key="sidebar_noise"):
            _noise_controls(space, shown)
        with st.container(key="sidebar_pair"):
            space = _pair(space, "pair" in shown)
        for key in ("rule", "fdr"):
            with st.container(key=f"sidebar_{key}"):
                if key in shown:
                    draw(key)
        _folded_controls(space, shown)
    st.session_state.update(workspace=space, link_followed=True)
    session.saving(state.keep_controls)()


def _workspace(source: str, page: str) -> state.Workspace:
    wavelet = None if value("wavelet") == "none" else value("wavelet")
    preparation = state.linked_preparation(source)
    settings = Settings(value("rule"), value("fdr"), wavelet, value("variant"), preparation)
    kind = value("noise_kind")
    order = value(order_key(kind)) if order_key(kind) in CONTROLS else densities.usual_order(kind)
    # Only the Noise page can estimate the noise.
    measured = value("noise_source") if page == "Noise" and value("noise_source") != NAMED else None
    noise = kind, value("noise_level"), order, measured
    drawn_with = value("example_noise") if _takes_noise(source) else KINDS[0]
    return state.Workspace(session.project(), source, settings, *noise, drawn_with)


def _takes_noise(source: str) -> bool:
    return source in EXAMPLES and EXAMPLES[source].takes_noise


def _source() -> str:
    source = draw("data")
    example = EXAMPLES.get(source)
    missing = example and example.downloads and "downloaded" not in st.session_state
    if example and missing and st.button("Download from hastie.su.domains", type="primary"):
        try:
            with st.spinner("Downloading"):
                st.session_state["downloaded"] = example.load("")[0]
        except GclassError as error:
            st.warning(plain(error))
        else:
            st.rerun()
    with st.container(key="sidebar_simulation"):
        if _takes_noise(source):
            with st.popover("How it is simulated", type="tertiary"):
                draw("example_noise")
    return source


def _noise_controls(space: state.Workspace, shown: set[str]) -> None:
    if "noise_source" in shown and draw("noise_source") != NAMED:
        return
    if "noise_kind" in shown:
        draw("noise_kind")
    if "noise_source" in shown:
        st.caption(densities.PURPOSES[space.noise_kind])
    if "noise_level" in shown:
        if order_key(space.noise_kind) in CONTROLS:
            draw(order_key(space.noise_kind))
        draw("noise_level")


def _pair(space: state.Workspace, is_shown: bool) -> state.Workspace:
    """The class pair. An example's address holds its numbers, where a widget would put names."""
    try:
        cohort, classes = space.cohort, space.raw.classes
    except GclassError:
        # The page explains why there are no data.
        classes = ()
    if len(classes) <= 2:
        state.keep_in_url("pair", None)
        return space
    pairs = {
        f"{a}-{b}": (first, second)
        for a, first in enumerate(classes)
        for b, second in enumerate(classes)
        if a != b
    }
    example = EXAMPLES.get(space.source)
    if example and state.is_following_link() and st.query_params.get("pair") in pairs:
        session.saving(cohort.choose_pair)(*pairs[st.query_params["pair"]])
        space = replace(space)
    pair = space.pair

    def choose(side: int, name: str) -> None:
        chosen = (name, pair[1]) if side == 0 else (pair[0], name)
        cohort.choose_pair(*(pair[::-1] if chosen[0] == chosen[1] else chosen))

    for side, label in enumerate(("Class", "against") if is_shown else ()):
        st.selectbox(
            label, classes, **session.bound(f"pair_{side}", pair[side], partial(choose, side))
        )
    codes = tuple(map(classes.index, pair))
    is_linked = example and codes != example.opening_pair
    state.keep_in_url("pair", "{}-{}".format(*codes) if is_linked else None)
    return space


def _folded_controls(space: state.Workspace, shown: set[str]) -> None:
    """Wavelet and tests, which few need. The fold's title gives any choice but the usual."""
    keys = [key for key in ("wavelet", "variant") if key in shown]
    with suppress(GclassError):
        keys = [key for key in keys if key != "wavelet" or space.loaded.is_curve]
    if not keys:
        return
    title = " and ".join(CONTROLS[key].label for key in keys).capitalize()
    unusual = ", ".join(value(key) for key in keys if value(key) != CONTROLS[key].default)
    with st.expander(f"{title}: {unusual}" if unusual else title, key="sidebar_fold"):
        for key in keys:
            draw(key)
