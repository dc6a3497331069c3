"""A verdict stays with its case, whatever happens to the rest of the batch."""

import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

import gclass
from gclass.cli import main
from gclass.notes import set_aside
from gclass.review.worklist import worklist
from tests.cohorts import AXIS, peak_cohort

CASES = peak_cohort(1, {"left": 3, "right": 3}, noise=0.03).take([0, 3, 1, 4, 2, 5])
CASES = replace(CASES, ids=[f"case{letter}" for letter in "ABCDEF"])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "m.gclass"
    gclass.save_model(gclass.fit_model(peak_cohort(), gclass.Settings("linear")), path)
    return str(path)


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def table(path, holes, named=False):
    cells = CASES.values.astype(str)
    for row, columns in holes.items():
        cells[row, columns] = ""
    rows = [AXIS.astype(str).tolist(), *cells.tolist()]
    if named:
        names = [("label", "id"), *zip(CASES.labels, CASES.ids, strict=True)]
        rows = [[*first, *rest] for first, rest in zip(names, rows, strict=True)]
    path.write_text("\n".join(map(",".join, rows)))
    return path


def files(folder, axes):
    for name, curve, axis in zip(CASES.ids, CASES.values, axes, strict=False):
        np.savetxt(folder / f"{name}.txt", np.column_stack([axis, np.interp(axis, AXIS, curve)]))
    return folder


@pytest.mark.parametrize("hole", [slice(20, 40), slice(52, None), slice(2), slice(62, None)])
@pytest.mark.parametrize("named", [False, True])
def test_a_row_that_is_set_aside_moves_no_verdict(model, tmp_path, hole, named):
    source = table(tmp_path / "new.csv", {1: hole}, named)
    ids = CASES.ids.tolist() if named else list("123456")
    result = run("predict", model, source, "--json", "--header")
    expected = dict(zip(ids, CASES.labels, strict=True))
    del expected[ids[1]]
    assert {record["id"]: record["label"] for record in json.loads(result.stdout)} == expected
    assert f"{ids[1]} was not judged" in result.stderr
    refusal = run("report", model, source, "--header", "--case", ids[1], "-o", "-")
    assert f"Case {ids[1]} cannot be judged. Set aside" in refusal.stderr


def test_a_report_shows_the_row_that_was_asked_for(model, tmp_path):
    source = table(tmp_path / "new.csv", {1: slice(20, 40)})
    assert "Confident: left" in run("report", model, source, "--header", "--case", 3, "-o-").stdout


@pytest.mark.parametrize("short", [1, 4])
def test_each_file_is_held_against_the_models_axis_alone(model, tmp_path, short):
    whole = [np.linspace(390 - n, 530 + n, 200 + 7 * n) for n in range(6 - short)]
    source, fitted = files(tmp_path, whole + [AXIS[:-2]] * short), gclass.load_model(model)
    batch = gclass.read(source, **fitted.intake.reading)
    found = gclass.predict(fitted, batch)
    assert found.labels.tolist() == CASES.labels[:-short].tolist()
    listed = worklist(batch, found)
    assert set(listed["case"][listed["verdict"] == "refused"]) == set(CASES.ids[-short:])
    alone = gclass.predict(fitted, gclass.read(source / f"{CASES.ids[0]}.txt"))
    np.testing.assert_allclose(found.strangeness[0], alone.strangeness[0])


def test_python_judges_a_batch_that_was_read_without_the_model(model, tmp_path):
    (tmp_path / "files").mkdir()
    hole, fitted = {5: slice(-2, None)}, gclass.load_model(model)
    for batch in (
        gclass.read(table(tmp_path / "new.csv", hole), header=True),
        gclass.read(files(tmp_path / "files", [AXIS] * 5 + [AXIS[:-1]])),
    ):
        np.testing.assert_allclose(batch.values, CASES.values[:5])
        assert gclass.predict(fitted, batch).labels.tolist() == CASES.labels[:5].tolist()
        [(_, reason)] = set_aside(batch.notes)
        assert "less of the axis than the others" in reason
    cohort = gclass.read(table(tmp_path / "cohort.csv", hole, named=True))
    np.testing.assert_allclose(cohort.values, CASES.values[:, :-2])
    with pytest.raises(gclass.GclassError, match="cut to its shortest curve"):
        gclass.predict(fitted, cohort)


@pytest.mark.parametrize("points", [52, 59])
def test_one_short_curve_is_named_and_crops_no_cohort(tmp_path, points):
    (tmp_path / "files").mkdir()
    sources = (
        table(tmp_path / "cohort.csv", {5: slice(points, None)}, named=True),
        files(tmp_path / "files", [AXIS] * 5 + [AXIS[:points]]),
    )
    for data in map(gclass.read, sources):
        np.testing.assert_allclose(data.values, CASES.values[:5])
        assert [name for name, _ in set_aside(data.notes)] == [CASES.ids[5]]


@pytest.mark.parametrize("broken", [1, 2, 4])
def test_a_long_gap_is_never_filled_in_however_many_files_have_it(model, tmp_path, broken):
    axes = [np.linspace(390 - n, 530 + n, 200) for n in range(4)]
    axes[:broken] = [np.delete(axis, range(80, 120)) for axis in axes[:broken]]
    result = run("predict", model, files(tmp_path, axes), "--json")
    if broken == 4:
        assert result.exit_code == 2 and "no points between" in result.stderr
    else:
        assert [r["label"] for r in json.loads(result.stdout)] == CASES.labels[broken:4].tolist()
