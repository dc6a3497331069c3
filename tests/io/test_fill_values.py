"""A number that stands for a missing value is a gap, and never a measurement."""

import numpy as np
import pytest

from gclass.notes import set_aside
from tests.io.samples import AXIS, IDS, VALUES, csv, noted, pairs, read, read_spectra, saved, wide

POSITIVE = np.abs(VALUES)


def holed(values, places, fill=-1.23e34):
    values = np.array(values)
    values[places] = fill
    return values


def usgs(values):
    return (
        " splib07a Record=1: Made up BECKa AREF\n" + "\n".join(map("{:.7e}".format, values))
    ).encode()


@pytest.mark.parametrize("fill", [-1.23e34, 9.969209968386869e36, -3.4028235e38, -999, -9999])
def test_a_fill_value_reads_as_an_empty_cell(fill):
    table = wide()
    table.iloc[:, 2:] = holed(POSITIVE, (3, 7), fill)
    data = read(csv(table))
    assert data.values[3, 7] == pytest.approx(POSITIVE[3, [6, 8]].mean())
    assert noted(data, "a code for missing") and noted(data, "Interpolated", IDS[3])
    single = read(saved(np.save, arr=table.iloc[:, 2:].to_numpy(np.float32)), "t.npy")
    np.testing.assert_allclose(single.values, data.values, rtol=1e-6)


def test_measurements_may_be_huge_or_reach_minus_999():
    for values in (VALUES[0] * 1e33, holed(VALUES[0].clip(-900), 4, -999)):
        np.testing.assert_allclose(read(pairs(values)).values[0], values)


def test_bare_values_with_deleted_channels_keep_their_places_on_the_axis_file():
    files = {f"{row}_.txt": usgs(holed(POSITIVE[row], [0, 1, -2, -1])) for row in range(3)}
    data = read_spectra(files | {"wavelengths.txt": usgs(AXIS)})
    np.testing.assert_allclose(data.axis, AXIS[2:-2])
    np.testing.assert_allclose(data.values, POSITIVE[:3, 2:-2])


@pytest.mark.parametrize("fill", [-1.23e34, np.nan])
def test_one_files_long_gap_is_not_filled_in_from_its_edges(fill):
    curves = holed(POSITIVE[:3], (0, slice(10, 20)), fill)
    data = read_spectra({f"{n}.txt": pairs(c).encode() for n, c in zip("abc", curves, strict=True)})
    np.testing.assert_allclose(data.values, POSITIVE[1:3])
    assert set_aside(data.notes) == [("a", "Set aside for gaps too long to interpolate.")]
