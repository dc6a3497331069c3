"""The plane, its controls and its curves."""

import numpy as np
import streamlit as st

from gclass.analysis.error.headline import the_rule
from gclass.analysis.regions import Regions
from gclass.figures.regions import regions_caption, regions_figure
from gclass.ui.regions.plane import feature_controls
from gclass.ui.shell import results
from gclass.ui.shell.detail import clicked_in, open_curves
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.views import empty_state, lead_with_error, reproduce
from gclass.ui.shell.widgets import opened, plain, switch, table, wrapping_columns
from gclass.words import counted


def regions_page(space: Workspace) -> None:
    analysis, top = results.analysis(space), st.container()
    with top:
        results.error(space)
    controls, plot = wrapping_columns([2, 5], 220, key="regions_layout")
    with controls, st.container(horizontal=True):
        on_scores = switch("Plane", ["Features", "Scores"], key="plane") == "Scores"
        is_many = len(space.study.data.classes) > 2
        everyone = is_many and switch("Classes", ["Pair", "All"], key="classes") == "All"
    pair, subject = (None, "None") if everyone else (space.pair, "pair")
    has_level = space.settings.traits.has_level
    with top:
        lead_with_error(space, [analysis.count_headline(pair)] if has_level else [])
    code = [f"print(analysis.count_headline({subject}))"] * has_level
    # A plane needs selected features, and a pair's held-out scores need them in the folds too.
    is_doubtful = analysis.selects_nothing(pair) or (on_scores and pair is not None)
    with plot:
        is_empty = is_doubtful and empty_state(analysis.emptiness(pair))
    if not is_empty:
        if on_scores:
            regions, call = analysis.score_plane(pair), f"score_plane({subject})"
        else:
            with controls:
                features = feature_controls(space, analysis.candidates(pair))
            regions = analysis.feature_plane(pair, features)
            call = f"feature_plane({subject}, {features})"
        code.append(f"curves = analysis.{call}.table()")
        with controls:
            asked = _error_button(regions, analysis.curve_noun)
        with plot:
            caption = regions_caption(regions, the_rule(space.settings.rule), analysis.curve_noun)
            caption = f"{plain(caption)} Click a point to open it."
            clicked = clicked_in(regions_figure(regions), caption, key="regions")
        open_curves(space, asked if clicked is None else [clicked])
        if fold := opened("The curves, nearest to the boundary first"):
            with fold:
                table(regions.table(), "regions")
    reproduce(space, lambda: "\n".join(code))


def _error_button(regions: Regions, noun: str) -> list[int]:
    """The rows of all the plane's errors, the worst first, once they are asked for."""
    wrong = np.flatnonzero(regions.wrong)
    label = f"Open the {counted(len(wrong), noun, f'{noun}s')} called wrongly"
    if not len(wrong) or not st.button(label, key="open_errors", wrap=True):
        return []
    return regions.rows[wrong[np.argsort(regions.margin[wrong], kind="stable")]].tolist()
