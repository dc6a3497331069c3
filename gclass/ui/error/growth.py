"""The Error page's tab on how many more samples the sidebar's rule would need."""

from dataclasses import replace

import streamlit as st

from gclass.analysis.error.growth import Growth, growth_of, run_trials
from gclass.analysis.error.headline import Headline
from gclass.analysis.naming import error_name, rule_name, sample_count
from gclass.analysis.reproduce import constructor
from gclass.analysis.settings import Settings
from gclass.figures.error.growth import growth_figure
from gclass.ui.shell import results
from gclass.ui.shell.cache import cached
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import chart, opened, table, wrapping_columns

_CODE = """
growth = gclass.learning_curve(raw, settings, {aims})
print(growth)
print(growth.answer({target}))
"""


def growth_panel(space: Workspace) -> None:
    """The learning curve through the page's headline error, and what a target would take."""
    growth, rule = _growth(space), rule_name(space.settings.rule)
    measure = error_name(space.study.data, by_sample=True)
    figure, words = wrapping_columns([2, 1], 240, key="growth_columns")
    with words:
        st.markdown(f"The study has **{sample_count(space.study.data)}**.")
        target = None
        if not growth.obstacle:
            start, key = round(100 * growth.suggested_target, 1), _target_key(space)
            target = st.number_input("Target error (%)", 0.1, 99.0, start, 0.5, "%.1f", key) / 100
        st.markdown(growth.answer(target or 0))
    with figure:
        forecast = " The band is the forecast's 90% range, for new ones like these."
        chart(
            growth_figure(growth, measure.capitalize(), target),
            f"{rule}, {measure}, validated on random parts of the study"
            + f" that keep {growth.noun}s whole" * (space.study.data.groups is not None)
            + ". The bar is the present 95% interval."
            + forecast * (not growth.obstacle),
            key="growth",
        )
    if fold := opened("The curve's figures"):
        with fold:
            table(growth.table(), "learning_curve", ["Balanced error", "From", "To"])


def growth_figures(space: Workspace) -> list[Headline]:
    """The forecasts that stand beside the page's headline error."""
    return _growth(space).headlines


def growth_code(space: Workspace) -> str:
    """The Python, after the preamble, that prints this tab's figures."""
    typed = st.session_state.get(_target_key(space))
    target = "growth.suggested_target" if typed is None else f"{typed / 100:g}"
    return _CODE.format(aims=constructor(space.aims), target=target)


def _growth(space: Workspace) -> Growth:
    study, settings = space.study, space.settings.for_rule(space.settings.rule)
    now = results.error(space)
    # One set of trials serves every FDR level.
    any_level = replace(settings, fdr=Settings.fdr)
    trials = cached(run_trials, study, any_level, label="Validating on parts of the study")
    return cached(growth_of, study, settings, space.aims, now, trials=trials)


def _target_key(space: Workspace) -> str:
    """A typed target outlives a change of level, but not of data or rule."""
    return f"growth_target_{space.data.digest}_{space.settings.rule}"
