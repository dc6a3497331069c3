"""Folders, zips and label sheets."""

import numpy as np
import pytest

import gclass
from gclass.errors import InputError
from gclass.io import Upload
from gclass.simulate.brain import cohort_zip
from tests.io.samples import (
    AXIS,
    IDS,
    LABELS,
    VALUES,
    csv,
    noted,
    pairs,
    read,
    wide,
    workbook,
    zipped,
)

FLAT = {f"{name}.txt": pairs(curve) for name, curve in zip(IDS, VALUES, strict=True)}
BY_CLASS = {f"{label}/{name}": FLAT[name] for label, name in zip(LABELS, FLAT, strict=True)}
TRUTH = dict(zip(IDS, LABELS, strict=True))
SHEET = wide()[["id", "label"]][::-1]
UNLABELLED = csv(wide().drop(columns="label"))


def labelled(data):
    return dict(zip(data.ids, data.labels, strict=True))


def sheet(text, name="sheet.csv"):
    return Upload(name, text.encode() if isinstance(text, str) else text)


def test_subfolders_name_classes_and_strays_are_ignored(tmp_path):
    strays = {".DS_Store": "\0\1", "__MACOSX/normal/._003.txt": "\0\5", "normal/Thumbs.db": "\0"}
    files = {f"study/{name}": text for name, text in (BY_CLASS | strays).items()}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    uploads = [Upload(name, text.encode()) for name, text in files.items()]
    folders = [tmp_path / "study" / name for name in set(LABELS)]
    for source in (tmp_path, Upload("s.zip", zipped(files)), uploads, folders):
        data = gclass.read(source)
        assert labelled(data) == TRUTH and not noted(data, "aside")
        np.testing.assert_array_equal(data.values[np.argsort(data.ids)], VALUES[np.argsort(IDS)])


def test_unreadable_files_are_named_and_the_rest_load():
    bad = {"normal/bad.txt": "no numbers", "normal/empty.csv": "", "photo.png": "\x89PNG"}
    data = read(zipped(BY_CLASS | bad | {"README.txt": "Measured in 2024 at 20 C"}), "s.zip")
    assert labelled(data) == TRUTH
    assert all(noted(data, name) for name in [*bad, "README.txt"])


def test_the_same_file_name_in_two_classes_is_two_samples():
    files = {
        f"{LABELS[n]}/{n // 2}.csv": "x,Intensity\n" + pairs(VALUES[n]).replace("\t", ",")
        for n in range(12)
    }
    data = read(zipped(files), "s.zip")
    assert data.groups is None and data.ids[0] == "normal/0" and len(set(data.ids)) == 12


def test_a_patients_folder_is_a_group_and_no_class():
    nested = {f"{LABELS[n]}/p{n % 4}/{n}.txt": pairs(VALUES[n]) for n in range(12)}
    data = read(zipped(nested), "s.zip")
    assert len(data.classes) == 2 and len(set(data.groups)) == 4
    data = read(zipped({name.partition("/")[2]: text for name, text in nested.items()}), "s.zip")
    assert data.labels is None and len(set(data.groups)) == 4


def test_one_table_for_each_class():
    tables = {
        f"{label}.csv": csv(rows.drop(columns="label")) for label, rows in wide().groupby("label")
    }
    assert labelled(read(zipped(tables), "s.zip")) == TRUTH


def test_differing_axes_meet_on_the_overlap_without_extrapolation():
    axes = [np.linspace(0, 10, 41), np.linspace(1.1, 12, 50)[::-1], np.linspace(-3, 9.3, 45)]
    data = read(zipped({f"{n}.txt": pairs(2 * x + n, x) for n, x in enumerate(axes)}), "s.zip")
    assert data.axis[[0, -1]] == pytest.approx([1.1, 9.3]) and noted(data, "1.1–9.3")
    np.testing.assert_allclose(data.values, 2 * data.axis + np.arange(3)[:, None])


def test_jitter_is_one_grid():
    data = read(zipped({f"{n}.txt": pairs(VALUES[n], AXIS + n * 1e-7) for n in range(3)}), "s.zip")
    assert not data.notes
    np.testing.assert_array_equal(data.values, VALUES[:3])


def test_a_file_on_another_range_costs_the_others_nothing():
    data = read(zipped(FLAT | {"far.txt": pairs(VALUES[0], AXIS + 55)}), "s.zip")
    assert data.values.shape == VALUES.shape and noted(data, "far.txt")
    with pytest.raises(InputError, match="do not overlap"):
        read(zipped({"a.txt": pairs(VALUES[0]), "b.txt": pairs(VALUES[0], AXIS + 100)}), "s.zip")


SHEETS = {
    "plain": csv(SHEET),
    "no header": csv(SHEET, header=False),
    "label first": csv(SHEET[["label", "id"]], sep=";"),
    "spaces": csv(SHEET, sep=" "),
    "index": csv(SHEET, index=True),
    "title": "Diagnoses, May\n\n" + csv(SHEET),
    "odd names": csv(SHEET.set_axis(["Datei", "Befund"], axis=1)),
    "more columns": csv(SHEET.assign(age=range(50, 62), sex=["f", "m", "m"] * 4)),
    "file names": csv(SHEET.assign(id=SHEET.id + ".TXT")),
    "paths": csv(SHEET.assign(id="C:\\data\\" + SHEET.id + ".txt")),
    "workbook": workbook(key=(SHEET, {"startrow": 2})),
}


@pytest.mark.parametrize("form", SHEETS)
def test_a_sheet_is_joined_by_id(form):
    assert labelled(read(UNLABELLED, labels=sheet(SHEETS[form]))) == TRUTH
    assert labelled(read(zipped(FLAT), "s.zip", labels=sheet(SHEETS[form]))) == TRUTH


@pytest.mark.parametrize("name", ["labels.csv", "key.csv"])
@pytest.mark.parametrize("codes", [False, True])
def test_a_sheet_among_the_files_is_found(name, codes):
    table = SHEET.assign(age=range(12), score=np.arange(12) / 7)
    if codes:
        table = SHEET.assign(label=SHEET.label.str.len() % 5).sort_values("id")
    data = read(zipped(FLAT | {name: csv(table)}), "s.zip")
    assert labelled(data) == dict(zip(table.id, table.label.astype(str), strict=True))
    assert not noted(data, "aside")


def test_unmatched_and_duplicate_ids_are_listed():
    rows = "id,label\n7,x\n003,a\n003,a\n012,a\n012,b\n005,b\n"
    data = read(UNLABELLED, labels=sheet(rows))
    assert {name: label for name, label in labelled(data).items() if label} == {
        "003": "a",
        "005": "b",
    }
    assert noted(data, "Not in the label sheet", "'007'") and noted(data, "no curve", "'7'")
    assert noted(data, "Duplicate", "'003'", "'012'")


def test_a_sheet_is_never_joined_by_row_order():
    numbered = sheet(csv(SHEET.assign(id=range(1, 13))))
    with pytest.raises(InputError, match="never by row order"):
        read(csv(wide().iloc[:, 2:]), labels=numbered)


def test_a_sheet_of_patients_groups_their_replicates():
    table = wide(id=[f"P{n // 3}_{n % 3}" for n in range(12)]).drop(columns="label")
    data = read(csv(table), labels=sheet("patient,diagnosis\nP0,a\nP1,b\nP2,a\nP3,b\n"))
    assert "".join(data.labels) == "aaabbbaaabbb" and len(set(data.groups)) == 4


def test_a_sheet_overrides_folders_and_brings_groups():
    table = SHEET.assign(label=["x", "y", "z"] * 4, patient=list("aabbccddeeff"))
    data = read(zipped(BY_CLASS), "s.zip", labels=sheet(csv(table)))
    assert data.classes == ("x", "y", "z") and len(set(data.groups)) == 6


def test_scanner_files_with_their_sheet():
    data = read(cohort_zip(), "cohort.zip")
    assert len(data) == len(data.acquisitions) == 73 and data.has_label.all() and data.simulated
