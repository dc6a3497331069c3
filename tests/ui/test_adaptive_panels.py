import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from gclass import Dataset
from tests.ui.visitors import give_data


def script(panel):
    from importlib import import_module

    from gclass.analysis.settings import Settings
    from tests.ui.visitors import plain_workspace

    rule = "adaptive" if panel == "explanation_panel" else "fdr"
    space = plain_workspace(Settings(rule))
    module = {"explanation_panel": "features.explanation", "comparison_panel": "error.comparison"}
    getattr(import_module(f"gclass.ui.{module[panel]}"), panel)(space)


def opened(panel, **options):
    labels = np.repeat(["a", "b"], 6)
    values = np.random.default_rng(0).normal(size=(12, 16)) + 9 * (labels == "b")[:, None]
    app = AppTest.from_function(script, args=(panel,), default_timeout=60)
    give_data(app, Dataset(values, labels=labels, **options))
    assert not app.run().exception
    return app


def test_the_permutation_test_runs_on_request_and_stays_with_its_question():
    def result():
        return [text.value for text in app.markdown if "p = " in text.value]

    app = opened("comparison_panel")
    app.selectbox[1].set_value(19).run()
    assert not result()
    app.button[0].click().run()
    assert "p = 0.05" in result()[0]
    app.run()
    assert result()
    app.selectbox[0].set_value("pls").run()
    assert not result()


@pytest.mark.parametrize("names", [None, tuple("abcdefghijklmnop")])
def test_the_explanation_follows_the_chosen_curve(names):
    app = opened("explanation_panel", feature_names=names)
    for row, sign in ((0, -1), (11, 1)):
        app.selectbox[0].set_value(row).run()
        assert sign * app.dataframe[-1].value["Log odds, this curve"].sum() > 0
