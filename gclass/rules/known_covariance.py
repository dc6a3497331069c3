"""The thresholded linear rule when the covariance and the centre are known (Girard, §4.2)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from gclass.errors import SettingError
from gclass.rules.selection import adjusted_pvalues, check_levels
from gclass.types import Bools, Floats


@dataclass(frozen=True)
class WhitenedDifference:
    """A difference of class means (..., p), in coordinates where its noise is independent."""

    values: Floats
    noise: float
    whiten: Callable[[Floats], Floats]

    def fdr_selection(self, fdr: float = 0.01) -> Bools:
        """The coordinates that Benjamini–Hochberg keeps at this level."""
        pvalues = 2 * ndtr(-np.abs(self.values) / self.noise)
        return adjusted_pvalues(pvalues) <= check_levels(fdr)

    def universal_selection(self) -> Bools:
        """The coordinates above σ√(2 ln p), which pure noise seldom reaches."""
        return np.abs(self.values) > self.noise * np.sqrt(2 * np.log(self.values.shape[-1]))

    def direction(self, selection: Bools | bool = True) -> Floats:
        """F̂ from the selected coordinates. The rule answers class 1 where F̂·(x − s) ≥ 0."""
        return self.whiten(self.values * selection)


def whitened_difference(
    difference: ArrayLike, covariance: ArrayLike | Callable[[Floats], Floats], n0: int, n1: int
) -> WhitenedDifference:
    """From x̄1 − x̄0 and the class sizes.

    The covariance is a (p, p) matrix, (p,) variances, or a function that multiplies rows by C^(−½).
    """
    whiten = covariance if callable(covariance) else _whitener(np.asarray(covariance, dtype=float))
    noise = float(np.sqrt(1 / n0 + 1 / n1))
    return WhitenedDifference(whiten(np.asarray(difference, dtype=float)), noise, whiten)


def _whitener(covariance: Floats) -> Callable[[Floats], Floats]:
    variances, axes = np.linalg.eigh(covariance) if covariance.ndim == 2 else (covariance, None)
    rounding = 0 if axes is None else len(variances) * np.finfo(float).eps * variances.max()
    if not np.all(variances > rounding):
        raise SettingError("The covariance is singular; drop constant or duplicate features.")
    if axes is None:
        return lambda rows: rows / np.sqrt(variances)
    # The symmetric root keeps each coordinate as close as it can be to its own feature.
    return lambda rows: (rows @ axes / np.sqrt(variances)) @ axes.T
