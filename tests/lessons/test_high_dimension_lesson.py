from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from gclass.lessons import high_dimension as lesson
from gclass.lessons.high_dimension import DIAGONAL, FDR, FISHER, KNOWN_FDR, MEAN_DIFFERENCE
from gclass.lessons.sparse_model import SparseModel, draw_training_sets, fisher_direction

FAILS, FAINT, CORRELATED, MORE = (preset.setup for preset in lesson.PRESETS)
sweep = cache(lesson.sweep)


def mean(setup, column="risk"):
    return sweep(setup).outcomes.pivot_table(column, "position", "rule")


def test_fishers_error_is_not_monotone_and_the_fdr_rule_stays_low():
    risk = mean(FAILS)
    np.testing.assert_allclose(
        risk[FISHER][[10, 48, 100, 1024]], [0.04, 0.38, 0.21, 0.43], atol=0.02
    )
    assert risk[FDR][1024] == pytest.approx(0.06, abs=0.01)


def test_the_other_presets_make_their_points():
    faint, correlated, more = mean(FAINT).loc[300], mean(CORRELATED).loc[0.8], mean(MORE)
    assert faint[FDR] > 2 * faint[DIAGONAL]
    assert correlated[FDR] > 4 * correlated[FISHER] > 4 * correlated[KNOWN_FDR]
    assert more[FISHER][51] > 1.5 * more[FISHER][25] < 1.5 * more[FISHER][5]


@pytest.mark.parametrize("along", lesson.STOPS)
@pytest.mark.parametrize("r", [0.5, 4.0])
def test_no_mean_falls_below_its_lower_bound(along, r):
    setup = replace(FAILS, along=along, r=r, n=10)
    limits = sweep(setup).limits[[FISHER, MEAN_DIFFERENCE]]
    assert limits.notna().any().all()
    assert not (mean(setup, "learning_error")[limits.columns] < limits).any().any()


def test_fishers_bound_is_left_out_under_correlation():
    limits = sweep(replace(FAILS, along="correlation", n=10)).limits[FISHER]
    assert limits.notna().tolist() == [True] + [False] * 6


def test_a_setting_has_the_same_result_on_every_sweep():
    along_p, along_informative = (
        lesson.summary(sweep(FAILS), 1024),
        lesson.summary(sweep(FAINT), 10),
    )
    np.testing.assert_allclose(along_p, along_informative)


@pytest.mark.parametrize("informative", [1, 4, 30])
def test_the_model_has_its_stated_covariance_and_separation(informative):
    model = SparseModel(p=9, n=100, informative=informative, correlation=0.5, r=3)
    covariance = (np.eye(9) + np.equal.outer(model.matters, model.matters)) / 2
    np.testing.assert_allclose(model.times_covariance(np.eye(9)), covariance, atol=1e-12)
    assert model.gap @ np.linalg.solve(covariance, model.gap) == pytest.approx(9)
    np.testing.assert_array_equal(model.times_covariance(model.gap, -0.5) != 0, model.matters)
    (sets,) = draw_training_sets([model], seed=0)
    assert sets.moments.variance.mean() == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("p", [5, 8, 20])
def test_fishers_direction_is_the_pseudo_inverse(p):
    *residuals, gap = np.random.default_rng(0).normal(size=(9, p))
    residuals = np.array(residuals)
    expected = np.linalg.pinv(residuals.T @ residuals, rtol=1e-12) @ gap
    np.testing.assert_allclose(fisher_direction(residuals, gap), expected)


def test_the_exact_tests_keep_their_level_and_the_published_one_does_not():
    shares = lesson.false_discovery_shares(replace(FAILS, n=10).model, seed=0)
    welch, known, published = (each.mean(axis=1) - lesson.LEVELS for each in shares.values())
    assert max(welch.max(), known.max()) < 0.05
    assert published.min() > 0.05
