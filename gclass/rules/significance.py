"""Per-feature tests of equal means and of equal variances, for many pairs of classes at once.

`exact` uses Welch's t and the two-sided F test. `published` compares the statistics of Girard's
"High dimensional Gaussian classification", §4.3, with the normal distribution.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import special

from gclass.rules.moments import Moments
from gclass.rules.selection import adjusted_pvalues, largest_passing
from gclass.types import Bools, Floats, Ints

VARIANTS = ("exact", "published")

# Tail probabilities are tabulated on this grid of standardised statistics.
_STEP = 1 / 16
_GRID = np.arange(0, 12, _STEP)


@dataclass(frozen=True)
class FeatureTest:
    """One test of p features in m pairs. Features without variance in a class are not `tested`.

    `pvalues_at` takes flat indices. `floor` gives cheap lower bounds of all the p-values.
    """

    statistic: Floats
    tested: Bools
    pvalues_at: Callable[[Ints], Floats]
    floor: Callable[[], Floats]

    def pvalues(self) -> Floats:
        """Two-sided p-values (m, p); NaN where not tested."""
        pvalues = np.full(self.tested.shape, np.nan)
        pvalues[self.tested] = self.pvalues_at(np.flatnonzero(self.tested))
        return pvalues

    def entry_levels(self, levels: Floats) -> Ints:
        """Index (m, p) of the first ascending level that selects a feature, or `len(levels)`."""
        # Student and F tails are most of the cost. A feature that fails at the highest level
        # even on the lower bounds fails on the true values too, so its own is never needed.
        tests = self.tested.sum(axis=1, keepdims=True)
        floor = np.where(self.tested, self.floor(), np.inf)
        hopeful = floor <= largest_passing(floor, tests, levels[-1])
        hopefuls = hopeful.sum(axis=1, keepdims=True)
        filled = np.arange(hopefuls.max()) < hopefuls
        where = np.flatnonzero(hopeful)
        packed = np.full(filled.shape, np.nan)
        packed[filled] = self.pvalues_at(where)
        entry = np.full(floor.size, len(levels), dtype=np.int32)
        entry[where] = np.searchsorted(levels, adjusted_pvalues(packed, tests)[filled])
        return entry.reshape(floor.shape)


def mean_test(first: Moments, second: Moments, variant: str = "exact") -> FeatureTest:
    """Is the second mean different from the first? The statistic is Welch's T."""
    tested = (first.variance > 0) & (second.variance > 0)
    first_error = first.variance / first.count
    error = np.where(tested, first_error + second.variance / second.count, 1)
    statistic = (second.mean - first.mean) / np.sqrt(error)
    if variant == "published":
        return _normal_test(statistic, tested)
    first_df, second_df = _degrees(first), _degrees(second)

    def pvalues_at(where: Ints) -> Floats:
        pair = where // tested.shape[1]
        share = first_error.take(where) / error.take(where)
        df = 1 / (share**2 / first_df[pair] + (1 - share) ** 2 / second_df[pair])
        return 2 * special.stdtr(df, -np.abs(statistic.take(where)))

    def floor() -> Floats:
        # Welch's degrees of freedom never exceed the pooled ones, and more of them thin the tail.
        tables = [_student_floor(df) for df in (first_df + second_df).tolist()]
        return _look_up(tables, np.abs(statistic) / _STEP)

    return FeatureTest(statistic, tested, pvalues_at, floor)


def variance_test(first: Moments, second: Moments, variant: str = "exact") -> FeatureTest:
    """Is the second variance different from the first? The exact statistic is their ratio."""
    tested = (first.variance > 0) & (second.variance > 0)
    ratio = np.divide(second.variance, first.variance, out=np.ones(tested.shape), where=tested)
    first_df, second_df = _degrees(first), _degrees(second)
    if variant == "published":
        spread = np.hypot(ratio * np.sqrt(2 / second_df)[:, None], np.sqrt(2 / first_df)[:, None])
        return _normal_test((ratio - 1) / spread, tested)

    def pvalues_at(where: Ints) -> Floats:
        pair = where // tested.shape[1]
        return _ratio_pvalues(ratio.take(where), first_df[pair], second_df[pair])

    def floor() -> Floats:
        tables = [
            _ratio_floor(*df) for df in zip(first_df.tolist(), second_df.tolist(), strict=True)
        ]
        steps = np.log(ratio) / (_STEP * _log_ratio_deviation(first_df, second_df))[:, None]
        return _look_up(tables, steps + len(_GRID))

    return FeatureTest(ratio, tested, pvalues_at, floor)


def _degrees(moments: Moments) -> Floats:
    return np.maximum(moments.count[:, 0] - 1, 1)


def _normal_test(statistic: Floats, tested: Bools) -> FeatureTest:
    pvalues = 2 * special.ndtr(-np.abs(statistic))
    return FeatureTest(statistic, tested, pvalues.take, lambda: pvalues)


def _ratio_pvalues(ratio: Floats, first_df: Floats | float, second_df: Floats | float) -> Floats:
    # The upper tail of F(a, b) at x is the lower tail of F(b, a) at 1/x, which keeps its digits.
    high = ratio > 1
    tail = special.fdtr(
        np.where(high, first_df, second_df),
        np.where(high, second_df, first_df),
        np.where(high, 1 / ratio, ratio),
    )
    return 2 * np.minimum(tail, 1 - tail)


def _log_ratio_deviation(first_df: Floats | float, second_df: Floats | float) -> Floats:
    return np.sqrt(2 / first_df + 2 / second_df)


@lru_cache(maxsize=1024)
def _student_floor(df: float) -> Floats:
    """The smallest p-value within each step of the grid; the last step is unbounded."""
    return np.append(2 * special.stdtr(df, -_GRID[1:]), 0)


@lru_cache(maxsize=4096)
def _ratio_floor(first_df: float, second_df: float) -> Floats:
    """The same for both tails of the log ratio. Its p-value has one peak, so an end is lowest."""
    edges = np.exp(np.append(-_GRID[:0:-1], _GRID) * _log_ratio_deviation(first_df, second_df))
    ends = np.pad(_ratio_pvalues(edges, first_df, second_df), 1)
    return np.minimum(ends[:-1], ends[1:])


def _look_up(tables: list[Floats], steps: Floats) -> Floats:
    """Row i's entries of table i, at these positions."""
    width = len(tables[0])
    index = np.clip(steps, 0, width - 1).astype(np.intp)
    index += np.arange(len(tables))[:, None] * width
    return np.concatenate(tables).take(index)
