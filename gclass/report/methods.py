"""A methods section written from what an analysis really did, and its place in TRIPOD+AI."""

import platform
from collections.abc import Mapping
from importlib.metadata import version

from gclass import __version__
from gclass.analysis.settings import Settings
from gclass.analysis.training import Study
from gclass.evaluate.by_sample import SampleValidation
from gclass.evaluate.outcome import Validation
from gclass.model.phrases import conjoined
from gclass.wavelets.basis import split_name

TRIPOD = (
    "Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement: updated guidance for reporting "
    "clinical prediction models that use regression or machine learning methods. BMJ 2024;385:"
    "e078378. doi:10.1136/bmj-2023-078378."
)
_FDR_SOURCE = "Girard R. High dimensional Gaussian classification."
_LIBRARIES = ("NumPy", "SciPy", "scikit-learn", "PyWavelets")
_FOR_AUTHORS = {
    "1–4": "title, abstract, background and objectives",
    "5a–6c": "sources of data, dates, setting, eligibility and treatments",
    "8a–8c": "how the outcome was defined, assessed and blinded",
    "9b, 9c": "how and when the curves were measured, and by whom",
    "10": "why the study has this size",
    "14": "fairness",
    "17–19": "ethics, funding, conflicts, protocol, registration, sharing, public involvement",
    "20b": "the participants' characteristics",
    "22": "where the saved model can be had",
    "25–27c": "interpretation, limitations and use in care",
    "12f, 12g, 16, 20c, 24": "evaluation on separate data and model updating, if there were any",
}


def methods(
    study: Study,
    settings: Settings,
    held_out: Validation,
    result: SampleValidation,
    further: list[str],
) -> tuple[list[str], list[str]]:
    """The paragraphs, and the references that their numbers point to.

    `further` has a sentence for each other analysis that the report holds.
    """
    references: list[str] = []

    def cited(sentence: str, source: str) -> str:
        if source and source not in references:
            references.append(source)
        return f"{sentence.rstrip('.')} [{references.index(source) + 1}]." if source else sentence

    data, steps = study.data, settings.preparation.with_gaps(study.data).steps()
    sizes = [f"{name}: {own.samples:,}" for name, own in result.classes.items()]
    first = [
        f"We analysed {len(data):,} {'simulated ' * data.simulated}"
        f"{'curves' if data.is_curve else 'rows'} of {len(data.axis):,} "
        f"{'points' if data.is_curve else 'named features'} from {result.samples:,} samples "
        f"({', '.join(sizes)}).",
        *(cited(step.description, step.reference) for step in steps),
        *["No further preparation was applied."] * (not steps),
        cited(_rule(study, settings), _FDR_SOURCE * settings.traits.has_level),
    ]
    libraries = [*_LIBRARIES, *["pybaselines"] * (settings.preparation.baseline != "none")]
    software = conjoined([f"{name} {version(name)}" for name in libraries], "and", 10)
    last = f"We used gclass {__version__} on Python {platform.python_version()}, with {software}."
    second = [*_validation(held_out, result), *further, last]
    cited("", TRIPOD)
    return [" ".join(first), " ".join(second)], references


def checklist(has_subgroups: bool, has_batches: bool) -> Mapping[str, Mapping[str, str]]:
    """The items that the report covers, and those that it leaves to the authors."""
    covered = {
        "7, 12b": "preparation and quality checks (Data, Methods)",
        "9a, 12a, 12c": "predictors, model building and internal validation (Methods)",
        "11, 20a, 21": "the numbers left out and analysed (Data); add any earlier losses",
        "12e, 13, 15": "measures, class imbalance, output and thresholds (Methods)",
        "23a": f"performance with intervals (By sample{', Subgroups' * has_subgroups})",
    }
    left = dict(_FOR_AUTHORS)
    if not has_subgroups:
        left["23a"] = "performance in key subgroups; these data name none"
    if has_batches:
        covered["12d, 23b"] = "differences between sites or batches (Across batches)"
    else:
        left["12d, 23b"] = "differences between sites or batches, if there were several"
    return {"Covered here": covered, "For the authors to add": left}


def _rule(study: Study, settings: Settings) -> str:
    wavelet = study.basis.wavelet and split_name(study.basis.wavelet)[0]
    features = f"{wavelet} wavelet coefficients" if wavelet else "individual values"
    if not settings.traits.has_level:
        views = "the features"
        if study.data.is_curve:
            views = f"the curves (among them {features}, contours and local shapes)"
        return (
            "The classifier was gclass's adaptive rule, which fits ridge discriminants to several "
            f"views of {views} and weighs them by how well they predict left-out training samples; "
            "that combination has no peer-reviewed source."
        )
    return (
        f"The classifier was the {'quadratic' if settings.quadratic else 'linear'} FDR rule on "
        f"{features}: for each pair of classes, those that differed in mean"
        f"{' or variance' * settings.quadratic} at a false discovery rate of {settings.fdr:g} "
        f"({settings.variant} tests) entered a Gaussian discriminant with diagonal covariance."
    )


def _validation(held_out: Validation, result: SampleValidation) -> list[str]:
    repeats = (
        f", repeated {held_out.repeats} times; the split with the median error by curve is reported"
    )
    said = [
        f"Performance was estimated by stratified {held_out.fold.max() + 1}-fold cross-validation"
        f"{repeats * (held_out.repeats > 1)}.",
        "All selection, tuning and preparation that learns from other curves was repeated within "
        "each fold. Classes weighed equally in fitting, and nothing was resampled.",
    ]
    if result.pools:
        said.append(
            "A sample's curves stayed in one fold. Those unlike any class were left out "
            f"({int((~result.kept).sum()):,}), and the log probabilities of the rest were averaged "
            "and scaled for their number and correlation, giving one verdict per sample."
        )
    if result.samples < len(result.scores):
        said.append("A sample that held several classes had one verdict for each.")
    said.append(
        "Each fold's probabilities were temperature-scaled on the other folds' predictions."
    )
    said += result.aims.describe(list(result.classes), result.threshold)
    said.append(
        "Each fold was judged at a threshold chosen on the other folds' predictions."
        if result.aims.target
        else "The most probable class was called."
    )
    predictive = (
        "Predictive values follow from Bayes's rule at the stated prevalences, with intervals "
        "recovered from those of the two rates."
        if result.aims.prevalences
        else "Predictive values are those of the cohort's own mix of classes."
    )
    return [
        *said,
        "We report the balanced error, sensitivity, specificity, predictive values, the area under "
        "the ROC curve, a calibration plot and the Brier score. The 95% intervals count a sample "
        "once: Clopper–Pearson intervals for proportions, and score intervals widened for "
        "cross-validation for the balanced error and the area (with Hanley and McNeil's variance).",
        predictive,
    ]
