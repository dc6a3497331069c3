"""The report of a whole analysis: data, settings, features, regions and errors."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gclass.analysis import quality
from gclass.analysis.envelopes import class_envelopes
from gclass.analysis.error.held_out import caveats, pair_table
from gclass.analysis.memory import Memory
from gclass.analysis.results import Analysis
from gclass.analysis.settings import Settings
from gclass.analysis.training import Pair
from gclass.dataset import Dataset
from gclass.evaluate.aims import Aims
from gclass.figures.curves import bands_caption, bands_figure
from gclass.figures.error import held_out as figures
from gclass.figures.error.comparison import COMPARISON_CAPTION
from gclass.model.facts import rule_text
from gclass.notes import Kind, subjects_of
from gclass.report import study as sections
from gclass.report.evidence import evidence_section, feature_section, region_section
from gclass.report.methods import checklist, methods
from gclass.report.rendering import render
from gclass.report.tables import first_rows
from gclass.types import Progress, no_progress
from gclass.words import counted

_ANGLE_METHOD = (
    "The angle α between the linear rule and the best one was estimated by simulation from a "
    "Gaussian model of the two classes in focus."
)


def analysis_report(
    data: Dataset,
    settings: Settings | None = None,
    pair: Pair | None = None,
    progress: Progress = no_progress,
    *,
    aims: Aims | None = None,
    hold_out: str | None = None,
    subgroups: Sequence[str] = (),
    covariates: Sequence[str] = (),
) -> str:
    """Prepare and analyse the data, and return one self-contained HTML page that names no curve.

    Parameters
    ----------
    data : labelled curves as read.
    settings : the rule and the preparation; by default `Settings()`.
    pair : the classes whose features and regions are shown; by default the first two.
    progress : called with the fraction done.
    aims : prevalences, and a target sensitivity or specificity.
    hold_out, subgroups, covariates : columns of `data.meta` to leave out a level at a time, to
        show the error by, and to validate without the curves. The first two have defaults.

    Returns
    -------
    The HTML, as text.

    Examples
    --------
    >>> import gclass
    >>> "balanced error by curve" in gclass.analysis_report(gclass.example("curves"))
    True
    """
    analysis = Analysis(data, settings or Settings(), aims or Aims(), Memory(progress))
    classes = analysis.study.data.classes
    pair = pair or (classes[0], classes[1])
    analysis.study.pair_codes(pair)
    analysis.aims.priors(classes)
    return study_report(analysis, pair, sections.Questions(hold_out, subgroups, covariates))


def study_report(analysis: Analysis, pair: Pair, asked: sections.Questions) -> str:
    """The report of an analysis. What the pages have computed of it is not redone."""
    study, settings, held_out = analysis.study, analysis.settings, analysis.by_curve
    data, emptiness = study.data, analysis.emptiness()
    numbered = replace(study.source, ids=np.char.mod("curve %d", 1 + np.arange(len(study.source))))
    grouping = (
        "each curve counts as a sample of its own"
        if data.groups is None
        else "a sample's replicates stay together"
    )
    elsewhere = sections.elsewhere(analysis, asked)
    angle, findings = sections.angle_section(analysis, pair), analysis.audit.findings
    further = [
        "The design was checked for replicates, batches and columns confounded with the class.",
        *elsewhere["done"],
        "Both FDR rules, the adaptive rule and PLS-DA were compared on the same folds.",
        *[_ANGLE_METHOD] * bool(angle["figures"]),
    ]
    paragraphs, references = methods(study, settings, held_out, analysis.by_sample, further)
    preparation = settings.preparation.with_gaps(study.data)
    return render(
        "analysis.html",
        pair=pair,
        simulated=data.simulated,
        data={
            "Labelled curves": data.summary(),
            "Classes": ", ".join(f"{name} ({n:,})" for name, n in data.class_counts.items()),
        }
        | _left_out(study.source),
        chosen={
            "Rule": rule_text(settings, data.is_curve),
            "Preparation": ", ".join(preparation.describe()) or "none",
            "Validation": f"{study.fold.max() + 1} folds; {grouping}",
        },
        headline=analysis.headline(),
        emptiness=emptiness,
        noun=analysis.sample_noun,
        samples=None if emptiness else sections.sample_section(analysis),
        elsewhere=elsewhere,
        findings=[note.text for note in findings if note.kind != Kind.CONFOUNDED],
        is_confounded=any(note.kind == Kind.CONFOUNDED for note in findings),
        comparison=first_rows(analysis.comparison()),
        about_comparison=COMPARISON_CAPTION.format(settings.fdr),
        angle=angle,
        methods=paragraphs,
        references=references,
        checklist=checklist(bool(elsewhere["subgroups"]), elsewhere["across"] is not None),
        cautions=[
            *(note.text for note in findings if note.kind == Kind.CONFOUNDED),
            *quality.warnings(numbered),
            *([emptiness.text] if emptiness else caveats(held_out)),
        ],
        means=(
            bands_figure(data, analysis.remember(class_envelopes, study.source), height=250),
            bands_caption(data),
        ),
        evidence=evidence_section(analysis, pair),
        features=feature_section(analysis, pair),
        regions=region_section(analysis, pair),
        errors=_error_section(analysis, pair),
    )


def _left_out(source: Dataset) -> dict[str, str]:
    """How much of the source the analysis does not rest on."""
    parts = []
    if unread := len(subjects_of(source.notes, Kind.SET_ASIDE)):
        parts.append(f"{counted(unread, 'curve or file', 'curves or files')} set aside in reading")
    if unlabelled := int((~source.has_label).sum()):
        parts.append(f"{counted(unlabelled, 'curve', 'curves')} without a label")
    if excluded := len(subjects_of(source.notes, Kind.EXCLUDED)):
        parts.append(f"{counted(excluded, 'curve', 'curves')} excluded")
    return {"Left out": "; ".join(parts)} if parts else {}


def _error_section(analysis: Analysis, pair: Pair) -> dict[str, Any]:
    """The error by level and, where the calls are no guesses, the figures by curve."""
    section: dict[str, Any] = {"subject": analysis.subject(by_sample=False)}
    section |= {"noun": analysis.curve_noun, "figures": [], "charts": []}
    if not analysis.emptiness() or analysis.error_by_level(pair).selected.any():
        by_level = figures.error_figure(analysis, pair, height=300)
        section["by_level"] = by_level, figures.error_caption(analysis)
    if analysis.emptiness():
        return section
    if emptiness := analysis.emptiness(pair):
        section["reason"] = emptiness.text
    else:
        section["figures"] = [*analysis.score_headlines(pair), analysis.prediction_headline(pair)]
        scores = figures.score_figure(analysis, pair, height=250)
        section["charts"].append((scores, figures.score_caption(analysis, pair)))
    confusion = figures.confusion_figure(analysis.by_curve, 250, analysis.curve_noun)
    section["charts"].append((confusion, figures.confusion_caption(analysis, by_sample=False)))
    pairs = pair_table(analysis.by_curve).sort_values("Balanced error", ascending=False)
    return section | {"pairs": first_rows(pairs), "pair_count": len(pairs)}
