import json
import threading
from dataclasses import replace

import numpy as np
import pytest

import gclass
from gclass.analysis import results, summary
from tests.cohorts import patient_cohort, peak_cohort
from tests.ui.charts import charts
from tests.ui.reproduce import assert_reproduced
from tests.ui.text import flags_on, said
from tests.ui.visitors import arrived


def two_classes(values):
    return gclass.Dataset(values, labels=np.array(["ill", "well"])[np.arange(len(values)) % 2])


def spread_thinly():
    """Every point differs a little, and none by enough to pass."""
    rng = np.random.default_rng(1)
    gap = 0.3 * rng.choice([-1, 1], 1024)
    return two_classes(rng.normal(size=(50, 1024)) + np.outer(np.arange(50) % 2, gap))


def behind_a_nuisance():
    """The classes differ in one peak, which a varying pattern hides unless both are weighed."""
    rng, axis = np.random.default_rng(2), np.arange(128)
    first, second = (np.exp(-(((axis - centre) / 5) ** 2)) for centre in (40, 90))
    values = np.outer(np.arange(120) % 2, first) + np.outer(rng.normal(0, 0.8, 120), first + second)
    return two_classes(values + rng.normal(0, 0.1, values.shape))


def errors(app):
    return [float(metric.value.rstrip("%")) for metric in app.metric]


def test_the_opening_page_gives_the_errors_that_the_other_pages_and_python_give(open_page):
    data = patient_cohort(patients=15, curves=3, gap=3, points=32)
    app = open_page("summary", data, fdr="0.05")
    assert "**Yes.**" in app.success[0].value and "gclass** classifies" in said(app)
    assert "400 to 406 nm: higher in ill" in said(app) and not flags_on(app)
    shown = [(metric.label, metric.value) for metric in app.metric]
    assert [label for label, _ in shown[:2]] == [
        f"{rule} rule, balanced error by sample" for rule in ("Adaptive", "Quadratic FDR")
    ]
    _, names = assert_reproduced(app, data)
    drawn = json.loads(charts(app)["summary_bands"])["layout"]["annotations"]
    shares = names["evidence"]["Share of evidence"]
    assert sorted(each["text"] for each in drawn) == sorted(f"{share:.0%}" for share in shares)
    for page in ("features", "regions", "error"):
        app.switch_page(f"../../pages/{page}.py").run()
        for rule, figure in zip(("adaptive", "fdr"), shown, strict=False):
            first = arrived(app.selectbox(key="rule").set_value(rule).run()).metric[0]
            assert (first.label, first.value) == figure


@pytest.mark.parametrize(
    ("data", "cause"),
    [(spread_thinly, "no feature passes at bₚ = 0.001"), (behind_a_nuisance, "α is large")],
)
def test_a_gap_between_the_rules_is_explained(open_page, data, cause):
    app = open_page("summary", data(), fdr="0.001")
    adaptive, fdr, guessing = errors(app)
    assert adaptive + 15 < fdr and guessing == 50
    assert cause in said(app)


def test_a_pair_that_cannot_be_told_apart_is_named(open_page):
    app = open_page("summary", peak_cohort(counts=dict.fromkeys(("left", "right", "twin"), 15)))
    assert "**In part.**" in app.warning[0].value and "right and twin" in said(app)


def test_confounding_takes_the_yes_away(open_page):
    data = peak_cohort()
    app = open_page("summary", replace(data, meta={"site": np.repeat(["north", "south"], 20)}))
    assert not app.success and "**In doubt.**" in app.warning[0].value
    assert "site" in app.warning[1].value


def test_named_features_are_named(open_page):
    app = open_page("summary", gclass.example("markers"))
    assert "summary_features" in charts(app) and ": higher in " in said(app)
    assert_reproduced(app, gclass.example("markers"))


def test_noise_with_heavy_tails_and_replicates_is_seldom_told_apart():
    words = []
    for seed in range(12):
        data = patient_cohort(seed, patients=8, curves=2, gap=0, between=2)
        data = replace(data, values=data.values**3)
        held_out = gclass.validate_by_sample(data, gclass.Settings("adaptive")).held_out
        words.append(summary.answer(data, held_out, held_out, []).word)
    assert words.count("Not with these data.") >= 11


def test_the_quick_figures_do_not_wait_for_the_adaptive_rule(open_page, monkeypatch):
    app, may_end = open_page("features", peak_cohort()), threading.Event()
    validate = results.validate

    def held_up(study, settings, **options):
        assert settings.rule != "adaptive" or may_end.wait(60)
        return validate(study, settings, **options)

    monkeypatch.setattr(results, "validate", held_up)
    app.switch_page("../../pages/summary.py").run()
    assert [metric.label.split()[0] for metric in app.metric] == ["Quadratic", "Guessing"]
    assert "summary_bands" in charts(app) and app.get("progress") and not app.success
    may_end.set()
    assert len(arrived(app).metric) == 3 and app.success and not app.get("progress")


def test_a_strict_target_moves_the_errors_but_not_the_answer(open_page):
    values = np.random.default_rng(0).normal(size=(120, 16))
    data = two_classes(values + np.outer(np.arange(120) % 2, np.arange(16) < 4) * 0.8)
    app = open_page("summary", data)
    answer, before = app.success[0].value, errors(app)
    app.session_state["project"].set_aims(gclass.Aims(positive="ill", sensitivity=0.99))
    arrived(app.run())
    assert errors(app)[0] > before[0] + 10
    assert app.metric[0].label == "Adaptive rule, balanced error by curve, at the target"
    assert [each.value for each in app.success] == [answer]
    assert f"Without your target, the errors are {before[0]}% and {before[1]}%" in said(app)
    printed, _ = assert_reproduced(app, data)
    assert f"Adaptive rule, balanced error by curve: {before[0]}%" in printed
