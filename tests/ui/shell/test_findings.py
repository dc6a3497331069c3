"""Pages show the audit's findings, and the Data page can undo each choice."""

import numpy as np
import pytest

import gclass
from benchmarks.studies import replicates


@pytest.mark.parametrize("page", ["features", "regions", "error"])
def test_the_headline_says_what_is_confounded(open_page, page):
    day = np.arange(48) // 8
    values = np.random.default_rng(0).normal(size=(48, 64))
    data = gclass.Dataset(values, labels=day < 3, meta={"day": day})
    (warning,) = open_page(page, data).warning
    assert "day" in warning.value and "FDR rule\\'s balanced error by curve is" in warning.value


def test_the_data_page_shows_found_samples_and_takes_them_back(open_page):
    app = open_page("data", data_view="Columns")
    file = replicates(0, 0.9, samples=10, points=32).table(id="rep{t}_S{s}", site="s{scan}")
    app.file_uploader[0].upload(file.name, file.content).run()
    samples = app.selectbox(key="data_roles_group_column")
    assert samples.value == "Found from the curves" and "10 samples" in app.subheader[0].value
    samples.set_value("none").run()
    assert "samples" not in app.subheader[0].value
    app.selectbox(key="data_roles_group_column").set_value("Found from the curves").run()
    app.selectbox(key="data_roles_batch_column").set_value("site").run()
    assert "10 samples" in app.subheader[0].value
    assert app.selectbox(key="data_roles_batch_column").value == "site"


def test_the_case_page_leaves_no_batch_out_again(open_page, monkeypatch):
    day = np.arange(48) // 8
    values = np.random.default_rng(0).normal(size=(48, 64))
    app = open_page("summary", gclass.Dataset(values, labels=day < 3, meta={"day": day}))
    monkeypatch.delattr("gclass.analysis.batches._judge_level")
    app.switch_page("../../pages/case.py").run()
    assert not app.error and any(text.value.startswith("### :") for text in app.markdown)
