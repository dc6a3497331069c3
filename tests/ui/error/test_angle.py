import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from gclass import Dataset
from tests.ui.reproduce import assert_reproduced
from tests.ui.visitors import give_data

VIEWS = ["Angle", "Error and bounds"]


def panel():
    import streamlit as st

    from gclass.analysis.settings import Settings
    from gclass.ui.error.angle import angle_code, angle_figures, angle_panel
    from gclass.ui.shell.widgets import headline
    from tests.ui.visitors import plain_workspace

    space = plain_workspace(Settings(), st.session_state["example"])
    headline(*angle_figures(space))
    angle_panel(space)
    st.code(space.code(angle_code(space)))


def run(view="Angle", per_class=None, example="curves"):
    app = AppTest.from_function(panel, default_timeout=60)
    app.query_params["twin_view"], app.session_state["example"] = view, example
    data = None
    if per_class:
        noise = np.random.default_rng(1).normal(size=(2 * per_class, 64))
        data = Dataset(noise, labels=np.array(["a", "b"] * per_class))
    give_data(app, data)
    app.run()
    assert not app.exception
    assert not app.error
    return app


def test_a_simulation_shows_the_true_angle_beside_the_estimate():
    assert [metric.label for metric in run().metric] == [
        "Linear FDR rule, angle α",
        "Bayes rule, balanced error by curve",
        "True α",
    ]


@pytest.mark.parametrize("example", ["curves", "coffee"])
def test_the_shown_code_prints_the_headlines(example):
    assert_reproduced(run(example=example))


def test_the_address_of_a_view_that_moved_opens_the_first():
    assert run("How many more spectra would I need?").button_group[0].value == VIEWS[0]


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("per_class", [3, 20])
def test_an_empty_selection_is_explained(view, per_class):
    assert any("select nothing" in caption.value for caption in run(view, per_class).caption)


def test_two_curves_per_class_are_explained():
    assert "at least 3 samples" in run(per_class=2).warning[0].value
