"""Merging, renaming and dropping classes, and excluding curves."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import streamlit as st

from gclass.analysis.editing import Edits, oddest_first
from gclass.analysis.envelopes import class_envelopes
from gclass.dataset import Dataset
from gclass.figures.curves import bands_figure
from gclass.io.files import natural_order
from gclass.project.curves import Cohort
from gclass.ui.data.curve import exclude_button
from gclass.ui.shell.cache import cached
from gclass.ui.shell.failures import explained
from gclass.ui.shell.session import bound, saving
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import chart, plain, wrapping_columns
from gclass.words import counted, listed


def editing_panel(space: Workspace) -> None:
    cohort, data = space.cohort, space.loaded
    left, right = wrapping_columns([1, 2], 260, key="editing")
    with left:
        if data.classes:
            _rename_form(cohort)
            dropped = [name for name in cohort.edits.dropped if name in data.classes]
            _leave_out("Drop classes", "dropped", Edits.dropping, cohort, data.classes, dropped)
        ids = cached(_shortest_first, data)
        _leave_out(
            "Exclude curves", "excluded", Edits.excluding, cohort, ids, cohort.edits.excluded
        )
        for old, new in cohort.edits.renamed:
            if old in data.classes:
                st.caption(f"{plain(old)} is now {plain(new)}.")
        if cohort.edits != Edits():
            undo_all = (lambda _: Edits(), "Undo all edits")
            st.button("Undo all changes", on_click=saving(cohort.edit), args=undo_all)
        if waiting := cohort.waiting_edits:
            st.caption(
                f"Also kept: {counted(waiting, 'edit', 'edits')} of curves that are not in the "
                "data as now read, should those come back."
            )
    with right, explained():
        choice = st.container(horizontal=True, vertical_alignment="bottom")
        shown = choice.selectbox(
            "Look at a curve (least typical first)",
            cached(oddest_first, data),
            key="data_looked_at",
            filter_mode="contains",
        )
        if shown not in cohort.edits.excluded:
            with choice:
                exclude_button(space, shown)
        row = int(np.flatnonzero(data.ids == shown)[0])
        own = f" ({data.labels[row]})" if data.labels is not None and data.labels[row] else ""
        curve = {f"{shown}{own}": data.values[row]}
        chart(
            bands_figure(space.raw, cached(class_envelopes, space.raw), curves=curve, height=300),
            "One curve over the classes, before preparation.",
            key="data_curve",
        )


def _rename_form(cohort: Cohort) -> None:
    def rename() -> None:
        chosen = st.session_state["data_renamed"]
        name = " ".join(st.session_state["data_new_name"].split()) or " + ".join(chosen)
        cohort.edit(lambda edits: edits.renaming(chosen, name), f"Rename {listed(chosen, 3)}")

    with st.form("data_rename", clear_on_submit=True):
        classes = cohort.loaded.classes
        st.multiselect("Rename or merge classes", classes, key="data_renamed", select_all=False)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.text_input("New name", key="data_new_name", max_chars=80)
            st.form_submit_button("Apply", on_click=saving(rename))


def _leave_out(
    label: str,
    field: str,
    leaving: Callable[[Edits, list[str], bool], Edits],
    cohort: Cohort,
    options: Sequence[str],
    held: Sequence[str],
) -> None:
    """A list that saves only what was added to it or taken from it, as another tab may too."""
    key = f"data_{field}"

    def save(chosen: list[str]) -> None:
        added, removed = [n for n in chosen if n not in held], [n for n in held if n not in chosen]
        title = f"Leave out {listed(added, 3)}" if added else f"Take back {listed(removed, 3)}"
        cohort.edit(lambda edits: leaving(leaving(edits, added, True), removed, False), title)

    # Otherwise Enter would take every name that has the typed characters anywhere.
    exact: dict[str, Any] = {"select_all": False, "filter_mode": "contains"}
    st.multiselect(label, options, **exact, **bound(key, list(held), save))


def _shortest_first(data: Dataset) -> list[str]:
    """Of the IDs that contain what was typed, the one that equals it is then the first."""
    return sorted(data.ids.tolist(), key=lambda name: (len(name), natural_order(name)))
