import io
import json
import re
import zipfile
from dataclasses import replace
from html import escape

import numpy as np
import pytest
from click.testing import CliRunner

import gclass
from gclass.analysis.export import to_csv
from gclass.cli import main
from gclass.dataset import Acquisition
from gclass.io import ReadOptions, Upload, blocks
from gclass.review.worklist import worklist
from gclass.simulate.brain import CLASSES, brain_scans
from gclass.simulate.brain_nifti import to_nifti
from tests.cohorts import peak_cohort, write_table

PERSONAL = re.compile(r"CANARY|1901\D?02\D?03", re.IGNORECASE)


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.fixture
def files(tmp_path, monkeypatch, model):
    monkeypatch.chdir(tmp_path)
    write_table(tmp_path / "cohort.csv", peak_cohort())
    write_table(tmp_path / "new.csv", peak_cohort(1, {"left": 2, "right": 1}))
    gclass.save_model(model, "saved")
    return tmp_path


def test_fit_then_predict(files):
    assert "Adaptive" in run("fit", "cohort.csv", "-o", "model").stdout
    records = json.loads(run("predict", "model", "new.csv", "--json").stdout)
    assert [record["label"] for record in records] == ["left", "left", "right"]
    assert records[0].keys() >= {"id", "label", "probabilities", "plausible", "verdict"}
    assert sum(records[0]["probabilities"].values()) == pytest.approx(1)
    plain = run("predict", "model", "cohort.csv")
    assert plain.stdout.count("in the training data") == 40
    assert "research use, not a diagnosis" in plain.stderr


def test_fit_takes_the_rule_and_preparation(files):
    run("fit", "cohort.csv", "-o", "m", "--fdr", 0.05, "--normalise", "snv", "--keep-curves")
    model = gclass.load_model("m")
    assert model.settings == gclass.Settings(
        "fdr", 0.05, preparation=gclass.Preparation(normalise="snv")
    )
    assert len(model.curves) == 40


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fit cohort.csv -o saved", "saved already exists"),
        ("fit cohort.csv -o no/such", "folder does not exist"),
        (f"fit cohort.csv -o {'x' * 300}", "cannot be written"),
        ("fit cohort.csv -o cohort.csv/m", "cannot be written"),
        ("fit cohort.csv -o -", "cannot be printed"),
        ("fit new.csv -o m", "new.csv: Only one sample"),
        ("predict cohort.csv new.csv", "cohort.csv is not a gclass model"),
        ("predict absent new.csv", "absent cannot be read"),
        ("predict . new.csv", "cannot be read"),
        ("predict saved new.csv --unit ppm", "new.csv: The axis is in ppm"),
        ("predict saved new.csv --level nan", "level must be"),
        ("report saved new.csv -o cohort.csv", "cohort.csv already exists"),
        ("report saved new.csv -o r --case nobody", "No case is called 'nobody'"),
        ("report saved new.csv -o r --call left", "Pick it with --case"),
        ("report saved new.csv -o r --fdr 0.1", "--fdr belongs to --analysis"),
        ("report --analysis cohort.csv -o r --comment x", "--comment belongs to a case report"),
        ("report --analysis cohort.csv -o r --pair left up", "got 'up'"),
        ("report cohort.csv -o r", "Give MODEL and SOURCE"),
    ],
)
def test_mistakes_get_one_message_and_write_nothing(files, arguments, message):
    before = {path: path.read_bytes() for path in files.iterdir()}
    assert message in run(*arguments.split(), status=2).stderr
    assert {path: path.read_bytes() for path in files.iterdir()} == before


def test_reports_of_a_case_a_batch_and_an_analysis(files, model):
    one = ["--case", "patient1x2", "--reference", "R-17", "--comment", "Seen twice."]
    run("report", "saved", "new.csv", "-o", "one.html", *one)
    page = (files / "one.html").read_text(encoding="utf-8")
    wanted = ["Case R-17", "Confident: right", "Seen twice.", str(model.error), gclass.__version__]
    assert all(text in page for text in [*wanted, "Fingerprint", "research use, not a diagnosis"])
    assert "patient" not in page

    run("report", "saved", "new.csv", "-o", "batch.html")
    assert (files / "batch.html").read_text(encoding="utf-8").count("<h1>Case patient1x") == 3

    run("report", "--analysis", "cohort.csv", "-o", "all.html", "--rule", "linear")
    page = (files / "all.html").read_text(encoding="utf-8")
    assert re.findall(r"<h2>(\w+)", page) == [
        "By",
        "Audit",
        "Data",
        "Settings",
        "Bands",
        "What",
        "Regions",
        "Error",
        "Scores",
        "Comparison",
        "Angle",
        "Methods",
        "TRIPOD",
    ]
    assert f"{model.error.low:.1%} to {model.error.high:.1%}" in page
    assert "patient" not in page


def test_a_report_can_be_printed(files):
    assert run("report", "saved", "new.csv", "-o", "-").stdout.startswith("<!doctype html>")
    assert not (files / "-").exists()


def test_a_lone_row_with_an_empty_cell_is_judged(files):
    data, names = peak_cohort(), tuple(f"met_{number}" for number in range(64))
    training = gclass.Dataset(data.values, labels=data.labels, feature_names=names)
    gclass.save_model(gclass.fit_model(training, gclass.Settings("linear")), "named")
    for column in (0, 30, 63):
        cells = [f"{value:.4f}" for value in data.values[0]]
        cells[column] = ""
        (files / "one.csv").write_text(f"id,{','.join(names)}\nnew,{','.join(cells)}\n")
        result = run("predict", "named", "one.csv")
        assert f"No value for met_{column}." in result.stdout and "confident" in result.stdout
        assert "fold" not in result.stderr


def test_what_reading_set_aside_is_listed(files):
    data = peak_cohort()
    values = data.values.copy()
    values[:10, 10:20] = values[25] = np.nan
    write_table(files / "gappy.csv", replace(data, values=values))
    (files / "broken.xlsx").write_bytes(b"PK\x03\x04")
    source = ["gappy.csv", "broken.xlsx"]
    read = gclass.read(source)
    listed = worklist(read, gclass.predict(gclass.load_model("saved"), read))
    refused = set(listed["case"][listed["verdict"] == "refused"])
    assert refused == {*data.ids[:10], data.ids[25], "broken.xlsx"}
    assert "gaps too long" in run("report", "saved", *source, "-o", "-").stdout
    one = run("report", "saved", *source, "--case", data.ids[20], "-o", "-").stdout
    assert set(re.findall(r"patient0x\d+", one)) == {data.ids[20]}
    page = run("report", "--analysis", *source, "-o", "-").stdout
    assert "12 curves or files set aside" in page and "patient" not in page


def test_a_scanner_file_that_was_set_aside_is_listed(brain_model):
    scan = to_nifti(brain_scans(1, {CLASSES[0]: 1})[0][0])
    read = gclass.read([Upload("good.nii.gz", scan), Upload("cut.nii.gz", scan[:99])])
    listed = worklist(read, gclass.predict(brain_model, read))
    assert len(listed) == 2
    assert listed.iloc[0][["case", "verdict"]].tolist() == ["cut.nii.gz", "refused"]


def test_replicates_are_said_to_stay_together_only_when_they_do():
    data = replace(peak_cohort(), ids=[f"patient{row // 2}_{row % 2 + 1}" for row in range(40)])
    for groups in (None, np.arange(40) // 2):
        cohort = replace(data, groups=groups)
        page, model = gclass.analysis_report(cohort), gclass.fit_model(cohort, gclass.Settings())
        assert ("replicates stay together" in page) == (groups is not None)
        assert not model.findings and "patient" not in page


def test_a_class_that_coincides_with_a_setting_follows_the_model(files, monkeypatch):
    data = peak_cohort()
    scans = (Acquisition(63.9 if name == "left" else 127.7, 2000, 30, 2) for name in data.labels)
    data = replace(data, acquisitions=tuple(scans))
    monkeypatch.setattr("gclass.io.read", lambda *_, **__: data)
    warning = "“left” coincides with a field of 1.5 T"
    said = run("fit", "cohort.csv", "--rule", "linear", "-o", "m").stderr
    assert said.count(warning) == 1 and "SNR below" in said
    model = gclass.load_model("m")
    assert warning in gclass.case_report(gclass.review_case(model, data))
    assert "patient" not in "".join(model.findings)


def test_markup_and_formulas_stay_text():
    markup = "=1+1</script><b>{{ 7 * 7 }}</b>"
    data = peak_cohort()
    data = replace(data, labels=np.where(data.labels == "left", markup, "x"), ids=[markup] * 40)
    model = gclass.fit_model(data, gclass.Settings("linear"), keep_curves=True)
    review = gclass.review_case(model, data)
    for page in (
        gclass.case_report(review, call=markup, comment=markup),
        gclass.analysis_report(data),
    ):
        assert escape(markup) in page
        assert "<b>{{" not in page and "1+1</script" not in page
    exported = to_csv(worklist(data, gclass.predict(model, data))).decode()
    assert "'=1+1" in exported and not re.search(r'(^|,)"?=', exported, re.MULTILINE)


def test_nothing_personal_leaves_the_scanner_files(shared, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    source = [shared / "data/files/mrs", "--dwell-time", 0.5, "--frequency", 127.786]
    source += ["--echo-time", 30]
    ids = [record["id"] for record in _predict_with_brain_model(source)]
    rows = [f"{name},{'ab'[number % 2]}\n" for number, name in enumerate(ids)]
    (tmp_path / "sheet.csv").write_text("".join(["id,label\n", *rows]))
    labelled = [*source, "--labels", "sheet.csv", "--rule", "linear"]
    results = [
        run("fit", *labelled, "-o", "model", "--keep-curves"),
        run("predict", "model", *source),
        run("report", "model", *source, "-o", "cases.html"),
        run("report", "--analysis", *labelled, "-o", "analysis.html"),
    ]
    texts = [caplog.text, *(result.output for result in results)]
    texts += [path.read_text(encoding="utf-8") for path in tmp_path.glob("*.html")]
    with zipfile.ZipFile("model") as archive:
        saved = [archive.read("model.json").decode(), *archive.namelist()]
        arrays = (np.load(io.BytesIO(archive.read(name))) for name in archive.namelist()[1:])
        saved += [str(array.tolist()) for array in arrays if array.dtype.kind == "U"]
    assert len(ids) > 5
    assert not [text for text in texts + saved if PERSONAL.search(text)]
    assert not [name for name in ids if name in "".join(saved)]


def _predict_with_brain_model(source):
    gclass.save_model(gclass.fit_model(gclass.example("brain"), gclass.Settings("linear")), "brain")
    result = run("predict", "brain", *source, "--json")
    assert "135 ms, is more than 10 ms" in result.stderr
    return json.loads(result.stdout)


def long_table(form):
    data = peak_cohort(2, {"left": 200, "right": 200})
    cells = [[f"{value:.4f}" for value in curve] for curve in data.values]
    if form == "label first":
        return "\n".join("\t".join([str(n // 200), *row]) for n, row in enumerate(cells))
    rows = [["id", *map(str, data.axis)], *([f"c{n}", *row] for n, row in enumerate(cells))]
    if form == "decimal commas":
        lines = [";".join(row).replace(".", ",") for row in rows]
        return "\r\n".join(["Exported spectra", "", *lines, "", ""])
    if form == "columns":
        rows = list(zip(*rows, strict=True))
    lines = [",".join(row) for row in rows]
    if form == "comment inside":
        lines.insert(9, "# second day")
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("form", ["plain", "decimal commas", "label first"])
def test_blocks_read_as_the_whole_table_does(form, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 40_000)
    path = tmp_path / "long.txt"
    path.write_bytes(long_table(form).encode())
    whole, parts = gclass.read(path), list(blocks.read_blocks(path, ReadOptions()))
    assert len(parts) > 3
    np.testing.assert_array_equal(np.vstack([part.values for part in parts]), whole.values)
    assert np.concatenate([part.ids for part in parts]).tolist() == whole.ids.tolist()
    assert all(np.array_equal(part.axis, whole.axis) for part in parts)


@pytest.mark.parametrize("form", ["plain", "columns", "comment inside"])
def test_predict_gives_the_same_however_the_table_is_read(form, files, monkeypatch):
    (files / "long.csv").write_text(long_table(form))
    whole = json.loads(run("predict", "saved", "long.csv", "--json").stdout)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 40_000)
    parts = json.loads(run("predict", "saved", "long.csv", "--json").stdout)
    assert len(whole) == 400
    assert [(r["id"], r["verdict"]) for r in parts] == [(r["id"], r["verdict"]) for r in whole]
