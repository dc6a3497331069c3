import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression

from gclass import AdaptiveClassifier, Dataset, FDRClassifier, cross_validate
from gclass.analysis.error.comparison import compare_rules
from gclass.analysis.results import Analysis
from gclass.analysis.settings import Settings
from gclass.classifiers.plsda import PLSDAClassifier
from gclass.errors import SettingError
from gclass.evaluate.permutation import p_value, shuffled_labels
from gclass.figures.error.comparison import comparison_figure


def cohort(samples, shift):
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(samples), 2)
    values = rng.normal(size=(samples, 16))[groups] + 0.1 * rng.normal(size=(2 * samples, 16))
    values[:, 4:8] += shift * (groups % 2)[:, None]
    return Dataset(values, labels=np.array(["a", "b"])[groups % 2], groups=groups.astype(str))


@pytest.mark.parametrize("classes", [2, 4])
def test_pls_agrees_with_scikit_learn(classes):
    rng, y = np.random.default_rng(0), np.arange(80) % classes
    X = rng.normal(size=(80, 30)) + rng.normal(size=(classes, 30))[y]
    X += 9 * rng.normal(size=(80, 3)) @ rng.normal(size=(3, 30))
    rule = PLSDAClassifier().fit(X, y)
    reference = PLSRegression(rule.components_, tol=1e-20, max_iter=9999).fit(X, np.eye(classes)[y])
    assert rule.components_ > 3
    np.testing.assert_allclose(rule.coef_, reference.coef_, atol=1e-7)


def test_shuffles_move_whole_samples_and_keep_class_sizes():
    groups = np.repeat(np.arange(9), [1, 2, 3] * 3)
    y = (groups < 3).astype(int)
    shuffles = np.array(list(shuffled_labels(y, groups, 600)))
    by_sample = shuffles[:, np.unique(groups, return_index=True)[1]]
    np.testing.assert_array_equal(by_sample[:, groups], shuffles)
    assert set(by_sample.sum(axis=1)) == {3}
    np.testing.assert_allclose(by_sample.mean(axis=0), 1 / 3, atol=0.07)


def test_a_sample_of_two_classes_swaps_its_own_labels():
    groups, y = np.repeat(np.arange(6), 4), np.tile([0, 0, 1, 1], 6)
    shuffles = np.array(list(shuffled_labels(y, groups, 40))).reshape(-1, 4)
    assert set(map(tuple, shuffles)) == {(0, 0, 1, 1), (1, 1, 0, 0)}


def test_the_real_labels_and_ties_count_against_the_rule():
    assert p_value(0.3, np.array([0.5, 0.1 + 0.2, 0.2, 0.6])) == 3 / 5


def test_every_rule_is_judged_on_the_same_folds():
    data, reported = cohort(12, 1.5), []
    comparison = compare_rules(data, Settings(fdr=0.2), progress=reported.append)
    rules = [FDRClassifier(0.2, quadratic=False), FDRClassifier(0.2), AdaptiveClassifier()]
    for held_out, rule in zip(
        comparison.validations.values(), [*rules, PLSDAClassifier()], strict=True
    ):
        expected = cross_validate(rule, data.values, data.labels, data.groups)
        np.testing.assert_array_equal(held_out.fold, expected.fold)
        np.testing.assert_array_equal(held_out.predicted, expected.predicted)
    assert reported == sorted(reported) and reported[-1] == 1
    (markers,) = comparison_figure(Analysis(data, Settings(fdr=0.2)).comparison(), 2).data
    assert markers.y == ("Linear FDR", "Quadratic FDR", "Adaptive", "PLS-DA")
    assert markers.x.tolist() == [
        own.balanced_error for own in (comparison.by_sample or comparison.validations).values()
    ]


def test_a_clear_difference_beats_every_shuffle():
    comparison = compare_rules(cohort(10, 9), Settings(), permutations=3)
    assert comparison.table()["p-value"].tolist() == [1 / 4] * 4


def test_a_negative_number_of_shuffles_is_refused():
    with pytest.raises(SettingError, match="permutations"):
        compare_rules(cohort(10, 9), Settings(), permutations=-1)
