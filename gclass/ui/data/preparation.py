"""The preparation steps, and the curves before and after them."""

import threading
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

import streamlit as st

from gclass.figures.data.preparation import before_and_after
from gclass.prepare import BASELINES, DERIVATIVES, NORMALISATIONS, TRANSMITTANCES, Preparation
from gclass.prepare.preparation import MOST_INTERVALS
from gclass.ui.shell.failures import explained
from gclass.ui.shell.session import bound, saving
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import chart, wrapping_columns
from gclass.ui.shell.wording import TITLES

_NAMES = {
    "airpls": "airPLS",
    "polynomial": "Cubic polynomial",
    "rubberband": "Rubber band",
    "snv": "SNV (mean 0, deviation 1)",
    "unit": "Unit length",
    "area": "Total area",
    "band": "To a band",
    "emsc": "EMSC (scatter)",
    "pqn": "PQN (dilution)",
    "fraction": "From fractions",
    "percent": "From per cent",
    0: "None",
    1: "First",
    2: "Second",
}
_WIDTHS = (0, *range(5, 27, 2), 31, 41, 51, 75, 101)
_CURVES_ONLY = ("band", "emsc")
# The inner columns would inherit the outer ones' least width. On a tablet the chart comes first.
_LAYOUT = """<style>
.st-key-preparation_layout .stColumn .stColumn {min-width: 120px}
.st-key-preparation_layout > * > .stHorizontalBlock {flex-wrap: wrap-reverse}
</style>"""

Range = tuple[float, float]


def preparation_panel(space: Workspace) -> None:
    raw, preparation = space.raw, space.settings.preparation
    left, right = wrapping_columns([2, 3], 340, key="preparation_layout")
    st.html(_LAYOUT)
    with left:
        if raw.is_curve:
            _curve_controls(space)
        else:
            _normalise(space)
            hint = "Zeros and negative values count as below detection. Empty cells stay empty."
            st.toggle("Logarithm (base 2)", help=hint, **_step(space, "log"))
            hint = "Centres each feature, and divides it by the square root of its deviation."
            st.toggle("Pareto scaling", help=hint, **_step(space, "pareto"))
        if preparation != Preparation():
            st.button(
                "Reset", on_click=saving(space.prepare), kwargs=vars(Preparation()), type="tertiary"
            )
    with right, explained():
        learns = any(step.learn for step in preparation.steps())
        how = (
            "What is learned from other curves is learned again inside each fold, and saved with a "
            "model"
            if learns
            else "Every step treats each curve on its own, so none can leak labels"
        )
        chart(
            before_and_after(raw, space.data, preparation.cut),
            f"A few curves, of different classes. {how}. A new case gets exactly the same steps.",
            key="data_prepared",
        )
        for number, step in enumerate(preparation.steps(), 1):
            st.caption(f"Step {number}: {step.description}")
    _import_filters()


@cache
def _import_filters() -> None:
    """The first smoothing or alignment would otherwise wait for this."""
    threading.Thread(target=import_module, args=("scipy.signal",)).start()


def _curve_controls(space: Workspace) -> None:
    preparation = space.settings.preparation
    _range_boxes(space, "crop", TITLES["crop"], lambda crop: space.prepare(crop=crop))
    _cuts(space)
    first, second = st.columns(2, vertical_alignment="bottom")
    with first:
        hint = "For curves that hold transmittance: absorbance is −log₁₀ T."
        _choose(space, "To absorbance", "transmittance", TRANSMITTANCES, hint)
    hint = "Cosmic rays of one or two points."
    second.toggle("Remove spikes", help=hint, **_step(space, "despike"))
    first, second = st.columns(2)
    first.selectbox(
        "Smooth",
        sorted({*_WIDTHS, preparation.smooth}),
        format_func=lambda width: f"{width} points" if width else "None",
        help="Savitzky–Golay. Keep it narrower than the narrowest peak.",
        **_step(space, "smooth"),
    )
    with second:
        hint = "airPLS suits fluorescence; the others suit gentle drift. Peaks must point up."
        _choose(space, "Baseline", "baseline", BASELINES, hint)
    first, second = st.columns(2)
    first.number_input(
        "Align peaks by up to",
        0.0,
        step=float(f"{(space.raw.axis[-1] - space.raw.axis[0]) / len(space.raw.axis):.1g}") or 1.0,
        format="%g",
        help="The largest shift, in the axis's unit. 0 leaves the peaks where they are.",
        **bound("data_step_align", float(preparation.align), lambda by: space.prepare(align=by)),
    )
    if preparation.align:
        second.number_input(
            "Intervals",
            1,
            MOST_INTERVALS,
            help="Each finds its own shift. One moves the curve as a whole.",
            **_step(space, "align_intervals"),
        )
    first, second = st.columns(2)
    with first:
        _normalise(space)
    with second:
        _choose(space, "Derivative", "derivative", DERIVATIVES, "Savitzky–Golay, over 11 points.")
    if preparation.band:
        _range_boxes(
            space, "band", "Band from", lambda band: space.prepare(band=band or _ends(space))
        )


def _step(space: Workspace, name: str) -> dict[str, Any]:
    value = getattr(space.settings.preparation, name)
    return bound(f"data_step_{name}", value, lambda given: space.prepare(**{name: given}))


def _name(option: Any) -> str:
    return _NAMES.get(option) or option.capitalize()


def _choose(space: Workspace, label: str, field: str, options: tuple, hint: str) -> None:
    st.selectbox(label, options, format_func=_name, help=hint, **_step(space, field))


def _ends(space: Workspace) -> Range:
    return float(space.raw.axis[0]), float(space.raw.axis[-1])


def _normalise(space: Workspace) -> None:
    def save(method: str) -> None:
        space.prepare(normalise=method, band=_ends(space) if method == "band" else None)

    held = space.settings.preparation.normalise
    st.selectbox(
        "Normalise",
        [n for n in NORMALISATIONS if space.raw.is_curve or n not in _CURVES_ONLY or n == held],
        format_func=_name,
        help="Removes differences of overall size.",
        **bound("data_step_normalise", held, save),
    )


def _range_boxes(
    space: Workspace, name: str, title: str, save: Callable[[Range | None], None]
) -> None:
    """The boxes stay as typed, though the range is sorted: the other end may be typed next."""
    state, keys, ends = st.session_state, (f"data_{name}_low", f"data_{name}_high"), _ends(space)

    def typed() -> Range | None:
        pairs = zip(map(state.get, keys), ends, strict=True)
        low, high = sorted(end if value is None else value for value, end in pairs)
        return None if (low, high) == ends else (low, high)

    held = getattr(space.settings.preparation, name)
    if typed() != held:
        for key, end, value in zip(keys, ends, held or ends, strict=True):
            state[key] = None if value == end else value
    for column, label, key, end in zip(st.columns(2), (title, "to"), keys, ends, strict=True):
        column.number_input(
            label,
            value=None,
            format="%g",
            placeholder=f"{end:.6g}",
            key=key,
            on_change=saving(lambda: save(typed())),
        )


def _cuts(space: Workspace) -> None:
    """Two boxes that add a range once both are filled, and a button to restore each range."""
    state, keys = st.session_state, ("data_cut_low", "data_cut_high")

    def held() -> tuple[Range, ...]:
        return space.project.preparation(space.source).cut

    def add() -> None:
        if None not in (typed := tuple(state[key] for key in keys)):
            state.update(dict.fromkeys(keys))
            space.prepare(cut=(*held(), typed))

    def restore(cut: Range) -> None:
        space.prepare(cut=tuple(other for other in held() if other != cut))

    hints = ("A range to remove, such as that of water or CO₂. Fill in both ends.", None)
    boxes = zip(st.columns(2), ("Cut out from", "up to"), keys, hints, strict=True)
    for column, label, key, hint in boxes:
        column.number_input(
            label, value=None, format="%g", help=hint, key=key, on_change=saving(add)
        )
    if cuts := space.settings.preparation.cut:
        with st.container(horizontal=True):
            for cut in cuts:
                label = f"Restore {cut[0]:.6g}–{cut[1]:.6g}"
                st.button(label, key=f"data_cut_{cut}", on_click=saving(restore), args=(cut,))
