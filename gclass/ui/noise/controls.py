"""The noise that the page studies, and the controls of its two views of noisy training."""

from dataclasses import dataclass

import streamlit as st

from gclass.analysis.features.selection import feature_label
from gclass.analysis.noise import estimate
from gclass.analysis.noise.estimate import NoiseEstimate, UnitNoise
from gclass.analysis.noise.plane import METHODS
from gclass.analysis.training import Pair, Study
from gclass.errors import InputError
from gclass.io import Upload
from gclass.noise import Noise
from gclass.project.project import Project
from gclass.ui.noise.sidebar import ERRORS, NAMED, NOISE_LEVELS, REPLICATES
from gclass.ui.shell.cache import cached
from gclass.ui.shell.session import drop_zone, saving
from gclass.ui.shell.state import Workspace, set_control
from gclass.ui.shell.widgets import plain, switch

NEW_CASES, WHOLE_CURVES, TWO_FEATURES = VIEWS = (
    "Noisier new cases",
    "Noisy training: whole curves",
    "Noisy training: two features",
)
_CLEANER, _ADDED = "Yes", "Added as a trial"
_DEMONSTRATION = {
    "data": "markers",
    "noise_view": TWO_FEATURES,
    "noise_source": NAMED,
    "noise_kind": "laplace",
    "noise_level": 0.5,
    "noise_is": _ADDED,
    "future": _CLEANER,
    "correction": "deconvolution",
}


@dataclass(frozen=True)
class StudiedNoise:
    """A noise of level 1, the level in focus, and the Python that defines them."""

    unit: UnitNoise
    level: float
    code: str

    @property
    def kind(self) -> str:
        """Its density, or the nearest one."""
        return self.unit.nearest if isinstance(self.unit, NoiseEstimate) else str(self.unit.kind)

    @property
    def name(self) -> str:
        if isinstance(self.unit, NoiseEstimate):
            return "Noise drawn from your " + ("replicates" if self.unit.paired else "errors")
        return f"Simulated {self.kind.capitalize()} noise"

    @property
    def levels(self) -> tuple[float, ...]:
        """Every stop of the slider, so that moving it only looks a result up."""
        return tuple(sorted({0.0, *NOISE_LEVELS, self.level}))


def studied_noise(space: Workspace, *, as_read: bool) -> StudiedNoise:
    """The sidebar's noise. Replicates are compared as read, or else as prepared."""
    preparation = space.settings.preparation
    if space.noise_measured == ERRORS:
        name, content = _error_sample(space.project)
        found = cached(estimate.from_errors, space.raw, content, preparation)
        call = f"from_errors(raw, Path({name!r}).read_bytes(), settings.preparation)  # your sample"
    elif space.noise_measured == REPLICATES and as_read:
        found = cached(estimate.from_replicates, space.raw, preparation)
        call = "from_replicates(raw, settings.preparation)"
    elif space.noise_measured == REPLICATES:
        found, call = cached(estimate.from_replicates, space.data), "from_replicates(data)"
    else:
        named = space.noise_kind, 1, space.noise_order
        code = f"noise, level = gclass.Noise{named!r}, {space.noise_level}\n"
        return StudiedNoise(Noise(*named), space.noise_level, code)
    level = float(f"{found.level:.3g}")
    basis = "samples' replicates" if found.paired else "errors"
    st.markdown(
        f"**Estimated from {found.count:,} {basis}:** level {level:g} (95% interval "
        "{:.3g} to {:.3g}), ".format(*found.interval)
        + f"most like {found.nearest.capitalize()} noise."
    )
    imports = "" if found.paired else "from pathlib import Path\n"
    imports += "from gclass.analysis.noise import estimate\n"
    return StudiedNoise(found, level, f"{imports}\nnoise = estimate.{call}\nlevel = {level}\n")


def _error_sample(project: Project) -> tuple[str, bytes]:
    def take(files: list[Upload]) -> None:
        estimate.read_errors(files[0].content)
        project.set_error_sample(files[0])

    if (sample := project.error_sample) is None:
        drop_zone("Errors of single points, one number on each line", "noise_errors", take)
        raise InputError("Upload a sample of errors above: measured minus true values.")
    remove = saving(project.set_error_sample)
    st.button(f"Remove {plain(sample.name)}", on_click=remove, args=(None,), type="tertiary")
    return sample.name, sample.open(project.store).content


def demonstration_button() -> None:
    """One click to the example on which deconvolution moves the boundary."""

    def show() -> None:
        for key, value in _DEMONSTRATION.items():
            set_control(key, value)

    st.button(
        "See deconvolution move a boundary",
        type="tertiary",
        icon=":material/play_circle:",
        help="Opens a simulated example. Your own data stay under Data set.",
        on_click=show,
    )


def future_is_noisy() -> bool:
    choices = [_CLEANER, "No, as noisy"]
    return switch("Will future curves be cleaner?", choices, key="future") != _CLEANER


def noise_is_added() -> bool:
    return switch("This noise is", [_ADDED, "In the data already"], key="noise_is") == _ADDED


def correction() -> str:
    return st.selectbox(
        "Correction",
        list(METHODS),
        format_func=METHODS.__getitem__,
        key="correction",
        bind="query-params",
        persist_state="session",
        width=190,
        help="Deconvolution assumes nothing about the classes but needs hundreds of curves. The "
        "mixture is usually better with fewer, or when the noise in the features is near Gaussian.",
    )


def plane_controls(
    study: Study, pair: Pair, offered: list[int], method: str
) -> tuple[tuple[int, int], tuple[int | None, bool | None]]:
    """The two features among those offered, and the boundary's (vertical axis, lower class)."""
    names = {feature: feature_label(study, feature) for feature in offered}
    with st.popover("Features", icon=":material/tune:", help="Those in the pictures."):
        up = st.selectbox("Upward", offered, format_func=names.__getitem__)
        others = [feature for feature in offered if feature != up]
        across = st.selectbox("Across", others, format_func=names.__getitem__)
        if method == "mixture":
            return (across, up), (None, None)
        axes = {None: "Chosen from the data", 1: "Upward", 0: "Across"}
        vertical = st.selectbox(
            "Axis of the boundary's height", list(axes), format_func=axes.__getitem__
        )
        classes = {None: "Chosen from the data", False: pair[0], True: pair[1]}
        lower = st.selectbox(
            "Class at lower values", list(classes), format_func=classes.__getitem__
        )
    return (across, up), (vertical, lower)
