"""Classify curves and spectra, see where the evidence lies, and know how far to trust it."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use: scikit-learn alone takes over a second to import.
_HOMES = {
    "AdaptiveClassifier": "gclass.classifiers.adaptive",
    "Aims": "gclass.evaluate.aims",
    "Analysis": "gclass.analysis.results",
    "Dataset": "gclass.dataset",
    "DeconvolutionClassifier": "gclass.classifiers.deconvolution",
    "Edits": "gclass.analysis.editing",
    "FDRClassifier": "gclass.classifiers.fdr",
    "GclassError": "gclass.errors",
    "Model": "gclass.model.fitting",
    "Noise": "gclass.noise",
    "NoisyAdaptiveClassifier": "gclass.classifiers.noisy_adaptive",
    "NoisyFDRClassifier": "gclass.classifiers.noisy_fdr",
    "NoisyMixtureClassifier": "gclass.classifiers.mixture",
    "PLSDAClassifier": "gclass.classifiers.plsda",
    "Preparation": "gclass.prepare",
    "Settings": "gclass.analysis.settings",
    "Upload": "gclass.io",
    "analysis_report": "gclass.report.analysis",
    "case_report": "gclass.report.case",
    "choose_fdr": "gclass.evaluate.tuning",
    "compare_rules": "gclass.analysis.error.comparison",
    "covariates_alone": "gclass.analysis.error.subgroups",
    "cross_validate": "gclass.evaluate.validation",
    "evidence_bands": "gclass.analysis.features.bands",
    "example": "gclass.analysis.examples",
    "fdr_path": "gclass.evaluate.path",
    "findings": "gclass.audit",
    "feature_tests": "gclass.analysis.features.named",
    "fit_model": "gclass.model.fitting",
    "gaussian_twin": "gclass.evaluate.twin",
    "in_folds": "gclass.prepare",
    "learning_curve": "gclass.analysis.error.growth",
    "load_model": "gclass.model.storage",
    "new_project": "gclass.project.library",
    "noise_tolerance": "gclass.analysis.noise.tolerance",
    "open_project": "gclass.project.library",
    "predict": "gclass.review.verdicts",
    "predict_by_sample": "gclass.review.samples",
    "read": "gclass.io",
    "review_case": "gclass.review.case",
    "review_sample": "gclass.review.case",
    "save_model": "gclass.model.storage",
    "selected_features": "gclass.analysis.features.selection",
    "subgroup_errors": "gclass.analysis.error.subgroups",
    "twin_path": "gclass.evaluate.twin",
    "validate_by_sample": "gclass.analysis.error.samples",
}
_MODULES = ("theory",)

__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"gclass.{name}")
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'gclass' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
