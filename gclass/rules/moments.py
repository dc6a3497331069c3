"""Class means and variances in which the replicates of a sample count once."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from gclass.dataset import is_missing
from gclass.types import Floats, Ints

# A deviation this small against the mean is what rounding leaves of a constant.
_ROUNDING = 1e-13
# When removing rows leaves less than this share of a sum of squares, subtraction has lost digits.
_CANCELLATION = 1e-4


@dataclass(frozen=True)
class Moments:
    """Summaries of m sets of rows: `count` (m, 1) samples, `mean` and unbiased `variance` (m, p).

    The variance is 0 for a constant feature and for a set of one sample.
    """

    count: Floats
    mean: Floats
    variance: Floats

    @classmethod
    def from_squares(cls, count: Floats, mean: Floats, squares: Floats) -> Self:
        """From sums of squared deviations."""
        variance = squares / np.maximum(count - 1, 1)
        variance[(variance <= (_ROUNDING * mean) ** 2) | (count < 2)] = 0
        return cls(count, mean, variance)

    def __getitem__(self, sets: Any) -> "Moments":
        return Moments(self.count[sets], self.mean[sets], self.variance[sets])

    def __len__(self) -> int:
        return len(self.count)


def sample_codes(groups: ArrayLike | None, rows: int) -> Ints:
    """Each row's sample as a number from 0. A row without a group is a sample of its own."""
    if groups is None:
        return np.arange(rows)
    names = np.asarray(groups)
    codes = np.unique(
        names if names.dtype.kind in "iu" else names.astype(str), return_inverse=True
    )[1]
    alone = is_missing(names)
    codes[alone] = len(codes) + np.arange(alone.sum())
    return np.unique(codes, return_inverse=True)[1] if alone.any() else codes


def replicate_weights(codes: Ints, groups: ArrayLike | None) -> Floats:
    """One over the number of rows that share a row's class and group."""
    cells = sample_codes(groups, len(codes)) * (codes.max() + 1) + codes
    _, cell, rows = np.unique(cells, return_inverse=True, return_counts=True)
    return 1 / rows[cell]


def class_moments(features: Floats, codes: Ints, groups: ArrayLike | None = None) -> Moments:
    """The moments of each class of features (n, p), whose classes are coded 0..K−1."""
    weights = replicate_weights(codes, groups)
    members = (codes == code for code in range(codes.max() + 1))
    summaries = [_summarise(features[rows], weights[rows]) for rows in members]
    count, mean, squares = (np.array(part) for part in zip(*summaries, strict=True))
    return Moments.from_squares(count[:, None], mean, squares)


class Downdater:
    """Class moments with some samples left out, by subtraction from those of all rows."""

    def __init__(self, features: Floats, codes: Ints, groups: ArrayLike | None) -> None:
        self._features, self._codes = features, codes
        self._weights = replicate_weights(codes, groups)
        self._whole = class_moments(features, codes, groups)

    def without(self, rows: Ints, fold: Ints) -> tuple[Moments, Ints]:
        """Leave out each fold in turn; `rows[i]` is in `fold[i]`, numbered from 0.

        Returns a table of moments, and its line for each fold and class, (folds, K).
        """
        whole, codes = self._whole, self._codes[rows]
        cells, cell = np.unique(fold * len(whole) + codes, return_inverse=True)
        before = whole[cells % len(whole)]
        summing = sparse.csr_array((self._weights[rows], (cell, np.arange(len(rows)))))
        residuals = self._features[rows] - whole.mean[codes]
        count = before.count - summing.sum(axis=1).round()[:, None]
        shift = -(summing @ residuals) / count
        total = before.variance * (before.count - 1)
        mean, squares = before.mean + shift, total - summing @ residuals**2 - count * shift**2

        cancelled = squares < _CANCELLATION * total
        for line in np.flatnonzero(cancelled.any(axis=1)):
            kept = self._codes == cells[line] % len(whole)
            kept[rows[cell == line]] = False
            lost = cancelled[line]
            exact = _summarise(self._features[np.ix_(kept, lost)], self._weights[kept])
            _, mean[line, lost], squares[line, lost] = exact
        after = Moments.from_squares(count, mean, np.where(total > 0, squares, 0))

        lines = np.tile(np.arange(len(whole)), (fold.max() + 1, 1))
        lines.flat[cells] = len(whole) + np.arange(len(cells))
        table = Moments(
            np.vstack([whole.count, after.count]),
            np.vstack([whole.mean, after.mean]),
            np.vstack([whole.variance, after.variance]),
        )
        return table, lines


def _summarise(rows: Floats, weights: Floats) -> tuple[float, Floats, Floats]:
    """The number of samples, the mean, and the sum of squared deviations."""
    count = float(weights.sum().round())
    # Measured from the first row, a constant feature has exactly no deviation.
    deviations = rows - rows[0]
    shift = weights @ deviations / count
    deviations -= shift
    return count, rows[0] + shift, weights @ np.square(deviations, out=deviations)
