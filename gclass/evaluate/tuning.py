"""Choosing the FDR level, and the honest error of having chosen it."""

from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gclass.audit import found_groups
from gclass.errors import InputError
from gclass.evaluate.folds import FOLDS, assign_splits, check_classes
from gclass.evaluate.outcome import Validation, median_split
from gclass.evaluate.path import checked_features, fdr_path
from gclass.parallel import mapped
from gclass.rules.moments import sample_codes
from gclass.rules.selection import check_levels
from gclass.types import Bools, Floats, Ints, Progress, no_progress


class FdrChoice(NamedTuple):
    """The level with the lowest held-out error, and the nested validation of choosing so."""

    level: float
    validation: Validation


def choose_fdr(
    X: ArrayLike,
    y: ArrayLike,
    levels: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    wavelet: str | None = "db4",
    folds: int | ArrayLike = FOLDS,
    progress: Progress = no_progress,
    **rule: Any,
) -> FdrChoice:
    """Pick a level by ten-fold validation, the strictest among equals.

    The lowest point of an error curve is optimistic, so each fold is predicted at the level that
    the other folds alone would pick.

    Parameters
    ----------
    X, y, groups : curves (n, p), their labels, and the sample of each if there are replicates.
    levels : the FDR levels to pick from.
    wavelet : as in `FDRClassifier`.
    folds : as in `cross_validate`.
    progress : called with the fraction done.
    **rule : `quadratic`, `variant` and `steps`, as in `fdr_path`.

    Returns
    -------
    The `level`, and the nested `validation` to report with it.

    Examples
    --------
    >>> import gclass
    >>> import numpy as np
    >>> y = np.arange(40) % 2
    >>> X = np.random.default_rng(0).normal(size=(40, 16)) + 3 * y[:, None]
    >>> level, validation = gclass.choose_fdr(X, y, [1e-100, 0.01, 0.1])
    >>> level, validation.balanced_error
    (0.01, 0.0)
    """
    groups = found_groups(X, y, groups, folds)
    _, codes, samples = check_classes(y, groups)
    if samples.min() < 3:
        raise InputError(
            f"Choosing the FDR level needs three samples per class; one class has {samples.min()}. "
            "Set the level yourself."
        )
    features, ascending = checked_features(X, len(codes), wavelet), np.unique(check_levels(levels))
    curves = np.asarray(X, float)
    splits, nested, errors = assign_splits(curves, y, groups, folds), [], []
    if rule.get("steps") is None:
        rule |= {"wavelet": None}
    else:
        features, rule = curves, rule | {"wavelet": wavelet}
    sample = sample_codes(groups, len(codes))
    trainings = [fold != number for fold in splits for number in range(fold.max() + 1)]
    best = partial(_best_level, curves, features, codes, sample, ascending, rule)
    picks = iter(mapped(best, trainings, progress, nbytes=features.nbytes))
    for fold in splits:
        outer = fdr_path(features, y, ascending, groups, folds=fold, **rule)
        picked = np.array(list(islice(picks, fold.max() + 1)))[fold]
        own = (picked, np.arange(len(codes)))
        held_out = (outer.predicted[own], outer.sample, fold, outer.margins[own])
        more: dict[str, Any] = {
            name: outer.stacked(name)[own] for name in ("probabilities", "leaders")
        }
        nested.append(Validation(outer.classes, codes, *held_out, **more))
        errors.append(outer.balanced_error)
    level = float(ascending[np.median(errors, axis=0).round(12).argmin()])
    return FdrChoice(level, replace(median_split(nested), separated=outer.at(level).separated))


def _best_level(
    curves: Floats,
    features: Floats,
    codes: Ints,
    sample: Ints,
    levels: Floats,
    rule: dict[str, Any],
    train: Bools,
) -> int:
    """The number of the level that these rows alone would pick."""
    within = assign_splits(curves[train], codes[train], sample[train], repeats=1)
    inner = fdr_path(features[train], codes[train], levels, sample[train], folds=within, **rule)
    return int(inner.balanced_error.round(12).argmin())
