"""The Gaussian prediction of a pair's error from its held-out scores."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from gclass.types import Floats

_FEWEST_SCORES = 3


class GaussianPrediction(NamedTuple):
    """The error if held-out scores were Gaussian, and their separation. NaN when unavailable.

    For a linear rule the separation estimates r·cos α, a lower limit of the distance r.
    """

    error: float
    separation: float


def gaussian_prediction(first: Floats, second: Floats) -> GaussianPrediction:
    """From each class's scores, positive for the second. NaN marks a fold that had no rule."""
    share = (np.mean(~np.isnan(first)) + np.mean(~np.isnan(second))) / 2
    first, second = first[~np.isnan(first)], second[~np.isnan(second)]
    if min(len(first), len(second)) < _FEWEST_SCORES or not (np.ptp(first) and np.ptp(second)):
        return GaussianPrediction(np.nan, np.nan if share else 0.0)
    spreads = first.std(ddof=1), second.std(ddof=1)
    error = (ndtr(first.mean() / spreads[0]) + ndtr(-second.mean() / spreads[1])) / 2
    separation = (second.mean() - first.mean()) / (np.hypot(*spreads) / np.sqrt(2))
    return GaussianPrediction(float(share * error + (1 - share) / 2), float(share * separation))
