"""Models of a loaded cohort: of all of it, or of all but the member under review."""

from dataclasses import dataclass

import numpy as np

from gclass.analysis.model.fitting import Model, fit_prepared
from gclass.analysis.model.intake import Intake
from gclass.analysis.settings import Settings
from gclass.analysis.training import training_set
from gclass.dataset import Dataset
from gclass.errors import InputError
from gclass.types import Progress, no_progress


@dataclass(frozen=True, eq=False)
class CohortModel:
    """A model, the prepared curves that it was trained on, and how many were withheld."""

    model: Model
    training: Dataset
    left_out: int


def fit_cohort(
    raw: Dataset,
    prepared: Dataset,
    settings: Settings,
    without: int | None = None,
    progress: Progress = no_progress,
) -> CohortModel:
    """Learn everything, calibration included, without row `without` and its replicates."""
    training = training_set(prepared)
    left_out = 0
    if without is not None:
        samples = np.arange(len(prepared)) if prepared.groups is None else prepared.groups
        withheld = prepared.has_label & (samples == samples[without])
        training, left_out = _remainder(prepared, withheld), int(withheld.sum())
    intake = Intake.of(training_set(raw), settings.preparation)
    return CohortModel(fit_prepared(training, intake, settings, progress), training, left_out)


def _remainder(prepared: Dataset, withheld: np.ndarray) -> Dataset:
    try:
        return training_set(prepared.take(~withheld))
    except InputError as error:
        raise InputError(
            f"The cohort is too small to judge this member without it. {error}"
        ) from error
