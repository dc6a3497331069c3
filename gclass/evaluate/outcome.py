"""What held-out predictions say about a rule."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from gclass.errors import check_option
from gclass.evaluate.interval import cross_validation_interval, guessing_interval, wilson_interval
from gclass.rules.vote import class_pairs
from gclass.types import Bools, Floats, Ints


class Roc(NamedTuple):
    """A receiver operating characteristic, and the area under it."""

    false_positive_rate: Floats
    true_positive_rate: Floats
    auc: float

    @classmethod
    def of(cls, negative: Floats, positive: Floats) -> Self:
        """From the scores of the two kinds, at every cut."""
        cuts = np.unique(np.append(negative, positive))[::-1]
        false, true = (
            np.append(0, 1 - np.searchsorted(np.sort(scores), cuts) / len(scores))
            for scores in (negative, positive)
        )
        return cls(false, true, float(np.trapezoid(true, false)))


class PairResult(NamedTuple):
    """How well two classes are told apart when only they compete."""

    first: Any
    second: Any
    balanced_error: float
    interval: tuple[float, float]
    auc: float


@dataclass(frozen=True, eq=False)
class Validation:
    """Predictions for n curves by rules that never saw them or their replicates.

    Where a small cohort was split several times, they are those of the split with the median
    balanced error. A curve that a rule without features leaves undecided counts as a fair guess.

    Attributes
    ----------
    classes : (K,) labels. `truth` and `predicted` (n,) index them.
    sample, fold : (n,) each curve's sample and fold, as numbers.
    margins : (n, K) the score of each curve's true class against each class; NaN without a rule.
    probabilities : (n, K), or None when the rule gives none.
    origin : what was validated, if that is known, so that it is reused for nothing else.
    leaders : (n, K) the classes with the top score, of which `predicted` is the first.
    split_errors : the balanced error of each split, if there were several.
    separated : (K, K) the pairs of classes for which the rule fitted to all curves has features;
        looked up only if it `lacks_rules`.
    """

    classes: np.ndarray
    truth: Ints
    predicted: Ints
    sample: Ints
    fold: Ints
    margins: Floats
    probabilities: Floats | None = None
    origin: object = None
    leaders: Bools | None = None
    split_errors: tuple[float, ...] = ()
    separated: Bools | None = None

    @property
    def repeats(self) -> int:
        """How often the cohort was split."""
        return max(1, len(self.split_errors))

    @property
    def undecided(self) -> Bools:
        """The curves for which the rule had no one class to name."""
        return self.votes.max(axis=1) < 1

    @property
    def lacks_rules(self) -> bool:
        """Whether in some fold a pair of classes had no feature."""
        # A margin against the curve's own class may be NaN too; a pipeline gives zeros for NaN.
        is_blank = np.bincount(self.fold, self.margins.any(axis=1))[self.fold] == 0
        return bool(np.isnan(self.margins).sum() > len(self.truth) or is_blank.any())

    @cached_property
    def wrong(self) -> Floats:
        """Each curve's error: 0 or 1, and in between for a guess."""
        return 1 - self.votes[np.arange(len(self.truth)), self.truth]

    @cached_property
    def confusion(self) -> Ints:
        """Counts (K, K): true classes in rows, predicted ones in columns; guesses shared out."""
        own = np.eye(len(self.classes))
        expected = (own[self.truth].T @ self.votes).round(9)
        counts = expected.astype(int)
        left_over = np.rint((expected - counts).sum(axis=1, keepdims=True))
        # By largest remainder; an odd guess counts as wrong.
        return counts + (np.lexsort((own, counts - expected)).argsort(axis=1) < left_over)

    @property
    def error(self) -> float:
        """The share of curves misclassified."""
        return float(self.wrong.mean())

    @property
    def balanced_error(self) -> float:
        """The mean of the classes' error rates."""
        return float(balanced_mean(self.wrong, self.truth))

    @property
    def interval(self) -> tuple[float, float]:
        """A 95% interval for the balanced error of the rule fitted to all training curves."""
        return self._interval(self.balanced_error, np.flatnonzero(self._samples))

    @property
    def pairs(self) -> list[PairResult]:
        """The result of each pair of classes that has curves."""
        present = self.classes[self._samples > 0].tolist()
        return [self.pair(present[a], present[b]) for a, b in class_pairs(len(present))]

    def pair(self, first: Any, second: Any) -> PairResult:
        """One pair's result. A curve that no rule judged counts as half an error."""
        lower, upper = (np.nan_to_num(scores) for scores in self.pair_scores(first, second))
        error = float(np.mean(1 + np.sign(lower)) + np.mean(1 - np.sign(upper))) / 4
        interval = self._interval(error, [self._code(first), self._code(second)])
        return PairResult(first, second, error, interval, self.roc(first, second).auc)

    def pair_scores(self, first: Any, second: Any) -> tuple[Floats, Floats]:
        """The score of `second` over `first`, for the curves of `first` and those of `second`."""
        a, b = self._code(first), self._code(second)
        return -self.margins[self.truth == a, b], self.margins[self.truth == b, a]

    def roc(self, first: Any = None, second: Any = None) -> Roc:
        """The ROC of detecting `second` against `first`; by default the first two classes."""
        if first is None and second is None:
            first, second = self.classes[:2].tolist()
        return Roc.of(*map(np.nan_to_num, self.pair_scores(first, second)))

    def _interval(self, error: float, codes: Any) -> tuple[float, float]:
        samples, rows = self._samples[codes], np.isin(self.truth, codes)
        if not self.fold.any():
            return wilson_interval(error, samples)
        if self.separated is None:
            return cross_validation_interval(error, samples)
        is_ruled = self.separated[self.truth[rows]][:, codes]
        if not is_ruled.any():
            return guessing_interval(error, samples)
        is_guessed = np.nan_to_num(self.margins[rows][:, codes]) == 0
        gained = np.sum(is_ruled & is_guessed) / rows.sum() / (len(codes) - 1)
        return cross_validation_interval(error, samples, gained)

    @cached_property
    def votes(self) -> Floats:
        """(n, K) each curve's one vote, shared among the leaders."""
        if self.leaders is None:
            return np.eye(len(self.classes))[self.predicted]
        return self.leaders / self.leaders.sum(axis=1, keepdims=True)

    def _code(self, name: Any) -> int:
        check_option("class", name, self.classes.tolist())
        return self.classes.tolist().index(name)

    @cached_property
    def _samples(self) -> Floats:
        """Samples per class; fewer than counted when some have more replicates (Kish)."""
        size = len(self.classes)
        cells, rows = np.unique(self.sample * size + self.truth, return_counts=True)
        squares = np.bincount(cells % size, rows**2, size)
        return np.bincount(self.truth, minlength=size) ** 2 / np.maximum(squares, 1)


def balanced_mean(values: np.ndarray, truth: Ints) -> Floats:
    """The mean of values (..., n) in which every class that has curves weighs the same."""
    sizes = np.bincount(truth)
    means = [values[..., truth == code].mean(axis=-1) for code in np.flatnonzero(sizes)]
    return np.mean(means, axis=0)


def median_split(splits: Sequence[Validation]) -> Validation:
    """The split with the median balanced error; of two, the worse."""
    if len(splits) == 1:
        return splits[0]
    errors = np.array([split.balanced_error for split in splits])
    # Equal errors may differ in their last digit, by the order of the sum.
    median = np.argsort(errors.round(12), kind="stable")[len(splits) // 2]
    return replace(splits[median], split_errors=tuple(errors.tolist()))
