"""Which of the sidebar's controls act on each page and tab."""

import streamlit as st

from gclass.analysis.settings import MOST_ACCURATE, RULES
from gclass.ui.shell.state import Workspace

_LEVEL = {"fdr", "variant"}
_NOISE = {"noise_kind", "noise_level"}
# Beside the rule's own: some tabs show an FDR rule whichever is chosen, and some all classes.
_ON_ERROR = {
    "": {"pair", "variant"},
    "By sample": set(),
    "Will it hold elsewhere?": set(),
    "Angle α": {"pair", *_LEVEL},
    "How many more spectra?": set(),
    "Scores and confusion": {"pair"},
    "Compare rules": _LEVEL,
    "Report": {"pair", *_LEVEL},
}


def acting(page: str, space: Workspace) -> set[str]:
    """The keys of the controls, and "pair". The data set acts everywhere."""
    rule = {"rule"} | _taken_by(space.settings.rule)
    if page == "Data":
        return set()
    if page == "Summary":
        return {"pair", "wavelet", *_LEVEL}
    if page == "Noise":
        view = _open_tab("noise_view")
        if view.endswith("two features"):
            return {"noise_source", *_NOISE, "pair", "wavelet", "variant"}
        return {"noise_source", *_NOISE, *rule} | ({"pair"} if "whole" in view else set())
    if page == "Case":
        noise = _NOISE if _open_tab("case_view") == "Checks" else set()
        if space.project.model:
            return noise
        return {"noise_kind", *noise} | _taken_by(_case_rule())
    if page == "Error":
        view = _open_tab("error_view")
        return rule | _ON_ERROR.get(view, _ON_ERROR[""])
    shows_all = page == "Regions" and _open_tab("classes") == "All"
    return rule if shows_all else {"pair", *rule}


def _taken_by(rule: str) -> set[str]:
    return {"wavelet"} | (_LEVEL if RULES[rule].has_level else set())


def _open_tab(key: str) -> str:
    """Tabs are drawn after the sidebar, so a link's has not reached the session yet."""
    return st.session_state.get(key) or st.query_params.get(key, "")


def _case_rule() -> str:
    titles = {rule.title: name for name, rule in RULES.items()}
    return titles.get(st.query_params.get("case_rule", "")) or st.session_state.get(
        "case_rule", MOST_ACCURATE
    )
