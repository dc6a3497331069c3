import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.pipeline import make_pipeline
from sklearn.tree import ExtraTreeClassifier

import gclass
from gclass.evaluate.by_sample import by_sample
from gclass.evaluate.folds import assign_splits
from gclass.evaluate.interval import cross_validation_interval, wilson_interval
from gclass.evaluate.validation import validate_on

pytestmark = pytest.mark.filterwarnings("ignore::gclass.errors.EmptySelectionWarning")


def cohort(seed, sizes, shift, replicates=1, points=16):
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(sum(sizes)), replicates)
    y = np.repeat(np.arange(len(sizes)), sizes)[groups]
    X = rng.normal(size=(len(y), points))
    X[np.arange(len(y)), y] += shift
    return X, y, groups


@pytest.mark.parametrize(
    "rule",
    [
        gclass.FDRClassifier(0.05),
        gclass.AdaptiveClassifier(),
        gclass.PLSDAClassifier(),
        ExtraTreeClassifier(random_state=0),
    ],
)
def test_neither_the_rows_order_nor_any_name_matters(rule):
    X, y, groups = cohort(0, (8, 8), 2, replicates=2)
    rows = np.random.default_rng(1).permutation(len(y))
    first = gclass.cross_validate(rule, X, y, groups, folds=3, repeats=3)
    other = gclass.cross_validate(rule, X[rows], 1 - y[rows], -groups[rows], folds=3, repeats=3)
    np.testing.assert_array_equal(other.fold, first.fold[rows])
    np.testing.assert_array_equal(other.wrong, first.wrong[rows])
    np.testing.assert_array_equal(other.confusion, first.confusion[::-1, ::-1])
    np.testing.assert_allclose(other.margins[:, ::-1], first.margins[rows], atol=1e-3)
    assert other.interval == pytest.approx(first.interval)


@pytest.mark.parametrize(
    "form",
    [
        lambda X: X,
        lambda X: X.round()[:, :1],
        lambda X: np.where(X > 1, np.nan, X),
        sparse.csr_array,
        lambda X: pd.DataFrame(X).assign(site="north"),
    ],
)
def test_any_table_is_split_alike_in_any_order(form):
    X, y, _ = cohort(0, (9, 9, 9), 0)
    rows = np.random.default_rng(1).permutation(len(y))

    def contents(X, y):
        # Equal rows of one class may swap folds.
        return sorted(zip(assign_splits(form(X), y)[0], y, X[:, 0].round(), strict=True))

    assert contents(X[rows], y[rows]) == contents(X, y)


def test_rounding_and_units_keep_the_splits():
    X, y, _ = cohort(0, (9, 9), 0)
    np.testing.assert_array_equal(assign_splits((7 * X + 1).round(6), y), assign_splits(X, y))


@pytest.mark.parametrize(
    ("size", "replicates", "repeats"), [(11, 1, 7), (20, 3, 5), (30, 1, 3), (11, 50, 1), (60, 1, 1)]
)
def test_only_small_cohorts_are_split_again(size, replicates, repeats):
    splits = assign_splits(*cohort(0, (size, size), 0, replicates))
    assert len(np.unique(splits, axis=0)) == len(splits) == repeats


def test_the_median_split_is_reported_whole_and_the_path_agrees():
    X, y, _ = cohort(2, (7, 6), 2.5)
    rule = gclass.FDRClassifier(0.1, wavelet=None)
    found = gclass.cross_validate(rule, X, y)
    assert np.ptp(found.split_errors) > 0
    assert found.balanced_error == pytest.approx(np.median(found.split_errors))
    again = gclass.cross_validate(rule, X, y, folds=found.fold)
    path = gclass.fdr_path(X, y, [0.5, 0.1], wavelet=None, folds=10).at(0.1)
    for each in (again, path):
        np.testing.assert_array_equal(each.confusion, found.confusion)
        np.testing.assert_allclose(each.probabilities, found.probabilities)
        assert each.interval == pytest.approx(found.interval)


@pytest.mark.parametrize("sizes", [(5, 20), (20, 5), (4, 7, 11)])
def test_a_rule_without_features_errs_at_chance_and_favours_no_class(sizes):
    X, y, _ = cohort(0, sizes, 0)
    found = gclass.cross_validate(gclass.FDRClassifier(1e-30), X, y, repeats=1)
    chance = 1 - 1 / len(sizes)
    assert (found.error, found.balanced_error) == pytest.approx((chance, chance))
    assert found.interval[0] < chance < found.interval[1]
    assert found.undecided.all()
    assert found.confusion.sum(axis=1).tolist() == list(sizes)
    assert np.ptp(found.confusion, axis=1).max() <= 1


@pytest.mark.parametrize("sizes", [(15, 15), (6, 20), (8, 8, 8)])
def test_on_noise_the_interval_does_not_lean_towards_success(sizes):
    X, y, groups = cohort(0, sizes, 0, replicates=2)
    expected = wilson_interval(1 - 1 / len(sizes), np.array(sizes))
    rule = gclass.FDRClassifier(wavelet=None)
    refitted = [
        gclass.cross_validate(r, X, y, groups, repeats=1) for r in (rule, make_pipeline(rule))
    ]
    path = gclass.fdr_path(X, y, [0.01], groups, wavelet=None).at(0.01)
    chosen = gclass.choose_fdr(X, y, [1e-4, 1e-3], groups, wavelet=None, folds=3).validation
    for found in (*refitted, path, chosen, by_sample(path)):
        assert found.interval == pytest.approx(expected)
    assert path.pair(0, 1).interval == pytest.approx(wilson_interval(0.5, np.array(sizes[:2])))


def test_the_interval_leans_down_if_only_the_whole_cohort_finds_a_feature():
    X, y, _ = cohort(1, (6, 6), 4)
    levels = np.geomspace(1e-8, 0.1, 60)
    path = gclass.fdr_path(X, y, levels, wavelet=None, folds=3)
    rules = (gclass.FDRClassifier(level, wavelet=None) for level in levels)
    rule = next(rule for rule in rules if rule.fit(X, y).separated_.any())
    for found in (path.at(rule.fdr), gclass.cross_validate(rule, X, y, folds=3)):
        assert found.undecided.all()
        assert found.interval[0] < 1 - rule.score(*cohort(99, (500, 500), 4)[:2]) < 0.1


def test_a_trees_tied_scores_are_no_empty_rule():
    X, y, _ = cohort(0, (12, 12, 12), 0)
    found = gclass.cross_validate(ExtraTreeClassifier(random_state=0), X, y, repeats=1)
    assert (found.margins == 0).sum() > len(y)
    expected = cross_validation_interval(found.balanced_error, np.full(3, 12))
    assert found.interval == pytest.approx(expected)


def test_a_test_set_gets_wilsons_own_interval():
    X, y, _ = cohort(0, (40, 40), 2)
    found = validate_on(gclass.PLSDAClassifier().fit(X[::2], y[::2]), X[1::2], y[1::2])
    expected = stats.binomtest(int(found.wrong.sum()), 40).proportion_ci(method="wilson")
    assert found.interval == found.pairs[0].interval == pytest.approx(tuple(expected))


def test_the_interval_holds_where_folds_lose_the_features_that_the_cohort_finds():
    covered = []
    for seed in range(20):
        X, y, _ = cohort(seed, (6, 6), 4)
        rule = gclass.FDRClassifier(wavelet=None).fit(X, y)
        low, high = gclass.fdr_path(X, y, [0.01], wavelet=None, folds=10).at(0.01).interval
        covered.append(low <= 1 - rule.score(*cohort(99, (500, 500), 4)[:2]) <= high)
    assert np.mean(covered) >= 0.93
