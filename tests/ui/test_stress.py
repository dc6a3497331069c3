"""Every page works or explains itself, whatever it is given."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from gclass import Dataset, Settings, cross_validate
from gclass.analysis.settings import MODEL_RULES, MOST_ACCURATE
from tests.ui.charts import charts
from tests.ui.text import flags_on
from tests.ui.visitors import arrived

pytestmark = pytest.mark.usefixtures("computed_once")

# Each view's page, its query, and the charts that usable data must get.
VIEWS = {
    "summary": ("summary", {}, set()),
    "data": ("data", {}, {"data_bands"}),
    "evidence": ("features", {}, set()),
    "features": ("features", {"features_view": "What the rule uses"}, set()),
    "regions": ("regions", {}, {"regions"}),
    "scores plane": ("regions", {"plane": "Scores"}, {"regions"}),
    "all classes": ("regions", {"plane": "Scores", "classes": "All"}, {"regions"}),
    "error": ("error", {}, {"error_curve"}),
    "angle": ("error", {"error_view": "Angle α"}, {"twin_angles"}),
    "confusion": ("error", {"error_view": "Scores and confusion"}, {"scores", "confusion"}),
    "comparison": ("error", {"error_view": "Compare rules"}, {"comparison"}),
    "noise": ("noise", {}, {"tolerance"}),
    "noisy curves": ("noise", {"noise_view": "Noisy training: whole curves"}, {"experiment"}),
    "noisy features": (
        "noise",
        {"noise_view": "Noisy training: two features", "noise_is": "In the data already"},
        {"noise_regions"},
    ),
    "case": ("case", {}, {"case_curve"}),
}
STORY = ("features", "regions", "error")
LESSONS = ("angle", "high_dimension", "quadratic", "noisy_boundaries")


def curves(classes=3, each=6, shift=3.0):
    rng = np.random.default_rng(0)
    codes = np.repeat(np.arange(classes), each)
    values = rng.normal(size=(len(codes), 24)) + shift * rng.normal(size=(classes, 24))[codes]
    # Descending, so that the first curve's class is not the one that wins a tie.
    return Dataset(values, labels=np.char.add("class ", codes[::-1].astype(str)))


def with_values(change):
    data = curves()
    return replace(data, values=change(data.values.copy()))


USABLE = {
    "tiny values": with_values(lambda values: values * 1e-30),
    "huge values": with_values(lambda values: values * 1e30),
    "empty selection": curves(shift=0),
    "50 classes": curves(classes=50, each=3),
    "named features with gaps": replace(
        with_values(lambda values: np.where(np.eye(*values.shape), np.nan, values)),
        feature_names=tuple(f"gene {number}" for number in range(24)),
    ),
}
UNUSABLE = {
    "no labels": replace(curves(), labels=None),
    "one class": curves(classes=1),
    "infinities": with_values(lambda values: np.where(np.eye(*values.shape), np.inf, values)),
}
DOUBTFUL = {
    "two curves per class": curves(each=2),
    "constant curves": with_values(np.ones_like),
    "duplicate curves": with_values(lambda values: np.repeat(values[::6], 6, axis=0)),
    "one point": Dataset(curves().values[:, :1], labels=curves().labels),
}
DATA = USABLE | UNUSABLE | DOUBTFUL


@cache
def refitted_error(name, rule):
    data = USABLE[name]
    return cross_validate(Settings(rule).classifier(data), data.values, data.labels).balanced_error


def check_result(app, page, name, rule):
    """The figures are those of Python, and a cohort member is given its own class."""
    data = USABLE[name]
    # With two training curves a class, Welch's test passes next to nothing.
    untestable = name == "50 classes" and Settings(rule).traits.has_level
    has_signal = name != "empty selection" and not untestable
    if page == "case":
        assert any(text.value.startswith("### :") for text in app.markdown)
        if has_signal:
            bars = " ".join(html.proto.body for html in app.get("html"))
            assert re.search(r"class \d+", bars)[0] == data.labels[0]
        return
    if page == "summary":
        [answer] = [*app.success, *app.warning]
        assert answer.value.startswith("**Not with") == (name == "empty selection")
    else:
        assert not app.warning, (rule, app.warning[0].value)
    if page in ("summary", *STORY):
        assert app.metric[0].value == f"{refitted_error(name, rule):.1%}"
        assert (refitted_error(name, rule) < 0.25) == has_signal


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("name", DATA)
def test_page_works_or_explains_itself_under_every_rule(open_page, name, view):
    page, query, expected = VIEWS[view]
    app = open_page(page, DATA[name], **query)
    key = "case_rule" if page == "case" else "rule"
    has_rule = view not in ("summary", "data", "noisy features")
    for rule in MODEL_RULES if has_rule else [MOST_ACCURATE]:
        if has_rule and rule != app.selectbox(key=key).value:
            arrived(app.selectbox(key=key).set_value(rule).run())
        assert not app.exception
        assert not app.error, (rule, app.error[0].value)
        shown = [element.value for kind in (app.metric, app.caption, app.info) for element in kind]
        assert not re.search(r"\b(nan|inf)\b", " ".join(shown))
        drawn = set(charts(app))
        explained = [*app.warning, *app.info]
        assert not flags_on(app)
        if name in USABLE:
            may_guess = name in ("empty selection", "50 classes") and page in STORY
            is_empty = may_guess and any("guess" in each.value for each in app.info)
            assert is_empty or (drawn and expected <= drawn), (rule, [e.value for e in explained])
            assert not is_empty or Settings(rule).traits.has_level
            check_result(app, page, name, rule)
        elif name in UNUSABLE and page != "data":
            assert explained
        else:
            assert drawn or explained


@pytest.mark.parametrize("page", [*dict.fromkeys(page for page, *_ in VIEWS.values()), *LESSONS])
def test_nonsense_in_the_url_falls_back_to_the_defaults(open_page, page):
    nonsense = {
        "data": "own",
        "pair": "7-7",
        "fdr": "-1",
        "rule": "<b>",
        "wavelet": "",
        "plane": "9",
    }
    nonsense |= {"prepare": '{"crop": "ab"}', "noise_level": "nan", "angle": "?", "angle_r": "1e99"}
    plain, confused = open_page(page), open_page(page, **nonsense)
    assert charts(confused)
    assert [metric.value for metric in confused.metric] == [metric.value for metric in plain.metric]
