"""The twin's ranges against the exact truth, on 30 + 30 curves whose features correlate."""

import numpy as np
import pytest

from gclass import FDRClassifier, gaussian_twin, theory

pytestmark = pytest.mark.filterwarnings("ignore::gclass.errors.EmptySelectionWarning")

POINTS, RUNS = 256, 30
INDEX = np.arange(POINTS)


def peaks(centres, width):
    return np.exp(-(((INDEX - np.c_[centres]) / width) ** 2) / 2)


def spectra(count, height, noise):
    """Peaks of varying height on a tilting baseline. The classes differ in two of the peaks."""
    lines = peaks(np.linspace(20, 235, count), 3)
    factors = np.vstack([height * lines, np.vander(INDEX / POINTS, 2).T])
    return factors.T @ factors + np.diag(noise * np.ones(POINTS)), lines[1] - lines[-2]


def autoregression(width):
    return 0.9 ** np.abs(INDEX[:, None] - INDEX), peaks([60, 170], width).sum(axis=0)


CASES = {
    "few peaks": (*spectra(5, 3, 1), "db4"),
    "many peaks": (*spectra(14, 4, 1), "db4"),
    "peaks, no wavelet": (*spectra(8, 3, 1), None),
    "peaks, uneven noise": (*spectra(8, 3, np.geomspace(0.1, 4, POINTS)), "db4"),
    "AR(0.9)": (*autoregression(12), "db4"),
    "AR(0.9), no wavelet": (*autoregression(6), None),
}


@pytest.mark.parametrize("case", CASES)
def test_ranges_hold_the_truth_and_still_say_something(case):
    covariance, shape, wavelet = CASES[case]
    difference = 2.6 * shape / np.sqrt(shape @ np.linalg.solve(covariance, shape))
    root, optimal = np.linalg.cholesky(covariance), np.linalg.solve(covariance, difference)
    rng, y, results = np.random.default_rng(0), np.arange(60) % 2, []
    for _ in range(RUNS):
        X = rng.normal(size=(60, POINTS)) @ root.T + y[:, None] * difference
        fitted = FDRClassifier(0.05, wavelet, quadratic=False).fit(X, y).discriminant(0, 1)
        true = theory.affine_geometry(covariance, optimal, fitted)
        if not np.isnan(true.alpha):
            twin = gaussian_twin(X, y, fdr=0.05, wavelet=wavelet)
            (low, high), (least, most) = twin.alpha_range, twin.bayes_range
            held = [low <= true.alpha <= high, least <= theory.bayes_risk(true.r) <= most]
            results.append([*held, *np.degrees([twin.alpha - true.alpha, high - low])])
    alpha_held, bayes_held, bias, width = np.mean(results, axis=0)
    assert len(results) > 0.8 * RUNS
    assert alpha_held >= 0.85
    assert bayes_held >= 0.8
    assert abs(bias) < 12
    assert width < 60
