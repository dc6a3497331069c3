from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

import gclass
from gclass.analysis.noise.cases import NoisyCases
from gclass.analysis.noise.tolerance import noise_tolerance, tolerances
from gclass.errors import SettingError
from tests.noise.smooth_curves import cohort

LINEAR = gclass.Settings("linear")


def test_noise_raises_the_error_and_correction_wins_most_of_it_back():
    found = noise_tolerance(cohort(0), gclass.Settings("fdr"), levels=[0.5, 30])
    assert found.levels.tolist() == [0, 0.5, 30]
    assert found.uncorrected[0] == pytest.approx(found.corrected[0], abs=0.02)
    assert found.corrected[1] < found.uncorrected[:2].mean()
    assert found.corrected[2] > 0.35
    assert found.tolerated(found.uncorrected) < found.tolerated(found.corrected) < 30
    low, high = found.interval(found.corrected)
    assert np.all((low <= found.corrected) & (found.corrected <= high))


def test_it_finds_where_the_data_sit():
    found = noise_tolerance(cohort(1, noise=0.02), LINEAR, levels=[])
    assert found.own_level * found.unit == pytest.approx(0.02, rel=0.15)
    height = np.ptp(cohort(1).values.mean(axis=0))
    assert found.signal_to_noise() == pytest.approx(height / 0.02, rel=0.2)


def test_a_named_feature_has_the_error_of_the_closed_form_in_any_unit():
    labels = np.arange(400) % 2
    values = np.random.default_rng(0).normal(size=(400, 2)) + np.outer(labels, [4, 0])
    data = gclass.Dataset(values * [1e-3, 1e3], labels=labels, feature_names=("a", "b"))
    found = noise_tolerance(data, LINEAR, levels=[2])
    assert found.corrected is None
    np.testing.assert_allclose(found.uncorrected, norm.cdf([-2, -2 / 5**0.5]), atol=0.05)


@pytest.mark.filterwarnings("ignore::gclass.errors.EmptySelectionWarning")
def test_one_pass_over_the_fdr_levels_equals_refitting_the_estimator_at_each():
    data, levels = cohort(3, 15), (1e-8, 0.01, 0.5)
    cases = NoisyCases(data, gclass.Preparation(), "gaussian", None, (2.0,))
    found, truth = tolerances(cases, gclass.Settings("fdr"), levels), cases.trials.truth
    for fdr in levels:
        wrong = np.zeros((2, 2, len(truth)))
        for training, places, copies in cases.folds():
            rule = gclass.FDRClassifier(fdr).fit(training.values, training.labels)
            scores = rule.decision_function(copies.reshape(-1, copies.shape[-1]))
            signs = np.sign(scores).reshape(copies.shape[:-1]) * (2 * truth[places] - 1)
            wrong[..., places] = (1 - signs.mean(axis=2)) / 2
        expected = wrong.mean(axis=-1)
        np.testing.assert_allclose([found[fdr].uncorrected, found[fdr].corrected], expected)


def test_the_rows_order_plays_no_part():
    data, settings = cohort(2, 15), replace(LINEAR, noise="cauchy")
    first, second = (
        noise_tolerance(each, settings, levels=[1]) for each in (data, data.take(range(29, -1, -1)))
    )
    np.testing.assert_allclose(first.corrected, second.corrected)


@pytest.mark.parametrize("level", [-1, np.nan, np.inf])
def test_impossible_levels_are_refused(level):
    with pytest.raises(SettingError, match="levels"):
        noise_tolerance(cohort(0), LINEAR, levels=[level])
