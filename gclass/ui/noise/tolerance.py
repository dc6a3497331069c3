"""The Noise page's opening view: how good must a new scan be?"""

from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from gclass.analysis.naming import error_name, sample_noun
from gclass.analysis.noise.cases import NoisyCases
from gclass.analysis.noise.estimate import NoiseEstimate, UnitNoise
from gclass.analysis.noise.headlines import tolerance_headlines
from gclass.analysis.noise.tolerance import NoiseTolerance, tolerances
from gclass.analysis.settings import FDR_LEVELS, Settings
from gclass.analysis.training import Study
from gclass.dataset import Dataset
from gclass.figures.noise import tolerance_figure
from gclass.types import Progress
from gclass.ui.noise.controls import StudiedNoise, studied_noise
from gclass.ui.shell.cache import cached
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import chart, headline, opened, switch, table

_RISES = {"5 points": 0.05, "2 points": 0.02, "10 points": 0.1}
# With more, scoring every pair at every FDR level costs far more than one level does.
_MOST_CLASSES_FOR_EVERY_LEVEL = 8


def new_cases_view(space: Workspace) -> str:
    """Draw the error against the noise of new cases; return the Python that repeats it."""
    noise, study, rule = studied_noise(space, as_read=True), space.study, space.settings.rule
    found = _tolerance(space, noise)
    answer, plot = st.container(), st.container()
    rise = _RISES[switch("The error may rise by", list(_RISES), key="rise")]
    with answer:
        headline(*tolerance_headlines(found, study.data, rule, noise.level, rise))
        if found.is_near_guessing(rise):
            other = "another rule, or a higher FDR level" * space.settings.traits.has_level
            st.info(
                "With no noise added, this rule is too near guessing to say what noise costs."
                + f" Try {other}." * bool(other)
            )
    with plot:
        figure = tolerance_figure(found, noise.level, rise, error_name(study.data, by_sample=False))
        caption = _caption(found, noise, study.data, rise) + _unlike_the_error_page(found, study)
        chart(figure, caption, key="tolerance")
    if fold := opened("The errors at each level"):
        with fold:
            columns = {
                "Level": found.levels,
                "Signal-to-noise ratio": found.signal_to_noise(found.levels),
                "Without correction": found.uncorrected,
                "With correction": found.corrected,
            }
            frame = pd.DataFrame(columns).dropna(axis=1, how="all")
            table(frame, "noise_tolerance", shares=list(columns)[2:])
    return _code(noise, rise)


def _tolerance(space: Workspace, noise: StudiedNoise) -> NoiseTolerance:
    settings = space.settings.for_rule(space.settings.rule)
    fdr_levels = {settings.fdr}
    if settings.traits.has_level and len(space.raw.classes) <= _MOST_CLASSES_FOR_EVERY_LEVEL:
        fdr_levels |= set(FDR_LEVELS)
    any_level = replace(settings, fdr=Settings.fdr, noise=noise.kind)
    asked = space.raw, any_level, tuple(sorted(fdr_levels)), noise.unit, noise.levels
    label = "Judging held-out curves at every noise level"
    found = cached(_tolerances, *asked, label=label)[settings.fdr]
    if isinstance(noise.unit, NoiseEstimate):
        return replace(found, own_level=noise.unit.level)
    return found


def _tolerances(
    data: Dataset,
    settings: Settings,
    fdr_levels: tuple[float, ...],
    noise: UnitNoise,
    levels: tuple[float, ...],
    progress: Progress,
) -> dict[float, NoiseTolerance]:
    cases = cached(NoisyCases, data, settings.preparation, settings.noise, noise, levels)
    return tolerances(cases, settings, fdr_levels, progress)


def _caption(found: NoiseTolerance, noise: StudiedNoise, data: Dataset, rise: float) -> str:
    classes = "both" if len(found.samples) == 2 else f"all {len(found.samples)}"
    said = (
        f"{noise.name} is added to {found.sample_count:,} held-out {sample_noun(data)}s of "
        f"{classes} classes. Bands are 95% intervals. "
    )
    if found.corrected is None:
        return said + "A correction needs curves: these data do not show a case's own noise."
    return said + (
        "The correction removes spikes and filters each curve, as on the Case page. SNR is the "
        "mean curve's height over the noise's deviation; a scan needs enough to keep the error "
        f"within {100 * rise:g} points."
    )


def _unlike_the_error_page(found: NoiseTolerance, study: Study) -> str:
    """Why the error without noise need not be the Error page's; empty where it is."""
    noun, count = sample_noun(study.data), len(np.unique(study.sample))
    reasons = {
        f"gives each {noun} one verdict": count < len(study.sample),
        f"holds out all {count:,} {noun}s": found.sample_count < count,
        f"splits them {len(study.splits)} times": len(study.splits) > 1,
    }
    given = " and ".join(reason for reason, holds in reasons.items() if holds)
    return f" The Error page {given}, so its figure can differ." * bool(given)


def _code(noise: StudiedNoise, rise: float) -> str:
    is_measured = isinstance(noise.unit, NoiseEstimate)
    own = "found = replace(found, own_level=noise.level)\n" if is_measured else ""
    return f"""
from dataclasses import replace
from gclass.analysis.noise.headlines import tolerance_headlines
{noise.code}
levels = {noise.levels}
settings = replace(settings, noise={noise.kind!r})
found = gclass.noise_tolerance(raw, settings, levels=levels, noise=noise)
{own}for figure in tolerance_headlines(found, data, settings.rule, level, rise={rise}):
    print(figure)
"""
