"""A project's worklist, notes and reviews go by patient, and follow its aims."""

from pathlib import Path

import pytest

import gclass
from gclass.analysis.training import Study
from gclass.io import Upload
from gclass.project.library import new_project
from tests.cohorts import patient_cohort, write_patients

NEW = patient_cohort(1, patients=1, curves=3, gap=3)


@pytest.fixture
def project(tmp_path):
    project = new_project(keep=False)
    project.use_data(patient_cohort(patients=15, curves=3, gap=2.5))
    project.choose(case_rule="linear")
    # Only the IDs tell the patients.
    table = write_patients(tmp_path / "new.csv", NEW, id=[f"P{p}_{n}" for p in "12" for n in "123"])
    project.cases.add([Upload("new.csv", Path(table).read_bytes())])
    return project


def test_the_worklist_has_a_line_per_patient_which_opens_to_the_curves(project):
    review = project.review()
    first = next(case for case in review.cases().values() if case.name == "P1")
    curves = review.curves_of(first)
    assert [case.name for case in curves] == ["P1_1", "P1_2", "P1_3"]
    assert review.sample_of(curves[2]) == first
    line, whole = project.worklist().loc[first.subject], review.of(first)
    direct = gclass.predict_by_sample(review.model, NEW).probabilities[0].max()
    assert line["probability"] == pytest.approx(direct) == max(whole.probabilities.values())
    page = gclass.case_report(whole, reference="R-17")
    assert "curves agree" in page and "P1_" not in page.partition("<noscript>")[0]

    project.notes.write(first.subject, first.name, call="ill")
    project.notes.write(curves[0].subject, curves[0].name, comment="Noisy")
    assert sorted(project.worklist()["case"]) == ["P1", "P1_1", "P2"]
    project.cases.remove(first.batch)
    assert not project.notes
    project.undo()
    assert project.worklist().loc[first.subject, "your call"] == "ill"


def test_a_cohorts_patient_is_judged_without_any_of_their_curves(project):
    review = project.review()
    whole = review.of(next(iter(review.members.values())))
    assert (whole.left_out, whole.curves, whole.in_training) == (3, 3, False)


def test_aims_reach_the_verdicts_are_exported_and_can_be_undone(project, tmp_path):
    before, aims = project.worklist()["probability"], gclass.Aims({"ill": 0.02}, "ill", 0.9)
    project.set_aims(aims)
    assert not project.worklist()["probability"].equals(before)
    project.export(tmp_path / "p.gclass-project")
    assert gclass.open_project(tmp_path / "p.gclass-project").review().model.aims == aims
    project.undo()
    assert project.worklist()["probability"].equals(before)


@pytest.mark.parametrize("source", ["coffee", "own"])
def test_the_summary_names_the_samples_that_validation_uses_however_prepared(source):
    project, coffee = gclass.new_project(keep=False), gclass.example("coffee")
    project.use_data(gclass.Dataset(coffee.values, labels=coffee.labels))
    raw = project.cohort(source).data
    for steps in ({}, {"normalise": "snv"}, {"derivative": 1}):
        prepared = gclass.Preparation(**steps).apply(raw)
        assert len(set(Study(prepared, None).sample)) == 28
        assert all("60 curves, 28 samples" in data.summary() for data in (raw, prepared))
