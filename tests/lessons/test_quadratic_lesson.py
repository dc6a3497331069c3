from dataclasses import replace

import numpy as np
import pytest

from gclass import theory
from gclass.lessons import quadratic as lesson
from gclass.rules import class_moments, fit_rules

UNEQUAL, CENTRED, FEW, TILTED = (preset.setup for preset in lesson.PRESETS)


def test_raising_the_threshold_straightens_the_boundary_at_a_cost():
    fits = [lesson.fit(replace(UNEQUAL, threshold=level)) for level in (0.3, 1.6, 4)]
    assert [each.shape for each in fits] == ["Hyperbola", "Parabola", "Line"]
    assert np.diff([each.risk for each in fits]).min() > 0.03


def test_a_line_can_only_guess_between_classes_with_one_centre():
    result = lesson.fit(CENTRED)
    assert result.shape == "Ellipse"
    assert result.stage_risks[-1] == pytest.approx(0.5, abs=0.02)


def test_the_quadratic_rule_loses_on_few_points():
    risks, (_, excess) = lesson.fit(FEW).stage_risks, lesson.mean_excess(FEW)
    assert risks[0] > risks[-1] + 0.02
    assert excess[0] > 1.3 * excess[-1]


def test_only_a_rule_that_can_match_the_truth_converges():
    def final(setup):
        found = lesson.perturbations(setup)
        return found.learning_error[found.n == 1000].mean()

    assert final(UNEQUAL) < 0.02
    assert final(TILTED) > 0.15


@pytest.mark.parametrize("quadratic", [True, False])
def test_the_lessons_rule_is_the_products_rule(quadratic):
    training = lesson.TrainingSet.draw(UNEQUAL, 60)
    points = training.points.reshape(-1, 2)
    moments = class_moments(points, np.repeat([0, 1], 60))
    product = fit_rules(moments, np.array([[0, 1]]), np.array([1.0]), quadratic)
    rule = training.rule(0 if quadratic else np.inf)
    np.testing.assert_allclose(rule.score(points), product.scores(points)[0, 0], atol=1e-10)


def test_the_simulated_mean_matches_exact_risks():
    exact = [
        theory.quadratic_errors(
            lesson.TrainingSet.draw(FEW, FEW.n, repeat).rule(0), *FEW.classes
        ).risk
        for repeat in range(lesson.REPEATS)
    ]
    simulated = lesson.fit(FEW).bayes_risk + lesson.mean_excess(FEW)[1][0]
    assert simulated == pytest.approx(np.mean(exact), abs=0.005)


@pytest.mark.parametrize("setup", [UNEQUAL, CENTRED, FEW, TILTED, replace(FEW, gap=0.0)])
def test_small_balls_cross_no_bound(setup):
    balls = lesson.small_balls(setup)
    for bound in balls.bounds:
        sign = 1 if bound.side == "upper" else -1
        assert not np.any(sign * (balls.exact - bound.values) > 1e-12), bound.name
