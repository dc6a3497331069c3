"""Benjamini–Hochberg selection (doi:10.1111/j.2517-6161.1995.tb02031.x)."""

import numpy as np
from numpy.typing import ArrayLike

from gclass.errors import SettingError
from gclass.types import Floats, Ints


def check_levels(levels: ArrayLike) -> Floats:
    """FDR levels as a flat array, each above 0 and at most 1."""
    given = np.ravel(levels)
    if given.size == 0 or given.dtype.kind not in "fiu" or not np.all((given > 0) & (given <= 1)):
        shown = ", ".join(map(str, given.tolist())) or "none"
        raise SettingError(
            f"An FDR level must be above 0 and at most 1, such as 0.01; got {shown}."
        )
    return given.astype(float)


def adjusted_pvalues(pvalues: Floats, tests: Ints | None = None) -> Floats:
    """The lowest FDR level at which each feature is selected, along the last axis.

    A feature passes at level b when its adjusted p-value is at most b. NaN marks a feature that
    was not tested: it is not counted, and never passes. `tests` (..., 1) gives the number of tests
    when `pvalues` holds only the smallest of them.

    >>> adjusted_pvalues(np.array([0.01, 0.04, 0.03, np.nan]))
    array([0.03, 0.04, 0.04,  nan])
    """
    untested = np.isnan(pvalues)
    if tests is None:
        tests = np.sum(~untested, axis=-1, keepdims=True)
    # NumPy's vectorised sort does not take NaN.
    order = np.argsort(np.where(untested, np.inf, pvalues), axis=-1)
    ratios = np.take_along_axis(pvalues, order, -1) * tests / np.arange(1, pvalues.shape[-1] + 1)
    adjusted = np.empty(pvalues.shape)
    np.put_along_axis(
        adjusted, order, np.fmin.accumulate(ratios[..., ::-1], axis=-1)[..., ::-1], -1
    )
    return np.minimum(adjusted, 1)


def largest_passing(pvalues: Floats, tests: Ints, level: float) -> Floats:
    """Per row, a threshold (m, 1) that the selected p-values do not exceed and all others do."""
    line = np.arange(1, pvalues.shape[1] + 1) * (level / np.maximum(tests, 1))
    return np.max(line * (np.sort(pvalues, axis=1) <= line), axis=1, keepdims=True)
