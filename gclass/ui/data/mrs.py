"""The Data page's section for MR spectra: their quality, manual phase, and an example to copy."""

import streamlit as st

from gclass.analysis import quality
from gclass.analysis.editing import Edits
from gclass.figures.data.phase import phase_figure
from gclass.prepare import Preparation
from gclass.project.store import digest_of
from gclass.simulate.brain import cohort_zip
from gclass.ui.data.corrections import echo_time_input, phase_sliders
from gclass.ui.data.curve import exclude_button, take_back_button
from gclass.ui.data.options import flip_control
from gclass.ui.data.request import answer
from gclass.ui.shell.cache import cached
from gclass.ui.shell.session import bound
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import chart, plain, table, wrapping_columns
from gclass.ui.shell.wording import TITLES


def mrs_panel(space: Workspace) -> str:
    """Everything about the workspace's MR spectra that other curves do not have."""
    data, magnitude = space.raw, space.settings.preparation.magnitude
    rows = cached(quality.quality_table, data)
    controls, picture = wrapping_columns([1, 3], 200, key="mrs_layout")
    # A selection is a line's number, so it must not outlive the lines' order.
    ids = data.ids[rows.index].tolist()
    key = f"mrs_rows_{digest_of(repr(ids).encode())[:16]}"
    shown = table(
        rows,
        "quality",
        height=250,
        placeholder="",
        key=key,
        on_select="rerun",
        selection_mode="single-row",
    )
    for line in shown.selection.rows:
        st.session_state["mrs_ticked"] = ids[line]
    name = ticked if (ticked := st.session_state.get("mrs_ticked", "")) in ids else ids[0]
    with controls:
        if space.cohort.snapshot.reading:
            flip_control(space.project.source.options, space.loaded, answer, "mrs")
        st.markdown(f"**{plain(name)}**")
        exclude_button(space, name)
        phase_sliders(space.cohort, name, disabled=magnitude)
        with st.popover(TITLES["echo_time"], type="tertiary"):
            echo_time_input(space.cohort, name)
        st.toggle(
            TITLES["magnitude"],
            help="For the whole cohort: a baseline that needs no phase. Its lines are broader, "
            "and lactate loses its sign.",
            **bound("mrs_magnitude", magnitude, lambda on: space.prepare(magnitude=on)),
        )
    automatic = space.loaded.take(space.loaded.ids == name)
    own = Edits(phases=space.cohort.edits.phases).apply(automatic)
    chosen = space.settings.preparation
    manual = Preparation(phase0=chosen.phase0, phase1=chosen.phase1, magnitude=magnitude)
    with picture:
        chart(
            phase_figure(automatic, manual.apply(own)),
            "Well-phased peaks stand upright and symmetric. Tick a row below to see and turn it.",
            key="mrs_spectrum",
        )
    take_back_button(space)
    st.caption(
        "SNR is the tallest signal between 0.5 and 4 ppm over the noise's deviation. Linewidth is "
        "that of the tallest singlet, at half height. Residual water, now removed, is given as a "
        "multiple of the tallest signal. Shift is how far the peaks lay from where the file put "
        "them, and misfit the share of their power that a brain's signals do not explain."
    )
    example_download()
    return """
from gclass.analysis.quality import quality_table

print(quality_table(raw).to_string(index=False))
"""


def example_download() -> None:
    """The simulated cohort as the files that a user would bring."""
    st.download_button(
        "Example files: a simulated cohort",
        cohort_zip,
        "simulated_brain_cohort.zip",
        "application/zip",
        help="One NIfTI-MRS file per spectrum, and the label sheet that goes with them.",
        on_click="ignore",
        icon=":material/download:",
    )
