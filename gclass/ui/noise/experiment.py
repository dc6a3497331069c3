"""What correction gains when noise is added to the training curves on purpose."""

import numpy as np
import pandas as pd
import streamlit as st

from gclass.analysis.error.headline import Headline, the_rule
from gclass.analysis.naming import error_name, rule_name, sample_noun
from gclass.analysis.noise import experiment
from gclass.analysis.noise.experiment import Experiment, Outcome
from gclass.analysis.noise.headlines import training_headlines
from gclass.figures.noise import experiment_figure
from gclass.noise.restoration import FEWEST_POINTS
from gclass.ui.noise.controls import WHOLE_CURVES, StudiedNoise, future_is_noisy, studied_noise
from gclass.ui.shell.cache import cached
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import chart, headline, opened, table, wrapping_columns

_TWO_FEATURE_RULE = "Two-feature rule"
_REFITTED_LEVELS = (0.0, 2.0, 8.0)
STUDY_CODE = """
from gclass.analysis.noise import experiment, plane
from gclass.analysis.noise.headlines import training_headlines
from gclass.analysis.training import Study
{}
study = Study(data, settings.wavelet_for(data))
"""


def whole_curves_view(space: Workspace) -> str:
    """Draw the errors of a rule on whole curves; return the Python that repeats them."""
    noise = studied_noise(space, as_read=False)
    numbers, choice = wrapping_columns([3, 1], 210, key="noise_training")
    with choice:
        noisy_test = future_is_noisy()
    can_filter = space.data.is_curve and len(space.data.axis) >= FEWEST_POINTS
    rule = "adaptive" if space.settings.rule == "adaptive" and can_filter else "linear"
    with numbers:
        outcome, how, call = (_adaptive if rule == "adaptive" else _linear)(
            space, noise, noisy_test
        )
        headline(*training_headlines(outcome, space.study.data, rule_name(rule), noise.level))
        advice = " Too few features may pass: try a higher FDR level." * (rule == "linear")
        _say_if_guessing(outcome, advice)
    if rule != space.settings.rule:
        how += f" There is none for {the_rule(space.settings.rule)}, so the linear one stands in."
    _draw(space, outcome, noise, noisy_test, how)
    if fold := opened("The errors at each level"):
        with fold:
            _table(outcome)
    return STUDY_CODE.format(noise.code) + _code(outcome, call, rule_name(rule))


def _linear(space: Workspace, noise: StudiedNoise, noisy_test: bool) -> tuple[Outcome, str, str]:
    """The outcome, its correction in words, and the call that gives it."""
    options = noisy_test, space.settings.fdr, space.settings.variant
    given = _trial(space, noise), noise.levels, *options
    outcome = cached(experiment.whole_curves, *given, label="Validating")
    how = "The correction takes the noise's variance out of each coefficient's."
    if noise.kind == "cauchy":
        how = "Cauchy noise has no variance to take out, so the correction clips wild points."
    return outcome, how, f"whole_curves(trial, levels, {', '.join(map(repr, options))})"


def _adaptive(space: Workspace, noise: StudiedNoise, noisy_test: bool) -> tuple[Outcome, str, str]:
    """Likewise. Every level needs its own fits, so there are few."""
    trial, refit = _trial(space, noise), experiment.adaptive_curves
    outcomes = [
        cached(refit, trial, level, label=f"Refitting at level {level:g}")[noisy_test]
        for level in sorted({*_REFITTED_LEVELS, noise.level})
    ]
    how = "The correction trains the rule on filtered copies of each curve too."
    each = f"experiment.adaptive_curves(trial, each)[{noisy_test}]"
    return experiment.joined(outcomes), how, f"joined([{each} for each in levels])"


def two_feature_errors(
    space: Workspace, noise: StudiedNoise, method: str, noisy_test: bool, beside: Headline
) -> str:
    """Draw a two-dimensional method's headline errors; return the Python that repeats them."""
    trial = _trial(space, noise)
    outcome = experiment.joined(
        [
            cached(experiment.two_features, trial, (level,), method, label="Validating")[noisy_test]
            for level in (0.0, noise.level)
        ]
    )
    figures = training_headlines(outcome, space.study.data, _TWO_FEATURE_RULE, noise.level)
    call = f"two_features(trial, levels, {method!r})[{noisy_test}]"
    headline(*figures, beside)
    _say_if_guessing(outcome)
    return _code(outcome, call, _TWO_FEATURE_RULE)


def two_feature_chart(space: Workspace, noise: StudiedNoise, method: str, noisy_test: bool) -> None:
    """The same errors at every level, each of which takes its own fits."""
    given = _trial(space, noise), noise.levels, method
    outcome = cached(experiment.two_features, *given, label="Validating")[noisy_test]
    how = "The rule takes each training fold's best two features."
    if np.isnan(outcome.corrected).any():
        how += " Gaps are levels at which the noise drowns a feature in some fold."
    if noise.kind == "cauchy" and space.study.basis.wavelet:
        how += (
            " A wavelet adds up its points' Cauchy spikes, so they must go before it: "
            f"**{WHOLE_CURVES}** clips them, and **Remove spikes** on Data takes real ones."
        )
    _draw(space, outcome, noise, noisy_test, how)
    _table(outcome)


def _say_if_guessing(outcome: Outcome, advice: str = "") -> None:
    if outcome.interval(outcome.naive)[1, 0] >= 0.5:
        st.info(f"With no noise added, this rule may be merely guessing on this pair.{advice}")


def _trial(space: Workspace, noise: StudiedNoise) -> Experiment:
    return cached(experiment.set_up, space.study, space.pair, noise.unit, label="Adding noise")


def _draw(
    space: Workspace, outcome: Outcome, noise: StudiedNoise, noisy_test: bool, how: str
) -> None:
    data, count = space.study.data, len(np.unique(_trial(space, noise).sample))
    folds = "training and test folds alike" if noisy_test else "training folds only"
    chart(
        experiment_figure(outcome, noise.level, error_name(data, by_sample=False)),
        f"{noise.name} is added to the {folds}. {how} Bands are 95% intervals. These are "
        f"{count:,} {sample_noun(data)}s of this pair in at most five folds of their own, so the "
        "Error page's figure can differ.",
        key="experiment",
    )


def _table(outcome: Outcome) -> None:
    columns = ("Level", "Without correction", "With correction")
    frame = pd.DataFrame(dict(zip(columns, outcome[:3], strict=True)))
    table(frame, "noise_experiment", shares=columns[1:])


def _code(outcome: Outcome, call: str, rule: str) -> str:
    return f"""
levels = {tuple(outcome.levels.tolist())}
trial = experiment.set_up(study, pair, noise)
outcome = experiment.{call}
for figure in training_headlines(outcome, study.data, {rule!r}, level):
    print(figure)
"""
