"""An `Analysis` gives what refitting the rule gives, and says when there is nothing to give."""

from dataclasses import replace

import numpy as np
import pytest

import gclass
from gclass.analysis.batches import hold_out
from gclass.analysis.settings import FDR_LEVELS
from gclass.figures.error.held_out import rows_in_bar, score_figure
from gclass.figures.regions import MOST_POINTS, drawn
from tests.cohorts import patient_cohort

DATA, PAIR = patient_cohort(patients=12, curves=2, gap=3.5), ("ill", "well")


@pytest.mark.parametrize("level", [0.05, 0.123])
def test_the_error_lies_on_the_curve_at_any_level(level):
    settings, aims = gclass.Settings(fdr=level), gclass.Aims(positive="ill", sensitivity=0.8)
    analysis = gclass.Analysis(DATA, settings, aims)
    assert analysis.error == gclass.validate_by_sample(DATA, settings, aims).error
    row = analysis.error_by_level(PAIR).table().set_index("FDR level").loc[level]
    assert tuple(row.iloc[:3]) == analysis.error
    assert row["Balanced error by curve"] == analysis.by_curve.balanced_error
    fitted = settings.classifier(DATA).fit(DATA.values, DATA.labels, DATA.groups)
    assert row["Features selected"] == len(fitted.selected_)


@pytest.mark.parametrize("site", ["patients' own", "shared by patients"])
def test_across_sites_an_fdr_rule_is_the_one_refitted_without_each(site):
    sites = DATA.meta["site"].to_numpy() if site == "patients' own" else np.arange(48) // 15
    data, settings = replace(DATA, meta={"site": sites}), gclass.Settings(fdr=0.2)
    held_out = hold_out(gclass.Analysis(data).study, settings, "site")
    for out in (sites == each for each in set(sites)):
        own = data.take(~np.isin(data.groups, data.groups[out]))
        fitted = settings.classifier(data).fit(own.values, own.labels, own.groups)
        np.testing.assert_allclose(
            held_out.probabilities[out], fitted.predict_proba(data.values[out])
        )


def test_the_suggested_level_is_the_lowest_that_ends_the_guessing():
    analysis = gclass.Analysis(DATA, gclass.Settings(fdr=1e-8))
    level = analysis.emptiness().level
    below = FDR_LEVELS[FDR_LEVELS.index(level) - 1]
    assert replace(analysis, settings=gclass.Settings(fdr=below)).emptiness()
    mended = replace(analysis, settings=gclass.Settings(fdr=level))
    assert not mended.emptiness() and mended.by_curve.undecided.mean() < 0.5


def test_one_pair_of_guesses_leaves_the_other_classes_figures():
    labels = np.repeat(list("abc"), 12)
    values = np.random.default_rng(0).normal(size=(36, 16)) + 4 * (labels == "c")[:, None]
    analysis = gclass.Analysis(gclass.Dataset(values, labels=labels))
    assert "between a and b" in analysis.emptiness(("a", "b")).text
    assert not analysis.emptiness() and not analysis.emptiness(("a", "c"))
    plane = analysis.feature_plane(None)
    assert plane.wrong.sum() + plane.guessed.sum() / 2 == pytest.approx(36 * analysis.error.value)


def test_of_many_curves_every_error_is_drawn_and_every_bar_opens_its_own():
    data = patient_cohort(patients=900, curves=1, gap=3)
    analysis = gclass.Analysis(data, gclass.Settings("linear"))
    plane = analysis.score_plane(PAIR)
    assert len(drawn(plane)) == MOST_POINTS
    assert plane.wrong[drawn(plane)].sum() == analysis.by_curve.wrong.sum() > 100
    bars = score_figure(analysis, PAIR).data[0]
    for middle, share in list(zip(bars.customdata, bars.y, strict=True))[::7]:
        rows = rows_in_bar(analysis, PAIR, middle)
        assert np.sum(data.labels[rows] == "ill") == round(900 * share)


def test_the_settings_preparation_is_applied_once():
    steps = gclass.Preparation(derivative=1, normalise="emsc")
    settings = gclass.Settings("linear", 0.5, preparation=steps)
    error = gclass.validate_by_sample(DATA, settings).error
    assert gclass.Analysis(DATA, settings).error == error
    assert gclass.learning_curve(DATA, settings).now == error
    assert gclass.Analysis(DATA, gclass.Settings("linear", 0.5)).error != error
