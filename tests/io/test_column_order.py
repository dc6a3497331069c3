"""An export's columns give one spectrum, in whichever order and under whichever headings."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import gclass
from gclass.errors import InputError
from tests.io.samples import csv, read, read_spectra, zipped

AXIS = 400.5 + 5 * np.arange(32)
VALUES = (50 + 20 * np.sin(AXIS / 20 + np.arange(2)[:, None])).round(3)


def text(*columns):
    return csv(pd.DataFrame(np.transpose(columns)), header=False)


def assert_read(data, curves=1, axis=AXIS):
    assert data.axis == pytest.approx(axis)
    assert data.values == pytest.approx(VALUES[:curves])


def test_every_order_of_named_columns():
    columns = {"Pixel": range(32), "Wavelength": AXIS, "Intensity": VALUES[0], "Dark": VALUES[1]}
    for order in permutations(columns):
        assert_read(read(csv(pd.DataFrame(columns)[list(order)])))


@pytest.mark.parametrize("header", ["", "a,Wavelength,b,Wavelength\n"])
def test_pairs_with_the_values_first(header):
    data = read(header + text(VALUES[0], AXIS, VALUES[1, ::-1], AXIS[::-1]))
    assert_read(data, 2)
    assert data.ids.tolist() == ["a", "b"] or not header


@pytest.mark.parametrize(
    "header", ["", "counts,Energy [keV]\n", "y,x\n", "Response,Wavelength\n", "Signal,Time\n"]
)
def test_one_pair_with_the_values_first(header):
    assert_read(read(header + text(VALUES[0], AXIS)))


@pytest.mark.parametrize("order", [["x", "y"], ["y", "x"], ["y", "y2", "x"]])
@pytest.mark.parametrize("axis", [AXIS, AXIS[:12], np.arange(32), np.cumsum(VALUES[1]).round()])
def test_y_is_the_values_beside_any_x(order, axis):
    for values in (
        VALUES,
        np.sort(VALUES),
        *[VALUES.round() + np.arange(32) * 99] * (not order[2:]),
    ):
        table = pd.DataFrame(values[:, : len(axis)].T, columns=["y", "y2"]).assign(x=axis)
        data = read(csv(table[order]))
        assert data.axis == pytest.approx(axis)
        assert data.values == pytest.approx(values[: len(order) - 1, : len(axis)])


def test_a_few_numbers_under_y_are_still_classes():
    assert read("y,x\n" + text(np.arange(32) % 3, AXIS)).class_counts.keys() == {"0", "1", "2"}


@pytest.mark.parametrize("order", [["Wavelength", "Intensity"], ["Intensity", "Wavelength"]])
@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("axis", [AXIS, 400 + 2 * np.arange(32)])
def test_a_lone_curves_first_value_is_held_to_the_rules_of_any_other(order, header, axis):
    def spoilt(cell):
        table = pd.DataFrame({"Wavelength": axis, "Intensity": [cell, *VALUES[0, 1:]]})
        return csv(table[order], header=header)

    for cell in ("5O.1", "<0.1", "overflow"):
        with pytest.raises(InputError, match=f"line {1 + header}: '{cell}'"):
            read(spoilt(cell))
    for cell in ("", "#REF!", "NaN"):
        data = read(spoilt(cell))
        assert data.axis == pytest.approx(axis)
        assert data.values[0] == pytest.approx([VALUES[0, 1], *VALUES[0, 1:]])


def test_a_spoilt_last_value_or_first_place_is_refused():
    with pytest.raises(InputError, match="line 32: 'over'"):
        read(text(AXIS, [*VALUES[0, :-1], "over"]))
    with pytest.raises(InputError, match="'4OO"):
        read(text(VALUES[0], ["4OO.5", *AXIS[1:]]))


def test_a_camera_s_frame_and_pixel_numbers_are_no_curves():
    ones = np.ones(32)
    header = "ROI,Frame,Row,Column,Wavelength,Intensity\n"
    assert_read(read(header + text(ones, ones, ones, np.arange(32), AXIS, VALUES[0])))
    assert_read(read(text(AXIS, ones, VALUES[0])))


def test_a_wavenumber_that_rises_with_the_wavelength_is_the_shift():
    header, shift = "Wavelength,Wavenumber,Intensity\n", 1e7 / 400 - 1e7 / AXIS
    assert_read(read(header + text(AXIS, shift, VALUES[0])), axis=shift)
    assert_read(read(header + text(AXIS, 1e7 / AXIS, VALUES[0])))


def test_errors_and_a_detector_s_voltage_are_no_samples():
    table = text(AXIS, *VALUES)
    assert_read(read(table, "s.xye"))
    data = read(f"YUNITS,CD [mdeg]\nY2UNITS,ABSORBANCE\nNPOINTS,32\nXYDATA\n{table}")
    assert_read(data)
    assert data.ordinate == ""
    assert len(read(table, "s.xye", channel="all")) == 2


def test_a_quantity_below_the_names_keeps_transmittance_from_absorbance():
    absorbance, percent = VALUES[0] / 100, 100 * 10 ** (-VALUES[1] / 100)
    paired = "a,,b,\nnm,Abs,nm,%T\n" + text(AXIS, absorbance, AXIS, percent)
    files = {
        "a.csv": b"Created,Sample one\nnm,Abs\n" + text(AXIS, absorbance).encode(),
        "b.csv": b"Created,Sample two\nnm,%T\n" + text(AXIS, percent).encode(),
    }
    for data in (read(paired), read_spectra(files)):
        assert data.values == pytest.approx(VALUES / 100)


def test_serial_numbers_are_no_classes():
    table = pd.DataFrame(np.tile(VALUES, (3, 1)) + np.arange(6)[:, None], columns=AXIS)
    assert read(csv(table.assign(**{"Instrument Serial Number": list("pq") * 3}))).labels is None


@pytest.mark.parametrize("form", ["rows", "numbered", "columns"])
def test_patients_folders_give_the_flat_table_though_each_series_fades(form):
    axis = 400.5 + 5 * np.arange(80)
    fading = np.array([1, 0.81, 0.72, 0.55, 0.51])[:, None]
    curves = [fading * (50.3 + 20 * np.sin(axis / 40 + patient)) for patient in range(4)]
    files = {}
    for patient, values in enumerate(curves):
        table = pd.DataFrame(values.T if form == "columns" else values)
        files[f"P_{patient}/spectra.csv"] = csv(table, header=form == "numbered")
        files[f"P_{patient}/raman_shift.csv"] = text(axis)
        files[f"P_{patient}/user.csv"] = f"user,label\nP_{patient},{'ab'[patient % 2]}\n"
    data = read(zipped(files), "study.zip")
    assert data.values == pytest.approx(np.vstack(curves))
    assert (data.axis.tolist(), len(set(data.groups))) == (axis.tolist(), 4)
    assert data.labels.tolist() == np.repeat(list("abab"), 5).tolist()


@pytest.mark.parametrize("rows", [4, 5, 8])
@pytest.mark.parametrize("extra", [{}, {"sex": "M"}])
def test_a_patients_rows_stay_rows_when_the_first_feature_is_in_order(tmp_path, rows, extra):
    values = np.sort(np.random.default_rng(rows).uniform(1, 2, (rows, 24)), axis=0).round(4)
    names = [f"acid_{letter}" for letter in "abcdefghijklmnopqrstuvwx"]
    pd.DataFrame(values, columns=names).assign(**extra).to_csv(tmp_path / "v.csv", index=False)
    data = gclass.read(tmp_path / "v.csv", kind="features")
    assert list(data.feature_names) == names
    np.testing.assert_allclose(data.values, values)
