"""The one way to validate a rule. Pages, commands, comparisons, reports and models all use it."""

from dataclasses import replace
from typing import Any

import numpy as np

from gclass.analysis.settings import FDR_LEVELS, Settings
from gclass.analysis.training import Study, labels_of
from gclass.audit import with_features
from gclass.dataset import Dataset
from gclass.errors import SettingError
from gclass.evaluate.outcome import Validation
from gclass.evaluate.path import FdrPath, fdr_path
from gclass.evaluate.tuning import FdrChoice, choose_fdr
from gclass.evaluate.validation import cross_validate, fitted_copy, validate_on
from gclass.prepare import fold_values, in_folds
from gclass.types import Ints, Progress, no_progress


def validate(
    study: Study,
    settings: Settings,
    progress: Progress = no_progress,
    *,
    test: Dataset | None = None,
    known: Validation | FdrPath | None = None,
) -> Validation:
    """The rule's predictions for curves it never saw: in the study's folds, or of a `test` set.

    `known` is work already done on this study: this rule's validation, or its `level_path`.
    """
    data, labels = study.data, labels_of(study.data)
    if test is not None:
        test = test if data.feature_names is None else with_features(test, data.feature_names)
        fitted = fitted_copy(settings.pipeline(data), fold_values(data), labels, data.groups)
        return validate_on(fitted, fold_values(test), labels_of(test), test.groups)
    if known is None and settings.traits.has_level:
        known = level_path(study, settings.quadratic, settings.variant, (settings.fdr,), progress)
    elif known is None:
        rule = settings.pipeline(data)
        known = cross_validate(
            rule, fold_values(data), labels, data.groups, folds=study.splits, progress=progress
        )
    held_out = known.at(settings.fdr) if isinstance(known, FdrPath) else known
    origin = _origin(study, settings)
    if not (
        held_out.origin in (None, origin)
        and held_out.fold.any()
        and np.array_equal(held_out.classes[held_out.truth], labels)
        and np.array_equal(held_out.sample, study.sample)
    ):
        raise SettingError("That is no cross-validation of this rule on these curves and samples.")
    return replace(held_out, origin=origin)


def fitted_rule(data: Dataset, settings: Settings) -> Any:
    """The rule, fitted to all of these prepared, labelled curves."""
    return fitted_copy(settings.classifier(data), data.values, labels_of(data), data.groups)


def _origin(study: Study, settings: Settings) -> tuple[object, ...]:
    """What acts on a validation, besides the labels and samples that it holds itself."""
    acting = replace(settings, wavelet=study.basis.wavelet)
    parameters = (getattr(acting, name) for name in settings.traits.parameters)
    steps = in_folds(study.data)[0]
    corrected = settings.corrects_training and (settings.noise, settings.training_noise)
    return (
        settings.rule,
        *parameters,
        corrected,
        study.fingerprint,
        steps and repr(steps.preparation),
    )


def level_path(
    study: Study,
    quadratic: bool,
    variant: str,
    levels: tuple[float, ...] = FDR_LEVELS,
    progress: Progress = no_progress,
    *,
    folds: Ints | None = None,
) -> FdrPath:
    """The FDR rule's held-out predictions at every level, by default on the study's folds."""
    steps, values = in_folds(study.data)
    return fdr_path(
        study.coefficients if steps is None else values,
        labels_of(study.data),
        levels,
        study.sample,
        wavelet=None if steps is None else study.basis.wavelet,
        steps=steps,
        quadratic=quadratic,
        variant=variant,
        folds=study.splits if folds is None else folds,
        progress=progress,
    )


def levels_with(level: float) -> tuple[float, ...]:
    """The standard FDR levels and this one, ascending."""
    return tuple(sorted({*FDR_LEVELS, level}))


def pick_level(
    study: Study, quadratic: bool, variant: str, progress: Progress = no_progress
) -> FdrChoice:
    """The best of the standard levels, with its nested estimate."""
    steps, values = in_folds(study.data)
    return choose_fdr(
        values,
        labels_of(study.data),
        FDR_LEVELS,
        study.sample,
        steps=steps,
        wavelet=study.basis.wavelet,
        quadratic=quadratic,
        variant=variant,
        folds=study.splits,
        progress=progress,
    )
