"""The FDR rule's held-out error at many levels at once, without refitting."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gclass.audit import found_groups
from gclass.errors import InputError, check_option
from gclass.evaluate.folds import FOLDS, assign_splits, check_classes
from gclass.evaluate.outcome import Validation, balanced_mean, median_split
from gclass.evaluate.validation import fitted_copy
from gclass.parallel import streamed
from gclass.rules import VARIANTS, Moments, class_moments, fit_rules, needs_deviations, vote
from gclass.rules.gaps import fill_gaps, typical_values
from gclass.rules.moments import Downdater, sample_codes
from gclass.rules.pairwise import BLOCK
from gclass.rules.selection import check_levels
from gclass.types import Bools, Floats, Ints, Progress, no_progress
from gclass.wavelets import wavelet_basis

LEAVE_ONE_OUT_LIMIT = 5_000_000
"""Above this many samples × coefficients × (classes − 1), ten folds replace leave-one-out."""

_ROWS_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class FdrPath:
    """Held-out predictions of n curves at L levels, in the order that the levels were given.

    Each level has its own median split, where there were several; `fold` is the first level's.

    Attributes
    ----------
    predicted : (L, n) codes into `classes`, as `truth` is.
    margins : (L, n, K) score of each curve's true class against each class, in units of its
        training fold's score deviation; NaN where that pair's selection was empty.
    probabilities : (L, n, K) as `FDRClassifier.predict_proba` gives them.
    """

    levels: Floats
    classes: np.ndarray
    truth: Ints
    sample: Ints
    validations: tuple[Validation, ...]

    @property
    def fold(self) -> Ints:
        return self.validations[0].fold

    @property
    def predicted(self) -> Ints:
        return self.stacked("predicted")

    @property
    def margins(self) -> Floats:
        return self.stacked("margins")

    @property
    def probabilities(self) -> Floats:
        return self.stacked("probabilities")

    @property
    def balanced_error(self) -> Floats:
        """The balanced error at each level. Its minimum is optimistic: see `choose_fdr`."""
        return balanced_mean(self.stacked("wrong"), self.truth)

    def stacked(self, name: str) -> np.ndarray:
        """An attribute of every level's validation."""
        return np.array([getattr(validation, name) for validation in self.validations])

    def at(self, level: float) -> Validation:
        """The full validation at one of the levels."""
        check_option("level", level, self.levels.tolist())
        return self.validations[self.levels.tolist().index(level)]


class HeldOut(NamedTuple):
    """Some folds' rows, and for each of those folds the class moments of all other rows.

    `whole` has those of every row, at least where the first fold is among these.
    """

    rows: Ints
    features: Floats
    fold: Ints
    moments: Moments
    lines: Ints
    whole: Moments | None


def fdr_path(
    X: ArrayLike,
    y: ArrayLike,
    levels: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    wavelet: str | None = "db4",
    quadratic: bool = True,
    variant: str = "robust",
    folds: int | ArrayLike | None = None,
    steps: Any = None,
    progress: Progress = no_progress,
) -> FdrPath:
    """What `FDRClassifier`, refitted without each sample in turn, predicts at every level.

    Each fold's means and variances come from those of all curves by subtraction, and its p-values
    are sorted once for all levels. Above 5 million samples × coefficients × (classes − 1), or
    when `folds` says so, stratified folds replace leave-one-out.

    Parameters
    ----------
    X, y, groups : curves (n, p), their labels, and the sample of each if there are replicates.
    levels : the FDR levels.
    wavelet, quadratic, variant : as in `FDRClassifier`.
    folds : how many, or each row's fold, as in `cross_validate`.
    steps : a scikit-learn transformer, such as that of `in_folds`, which is fitted to each fold's
        training curves. Stratified folds then replace leave-one-out.
    progress : called with the fraction done.

    Returns
    -------
    An `FdrPath`: `balanced_error` at each level, and `at(level)`, the `Validation` at one.

    Examples
    --------
    >>> import gclass
    >>> import numpy as np
    >>> y = np.arange(40) % 2
    >>> X = np.random.default_rng(0).normal(size=(40, 16)) + 3 * y[:, None]
    >>> gclass.fdr_path(X, y, [1e-100, 0.01]).balanced_error.tolist()
    [0.5, 0.0]
    """
    given = check_levels(levels)
    ascending, place = np.unique(given, return_inverse=True)
    check_option("variant", variant, VARIANTS)
    classes, truth, _ = check_classes(y, groups)
    features = checked_features(X, len(truth), wavelet)
    groups = found_groups(X, y, groups, folds)
    sample = sample_codes(groups, len(truth))
    work = (sample.max() + 1) * features.shape[1] * (len(classes) - 1)
    if folds is None and steps is None and work <= LEAVE_ONE_OUT_LIMIT:
        splits = sample[None]
    else:
        splits = assign_splits(np.asarray(X, float), y, groups, FOLDS if folds is None else folds)

    predicted = np.empty((len(splits), len(ascending), len(truth)), dtype=np.intp)
    margins, probabilities = np.empty((2, *predicted.shape, len(classes)))
    leaders = np.empty(margins.shape, bool)
    pairs, done = vote.class_pairs(len(classes)), 0
    step = max(1, 32 * BLOCK // (len(classes) ** 2 * len(ascending)))
    deviations = needs_deviations(quadratic, variant)
    refit = fold_features(steps, X, truth, sample, wavelet)
    whole: Any = None
    by_split = (hold_out(features, truth, sample, fold, deviations, refit) for fold in splits)
    for split, held in ((split, held) for split, each in enumerate(by_split) for held in each):
        # Pairs that lose no curve to a fold keep the same lines, and so share one rule.
        keys = held.lines[:, pairs] @ [len(held.moments), 1]
        distinct, rule_of = np.unique(keys, return_inverse=True)
        lines = np.column_stack(np.divmod(distinct, len(held.moments)))
        rules = fit_rules(held.moments, lines, ascending, quadratic, variant)
        separated, deviation = rules.total() > 0, rules.deviation()
        for first in range(0, len(held.rows), step):
            part = slice(first, first + step)
            rows, rule = held.rows[part], rule_of[held.fold[part]].T
            order = np.arange(len(rows))
            scores = rules.scores(held.features[part])[rule, :, order]
            table = vote.pairwise_scores(scores, separated[rule], len(classes))
            worst = vote.class_scores(table)
            predicted[split][:, rows] = worst.argmax(axis=0).T
            leaders[split][:, rows] = (worst == worst.max(axis=0)).T
            probabilities[split][:, rows] = vote.class_probabilities(table).T
            units = np.abs(vote.pairwise_scores(deviation[rule], deviation[rule] > 0, len(classes)))
            own = (truth[rows], slice(None), order)
            margins[split][:, rows] = np.moveaxis(table[own] / units[own], -1, 0)
        whole = held.whole or whole
        done += len(held.rows)
        progress(done / splits.size)

    def validation(*at: int) -> Validation:
        found = (predicted[at], sample, splits[at[0]], margins[at], probabilities[at])
        return Validation(classes, truth, *found, leaders=leaders[at])

    @cache
    def separated_by_all() -> Bools:
        terms = fit_rules(whole, pairs, ascending, quadratic, variant).total()
        return ~np.isnan(vote.pairwise_scores(terms, terms > 0, len(classes)))

    def median(level: int) -> Validation:
        own = median_split([validation(split, level) for split in range(len(splits))])
        return replace(own, separated=separated_by_all()[..., level]) if own.lacks_rules else own

    return FdrPath(given, classes, truth, sample, tuple(map(median, place)))


def fold_features(
    steps: Any, X: ArrayLike, truth: Ints, sample: Ints, wavelet: str | None
) -> Callable[[Bools], Floats] | None:
    """From a fold's training rows to every row's features, if a transformer learns from them."""
    if steps is None:
        return None
    return partial(_refitted, steps, np.asarray(X, float), truth, sample, wavelet)


def _refitted(
    steps: Any, curves: Floats, truth: Ints, sample: Ints, wavelet: str | None, train: Bools
) -> Floats:
    fitted = fitted_copy(steps, curves[train], truth[train], sample[train])
    return checked_features(fitted.transform(curves), len(truth), wavelet)


def hold_out(
    features: Floats,
    truth: Ints,
    sample: Ints,
    fold: Ints,
    deviations: bool,
    refit: Callable[[Bools], Floats] | None = None,
) -> Iterator[HeldOut]:
    """Every fold once, several at a time when they are small. See `fold_features` for `refit`."""
    folds, classes = fold.max() + 1, truth.max() + 1
    if refit or np.isnan(features).any():
        # What is learned, or fills a gap, differs by fold, so there is nothing to subtract from.
        alone = partial(_held_out_alone, features, truth, sample, fold, deviations, refit)
        with streamed(alone, range(folds), nbytes=features.nbytes) as found:
            yield from found
        return
    downdater = Downdater(features, truth, sample, deviations=deviations)
    by_size = 2 * BLOCK // (features.shape[1] * (classes - 1))
    step = max(1, min(by_size, _ROWS_AT_ONCE * folds // len(fold)))
    for first in range(0, folds, step):
        rows = np.flatnonzero((fold >= first) & (fold < first + step))
        numbers = fold[rows] - first
        rest = downdater.without(rows, numbers)
        yield HeldOut(rows, features[rows], numbers, *rest, downdater.whole)


def _held_out_alone(
    features: Floats,
    truth: Ints,
    sample: Ints,
    fold: Ints,
    deviations: bool,
    refit: Callable[[Bools], Floats] | None,
    number: int,
) -> HeldOut:
    train = fold != number
    rows, filled = np.flatnonzero(~train), refit(train) if refit else features
    if np.isnan(filled).any():
        filled = fill_gaps(filled, typical_values(filled[train]))
    moments = class_moments(filled[train], truth[train], sample[train], deviations=deviations)
    # What a fold learns owes nothing to labels, so the first one's stands in for the cohort's.
    whole = None if number else class_moments(filled, truth, sample, deviations=deviations)
    return HeldOut(rows, filled[rows], rows * 0, moments, np.arange(truth.max() + 1)[None], whole)


def checked_features(X: ArrayLike, rows: int, wavelet: str | None) -> Floats:
    """The wavelet coefficients of X, once it is known to be usable."""
    given = np.asarray(X)
    if given.ndim != 2 or len(given) != rows or not given.size:
        raise InputError(
            f"X needs one row for each of the {rows:,} labels; got shape {given.shape}."
        )
    if np.iscomplexobj(given):
        raise InputError("X is complex. Pass its real part or its magnitude.")
    curves = given.astype(float, copy=False)
    if np.isinf(curves).any() if wavelet is None else not np.isfinite(curves).all():
        raise InputError(
            "X holds infinities or gaps. Only named features (wavelet=None) may have gaps."
        )
    return wavelet_basis(curves.shape[1], wavelet).transform(curves)
