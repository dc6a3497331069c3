"""The workspace's results, cached so that moving b_p only looks them up."""

import streamlit as st

from gclass.analysis.envelopes import Envelope, class_envelopes
from gclass.analysis.error.headline import Headline
from gclass.analysis.examples import EXAMPLES
from gclass.analysis.features.selection import Selection
from gclass.analysis.reproduce import constructor
from gclass.analysis.results import Analysis
from gclass.evaluate.aims import Aims
from gclass.evaluate.by_sample import SampleValidation
from gclass.evaluate.interval import Estimate
from gclass.evaluate.outcome import Validation
from gclass.ui.shell.cache import cached
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import plain


def analysis(space: Workspace, rule: str | None = None) -> Analysis:
    """The results that all pages share, by default of the sidebar's rule."""
    # What follows from each level is too quick to crowd the cache, but is asked for often in a run.
    held = st.session_state.get("analysis")
    if held is None or held[0] is not space:
        held = space, Analysis(space.raw, space.settings, space.aims, cached)
        st.session_state["analysis"] = held
    return held[1].with_rule(rule or space.settings.rule)


def analysis_code(space: Workspace, *lines: str) -> str:
    """Python that makes the `analysis` and prints its headline, and then these lines."""
    aims = f", {constructor(space.aims)}" * (space.aims != Aims())
    start = f"\nanalysis = gclass.Analysis(raw, settings{aims})", "print(analysis.headline())"
    body = "\n".join(filter(None, (*start, *lines)))
    return space.code(body, raw=True)


def bands(space: Workspace) -> dict[str, Envelope]:
    return cached(class_envelopes, space.data)


def selection(space: Workspace) -> Selection:
    return analysis(space).selection(space.pair)


def validation(space: Workspace, rule: str | None = None) -> Validation:
    """The held-out predictions of each curve."""
    return analysis(space, rule).by_curve


def by_sample(space: Workspace, rule: str | None = None) -> SampleValidation:
    """The same with one verdict per sample, under the project's aims."""
    return analysis(space, rule).by_sample


def error(space: Workspace, rule: str | None = None) -> Estimate:
    """The balanced error by sample over all classes, as `gclass evaluate` gives it."""
    return analysis(space, rule).error


def headline_error(space: Workspace, rule: str | None = None) -> Headline:
    """That error as every page leads with it: its label, value and note."""
    return analysis(space, rule).headline()


def about_data(space: Workspace) -> str:
    """One line of Markdown on what is loaded, and on whether it is simulated."""
    example = EXAMPLES.get(space.source)
    summary = f"{plain(space.data.summary())}."
    return f"{example.about} {summary} Load your own on the Data page." if example else summary
