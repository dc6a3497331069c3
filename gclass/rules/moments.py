"""Class means and variances in which the replicates of a sample count once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from gclass.dataset import is_missing
from gclass.rules.medians import SortedColumns, median_deviations
from gclass.types import Floats, Ints

# A deviation this small against the mean is what rounding leaves of a constant.
_ROUNDING = 1e-13
# When removing rows leaves less than this share of a sum of squares, subtraction has lost digits.
_CANCELLATION = 1e-4


@dataclass(frozen=True)
class Moments:
    """Summaries of m sets of rows: `count` (m, 1) samples, `mean` and unbiased `variance` (m, p).

    The variance is 0 for a constant feature and for a set of one sample. Only the robust tests
    need the rest: `between` (m, p) is the variance of the samples' means if there are replicates,
    and `deviations` summarises the absolute deviations from each set's median.
    """

    count: Floats
    mean: Floats
    variance: Floats
    between: Floats | None = None
    deviations: "Moments | None" = None

    @classmethod
    def from_squares(cls, count: Floats, mean: Floats, squares: Floats) -> Self:
        """From sums of squared deviations."""
        variance = squares / np.maximum(count - 1, 1)
        variance[(variance <= (_ROUNDING * mean) ** 2) | (count < 2)] = 0
        return cls(count, mean, variance)

    @classmethod
    def stacked(cls, tables: Sequence["Moments"]) -> Self:
        """The sets of all these tables, in order."""
        between = [table.of_samples().variance for table in tables]
        replicated = any(table.between is not None for table in tables)
        deviations = [table.deviations for table in tables if table.deviations is not None]
        return cls(
            np.vstack([table.count for table in tables]),
            np.vstack([table.mean for table in tables]),
            np.vstack([table.variance for table in tables]),
            np.vstack(between) if replicated else None,
            cls.stacked(deviations) if deviations else None,
        )

    def of_samples(self) -> "Moments":
        """The moments of the samples' means."""
        return self if self.between is None else Moments(self.count, self.mean, self.between)

    def with_between(self, between: Floats) -> Self:
        """Given the variance of the samples' means. Where those all tie, the rows' stands in."""
        real = (self.variance > 0) & (between > _ROUNDING**2 * self.variance)
        return replace(self, between=np.where(real, between, self.variance))

    def with_deviations(self, median: Floats, absolute: Floats) -> Self:
        """Given each set's median, and its sum of absolute deviations from that."""
        mean = np.where(self.variance > 0, absolute / self.count, 0)
        squares = self.variance * (self.count - 1)
        squares += self.count * ((self.mean - median) ** 2 - mean**2)
        # Two rows, or two tied values, all lie equally far from their median, which would pass
        # for certainty. Even uniform values give a variance of a third of the squared mean.
        variance = np.maximum(squares / np.maximum(self.count - 1, 1), mean**2 / 4)
        return replace(self, deviations=Moments(self.count, mean, variance * (self.variance > 0)))

    def __getitem__(self, sets: Any) -> "Moments":
        deviations = None if self.deviations is None else self.deviations[sets]
        between = None if self.between is None else self.between[sets]
        return Moments(self.count[sets], self.mean[sets], self.variance[sets], between, deviations)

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


def sample_means(
    features: Floats, codes: Ints, groups: ArrayLike | None
) -> tuple[Floats, Ints, Ints]:
    """The mean of each sample's rows in each class, their classes, and each row's line in them."""
    cells = sample_codes(groups, len(codes)) * (codes.max() + 1) + codes
    _, first, cell, rows = np.unique(
        cells, return_index=True, return_inverse=True, return_counts=True
    )
    averaging = sparse.csr_array((1 / rows[cell], (cell, np.arange(len(cell)))))
    return averaging @ features, codes[first], cell


def class_moments(
    features: Floats, codes: Ints, groups: ArrayLike | None = None, *, deviations: bool = False
) -> Moments:
    """The moments of each class of features (n, p), whose classes are coded 0..K−1."""
    weights = replicate_weights(codes, groups)
    members = [codes == code for code in range(codes.max() + 1)]
    summaries = [_summarise(features[rows], weights[rows]) for rows in members]
    count, mean, squares = (np.array(part) for part in zip(*summaries, strict=True))
    moments = Moments.from_squares(count[:, None], mean, squares)
    if weights.min() < 1:
        means, classes, _ = sample_means(features, codes, groups)
        moments = moments.with_between(class_moments(means, classes).variance)
    if not deviations:
        return moments
    medians = [median_deviations(features[rows], weights[rows]) for rows in members]
    return moments.with_deviations(*np.swapaxes(medians, 0, 1))


class Downdater:
    """Class moments with some samples left out, by subtraction from those of all rows."""

    def __init__(
        self, features: Floats, codes: Ints, groups: ArrayLike | None, *, deviations: bool = False
    ) -> None:
        self._features, self._codes = features, codes
        self._weights = replicate_weights(codes, groups)
        self.whole = class_moments(features, codes, groups, deviations=deviations)
        self._of_samples = None
        if self.whole.between is not None:
            means, classes, self._sample = sample_means(features, codes, groups)
            self._of_samples = Downdater(means, classes, None)
        members = [np.flatnonzero(codes == code) for code in range(len(self.whole))]
        self._sorted = [
            (rows, SortedColumns(features[rows], self._weights[rows]))
            for rows in (members if deviations else [])
        ]

    def without(self, rows: Ints, fold: Ints) -> tuple[Moments, Ints]:
        """Leave out each fold in turn; `rows[i]` is in `fold[i]`, numbered from 0.

        Returns a table of moments, and its line for each fold and class, (folds, K).
        """
        whole, codes = self.whole, self._codes[rows]
        cells, cell = np.unique(fold * len(whole) + codes, return_inverse=True)
        before = whole[cells % len(whole)]
        summing = sparse.csr_array((self._weights[rows], (cell, np.arange(len(rows)))))
        residuals = self._features[rows] - whole.mean[codes]
        count = before.count - summing.sum(axis=1).round()[:, None]
        shift = -(summing @ residuals) / count
        total = before.variance * (before.count - 1)
        mean, squares = before.mean + shift, total - summing @ residuals**2 - count * shift**2

        median, absolute = np.empty((2, *mean.shape))
        for code, (members, columns) in enumerate(self._sorted):
            if (own := codes == code).any():
                changed, line_of = np.unique(cell[own], return_inverse=True)
                left_out = np.searchsorted(members, rows[own])
                median[changed], absolute[changed] = columns.without(left_out, line_of)

        cancelled = squares < _CANCELLATION * total
        for line in np.flatnonzero(cancelled.any(axis=1)):
            kept = self._codes == cells[line] % len(whole)
            kept[rows[cell == line]] = False
            lost = cancelled[line]
            rest = self._features[np.ix_(kept, lost)], self._weights[kept]
            _, mean[line, lost], squares[line, lost] = _summarise(*rest)
            if self._sorted:
                median[line, lost], absolute[line, lost] = median_deviations(*rest)
        after = Moments.from_squares(count, mean, np.where(total > 0, squares, 0))
        if self._of_samples is not None:
            samples, first = np.unique(self._sample[rows], return_index=True)
            table, _ = self._of_samples.without(samples, fold[first])
            after = after.with_between(table.variance[len(whole) :])
        if self._sorted:
            after = after.with_deviations(median, absolute)

        lines = np.tile(np.arange(len(whole)), (fold.max() + 1, 1))
        lines.flat[cells] = len(whole) + np.arange(len(cells))
        return Moments.stacked([whole, after]), lines


def _summarise(rows: Floats, weights: Floats) -> tuple[float, Floats, Floats]:
    """The number of samples, the mean, and the sum of squared deviations."""
    count = float(weights.sum().round())
    # Measured from the first row, a constant feature has exactly no deviation.
    deviations = rows - rows[0]
    shift = weights @ deviations / count
    deviations -= shift
    return count, rows[0] + shift, weights @ np.square(deviations, out=deviations)
