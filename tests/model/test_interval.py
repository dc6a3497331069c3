"""A model states the interval by sample that validation gives."""

import pytest

import gclass
from gclass.model.storage import model_from_bytes, model_to_bytes
from tests.cohorts import patient_cohort


@pytest.mark.parametrize(("gap", "has_features"), [(0, False), (0.7, True)])
def test_where_folds_select_nothing(gap, has_features):
    data, settings = patient_cohort(gap=gap, curves=2), gclass.Settings("linear", wavelet=None)
    expected = gclass.validate_by_sample(data, settings)
    assert expected.held_out.separated.any() == has_features
    model = model_from_bytes(model_to_bytes(gclass.fit_model(data, settings)), "m")
    assert tuple(model.by_sample.error) == pytest.approx(tuple(expected.error))
