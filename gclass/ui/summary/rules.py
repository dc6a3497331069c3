"""The Summary page's answer, and the two rules' errors side by side."""

from dataclasses import replace
from functools import partial

import streamlit as st

from gclass.analysis import summary
from gclass.analysis.naming import rule_name
from gclass.analysis.training import Pair
from gclass.errors import GclassError
from gclass.evaluate.aims import Aims
from gclass.evaluate.outcome import Validation
from gclass.evaluate.twin import Twin
from gclass.notes import Note
from gclass.ui.error.angle import twin_of
from gclass.ui.shell import results
from gclass.ui.shell.background import arriving, is_awaiting
from gclass.ui.shell.failures import explained
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import headline, plain

FDR_RULE = "fdr"


def rule_error(space: Workspace, rule: str) -> Validation | None:
    """Show a rule's error, and return its verdicts by sample once they have arrived.

    The verdicts ignore any aims: a strict target makes even a good rule err like a guess.
    """
    with arriving(f"{rule_name(rule)}: validating"), explained():
        analysis = results.analysis(space, rule)
        headline(analysis.headline())
        analysis = replace(analysis, aims=Aims()) if space.aims.moves_calls else analysis
        return analysis.by_sample.held_out if analysis.differs_by_sample else analysis.by_curve
    return None


def answer_panel(
    space: Workspace, adaptive: Validation | None, fdr: Validation | None, found: list[Note] | None
) -> None:
    if adaptive is None or fdr is None or found is None:
        if is_awaiting():
            st.info("The answer follows when both rules are validated. The other pages are open.")
        return
    answer = summary.answer(space.study.data, adaptive, fdr, found)
    (st.success if answer.is_yes else st.warning)(f"**{answer.word}** {plain(answer.text)}")


def difference_panel(space: Workspace, adaptive: Validation, fdr: Validation) -> None:
    with arriving("Comparing the rules"):
        causes = results.analysis(space, FDR_RULE).selection, partial(_twin, space)
        aside = summary.without_aims(space.aims, adaptive, fdr)
        st.markdown(plain(f"{aside} {summary.difference(adaptive, fdr, *causes)}"))


def _twin(space: Workspace, pair: Pair) -> Twin | None:
    try:
        return twin_of(replace(space, focus=pair))
    except GclassError:
        return None
