"""What a user has done on the pages is still there after the next thing they do."""

import numpy as np

from gclass.project.store import Store, unsaved
from tests.cohorts import peak_cohort
from tests.project.studies import COUNTS, table
from tests.ui.charts import charts

INVOICE = b"item,quantity,price\nbolts,4,1.5\nnuts,9,0.5\nwashers,2,0.1\n"


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception


def test_edits_and_preparation_wait_while_an_example_is_shown(open_page):
    app = open_page("data", peak_cohort(), data_view="Classes and curves")
    app.multiselect(key="data_excluded").set_value(["patient0x3"]).run()
    app.session_state["project"].prepare(derivative=1)
    for source, curves, derivative in (("coffee", 60, 0), ("own", 39, 1)):
        space = app.selectbox(key="data").set_value(source).run().session_state["workspace"]
        assert (len(space.raw), space.settings.preparation.derivative) == (curves, derivative)


def test_a_second_upload_asks_and_overwrites_nothing(open_page):
    app = open_page("data")
    app.file_uploader[0].upload("cohort.csv", table(ward="").content).run()
    app.switch_page("../../pages/features.py").run().select_slider(key="fdr").set_value(0.2).run()
    app.switch_page("../../pages/data.py").run()
    first = app.session_state["project"]
    cohort = first.data
    app.file_uploader[0].upload("invoice.csv", INVOICE).run()
    assert "or start another project" in app.info[0].value and first.data == cohort
    press(app, "Start another project")
    app.switch_page("../../pages/features.py").run()
    assert (
        app.session_state["project"].id != first.id and app.select_slider(key="fdr").value == 0.01
    )
    assert first.data == cohort and first.waiting is None and first.settings.fdr == 0.2


def test_a_crop_is_typed_one_end_at_a_time(open_page):
    app = open_page("data", peak_cohort(), data_view="Preparation")
    for end, value in (("high", 420), ("low", 450), ("high", 500)):
        app.number_input(key=f"data_crop_{end}").set_value(value).run()
    assert app.session_state["project"].preparation().crop == (450, 500)
    app.button(key="undo").click().run()
    assert [box.value for box in app.number_input if "crop" in box.key] == [420, 450]


def test_the_error_sample_outlasts_a_visit_to_another_page(open_page):
    app = open_page("noise", peak_cohort())
    app.selectbox(key="noise_source").set_value("From an error sample").run()
    errors = "\n".join(map(str, np.random.default_rng(0).normal(0, 0.01, 200)))
    app.file_uploader[0].upload("errors.txt", errors.encode()).run()
    app.switch_page("../../pages/data.py").run().switch_page("../../pages/noise.py").run()
    assert any(button.label.startswith("Remove errors") for button in app.button)
    assert "your sample" in app.code[-1].value


def test_missing_data_are_never_replaced_by_an_example(open_page):
    for query in ({"data": "Your data"}, {"data": "Your data", "project": "0" * 16}):
        app = open_page("features", **query)
        assert app.warning and not app.metric and not charts(app)
    app = open_page("features", peak_cohort())
    app.session_state["project"].store.close()
    assert "not here" in app.run().header[0].value and not app.metric


def test_a_comment_that_cannot_be_saved_is_reported_kept_and_saved_later(open_page, monkeypatch):
    app = open_page("data")
    app.session_state["project"].use_data(peak_cohort())
    app.session_state["pending"] = {"data": "own", "case_rule": "linear"}
    app.switch_page("../../pages/case.py").run()

    def refuse(*_):
        raise unsaved(OSError(28, "No space left on device"))

    with monkeypatch.context() as patch:
        patch.setattr(Store, "change", refuse)
        app.text_area[0].set_value("Second look").run()
        assert "No space left" in app.error[0].value
        app.switch_page("../../pages/data.py").run()
        assert "holds your comment" in app.error[0].value
        assert app.switch_page("../../pages/case.py").run().text_area[0].value == "Second look"
        app.switch_page("../../pages/data.py").run()
    assert not app.run().error
    assert [note.comment for note in app.session_state["project"].notes.values()] == ["Second look"]


def test_a_second_label_sheet_replaces_the_first_only_when_told_to(open_page):
    app, ids = open_page("data"), peak_cohort(0, COUNTS).ids
    app.file_uploader[0].upload("cohort.csv", table(ward="", label="", barcode="").content).run()
    for classes in ("ab", "cd"):
        lines = "".join(f"{name},{classes[row % 2]}\n" for row, name in enumerate(ids))
        app.file_uploader[2].upload(f"{classes}.csv", f"id,class\n{lines}".encode()).run()
    assert app.session_state["project"].data.classes == ("a", "b")
    press(app, "Replace the sheet")
    assert app.session_state["project"].data.classes == ("c", "d")


def test_settings_from_python_stay_though_the_lists_lack_them(open_page):
    app = open_page("data", peak_cohort())
    project = app.session_state["project"]
    project.set_settings(fdr=0.037, wavelet="db7")
    app.session_state["next_project"] = project, {}
    used = app.run().session_state["workspace"].settings
    assert (used.fdr, used.wavelet) == (0.037, "db7") and used == project.settings


def test_a_project_with_unusable_settings_can_still_be_left(open_page):
    app = open_page("data", peak_cohort())
    project = app.session_state["project"]
    with project.store.change() as change:
        change.update("settings", {"rule": "of a later release"})
    app.session_state["next_project"] = project, {}
    assert "rule must be" in app.run().warning[0].value and app.button(key="undo")
