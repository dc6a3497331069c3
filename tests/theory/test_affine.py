import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import ndtr, owens_t

from gclass import theory
from gclass.errors import SettingError

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())["affine"]


@pytest.mark.parametrize("case", REFERENCE)
def test_reference_values(case):
    errors = theory.affine_errors(case["r"], case["alpha"], case["offset"])
    for name, value in errors._asdict().items():
        assert value == pytest.approx(case[name], rel=1e-10, abs=0), name


def test_learning_error_matches_owens_closed_form():
    r, alpha, offset = np.random.default_rng(0).uniform([0, 0, -4], [10, np.pi, 4], (3000, 3)).T
    errors = theory.affine_errors(r, alpha, offset)
    expected = (errors.risk - errors.bayes_risk) / 2
    for signed in (offset, -offset):
        k = signed - r / 2 * np.cos(alpha)
        slope = -(r / 2 * np.sin(alpha) ** 2 + signed * np.cos(alpha)) / (k * np.sin(alpha))
        expected += (owens_t(k, slope) + (k > 0) / 2) / 2
    np.testing.assert_allclose(errors.learning_error, expected, atol=1e-11, rtol=0)
    np.testing.assert_allclose(errors.excess, errors.risk - errors.bayes_risk, atol=1e-13)


def test_geometry_gives_the_errors_counted_under_a_full_covariance():
    rng = np.random.default_rng(1)
    root = rng.normal(size=(5, 5))
    covariance = root @ root.T
    optimal, error, shift = rng.normal(size=(3, 5)) * 0.4
    fitted = optimal + error
    errors = theory.affine_errors(*theory.affine_geometry(covariance, optimal, fitted, shift))
    sides = rng.choice([-1, 1], 400_000)
    points = sides[:, None] * (covariance @ optimal) / 2 + rng.normal(size=(len(sides), 5)) @ root.T
    wrong = (points - shift) @ fitted * sides < 0
    right = points @ optimal * sides > 0
    assert errors.risk == pytest.approx(wrong.mean(), abs=0.003)
    assert errors.bayes_risk == pytest.approx(1 - right.mean(), abs=0.003)
    assert errors.learning_error == pytest.approx(np.mean(wrong & right), abs=0.003)


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
@pytest.mark.parametrize("covariance", [[4, 1], [[4, 0], [0, 1]], lambda rows: rows * [4, 1]])
def test_geometry_takes_any_covariance_and_ignores_the_scale_of_the_rule(covariance, scale):
    fitted = scale * np.array([[1, 2], [-1, 2], [1, 2e-12]])
    r, alpha, offset = theory.affine_geometry(covariance, [1, 0], fitted, [2, 0])
    assert r == 2
    np.testing.assert_allclose(alpha, [np.pi / 4, 3 * np.pi / 4, 1e-12])
    np.testing.assert_allclose(offset, [0.5**0.5, -(0.5**0.5), 1])


def test_the_empty_rule_guesses():
    errors = theory.affine_errors(*theory.affine_geometry([1, 1], [2, 0], [0, 0]))
    assert errors.risk == 0.5
    assert errors.learning_error == pytest.approx(ndtr(1) / 2)


def test_arguments_broadcast():
    grid = theory.affine_errors([[1], [2]], np.linspace(0, np.pi, 700), 0.3).learning_error
    assert grid.shape == (2, 700)
    assert grid[1, -1] == pytest.approx(theory.affine_errors(2, np.pi, 0.3).learning_error)


def test_example_6_1_has_a_learning_error_without_an_excess():
    errors = theory.affine_errors(2e-9, 0, 1)
    assert errors.excess < 1e-9
    assert errors.learning_error == pytest.approx((ndtr(1) - 0.5) / 2)


@pytest.mark.parametrize("rule", [(-1, 0, 0), (np.inf, 0, 0), (1, 45, 0), (1, 0, np.nan)])
def test_impossible_rules_are_refused(rule):
    with pytest.raises(SettingError):
        theory.affine_errors(*rule)
