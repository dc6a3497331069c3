import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from gclass import Aims, Dataset
from gclass.analysis.error.growth import Growth
from gclass.analysis.error.headline import Headline
from gclass.evaluate.interval import Estimate
from gclass.figures.error.growth import growth_figure
from tests.ui.reproduce import assert_reproduced
from tests.ui.visitors import give_data


def panel():
    import streamlit as st

    from gclass.analysis.settings import Settings
    from gclass.ui.error.growth import growth_code, growth_figures, growth_panel
    from gclass.ui.shell import results
    from gclass.ui.shell.widgets import headline
    from tests.ui.visitors import plain_workspace

    space = plain_workspace(Settings(st.session_state["rule"], fdr=0.05))
    headline(results.headline_error(space), *growth_figures(space))
    growth_panel(space)
    st.code(space.code(growth_code(space), raw=True))


def speakers(shift):
    """Forty speakers, each with two curves of either class."""
    rng, y, who = np.random.default_rng(0), np.arange(160) % 2, np.arange(160) // 4
    X = rng.normal(size=(160, 16)) + rng.normal(size=(40, 16))[who] / 2 + shift * y[:, None]
    return Dataset(X, labels=np.array(["a", "b"])[y], groups=who, meta={"speaker": who})


def run(rule, data, aims=None):
    app = AppTest.from_function(panel, default_timeout=60)
    app.session_state["rule"] = rule
    give_data(app, data)
    if aims:
        app.session_state["project"].set_aims(aims)
    app.run()
    assert not app.exception
    return app


@pytest.mark.parametrize(
    ("rule", "aims"), [("adaptive", None), ("fdr", None), ("linear", Aims({"a": 0.3}))]
)
def test_the_shown_code_prints_the_headlines_and_the_answer(rule, aims):
    data = speakers(0.45)
    app = run(rule, data, aims)
    assert [metric.label for metric in app.metric][1:] == [
        "The same, forecast for 80 speakers",
        "The same, forecast for 200 speakers",
    ]
    app.number_input[0].set_value(3.0).run()
    printed, _ = assert_reproduced(app, data)
    assert app.markdown[-1].value in printed


def test_noise_gets_no_forecast_and_no_target():
    app = run("linear", speakers(0))
    assert (len(app.metric), len(app.number_input)) == (1, 0)
    assert "no number of speakers can be promised" in app.markdown[-1].value


def test_a_short_curve_has_a_tick_at_every_size():
    now, sizes = Estimate(0.5, 0.4, 0.6), np.array([39.0, 58, 70])
    nothing = np.empty(0), np.empty((3, 0))
    growth = Growth(now, Headline("", "", ""), sizes, np.full(3, 0.5), *nothing, "patient", "Why")
    assert list(growth_figure(growth, "Error").layout.xaxis.tickvals) == [39, 58, 70]
