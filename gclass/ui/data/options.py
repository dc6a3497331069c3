"""Controls that override the readers' guesses and answer their questions."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

import streamlit as st

from gclass.dataset import Dataset
from gclass.errors import MissingAnswerError
from gclass.io import Reading, ReadOptions
from gclass.io.options import CHOICES, NO_COLUMN
from gclass.notes import Kind, subjects_of
from gclass.ui.shell.session import bound
from gclass.ui.shell.widgets import plain, wrapping_columns
from gclass.ui.shell.wording import TITLES, worded

Answer = Callable[..., Any]
"""Reads the files again with the options that it is given as keywords."""

_MOST_COLUMNS = 300
_FOUND = "Found from the curves"


def question_controls(error: MissingAnswerError, answer: Answer) -> None:
    """A button for each answer that fits, or fields for the numbers that a file lacks."""
    option, choices = error.remedies[0].option, error.remedies[0].values
    if choices:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{TITLES[option]}:**", width="content")
            for number, value in enumerate(choices):
                label = worded(value) if option in CHOICES else plain(value)
                st.button(
                    label, key=f"data_answer_{number}", on_click=partial(answer, **{option: value})
                )
        return
    with (
        st.form("data_question", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        answers = {
            option: st.number_input(TITLES[option], 0.0, value=None, format="%g", step=1e-6)
            for option in error.options
        }
        if st.form_submit_button("Read", type="primary"):
            answer(**answers)
            st.rerun()


def option_controls(
    chosen: ReadOptions,
    answer: Answer,
    place: str,
    is_mr: bool = False,
    without: Collection[str] = (),
) -> None:
    """Every option that says how the file is written. A change reads it again."""
    columns = st.columns(4)
    options = [*CHOICES, "unit", "table", "channel"]
    options = ["dwell_time", "frequency", "echo_time"] if is_mr else options
    if place == "refused":
        options += ["label_column", "group_column", "id_column"]
    for number, option in enumerate(name for name in options if name not in without):
        control = _control(answer, option, getattr(chosen, option), place)
        with columns[number % 4]:
            if option in CHOICES:
                st.selectbox(
                    TITLES[option],
                    [None, *CHOICES[option]],
                    format_func=worded,
                    placeholder="Automatic",
                    **control,
                )
            elif is_mr:
                st.number_input(
                    TITLES[option], 0.0, format="%g", placeholder="As stated", **control
                )
            else:
                st.text_input(TITLES[option], placeholder="Automatic", **control)


def flip_control(chosen: ReadOptions, data: Dataset, answer: Answer, place: str) -> None:
    """Offered while a spectrum is mirrored, and kept so that a flip can be taken back."""
    if chosen.flip_mirrored or any(scan.mirrored for scan in data.acquisitions or ()):
        st.toggle(
            TITLES["flip_mirrored"],
            help="Reverses the axis of each spectrum whose peaks lie on the wrong side of water.",
            **_control(answer, "flip_mirrored", chosen.flip_mirrored, place),
        )


def role_controls(chosen: ReadOptions, answer: Answer, reading: Reading) -> None:
    """Which column holds the classes, the samples and the IDs, and which are no features."""
    features: Sequence[str] = (reading.data.feature_names or ())[:_MOST_COLUMNS]
    names = [NO_COLUMN, *reading.columns, *features]
    data = reading.data
    roles = {
        "label_column": reading.label_column,
        "group_column": reading.group_column or (None if data.groups is None else _FOUND),
        "batch_column": data.batch_column,
        "id_column": reading.id_column,
    }
    columns = wrapping_columns([1] * len(roles), 180, key="roles")
    for column, (option, name) in zip(columns, roles.items(), strict=True):
        offered = [*[_FOUND] * (option == "group_column"), *names, name or NO_COLUMN]
        control = _control(answer, option, name or NO_COLUMN, "roles")
        column.selectbox(TITLES[option], list(dict.fromkeys(offered)), **control)
    ignored = list(chosen.ignore)
    if features:
        control = _control(answer, "ignore", ignored, "roles")
        left, right = st.columns(2)
        left.multiselect(
            TITLES["ignore"],
            [*ignored, *features],
            select_all=False,
            filter_mode="contains",
            **control,
        )
        aside = subjects_of(data.notes, Kind.NOT_A_FEATURE)
        numeric = [name for name in data.meta.select_dtypes("number") if name in aside]
        if offered := [*chosen.keep, *numeric]:
            control = _control(answer, "keep", list(chosen.keep), "roles")
            right.multiselect(TITLES["keep"], offered, select_all=False, **control)
    row = st.container(horizontal=True, gap="medium")
    remedies = {remedy.option for note in data.notes for remedy in getattr(note, "remedies", ())}
    for option in ("group_by_id", *["keep_qc"] * (chosen.keep_qc or "keep_qc" in remedies)):
        control = _control(answer, option, getattr(chosen, option), "roles")
        row.checkbox(plain(TITLES[option]), **control)


def _control(answer: Answer, option: str, value: object, place: str) -> dict[str, Any]:
    """Keywords for a control that shows this value, and reads again when it changes."""

    def changed(given: Any) -> None:
        given = tuple(given) if type(given) is list else given
        answer(**{option: None if given in ("", _FOUND) else given})

    return bound(f"data_{place}_{option}", value, changed)
