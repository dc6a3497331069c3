"""Models of a loaded cohort: of all of it, or of all but the member under review."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gclass.analysis.settings import Settings
from gclass.analysis.training import Study, labels_of, training_set
from gclass.analysis.validation import validate
from gclass.dataset import Dataset
from gclass.errors import InputError, SettingError
from gclass.evaluate.aims import Aims
from gclass.evaluate.folds import assign_folds, assign_splits
from gclass.evaluate.outcome import Validation
from gclass.model.fitting import Model, fit_prepared
from gclass.model.intake import InputSpec
from gclass.notes import Note
from gclass.prepare import relearned
from gclass.rules.moments import sample_codes
from gclass.types import Bools, Progress, no_progress

# So large a cohort hardly misses a tenth of itself, and is slow to fit again for each member.
_SHARE_FROM_CURVES, _SHARE_FROM_CLASS_SAMPLES = 300, 20


@dataclass(frozen=True, eq=False)
class CohortModel:
    """A model, the prepared curves that it was trained on, and how many were withheld."""

    model: Model
    training: Dataset
    left_out: int

    def with_aims(self, aims: Aims) -> "CohortModel":
        """The same under these aims. Asked again, it is the same object, which caches go by."""
        if aims == self.model.aims:
            return self
        if aims not in self._aimed:
            self._aimed[aims] = replace(self, model=self.model.with_aims(aims))
        return self._aimed[aims]

    @cached_property
    def _aimed(self) -> dict[Aims, "CohortModel"]:
        return {}


def fit_cohort(
    raw: Dataset,
    prepared: Dataset,
    settings: Settings,
    without: int | None = None,
    progress: Progress = no_progress,
    validation: Validation | None = None,
    findings: list[Note] | None = None,
) -> CohortModel:
    """Learn the preparation, rule and calibration without the rows `withheld_with` this one.

    `validation` and `findings` are the whole cohort's, if they are at hand. The other rows'
    held-out predictions then calibrate the model, as in cross-conformal prediction.
    """
    training = training_set(prepared)
    left_out, known = 0, raw.has_label
    if without is not None:
        # Folds follow the values, and `first_withheld` saw the unprepared ones.
        withheld = withheld_with(raw, without)
        training, left_out = _remainder(prepared, withheld), int(withheld.sum())
        known = known & ~withheld
        if validation is not None:
            whole = validate(Study(prepared, settings.wavelet), settings, known=validation)
            validation = _of_others(whole, ~withheld[raw.has_label], training)
    intake = InputSpec.of(training_set(raw), settings.preparation)
    model = fit_prepared(
        raw.take(known), training, intake, settings, progress, validation, findings
    )
    return CohortModel(model, training, left_out)


def withheld_with(data: Dataset, row: int) -> Bools:
    """The labelled rows kept from this one's model: its sample, or in a large cohort its fold."""
    samples = np.arange(len(data)) if data.groups is None else data.groups
    withheld = data.has_label & (samples == samples[row])
    if data.labels is None or not withheld.any() or data.has_label.sum() < _SHARE_FROM_CURVES:
        return withheld
    labels, samples = data.labels[data.has_label], samples[data.has_label]
    if (
        min(len(np.unique(samples[labels == name])) for name in data.classes)
        < _SHARE_FROM_CLASS_SAMPLES
    ):
        return withheld
    fold = np.full(len(data), -1)
    fold[data.has_label] = assign_splits(data.values[data.has_label], labels, samples, repeats=1)[0]
    return fold == fold[withheld.argmax()]


def first_withheld(data: Dataset, row: int) -> int | None:
    """One row that stands for all those judged by the same model; None for the whole cohort's."""
    withheld = withheld_with(data, row)
    return int(withheld.argmax()) if withheld.any() else None


def _of_others(whole: Validation, kept: Bools, others: Dataset) -> Validation | None:
    """The rows that are kept; None if their folds no longer all train every class."""
    try:
        fold = assign_folds(labels_of(others), others.groups, whole.fold[kept])
    except SettingError:
        return None
    own = {
        name: rows[kept]
        for name in ("truth", "predicted", "margins", "probabilities", "leaders")
        if (rows := getattr(whole, name)) is not None
    }
    sample = sample_codes(others.groups, len(others))
    return Validation(whole.classes, sample=sample, fold=fold, separated=whole.separated, **own)


def _remainder(prepared: Dataset, withheld: np.ndarray) -> Dataset:
    try:
        return relearned(training_set(prepared.take(~withheld)))[0]
    except InputError as error:
        raise InputError(
            f"The cohort is too small to judge this member without it. {error.text}",
            *error.remedies,
        ) from error
