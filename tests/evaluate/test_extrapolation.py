"""Forecasts from curves whose future is known."""

import numpy as np
from scipy.special import ndtr

from gclass.evaluate.extrapolation import extrapolate

SIZES, AHEAD = np.array([0.14, 0.28, 0.56, 0.83, 1]), np.array([2.0, 5.0])


def forecast(errors, samples):
    return extrapolate(SIZES, np.array(errors), np.full(5, 3), np.array([samples] * 2), AHEAD)


def test_a_smooth_curve_is_carried_on():
    def error(size):  # That of a mean difference, whose noise falls with the samples.
        return ndtr(-9 / np.sqrt(9 + 8 / size) / 2)

    expected, low, high = forecast(error(SIZES), 100)
    np.testing.assert_allclose(expected, error(AHEAD), atol=0.03)
    assert np.all((low < error(AHEAD)) & (error(AHEAD) < high))


def test_the_fall_from_guessing_promises_no_further_one():
    # The FDR rule has found the one feature that differs, and stays at its error of 7%.
    _, low, high = forecast([0.5, 0.42, 0.15, 0.09, 0.07], 40)
    assert np.all((low < 0.07) & (high > 0.07))
