"""What is this new spectrum, and how sure is that?"""

from contextlib import suppress

import streamlit as st

from gclass.errors import GclassError
from gclass.model.facts import model_facts
from gclass.model.phrases import DISCLAIMER
from gclass.noise import Noise
from gclass.project.cases import Case
from gclass.review.case import CaseReview
from gclass.ui.case import panels
from gclass.ui.case.choice import (
    curves_table,
    fit_for_next_member,
    open_case,
    pickers,
    worklist_button,
    worklist_table,
)
from gclass.ui.case.files import case_uploads, questions, upload_details
from gclass.ui.case.maps import maps_panel
from gclass.ui.case.model import model_panel
from gclass.ui.case.notes import note_form
from gclass.ui.case.reports import case_report_button
from gclass.ui.shell.failures import explained
from gclass.ui.shell.state import workspace
from gclass.ui.shell.widgets import progress, show_code, tabs

PANELS = {
    "Evidence": panels.evidence_panel,
    "Nearest cases": panels.neighbours_panel,
    "Checks": panels.checks_panel,
    "The model": panels.model_facts_panel,
}

with st.container(horizontal=True, vertical_alignment="center"):
    st.header("What is this new spectrum, and how sure is that?", anchor=False, width="content")
    st.caption(DISCLAIMER, width="content")
space = workspace()
noise = Noise(space.noise_kind, space.noise_level, space.noise_order)
controls, stage, notes = panels.layout()
with controls:
    review = model_panel(space)
    case_uploads(space.project)

case: Case | None = None
spectrum: Case | None = None
result: CaseReview | None = None
listing = stage.container()
with stage, explained():
    with progress("Reading the cases") as report:
        review.read_cases(report)
    case = open_case(review)
    if case is None:
        st.info("The model is loaded. Now drop in a case, or a batch.")
        panels.facts(model_facts(review.model))

classes: tuple[str, ...] = ()
with suppress(GclassError):
    classes = review.classes_for(case) if case else ()
with controls:
    pickers(review, case)
if case:
    with notes:
        note_form(space.project, case, classes)
        case_report_button(space, review, case, noise)
    with stage:
        panels.case_title(case)
        verdict = st.container()
        with verdict, explained(remedies=False):
            # Several quick steps, none of which would show a spinner of its own.
            with progress("Judging the case"):
                result = review.of(case, noise)
            if result.maps:
                spectrum, beside = maps_panel(case, result)
                result = review.of(spectrum or case, noise)
                panels.verdict_beside_a_map(result, beside)
            else:
                panels.verdict_panel(result)
        with verdict, suppress(GclassError):
            questions(review, case)
        if result:
            panels.manual_phase(review, spectrum or case, result)
            curves_table(review, case, result)
            for tab, panel in zip(tabs(*PANELS, key="case_view"), PANELS.values(), strict=True):
                if tab.open:
                    with tab, explained():
                        panel(result)
            show_code(panels.review_code(space, review, spectrum or case, result))
        upload_details(review, case)
with listing, explained():
    if worklist_table(review, case):
        with notes:
            worklist_button(space, review)
if result and case:
    fit_for_next_member(review, case)
