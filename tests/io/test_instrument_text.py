"""The kinds of text that instruments write, and the files that come with them."""

import struct

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.io import savemat

import gclass
from gclass.cli import main
from gclass.errors import InputError, MissingAnswerError
from gclass.io import ReadOptions, Upload, blocks, examine
from gclass.notes import Kind, subjects_of
from tests.io.samples import AXIS, VALUES, csv, lines, noted, pairs, read, saved, wide, zipped
from tests.io.test_export_cases import EXPORTS

CURVE = np.abs(VALUES[0]) + 50
DARK, WHITE = 900 + np.arange(30) % 3, 4000 + 9.0 * (np.arange(30) % 7)


def columns(*curves, sep="\t"):
    return csv(pd.DataFrame(np.array([AXIS, *curves]).T), sep=sep, header=False)


def each_line(values):
    return "".join(f"{value}\n" for value in values)


XY = pairs(CURVE)
ONE_CURVE = {
    "OceanView": "Data from a.txt Node\n\nDate: Mon Jan 04 10:00:00 CET 2021\nIntegration Time "
    f"(sec): 1.0E-1\nNumber of Pixels in Spectrum: 30\n>>>>>Begin Spectral Data<<<<<\n{XY}",
    "SpectraSuite": "SpectraSuite Data File\n++++++++\nSpectra Averaged: 5 (USB4)\n>>>>>Begin "
    f"Processed Spectral Data<<<<<\n{XY.replace('.', ',')}>>>>>End Processed Spectral Data<<<<<\n",
    "Jaz": "Jaz Data File\nW\tD\tR\tS\tP\n" + columns(DARK, WHITE, CURVE + DARK, CURVE),
    "Horiba": f"#Acq. time (s)=\t10\n#Accumulations=\t2\n#Range (cm-1)=\t400...460\n#Site=\t\n{XY}",
    "Renishaw": f"#Wave\t\t#Intensity\n{XY}",
    "RRUFF": f"##NAMES=Demo\n##LOCALITY=Hill, Dale, Land\n{XY.replace(chr(9), ', ')}##END=\n\n",
    "Shimadzu UV": f'"a.spc - RawData"\n"Wavelength nm."\t"Abs."\n{XY}',
    "PerkinElmer": "PE IR       SPECTRUM    ASCII       PEDS        1.60\n   -1\na.sp\n01/02/03\n"
    "10:00:00.00\n400.5\n4\n#HDR\n-1\n-1\n#GR\nCM-1\n%T\n0.00002\n0.0\n400.5\n2.0\n30\n8\n99.5\n"
    f"3.25\n#DATA\n{XY}",
    "blanks in the header": "Wavelength (nm) Intensity (a.u.)\n" + XY.replace("\t", " "),
    "field radiometer": "name= a\nintegration= 1, 2, 3, 4, 5, 6\ndata=\n"
    + columns(WHITE, CURVE * WHITE / 100, CURVE, sep=" "),
    "named radiances": "Wvl\tRad. (Ref.)\tRad. (Target)\tReflect. %\n"
    + columns(WHITE, DARK, CURVE),
    "counts with errors": columns(CURVE, np.sqrt(CURVE).round(2), sep=" "),
    "unused channels": "Wavelength\tDark\tReference\tDark Subtracted #1\t%TR #1\tAbsorbance #1\n"
    + columns(DARK, 0 * DARK + 65535, CURVE, CURVE / 655, 0 * DARK),
    "pixel numbers": "".join(f"{n}\t{row}\n" for n, row in enumerate(XY.splitlines())),
    "attenuator": "*RAS_INT_START\n" + columns(CURVE, 0 * CURVE + 1, sep=" "),
    "EMSA": "#XPERCHAN : 2\n#OFFSET : 400.5\n#SPECTRUM :\n" + each_line(CURVE),
    "powder pattern": "400.5 2 458.5 title\n" + each_line(CURVE),
    "start and step": "Start = 400.5\nStep size = 2\nData\n" + each_line(CURVE),
}


@pytest.mark.parametrize("name", ONE_CURVE)
def test_one_spectrum(name):
    data = read(ONE_CURVE[name], "a.txt")
    np.testing.assert_allclose(data.values, [CURVE])
    np.testing.assert_allclose(data.axis, AXIS)
    assert data.labels is None and data.ids.tolist() == ["a"]


@pytest.mark.parametrize(
    "names", ["Raw 1,Raw 2,Processed 1,Processed 2", "Dark,Milk,White,Ruby", "Reference,A,B,C"]
)
def test_samples_named_like_channels_stay(names):
    assert len(read(f"nm,{names}\n" + columns(*VALUES[:4], sep=","))) == 4


def test_one_choice_of_column_serves_the_folder():
    folder = EXPORTS / "channels_folder"
    offer = examine(folder, None, ReadOptions()).channels
    assert offer.chosen == "Processed_Data" and offer.values.shape == (3, 24)
    raw, dark, done = (gclass.read(folder, channel=name).values for name in offer.names)
    np.testing.assert_allclose(raw - dark, done, atol=0.011)
    assert len(gclass.read(folder, channel="all")) == 12
    with pytest.raises(InputError, match="no column 'Net'"):
        gclass.read(folder, channel="Net")
    output = CliRunner().invoke(main, ["inspect", str(folder), "--channel", "raw_data"]).output
    assert "the column 'Raw_Data'" in output


def test_columns_of_unknown_names_are_offered_when_every_file_has_them():
    files = [
        Upload(f"{n}.txt", ("nm\tDunkel\tProbe\n" + columns(DARK + n, VALUES[n])).encode())
        for n in range(3)
    ]
    assert examine(files, None, ReadOptions()).channels.names == ("Dunkel", "Probe")
    assert examine(files[0], None, ReadOptions()).channels is None
    np.testing.assert_allclose(gclass.read(files, channel="Probe").values, VALUES[:3])


@pytest.mark.parametrize("between", ["", "\n", "next scan\nnm\tcounts\n"])
def test_stacked_spectra(between):
    np.testing.assert_allclose(read(between.join(map(pairs, VALUES[:3]))).values, VALUES[:3])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("nm\ty\n" + XY + pairs(CURVE, AXIS[::-1] - 0.7), "and then back"),
        ("LEFT = 9 ppm. RIGHT = 0 ppm.\nSIZE = 64\n" + each_line(CURVE), "announces 64"),
        (each_line(f"setting {letter} is on" for letter in "abcdefghijkl") + "1 2\n", "settings"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_curves_in_rows_below_a_stated_range_are_not_joined():
    text = "start = 400.5\nstep = 2\n" + csv(pd.DataFrame(VALUES), header=False)
    np.testing.assert_allclose(read(text).values, VALUES)


@pytest.mark.parametrize("header", ["", "#X\t\t#Y\t\t#Wave\t\t#Intensity\n"])
def test_a_line_scan_with_more_places_than_points(header):
    rows = (
        f"{place / 2}\t7\t{x}\t{y + place}\n"
        for place in range(40)
        for x, y in zip(AXIS, CURVE, strict=True)
    )
    data = read(header + "".join(rows))
    np.testing.assert_allclose(data.values, CURVE + np.arange(40)[:, None])
    assert data.meta["x position"].tolist() == [place / 2 for place in range(40)]


@pytest.mark.parametrize("with_id", [True, False])
def test_a_folder_for_each_patient(with_id):
    files = {}
    for n in range(6):
        values, axis = VALUES[2 * n : 2 * n + 2], AXIS
        if n % 2:
            values, axis = values[:, ::-1], axis[::-1]
        sheet = {"id": [f"k{n}"]} if with_id else {}
        sheet |= {"age": [40 + n], "label": ["ab"[n % 2]]}
        files[f"{n}x/spectra.csv"] = csv(pd.DataFrame(values), header=False)
        files[f"{n}x/raman_shift.csv"] = each_line(axis) if n else ",".join(map(str, axis))
        files[f"{n}x/user_information.csv"] = csv(pd.DataFrame(sheet))
    data = read(zipped(files), "t.zip")
    np.testing.assert_allclose(data.values, VALUES)
    assert data.unit == "cm⁻¹" and data.labels.tolist() == list("aabb" * 3)
    assert len(set(data.groups)) == 6 and (data.groups[::2] == data.groups[1::2]).all()
    assert not subjects_of(data.notes, Kind.SET_ASIDE)


@pytest.mark.parametrize("split", [5, 6])
def test_a_matrix_and_its_ids_for_each_class(split):
    ids = np.array([f"k{letter}" for letter in "abcdefghijkl"], object)
    held = {"ill_spectra": VALUES[:split], "well_spectra": VALUES[split:], "wn": AXIS}
    content = saved(savemat, mdict=held | {"ill_id": ids[:split], "well_id": ids[split:]})
    with pytest.raises(MissingAnswerError, match="'all'"):
        read(content, "t.mat")
    data = read(content, "t.mat", table="all")
    assert data.ids.tolist() == ids.tolist() and np.allclose(data.axis, AXIS)
    assert data.class_counts == {"ill_spectra": split, "well_spectra": 12 - split}


def test_a_matlab_object_is_not_called_damaged():
    names = b"".join(struct.pack("<II8s", 1, len(n), n) for n in (b"T", b"MCOS", b"table"))
    opaque = struct.pack("<IIII", 6, 8, 17, 0) + names + struct.pack("<II", 14, 0)
    table = struct.pack("<II", 14, len(opaque)) + opaque
    with pytest.raises(InputError, match="MATLAB object"):
        read(saved(savemat, mdict={}) + table, "t.mat")
    data = read(saved(savemat, mdict={"X": VALUES, "wn": AXIS}) + table, "t.mat")
    np.testing.assert_allclose(data.values, VALUES)


@pytest.mark.parametrize("filler", ["", "-"])
@pytest.mark.parametrize("place", [4, 13])
def test_a_padded_heading_or_footer_is_no_curve(place, filler):
    table = csv(wide(id=[f"S{n}" for n in range(12)]).drop(columns="label"))
    row = "Second series" + f",{filler}" * 30
    data = read(lines(table, lambda rows: [*rows[:place], row, *rows[place:]]))
    assert data.meta["source row"].tolist() == list(range(1, 13))
    assert not subjects_of(data.notes, Kind.SET_ASIDE)


@pytest.mark.parametrize("row", ["S99,a" + "," * 30, "S99," + "," * 30, "," * 31])
def test_a_row_without_values_counts_alike_at_a_blocks_edge(tmp_path, monkeypatch, row):
    table = pd.concat([wide()] * 20).assign(id=[f"S{n}" for n in range(100, 340)], label="a")
    header, *rows = csv(table).splitlines()
    monkeypatch.setattr(blocks, "BLOCK_BYTES", sum(len(each) + 1 for each in rows[:100]) + 2)
    path = tmp_path / "t.csv"
    path.write_text(each_line([header, *rows[:100], row, *rows[100:]]))
    pieces = list(blocks.read_blocks(path, ReadOptions()))
    numbers = [number for piece in pieces for number in piece.meta["source row"]]
    assert len(pieces[0]) == 100 and numbers == gclass.read(path).meta["source row"].tolist()


def test_notes_name_no_folder_outside_the_source(tmp_path):
    for name, text in {"a.txt": XY, "b.txt": pairs(VALUES[1]), "c.txt": "words"}.items():
        (tmp_path / name).write_text(text)
    notes = gclass.read(sorted(tmp_path.iterdir())).notes
    assert subjects_of(notes, Kind.SET_ASIDE) == ["c.txt"]
    assert not any(tmp_path.name in note + note.reason for note in notes)


def test_ids_that_differ_in_a_last_zero():
    ids = [f"1.{number}" for number in range(1, 13)]
    table = wide(id=ids)
    long = table.melt(["id", "label"], var_name="x", value_name="value")
    for text in (csv(table), csv(table.iloc[:, :9]), csv(long)):
        assert read(text).meta["id"].tolist() == ids


def test_two_scans_of_one_name_both_load():
    scans = [(EXPORTS / name).read_bytes() for name in ("rx_offset.nii", "shift_0p5.nii")]
    data = gclass.read([Upload("svs.nii", content) for content in scans])
    assert data.ids.tolist() == ["svs", "svs (2)"]


def test_a_word_before_the_first_axis_value():
    def table(first):
        return csv(wide(lambda x: int(x)).rename(columns={400: first}))

    data = read(table("Wavelength (nm) 400"))
    assert np.allclose(data.values, VALUES) and data.axis[0] == 400 and data.unit == "nm"
    with pytest.raises(InputError, match="'from 400' stands beside"):
        read(table("from 400"))
    assert noted(read(table("age")), "Never used", "age")


@pytest.mark.parametrize("header", ["cm-1\t%T\n", "##TITLE=a\n##YUNITS=%T\n"])
def test_transmittance_beside_absorbance_is_converted(header):
    absorbance = CURVE / 1000
    files = {
        "a.txt": "cm-1\tAbs\n" + pairs(absorbance),
        "t.txt": header + pairs(100 / 10**absorbance),
    }
    np.testing.assert_allclose(read(zipped(files), "t.zip").values, [absorbance] * 2)


def test_a_map_whose_spectra_differ_in_reach_keeps_its_positions():
    data = read(lines((EXPORTS / "map_long.txt").read_text(), lambda rows: rows[:-1]))
    assert data.labels is None and data.meta["y position"].tolist() == [0.5, 2.5] * 3


def test_units_that_differ_between_columns_are_no_classes():
    header = "X-Axis\ta\tb\tc\td\nrel. 1/cm\tCCD cts\tCCD cts\ta.u.\ta.u.\n"
    assert read(header + columns(*VALUES[:4])).labels is None


def test_pairs_of_unequal_length_need_no_titles():
    data = read(lines((EXPORTS / "pairs_unequal.csv").read_text(), lambda rows: rows[2:]))
    assert len(data) == 2 and data.axis[[0, -1]].tolist() == [462, 490]


def test_raw_readings_never_stand_in_among_results():
    files = {
        f"{name}.txt": "nm\tDark\tRaw\tProcessed\n" + columns(DARK, CURVE + DARK, share * CURVE)
        for name, share in {"a": 1, "b": 2, "unfinished": 0}.items()
    }
    data = read(zipped(files), "t.zip")
    assert data.ids.tolist() == ["a", "b"] and noted(data, "only raw readings", "unfinished")


def test_columns_of_unknown_meaning_are_named_with_the_way_to_choose():
    rows = np.column_stack([np.arange(400, 440), np.random.default_rng(0).normal(size=(40, 6))])
    tables = [[["nm", "Foo", "Bar"], *rows[:, [0, n, n + 3]].astype(str)] for n in (1, 2, 3)]
    files = [
        gclass.Upload(f"{name}.csv", "\n".join(map(",".join, table)).encode())
        for name, table in zip("xyz", tables, strict=True)
    ]
    [note] = [note for note in gclass.read(files).notes if "'Foo', 'Bar'" in note]
    assert [remedy.option for remedy in note.remedies] == ["channel"]
    assert not [note for note in gclass.read(files, channel="all").notes if "'Foo'" in note]
    np.testing.assert_allclose(gclass.read(files, channel="Bar").values, rows[:, 4:].T)
