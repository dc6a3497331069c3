"""Features, Regions, Error, their Python, the report and the command give the same figures."""

import base64
import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import gclass
from gclass.cli import main
from tests.cohorts import patient_cohort, write_patients
from tests.ui.charts import charts as specs
from tests.ui.reproduce import assert_reproduced
from tests.ui.text import listed_rows, said

pytestmark = pytest.mark.usefixtures("computed_once")

USES, SCORES = {"features_view": "What the rule uses"}, {"error_view": "Scores and confusion"}
VIEWS = {
    "bands": ("features", {}),
    "uses": ("features", USES),
    "plane": ("regions", {}),
    "score plane": ("regions", {"plane": "Scores"}),
    "all classes": ("regions", {"plane": "Scores", "classes": "All"}),
    "levels": ("error", {}),
    "by sample": ("error", {"error_view": "By sample"}),
    "elsewhere": ("error", {"error_view": "Will it hold elsewhere?"}),
    "scores": ("error", SCORES),
    "comparison": ("error", {"error_view": "Compare rules"}),
    "report": ("error", {"error_view": "Report"}),
}
NOISE = gclass.Dataset(np.random.default_rng(3).normal(size=(16, 16)), labels=list("ab" * 8))


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    """A file of three classes of patients with two curves each, and what is read from it."""
    data = patient_cohort(patients=12, curves=2, gap=5)
    labels = np.where(np.arange(len(data)) >= 36, "worse", data.labels)
    values = data.values + 2.5 * np.outer(labels == "worse", np.arange(16) > 10)
    values[labels == "ill", 6] *= 6
    path = write_patients(
        tmp_path_factory.mktemp("story") / "cohort.csv",
        gclass.Dataset(values, data.axis),
        id=data.ids,
        patient=data.groups,
        label=labels,
        sex=np.array(["f", "m"])[np.arange(len(data)) // 2 % 2],
    )
    return path, gclass.read(path)


def rerun(app, **controls):
    for key, value in controls.items():
        app.session_state[key] = value
    assert not app.run().exception and not app.error
    return app


def headlines(app):
    return [
        f"{each.label.replace(chr(92), '')}: {each.value} ({each.proto.delta_description})"
        for each in app.metric
    ]


def charts(app):
    """Each chart's traces, by its key."""

    def decoded(part):
        if "bdata" not in part:
            return part
        return np.frombuffer(base64.b64decode(part["bdata"]), part["dtype"])

    return {key: json.loads(each, object_hook=decoded)["data"] for key, each in specs(app).items()}


def report_text(*asked, **options):
    page = re.sub(
        r"(?s)<(script|style).*?</\1>|<[^>]+>", " ", gclass.analysis_report(*asked, **options)
    )
    return " ".join(html.unescape(page).split())


def test_every_page_and_the_report_lead_with_the_commands_error(open_page, cohort):
    path, data = cohort
    asked = ["evaluate", path, "--rule", "fdr", "--fdr", "0.05", "--prevalence", "ill", "0.1"]
    result = json.loads(CliRunner().invoke(main, [*asked, "--json"]).stdout)["by_sample"]
    expected = (
        "Quadratic FDR rule, balanced error by patient, 3 classes, with prevalences: {:.1%} "
        "(95% interval {:.1%} to {:.1%})"
    ).format(result["balanced_error"], *result["interval"])
    app, aims, counts = open_page("features", data, fdr="0.05"), gclass.Aims({"ill": 0.1}), []
    space = app.session_state["workspace"]
    space.project.set_aims(aims, space.source)
    for page in ("features", "regions", "error"):
        assert headlines(app.switch_page(f"../../pages/{page}.py").run())[0] == expected
        counts.append(app.metric[1].value)
    _, own, *_, selected = charts(app)["error_curve"]
    at = gclass.analysis.settings.FDR_LEVELS.index(0.05)
    assert own["y"][at] == pytest.approx(result["balanced_error"])
    report = report_text(data, gclass.Settings(fdr=0.05), aims=aims)
    assert report.index(expected) < report.index("By patient")

    two = data.take(data.labels != "worse")
    count = len(gclass.FDRClassifier(0.05).fit(two.values, two.labels, two.groups).selected_)
    assert counts[:2] == [str(count)] * 2 and selected["y"][at] == count
    assert f"features selected, this pair: {count} " in report


@pytest.mark.parametrize("rule", ["Quadratic FDR", "Adaptive"])
def test_each_views_python_gives_its_headlines_tables_and_scores(open_page, cohort, rule):
    data = cohort[1]
    app = open_page("features", data, rule=rule, fdr="0.05")
    space = app.session_state["workspace"]
    space.cohort.edit(lambda edits: edits.excluding([data.ids[0]]))
    space.prepare(smooth=5)
    space.project.set_aims(gclass.Aims({"ill": 0.2}), space.source)
    tables = {
        "uses": "features" * (rule != "Adaptive"),
        "levels": "by_level",
        "elsewhere": "subgroups",
        "comparison": "comparison",
    } | dict.fromkeys(("plane", "score plane", "all classes"), "curves")
    for view, (page, query) in VIEWS.items():
        if view == "report" or (view, rule) == ("comparison", "Adaptive"):
            continue
        app.switch_page(f"../../pages/{page}.py")
        printed, names = assert_reproduced(rerun(app, **query), data)
        for shown in headlines(app):
            assert shown.removesuffix(" ()") in printed, view
        if view == "bands":
            assert len(names["bands"]) and listed_rows(app) == [
                [f"{low:.5g}", f"{high:.5g}", side, measure, f"{size:.1f}", f"{a:.0%}", f"{b:.0%}"]
                for low, high, side, measure, size, a, b in names["bands"].to_numpy()
            ]
        if name := tables.get(view):
            shown, given = app.dataframe[0].value, names[name]
            shares = [
                c
                for c in given
                if given[c].dtype.kind == "f"
                and not np.allclose(given[c], shown[c], equal_nan=True)
            ]
            pd.testing.assert_frame_equal(
                shown, given.assign(**{c: 100 * given[c] for c in shares})
            )
        if view == "score plane":
            across = np.concatenate([trace["x"] for trace in charts(app)["regions"][1:3]])
            scores = np.nan_to_num(
                np.concatenate(names["analysis"].by_curve.pair_scores(*names["pair"]))
            )
            np.testing.assert_allclose(across, scores)
        if view == "scores":
            drawn = charts(app)
            assert drawn["roc"][1]["name"] == f"AUC {names['roc'].auc:.3f}"
            for bars, scores in zip(drawn["scores"], names["scores"], strict=True):
                assert abs(np.dot(bars["x"], bars["y"]) - np.nanmean(scores)) < bars["width"]


def test_the_reports_python_asks_what_the_page_does(open_page, monkeypatch):
    data, asked = patient_cohort(patients=6, curves=1, gap=6), []
    app = open_page("error", data, error_view="Report")
    space = app.session_state["workspace"]
    space.project.choose(**{f"covariates/{space.source}": ["age"]})
    monkeypatch.setattr(
        gclass, "analysis_report", lambda *_, **more: asked.append(more), raising=False
    )
    assert_reproduced(rerun(app), data)
    assert asked == [{"covariates": ["age"]}]


@pytest.mark.parametrize("view", [view for view in VIEWS if view != "all classes"])
def test_without_a_feature_every_view_says_why_and_draws_no_guesses(open_page, view):
    page, query = VIEWS[view]
    app = open_page(page, NOISE, **query)
    assert said(app).count("can only guess") == 1 and "The first would pass at" in said(app)
    assert set(charts(app)) <= {"evidence_bands", "steps", "comparison", "error_curve"}
    assert any(button.label == "Use the adaptive rule" for button in app.button)


def test_the_empty_states_remedies_work(open_page):
    data = patient_cohort(patients=10, curves=1, gap=4)
    for label, outcome in (("Raise", "features selected"), ("Use the adaptive", "Adaptive rule")):
        app = open_page("regions", data, fdr="1e-08")
        next(button for button in app.button if button.label.startswith(label)).click().run()
        assert "regions" in charts(app) and "only guess between" not in said(app)
        assert outcome in headlines(app)[-1]


def test_the_adaptive_rule_is_never_said_to_guess(open_page):
    data = patient_cohort(patients=8, curves=1, gap=6)
    for page, query in (("features", {}), ("features", USES), ("regions", {})):
        app = open_page(page, data, rule="Adaptive", fdr="1e-08", **query)
        assert len(app.metric) == 1 and charts(app)
        assert "guess" not in said(app) and "FDR" not in said(app)
    assert "only guess" not in report_text(data, gclass.Settings("adaptive", 1e-8))


def test_a_report_without_a_feature_draws_no_guesses():
    report = report_text(NOISE)
    assert "can only guess between a and b" in report
    for absent in (
        "Brier score:",
        "held-out scores. The dot",
        "counts, shaded",
        "with all its features",
    ):
        assert absent not in report


def test_the_chosen_plane_outlasts_the_level_other_pages_and_a_reload(open_page, cohort):
    def plane(app):
        return [app.selectbox(key=f"plane_{axis}").value for axis in ("across", "upward")]

    app = open_page("regions", cohort[1], fdr="0.5")
    usual, weakest = plane(app), app.selectbox(key="plane_across").options[-1]
    app.selectbox(key="plane_across").select(weakest).run()
    chosen = plane(app)
    assert chosen[0] not in usual and chosen[1] == usual[1]
    assert plane(app.select_slider(key="fdr").set_value(0.02).run()) == chosen
    app.switch_page("../../pages/features.py").run().switch_page("../../pages/regions.py").run()
    assert plane(app) == chosen
    link = {axis: str(feature) for axis, feature in zip(("across", "upward"), chosen, strict=True)}
    assert plane(open_page("regions", cohort[1], fdr="0.5", **link)) == chosen
    assert plane(open_page("regions", cohort[1], fdr="0.5", across="99999", upward="1")) == usual
