"""The pages at the corners of their controls, where formulas degenerate."""

from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from gclass.lessons import noisy
from tests.ui.charts import charts
from tests.ui.reproduce import assert_reproduced

PAGES = Path(__file__).parents[3] / "pages"
PREFIXES = {"high_dimension": "dimension", "noisy_boundaries": "noisy"}

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize(
    ("page", "controls", "headline"),
    [
        ("angle", {"degrees": 0, "r": 16, "along": "Separation r", "scale": "Log"}, "< 0.1%"),
        ("angle", {"degrees": 90, "r": 0.05, "offset": -8, "along": "Offset"}, "50.0%"),
        ("angle", {"degrees": 180, "r": 16, "quantity": "Excess error", "scale": "Log"}, "100.0%"),
        ("high_dimension", {"n": 5, "r": 0.5, "fdr": 0.01, "tab": "Bounds and rate"}, "40.1%"),
        ("high_dimension", {"p": 10, "r": 8, "n": 100, "tab": "Realised FDR"}, "0.0%"),
        ("high_dimension", {"p": 10, "correlation": 0.9, "along": "Curves per class"}, "2.3%"),
        ("high_dimension", {"informative": 1024, "fdr": 0.01, "tab": "All rules"}, "50.0%"),
        ("quadratic", {"gap": 0, "variance_x": 1.0, "variance_y": 1.0, "threshold": 4}, "50.0%"),
        ("quadratic", {"gap": 5, "variance_x": 0.1, "correlation": -0.9, "n": 4}, "Ellipse"),
        ("quadratic", {"gap": 5, "variance_x": 0.1, "n": 1000, "threshold": 4}, "Line"),
        ("noisy_boundaries", {"n": 100, "bandwidth": 2.8, "view": "How much to smooth?"}, None),
    ],
)
def test_extreme_settings_draw_and_their_code_runs(page, controls, headline):
    app = AppTest.from_file(PAGES / f"{page}.py", default_timeout=60)
    prefix = PREFIXES.get(page, page)
    app.query_params.update({f"{prefix}_{key}": str(value) for key, value in controls.items()})
    app.run()
    assert not app.exception
    assert headline in [None, *(metric.value for metric in app.metric)]
    assert_reproduced(app)


def test_a_lesson_opens_on_its_question_and_draws_no_chart_that_was_not_asked_for():
    app = AppTest.from_file(PAGES / "noisy_boundaries.py", default_timeout=60).run()
    assert len(charts(app)) == 1
    assert app.tabs[0].markdown[0].value == noisy.PRESETS[0].question
    assert_reproduced(app)
