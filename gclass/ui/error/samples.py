"""The Error page's figures by sample or patient."""

import pandas as pd
import streamlit as st

from gclass.analysis.error.headline import Headline
from gclass.analysis.error.held_out import confusion_table
from gclass.analysis.error.samples import class_rows, class_table, remarks, verdict_table
from gclass.figures.error import samples as figures
from gclass.ui.error.aims import aim_controls, stale_aims_warning
from gclass.ui.error.scores import confusion_chart
from gclass.ui.shell import results
from gclass.ui.shell.listing import listing
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.views import empty_state
from gclass.ui.shell.widgets import chart, opened, plain, table, wrapping_columns


def sample_figures(space: Workspace) -> list[Headline]:
    return results.analysis(space).sample_headlines()


def sample_panel(space: Workspace) -> None:
    """Sensitivity, specificity, predictive values, ROC and calibration, one verdict per sample."""
    analysis = results.analysis(space)
    if fold := opened("Prevalences and target"):
        with fold:
            aim_controls(space)
    stale_aims_warning(space)
    if empty_state(analysis.emptiness()):
        return
    result, subject = analysis.by_sample, analysis.subject(by_sample=True)
    left, right = wrapping_columns([1, 1], 320, key="samples_layout")
    with left:
        caption = f"{subject}. {figures.ROC_CAPTION}"
        chart(figures.sample_roc_figure(result, 300), caption, key="sample_roc")
    with right:
        confusion_chart(space, by_sample=True, key="sample_confusion", height=300)
    listing(pd.DataFrame(class_rows(result, analysis.sample_noun)), "by_sample")
    st.caption(plain(" ".join([f"{subject}. In brackets: 95% intervals.", *remarks(result)])))
    if fold := opened("Calibration"):
        with fold:
            caption = f"{subject}. {figures.CALIBRATION_CAPTION} Brier score: {result.brier:.3f}."
            chart(figures.calibration_figure(result), caption, key="sample_calibration")
    if fold := opened("Each sample's verdict, and the figures as numbers"):
        with fold:
            table(verdict_table(space.study.data, result), "sample_verdicts")
            table(class_table(result), "sample_figures")
            table(confusion_table(result.held_out), "sample_confusion")


def sample_code(_: Workspace) -> str:
    return (
        'print(*analysis.sample_headlines(), sep="\\n")\n'
        "by_sample = analysis.by_sample\n"
        'print(by_sample.held_out.confusion, *by_sample.classes.items(), sep="\\n")\n'
        "roc, calibration = by_sample.roc(), by_sample.calibration"
    )
