"""Choosing the case to review, from the lists or from the worklist."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import dropwhile, islice

import pandas as pd
import streamlit as st

from gclass.analysis.export import to_csv
from gclass.errors import GclassError
from gclass.project.cases import Case
from gclass.project.store import digest_of
from gclass.project.worklist import Review
from gclass.review import wording
from gclass.review.case import CaseReview
from gclass.review.naming import shortened
from gclass.review.worklist import REFUSED
from gclass.ui.case.reports import after_last_edit, off_page
from gclass.ui.shell.cache import cached, start
from gclass.ui.shell.session import bound, saving
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import table

_MOST_LISTED = 5000
_MOST_VALUES_AHEAD = 300_000
_WIDTHS = {
    "Case": 190,
    "Verdict": 115,
    "Not ruled out": 170,
    "Curves": 150,
    "Your call": 120,
    "Note": 320,
    "Comment": 240,
    "From": 150,
}


def open_case(review: Review) -> Case | None:
    """The case that this tab has open: after an upload, the most doubtful of that."""
    state, project = st.session_state, review.project
    listed = project.cases.listed()
    subject = state.setdefault("case_open", project.choices.get("case", ""))
    arrived = state.get("case_arrived", "")
    case = None if arrived else listed.get(subject) or review.members.get(subject)
    case = case or (None if arrived else review.cases().get(subject))
    if case is None and listed:
        wanted = project.cases.subjects(arrived) if arrived in project.cases.batches() else listed
        cases = review.cases()
        wanted = [*wanted, *(s for s, c in cases.items() if c.rows and arrived in ("", c.batch))]
        lines = review.worklist(fitting=False)
        # An upload may hold only curves that an earlier patient has.
        lines = lines[is_wanted] if (is_wanted := lines.index.isin(wanted)).any() else lines
        case = cases[(lines["verdict"] == REFUSED).idxmin()]
    state.pop("case_arrived", None)
    if case is None and review.saved is None:
        # Raises why there is no cohort, if there is none.
        len(review.cohort().data)
        return next(iter(review.members.values()))
    if case and case.subject != subject:
        _open(review, case.subject)
    return case


def pickers(review: Review, case: Case | None) -> None:
    """Lists of the new cases and of the cohort's members, and of the open patient's curves."""
    lists = {"Case": _by_sample({**review.samples(), **review.project.cases.listed()})}
    if review.saved is None or (case and case.subject in review.members):
        lists["Or a cohort member"] = _by_sample(review.members)
    sample = case and review.sample_of(case)
    for label, cases in lists.items():
        if cases:
            _picker(label, cases, review, sample or case)
    if sample and (curves := {each.subject: each for each in review.curves_of(sample)}):
        together = {sample.subject: replace(sample, name="All together")}
        _picker("Its curves", together | curves, review, case)


def curves_table(review: Review, case: Case, result: CaseReview) -> None:
    """A patient's curves with their own verdicts. A click on a line opens that curve."""
    if result.pooled is None or result.maps:
        return
    curves, rows = review.curves_of(case), result.pooled.curves.rows
    key = f"case_curves_{case.code}_{st.session_state.get('case_picks', 0)}"

    def clicked() -> None:
        for line, _ in st.session_state[key].selection.cells:
            st.session_state["case_picks"] = st.session_state.get("case_picks", 0) + 1
            _open(review, curves[rows[line]].subject)

    st.caption("A click on a line opens that curve.")
    frame = pd.DataFrame(wording.curve_rows(result))
    table(frame, "curves", key=key, on_select=clicked, selection_mode="single-cell")


def _by_sample(cases: Mapping[str, Case]) -> dict[str, Case]:
    """The cases less the curves that a patient among them holds."""
    pooled = {(case.batch, row) for case in cases.values() for row in case.rows}
    return {s: c for s, c in cases.items() if c.rows or (c.batch, c.row) not in pooled}


def worklist_table(review: Review, case: Case | None) -> bool:
    """Every case with the reviewer's notes; returns whether there is any. A click opens a case."""
    lines = review.worklist(fitting=False).rename(columns=str.capitalize)
    subjects = lines.index.tolist()
    # A list of the open case alone would only push its verdict down.
    if subjects in ([], [case and case.subject]):
        return bool(subjects)
    names = cached(shortened, tuple(lines["Case"]), 30)
    marks = ["▶ " if case and subject == case.subject else "" for subject in subjects]
    lines["Case"] = [mark + name for mark, name in zip(marks, names, strict=True)]
    # A selection is a line's number, so it must not outlive the order, nor another choice of case.
    order = digest_of(" ".join(subjects).encode())[:16]
    key = f"case_worklist_{order}_{st.session_state.get('case_picks', 0)}"

    def clicked() -> None:
        for line, _ in st.session_state[key].selection.cells:
            _open(review, subjects[line])

    st.dataframe(
        lines[[name for name in _WIDTHS if name in lines]].reset_index(drop=True),
        hide_index=True,
        key=key,
        on_select=clicked,
        selection_mode="single-cell",
        height=min(38 + 28 * len(lines), 150),
        row_height=28,
        placeholder="",
        column_config={name: st.column_config.Column(width=_WIDTHS[name]) for name in _WIDTHS},
    )
    return True


def worklist_button(space: Workspace, review: Review) -> None:
    latest = off_page(space, review)
    st.download_button(
        "Download the worklist as CSV",
        after_last_edit(lambda: to_csv(latest().worklist().rename(columns=str.capitalize))),
        "worklist.csv",
        "text/csv",
        key="case_download_worklist",
        on_click="ignore",
        icon=":material/download:",
        type="tertiary",
    )


def fit_for_next_member(review: Review, case: Case) -> None:
    """Start on the model of the member after this one, if such a model is quick to fit."""
    member = review.sample_of(case) or case
    if case.batch or review.cohort().data.values.size > _MOST_VALUES_AHEAD:
        return
    following = dropwhile(lambda each: each != member, _by_sample(review.members).values())
    for after in islice(following, 1, 2):
        with suppress(GclassError):
            review.begin_fitting(after, start)


def _picker(label: str, cases: Mapping[str, Case], review: Review, case: Case | None) -> None:
    """A browser cannot list very many."""
    chosen = case.subject if case and case.subject in cases else None
    subjects = list(dict.fromkeys([*islice(cases, _MOST_LISTED), *filter(None, [chosen])]))
    names = cached(shortened, tuple(cases[subject].name for subject in subjects), 34)
    subject_of = dict(zip(names, subjects, strict=True))

    def pick(name: str | None) -> None:
        st.session_state["case_picks"] = st.session_state.get("case_picks", 0) + 1
        if name is not None:
            _open(review, subject_of[name])

    control = bound(f"case_pick_{label}", chosen and names[subjects.index(chosen)], pick)
    st.selectbox(label, names, None, placeholder="Choose one", filter_mode="contains", **control)


def _open(review: Review, subject: str) -> None:
    st.session_state["case_open"] = subject
    saving(review.project.choose)(case=subject)
