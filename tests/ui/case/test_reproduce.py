"""The Case page's Python gives the verdict that the page shows."""

import html
import re

import pytest

import gclass
from gclass.model.storage import model_to_bytes
from gclass.project.project import OWN_DATA
from gclass.review.cohort import fit_cohort
from tests.analysis.noise.test_estimate import replicated
from tests.cohorts import peak_cohort
from tests.maps import cohort, envi_files, uploads
from tests.ui.reproduce import run_code


def assert_verdict_reproduced(app, data):
    printed, names = run_code(app, data)
    headline, *lines = printed.splitlines()
    words = " ".join(each.value for each in app.markdown).replace("\\", "").replace("\u2060", "")
    [bars] = [each.proto.body for each in app.get("html") if 'nowrap">' in each.proto.body]
    classes = len(names["review"].probabilities)
    shares = [html.escape(line.rpartition(" ")[2]) for line in lines[:classes]]
    assert headline in words and lines[classes] in words
    assert re.findall(r'nowrap">(\S+%)<', bars) == shares
    return printed, words


@pytest.mark.parametrize("rule", ["Linear FDR", "Adaptive"])
def test_a_cohort_member_after_edits_and_preparation(open_page, rule):
    data = peak_cohort(0, {"left": 12, "right": 12}, noise=0.6)
    app = open_page("case", data, case_rule=rule, fdr="0.2")
    project = app.session_state["project"]
    project.cohort().edit(lambda edits: edits.excluding([data.ids[3]]), "Exclude")
    project.prepare(OWN_DATA, smooth=5, normalise="emsc")
    assert_verdict_reproduced(app.run(), data)
    assert any(caption.value.startswith(f"{rule} rule") for caption in app.caption)


def test_a_patient_of_several_curves(open_page):
    data = replicated(samples=24)
    assert_verdict_reproduced(open_page("case", data, case_rule="Linear FDR", fdr="0.5"), data)


def test_a_map_and_one_of_its_spectra_under_a_saved_model(open_page, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    model = gclass.fit_model(cohort(), gclass.Settings("linear"))
    gclass.save_model(model, "kept.gclass")
    app = open_page("case", peak_cohort(), case_rule="Linear FDR")
    project = app.session_state["project"]
    project.add_model(gclass.Upload("kept.gclass", model_to_bytes(model)))
    app.session_state["case_arrived"] = project.cases.add(uploads(envi_files("slide", side=8)))
    monkeypatch.setattr(gclass, "open_project", lambda _: project)
    whole, words = assert_verdict_reproduced(app.run(), None)
    assert whole.splitlines()[-1].startswith("Of 64 spectra") and whole.splitlines()[-1] in words
    [spectrum] = [box for box in app.number_input if box.label == "Open spectrum"]
    assert assert_verdict_reproduced(spectrum.set_value(30).run(), None)[0] not in whole


def test_the_next_members_model_is_ready_when_it_is_asked_for(open_page, monkeypatch):
    app = open_page("case", peak_cohort(), case_rule="Linear FDR")
    results = app.session_state["project"].results
    [job] = [job for job in results._jobs.values() if fit_cohort.__name__ in job.key]
    assert job.wait(60)
    monkeypatch.delattr("gclass.review.cohort.fit_prepared")
    [members] = [box for box in app.selectbox if box.label == "Or a cohort member"]
    members.select_index(1).run()
    assert not app.exception and not app.error and not app.warning
    assert any(
        f"Case {members.options[1]} " in each.value.replace("\\", "") for each in app.markdown
    )
