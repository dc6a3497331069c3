"""Choosing the model that judges: a saved one, or one fitted to the loaded cohort."""

from dataclasses import replace

import streamlit as st

from gclass.analysis.settings import MODEL_RULES, MOST_ACCURATE, RULES
from gclass.analysis.training import training_set
from gclass.errors import GclassError
from gclass.evaluate.conformal import DEFAULT_LEVEL
from gclass.io import Upload
from gclass.model.format.container import SUFFIX
from gclass.model.storage import fingerprint, model_to_bytes
from gclass.project.project import Project
from gclass.project.worklist import Review
from gclass.ui.case.reports import off_page
from gclass.ui.error.aims import aim_controls, stale_aims_warning
from gclass.ui.shell import results
from gclass.ui.shell.cache import cached
from gclass.ui.shell.failures import explained
from gclass.ui.shell.session import bound, drop_zone, saving
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import plain
from gclass.words import distinct

LEVELS = (0.5, 0.6, 0.66, 0.75, 0.8, 0.85, DEFAULT_LEVEL, 0.95, 0.99)


def model_panel(space: Workspace) -> Review:
    """Load a model, or choose and save the cohort's."""
    project, saved = space.project, space.project.model
    # A new key folds the panel away once a file has been dropped in it.
    panel = st.expander(
        f"Model: {plain(saved.name) if saved else 'load or save'}",
        expanded=not saved and not _has_cohort(space),
        key=f"case_panel_{saved and saved.digest[:8]}",
        on_change="rerun",
    )
    with panel:
        drop_zone(
            "Saved model",
            "case_model_file",
            lambda files: project.add_model(files[0]),
            help="Without one, a model is fitted to the data set in the sidebar.",
        )
        if project.models:
            _saved_models(project)
        level = st.select_slider(
            "Keep the true class in",
            LEVELS,
            DEFAULT_LEVEL,
            format_func="{:.0%} of cases".format,
            key="case_level",
            help="A higher level rules out fewer classes, so more verdicts are indeterminate.",
            bind="query-params",
            persist_state="session",
        )
        rule = st.session_state.get("case_rule", MOST_ACCURATE) if saved else _rule()
        if rule == "adaptive" and not saved:
            _training_noise(space)
        known = project.settings.training_noise if rule == "adaptive" else None
        settings = replace(space.settings, noise=space.noise_kind, training_noise=known)
        review = Review(
            project,
            lambda: space.cohort,
            settings.for_rule(rule),
            saved,
            level,
            cached,
            None if settings.corrects_training else lambda: results.validation(space, rule),
        )
        if panel.open and not saved and _has_cohort(space):
            with explained():
                aim_controls(space)
                _save_buttons(space, review)
    if not saved and _has_cohort(space):
        stale_aims_warning(space)
    return review


def _rule() -> str:
    return st.selectbox(
        "Rule for reviews",
        MODEL_RULES,
        MODEL_RULES.index(MOST_ACCURATE),
        format_func=lambda name: RULES[name].title,
        key="case_rule",
        help="The cohort's models have their own rule. The FDR rules take their level from "
        "the sidebar.",
        bind="query-params",
        persist_state="session",
    )


def _training_noise(space: Workspace) -> None:
    """Offered where replicates can show the noise, and kept so that it can be taken back."""
    project = space.project
    is_on = project.settings.training_noise is not None

    def choose(is_noisy: bool) -> None:
        project.set_settings(training_noise="replicates" if is_noisy else None)

    if is_on or (_has_cohort(space) and space.raw.is_curve and space.raw.groups is not None):
        st.checkbox(
            "New cases are cleaner than the cohort",
            help="The rule then allows for the cohort's noise, as its replicates show it.",
            **bound("case_training_noise", is_on, choose),
        )


def _saved_models(project: Project) -> None:
    models = [None, *project.models]
    titles = distinct([model.name if model else "The cohort's model" for model in models])
    by_title = dict(zip(titles, models, strict=True))
    shown = titles[models.index(project.model)]
    use = bound("case_model", shown, lambda title: project.use_model(by_title[title]))
    st.selectbox("Judge new cases by", titles, **use)
    if model := project.model:
        remove = saving(project.remove_model)
        st.button("Remove this model", on_click=remove, args=(model,), type="tertiary")


def _has_cohort(space: Workspace) -> bool:
    try:
        cached(training_set, space.raw)
    except GclassError:
        return False
    return True


def _save_buttons(space: Workspace, review: Review) -> None:
    """The whole cohort's model is fitted only when it is asked for."""
    latest = off_page(space, review)
    keep = st.checkbox(
        "Include the training curves",
        key="case_keep_curves",
        help="Later reviews then show the nearest ones. IDs are never saved.",
    )

    def content() -> bytes:
        cohort = latest().fitted()
        return model_to_bytes(cohort.model.with_curves(cohort.training) if keep else cohort.model)

    def freeze() -> None:
        name = f"model {fingerprint(review.fitted().model)[:4]}{SUFFIX}"
        review.project.add_model(Upload(name, content()))

    st.download_button(
        "Save the model",
        content,
        f"model{SUFFIX}",
        "application/octet-stream",
        key="case_save",
        on_click="ignore",
        icon=":material/save:",
    )
    st.button(
        "Keep it in the project",
        on_click=saving(freeze),
        help="New cases are then judged by this very model, whatever becomes of the cohort.",
    )
    if not review.settings.corrects_training:
        st.caption(f"{results.headline_error(space, review.settings.rule)}.")
