"""A page shows just the controls that act on it."""

from dataclasses import replace

import numpy as np
import pytest

from gclass.ui.noise.controls import VIEWS
from tests.cohorts import patient_cohort
from tests.ui.charts import charts
from tests.ui.text import listed_rows
from tests.ui.visitors import arrived

pytestmark = pytest.mark.usefixtures("computed_once")

MOVES = {
    "fdr": 0.3,
    "variant": "published",
    "wavelet": "haar",
    "noise_kind": "cauchy",
    "noise_level": 2.0,
}
ERROR_VIEWS = ("Error by FDR level", "By sample", "Will it hold elsewhere?", "Angle α")
ERROR_VIEWS += ("How many more spectra?", "Scores and confusion", "Compare rules")
PLACES = [
    *((page, {}) for page in ("summary", "data", "features", "regions", "case")),
    ("features", {"features_view": "What the rule uses"}),
    ("regions", {"classes": "All", "rule": "Linear FDR"}),
    ("features", {"rule": "Quadratic FDR"}),
    ("case", {"case_view": "Checks"}),
    ("case", {"case_rule": "Linear FDR"}),
    *(("error", {"error_view": view}) for view in ERROR_VIEWS),
    *(("noise", {"noise_view": view}) for view in VIEWS),
]


def cohort():
    data = patient_cohort(patients=18, curves=1, gap=4, points=32)
    third = np.arange(len(data)) % 3 == 0
    values = data.values + 1.5 * third[:, None] * (np.arange(32) > 26)
    meta = {"age": data.meta["age"]}
    return replace(data, values=values, labels=np.where(third, "other", data.labels), meta=meta)


def picture(app):
    main = arrived(app.run()).main
    texts = [each.value for kind in (main.metric, main.markdown, main.caption) for each in kind]
    return texts, charts(app), [str(table.value) for table in main.dataframe], listed_rows(main)


def move(app, keys):
    if "pair" in keys:
        app.session_state["workspace"].cohort.choose_pair("ill", "well")
    app.session_state["pending"] = {key: MOVES[key] for key in keys if key in MOVES}
    return picture(app)


@pytest.mark.parametrize(("page", "query"), PLACES, ids=str)
def test_hidden_controls_change_nothing_and_those_shown_do(open_page, page, query):
    app = open_page(page, cohort(), **{"rule": "Adaptive"} | query)
    controls = [*app.sidebar.selectbox, *app.sidebar.select_slider]
    shown = {control.key.removesuffix("_0") for control in controls}
    before = picture(app)
    assert move(app, {*MOVES, "pair"} - shown) == before
    # Other tests or another density can leave every figure as it is.
    for key in sorted(shown & {"fdr", "noise_level", "pair"}):
        after = move(app, {key})
        assert after != before, key
        before = after
