"""Tables as pandas, R, spreadsheets and spectrometers export them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import gclass
from gclass.errors import InputError, MissingAnswerError
from gclass.io import Upload
from tests.io.samples import (
    AXIS,
    IDS,
    LABELS,
    VALUES,
    csv,
    noted,
    pairs,
    read,
    saved,
    wide,
    workbook,
    zipped,
)

NAMES = [f"S{number}" for number in IDS]
IN_COLUMNS = pd.DataFrame(VALUES.T, pd.Index(AXIS, name="nu"), NAMES)


def ods(rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    table = f'<table:table table:name="curves">{rows}</table:table>'
    body = f"<office:body><office:spreadsheet>{table}</office:spreadsheet></office:body>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}>{body}</office:document-content>",
        }
    )


def ods_row(cells, before=""):
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'
    written = "".join((text if isinstance(cell, str) else number).format(cell) for cell in cells)
    return f"<table:table-row>{before}{written}</table:table-row>"


def holds_the_curves(data):
    return np.allclose(data.values, VALUES) and np.allclose(data.axis, AXIS)


LABELLED = {
    "t.ods": ods("".join(map(ods_row, [wide().columns, *wide().to_numpy()]))),
    "t.xls": Path(__file__).with_name("wide.xls").read_bytes(),
    "two header rows.csv": IN_COLUMNS.set_axis(
        pd.MultiIndex.from_arrays([IDS, LABELS], names=["id", "class"]), axis=1
    ).to_csv(),
    "joined end to end.csv": csv(wide("{:.2f}".format)[:6]) + csv(wide("{:.2f}".format)[6:]),
    "unit first.csv": csv(wide("cm-1_{}".format)),
}


@pytest.mark.parametrize("name", LABELLED)
def test_labelled_exports(name):
    data = read(LABELLED[name], name)
    assert holds_the_curves(data)
    assert data.ids.tolist() == IDS.tolist() and data.labels.tolist() == LABELS.tolist()


@pytest.mark.parametrize(
    "text",
    [
        IN_COLUMNS.reset_index().to_csv(),
        "".join(f"{name},," for name in NAMES)
        + f"\n{'Wavelength (nm),Abs,' * len(NAMES)}\n"
        + "".join("".join(f"{x},{y}," for y in row) + "\n" for x, *row in IN_COLUMNS.itertuples()),
    ],
    ids=["row numbers before the axis", "names above pairs"],
)
def test_curves_in_columns_keep_their_names(text):
    data = read(text)
    assert holds_the_curves(data) and data.ids.tolist() == NAMES


def test_a_merged_ods_cell_holds_for_each_of_its_rows():
    def merged(row, name, height):
        first = (
            f'<table:table-cell table:number-rows-spanned="{height}" office:value-type="string">'
        )
        covered = "<table:covered-table-cell/>"
        return covered if row % height else f"{first}<text:p>{name}</text:p></table:table-cell>"

    blank = '<table:table-cell table:number-columns-repeated="2"/>'
    rows = [f'<table:table-row table:number-rows-repeated="3">{blank}</table:table-row>']
    rows.append(ods_row(["class", "patient", *AXIS], blank))
    for row, curve in enumerate(VALUES):
        described = merged(row, "ab"[row // 6], 6) + merged(row, f"P{row // 2}", 2)
        rows.append(ods_row(curve, blank + described))
    data = read(ods("".join(rows)), "t.ods")
    assert holds_the_curves(data) and data.labels.tolist() == list("aaaaaabbbbbb")
    assert data.groups.tolist() == [f"P{row // 2}" for row in range(12)]


def test_an_oversized_ods_sheet_is_refused_with_the_limit():
    rows = '<table:table-row table:number-rows-repeated="1000000"><table:table-cell/>'
    far = ods_row([1], '<table:table-cell table:number-columns-repeated="1000"/>')
    with pytest.raises(InputError, match="100 million"):
        read(ods(f"{ods_row([1])}{rows}</table:table-row>{far}"), "t.ods")


def test_a_zero_in_the_corner_heads_the_classes():
    codes = np.arange(12) % 2
    data = read(saved(np.save, arr=np.c_[np.r_[0, AXIS], np.r_[[codes], VALUES.T]]), "t.npy")
    assert holds_the_curves(data) and data.labels.tolist() == list("01" * 6)


def test_a_spectrometers_raw_readings_are_no_curves():
    dark = 900 + np.arange(30) % 3
    table = pd.DataFrame(
        {"Pixel": range(30), "Wavelength": 800 + AXIS / 20, "Wavenumber": 12738 - AXIS}
        | {"Raman Shift": AXIS, "Dark": dark, "Raw data #1": VALUES[0] + dark}
        | {"Dark Subtracted #1": VALUES[0]}
    )
    data = read("laser_wavelength;785\n" + csv(table, sep=";"))
    assert np.allclose(data.values, VALUES[:1]) and np.allclose(data.axis, AXIS)


@pytest.mark.parametrize("spoilt", ["", "NaN", "4OO", "#REF!", "about 400.5"])
@pytest.mark.parametrize("place", [0, 7])
def test_a_spoilt_axis_value_is_refused(spoilt, place):
    axis = [*AXIS[:place], spoilt, *AXIS[place + 1 :]]
    for text in (
        csv(wide().set_axis(["id", "label", *axis], axis=1)),
        "x\ty\n" + pairs(VALUES[0], axis),
        pairs(VALUES[0], axis),
    ):
        with pytest.raises(InputError, match="among the axis values"):
            read(text)


def test_one_table_for_each_class():
    book = workbook(
        **{name: (wide()[name == LABELS].drop(columns="label"), {}) for name in LABELS[:2]}
    )
    matrices = saved(savemat, mdict={"a": VALUES[::2], "b": VALUES[1::2], "wn": AXIS})
    for content, name, classes in ((book, "t.xlsx", LABELS[:2]), (matrices, "t.mat", ["a", "b"])):
        with pytest.raises(MissingAnswerError, match="'all'"):
            read(content, name)
        data = read(content, name, table="all")
        assert np.allclose(data.values, np.r_[VALUES[::2], VALUES[1::2]])
        assert data.labels.tolist() == np.repeat(classes, 6).tolist()


def test_classes_as_a_matrix_of_indicators():
    content = saved(savemat, mdict={"X": VALUES, "Y": np.eye(3)[np.arange(12) % 3], "wn": AXIS})
    assert read(content, "t.mat").labels.tolist() == list("123" * 4)


def test_classes_at_the_start_of_the_ids():
    ids = [f"{label}_{number}" for number, label in enumerate(LABELS)]
    text = csv(wide(id=ids).drop(columns="label"))
    assert read(text).labels is None and noted(read(text), "ID prefix")
    assert read(text, label_column="ID prefix").labels.tolist() == LABELS.tolist()


@pytest.mark.parametrize("name", ["1.{}".format, "1E{}".format])
def test_ids_that_look_like_numbers(name):
    ids = [name(number) for number in range(1, 13)]
    sheet = Upload("sheet.csv", csv(pd.DataFrame({"id": ids, "label": LABELS})[::-1]).encode())
    data = read(csv(wide(id=ids).drop(columns="label"), index=True), labels=sheet)
    assert data.ids.tolist() == ids and data.labels.tolist() == LABELS.tolist()


def test_a_sorted_sheet_is_never_joined_by_its_row_numbers():
    sheet = pd.DataFrame({"id": [99, *range(10, -1, -1)], "label": LABELS[::-1]})
    sheet = Upload("sheet.csv", sheet.sort_values("label").to_csv().encode())
    data = read(csv(wide(id=range(12)).drop(columns="label")), labels=sheet)
    assert data.labels.tolist() == [*LABELS[:11], ""]


def test_a_sheet_with_its_ids_along_the_top():
    sheet = Upload(
        "sheet.csv", f"id,{','.join(IDS[::-1])}\nlabel,{','.join(LABELS[::-1])}".encode()
    )
    assert read(csv(wide().drop(columns="label")), labels=sheet).labels.tolist() == LABELS.tolist()


def test_an_axis_in_a_file_of_its_own():
    arrays = {"X.npy": VALUES[:, ::-1], "wavenumbers.npy": AXIS[::-1]}
    data = read(zipped({name: saved(np.save, arr=a) for name, a in arrays.items()}), "t.zip")
    assert holds_the_curves(data) and data.unit == "cm⁻¹"


def test_a_features_annotations_are_no_samples():
    table = IN_COLUMNS.reset_index(drop=True)
    table.insert(0, "RT (min)", VALUES[0] % 9)
    table.insert(0, "Compound", [f"{a}{b}ine" for a in "ABCDE" for b in "abcdef"])
    data = read(csv(table))
    assert np.allclose(data.values, VALUES) and data.ids.tolist() == NAMES


def test_consecutive_ids_above_a_consecutive_axis():
    table = pd.DataFrame(VALUES.T, range(900, 930), range(1001, 1013))
    assert np.allclose(read(table.to_csv()).values, VALUES)
    assert np.allclose(read(table.T.to_csv()).values, VALUES)


def test_a_sheet_in_a_folder_says_why_it_does_not_join():
    files = {f"{name}.txt": pairs(curve) for name, curve in zip(IDS, VALUES, strict=True)}
    files["labels.csv"] = "id,label\n7,a\n3,b\n"
    assert noted(read(zipped(files), "t.zip"), "No ID in labels.csv matches")


@pytest.mark.parametrize("word", ["é", "α", "肿瘤", "Deë Sémö-Riçgîbä", "cm⁻¹"])
def test_utf8_is_never_taken_for_a_code_page(word):
    assert read(csv(wide(label=[word, "b"] * 6))).labels[0] == word


@pytest.mark.parametrize(("spread", "groups"), [(0.5, 12), (50, None)])
def test_replicates_are_grouped_when_their_curves_are_alike(spread, groups):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(12, 30)).repeat(3, axis=0) + rng.normal(0, spread, (36, 30))
    table = pd.DataFrame(values, columns=AXIS)
    table.insert(0, "label", LABELS.repeat(3))
    table.insert(0, "id", [f"{name}_{number}" for name in NAMES for number in (1, 2, 3)])
    upload = Upload("t.csv", csv(table).encode())
    found = gclass.read(upload).groups
    assert (None if found is None else len(set(found))) == groups
    assert gclass.read(upload, group_column="none").groups is None
