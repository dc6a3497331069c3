"""What every lesson has: a row of presets, and controls that the URL restores exactly."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Generic

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gclass.lessons.presets import Preset, Setup
from gclass.ui.lessons.address import Address

# Streamlit leaves the previous page's sidebar standing, empty. On a phone it holds the navigation.
_LAYOUT = """<style>
.stSidebar:has([data-testid="stSidebarUserContent"] > * > :empty):not(
    :has([data-testid="stSidebarNav"])
) {display: none}
@media (min-width: 641px) {
    .stHorizontalBlock:has(.st-key-stage) {flex-wrap: nowrap}
    .stColumn:has(.st-key-controls) {min-width: 170px}
    .stColumn:has(.st-key-stage) {min-width: 0}
    .st-key-stage .stColumn {min-width: 360px}
}</style>"""


class Lesson(Generic[Setup]):
    """Draws the presets at once. Each method then draws the control of one field of the setup.

    The URL names the preset and, as `name_field`, each control that differs from it.
    """

    def __init__(self, name: str, presets: Sequence[Preset[Setup]]) -> None:
        self._name = name
        self._address = Address(name, presets[0].title)
        self._values: dict[str, Any] = {}
        by_title = {preset.title: preset for preset in presets}
        self.preset = by_title.get(self._address.get(name) or "", presets[0])
        _show(name, self.preset.title)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.segmented_control(
                "Preset",
                list(by_title),
                required=True,
                key=name,
                on_change=self._load_preset,
                label_visibility="collapsed",
            )
            st.button(
                "Reset",
                icon=":material/restart_alt:",
                type="tertiary",
                help="Put the controls back to this preset.",
                on_click=self._load_preset,
            )
        self._lead = st.empty()

    @property
    def setup(self) -> Setup:
        """The preset as changed by the controls drawn so far."""
        return replace(self.preset.setup, **self._values)  # type: ignore[type-var]

    def explain(self, text: str | None = None) -> None:
        """Say what to look for, under the presets: by default, in the preset's words."""
        self._lead.markdown(text or self.preset.look_for)

    def columns(self) -> tuple[DeltaGenerator, DeltaGenerator]:
        """A narrow place for the controls, and a stage whose own columns stack on a tablet."""
        controls, stage = st.columns([1, 5], gap="medium")
        st.html(_LAYOUT)
        return controls.container(key="controls"), stage.container(key="stage")

    def key(self, field: str) -> str:
        """The field's name in the URL and in the session state."""
        return f"{self._name}_{field}"

    def slider(self, field: str, label: str, low: float, high: float, **options: Any) -> None:
        """A number in a range. Options are those of `st.slider`, such as step, format, help."""
        st.slider(label, low, high, **options, **self._number(field, low, high))

    def stops(self, field: str, label: str, stops: Sequence[Any], **options: Any) -> None:
        """A slider over the given values."""
        st.select_slider(label, stops, **options, **self._option(field, stops, options))

    def choice(self, field: str, label: str, choices: Sequence[Any], **options: Any) -> None:
        """A drop-down list."""
        st.selectbox(label, choices, **options, **self._option(field, choices, options))

    def seed(self) -> None:
        """The field `seed`, which picks the random draw."""
        note = "Each seed is another random draw."
        st.number_input("Seed", 0, 9999, help=note, **self._number("seed", 0, 9999))

    def tabs(self, name: str, *labels: str) -> Sequence[Any]:
        """Tabs that know which is `open`. A preset leaves them as they are.

        They follow one with the preset's question: a chart that nobody asked for would slow down
        every control.
        """
        key, first = self.key(name), "Try this"
        linked = self._address.get(key)
        opening, *others = st.tabs(
            [first, *labels], **self._linked(key, linked if linked in labels else first, first, str)
        )
        opening.markdown(self.preset.question)
        return others

    def _number(self, field: str, low: float, high: float) -> dict[str, Any]:
        value = getattr(self.preset.setup, field)
        with suppress(ValueError):
            if low <= (linked := float(self._address.get(self.key(field)) or "")) <= high:
                value = linked
        return self._field(field, type(low)(value), "{:g}".format)

    def _option(self, field: str, choices: Sequence[Any], options: dict) -> dict[str, Any]:
        word = options.get("format_func", str)
        by_word = {word(choice): choice for choice in choices}
        start = getattr(self.preset.setup, field)
        return self._field(field, by_word.get(self._address.get(self.key(field)), start), word)

    def _field(self, field: str, value: Any, word: Callable[[Any], str]) -> dict[str, Any]:
        self._values[field] = value
        return self._linked(self.key(field), value, getattr(self.preset.setup, field), word)

    def _linked(
        self, key: str, value: Any, start: Any, word: Callable[[Any], str]
    ) -> dict[str, Any]:
        """Keywords for a widget that shows this value, and puts any but `start` in the address."""

        def changed() -> None:
            chosen = st.session_state[key]
            self._address.change({key: None if chosen == start else word(chosen)})

        if value == start:
            self._address.drop(key)
        _show(key, value)
        return {"key": key, "on_change": changed}

    def _load_preset(self) -> None:
        unchanged = dict.fromkeys(map(self.key, vars(self.preset.setup)))
        self._address.change({**unchanged, self._name: st.session_state[self._name]})


def _show(key: str, value: Any) -> None:
    # Sending the browser a value that it has already could overwrite a newer one.
    if st.session_state.get(key) != value:
        st.session_state[key] = value
