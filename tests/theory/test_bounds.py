import numpy as np
import pytest
from scipy.special import ndtr

from gclass import theory

ROUNDING = 1 + 1e-10


def random_rules(count=20_000):
    """Every regime of κ, tiny angles and offsets, and the edges of the conditions."""
    rng = np.random.default_rng(0)

    def either(*options):
        return np.choose(rng.integers(len(options), size=count), options)

    r = 10 ** rng.uniform(-2, 1.7, count)
    edges = rng.choice([0, np.pi / 4, np.pi / 2, np.pi], count)
    alpha = either(rng.uniform(0, np.pi, count), 10 ** rng.uniform(-9, 0.2, count), edges)
    ratio = either(rng.uniform(-2, 2, count), rng.choice([0, 0.5, 1], count))
    return r, alpha, either(ratio * r / 2 * np.cos(alpha), 10 ** rng.uniform(-9, 1.5, count))


RULES = random_rules()
ERRORS = theory.affine_errors(*RULES)
BOUNDS = theory.affine_bounds(*RULES)


@pytest.mark.parametrize("bound", BOUNDS, ids=lambda bound: bound.name)
def test_no_bound_is_crossed(bound):
    applies = ~np.isnan(bound.values)
    exact, limit = getattr(ERRORS, bound.quantity)[applies], bound.values[applies]
    low, high = (exact, limit) if bound.side == "upper" else (limit, exact)
    assert applies.sum() > 1000
    assert np.all(low <= high * ROUNDING)


def test_the_learning_error_lies_between_excess_and_risk():
    assert np.all(ERRORS.excess <= ERRORS.learning_error * ROUNDING)
    assert np.all(ERRORS.learning_error <= ERRORS.risk * ROUNDING)


def test_the_tightest_bound_is_the_best_that_applies():
    bounds = theory.affine_bounds(1, [0.1, 3], [0, 3])
    np.testing.assert_allclose(
        theory.tightest(bounds, "learning_error", "lower"),
        [0.1 / (2 * np.pi) * np.exp(-1 / 8), ndtr(0.5) / 2],
    )
    np.testing.assert_allclose(
        theory.tightest(bounds, "excess", "upper"),
        [0.1 / np.pi * np.exp(-(np.cos(0.1) ** 2) / 32), 2 * ndtr(0.5) - 1],
    )
    assert np.isnan(theory.tightest(bounds, "risk", "upper")).all()


def test_a_bound_above_one_half_is_vacuous_for_an_acute_rule():
    first = theory.affine_bounds(2, np.radians([20, 40]))[0]
    np.testing.assert_allclose(first.values, np.sin(np.radians([20, 40])))
    assert first.vacuous.tolist() == [False, True]


@pytest.mark.parametrize("ratio", [0.8, 1.2])
def test_theorem_2_2_gives_the_limit(ratio):
    exact = theory.affine_errors(200, 0.5, ratio * 100 * np.cos(0.5)).learning_error
    assert exact == pytest.approx(theory.limiting_learning_error(ratio, ratio), abs=1e-12)


def mean_learning_error(optimal, fitted):
    geometry = theory.affine_geometry(np.ones(len(optimal)), optimal, fitted)
    return theory.affine_errors(*geometry).learning_error.mean()


@pytest.mark.parametrize("r", [0.1, 1, 4])
@pytest.mark.parametrize(("n", "p"), [(5, 100), (20, 40), (10, 400)])
def test_propositions_2_1_and_2_2_hold_on_average(r, n, p):
    rng, gap = np.random.default_rng(0), r * np.eye(p)[0]
    inverse = np.linalg.pinv(rng.normal(size=(100, n, p)))
    fisher = np.matvec(inverse, gap @ inverse)
    assert mean_learning_error(gap, fisher) >= theory.pseudo_inverse_bound(r, n, p) > 0
    limit = theory.mean_difference_bound(r, n, p)
    assert np.isnan(limit) == (r * n**0.5 + 1 > (p - 3) ** 0.5)
    assert not mean_learning_error(gap, gap + rng.normal(size=(100, p)) / n**0.5) < limit


def test_conditions_that_fail_give_no_value():
    assert np.isnan(theory.pseudo_inverse_bound(1, 50, 49))
    assert np.isnan(theory.mean_difference_bound(1, 1, [1, 3, 6])).all()
    assert np.isnan(theory.thresholding_rate(4, 100, 1, 0.1, 1000))


def test_the_offset_of_the_midpoint_matches_a_simulation():
    rng = np.random.default_rng(0)
    offsets = (rng.normal(size=(40_000, 5)).mean(1) + rng.normal(size=(40_000, 20)).mean(1)) / 2
    term = 4 * np.abs(offsets).mean() / np.pi**0.5
    assert theory.mean_offset_term(5, 20) == pytest.approx(term, rel=0.02)
    share = np.mean(np.abs(offsets) <= 2**0.5 / 8)
    assert theory.small_offset_probability(1, 5, 20) == pytest.approx(share, abs=0.01)
