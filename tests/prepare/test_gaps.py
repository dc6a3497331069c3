"""A range that the files lack is a cut: nothing is invented there."""

import numpy as np
import pytest
from click.testing import CliRunner

import gclass
from gclass.cli import main
from gclass.model.storage import model_from_bytes, model_to_bytes
from tests.cohorts import write_table
from tests.prepare.test_cuts import AXIS, cohort

CUT = gclass.Preparation(cut=(900, 1200))
WHOLE = cohort(890, 50)
GAPPED = CUT.apply(WHOLE)


@pytest.mark.parametrize("steps", [{}, {"derivative": 1}, {"normalise": "emsc", "smooth": 5}])
def test_a_gap_is_prepared_as_the_cut_that_made_it(steps):
    found = gclass.Preparation(**steps).apply(GAPPED)
    expected = gclass.Preparation(**steps, cut=CUT.cut).apply(WHOLE)
    np.testing.assert_array_equal(found.axis, expected.axis)
    np.testing.assert_array_equal(found.values, expected.values)
    assert found.notes == ("The axis has no points within 900–1200, which counts as cut out.",)


@pytest.mark.parametrize(
    "preparation", [CUT, gclass.Preparation(cut=(800, 1000)), gclass.Preparation(crop=(400, 1000))]
)
def test_a_gap_that_is_cut_or_cropped_away_is_not_cut_again(preparation):
    assert preparation.gaps(GAPPED) == ()


@pytest.mark.parametrize(
    "axis", [np.geomspace(1, 1e4, 50), np.r_[0:20:0.1, 20:200:2], np.delete(AXIS, [50, 51, 52])]
)
def test_a_changing_step_or_three_lost_points_are_no_gap(axis):
    assert gclass.Preparation().gaps(gclass.Dataset(np.zeros((1, len(axis))), axis)) == ()


def test_a_converted_file_keeps_its_cut(tmp_path):
    source, output = write_table(tmp_path / "in.csv", WHOLE), str(tmp_path / "out.csv")
    CliRunner().invoke(main, ["convert", source, "-o", output, "--cut", "900", "1200"])
    np.testing.assert_allclose(
        gclass.Preparation().apply(gclass.read(output)).values, GAPPED.values
    )


def test_files_on_differing_axes_keep_the_gap_that_they_share():
    axes = [GAPPED.axis + shift for shift in (0, 1, 2, 3)]
    tables = ["".join(f"{x},{np.sin(x / 90)}\n" for x in axis) for axis in axes]
    data = gclass.read([gclass.Upload(f"{n}.csv", t.encode()) for n, t in enumerate(tables)])
    assert not np.any((data.axis > 896) & (data.axis < 1207))
    assert np.median(np.diff(data.axis)) == pytest.approx(4, abs=0.05)
    np.testing.assert_allclose(data.values, np.tile(np.sin(data.axis / 90), (4, 1)), atol=1e-3)


def test_a_model_stores_the_gap_and_answers_as_one_with_that_cut():
    found = model_from_bytes(
        model_to_bytes(gclass.fit_model(GAPPED, gclass.Settings("linear"))), ""
    )
    expected = gclass.fit_model(WHOLE, gclass.Settings("linear", preparation=CUT))
    assert found.settings == expected.settings
    shares = gclass.predict(expected, WHOLE).probabilities
    for model, cases in ((found, GAPPED), (found, WHOLE), (expected, GAPPED)):
        np.testing.assert_allclose(gclass.predict(model, cases).probabilities, shares)


def test_a_case_that_lacks_a_range_in_use_is_refused():
    model = gclass.fit_model(WHOLE, gclass.Settings("linear"))
    with pytest.raises(gclass.GclassError, match="no points between 896 and 1204"):
        gclass.predict(model, GAPPED)


def test_noise_is_added_on_either_side_of_a_gap():
    found = gclass.noise_tolerance(GAPPED, gclass.Settings("linear"), levels=[1])
    cut = gclass.noise_tolerance(GAPPED, gclass.Settings("linear", preparation=CUT), levels=[1])
    np.testing.assert_array_equal(found.corrected, cut.corrected)


def test_the_report_s_methods_name_the_gap():
    html = gclass.analysis_report(GAPPED.take(range(16)), gclass.Settings("linear"))
    assert "The points within 900–1200 were removed" in html


@pytest.mark.parametrize("steps", [{}, {"derivative": 1}, {"baseline": "polynomial"}])
def test_a_model_of_curves_that_were_bridged_still_judges_cases_with_that_gap(steps):
    bridged = gclass.prepare.resample(GAPPED, WHOLE.axis)
    settings = gclass.Settings("linear", preparation=gclass.Preparation(**steps))
    model = gclass.fit_model(bridged, settings)
    np.testing.assert_allclose(model.prepare(GAPPED), model.prepare(bridged))
    with pytest.raises(gclass.GclassError, match="no points between 896 and 1204"):
        gclass.fit_model(WHOLE, settings).prepare(GAPPED)
