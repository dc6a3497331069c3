"""A counterexample to each published formula: the printed form fails, and gclass's holds."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr

from gclass import theory
from gclass.rules import Moments, class_moments, fit_rules
from gclass.rules.known_covariance import whitened_difference
from gclass.theory import Gaussian, QuadraticForm, QuadraticRule

UNEQUAL = Gaussian([0], [1]), Gaussian([1], [4])


def bound(name, *rule):
    return next(each.values for each in theory.affine_bounds(*rule) if each.name == name)


def squares(*weights, constant=0.0):
    return QuadraticForm(np.array(weights, dtype=float), np.zeros(len(weights)), constant)


def differences(signals, size, n, repeats=100):
    """Noisy differences of means in 1024 features, from n curves in all."""
    gap = size * (np.arange(1024) < signals)
    noisy = gap + np.random.default_rng(0).normal(size=(repeats, 1024)) * 2 / np.sqrt(n)
    return gap, whitened_difference(noisy, np.ones(1024), n // 2, n // 2)


def false_share(kept, signals):
    return np.mean(kept[:, signals:].sum(axis=1) / np.maximum(kept.sum(axis=1), 1))


def test_5_an_obtuse_angle_is_not_negative():
    assert theory.affine_geometry([1, 1], [1, 0], [-1, 1]).alpha == pytest.approx(3 * np.pi / 4)


def test_7_the_exponent_needs_the_cosine():
    rule = 20, np.pi / 4, 3.5
    printed = bound("Theorem 2.1 (6)", *rule) * np.exp(-400 / 32)
    assert printed < theory.affine_errors(*rule).excess < bound("Theorem 2.1 (7)", *rule)


def test_total_variation_has_the_right_sign_and_limits():
    assert theory.total_variation(2) == pytest.approx(0.683, abs=1e-3)
    assert theory.total_variation(0.01) == pytest.approx(0.004, abs=1e-4)
    tail = 2 * theory.bayes_risk(20) / (np.exp(-50) / (20 * np.sqrt(2 * np.pi)))
    assert tail == pytest.approx(3.96, abs=0.01)


def test_2_1_3_a_small_offset_is_likely():
    assert theory.small_offset_probability(2, 20, 20) == pytest.approx(0.975, abs=1e-3)


def test_13_needs_a_condition():
    assert theory.affine_errors(0.1, 3, 3).learning_error < theory.angle_bound(0.1, 3)
    assert np.isnan(bound("Angle bound (13)", 0.1, 3, 3))


def test_proposition_2_1_needs_a_spherical_covariance():
    variances, gap = np.append(1, np.full(99, 1e-4)), np.eye(100)[0]
    inverse = np.linalg.pinv(np.random.default_rng(0).normal(size=(200, 10, 100)) * variances**0.5)
    geometry = theory.affine_geometry(variances, gap, np.matvec(inverse, gap @ inverse))
    mean = theory.affine_errors(*geometry).learning_error.mean()
    assert mean < 0.03 < theory.pseudo_inverse_bound(1, 10, 100)


def test_proposition_2_2_vanishes_as_n_grows():
    limits = theory.mean_difference_bound(1, [1, 100, 900], 1024)
    assert limits[0] > limits[1] > limits[2]


def test_theorem_2_2_has_no_limit_when_the_ratio_alternates():
    exact = theory.affine_errors(200, 0, [80, 120]).learning_error
    np.testing.assert_allclose(exact, [0, 0.5], atol=1e-12)
    assert theory.limiting_learning_error(0.8, 1.2) is None


def test_19_the_log_determinant_is_added():
    rule = theory.bayes_rule(*UNEQUAL)
    printed = replace(rule, constant=rule.constant - np.log(4))
    assert (rule.constant, printed.constant) == pytest.approx((0.599, -0.787), abs=1e-3)
    assert theory.quadratic_errors(rule, *UNEQUAL).risk == pytest.approx(0.305, abs=1e-3)
    assert theory.quadratic_errors(printed, *UNEQUAL).risk == 0.5


def test_25_and_26_give_the_difference_of_the_scores():
    rule = theory.bayes_rule(*UNEQUAL)
    assert (replace(rule, constant=rule.constant + 1) - rule).score(np.zeros(1)) == pytest.approx(
        -1
    )
    other = QuadraticRule(np.array([2.0]), np.array([[3.0]]), np.array([-1.0]), 0.5)
    points = np.arange(3.0)[:, None]
    np.testing.assert_allclose(
        (other - rule).score(points), other.score(points) - rule.score(points)
    )


def test_theorem_3_1_needs_the_norm_in_both_classes():
    classes = Gaussian([-1], [1]), Gaussian([1], [1])
    rule = QuadraticRule(np.zeros(1), np.zeros((1, 1)), np.array([-2.0]), -4.0)
    assert (rule - theory.bayes_rule(*classes)).under(Gaussian([1], [1e-6])).norm < 0.005
    assert theory.simulated_learning_error(rule, *classes).value > 0.4
    assert theory.perturbation_size(rule, *classes) == pytest.approx(np.sqrt(80))


def test_corollary_3_1_takes_a_norm_and_not_its_square():
    rule = theory.bayes_rule(*UNEQUAL)
    moved = replace(rule, constant=rule.constant + 0.1)
    assert theory.perturbation_size(moved, *UNEQUAL) == pytest.approx(0.1)


def test_4_2_the_noise_of_a_difference_has_variance_4_over_n():
    _, found = differences(20, 1, 50)
    assert false_share(replace(found, noise=50**-0.5).fdr_selection(), 20) > 0.8
    assert false_share(found.fdr_selection(), 20) < 0.025


def test_4_2_the_last_passing_feature_is_kept():
    found = whitened_difference([0, 5, 0], np.ones(3), 2, 2)
    assert found.fdr_selection().tolist() == [False, True, False]


def test_4_2_the_universal_threshold_removes_noise():
    _, found = differences(0, 0, 50)
    assert np.mean(np.abs(found.values) > np.sqrt(2 * np.log(1024)) / 50) > 0.75
    assert found.universal_selection().sum(axis=1).mean() < 0.5


def test_theorem_4_1_needs_the_leading_radius():
    gap, found = differences(100, 0.3, 200)
    geometry = theory.affine_geometry(np.ones(1024), gap, found.direction(found.fdr_selection()))
    printed = theory.thresholding_rate(3, 30, 1, 200**-0.5, 1024) / 30
    corrected = theory.thresholding_rate(3, 30, 1, 2 * 200**-0.5, 1024)
    assert (printed, corrected) == pytest.approx((0.019, 0.92), rel=0.03)
    assert printed < theory.affine_errors(*geometry).excess.mean() < corrected


def test_33_and_34_do_not_depend_on_the_scales_of_features():
    rng, codes = np.random.default_rng(0), np.repeat([0, 1], 50)
    features = rng.normal(size=(100, 300))
    features[50:, :10] *= 4

    def selected(values):
        terms = fit_rules(class_moments(values, codes), np.array([[0, 1]]), np.array([0.01]))
        return set(terms.feature.tolist())

    assert selected(features * rng.lognormal(0, 2, 300)) == selected(features) == set(range(10))


def test_35_takes_the_log_of_the_variance_ratio():
    moments = Moments(np.full((2, 1), 500.0), np.zeros((2, 1)), np.array([[1.0], [4.0]]))
    terms = fit_rules(moments, np.array([[0, 1]]), np.array([0.01]))
    assert terms.constant.sum() == pytest.approx(0.693, abs=1e-3)


def test_theorem_7_1_a_right_angle_gives_less_than_one_half():
    exact = theory.affine_errors(1, np.pi / 2, 0).learning_error
    assert exact == pytest.approx(0.346, abs=1e-3)
    assert bound("Theorem 7.1, obtuse", 1, np.pi / 2, 0) == pytest.approx(exact)


def test_51_needs_a_factor_2():
    corrected = bound("Theorem 7.1 (51)", 1, 1, 0)
    assert corrected / 2 < theory.affine_errors(1, 1, 0).learning_error < corrected


def test_80_the_rules_disagree_less_than_twice_the_learning_error():
    errors = theory.affine_errors(2, np.pi / 3, 0.3)
    x, y = np.random.default_rng(0).normal(size=(2, 200_000))
    x += np.resize([-1, 1], len(x))
    disagree = np.mean((x > 0) != (x / 2 + y * np.sin(np.pi / 3) > 0.3))
    assert disagree == pytest.approx(2 * errors.learning_error - errors.excess, abs=0.004)
    assert disagree < 2 * errors.learning_error - 0.1


def test_lemma_8_1_raises_the_constant_to_the_power_q():
    deviation, exact = 1e4, 0.25
    ball = np.sqrt(2 / np.pi) / deviation
    corrected = theory.sign_change_bound(
        ball_constant=ball,
        ball_power=1,
        tail_constant=1,
        tail_level=lambda x: deviation * x,
        bias=0,
        q=0.5,
    )
    assert corrected * np.sqrt(ball) < exact < corrected


@pytest.mark.parametrize("size", [1e-6, 1e-3, 0.1])
def test_lemma_8_1_holds_for_small_perturbations(size):
    limit = theory.sign_change_bound(
        ball_constant=np.sqrt(2 / np.pi),
        ball_power=1,
        tail_constant=1,
        tail_level=lambda x: size * x,
        bias=0,
        q=0.9,
    )
    assert np.arctan(size) / np.pi < limit < 20 * size**0.9


def test_88_takes_the_whole_deviation():
    form = squares(*[1] * 200, *[-1] * 200)
    printed, corrected = 3 * form.deviation / 2 + 9, theory.tail_levels(form, 3)[1]
    assert form.split(corrected)[1] < np.exp(-4.5) < form.split(printed)[1]


def test_89_needs_weights_of_one_sign():
    form = squares(-1)
    printed, corrected = form.mean - 4 * form.deviation, theory.tail_levels(form, 4)[0]
    assert form.split(corrected)[0] < np.exp(-8) < form.split(printed)[0]


def test_theorem_8_4_needs_a_factor_2():
    corrected = theory.small_ball_bounds(squares(1), 0.01)[0].values
    assert corrected / 2 < squares(1).small_ball(0.01) < corrected
    assert squares(1, constant=-0.01).small_ball(0.01) == pytest.approx(corrected, rel=0.01)


def test_93_the_normal_small_ball_is_exact():
    form = QuadraticForm(np.zeros(1), np.ones(1), 4.0)
    exact = ndtr(-3.9) - ndtr(-4.1)
    assert form.small_ball(0.1) == pytest.approx(exact) == pytest.approx(2.7e-5, rel=0.02)
    assert theory.small_ball_bounds(form, 0.1)[2].values == pytest.approx(exact)
