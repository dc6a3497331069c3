import json
import re
from base64 import b64decode
from dataclasses import replace

import numpy as np
import pytest

from gclass.analysis.noise.headlines import ratio_text
from gclass.analysis.training import Study
from gclass.analysis.validation import validate
from gclass.noise import KINDS
from gclass.noise.densities import PURPOSES
from gclass.project.project import OWN_DATA
from gclass.ui.noise.controls import NEW_CASES, TWO_FEATURES, VIEWS, WHOLE_CURVES
from gclass.ui.noise.sidebar import ERRORS, REPLICATES
from tests.analysis.noise.test_estimate import as_file, replicated
from tests.ui.charts import charts
from tests.ui.reproduce import assert_reproduced


@pytest.fixture(autouse=True)
def few_levels(monkeypatch):
    monkeypatch.setattr("gclass.ui.noise.controls.NOISE_LEVELS", (16.0,))
    monkeypatch.setattr("gclass.ui.noise.experiment._REFITTED_LEVELS", (0.0,))


def peaked(height=1.5):
    data = replicated(samples=40)
    peak = np.outer(data.labels == "1", height * np.hanning(64) ** 8)
    return type(data)(data.values + peak, labels=data.labels, groups=data.groups)


def metrics(app):
    return {metric.label: metric.value for metric in app.metric}


@pytest.mark.parametrize("query", [{"noise_kind": "Symmetric gamma"}, {"noise_source": REPLICATES}])
def test_the_page_opens_on_the_ratio_that_a_scan_needs_and_python_agrees(open_page, query):
    app = open_page("noise", peaked(), **query)
    found = assert_reproduced(app, peaked())[1]["found"]
    own, needed = (found.signal_to_noise(at) for at in (0, found.tolerated(found.corrected)))
    shown = [ratio_text(needed), ratio_text(own), f"{found.uncorrected[0]:.1%}"]
    assert list(metrics(app).values())[:3] == shown
    assert 0 < needed < own and found.uncorrected[0] < 0.2
    traces = [trace.get("name") for trace in json.loads(charts(app)["tolerance"])["data"]]
    assert {"With correction", "Without correction", f"Your data, SNR {ratio_text(own)}"} <= {
        *traces
    }
    assert "The Error page gives each sample one verdict" in app.main.caption[1].value


@pytest.mark.parametrize("rule", ["Linear FDR", "Adaptive"])
def test_the_error_without_noise_is_the_error_pages_and_follows_edits(open_page, rule):
    data = replace(peaked(0.5), groups=np.arange(80))
    app = open_page("noise", data, rule=rule, fdr="0.2")
    project = app.session_state["project"]
    project.cohort().edit(lambda edits: edits.excluding(data.ids[:2].tolist()), "Exclude")
    project.prepare(OWN_DATA, smooth=5)
    _, names = assert_reproduced(app.run(), data)
    assert len(names["data"]) == 78 and names["settings"].preparation.smooth == 5
    study = Study(names["data"], "db4")
    error = validate(study, names["settings"]).balanced_error
    assert 0 < error < 0.5 and metrics(app)[f"{rule} rule"] == f"{error:.1%}"
    assert not any("Error page" in caption.value for caption in app.caption)


def test_another_rule_or_level_restores_no_curve_again(open_page, monkeypatch):
    app = open_page("noise", peaked(0.5))
    seen = [charts(app)["tolerance"]]
    monkeypatch.delattr("gclass.noise.restoration.Restorer.restore")
    seen.append(charts(app.selectbox(key="rule").set_value("linear").run())["tolerance"])
    monkeypatch.delattr("gclass.analysis.noise.tolerance.fit_rules")
    seen.append(charts(app.select_slider(key="fdr").set_value(0.5).run())["tolerance"])
    assert seen[2] not in seen[:2]


def test_a_rule_that_guesses_is_promised_no_tolerance(open_page):
    app = open_page("noise", peaked(height=0))
    assert "SNR a scan needs" not in metrics(app)
    assert "too near guessing" in app.info[0].value
    for view in (WHOLE_CURVES, TWO_FEATURES):
        assert "merely guessing" in open_page("noise", peaked(0), noise_view=view).info[0].value


@pytest.mark.parametrize(
    ("view", "query"),
    [
        (WHOLE_CURVES, {"noise_kind": "Cauchy"}),
        (WHOLE_CURVES, {"noise_source": REPLICATES}),
        (WHOLE_CURVES, {"rule": "Adaptive"}),
        (TWO_FEATURES, {"noise_source": REPLICATES}),
    ],
)
def test_python_gives_the_errors_of_noisy_training(open_page, view, query):
    app = open_page("noise", peaked(), noise_view=view, future="No, as noisy", **query)
    printed, names = assert_reproduced(app, peaked())
    assert "balanced error by curve" in printed
    assert app.metric[0].value == f"{names['outcome'].naive[0]:.1%}"


def test_the_count_of_curves_that_change_side_is_that_of_the_pictures(open_page):
    query = {"noise_view": TWO_FEATURES, "noise_is": "In the data already", "noise_level": "0.75"}
    app = open_page("noise", peaked(0.8), **query)
    _, names = assert_reproduced(app, peaked(0.8))
    view, tints = names["view"], []
    traces = json.loads(charts(app)["noise_regions"])["data"]
    drawn_tints = [trace["z"] for trace in traces if trace["type"] == "heatmap"]
    for tint, regions in zip(drawn_tints, (names["uncorrected"], names["regions"]), strict=True):
        drawn = np.frombuffer(b64decode(tint["bdata"]), tint["dtype"]).reshape(len(view.up), -1)
        [region] = [each for each in regions.values() if np.array_equal(each.scores > 0, drawn)]
        tints.append(region.predicted)
    assert metrics(app)["Curves that change side"] == f"{np.sum(tints[0] != tints[1])} of 80"


@pytest.mark.parametrize("view", VIEWS)
def test_each_noise_control_acts_on_every_chart_that_it_stands_beside(open_page, view):
    app = open_page("noise", peaked(0.7), noise_view=view, noise_kind="Laplace", noise_level="1")
    moves = [
        lambda: app.selectbox(key="noise_kind").set_value("symmetric gamma"),
        lambda: app.select_slider(key="symmetric_gamma_order").set_value(4.0),
        lambda: app.select_slider(key="noise_level").set_value(0.5),
    ]
    if view == TWO_FEATURES:
        moves.append(lambda: app.selectbox(key="correction").set_value("mixture"))
    for move in moves:
        before = charts(app)
        move()
        # A test's browser does not send the open tab back.
        app.session_state["noise_view"] = view
        app.run()
        # The density is drawn in units of its own scale, so only its shape can change it.
        assert {key for key in before if before[key] == charts(app).get(key)} <= {"density"}
    assert [box.label for box in app.selectbox if "ensity" in box.label] == ["Noise density"]
    assert any(box.key == "correction" for box in app.selectbox) == (view == TWO_FEATURES)


def test_each_density_is_explained_and_leaves_the_example_as_it_is(open_page):
    assert tuple(PURPOSES) == KINDS
    app = open_page("noise", noise_view=WHOLE_CURVES)
    before = app.metric[0].value
    app.selectbox(key="noise_kind").set_value("cauchy").run()
    assert PURPOSES["cauchy"] in [caption.value for caption in app.sidebar.caption]
    errors = {label: float(value[:-1]) for label, value in metrics(app).items()}
    assert app.metric[0].value == before
    assert errors["With correction"] < min(errors["Without correction"], 10)
    app.selectbox(key="noise_kind").set_value("symmetric gamma").run()
    assert app.select_slider(key="symmetric_gamma_order").value != 2


@pytest.mark.parametrize("view", [NEW_CASES, WHOLE_CURVES])
def test_an_estimate_replaces_the_named_noise_throughout(open_page, view):
    app = open_page("noise", peaked(), noise_view=view, noise_source=ERRORS)
    assert "Upload a sample" in app.warning[0].value
    errors = np.random.default_rng(0).uniform(-3, 3, 500)
    app.file_uploader[0].upload("errors.txt", as_file(errors)).run()
    [said] = [text.value for text in app.markdown if "Estimated from 500 errors" in text.value]
    level = re.search(r"level (\S+) \(95%", said)[1]
    assert float(level) == pytest.approx(errors.std(), rel=0.05) and "Uniform" in said
    assert not {"noise_kind", "noise_level"} & {
        each.key for each in [*app.selectbox, *app.select_slider]
    }
    assert f"noise of level {level}" in str([metric.proto for metric in app.metric])
    assert any("drawn from your errors" in caption.value for caption in app.caption)


def test_one_click_shows_deconvolution_lower_the_error(open_page):
    app = open_page("noise", peaked(), noise_view=WHOLE_CURVES)
    next(button for button in app.button if "deconvolution" in button.label).click().run()
    shown = {label: float(re.match(r"[\d.]+", value)[0]) for label, value in metrics(app).items()}
    assert shown["With correction"] < 0.6 * shown["Without correction"]
    assert shown["Curves that change side"] > 200
    assert app.session_state["project"].has_data
