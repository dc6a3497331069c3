"""Two features' regions, learned from noisy points with and without correction."""

import numpy as np
import streamlit as st

from gclass.analysis.error.headline import Headline
from gclass.analysis.naming import sample_noun
from gclass.analysis.noise import plane
from gclass.analysis.noise.plane import Plane
from gclass.analysis.regions import candidates
from gclass.analysis.settings import FDR_LEVELS, Settings
from gclass.errors import InputError
from gclass.figures import noise as figures
from gclass.figures.style import class_colours
from gclass.noise import NoiseModel
from gclass.ui.data.curve import chart_of_curves
from gclass.ui.noise import controls
from gclass.ui.noise.controls import StudiedNoise
from gclass.ui.noise.experiment import STUDY_CODE, two_feature_chart, two_feature_errors
from gclass.ui.shell.cache import cached
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import chart, headline, opened, plain, wrapping_columns

_SHARE = "Noise ÷ spread within a class"
_FEW_SAMPLES = 200
# Under this, the noise is less than a tenth of a class's variance.
_LITTLE_NOISE = 0.3


def two_features_view(space: Workspace) -> str:
    """Draw the regions and, if the noise is added, the errors; return the Python for both."""
    study, pair = space.study, space.pair
    # The most lenient level, so that the list of features is long and follows no slider.
    ranking = Settings("linear", FDR_LEVELS[-1], variant=space.settings.variant)
    offered = cached(candidates, study, pair, ranking).choices
    with st.container(horizontal=True, gap="medium", vertical_alignment="bottom"):
        is_added, noisy_future = controls.noise_is_added(), controls.future_is_noisy()
        method = controls.correction()
        features, orientation = controls.plane_controls(study, pair, offered, method)
    noise = controls.studied_noise(space, as_read=False)
    headline_slot = st.container()
    view = given = cached(plane.plane, study, pair, features)
    code = STUDY_CODE.format(noise.code) + f"view = plane.plane(study, pair, {features})\n"
    level, before = noise.level, None
    if is_added:
        view = cached(plane.blurred, cached(plane.with_errors, study, given, noise.unit), level)
        clean = next(iter(cached(plane.baselines, given, method, orientation).values()))
        before = view.surface(clean.fitted)
        code += "view = plane.blurred(plane.with_errors(study, view, noise), level)\n"
    else:
        with headline_slot:
            level = _possible_level(space, view, noise)
    in_plane = cached(plane.feature_noise, study, given, noise.unit, level)
    code += f"""in_plane = plane.feature_noise(study, view, noise, {level})
uncorrected = plane.baselines(view, {method!r}, {orientation})
"""
    naive, regions = cached(plane.baselines, view, method, orientation), {}
    moved, caption = "–", _caption(view, noisy_future, sample_noun(study.data))
    try:
        regions = cached(plane.corrected, view, in_plane, method, orientation)
    except InputError as error:
        caption = f"**{plain(error)}**"
    else:
        moved = f"{plane.changing_side(naive, regions):,} of {len(view.points):,}"
        code += f"""regions = plane.corrected(view, in_plane, {method!r}, {orientation})
rule = regions["Corrected"].fitted  # predicts True for pair[1]
moved = plane.changing_side(uncorrected, regions)
print(f"Curves that change side: {{moved:,}} of {{len(view.points):,}}")
"""
    changed = Headline("Curves that change side", moved, "between the pictures")
    with headline_slot:
        if is_added:
            code += two_feature_errors(space, noise, method, noisy_future, changed)
        else:
            shares = " and ".join(f"{share:.2f}" for share in view.noise_share(in_plane))
            apart = all(next(iter(naive.values())).predicted == view.second)
            advice = "Advice", *_advice(view, in_plane, noisy_future, apart)
            headline((_SHARE, shares, "across and upward"), changed, advice)
            code += f'print("{_SHARE}:", *map("{{:.2f}}".format, view.noise_share(in_plane)))\n'
    figure = figures.regions_figure(view, naive, regions, class_colours(study.data.classes), before)
    chart_of_curves(space, figure, caption, key="noise_regions")
    if is_added and (fold := opened("The errors at each level")):
        with fold:
            two_feature_chart(space, noise, method, noisy_future)
    if fold := opened("The noise in the upward feature"):
        with fold:
            _profile(in_plane, regions["Corrected"].fitted if regions else None)
    return code


def _possible_level(space: Workspace, view: Plane, noise: StudiedNoise) -> float:
    level = cached(plane.possible_level, space.study, view, noise.unit, noise.level)
    if level != noise.level:
        st.info(
            f"At level {noise.level:g} the noise would be wider than the classes are in these "
            f"features, so it cannot be in them. The regions use level {level:g}."
        )
    return level


def _caption(view: Plane, noisy_future: bool, noun: str) -> str:
    said = "The regions that suit the noisy points, and those for curves without this noise."
    if noisy_future:
        said = "**Do not correct:** for curves as noisy as these points, it hurts."
    if view.fewest_samples < _FEW_SAMPLES:
        said += f" Chance moves these boundaries: a class has {view.fewest_samples} {noun}s."
    if max(np.bincount(view.second)) > figures.MOST_MARKERS:
        said += f" At most {figures.MOST_MARKERS} points of a class are drawn."
    return f"{said} Click a point to open its curve."


def _advice(view: Plane, noise: NoiseModel, noisy_future: bool, apart: bool) -> tuple[str, str]:
    if noisy_future:
        return "Do not correct", "future curves will have this noise too"
    if view.noise_share(noise).max() < _LITTLE_NOISE:
        return "Little to gain", "this noise hardly blurs the two features"
    if apart:
        return "Little to gain", "the classes do not overlap here"
    if view.fewest_samples < _FEW_SAMPLES:
        return "Too few to tell", "in two features, a gain takes hundreds of samples"
    return "Correcting may pay", "a rule of thumb: only clean curves can show it"


def _profile(noise: NoiseModel, fitted: object) -> None:
    shapes = cached(plane.profile, noise, 1, fitted)
    left, right = wrapping_columns([1, 1], 300, key="noise_profile")
    with left:
        caption = f"Its scale is {noise.scales(2)[1]:.3g}."
        chart(figures.density_figure(shapes), caption, key="density")
    if shapes.kernels:
        with right:
            caption = "The kernel replaces each curve; deeper dips undo more blur."
            chart(figures.kernel_figure(shapes), caption, key="kernel")
