"""What the sidebar offers of noise."""

import streamlit as st

from gclass.analysis.noise.plane import METHODS
from gclass.noise import densities

NOISE_LEVELS = (0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1.0, 1.5, 2.0, 4.0, 8.0, 16.0)
NAMED, REPLICATES, ERRORS = "A named density", "From replicates", "From an error sample"
PURPOSES = "\n".join(f"- **{k.capitalize()}:** {text}" for k, text in densities.PURPOSES.items())


def link_restored_choices() -> None:
    """Put the Noise page's own choices, as the project brought them back, into a new tab's address.

    Streamlit links a value that code has set only if its widget was there in an earlier run.
    """
    state = st.session_state
    linked = {key: state.get(key) for key in ("noise_is", "future")}
    linked["correction"] = METHODS.get(state.get("correction", ""))
    if missing := {
        key: text for key, text in linked.items() if text and key not in st.query_params
    }:
        st.query_params.update(missing)
