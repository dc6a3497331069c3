import numpy as np
import pytest
from scipy.special import ndtr, ndtri

from gclass import FDRClassifier, fdr_path, gaussian_twin, theory
from gclass.errors import InputError, SettingError
from gclass.evaluate.twin import LearningCurve, Twin, twin_path

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def true_geometry(X, y, difference, covariance, groups=None):
    rule = FDRClassifier(0.05, None, quadratic=False).fit(X, y, groups)
    optimal = np.linalg.solve(covariance, difference)
    shift = X.mean(axis=0) - difference / 2
    return theory.affine_geometry(covariance, optimal, rule.discriminant(0, 1), shift)


def true_error(*fitting):
    return np.mean(theory.class_errors(*true_geometry(*fitting)))


def constant_twin(error):
    r = np.full(3, 10.0)
    return Twin(theory.AffineGeometry(r, np.arccos(-2 * ndtri(error) / r), 0 * r))


@pytest.mark.parametrize(("n", "p", "factors"), [(80, 256, 0), (80, 256, 3), (400, 30, 3)])
def test_error_angle_and_separation_match_a_known_truth(simulate, n, p, factors):
    gaps = []
    for seed in range(20):
        X, y, *truth = simulate(n, p, factors=factors, seed=seed)
        twin, true = gaussian_twin(X, y, fdr=0.05, wavelet=None), true_geometry(X, y, *truth)
        error = np.mean(theory.class_errors(*true))
        gaps.append([twin.error - error, twin.alpha - true.alpha, twin.separation / true.r - 1])
    assert np.all(np.abs(np.mean(gaps, axis=0)) < [0.02, np.radians(7), 0.12])


def test_learning_curve_matches_larger_studies(simulate):
    predicted, true = [], []
    for seed in range(30):
        X, y, *truth = simulate(300, shift=0.8, factors=1, seed=seed)
        predicted.append(gaussian_twin(X[:100], y[:100], fdr=0.05, wavelet=None, size=3).error)
        true.append(true_error(X, y, *truth))
    assert np.mean(predicted) == pytest.approx(np.mean(true), abs=0.025)


@pytest.mark.parametrize("factors", [0, 3])
def test_pure_noise_is_not_separable(simulate, factors):
    noise = (simulate(40, shift=0, factors=factors, seed=seed)[:2] for seed in range(15))
    twins = [gaussian_twin(X, y, fdr=0.05) for X, y in noise]
    assert np.mean([twin.error for twin in twins]) > 0.46
    assert np.mean([twin.empty_share for twin in twins]) > 0.8


def test_unequal_spreads_give_the_error_of_two_gaussians():
    rng, y = np.random.default_rng(0), np.arange(4000) % 2
    X = (2 * y + rng.normal(size=4000) * np.where(y, 2, 0.2))[:, None]
    assert gaussian_twin(X, y).error == pytest.approx((ndtr(-5) + ndtr(-0.5)) / 2, abs=0.015)


def test_an_empty_rule_has_half_error_and_no_angle(simulate):
    twin = gaussian_twin(*simulate(shift=0)[:2], fdr=1e-8)
    assert (twin.error, twin.empty_share) == (0.5, 1)
    assert np.isnan([twin.alpha, *twin.alpha_range]).all()


def test_a_path_holds_the_same_twins_as_single_calls(simulate):
    X, y, *_ = simulate(factors=2)
    path = twin_path(X, y, [0.2, 0.001, 0.05], wavelet=None)
    for level, size in [(0.001, 1.0), (0.05, 2.0), (0.2, 0.5)]:
        single = gaussian_twin(X, y, fdr=level, wavelet=None, size=size)
        np.testing.assert_allclose(path.at(level, size).risks, single.risks)


@pytest.mark.parametrize("shift", [0.0, 0.6, 3.0])
def test_bounds_hold_and_the_error_is_bayes_plus_excess(simulate, shift):
    twin = gaussian_twin(*simulate(shift=shift, factors=1)[:2], fdr=0.1, wavelet=None)
    for lower, exact, upper in twin.bounds.values():
        assert lower <= exact <= upper + 1e-12
    assert twin.error == pytest.approx(twin.bayes_error + twin.bounds["excess"].exact)


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_units_and_class_names_do_not_matter(simulate, scale):
    X, y, *_ = simulate(factors=2)
    usual, scaled = gaussian_twin(X, y), gaussian_twin(X * scale, np.array(["z", "a"])[y])
    assert (scaled.error, scaled.alpha) == pytest.approx((usual.error, usual.alpha), abs=0.01)


def test_copies_of_a_sample_count_once(simulate):
    X, y, *_ = simulate(40, shift=1.2)
    rows = np.repeat(np.arange(40), 3)
    usual = gaussian_twin(X, y, fdr=0.05, wavelet=None)
    copied = gaussian_twin(X[rows], y[rows], rows, 0.05, wavelet=None)
    assert copied.error == pytest.approx(usual.error, abs=0.02)
    assert copied.separation == pytest.approx(usual.separation, rel=0.05)


@pytest.mark.parametrize("most", [4, 9])
def test_noisy_replicates_match_a_known_truth(simulate, most):
    gaps = []
    for seed in range(20):
        X, y, difference, covariance = simulate(60, shift=1.6, seed=seed)
        rng = np.random.default_rng(100 + seed)
        rows = np.repeat(np.arange(60), rng.integers(1, most, 60))
        curves = X[rows] + rng.normal(size=X[rows].shape)
        twin = gaussian_twin(curves, y[rows], rows, 0.05, wavelet=None)
        true = true_geometry(curves, y[rows], difference, 2 * covariance, rows)
        gaps.append([twin.error - np.mean(theory.class_errors(*true)), twin.separation - true.r])
    assert np.all(np.abs(np.mean(gaps, axis=0)) < [0.02, 0.4])


def test_gaps_and_constant_columns_change_little(simulate):
    X, y, *_ = simulate()
    usual = gaussian_twin(X, y, wavelet=None)
    spoilt = np.column_stack([X, np.full(80, 7.0), np.full(80, np.nan)])
    spoilt[np.random.default_rng(0).random(spoilt.shape) < 0.01] = np.nan
    assert gaussian_twin(spoilt, y, wavelet=None).error == pytest.approx(usual.error, abs=0.02)


@pytest.mark.parametrize(("n", "p"), [(6, 1), (6, 300), (7, 9), (30, 20_000), (9000, 12)])
def test_extreme_shapes_find_a_plain_difference(n, p):
    y = np.arange(n) % 2
    X = np.random.default_rng(0).normal(size=(n, p)) + 100 * y[:, None]
    twin = gaussian_twin(X, y, fdr=0.2, wavelet=None)
    assert twin.error < 0.05
    assert 0 <= twin.alpha < np.pi / 2


def test_three_and_three_curves_whose_factors_use_up_the_rows():
    y, tilts = np.arange(6) % 2, np.vander(np.linspace(0, 1, 33), 2).T
    lines = (np.random.default_rng(seed).normal(size=(6, 2)) @ tilts for seed in range(10))
    assert all(gaussian_twin(X + 100 * y[:, None], y, fdr=0.2).error < 0.05 for X in lines)


def test_a_tiny_class_beside_a_huge_one():
    y = np.arange(7000) < 3
    X = np.random.default_rng(0).normal(size=(7000, 4)) + 50 * y[:, None]
    assert gaussian_twin(X, y, fdr=0.2).error < 0.01


def test_noiseless_curves_of_low_rank():
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    X = (rng.normal(size=60) + 2 * y)[:, None] * np.sin(np.arange(100) / 7)
    observed = fdr_path(X, y, [0.01], quadratic=False).balanced_error[0]
    twin = gaussian_twin(X, y)
    assert twin.error == pytest.approx(observed, abs=0.05)
    assert twin.error - twin.bayes_error < 0.03


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (np.eye(4), [0, 0, 1, 1], "at least 3 samples in each class"),
        (np.eye(9), [0, 1, 2] * 3, "compares two classes"),
        (np.eye(6), [0] * 6, "only one class"),
        (np.ones((8, 16)), [0, 1] * 4, "No feature varies"),
        (np.full((8, 16), np.inf), [0, 1] * 4, "infinities"),
    ],
)
def test_unusable_data_are_explained(X, y, message):
    with pytest.raises(InputError, match=message):
        gaussian_twin(X, y)


@pytest.mark.parametrize("setting", [{"fdr": 0}, {"size": 0.01}, {"size": np.inf}, {"variant": ""}])
def test_bad_settings_are_refused(simulate, setting):
    with pytest.raises(SettingError):
        gaussian_twin(*simulate()[:2], **setting)


@pytest.mark.parametrize(("target", "more"), [(0.35, 0), (0.2, 100), (0.15, 300), (0.05, None)])
def test_more_samples_are_interpolated_on_a_log_scale(target, more):
    sizes, errors = np.array([0.5, 1, 2, 8]), [0.4, 0.3, 0.2 - 1e-12, 0.1]
    curve = LearningCurve(sizes, 100 * sizes, tuple(map(constant_twin, errors)))
    assert curve.more_samples_for(target) == more


@pytest.mark.parametrize(("name", "allowed"), [("ham", 0.03), ("phoneme_aa_ao", 0.015)])
def test_real_sets_agree_with_cross_validation(shared, name, allowed):
    data = np.load(shared / "data" / "sets" / f"{name}.npz")
    X, y, groups = data["X"], data["y"], data.get("group")
    observed = fdr_path(X, y, [0.01], groups, quadratic=False, folds=data["fold"][0])
    twin = gaussian_twin(X, y, groups, size=0.8)
    assert twin.error == pytest.approx(observed.balanced_error[0], abs=allowed)


def test_samples_whose_replicates_cancel(simulate):
    noise, y = np.round(simulate(12, 20, shift=0)[0]), np.tile(np.arange(12) % 2, 2)
    X = np.vstack([noise, -noise]) + 20 * y[:, None]
    assert gaussian_twin(X, y, np.tile(np.arange(12), 2), wavelet=None).error < 0.01
