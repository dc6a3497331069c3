"""Whether the error holds across sites and in subgroups, and against the covariates alone."""

from contextlib import suppress
from typing import Any

import pandas as pd
import streamlit as st

from gclass.analysis.error import subgroups
from gclass.analysis.error.headline import Headline
from gclass.errors import GclassError
from gclass.evaluate.by_sample import SampleValidation
from gclass.figures.error.samples import subgroup_figure
from gclass.ui.error.aims import stale_aims_warning
from gclass.ui.shell import results
from gclass.ui.shell.cache import cached
from gclass.ui.shell.failures import explained
from gclass.ui.shell.session import bound
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.views import empty_state
from gclass.ui.shell.widgets import chart, opened, plain, table, wrapping_columns

_NONE = "–"


def questions(space: Workspace) -> tuple[str | None, str | None, tuple[str, ...]]:
    """The columns chosen to leave out, to divide by and to use alone, if the data have them."""
    data, choices = space.study.data, space.project.choices
    offered = cached(subgroups.offered_columns, data)
    name = choices.get(f"hold_out/{space.source}", data.batch_column)
    by = choices.get(f"subgroup/{space.source}")
    covariates = choices.get(f"covariates/{space.source}", ())
    return (
        name if name in cached(subgroups.levelled_columns, data) else None,
        by if by in offered else next(iter(offered), None),
        tuple(each for each in covariates if each in offered),
    )


def elsewhere_figures(space: Workspace) -> list[Headline]:
    return list(_answers(space).values())


def elsewhere_panel(space: Workspace) -> None:
    """One site, batch or day left out at a time; subgroups; and the covariates alone."""
    analysis, data = results.analysis(space), space.study.data
    if empty_state(analysis.emptiness()):
        return
    offered = cached(subgroups.offered_columns, data)
    if not offered:
        st.info(
            "These data have no column such as site, day, age or sex. Add some to the table or to "
            "the label sheet, to see whether the error holds across them."
        )
        return
    stale_aims_warning(space)
    name, by, covariates = questions(space)
    _controls(space, offered)
    if covariates:
        with explained():
            analysis.covariates_headline(covariates)
    places = iter(wrapping_columns([1] * (1 + bool(name)), 320, key="elsewhere_layout"))
    frames = {}
    if name:
        with next(places), explained():
            across = analysis.across(name)
            frames["across"] = subgroups.subgroup_errors(data, across, name, by_level=True)
            title = f"each {name} predicted from the others"
            _subgroup_chart(space, frames["across"], across, title, "across")
    if by:
        with next(places):
            frames["subgroups"] = subgroups.subgroup_errors(data, analysis.by_sample, by)
            title = f"each {by} in random folds"
            _subgroup_chart(space, frames["subgroups"], analysis.by_sample, title, "subgroups")
    if fold := opened("The subgroups' figures, balanced too"):
        with fold:
            for key, frame in frames.items():
                table(
                    frame,
                    key,
                    [name for name in frame.columns[2:] if not name.startswith("Samples")],
                )


def elsewhere_code(space: Workspace) -> str:
    answers, (name, by, _) = _answers(space), questions(space)
    lines = [f"print(analysis.{call})" for call in answers]
    if any(call.startswith("across") for call in answers):
        asked = f"data, analysis.across({name!r}), {name!r}, by_level=True"
        lines.append(f"across = gclass.subgroup_errors({asked})")
    if by:
        lines.append(f"subgroups = gclass.subgroup_errors(data, analysis.by_sample, {by!r})")
    return "\n".join(lines)


def _answers(space: Workspace) -> dict[str, Headline]:
    """The figures that can be had, by the call that gives each. The tab explains the others."""
    analysis, (name, _, covariates), answers = results.analysis(space), questions(space), {}
    if analysis.emptiness():
        return {}
    if name:
        with suppress(GclassError):
            answers[f"across_headline({name!r})"] = analysis.across_headline(name)
    if covariates:
        with suppress(GclassError):
            call = f"covariates_headline({list(covariates)!r})"
            answers[call] = analysis.covariates_headline(covariates)
    return answers


def _controls(space: Workspace, offered: list[str]) -> None:
    def control(key: str, value: object) -> dict[str, Any]:
        return bound(key, value, lambda new: space.project.choose(**{f"{key}/{space.source}": new}))

    (name, by, covariates), slots = questions(space), st.columns(3)
    slots[0].selectbox(
        "Leave out one at a time",
        [_NONE, *cached(subgroups.levelled_columns, space.study.data)],
        help="A sample with curves in the level that is left out is never trained on.",
        **control("hold_out", name or _NONE),
    )
    slots[1].selectbox("Subgroups", offered, **control("subgroup", by))
    slots[2].multiselect(
        "Covariates alone",
        offered,
        help="A logistic regression without the curves. If it does about as well, the curves may "
        "only be showing age, sex or site.",
        **control("covariates", list(covariates)),
    )


def _subgroup_chart(
    space: Workspace, frame: pd.DataFrame, result: SampleValidation, title: str, key: str
) -> None:
    analysis = results.analysis(space)
    chart(
        subgroup_figure(frame, result.held_out.error, analysis.sample_noun),
        f"{analysis.subject(by_sample=True)}: {plain(title)}, with 95% intervals. In brackets, the "
        f"{analysis.sample_noun}s; the dotted line is all of them together.",
        key=f"{key}_chart",
    )
