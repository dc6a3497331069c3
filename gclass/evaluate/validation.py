"""Cross-validation of any scikit-learn classifier."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gclass.audit import found_groups
from gclass.errors import EmptySelectionWarning, InputError
from gclass.evaluate.folds import FOLDS, assign_splits
from gclass.evaluate.outcome import Validation, median_split
from gclass.parallel import ignoring, mapped
from gclass.rules.moments import sample_codes
from gclass.rules.order import canonical_order
from gclass.rules.vote import class_scores
from gclass.types import Bools, Floats, Ints, Progress, no_progress
from gclass.words import listed

_QUIETLY = ignoring(EmptySelectionWarning)


def cross_validate(
    estimator: Any,
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    folds: int | ArrayLike = FOLDS,
    seed: int = 0,
    repeats: int | None = None,
    progress: Progress = no_progress,
) -> Validation:
    """Predict every curve with a copy of the estimator that was fitted on the other folds.

    Folds run on all cores, or as `joblib.parallel_config` says, always with the same result.

    Parameters
    ----------
    estimator : any scikit-learn classifier. However deep in pipelines and searches, each `fit`
        that takes groups gets them, and a search's own splits keep replicates together.
    X, y, groups : curves (n, p), their labels, and the sample of each. Without groups, replicates
        are looked for in the curves; `range(n)` says that there are none.
    folds : how many, or each row's fold. Folds are stratified, keep each group whole, and never
        outnumber the smallest class's samples.
    seed : of the shuffle that deals the folds. The rows' order and the names play no part.
    repeats : how often to split; by default up to seven times, the fewer the larger the cohort.
    progress : called with the fraction done.

    Returns
    -------
    A `Validation`: the held-out predictions, with `balanced_error`, `interval` and `confusion`.
    Of several splits, it is the one with the median balanced error.

    Examples
    --------
    >>> import gclass
    >>> X, y = [[0.0], [0.1], [0.2], [5.0], [5.1], [5.2]], list("aaabbb")
    >>> gclass.cross_validate(gclass.PLSDAClassifier(), X, y).confusion.tolist()
    [[3, 0], [0, 3]]
    """
    curves: Any = X if hasattr(X, "shape") else np.asarray(X)
    groups = found_groups(curves, y, groups, folds)
    splits = assign_splits(curves, y, groups, folds, seed, repeats)
    labels, sample = np.asarray(y), sample_codes(groups, splits.shape[1])
    classes, truth = np.unique(labels, return_inverse=True)
    # Other libraries' estimators may learn differently from rows in another order.
    order = np.arange(len(truth)) if np.ndim(folds) else canonical_order(curves, truth, sample)
    jobs = _fold_jobs(estimator, curves, labels, None if groups is None else sample, splits, order)
    flat = [job for own in jobs for job in own]
    how = {"nbytes": 8 * math.prod(curves.shape), "threads": _is_thread_safe(estimator)}
    judged = iter(mapped(partial(_run, flat), range(len(flat)), progress, **how))
    validations = []
    for fold, own in zip(splits, jobs, strict=True):
        parts = list(islice(judged, len(own)))
        place = np.argsort(np.concatenate([part.pop("rows") for part in parts]))
        found: dict[str, Any] = {
            name: np.concatenate([part[name] for part in parts])[place] for name in parts[0]
        }
        validations.append(Validation(classes, truth, sample=sample, fold=fold, **found))
    held_out = median_split(validations)
    if not held_out.lacks_rules:
        return held_out
    whole = fitted_copy(estimator, curves, labels, None if groups is None else sample)
    is_decided = np.nan_to_num(_judge(whole, curves, truth, classes)["margins"]) != 0
    return replace(held_out, separated=(truth == np.arange(len(classes))[:, None]) @ is_decided)


def _run(jobs: list[Callable[[], dict[str, Any]]], number: int) -> dict[str, Any]:
    return jobs[number]()


def _is_thread_safe(estimator: Any) -> bool:
    """Only gclass's own are known to be: LIBSVM and LIBLINEAR share one random generator."""
    if steps := getattr(estimator, "steps", None):
        return all(_is_thread_safe(step) for _, step in steps)
    return type(estimator).__module__.startswith("gclass.")


def _fold_jobs(
    estimator: Any, curves: Any, labels: np.ndarray, groups: Ints | None, splits: Ints, order: Ints
) -> list[list[Callable[[], dict[str, Any]]]]:
    """Each split's jobs, independent and fit to be pickled. Each judges the "rows" that it names.

    An estimator whose folds can share work offers `fold_jobs`, as the adaptive rule does.
    """
    # scikit-learn is slow to import, and the FDR pages do without it.
    from sklearn import get_config

    offer = getattr(estimator, "fold_jobs", None)
    if offer and (shared := offer(curves, labels, groups, splits)):
        truth = np.unique(labels, return_inverse=True)[1]
        return [[partial(_judge_shared, job, truth) for job in own] for own in shared]
    refit = partial(_judge_refit, estimator, get_config(), curves, labels, groups, order)
    return [[partial(refit, fold == number) for number in np.unique(fold)] for fold in splits]


def _judge_refit(
    estimator: Any,
    config: dict[str, Any],
    curves: Any,
    labels: np.ndarray,
    groups: Ints | None,
    order: Ints,
    out: Bools,
) -> dict[str, Any]:
    """`config` is the caller's scikit-learn configuration, which no worker inherits."""
    from sklearn import config_context
    from sklearn.utils import _safe_indexing as take_rows

    classes, truth = np.unique(labels, return_inverse=True)
    train, test = order[~out[order]], np.flatnonzero(out)
    given = None if groups is None else groups[train]
    with config_context(**config):
        fitted = fitted_copy(estimator, take_rows(curves, train), labels[train], given)
        return {"rows": test} | _judge(fitted, take_rows(curves, test), truth[test], classes)


def _judge_shared(job: Callable[[], tuple[Ints, Floats]], truth: Ints) -> dict[str, Any]:
    """The job's class scores are log probabilities, up to a constant."""
    from scipy.special import softmax

    rows, scores = job()
    found = {"rows": rows, "predicted": scores.argmax(axis=1), "probabilities": softmax(scores, 1)}
    return found | _contests(scores, truth[rows], found["predicted"])


def fitted_copy(estimator: Any, X: Any, y: ArrayLike, groups: ArrayLike | None) -> Any:
    """The estimator fitted afresh. An empty selection shows in the error, so it does not warn."""
    from sklearn.base import clone

    from gclass.evaluate.groups import fit_grouped

    with _QUIETLY:
        if groups is None:
            return clone(estimator).fit(X, y)
        return fit_grouped(estimator, X, y, groups)


def validate_on(
    fitted: Any, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None
) -> Validation:
    """Judge a fitted classifier on a test set."""
    classes, labels = fitted.classes_, np.asarray(y)
    if unknown := np.setdiff1d(labels, classes).tolist():
        raise InputError(
            f"The test curves have labels that the training curves lack: {listed(unknown)}. "
            "Spell the classes alike in both, or drop those curves."
        )
    truth = np.searchsorted(classes, labels)
    sample, found = sample_codes(groups, len(truth)), _judge(fitted, X, truth, classes)
    return Validation(classes, truth, sample=sample, fold=np.zeros_like(truth), **found)


def _judge(fitted: Any, curves: Any, truth: Ints, classes: np.ndarray) -> dict[str, Any]:
    """The fields of a `Validation` that come from the estimator."""
    found = {"predicted": np.searchsorted(classes, fitted.predict(curves))}
    if hasattr(fitted, "predict_proba"):
        found["probabilities"] = fitted.predict_proba(curves)
    scores: Floats
    if hasattr(fitted, "pairwise_scores"):
        table = fitted.pairwise_scores(curves)
        scores = class_scores(np.moveaxis(table, 0, -1)).T
        leaders = scores == scores.max(axis=1, keepdims=True)
        return found | {"margins": table[np.arange(len(truth)), truth], "leaders": leaders}
    if hasattr(fitted, "decision_function"):
        scores = fitted.decision_function(curves)
        if scores.ndim == 1:
            scores = np.column_stack([np.zeros(len(scores)), scores])
    elif (probabilities := found.get("probabilities")) is not None:
        scores = np.log(np.maximum(probabilities, np.finfo(probabilities.dtype).tiny))
    else:
        scores = np.eye(len(classes))[found["predicted"]]
    return found | _contests(scores, truth, found["predicted"])


def _contests(scores: Floats, truth: Ints, predicted: Ints) -> dict[str, Any]:
    margins = np.take_along_axis(scores, truth[:, None], 1) - scores
    named = predicted[:, None] == np.arange(scores.shape[1])
    return {"margins": margins, "leaders": named | ~margins.any()}
