import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest

import gclass
from gclass.analysis.export import as_text
from gclass.ui.shell import results
from gclass.ui.shell.failures import INTERNAL_ERROR


def metrics(app):
    return {metric.label: metric.value for metric in app.metric}


def large(seed=0):
    rng = np.random.default_rng(seed)
    codes = np.arange(600) % 2
    values = rng.normal(size=(600, 1024))
    values[:, 100] += codes
    return gclass.Dataset(values, labels=np.array(["Smith", "Jones"])[codes])


def test_one_changed_value_of_a_large_upload_changes_the_result(open_page):
    data = large()
    app = open_page("features", data, wavelet="none", variant="exact")
    values = data.values.copy()
    values[311, 777] = 1e3
    count = "Quadratic FDR rule, features selected"
    assert metrics(app)[count] == "1"
    app.session_state["project"].use_data(replace(data, values=values))
    assert metrics(app.run())[count] == "2"


def test_deleting_the_project_frees_the_curves_and_all_results(open_page):
    app = open_page("error", large())
    alive = weakref.ref(app.session_state["workspace"].loaded.values)
    menu = f"project_menu_{app.session_state['project'].id}"
    app.session_state[menu] = True
    app.run()
    for label in ("Delete…", "Delete for good"):
        app.session_state[menu] = True
        next(button for button in app.button if button.label == label).click().run()
    gc.collect()
    assert not app.error
    assert alive() is None
    assert "Smith" not in repr(app.session_state)
    assert app.selectbox(key="data").value == "brain"


def test_the_url_restores_the_pair_by_number_and_the_preparation(open_page):
    app = open_page("features", pair="4-2", fdr="0.05", prepare='{"normalise":"snv"}')
    space = app.session_state["workspace"]
    assert (space.pair, space.settings.fdr) == (space.raw.classes[4:1:-2], 0.05)
    assert space.settings.preparation == gclass.Preparation(normalise="snv")
    app.selectbox(key="pair_1").set_value(app.selectbox(key="pair_0").value).run()
    assert app.query_params["pair"] in ("2-4", ["2-4"])


@pytest.mark.parametrize("page", ["data", "features", "regions", "error", "noise", "case"])
def test_the_shown_python_runs(open_page, page):
    app = open_page(page, data="Known truth (simulated)", fdr="0.05", example_noise="Laplace")
    assert app.code
    for block in app.code:
        exec(block.value, {})


def test_the_shown_python_gives_the_shown_error(open_page):
    app, names = open_page("error", fdr="0.05", prepare='{"derivative":1}'), {}
    exec(app.code[-1].value, names)
    assert app.metric[0].value == f"{names['analysis'].error.value:.1%}"


def test_choosing_the_level_moves_the_slider_and_reports_a_nested_estimate(open_page):
    app = open_page("error", fdr="1e-08")
    next(button for button in app.button if "choose" in button.label).click().run()
    assert app.select_slider(key="fdr").value > 1e-8
    assert "nested estimate" in app.info[-1].value


def test_an_internal_error_keeps_its_text_out_of_page_and_log(open_page, monkeypatch, caplog):
    app, secret = open_page("features"), "Mrs Smith"

    def fail(*_):
        raise KeyError(secret)

    monkeypatch.setattr(results, "bands", fail)
    assert INTERNAL_ERROR in app.run().error[0].value
    assert "KeyError" in caplog.text
    assert secret not in caplog.text + app.error[0].value


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("-2+3", "'-2+3"),
        ("-2.5", "-2.5"),
        ("a=b", "a=b"),
    ],
)
def test_spreadsheets_get_text_not_formulas(cell, written):
    assert as_text(cell) == written
