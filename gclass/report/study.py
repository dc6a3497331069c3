"""The analysis report's sections on samples, batches, subgroups, other rules and α."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gclass.analysis.error import subgroups
from gclass.analysis.error.angle import angle_headline, angle_statement, bayes_headline, pair_twin
from gclass.analysis.error.samples import class_rows, remarks
from gclass.analysis.results import Analysis
from gclass.analysis.training import Pair, Study
from gclass.errors import GclassError, InputError
from gclass.figures.error import samples as figures
from gclass.figures.error.held_out import confusion_caption, confusion_figure
from gclass.model.phrases import conjoined

_MOST_COLUMNS, _MOST_LEVELS = 4, 12


@dataclass(frozen=True)
class Questions:
    """What the user asks of a study beside its error.

    Attributes
    ----------
    hold_out : the column whose levels are left out in turn; by default the data's batches.
    subgroups : the columns to show the error by; by default the first few that divide the samples.
    covariates : the columns to validate without the curves.
    """

    hold_out: str | None = None
    subgroups: Sequence[str] = ()
    covariates: Sequence[str] = ()


def sample_section(analysis: Analysis) -> dict[str, Any]:
    """The clinical figures, their charts, and what qualifies them."""
    result, subject = analysis.by_sample, analysis.subject(by_sample=True)
    height = 130 + 22 * len(result.classes)
    return {
        "subject": subject,
        "rows": class_rows(result, analysis.sample_noun),
        "remarks": remarks(result),
        "roc": (figures.sample_roc_figure(result, 250), f"{subject}. {figures.ROC_CAPTION}"),
        "calibration": (
            figures.calibration_figure(result, 250),
            f"{subject}. {figures.CALIBRATION_CAPTION} Brier score: {result.brier:.3f}.",
        ),
        "confusion": (
            confusion_figure(result.held_out, height, analysis.sample_noun),
            confusion_caption(analysis, by_sample=True),
        ),
    }


def elsewhere(analysis: Analysis, asked: Questions) -> dict[str, Any]:
    """The error across batches, by subgroup and of the covariates; and `done`, for the methods."""
    study, result, data = analysis.study, analysis.by_sample, analysis.study.data
    done: list[str] = []
    found: dict[str, Any] = {"across": None, "subgroups": {}, "done": done}
    found |= {"covariates": "", "obstacle": "", "subject": analysis.subject(by_sample=True)}
    if name := asked.hold_out or data.batch_column:
        own = subgroups.find_column(data, name)
        try:
            across = analysis.across(own.name)
        except InputError as error:
            found["obstacle"] = error.text
        else:
            table = subgroups.subgroup_errors(data, across, own.name, by_level=True)
            # A file's or folder's name, or a level of one sample, may be a patient's.
            if own.name in subgroups.PLACES or table["Samples"].min() < 2:
                table["Subgroup"] = [f"No. {number + 1}" for number in range(len(table))]
            found["across"] = {"title": own.title, "error": analysis.across_headline(own.name)}
            found["across"]["rows"] = subgroups.subgroup_rows(table)
            done.append(f"Each level of {own.title} was also predicted from the other levels.")
    # Guesses are alike in every subgroup.
    for name in () if analysis.emptiness() else asked.subgroups or _usual_columns(study):
        table = subgroups.subgroup_errors(data, result, name)
        is_discreet = len(table) <= _MOST_LEVELS and table["Samples"].min() > 1
        if asked.subgroups or (is_discreet and len(found["subgroups"]) < _MOST_COLUMNS):
            found["subgroups"][name] = subgroups.subgroup_rows(table)
    if found["subgroups"]:
        done.append(f"The error was broken down by {conjoined(list(found['subgroups']), 'and')}.")
    if names := tuple(asked.covariates):
        joined = conjoined(names, "and", 20)
        found["covariates"] = (
            f"{analysis.covariates_headline(names)}, from {joined} without the curves."
        )
        done.append(f"A logistic regression on {joined} alone was validated in the same folds.")
    return found


def angle_section(analysis: Analysis, pair: Pair) -> dict[str, Any]:
    """The linear rule's α in the Gaussian twin: a `statement`, and any `figures`."""
    study, settings = analysis.study, analysis.settings
    try:
        twin = pair_twin(study, pair, settings.variant, levels=(settings.fdr,)).at(settings.fdr)
    except GclassError as error:
        return {"statement": error.text, "figures": []}
    shown = [angle_headline(twin, study.data), bayes_headline(twin, study.data)]
    return {"statement": angle_statement(twin), "figures": [] if np.isnan(twin.alpha) else shown}


def _usual_columns(study: Study) -> list[str]:
    skipped = (*subgroups.PLACES, study.data.batch_column)
    return [name for name in subgroups.offered_columns(study.data) if name not in skipped]
