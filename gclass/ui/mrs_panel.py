"""The Data page's section for MR spectra: their quality, manual phase, and an example to copy."""

import math
from dataclasses import replace

import streamlit as st

from gclass.analysis import quality
from gclass.mrs.grid import PIVOT_PPM
from gclass.simulate.brain import cohort_zip
from gclass.ui.cache import cached
from gclass.ui.state import current_preparation, set_preparation, workspace
from gclass.ui.widgets import table

_STEEPEST = 60.0


def mrs_panel() -> None:
    """Everything about the workspace's MR spectra that other curves do not have."""
    _phase_controls()
    table(cached(quality.quality_table, workspace().raw), "quality", height=280)
    st.caption(
        "SNR is the tallest signal between 0.5 and 4 ppm over the noise's deviation. Linewidth is "
        "that of the tallest singlet, at half height. Residual water, now removed, is given as a "
        "multiple of the tallest signal."
    )
    example_download()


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


def _phase_controls() -> None:
    preparation = current_preparation()
    # The preparation is the one record of these values: a link or other data may have changed it.
    st.session_state.update(
        mrs_phase0=math.remainder(preparation.phase0, 360),
        mrs_phase1=float(min(max(preparation.phase1, -_STEEPEST), _STEEPEST)),
        mrs_magnitude=preparation.magnitude,
    )
    zero, first, magnitude = st.columns(3, vertical_alignment="center", gap="medium")
    sliders = (
        (zero, "phase0", "Zero-order phase (°)", 180.0, "Turns every spectrum alike"),
        (first, "phase1", "First-order phase (° per ppm)", _STEEPEST, f"Zero at {PIVOT_PPM:g} ppm"),
    )
    for column, step, label, limit, meaning in sliders:
        column.slider(
            label,
            -limit,
            limit,
            step=1.0,
            format="%g",
            key=f"mrs_{step}",
            help=f"{meaning}, on top of each spectrum's automatic phase.",
            disabled=preparation.magnitude,
            on_change=_store,
            args=(step,),
        )
    magnitude.toggle(
        "Magnitude spectra",
        key="mrs_magnitude",
        help="A baseline that needs no phase. Its lines are broader, and lactate loses its sign.",
        on_change=_store,
        args=("magnitude",),
    )


def _store(step: str) -> None:
    set_preparation(replace(current_preparation(), **{step: st.session_state[f"mrs_{step}"]}))
