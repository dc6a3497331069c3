import json
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, stats

from gclass import theory
from gclass.errors import SettingError
from gclass.theory import Gaussian, QuadraticForm, QuadraticRule

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())["quadratic"]


def random_classes(rng, p=3):
    roots = rng.normal(size=(2, p, 2 * p))
    return [Gaussian(rng.normal(size=p), root @ root.T / p) for root in roots]


def random_form(rng):
    p = rng.choice([1, 2, 3, 20])
    squares, slopes = rng.normal(size=(2, p)) * 10 ** rng.uniform(-2, 1, (2, 1))
    return QuadraticForm(squares, slopes, rng.normal() * 3)


@pytest.mark.parametrize("case", REFERENCE)
def test_reference_values(case):
    classes = Gaussian(case["mu0"], case["var0"]), Gaussian(case["mu1"], case["var1"])
    s, G, A, c = (case["rule"][key] for key in "sGAc")
    rule, optimal = (
        QuadraticRule(np.array(s), np.diag(A), np.array(G), c),
        theory.bayes_rule(*classes),
    )
    found = theory.quadratic_errors(rule, *classes)._asdict() | {
        "bayes_risk": theory.quadratic_errors(optimal, *classes).risk,
        "l2_distance_p0": (rule - optimal).under(classes[0]).norm,
        "l2_distance_p1": (rule - optimal).under(classes[1]).norm,
    }
    assert found == pytest.approx({name: case[name] for name in found}, rel=1e-9, abs=0)
    assert optimal.constant == pytest.approx(case["bayes_rule"]["c"])


def test_the_optimal_score_is_the_log_likelihood_ratio():
    rng = np.random.default_rng(0)
    classes, points = random_classes(rng), rng.normal(size=(20, 3))
    first, second = (
        stats.multivariate_normal(c.mean, c.covariance).logpdf(points) for c in classes
    )
    np.testing.assert_allclose(theory.bayes_rule(*classes).score(points), second - first)


@pytest.mark.parametrize("seed", range(3))
def test_exact_values_match_a_simulation_under_full_covariances(seed):
    rng = np.random.default_rng(seed)
    classes, rule = random_classes(rng), theory.bayes_rule(*random_classes(rng))
    points = np.stack([each.sample(100_000, rng) for each in classes])
    scores = rule.score(points)
    errors = theory.quadratic_errors(rule, *classes)
    assert errors[:2] == pytest.approx([np.mean(scores[0] >= 0), np.mean(scores[1] < 0)], abs=0.006)
    distances = np.sqrt(np.mean((scores - theory.bayes_rule(*classes).score(points)) ** 2, axis=1))
    assert theory.perturbation_size(rule, *classes) == pytest.approx(distances.max(), rel=0.03)


def test_an_affine_rule_agrees_with_the_affine_formulas():
    classes = Gaussian([-1, 0], [1, 1]), Gaussian([1, 0], [1, 1])
    rule = QuadraticRule(np.zeros(2), np.zeros((2, 2)), np.array([np.cos(1), np.sin(1)]), 0.3)
    exact = theory.affine_errors(2, 1, 0.3)
    assert theory.quadratic_errors(rule, *classes).risk == pytest.approx(exact.risk, rel=1e-10)
    value, error = theory.simulated_learning_error(rule, *classes)
    assert abs(value - exact.learning_error) < 4 * error < 0.005


@pytest.mark.parametrize("degrees", [1, 2, 7, 300])
@pytest.mark.parametrize("tail", [1e-40, 1e-12, 0.01, 0.5])
def test_both_tails_of_chi_squared(degrees, tail):
    form = QuadraticForm(np.ones(degrees), np.zeros(degrees))
    assert form.split(stats.chi2.isf(tail, degrees))[1] == pytest.approx(tail, rel=1e-8, abs=0)
    assert form.split(stats.chi2.ppf(tail, degrees))[0] == pytest.approx(tail, rel=1e-8, abs=0)


@pytest.mark.parametrize("square", [-0.5, -1e-9, 0, 1e-17, 1e-9, 1e-4, 2])
@pytest.mark.parametrize("slope", [0, 1e-8, 1e-3, 1])
@pytest.mark.parametrize("constant", [-3, -0.2])
def test_a_nearly_absent_feature_does_not_derail_the_inversion(square, slope, constant):
    def given(z):
        return stats.chi2.sf(-constant - square * z * z - slope * z, 1) * stats.norm.pdf(z)

    grid = np.linspace(-9, 9, 40_001)
    form = QuadraticForm(np.array([1, square]), np.array([0, slope]), constant)
    assert form.split()[1] == pytest.approx(integrate.trapezoid(given(grid), grid), abs=1e-5)


def test_scores_that_never_change_sign():
    assert QuadraticForm(np.ones(1), np.array([2.0]), 1.0).split() == (0, 1)
    assert QuadraticForm(np.zeros(2), np.zeros(2)).split() == (0, 1)
    assert QuadraticForm(np.zeros(1), np.ones(1), -1e6).split() == (1, 0)


@pytest.mark.parametrize("seed", range(40))
def test_small_ball_bounds_are_not_crossed(seed):
    form, radii = random_form(np.random.default_rng(seed)), np.array([1e-3, 0.1, 1])
    exact = np.array([form.small_ball(radius) for radius in radii])
    for bound in theory.small_ball_bounds(form, radii):
        crossed = exact > bound.values if bound.side == "upper" else exact < bound.values
        assert not crossed.any(), bound.name


def test_lemma_8_3_is_informative_for_a_nearly_normal_score():
    form = QuadraticForm(np.array([1e-4]), np.ones(1), 0.5)
    *_, upper, lower = theory.small_ball_bounds(form, 1.0)
    assert lower.values < form.small_ball(1.0) < upper.values < lower.values + 0.03


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("x", [0.5, 3])
def test_tail_levels_are_rarely_passed(seed, x):
    squares = random_form(np.random.default_rng(seed)).squares
    form = QuadraticForm(squares, np.zeros_like(squares))
    low, high = theory.tail_levels(form, x)
    assert max(form.split(low)[0], form.split(high)[1]) <= np.exp(-x * x / 2)


@pytest.mark.parametrize("covariance", [[1, 0], [1, 1, 1], [[1, 2], [2, 1]]])
def test_impossible_classes_are_refused(covariance):
    with pytest.raises(SettingError):
        Gaussian([0, 0], covariance)
