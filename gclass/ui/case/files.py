"""The files that a reviewer drops in, and the questions that reading them raises."""

from functools import partial

import streamlit as st

from gclass.errors import MissingAnswerError
from gclass.io import Upload
from gclass.model.intake import echo_times
from gclass.notes import Kind
from gclass.project.cases import Case
from gclass.project.curves import Curves
from gclass.project.project import Project
from gclass.project.worklist import Review
from gclass.ui.data.corrections import echo_time_input
from gclass.ui.data.options import flip_control, option_controls, question_controls
from gclass.ui.data.upload import SLIM_UPLOADERS
from gclass.ui.shell.session import drop_zone, saving
from gclass.ui.shell.widgets import plain

# The others are about a cohort's design, or have their own lines in the worklist.
_NOTES_SHOWN = (Kind.REMARK, Kind.CHANGED, Kind.DUPLICATES, Kind.POOR_QUALITY)


def case_uploads(project: Project) -> None:
    """Boxes for files and for a folder. Each upload joins the worklist."""

    def take(files: list[Upload]) -> None:
        st.session_state["case_arrived"] = project.cases.receive(files)

    st.html(SLIM_UPLOADERS)
    drop_zone(
        "New case, or a batch",
        "case_files",
        take,
        accept_multiple_files=True,
        help="Scanner files, a table or a zip. Drop a SPAR file together with its SDAT. "
        "Each upload is added to the worklist.",
    )
    with st.popover("Or a folder", type="tertiary"):
        hint = "Folders become part of the cases' names."
        drop_zone("Folder", "case_folder", take, accept_multiple_files="directory", help=hint)


def questions(review: Review, case: Case) -> None:
    """Whatever the reviewer could answer so that this case can be judged."""
    if case.batch is None or case.rows:
        return
    cases = review.project.cases
    batch, answer = cases.batches()[case.batch], saving(partial(cases.read, case.batch))
    if batch.failure and isinstance(error := batch.failure.error, MissingAnswerError):
        question_controls(error, answer)
    elif case.row is None and batch.snapshot:
        for note in review.curves(case).loaded.notes:
            if note.kind == Kind.SET_ASIDE and note.remedies and case.name in note.subjects:
                question_controls(MissingAnswerError(note.text, *note.remedies), answer)
                break
    elif case.row is not None:
        curves = review.curves(case)
        _echo_time(review, case.row, curves)
        flip_control(batch.source.options, curves.loaded, answer, case.batch)


def upload_details(review: Review, case: Case) -> None:
    """What reading changed in the open case's upload, and the means to re-read or remove it."""
    if case.batch is None:
        return
    project = review.project
    batch = project.cases.batches()[case.batch]
    data = review.curves(case).loaded if batch.snapshot else None
    for note in data.notes if data else ():
        if note.kind in _NOTES_SHOWN and not any(r.option == "label_column" for r in note.remedies):
            st.caption(plain(note.text))
    with st.container(horizontal=True):
        options = st.popover("Reading options", key=f"case_reading_{case.batch}", on_change="rerun")
        st.button(
            f"Remove {plain(batch.title)}",
            help="Takes this upload and its notes off the worklist. It can be undone.",
            on_click=saving(project.cases.remove),
            args=(case.batch,),
            icon=":material/close:",
            type="tertiary",
        )
    if options.open:
        with options:
            answer = partial(project.cases.read, case.batch)
            is_mr = bool(data and data.acquisitions)
            # The model says what kind they are, and an echo time belongs to one spectrum.
            fixed = ("kind", "echo_time")
            option_controls(batch.source.options, answer, case.batch, is_mr, without=fixed)


def _echo_time(review: Review, row: int, curves: Curves) -> None:
    stated = echo_times(curves.loaded, None)[row]
    name, file = str(curves.loaded.ids[row]), str(curves.snapshot.files[row])
    # An LCModel RAW file's own echo time is often only its converter's default.
    doubtful = stated is None or file.lower().endswith(".raw")
    if name in dict(curves.edits.echo_times) or (doubtful and review.model.intake.refusal(stated)):
        known = zip(curves.data.ids.tolist(), echo_times(curves.data, None), strict=True)
        echo_time_input(curves, name, [other for other, echo in known if echo is None])
