"""A sample's maps on the Case page, and the spectrum that a click opens."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gclass.analysis.export import to_csv
from gclass.figures.maps import (
    CLASSES_CAPTION,
    PROBABILITY_CAPTION,
    classes_figure,
    probability_figure,
)
from gclass.project.cases import Case
from gclass.review.case import CaseReview
from gclass.review.naming import report_file
from gclass.ui.data.curve import reveal
from gclass.ui.shell.images import on_click
from gclass.ui.shell.widgets import chart, plain, wrapping_columns


def maps_panel(case: Case, result: CaseReview) -> tuple[Case | None, DeltaGenerator]:
    """Draw one of the case's maps. Returns the spectrum that is open, and the place beside it."""
    state, maps = st.session_state, {judged.name: judged for judged in result.maps}
    judged = result.maps[0]
    row = st.container(horizontal=True, vertical_alignment="bottom")
    if len(maps) > 1:
        judged = maps[row.selectbox("Map", list(maps), key=f"case_map_{case.code}", width=170)]
    count = len(judged.rows)
    key = f"case_spectrum_{case.code}_{judged.rows[0]}_{count}"
    name = row.selectbox(
        "Show",
        ["", *dict.fromkeys([*judged.telling_classes, *judged.classes])],
        format_func=lambda name: f"Probability of {name}" if name else "Classes",
        key=f"case_map_class_{case.code}",
        width=220,
    )
    row.number_input(
        "Open spectrum", 1, count, None, key=key, placeholder="Click the map", width=170
    )
    opened = state[key] - 1 if state.get(key) else None
    if opened is not None:
        row.button("Close", on_click=lambda: state.update({key: None}), type="tertiary")
    image, beside = wrapping_columns([1, 1], 300, key="case_images")
    with image:
        figure = (
            probability_figure(judged, name, opened) if name else classes_figure(judged, opened)
        )
        chart(figure, key="case_image")
        st.markdown(plain(judged.summary()))
        st.caption(PROBABILITY_CAPTION if name else CLASSES_CAPTION)
        st.download_button(
            "Download CSV",
            lambda: to_csv(judged.table()),
            report_file(judged.name, case.code, "map", ".csv"),
            "text/csv",
            on_click="ignore",
            icon=":material/download:",
            type="tertiary",
        )
        on_click(
            judged.raster, ["case_image"], lambda at: state.update({key: at + 1}), key="clicks"
        )
    beside = beside.container(key="case_beside", gap="xsmall")
    if opened is None:
        beside.caption("All its spectra together")
        return None, beside
    x, y = judged.raster.places[opened]
    beside.caption(f"The spectrum at x {x:.10g}, y {y:.10g}")
    reveal("case_beside", opened)
    id, place = str(judged.ids[opened]), int(judged.rows[opened])
    return replace(case, name=id, row=place, rows=(), is_map=False), beside
