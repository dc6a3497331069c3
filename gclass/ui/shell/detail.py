"""A drawer beside the page, for what was clicked: it is in view wherever the chart is."""

from collections.abc import Callable, Sequence
from typing import Any
from zlib import crc32

import plotly.graph_objects as go
import streamlit as st

from gclass.analysis.error.headline import the_rule
from gclass.analysis.naming import curve_noun
from gclass.figures.curves import bands_figure
from gclass.ui.shell import results
from gclass.ui.shell.failures import explained
from gclass.ui.shell.session import saving
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import chart, plain

_CLOSINGS = "drawer_closings"


def clicked_in(figure: go.Figure, caption: str | None = None, *, key: str) -> Any:
    """Draw a chart, and return the `customdata` that was clicked until its drawer is closed."""
    # A changed figure forgets its click. The zoom lasts while it shows the same things.
    shown = [figure.layout.xaxis.title.text, figure.layout.yaxis.title.text]
    shown += [trace.name for trace in figure.data]
    closings = st.session_state.get(_CLOSINGS, 0)
    figure.update_layout(selectionrevision=closings + 1, uirevision=crc32(repr(shown).encode()))
    return chart(figure, caption, key=key, clickable=True)


def drawer(title: str, draw: Callable[[], None]) -> None:
    """Open the drawer. Its own controls redraw nothing else."""

    @st.dialog(title, width="medium", position="right", on_dismiss=_close)
    def contents() -> None:
        with explained():
            draw()

    contents()


def open_curves(space: Workspace, rows: Sequence[int]) -> None:
    """The drawer for these rows of the study, one at a time, each of which can be excluded."""
    if len(rows):
        noun = results.analysis(space).curve_noun
        title = noun.capitalize() if len(rows) == 1 else f"{len(rows):,} {noun}s"
        drawer(title, lambda: _curves(space, [int(row) for row in rows]))


def _close() -> None:
    st.session_state[_CLOSINGS] = st.session_state.get(_CLOSINGS, 0) + 1


def _curves(space: Workspace, rows: list[int]) -> None:
    analysis, data, row = results.analysis(space), space.study.data, rows[0]
    held_out = analysis.by_curve
    if len(rows) > 1:
        row = st.selectbox(
            "Look at",
            rows,
            format_func=lambda row: f"{data.ids[row]} ({data.classes[held_out.truth[row]]})",
            label_visibility="collapsed",
            filter_mode="contains",
        )
    id, truth = str(data.ids[row]), data.classes[held_out.truth[row]]
    leaders = [name for name, vote in zip(data.classes, held_out.votes[row], strict=True) if vote]
    said = f"Held out, {the_rule(space.settings.rule)} {_verdict(leaders)}."
    if analysis.differs_by_sample:
        verdicts = analysis.by_sample
        votes = verdicts.held_out.votes[verdicts.owner[row]]
        pooled = [name for name, vote in zip(data.classes, votes, strict=True) if vote]
        basis = "Under the stated prevalences or target"
        if data.groups is not None:
            basis = f"From all the curves of {analysis.sample_noun} {data.groups[row]}"
        said += f" {basis}, it {_verdict(pooled)}."
    st.markdown(f"**{plain(id)}** is {plain(truth)}. {plain(said)}")
    if st.button(f"Exclude this {curve_noun(data)}", icon=":material/block:"):
        if saving(space.cohort.edit)(lambda edits: edits.excluding([id]), f"Exclude {id}"):
            st.session_state["travelled"] = f"Excluded {id}. Undo is at the top of the sidebar."
        _close()
        st.rerun()
    shown = list(dict.fromkeys([truth, *leaders[:2], *space.pair]))
    chart(
        bands_figure(data, results.bands(space), shown, {id: data.values[row]}, 320),
        "Exclude a curve for a fault in its measurement. Excluding those that are merely hard "
        "makes the error look too good.",
        key="clicked_curve",
    )


def _verdict(leaders: list[str]) -> str:
    return f"calls it {leaders[0]}" if len(leaders) == 1 else "can only guess"
