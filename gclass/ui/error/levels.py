"""The Error page's first tab: observed and predicted error at every FDR level."""

import streamlit as st

from gclass.analysis.error.headline import INTERVAL, Headline, error_label
from gclass.figures.error.held_out import error_caption, error_figure
from gclass.ui.error.angle import angle_code, angle_figure
from gclass.ui.shell import results
from gclass.ui.shell.state import Workspace, set_control
from gclass.ui.shell.views import empty_state
from gclass.ui.shell.widgets import chart, opened, table


def level_figures(space: Workspace) -> list[Headline]:
    """The Gaussian prediction and, of an FDR rule, α. A pair without features has neither."""
    analysis = results.analysis(space)
    if analysis.emptiness(space.pair):
        return []
    predicted = analysis.prediction_headline(space.pair)
    return [predicted, angle_figure(space)] if space.settings.traits.has_level else [predicted]


def level_panel(space: Workspace) -> None:
    analysis = results.analysis(space)
    empty_state(analysis.emptiness(space.pair))
    curve = analysis.error_by_level(space.pair)
    if analysis.emptiness() and not curve.selected.any():
        return
    chart(error_figure(analysis, space.pair), error_caption(analysis), key="error_curve")
    if space.settings.traits.has_level:
        _level_choice(space)
    if fold := opened("The figures"):
        frame = curve.table()
        with fold:
            table(frame, "error_by_level", frame.columns[1:-1])


def level_code(space: Workspace) -> str:
    figures = level_figures(space)
    lines = ["print(analysis.prediction_headline(pair))"] * bool(figures)
    lines.append("by_level = analysis.error_by_level(pair).table()")
    if _has_chosen(space):
        lines.append('print("Chosen level {:g}, nested error {}".format(*analysis.chosen_level()))')
    return "\n".join([*lines, angle_code(space) if len(figures) > 1 else ""])


def _level_choice(space: Workspace) -> None:
    pressed = st.button("Let gclass choose bₚ", help="Chosen for all classes together.")
    if not pressed and not _has_chosen(space):
        return
    level, (error, *interval) = results.analysis(space).chosen_level()
    if pressed:
        st.session_state["level_chosen_for"] = _subject(space)
        set_control("fdr", level)
        st.rerun()
    label = error_label(space.study.data, space.settings.rule, space.aims)
    st.info(
        f"gclass chose bₚ = {level:g}. Report the nested estimate, which repeats the choice inside "
        f"each fold. {label}: **{error:.1%}** ({INTERVAL.format(*interval)})."
    )


def _has_chosen(space: Workspace) -> bool:
    return st.session_state.get("level_chosen_for") == _subject(space)


def _subject(space: Workspace) -> tuple[object, ...]:
    return space.data.digest, space.study.wavelet, space.settings.rule, space.settings.variant
