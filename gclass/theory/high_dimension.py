"""What learning a direction and a centre from n curves of p features costs, on average."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import erf

from gclass.theory.bounds import angle_bound
from gclass.types import Floats


def pseudo_inverse_bound(r: ArrayLike, n: ArrayLike, p: ArrayLike) -> Floats:
    """Proposition 2.1: the least mean learning error of Fisher's rule, from n curves in all.

    Only for a covariance that is a multiple of the identity. NaN unless n ≤ p.
    """
    return _bound_from_cosine(r, np.sqrt(np.divide(n, p)))


def mean_difference_bound(r: ArrayLike, n: ArrayLike, p: ArrayLike) -> Floats:
    """Proposition 2.2: the least mean learning error of C⁻¹m̄, where m̄ ~ N(m, C/n).

    For a difference of class means, n is n0·n1/(n0 + n1). NaN unless r√n + 1 ≤ √(p − 3).
    """
    spare = np.where(np.asarray(p) > 3, np.subtract(p, 3), np.nan)
    return _bound_from_cosine(r, (np.sqrt(n) * np.asarray(r) + 1) / np.sqrt(spare))


def _bound_from_cosine(r: ArrayLike, cosine: Floats) -> Floats:
    return angle_bound(r, np.arccos(np.where(cosine <= 1, cosine, np.nan)))


def thresholding_rate(
    r: ArrayLike, radius: ArrayLike, q: float, noise: ArrayLike, p: ArrayLike
) -> Floats:
    """Theorem 4.1: the order of the FDR rule's mean excess risk. A rate, never a guarantee.

    The whitened mean difference has ℓq norm at most `radius`, 0 < q < 2, and each coordinate is
    seen with deviation `noise`. NaN where the signal is too dense for the logarithm to be positive.
    """
    relative = np.divide(noise, radius)
    logarithm = np.log(relative**q * np.asarray(p))
    threshold = relative * np.sqrt(2 * np.where(logarithm > 0, logarithm, np.nan))
    return np.divide(radius, r) * threshold ** (1 - q / 2)


def offset_deviation(n0: ArrayLike, n1: ArrayLike) -> Floats:
    """§2.1.3: the deviation of the normal offset of the class means' midpoint, whatever p is.

    The midpoint must come from curves that played no part in the direction.
    """
    return np.sqrt(np.divide(1, n0) + np.divide(1, n1)) / 2


def mean_offset_term(n0: ArrayLike, n1: ArrayLike) -> Floats:
    """§2.1.3: the mean of 4|offset|/√π, the centre's share of the bound of Theorem 2.1."""
    return 4 * np.sqrt(2) / np.pi * offset_deviation(n0, n1)


def small_offset_probability(r: ArrayLike, n0: ArrayLike, n1: ArrayLike) -> Floats:
    """§2.1.3: P(|offset| ≤ √2·r/8), which gives κ ≤ ½ at every angle up to 45°."""
    return erf(np.asarray(r) / 8 / offset_deviation(n0, n1))
