import numpy as np

from gclass import Dataset
from gclass.analysis import validation
from gclass.model.storage import fingerprint
from gclass.review.case import CaseReview
from tests.ui.charts import charts


def test_the_error_page_and_the_cohorts_model_share_one_validation(open_page, monkeypatch):
    calls, cross_validate = [], validation.cross_validate

    def counted(rule, X, *others, **options):
        calls.append(len(X))
        return cross_validate(rule, X, *others, **options)

    monkeypatch.setattr(validation, "cross_validate", counted)
    values = np.random.default_rng(0).normal(size=(8, 8)) + 3 * (np.arange(8) % 2)[:, None]
    app = open_page("error", Dataset(values, labels=list("abababab")))
    app.selectbox(key="rule").set_value("adaptive").run()
    app.switch_page("../../pages/case.py").run()
    case = "id," + ",".join(map(str, range(1, 9))) + "\nnew," + ",".join(map(str, values[0] + 0.1))
    app.file_uploader[1].upload("new.csv", case.encode()).run()
    assert not app.error and not app.exception
    assert any(button.label.startswith("Remove new") for button in app.button)
    assert charts(app)
    # So does the cohort member that the page opens with, whose rule never saw it.
    assert calls == [8]


def test_a_members_python_repeats_the_pages_model(open_page, tmp_path, monkeypatch):
    values = np.random.default_rng(0).normal(size=(12, 8)) + (np.arange(12) % 2)[:, None]
    app, names = (
        open_page("case", Dataset(values, labels=list("ab" * 6)), case_rule="Linear FDR"),
        {},
    )
    monkeypatch.chdir(tmp_path)
    app.session_state["workspace"].project.export("Untitled-project.gclass-project")
    exec(app.code[-1].value, names)
    kept = app.session_state["workspace"].project.results._memory.values()
    (shown,) = (result for result in kept if isinstance(result, CaseReview))
    assert shown.left_out == names["review"].left_out == 1
    assert fingerprint(names["review"].model) == fingerprint(shown.model)
