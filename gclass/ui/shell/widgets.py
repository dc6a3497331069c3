"""The building blocks of every page."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gclass.analysis.export import to_csv
from gclass.notes import reworded
from gclass.types import Progress
from gclass.ui.shell.charts import plot
from gclass.ui.shell.wording import as_control

# As long as Streamlit's spinner stays hidden.
_QUIET_SECONDS = 0.5


def plain(text: object) -> str:
    """Users' text as Markdown must get it to show it literally, on one line.

    The remedies of a note or an error name the pages' controls.
    """
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(reworded(text, as_control).split()))
    # Links and :shortcodes: are found after unescaping, so an invisible joiner breaks them up.
    return re.sub(r"\\[:@](?=\S)|(?<=[wW]{3})(?=\\\.)", "\\g<0>\u2060", escaped)


def percent_or_dash(fraction: float) -> str:
    """A fraction as "12.3%", or a dash when it is unavailable."""
    return f"{fraction:.1%}" if fraction == fraction else "–"


def heading(question: str, lead: str | None = None) -> None:
    """The question that a page answers, and a line under it."""
    st.header(question, anchor=False)
    if lead:
        st.caption(lead)


def headline(*figures: tuple[str, str, str]) -> None:
    """A row of headline numbers, each a label, a value and a few words that qualify it."""
    with st.container(horizontal=True, key=f"headline_{figures[0][0]}"):
        for label, value, note in figures:
            st.metric(label, value, delta_description=note or None, width="content")


def chart(
    figure: go.Figure, caption: str | None = None, *, key: str, clickable: bool = False
) -> Any:
    """A figure and its explanation. If clickable, returns the clicked `customdata`."""
    if clickable:
        figure.update_layout(dragmode="pan", clickmode="event+select")
    clicked = plot(figure, key)
    if caption:
        st.caption(caption)
    return clicked


def table(frame: pd.DataFrame, name: str, shares: Iterable[str] = (), **options: Any) -> Any:
    """A table and its download as `name`.csv. Options are those of `st.dataframe`.

    The columns in `shares` are shown in per cent, and downloaded as fractions.
    """
    scaled = {column: 100 * frame[column] for column in shares if column in frame}
    formats = dict.fromkeys(scaled, st.column_config.NumberColumn(format="%.1f%%"))
    options["column_config"] = formats | options.get("column_config", {})
    shown = st.dataframe(frame.assign(**scaled), hide_index=True, **options)
    csv_button(frame, name)
    return shown


def csv_button(frame: pd.DataFrame, name: str) -> None:
    st.download_button(
        "Download CSV",
        lambda: to_csv(frame),
        f"{name}.csv",
        "text/csv",
        key=f"download_{name}",
        on_click="ignore",
        icon=":material/download:",
        type="tertiary",
    )


def report_button(label: str, write: Callable[[], str], name: str, *, key: str) -> None:
    """The download of an HTML report, which is written only when the button is pressed."""
    st.download_button(
        label,
        write,
        name,
        "text/html",
        key=key,
        on_click="ignore",
        type="primary",
        icon=":material/description:",
        wrap=True,
    )


def wrapping_columns(shares: list[int], narrowest: int, *, key: str) -> Sequence[DeltaGenerator]:
    """Columns that move to a new row on a tablet, rather than shrink under this many pixels."""
    st.html(f"<style>.st-key-{key} .stColumn {{min-width: min(100%, {narrowest}px)}}</style>")
    return st.container(key=key).columns(shares, gap="medium")


def switch(label: str, choices: list[str], *, key: str) -> str:
    """A choice among a few fixed words, kept in the URL."""
    return st.segmented_control(
        label,
        choices,
        default=choices[0],
        required=True,
        key=key,
        bind="query-params",
        persist_state="session",
    )


def tabs(*labels: str, key: str) -> list[Any]:
    """Tabs that know which is `open`, so that only that one is computed, and stay in the URL."""
    return list(st.tabs(labels, key=key, bind="query-params"))


def opened(label: str) -> DeltaGenerator | None:
    """An expander, returned only while it is open.

    Browsers are slow to load and draw tables, formulas and code, even folded away.
    """
    fold = st.expander(label, key=f"fold_{label}", on_change="rerun")
    return fold if fold.open else None


def show_code(code: str) -> None:
    """The Python that reproduces what the page shows."""
    if fold := opened("Reproduce in Python"):
        with fold:
            st.code(code.strip(), language="python")


@contextmanager
def progress(label: str) -> Iterator[Progress]:
    """A spinner and bar that appear only if the work is long. An update lets new input stop it."""
    bar: DeltaGenerator | None = None
    due = time.monotonic() + _QUIET_SECONDS

    def report(fraction: float) -> None:
        nonlocal bar, due
        if time.monotonic() >= due:
            # Its place is taken only now: the browser builds anew whatever that moves down.
            bar = (bar or st).progress(min(max(float(fraction), 0.0), 1.0))
            due = time.monotonic() + 0.1

    try:
        with st.spinner(label):
            yield report
    finally:
        if bar:
            bar.empty()
