"""The upload boxes, and what to do with an upload that is not simply the first."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gclass.errors import GclassError, MissingAnswerError, Remedy
from gclass.io import Upload
from gclass.notes import reworded
from gclass.project.project import Project
from gclass.project.sources import Failure, Request, title_of
from gclass.ui.data.options import option_controls, question_controls
from gclass.ui.data.request import read_submitted, submit
from gclass.ui.shell import session
from gclass.ui.shell.projects import where_work_is_kept
from gclass.ui.shell.session import drop_zone, saving
from gclass.ui.shell.widgets import plain, wrapping_columns
from gclass.ui.shell.wording import TITLES, as_control

FORMS = (
    "CSV or text, XLSX, MATLAB, NumPy, JCAMP-DX, SPC, OPUS, WDF, SPA, SP, ENVI, mzML, Bruker NMR, "
    "or MR spectra from the scanner; one table, many files or a zip. An upload never replaces "
    "another."
)
# The size limit under each button would push the page's chart below the fold.
SLIM_UPLOADERS = """<style>
[data-testid="stFileUploaderDropzone"] {padding: 0.25rem; min-height: 0; height: auto}
[data-testid="stFileUploaderDropzoneInstructions"] {display: none}
</style>"""


def upload_panel() -> None:
    """Three boxes: files, a folder, and a label sheet."""
    project = session.project()
    st.html(SLIM_UPLOADERS)
    boxes: dict[str, tuple[Any, str, Any]] = {
        "Files or a zip": (True, f"{FORMS}\n\n{where_work_is_kept()}", _take_curves),
        "Or a folder": ("directory", "One file per curve; subfolders name classes.", _take_curves),
        TITLES["labels"]: (
            False,
            "IDs or file names and their classes, joined by ID and never by row order.",
            _take_sheet,
        ),
    }
    for number, (column, label) in enumerate(
        zip(wrapping_columns([1, 1, 1], 140, key="uploads"), boxes, strict=True)
    ):
        several, hint, take = boxes[label]
        with column:
            name = f"data_upload_{number}"
            drop_zone(label, name, partial(take, project), accept_multiple_files=several, help=hint)
    read_submitted()
    if (waiting := project.waiting) is None:
        return
    if waiting.failure:
        _refusal(project, waiting, waiting.failure)
    elif waiting.added or project.has_data:
        _where_to(project, waiting)
    elif waiting.sheet:
        st.info(f"{plain(waiting.sheet.name)} will label the curves that you upload next.")


def files_panel(project: Project) -> None:
    """The cohort's uploads and label sheet, each of which can be taken out again."""
    source = project.source
    parts = [(title_of(upload), Request(removed=upload)) for upload in source.uploads]
    if source.sheet:
        unlabelled = Request(without_sheet=True).answered(label_column=None, group_column=None)
        parts.append((f"The label sheet {source.sheet.name}", unlabelled))
    for number, (title, removal) in enumerate(parts):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Remove", key=f"data_remove_{number}", on_click=submit, args=(removal,))
            st.markdown(plain(title))
    st.caption(
        f"Read by gclass {plain(project.cohort().snapshot.release)}, and kept as read until you "
        "change a file or an option. A removed file stays in the project's history, so that you "
        "can undo that, until you clear the history in the project's menu."
    )


def _take_curves(project: Project, files: list[Upload]) -> None:
    request = project.receive(files)
    if not project.has_data:
        submit(request)


def _take_sheet(project: Project, files: list[Upload]) -> None:
    before = project.waiting
    request = project.receive(sheet=files[0])
    is_undecided = project.has_data and request.added and not (before and before.failure)
    replaces = project.source.sheet not in (None, request.sheet)
    if not (is_undecided or replaces) and (request.added or project.has_data):
        submit(request)


def _where_to(project: Project, request: Request) -> None:
    """Also for an upload whose reading was cut short, which is not tried again unasked."""
    name = plain(title_of(request.added or tuple(filter(None, [request.sheet]))))
    question, answer = f"{name} is saved, but has not been read yet.", "Add to this project"
    if project.has_data and request.added:
        question = (
            f"Add {name} to the data of {plain(project.name)}, or start another project with it? "
            "Nothing has changed yet."
        )
    if request.sheet and (held := project.source.sheet) and held != request.sheet:
        question += (
            f" A project has one label sheet, so {plain(request.sheet.name)} would take the place "
            f"of {plain(held.name)}, and must list the earlier curves too."
        )
        answer = "Add, and replace the sheet" if request.added else "Replace the sheet"
    with st.container(border=True):
        st.info(question, icon=":material/help:")
        with st.container(horizontal=True):
            st.button(answer, on_click=submit, args=(request,))
            _other_ways(project, request)


def _other_ways(project: Project, request: Request) -> None:
    if project.has_data and request.added:
        st.button("Start another project", on_click=saving(_start_another), args=(project, request))
    st.button("Dismiss", on_click=saving(project.dismiss), type="tertiary")


def _start_another(project: Project, request: Request) -> None:
    files = [file.open(project.store) for file in request.added]
    other = session.library().create()
    try:
        moved = other.receive(files, request.sheet.open(project.store) if request.sheet else None)
    except GclassError:
        session.library().delete(other.id)
        raise
    project.dismiss()
    session.switch_to(other, data_submitted=moved)


def _as_reading_option(remedy: Remedy) -> str:
    """The tabs below still belong to the data loaded before, so their controls would not help."""
    if remedy.option in ("ignore", "group_by_id"):
        return ""
    return as_control(remedy, "above" if remedy.option == "labels" else "under “Reading options”")


def _refusal(project: Project, request: Request, failure: Failure) -> None:
    def answer(**answers: Any) -> None:
        submit(request.answered(**answers))

    error = failure.error
    with st.container(border=True):
        doubt = error.text if failure.asks else reworded(error, _as_reading_option)
        icon = ":material/help:" if failure.asks else ":material/warning:"
        st.warning(f"{plain(doubt)}\n\nThe data below have not changed.", icon=icon)
        if isinstance(error, MissingAnswerError):
            question_controls(error, answer)
        with st.container(horizontal=True):
            with st.popover("Reading options"):
                option_controls(request.applied_to(project.source).options, answer, "refused")
            if request.sheet and request.added:
                unlabelled = replace(request, sheet=None)
                st.button("Read without the label sheet", on_click=submit, args=(unlabelled,))
            _other_ways(project, request)
