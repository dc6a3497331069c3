"""The Data page's Python gives the figures that its tabs show."""

import numpy as np

import gclass
from gclass.figures.data.components import MOST_DOTS
from gclass.project.project import OWN_DATA
from tests.cohorts import peak_cohort
from tests.maps import envi_files, uploads
from tests.ui.reproduce import run_code


def outlier_list(app):
    return app.selectbox(key="pca_list")


def test_the_summary_and_the_outliers_after_edits_and_preparation(open_page):
    data = peak_cohort()
    app = open_page("data", data, data_view="Score plot")
    project = app.session_state["project"]
    project.cohort().edit(lambda edits: edits.excluding([data.ids[0]]), "Exclude")
    project.prepare(OWN_DATA, normalise="snv")
    app.session_state["data_view"] = "Score plot"
    summary, outside, _ = run_code(app.run(), data)[0].splitlines()
    assert summary == app.subheader[0].value.replace("\\", "") != data.summary()
    assert outside == " ".join([f"{outlier_list(app).label}:", *outlier_list(app).options])


def test_an_outlier_without_a_dot_can_be_opened_and_excluded(open_page):
    values = np.random.default_rng(0).standard_t(3, (5 * MOST_DOTS, 8))
    data = gclass.Dataset(values, labels=np.arange(len(values)) % 2)
    app = open_page("data", data, data_view="Score plot")
    nearest = outlier_list(app).options[-1]
    assert len(outlier_list(app).options) > MOST_DOTS // 3
    outlier_list(app).set_value(nearest)
    app.session_state["data_view"] = "Score plot"
    next(button for button in app.run().button if "Exclude" in button.label).click().run()
    assert app.session_state["project"].cohort().edits.excluded == (nearest,)


def test_a_maps_positions_and_the_mr_quality(open_page):
    files = uploads(envi_files("left", side=4) | envi_files("right", side=4, seed=3))
    read = gclass.read(files)
    data = gclass.Dataset(read.values, read.axis, labels=np.arange(32) // 8 % 2, meta=read.meta)
    assert "16 positions" in run_code(open_page("data", data, data_view="Maps"), data)[0]
    assert "sim073" in run_code(open_page("data", data_view="MR quality and phase"))[0]
