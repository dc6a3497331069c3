"""The plane, its controls and its curves."""

import numpy as np
import streamlit as st

from gclass.analysis.error.guesses import Emptiness, empty_selection
from gclass.analysis.error.headline import the_rule
from gclass.analysis.regions import Regions
from gclass.analysis.training import Pair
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
    with plot:
        is_empty = empty_state(_emptiness(space, pair, on_scores))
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
            asked = _error_button(regions)
        with plot:
            caption = regions_caption(regions, the_rule(space.settings.rule), analysis.curve_noun)
            caption = f"{plain(caption)} Click a point to open it."
            clicked = clicked_in(regions_figure(regions), caption, key="regions")
        open_curves(space, asked if clicked is None else [clicked])
        if fold := opened("The curves, nearest to the boundary first"):
            with fold:
                table(regions.table(), "regions")
    reproduce(space, lambda: "\n".join(code))


def _emptiness(space: Workspace, pair: Pair | None, on_scores: bool) -> Emptiness | None:
    """A plane of features needs some to be selected, and a pair's scores need its folds' too."""
    analysis = results.analysis(space)
    if not space.settings.traits.has_level:
        return None
    if pair is None:
        return None if analysis.candidates(None).selected else analysis.emptiness()
    return analysis.emptiness(pair) if on_scores else empty_selection(analysis.selection(pair))


def _error_button(regions: Regions) -> list[int]:
    """The rows of all the plane's errors, the worst first, once they are asked for."""
    wrong = np.flatnonzero(regions.wrong)
    label = f"Open the {counted(len(wrong), 'wrong call', 'wrong calls')}"
    if not len(wrong) or not st.button(label, key="open_errors", icon=":material/search:"):
        return []
    return regions.rows[wrong[np.argsort(regions.margin[wrong], kind="stable")]].tolist()
