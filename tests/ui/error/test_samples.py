"""The Error page's figures by sample are Python's, and its aims stay out of the address."""

import json
from dataclasses import replace

from click.testing import CliRunner

import gclass
from gclass.cli import main
from tests.cohorts import patient_cohort, write_patients
from tests.ui.reproduce import assert_reproduced

DATA = patient_cohort(patients=12, curves=3, gap=2.5)


def figures(app):
    assert not app.exception and not app.error
    return {metric.label: metric.value for metric in app.metric}


def test_aims_are_kept_in_the_project_and_move_the_figures(open_page):
    app = open_page("error", DATA, error_view="By sample")
    for key, value in (("aim_positive", "ill"), ("aim_kind", "Specificity"), (None, None)):
        app.session_state["fold_Prevalences and target"] = True
        app.run()
        if key:
            app.selectbox(key).select(value)
    aims = gclass.Aims((), "ill", specificity=0.9)
    direct = gclass.validate_by_sample(DATA, gclass.Settings(), aims).classes["ill"]
    assert app.session_state["workspace"].aims == aims
    assert figures(app)["Sensitivity for ill, by sample"] == f"{direct.sensitivity.value:.1%}"
    assert "ill" not in str(app.query_params)


def test_sites_are_left_out_and_covariates_judged_alone(open_page):
    app = open_page("error", DATA, error_view="Will it hold elsewhere?")
    app.selectbox("hold_out").select("site").run()
    shown = figures(app.multiselect("covariates").select("age").run())
    across = gclass.validate_by_sample(DATA, gclass.Settings(), hold_out="site")
    assert shown["Across site, balanced, by sample"] == f"{across.balanced_error:.1%}"
    alone = gclass.covariates_alone(DATA, ["age"]).error.value
    assert shown["Covariates alone, balanced, by sample"] == f"{alone:.1%}"


def test_the_python_shown_gives_the_figures_shown(open_page):
    data = patient_cohort(patients=15, curves=2, gap=4, points=48)
    data = replace(data, values=data.values + 9 * (data.axis % 7))
    app = open_page("error", data, error_view="Will it hold elsewhere?")
    app.session_state["workspace"].prepare(normalise="emsc")
    app.selectbox("hold_out").select("site").run()
    assert len(figures(app.multiselect("covariates").select("age").run())) == 3
    app.session_state["fold_Reproduce in Python"] = True
    names = assert_reproduced(app.run(), data)[1]
    assert names["settings"].preparation.normalise == "emsc"
    assert names["across"]["Subgroup"].tolist() == ["east", "north", "south"]


def test_python_command_and_report_compare_rules_and_covariates_under_the_same_aims(tmp_path):
    data = patient_cohort(patients=9, curves=2, gap=3)
    path = write_patients(
        tmp_path / "c.csv", data, patient=data.groups, label=data.labels, age=data.meta["age"]
    )
    asked = ["--rule", "linear", "--compare", "--covariate", "age", "--positive", "ill"]
    asked += ["--sensitivity", "0.9"]
    result = json.loads(CliRunner().invoke(main, ["evaluate", path, *asked, "--json"]).stdout)
    assert result["comparison"]["Linear FDR"]["by_sample"] == result["by_sample"]
    assert result["covariates"]["target"] == {"sensitivity": 0.9}
    data, aims = gclass.read(path), gclass.Aims(positive="ill", sensitivity=0.9)
    report = gclass.analysis_report(data, aims=aims).split("<h2>Comparison of rules")[1]
    for title, own in gclass.compare_rules(data, gclass.Settings(), aims=aims).by_sample.items():
        assert own.balanced_error == result["comparison"][title]["by_sample"]["balanced_error"]
        cells = "".join(f"<td>{each:.1%}</td>" for each in own.error)
        assert f"<td>{title}</td>{cells}" in report
