"""The frame of the Features, Regions and Error pages: one headline row, one view, its Python."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import streamlit as st

from gclass.analysis.error.guesses import Emptiness
from gclass.analysis.error.headline import Headline
from gclass.analysis.settings import MOST_ACCURATE
from gclass.errors import GclassError
from gclass.ui.shell import results
from gclass.ui.shell.failures import explained
from gclass.ui.shell.findings import headline_findings
from gclass.ui.shell.state import Workspace, set_control
from gclass.ui.shell.widgets import headline, opened, plain, tabs, wrapping_columns


class View(NamedTuple):
    """One tab: what it draws, its figures beside the error, and the Python that repeats both."""

    draw: Callable[[Workspace], None]
    figures: Callable[[Workspace], Sequence[Headline]] = lambda _: ()
    code: Callable[[Workspace], str] = lambda _: ""


def draw_views(views: Mapping[str, View], space: Workspace, *, key: str) -> None:
    """A tab for each title. Only the open one is computed, and a failure stays inside it."""
    st.caption(results.about_data(space))
    top = st.container()
    with top:
        results.error(space)
    for tab, view in zip(tabs(*views, key=key), views.values(), strict=True):
        if tab.open:
            with top:
                lead_with_error(space, _figures_of(view, space))
            with tab, explained():
                view.draw(space)
            reproduce(space, lambda view=view: view.code(space))  # type: ignore[misc]


def lead_with_error(space: Workspace, figures: Iterable[Headline]) -> None:
    """The error that every page leads with, these figures, and what speaks against them."""
    shown = [results.headline_error(space), *figures]
    headline(*(each._replace(label=_literal(each.label)) for each in shown))
    headline_findings(space)


def reproduce(space: Workspace, code: Callable[[], str]) -> None:
    """The Python of the error, and of the rest of the view. It is written only when asked for."""
    if fold := opened("Reproduce in Python"):
        with fold, explained():
            st.code(results.analysis_code(space, code()).strip(), language="python")


def empty_state(emptiness: Emptiness | None) -> bool:
    """Say why there is nothing to show and offer the remedies, if that is so."""
    if emptiness is None:
        return False
    reason, remedies = wrapping_columns([4, 1], 170, key="empty_state")
    reason.info(plain(emptiness.text), icon=":material/filter_alt_off:")
    with remedies, st.container(horizontal=True, gap="xsmall"):
        adaptive = ("rule", MOST_ACCURATE)
        st.button("Use the adaptive rule", on_click=set_control, args=adaptive, type="primary")
        if level := emptiness.level:
            st.button(f"Raise bₚ to {level:g}", on_click=set_control, args=("fdr", level))
    return True


def _figures_of(view: View, space: Workspace) -> Sequence[Headline]:
    # The tab meets the same obstacle, and explains it.
    with suppress(GclassError):
        return view.figures(space)
    return ()


def _literal(label: str) -> str:
    """A label may name a class or a column. Its commas are harmless, and stay legible in tests."""
    return plain(label).replace("\\,", ",")
