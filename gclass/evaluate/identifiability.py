"""The separation r, and with it α, estimated directly in the cases that allow it.

With more features than samples an unseen direction of low variance could make r arbitrarily
large, so the estimate needs either many samples or independent features.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gclass.evaluate.principal_axes import principal_axes
from gclass.rules import class_moments
from gclass.rules.moments import sample_codes
from gclass.types import Floats, Ints

_STANDARD_ERRORS = 3
_SPARE_SAMPLES = 6
# Beyond this, a covariance matrix takes too long to form and to invert.
_LARGEST_MATRIX = 2048


@dataclass(frozen=True)
class SeparationEstimate:
    """An estimate of r with the assumption behind it, or NaN with the reason why there is none."""

    r: float
    note: str

    @property
    def identifiable(self) -> bool:
        return not np.isnan(self.r)

    def alpha(self, achieved: float) -> float:
        """The angle in radians of an affine rule that achieves this separation, r cos α."""
        return float(np.arccos(np.clip(achieved / self.r, -1, 1)))


def estimate_separation(
    features: Floats, codes: Ints, groups: ArrayLike | None = None
) -> SeparationEstimate:
    """Estimate r from features (n, p) without gaps, of two classes coded 0 and 1."""
    residuals, difference, noise = _standardised(features, codes, groups)
    n, p = residuals.shape
    if n <= _SPARE_SAMPLES or not p:
        return SeparationEstimate(np.nan, "too few samples, or no feature that varies")
    if p <= min(n - _SPARE_SAMPLES, _LARGEST_MATRIX):
        square, error = _with_any_covariance(residuals, difference, noise)
        if square > _STANDARD_ERRORS * error:
            return SeparationEstimate(square**0.5, "assuming one covariance for both classes")
    if _excess_correlation(residuals) >= 0.05 + 6 / (n - 2):
        reason = "the features are correlated, and the samples too few to undo that"
        return SeparationEstimate(np.nan, reason)
    square = (n - 4) / (n - 2) * float(difference @ difference) - p * noise
    if square <= _STANDARD_ERRORS * np.sqrt(2 * p * noise**2 + 4 * noise * max(square, 0)):
        return SeparationEstimate(np.nan, "the class difference does not stand out from its noise")
    return SeparationEstimate(square**0.5, "assuming independent features")


def square_separation(
    features: Floats, codes: Ints, groups: ArrayLike | None = None
) -> tuple[float, float] | None:
    """r² and its standard error for any covariance; None without two samples for each feature."""
    if len(codes) < 2 * features.shape[1]:
        return None
    residuals, difference, noise = _standardised(features, codes, groups)
    n, p = residuals.shape
    is_enough = 0 < p <= min(n / 2 - _SPARE_SAMPLES, _LARGEST_MATRIX)
    return _with_any_covariance(residuals, difference, noise) if is_enough else None


def _standardised(
    features: Floats, codes: Ints, groups: ArrayLike | None
) -> tuple[Floats, Floats, float]:
    """Residuals of length 1 and the class difference in the features that vary, and its noise."""
    if groups is not None:  # The bias corrections hold for independent rows: one per sample.
        rows = np.unique(sample_codes(groups, len(codes)) * 2 + codes, return_index=True)[1]
        features, codes = features[rows], codes[rows]
    moments = class_moments(features, codes)
    varying, counts = np.all(moments.variance > 0, axis=0), moments.count[:, 0]
    deviation = np.sqrt(np.average(moments.variance[:, varying], axis=0, weights=counts - 1))
    residuals = (features - moments.mean[codes])[:, varying] / (deviation * np.sqrt(len(codes) - 2))
    difference = (moments.mean[1] - moments.mean[0])[varying] / deviation
    return residuals, difference, float(np.sum(1 / counts))


def _with_any_covariance(
    residuals: Floats, difference: Floats, noise: float
) -> tuple[float, float]:
    """The unbiased squared Mahalanobis distance, and its standard error (a noncentral F's)."""
    n = len(residuals)
    # Padding makes some wavelet coefficients combinations of others; only the rank counts.
    spectrum, axes = principal_axes(residuals)
    rank, spare = len(spectrum), n - len(spectrum) - 3
    distance = float(np.sum((axes @ difference) ** 2 / (n * spectrum)))
    square = spare / (n - 2) * distance - rank * noise
    signal = max(square, 0)
    variance = (rank * noise + signal) ** 2 + (rank * noise + 2 * signal) * noise * spare
    return square, (2 * variance / (spare - 2)) ** 0.5


def _excess_correlation(residuals: Floats) -> float:
    """A feature's summed squared correlations with the others, less what chance gives."""
    n, p = residuals.shape
    if min(n, p) > _LARGEST_MATRIX:
        residuals = residuals[:: -(-n // _LARGEST_MATRIX)]
        residuals = residuals / np.maximum(np.linalg.norm(residuals, axis=0), np.finfo(float).tiny)
    # Centring the classes costs two degrees of freedom, shared among all rows.
    dof = len(residuals) * (n - 2) / n
    products = residuals @ residuals.T if len(residuals) < p else residuals.T @ residuals
    return float(np.vdot(products, products) / p - 1 - (p - 1) / dof)
