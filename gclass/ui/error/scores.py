"""The Error page's tab on each curve's held-out score and call."""

import numpy as np
import streamlit as st

from gclass.analysis.error.headline import Headline
from gclass.analysis.error.held_out import confusion_table, pair_table, prediction_table
from gclass.figures.error import held_out as figures
from gclass.ui.shell import results
from gclass.ui.shell.detail import clicked_in, open_curves
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.views import empty_state
from gclass.ui.shell.widgets import chart, opened, plain, table, wrapping_columns

_HEIGHT = 330


def score_figures(space: Workspace) -> list[Headline]:
    return results.analysis(space).score_headlines(space.pair)


def score_panel(space: Workspace) -> None:
    analysis, pair = results.analysis(space), space.pair
    if empty_state(analysis.emptiness()):
        return
    held_out, subject = analysis.by_curve, analysis.subject(by_sample=False)
    left, right = wrapping_columns([1, 1], 320, key="scores_layout")
    with left:
        if not (is_guessed := empty_state(analysis.emptiness(pair))):
            caption = f"{plain(figures.score_caption(analysis, pair))} Click a bar to open it."
            bar = clicked_in(figures.score_figure(analysis, pair, _HEIGHT), caption, key="scores")
            if bar is not None:
                open_curves(space, figures.rows_in_bar(analysis, pair, bar).tolist())
    with right:
        confusion_chart(space, by_sample=False, key="confusion")
    if not is_guessed and (fold := opened("ROC")):
        with fold:
            caption = (
                f"{subject}: detecting {plain(pair[1])} against {plain(pair[0])} at every cut."
            )
            chart(figures.roc_figure(held_out, pair), caption, key="roc")
    if fold := opened("Every pair, the counts and each call"):
        with fold:
            st.caption(f"{subject}.")
            table(pair_table(held_out), "pairs", ["Balanced error", "Interval from", "Interval to"])
            table(confusion_table(held_out), "confusion")
            table(prediction_table(space.study.data, held_out), "predictions")


def confusion_chart(space: Workspace, *, by_sample: bool, key: str, height: int = _HEIGHT) -> None:
    """The counts of calls. A cell opens its curves."""
    analysis = results.analysis(space)
    held_out = analysis.by_sample.held_out if by_sample else analysis.by_curve
    noun = analysis.sample_noun if by_sample else analysis.curve_noun
    caption = f"{figures.confusion_caption(analysis, by_sample=by_sample)} Click a cell to open it."
    cell = clicked_in(figures.confusion_figure(held_out, height, noun), caption, key=key)
    if cell is not None:
        truth, called = divmod(cell, len(held_out.classes))
        is_in = (held_out.truth == truth) & (held_out.votes[:, called] > 0)
        rows = np.flatnonzero(is_in[analysis.by_sample.owner] if by_sample else is_in)
        open_curves(space, rows.tolist())


def score_code(_: Workspace) -> str:
    return (
        'print(*analysis.score_headlines(pair), sep="\\n")\n'
        "held_out = analysis.by_curve\n"
        "scores, roc = held_out.pair_scores(*pair), held_out.roc(*pair)\n"
        'print(held_out.confusion, *held_out.pairs, sep="\\n")'
    )
