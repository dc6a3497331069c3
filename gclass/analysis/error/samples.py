"""The error by sample or patient, in tables and in words."""

from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd

from gclass.analysis.memory import Memory, Remember
from gclass.analysis.settings import MOST_ACCURATE, Settings
from gclass.analysis.training import Study
from gclass.analysis.validation import validate
from gclass.audit import audited, with_features
from gclass.dataset import Dataset
from gclass.evaluate.aims import Aims
from gclass.evaluate.by_sample import SampleValidation, by_sample
from gclass.evaluate.conformal import samples_needed
from gclass.evaluate.novelty import NoveltyTest
from gclass.evaluate.outcome import Validation
from gclass.prepare import fold_values, in_folds
from gclass.rules.order import canonical_order
from gclass.types import Bools, Progress, no_progress
from gclass.words import counted

TITLES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "auc": "AUC",
}


def validate_by_sample(
    data: Dataset,
    settings: Settings | None = None,
    aims: Aims | None = None,
    *,
    hold_out: str | None = None,
    progress: Progress = no_progress,
) -> SampleValidation:
    """Cross-validate a rule with one verdict per sample or patient.

    Parameters
    ----------
    data : labelled curves as read. Without groups, each curve is a sample.
    settings : the rule and the preparation; by default the adaptive rule and none.
    aims : prevalences, and a target sensitivity or specificity.
    hold_out : a column of `data.meta`, whose sites, batches or days are left out one at a time.
    progress : called with the fraction done.

    Returns
    -------
    A `SampleValidation`: `balanced_error`, `interval`, `roc()`, `calibration`, and in `classes`
    each class's `sensitivity`, `specificity`, `ppv`, `npv` and `auc` with their intervals.

    Examples
    --------
    >>> import gclass
    >>> result = gclass.validate_by_sample(gclass.example("coffee"), gclass.Settings("linear"))
    >>> value, low, high = result.classes["Brasil"].sensitivity
    >>> low < value <= high
    True
    """
    # That module pools its own verdicts with this one.
    from gclass.analysis import batches

    settings = settings or Settings(MOST_ACCURATE)
    study = Study(settings.preparation.apply(audited(data)), settings.wavelet)
    (aims or Aims()).priors(study.data.classes)
    if hold_out is None:
        return pool_validation(study, validate(study, settings, progress), aims)
    return pool_validation(study, batches.hold_out(study, settings, hold_out, progress), aims)


def pool_validation(
    study: Study, held_out: Validation, aims: Aims | None, remember: Remember | None = None
) -> SampleValidation:
    """The verdicts by sample, from the study's held-out curves."""
    if not _has_replicates(held_out):
        return by_sample(held_out, aims)
    # Which curves are odd depends on the folds alone, so another level seldom finds them again.
    folds = crc32(held_out.fold.tobytes())
    is_odd = (remember or Memory())(_odd_curves, study, folds, held_out=held_out)
    return by_sample(held_out, aims, is_odd)


def pool(
    study: Study, settings: Settings, test: Dataset | None, judged: Validation, aims: Aims
) -> SampleValidation:
    """The same of whatever `validate` judged. A test set is calibrated on the training curves."""
    if test is None:
        return pool_validation(study, judged, aims)
    if not differs_by_sample(judged, aims):
        return by_sample(judged, aims)
    folded, names = validate(study, settings), study.data.feature_names
    novelty, is_odd = _novelty(study, folded)
    values = fold_values(test if names is None else with_features(test, names))
    if steps := in_folds(study.data)[0]:
        values = steps.fit(fold_values(study.data)).transform(values)
    return by_sample(judged, aims, novelty.strangeness(values) > 1, (folded, is_odd))


def _odd_curves(study: Study, _folds: int, held_out: Validation) -> Bools:
    """The curves that a model would leave out of their sample."""
    return _novelty(study, held_out)[1]


def differs_by_sample(held_out: Validation, aims: Aims) -> bool:
    """Whether the figures by sample are other than those by curve, so that both are named."""
    return aims.moves_calls or _has_replicates(held_out)


def _has_replicates(held_out: Validation) -> bool:
    return bool(held_out.sample.max() + 1 < len(held_out.sample))


def _novelty(study: Study, held_out: Validation) -> tuple[NoveltyTest, Bools]:
    values = study.data.values
    rows = canonical_order(values, study.codes, study.sample)
    columns: tuple[Any, ...] = (values, study.codes, study.sample, held_out.fold)
    novelty = NoveltyTest.fit(*(each[rows] for each in columns), is_curve=study.data.is_curve)
    return novelty, (novelty.held_out > 1)[np.argsort(rows)]


def class_rows(result: SampleValidation, noun: str = "sample") -> list[dict[str, str]]:
    """Each class's figures with their intervals, as text."""
    return [
        {"Class": str(name), f"{noun.capitalize()}s": f"{figures.samples:,}"}
        | {
            title: format(getattr(figures, key), ".2f" if key == "auc" else ".0%")
            for key, title in TITLES.items()
        }
        for name, figures in result.classes.items()
    ]


def class_table(result: SampleValidation) -> pd.DataFrame:
    """The same as numbers."""
    rows = []
    for name, figures in result.classes.items():
        rows.append({"Class": name, "Samples": figures.samples})
        for key, title in TITLES.items():
            names = (title, f"{title} from", f"{title} to")
            rows[-1] |= dict(zip(names, getattr(figures, key), strict=True))
    return pd.DataFrame(rows)


def verdict_table(data: Dataset, result: SampleValidation) -> pd.DataFrame:
    """Each sample's held-out verdict and probabilities."""
    held_out, first = result.held_out, np.unique(result.owner, return_index=True)[1]
    table = pd.DataFrame(
        {
            "Sample": (data.ids if data.groups is None else data.groups)[first],
            "Class": held_out.classes[held_out.truth],
            "Held-out call": np.where(held_out.undecided, "", held_out.classes[held_out.predicted]),
            "Curves": np.bincount(result.owner),
            "Left out": np.bincount(result.owner, ~result.kept).astype(int),
            "Fold": held_out.fold + 1,
        }
    )
    names = [f"P({name})" for name in held_out.classes]
    return table.join(pd.DataFrame(held_out.probabilities, columns=names))


def remarks(result: SampleValidation) -> list[str]:
    """What a reader of the figures by sample must also know."""
    aims, names, said = result.aims, list(result.classes), []
    if aims.moves_calls:
        said += aims.describe(names, result.threshold)[not aims.prevalences :]
    if not aims.prevalences:
        said.append("The predictive values hold only where each class is as common as it is here.")
    elif not aims.target:
        said.append("The most probable class is called, so a rare one is called less often.")
    if aims.target:
        kind, value = aims.target
        source = "the other folds" if result.held_out.fold.any() else "the training samples"
        said.append(f"Each sample was judged by a threshold chosen on {source}.")
        guarded = next(n for n in names if (str(n) == aims.positive) == (kind == "sensitivity"))
        size, needed = result.classes[guarded].samples, samples_needed(value)
        if size < needed and result.held_out.fold.any():
            said.append(
                f"To promise that {kind} takes {needed} samples of {guarded}, and there are {size}."
            )
    if left_out := int(np.sum(~result.kept)):
        said.append(f"Left out as unlike any class: {counted(left_out, 'curve', 'curves')}.")
    if result.samples < len(result.scores):
        said.append(
            "Some samples hold several classes. Their curves of each class get a verdict of "
            "their own, which presumes that it is known which curves belong together."
        )
    return said
