import numpy as np
import pytest
from scipy import stats

from gclass.errors import InputError, SettingError
from gclass.noise import KINDS, Noise, ProjectedNoise
from gclass.noise.kernel import noise_density
from gclass.noise.measured import MeasuredNoise

T = np.linspace(-3, 3, 13)


def empirical(errors, t=T):
    return np.exp(1j * np.outer(t, errors)).mean(axis=1)


@pytest.mark.parametrize(
    ("name", "kind", "beta"),
    [
        ("laplace", "laplace", 2),
        ("symgamma3", "symmetric gamma", 3),
        ("gamma2", "gamma", 2),
        ("gauss", "gaussian", 2),
        ("cauchy", "cauchy", 2),
        ("uniform", "uniform", 2),
    ],
)
def test_characteristic_functions_match_the_reference(reference, name, kind, beta):
    case = reference["characteristic_functions"]
    phi = Noise(kind, case["sigma"], beta).characteristic(case["t"])
    assert [phi.real, phi.imag] == pytest.approx(case["values_re_im"][name], abs=1e-10)


@pytest.mark.parametrize("kind", KINDS)
def test_samples_follow_the_characteristic_function_on_each_axis(kind):
    noise = Noise((kind, "laplace"), (0.7, 2.0), beta=1.5)
    errors = noise.sample((40_000, 2), np.random.default_rng(0))
    for axis in (0, 1):
        assert empirical(errors[:, axis]) == pytest.approx(noise.characteristic(T, axis), abs=0.02)


def test_the_drawn_density_is_the_skewed_one():
    u = np.linspace(-0.5, 3, 8)
    exact = stats.gamma(4, loc=-2, scale=0.5).pdf(u)
    assert noise_density(u, Noise("gamma", 1, 4), 0.01) == pytest.approx(exact, abs=2e-3)


@pytest.mark.parametrize("scale", [-0.1, (0.1, -1), np.nan, np.inf, "wide", (), [[1, 2]]])
def test_a_bad_scale_is_refused(scale):
    with pytest.raises(SettingError, match="scale"):
        Noise("laplace", scale)


def test_an_unknown_kind_lists_the_known_ones():
    with pytest.raises(SettingError, match="'laplace'"):
        Noise("pink", 1)


def test_equal_noises_key_one_cache_entry():
    assert len({Noise("laplace", [1, 2]), Noise("laplace", np.array([1.0, 2.0]))}) == 1


def test_replicate_differences_match_the_reference(reference):
    case = reference["replicate_cf"]
    noise = MeasuredNoise(np.array(case["differences"])[:, None], paired=True)
    assert noise.characteristic(np.array(case["t"])) == pytest.approx(case["phi"], abs=1e-10)


def test_replicates_reveal_the_noise_and_not_the_signal():
    rng, noise = np.random.default_rng(0), Noise("laplace", 0.5)
    groups = rng.permutation(np.repeat(np.arange(4000), 3))
    points = rng.normal(0, 10, 4000)[groups] + noise.sample(len(groups), rng)
    measured = Noise.from_replicates(points, groups)
    assert measured.scales(1) == pytest.approx(0.5, rel=0.03)
    assert measured.characteristic(T) == pytest.approx(noise.characteristic(T), abs=0.03)


def test_too_few_measurements_are_refused():
    with pytest.raises(InputError, match=r"Too few replicates .* 3 repeated"):
        Noise.from_replicates(np.arange(6.0), [0, 0, 1, 1, 2, 2])
    with pytest.raises(InputError, match="Too few errors"):
        Noise.from_errors([0.1, -0.2])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("points", [5, 1500])
def test_projected_noise_is_that_of_the_weighted_sum(kind, points):
    rng = np.random.default_rng(1)
    weights = rng.normal(size=(1, points)) * 0.8 ** np.arange(points).clip(max=30)
    errors = Noise(kind, 0.5).sample((3000, points), rng) @ weights[0]
    projected = ProjectedNoise(Noise(kind, 0.5), weights)
    assert projected.characteristic(T) == pytest.approx(empirical(errors), abs=0.06)


def test_an_error_sample_projects_like_its_density():
    rng, noise = np.random.default_rng(2), Noise("gamma", 1)
    weights = rng.normal(size=(1, 400)) / 20
    measured = ProjectedNoise(Noise.from_errors(noise.sample(20_000, rng)), weights)
    exact = ProjectedNoise(noise, weights).characteristic(T)
    assert measured.characteristic(T) == pytest.approx(exact, abs=0.02)
