"""Carry a learning curve beyond the samples at hand. benchmarks/growth.py checks its range.

An error is chance · 2Φ(−z). Against the study's size s, the logarithm of z rises with a slope
b · s^(−κ). Many such curves are drawn, and weighed by how well they fit the measured errors.
"""

import numpy as np
from scipy.special import ndtr, ndtri, softmax

from gclass.types import Floats, Ints

COVERAGE = 0.9
"""The central share of the draws that a range holds."""

_CURVES = 8000
# The median of the present slope b, the deviation of its logarithm, and the span of κ.
_SLOPE, _SLOPE_SCATTER, _FADING = 0.15, 1.2, (0.2, 1.6)
# Past the measured sizes a rule may find more, or less, than its course so far suggests.
_SURPRISE = 0.5
# Variances, as multiples of a test set's: the cohort's luck as test curves, its luck as training
# curves, and that of one split into folds.
_AS_TEST, _AS_TRAINING, _SPLIT = 0.8, 0.6, 0.6
# No real curve has just this form. In the arcsine of the root, where 0.01 is at most one point.
_MISFIT = 0.012
# An FDR rule guesses until a feature passes, and then levels off at once. So an error far above
# the present one says little about what is ahead: its misfit grows with that distance.
_CLIFF = 0.3


def extrapolate(
    sizes: Floats, errors: Floats, splits: Ints, samples: Ints, ahead: Floats
) -> Floats:
    """The error at each size `ahead`, and the ends of its 90% range, as three rows.

    Parameters
    ----------
    sizes, errors, splits : the balanced errors measured, each from so many splits. The sizes are
        multiples of the present one and ascend to 1.
    samples : those of each class at present.
    """
    rng, chance = np.random.default_rng(0), 1 - 1 / len(samples)
    # In this measure a share's sampling error is the same at any share.
    seen = np.arcsin(np.sqrt(errors))
    noise = np.sqrt(np.sum(1 / samples)) / (2 * len(samples))

    reach = 4 * np.hypot(noise, _MISFIT)
    span = np.clip([seen[-1] - reach, seen[-1] + reach], 1e-3, np.arcsin(chance**0.5) - 1e-3)
    now = -ndtri(np.sin(rng.uniform(span[0], span[1], (_CURVES, 1))) ** 2 / (2 * chance))
    slope = _SLOPE * rng.lognormal(0, _SLOPE_SCATTER, now.shape)
    fading = rng.uniform(*_FADING, now.shape)

    def course(at: Floats, slopes: Floats) -> Floats:
        return 2 * chance * ndtr(-now * np.exp(slopes * (1 - at**-fading) / fading))

    shared = np.minimum.outer(sizes, sizes)
    covariance = noise**2 * (_AS_TEST + _AS_TRAINING * shared + np.diag(_SPLIT / splits))
    covariance += np.diag(_MISFIT**2 / sizes + (_CLIFF * (errors - errors[-1]) / chance) ** 2)
    misses = np.arcsin(np.sqrt(course(sizes, slope))) - seen
    weights = softmax(-np.sum(misses @ np.linalg.inv(covariance) * misses, axis=1) / 2)

    future = course(np.append(1, ahead), slope * rng.lognormal(0, _SURPRISE, now.shape))
    levels = [0.5, (1 - COVERAGE) / 2, (1 + COVERAGE) / 2]
    middle, low, high = np.quantile(future, levels, 0, weights=weights, method="inverted_cdf")
    # The gain is applied to the error that was observed, so that the curve goes on from it.
    expected = errors[-1] * middle[1:] / middle[0]
    return np.array([expected, np.minimum(low[1:], expected), np.maximum(high[1:], expected)])


def more_samples(target: float, present: float, samples: Floats, errors: Floats) -> int | None:
    """How many to add until a curve first falls to the target; None if it never does."""
    if not np.any(errors <= target):
        return None
    reached = int(np.argmax(errors <= target))
    step = [reached, max(reached - 1, 0)]
    needed = np.exp(np.interp(target, errors[step], np.log(samples[step])))
    return int(np.ceil(round(needed - present, 6)))
