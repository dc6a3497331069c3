"""Downloads of the case reports."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from gclass.errors import InputError
from gclass.noise import Noise
from gclass.project.cases import Case
from gclass.project.worklist import Review
from gclass.report.case import batch_report, refusal_report
from gclass.review.naming import report_file
from gclass.ui.shell.state import OWN_DATA, Workspace
from gclass.ui.shell.widgets import report_button

Content = TypeVar("Content", str, bytes)

_EDIT_IN_FLIGHT_S = 0.5


def case_report_button(space: Workspace, review: Review, case: Case, noise: Noise) -> None:
    """The report of one case, judged or not, with its note as that stands at the click."""
    project, latest = space.project, off_page(space, review)

    def write() -> str:
        note = project.notes.on(case.subject)
        try:
            result = latest().of(case, noise)
        except InputError as error:
            return refusal_report(case.name, error.text, note, case.code)
        return batch_report([result], note, code=case.code)

    name = report_file(project.notes.on(case.subject).reference or case.name, case.code)
    report_button("Download the report", after_last_edit(write), name, key="case-report")


def off_page(space: Workspace, review: Review) -> Callable[[], Review]:
    """Returns the review as it then stands, on a download's thread, which can draw nothing."""
    try:
        cohort = space.cohort_finder()
    except InputError:
        cohort = partial(space.project.cohort, OWN_DATA)
    return partial(replace, review, cohort=cohort, remember=None, validation=None)


def after_last_edit(write: Callable[[], Content]) -> Callable[[], Content]:
    """A download that waits for the comment which the same click is sending."""

    def delayed() -> Content:
        time.sleep(_EDIT_IN_FLIGHT_S)
        return write()

    return delayed
