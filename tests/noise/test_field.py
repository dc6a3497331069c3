import numpy as np
import pytest

from gclass.noise import Noise, kernel
from gclass.noise.field import BANDWIDTHS, Field, bin_linearly, frequencies

NAMES = {"symgamma": "symmetric gamma", "gauss": "gaussian"}


def field_of(first, second, noise, cells, ridge=0.1, samples=None):
    phis = [noise.characteristic(frequencies(cells), axis) for axis in range(first.shape[1])]
    return Field(first, second, phis, ridge, samples)


def test_linear_binning_matches_the_reference(reference):
    case = reference["linear_binning"]
    masses = bin_linearly(np.array([[case["z"]]]), case["M"])
    assert masses == pytest.approx([0, 0, *case["weights"], 0, 0, 0, 0])


def test_points_beyond_the_padding_are_dropped_but_counted():
    points = np.array([[0.5, 0.5], [1e300, 0.5], [0.5, -0.6], [1.2, -0.2]])
    assert bin_linearly(points, 16).sum() == pytest.approx(0.5)


def test_the_laplace_kernel_has_its_closed_form(reference, monkeypatch):
    case = reference["laplace_gaussian_kernel"]
    # A Gaussian window, stretched tenfold to fit the quadrature's range.
    monkeypatch.setattr(kernel, "flat_top", lambda v: np.exp(-((10 * v) ** 2) / 2))
    noise = Noise("laplace", case["sd"])
    values = kernel.deconvolution_kernel(np.array(case["u"]), noise, case["lam"] / 10, 0)
    assert values == pytest.approx(case["k"], abs=case["abs_tol"])


@pytest.mark.parametrize("number", range(6))
def test_quadrature_and_fft_give_the_reference_kernel(reference, number):
    table = reference["flat_top_kernel"]
    case, u = table["cases"][number], np.array(table["u"])
    noise = Noise(NAMES.get(case["noise"], case["noise"]), case["sigma"], case.get("beta", 2))
    direct = kernel.deconvolution_kernel(u, noise, table["lam"], case["ridge"])
    assert direct == pytest.approx(case["k"], abs=2e-3)

    centres = (np.arange(512) + 0.5) / 512
    field = field_of(centres[[[256]]], np.array([[9.0]]), noise, 512, case["ridge"])
    by_fft = np.interp(centres[256] + u, centres, field.estimate([table["lam"]]))
    assert by_fft == pytest.approx(case["k"], abs=case["fft_tol"])


def test_the_field_is_the_mean_of_product_kernels():
    rng, noise, widths = np.random.default_rng(0), Noise("gamma", (0.05, 0.1)), (0.04, 0.03)
    first, second = rng.normal(0.45, 0.1, (7, 2)), rng.normal(0.55, 0.1, (4, 2))
    centres = (np.arange(128) + 0.5) / 128

    def density(points):
        across, up = (
            kernel.deconvolution_kernel(centres[::8, None] - points[:, i], noise, widths[i], 0.1, i)
            for i in (0, 1)
        )
        return across @ up.T / len(points)

    direct = density(first) - density(second)
    by_fft = field_of(first, second, noise, 128).estimate(widths)[::8, ::8]
    assert by_fft == pytest.approx(direct, abs=0.01 * np.abs(direct).max())


def test_the_bandwidth_minimises_the_criterion_written_out():
    rng, noise, cells = np.random.default_rng(1), Noise("laplace", (0.08, 0.02)), 32
    classes = rng.normal(0.45, (0.2, 0.06), (300, 2)), rng.normal(0.6, 0.1, (90, 2))
    t, spectra = frequencies(cells), [np.fft.fft2(bin_linearly(z, cells)) for z in classes]
    power = np.abs(spectra[0] - spectra[1]) ** 2
    variance = (1 - np.abs(spectra[0]) ** 2) / 299 + (1 - np.abs(spectra[1]) ** 2) / 89
    inverse = np.outer(*(kernel.ridged_inverse(noise.characteristic(t, i), 0.1) for i in (0, 1)))

    def criterion(widths):
        window = np.outer(*(kernel.flat_top(width * t) for width in widths))
        return np.sum(np.abs(inverse) ** 2 * window * (window * power - 2 * (power - 2 * variance)))

    best = min(((a, b) for a in BANDWIDTHS for b in BANDWIDTHS), key=criterion)
    chosen = field_of(*classes, noise, cells).cross_validated_bandwidth(np.zeros(2))
    assert chosen == pytest.approx(best)


@pytest.mark.parametrize("replicates", [1, 4])
def test_the_standard_error_matches_repeated_draws(replicates):
    rng, noise = np.random.default_rng(2), Noise("laplace", 0.02)

    def draw():
        clean = rng.random((2, 500, 1)).repeat(replicates, axis=1)
        return field_of(*(clean + noise.sample(clean.shape, rng)), noise, 128, samples=(500, 500))

    observed = np.std([draw().estimate([0.015])[40:90] for _ in range(150)])
    assert draw().standard_error([0.015])[40:90].mean() == pytest.approx(observed, rel=0.12)
