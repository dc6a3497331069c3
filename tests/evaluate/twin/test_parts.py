import numpy as np
import pytest
from scipy.special import ndtri

from gclass.evaluate.principal_axes import principal_axes
from gclass.evaluate.twin.covariance import fit_factors
from gclass.evaluate.twin.pair import bands_of
from gclass.evaluate.twin.shrinkage import draw_sparse, shrink_along_trend
from gclass.wavelets import wavelet_basis


@pytest.mark.parametrize("shape", [(8, 30), (30, 8)])
def test_principal_axes_rebuild_the_covariance(shape):
    rows = np.random.default_rng(0).normal(size=shape)
    spectrum, axes = principal_axes(rows)
    np.testing.assert_allclose(axes.T * spectrum @ axes, rows.T @ rows / len(rows), atol=1e-12)


def test_the_remainder_is_that_of_new_rows():
    rng = np.random.default_rng(0)
    mixing = rng.normal(size=(300, 300)) / np.arange(1, 301)[:, None] ** 0.7
    rows, new = (rng.normal(size=(count, 300)) @ mixing for count in (60, 2000))
    factors = fit_factors(rows)

    def remainder(given):
        return np.mean(factors.axes.split(given / factors.unit)[1] ** 2)

    expected = np.mean(factors.remainder * (1 + factors.leaked(factors.variances)))
    assert expected == pytest.approx(remainder(new), rel=0.15)
    assert remainder(rows) < remainder(new) / 2


def test_entanglement_of_an_autoregression():
    noise = np.random.default_rng(0).normal(size=(200, 2001))
    # Neighbours correlate by ½, so tr(R²)/p is 1 + 2·¼.
    assert fit_factors(noise[:, 1:] + noise[:, :-1]).entanglement[1] == pytest.approx(1.5, abs=0.2)


def test_shrinkage_removes_the_winners_curse():
    rng = np.random.default_rng(0)
    true = np.where(np.arange(5000) < 250, rng.normal(0, 3, 5000), 0)
    observed = true + rng.normal(size=5000)
    winners, draws = observed > 2.5, draw_sparse(observed, 10_000, np.zeros(5000, int), 1, 50, rng)
    assert draws[:, winners].mean() == pytest.approx(true[winners].mean(), abs=0.3)
    assert np.mean(draws**2) == pytest.approx(np.mean(true**2), rel=0.15)


def test_signal_too_faint_to_show_in_any_value_is_within_the_draws():
    rng = np.random.default_rng(0)
    observed = 1.1**0.5 * ndtri((np.arange(1000) + 0.5) / 1000)
    energy = np.mean(draw_sparse(observed, 10_000, np.zeros(1000, int), 1, 200, rng) ** 2, axis=1)
    assert np.quantile(energy, 0.05) < 0.1 < np.quantile(energy, 0.95)


def test_narrow_peaks_of_varying_height_are_found_as_factors():
    rng, basis = np.random.default_rng(0), wavelet_basis(1024, "db4")
    shapes = np.exp(-(((np.arange(1024) - np.c_[[200, 500, 800]]) / 4) ** 2))
    curves = 2 * rng.normal(size=(58, 3)) @ shapes + rng.normal(size=(58, 1024))
    factors = fit_factors(basis.transform(curves), bands_of(basis))
    true = basis.transform(shapes) / factors.unit
    missed = np.sum(factors.axes.split(true)[1] ** 2, axis=1) / np.sum(true**2, axis=1)
    assert missed.max() < 1 / 3
    assert factors.is_loaded.mean() < 0.1


@pytest.mark.parametrize("size", [0.25, 3.0])
def test_the_leak_of_a_factor_is_foreseen(size):
    rng, found, foreseen = np.random.default_rng(0), [], []
    for _ in range(5):
        loading = size * rng.choice([-1, 1], 400) / 2
        factors = fit_factors(rng.normal(size=(80, 1)) * loading + rng.normal(size=(80, 400)))
        scores, rest = factors.axes.split(loading / factors.unit)
        found.append(np.mean(rest**2 / factors.remainder))
        foreseen.append(factors.leaked(scores**2).mean())
    assert np.mean(foreseen) == pytest.approx(np.mean(found), rel=0.3)


def test_a_trend_spares_strong_leading_factors():
    rng, position = np.random.default_rng(0), -np.arange(40.0)
    observed = rng.normal(size=40)
    observed[:3] = [4, -4, 3]
    kept = shrink_along_trend(observed, position).mean / observed
    assert kept[:3].min() > 0.65
    assert kept[-10:].max() < 0.3
