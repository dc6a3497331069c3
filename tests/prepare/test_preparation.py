"""Each step against a curve whose right answer is known."""

import json
from dataclasses import asdict

import numpy as np
import pytest

from gclass.analysis.editing import Edits, oddest_first
from gclass.dataset import Dataset
from gclass.errors import InputError, SettingError
from gclass.prepare import BASELINES, Preparation, resample

AXIS = np.linspace(400, 1800, 701)
PEAKS = sum(
    h / (1 + ((AXIS - at) / w) ** 2) for h, at, w in ((3, 700, 6), (5, 1000, 3), (2, 1450, 8))
)
NOISE = np.random.default_rng(0).normal(0, 0.01, (4, len(AXIS)))
EVERY_STEP = Preparation((500, 1700), True, "airpls", "snv", 1)


def prepared(values, axis=AXIS, **steps):
    return Preparation(**steps).apply(Dataset(np.atleast_2d(values), axis))


def test_no_step_changes_nothing():
    data = Dataset(NOISE, AXIS)
    assert Preparation().apply(data) is data


def test_crop_keeps_both_ends_in_either_order():
    assert prepared(NOISE, crop=(1000, 500)).axis[[0, -1]].tolist() == [500, 1000]
    with pytest.raises(SettingError, match="400–1800"):
        prepared(NOISE, crop=(0, 100))


def test_spikes_go_and_narrow_peaks_stay():
    clean = PEAKS + NOISE
    spiked = clean.copy()
    spiked[0, 50] += 4
    spiked[1, 400:402] += 9
    spiked[2, 0] -= 3
    result = prepared(spiked, despike=True).values
    assert np.abs(result - clean).max() < 0.06
    np.testing.assert_array_equal(result[3], clean[3])


@pytest.mark.parametrize("method", BASELINES[1:])
@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_a_curved_baseline_goes_at_any_scale(method, scale):
    curves = (PEAKS + NOISE + 20 + ((AXIS - 900) / 300) ** 2) * scale
    assert np.abs(prepared(curves, baseline=method).values / scale - PEAKS).max() < 0.25


@pytest.mark.parametrize("points", [300, 40_000])
def test_airpls_follows_fluorescence_far_taller_than_the_peaks(points):
    axis = np.linspace(400, 1800, points)
    peaks, hump = np.interp(axis, AXIS, PEAKS), 40 * np.exp(-(((axis - 1100) / 350) ** 2))
    assert np.abs(prepared(peaks + hump, axis, baseline="airpls").values - peaks).max() < 0.6


def test_normalisation():
    snv, unit = (prepared(PEAKS + NOISE, normalise=how).values for how in ("snv", "unit"))
    np.testing.assert_allclose([snv.mean(axis=1), snv.std(axis=1) - 1], 0, atol=1e-12)
    np.testing.assert_allclose(np.linalg.norm(unit, axis=1), 1)


def test_derivatives_are_per_axis_unit():
    np.testing.assert_allclose(prepared(AXIS**2, derivative=1).values[0], 2 * AXIS)
    np.testing.assert_allclose(prepared(AXIS**2, derivative=2).values, 2, rtol=1e-6)


@pytest.mark.parametrize("method", BASELINES)
def test_flat_curves_become_zero(method):
    flat = np.full((2, len(AXIS)), [[0.1], [0]])
    assert not prepared(flat, despike=True, baseline=method, normalise="snv").values.any()


def test_a_curve_is_prepared_alike_alone_or_among_others():
    data = Dataset(PEAKS + NOISE * [[1], [5], [20], [50]], AXIS)
    alone = EVERY_STEP.apply(data.take([2])).values[0]
    np.testing.assert_allclose(EVERY_STEP.apply(data).values[2], alone, atol=1e-12)


def test_an_uneven_axis_is_made_even():
    data = prepared(3 * AXIS**2 + 1, AXIS**2)
    np.testing.assert_allclose(np.diff(data.axis, 2), 0, atol=1e-6)
    np.testing.assert_allclose(data.values[0], 3 * data.axis + 1)
    assert "uneven" in data.notes[0]


def test_resampling_never_extrapolates():
    data = Dataset(2 * AXIS[None], AXIS)
    assert resample(data, [400, 777.7, 1800]).values[0] == pytest.approx([800, 1555.4, 3600])
    with pytest.raises(InputError, match="cover 400 to 1800"):
        resample(data, [399, 500])


def test_named_features_can_only_be_normalised():
    data = Dataset(np.array([[3, np.nan, 4]]), feature_names=("a", "b", "c"))
    np.testing.assert_allclose(
        Preparation(normalise="unit").apply(data).values, [[0.6, np.nan, 0.8]]
    )
    with pytest.raises(SettingError, match="no curve"):
        Preparation(derivative=1).apply(data)


def test_phase_and_magnitude_need_complex_spectra():
    line = 1 / (1 + 1j * (AXIS - 1000))[None]
    data = Dataset(line.real, AXIS, imaginary=line.imag)
    np.testing.assert_allclose(Preparation(phase0=180).apply(data).values, -line.real)
    magnitude = Preparation(phase0=40, magnitude=True).apply(data).values
    np.testing.assert_allclose(magnitude, np.abs(line) / np.linalg.norm(line))
    with pytest.raises(SettingError, match="complex"):
        prepared(NOISE, magnitude=True)


def test_steps_survive_json():
    assert Preparation(**json.loads(json.dumps(asdict(EVERY_STEP)))) == EVERY_STEP


@pytest.mark.parametrize(
    "steps",
    [{"crop": "ab"}, {"crop": [1, None]}, {"despike": "yes"}, {"phase0": np.nan}, {"baseline": []}],
)
def test_nonsense_is_refused(steps):
    with pytest.raises(SettingError):
        Preparation(**steps)


def test_edits_merge_drop_and_exclude():
    data = Dataset(np.eye(6), labels=np.array(["a", "b", "c", "a", "d", ""]))
    edited = Edits((("a", "longer"), ("b", "longer")), ("c",), ("4",)).apply(data)
    assert edited.ids.tolist() == ["1", "2", "5", "6"]
    assert edited.labels.tolist() == ["longer", "longer", "d", ""]
    with pytest.raises(InputError, match="Every curve"):
        Edits(excluded=tuple(data.ids)).apply(data)


def test_the_least_typical_curve_is_offered_first():
    assert oddest_first(Dataset(NOISE * [[1], [1], [9], [1]]))[0] == "3"
