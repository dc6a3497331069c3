"""The download of the analysis report."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

import streamlit as st

from gclass.analysis.reproduce import constructor
from gclass.evaluate.aims import Aims
from gclass.review.naming import report_file
from gclass.ui.error.elsewhere import questions
from gclass.ui.shell import results
from gclass.ui.shell.state import OWN_DATA, Workspace
from gclass.ui.shell.views import empty_state
from gclass.ui.shell.widgets import report_button


def report_panel(space: Workspace) -> None:
    empty_state(results.analysis(space).emptiness(space.pair))
    st.markdown(
        "One HTML file with the figures by sample, the audit, the evidence, the comparison of "
        "rules and α, a methods section, and the TRIPOD+AI items that it covers."
    )
    analysis_report_button(space)


def analysis_report_button(space: Workspace) -> None:
    """The report of the workspace's data, settings, features, regions and errors."""
    kept, pair, asked = space.project.results, space.pair, _asked(space)

    # A download's thread can draw no progress, but finds what the pages have computed.
    def remember(
        function: Callable[..., Any], *args: Hashable, label: str = "", **more: Any
    ) -> Any:
        return kept(function, *args, **more)

    analysis = replace(results.analysis(space), remember=remember)

    def write() -> str:
        from gclass.report.analysis import study_report
        from gclass.report.study import Questions

        return study_report(analysis, pair, Questions(**asked))

    title = space.project.name if space.source == OWN_DATA else space.source
    name = report_file(title, kind="analysis")
    report_button("Download the analysis report", write, name, key="analysis-report")


def report_code(space: Workspace) -> str:
    aims = f", aims={constructor(space.aims)}" * (space.aims != Aims())
    asked = "".join(f", {name}={value!r}" for name, value in _asked(space).items() if value)
    return f"html = gclass.analysis_report(raw, settings, pair{aims}{asked})"


def _asked(space: Workspace) -> dict[str, Any]:
    hold_out, by, covariates = questions(space)
    is_chosen = by is not None and f"subgroup/{space.source}" in space.project.choices
    return {"hold_out": hold_out, "subgroups": [by] * is_chosen, "covariates": list(covariates)}
