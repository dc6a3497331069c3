"""The sidebar's controls. Each keeps its value, and follows a link, whether it is shown or not."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from gclass.analysis.examples import EXAMPLES
from gclass.analysis.settings import FDR_LEVELS, MODEL_RULES, RULES, Settings
from gclass.noise import KINDS, densities
from gclass.rules import VARIANTS
from gclass.ui.noise.sidebar import ERRORS, NAMED, NOISE_LEVELS, PURPOSES, REPLICATES
from gclass.ui.shell import session
from gclass.ui.shell.state import CHOICES, OWN_DATA, OWN_TITLE
from gclass.wavelets import WAVELETS

_SOURCES = {name: example.title for name, example in EXAMPLES.items()} | {OWN_DATA: OWN_TITLE}
_NUMBER = "{:g}".format


@dataclass(frozen=True)
class Control:
    """A list, or a slider if its options are numbers. `word` names an option, in a link too."""

    label: str
    options: Sequence[Any]
    default: Any
    help: str
    word: Callable[[Any], str] = str


def order_key(kind: str) -> str:
    return f"{kind.replace(' ', '_')}_order"


CONTROLS = {
    # Own data are offered even if there are none, or their address would get an example.
    "data": Control(
        "Data set",
        list(_SOURCES),
        CHOICES["data"],
        "Upload your own on the Data page.",
        _SOURCES.__getitem__,
    ),
    # Apart from the noise that is added, or no two densities would be tried on the same data.
    "example_noise": Control(
        "Drawn with",
        KINDS,
        KINDS[0],
        f"The density of these curves' own noise.\n\n{PURPOSES}",
        str.capitalize,
    ),
    "noise_source": Control(
        "Noise",
        [NAMED, REPLICATES, ERRORS],
        NAMED,
        "Name a density and its level, or have both estimated from your measurements.",
    ),
    "noise_kind": Control("Noise density", KINDS, KINDS[0], PURPOSES, str.capitalize),
    **{
        order_key(kind): Control(
            "Order β",
            (0.5, 1.0, 2.0, 4.0, 8.0),
            densities.usual_order(kind),
            "Of the added noise. A low order has heavy tails; a high one is nearly Gaussian.",
            _NUMBER,
        )
        for kind in KINDS
        if kind.endswith("gamma")
    },
    "noise_level": Control(
        "Noise level",
        NOISE_LEVELS,
        CHOICES["noise_level"],
        "The noise's standard deviation (Cauchy: half-width), "
        "as a multiple of a point's deviation within a class.",
        _NUMBER,
    ),
    "rule": Control(
        "Rule",
        MODEL_RULES,
        Settings.rule,
        "Linear FDR selects differences of means; Quadratic FDR adds differences of "
        "variance. Adaptive also learns how features go together, and usually errs least.",
        lambda name: RULES[name].title,
    ),
    "fdr": Control(
        "FDR level bₚ",
        FDR_LEVELS,
        Settings.fdr,
        "The false discovery rate: the share of selected features that may be mere noise.",
        _NUMBER,
    ),
    "wavelet": Control(
        "Wavelet",
        [*WAVELETS, "none"],
        Settings.wavelet,
        "With none, each point is a feature.",
    ),
    "variant": Control(
        "Tests",
        VARIANTS,
        Settings.variant,
        "Robust: keeps the FDR level under skew, outliers and unequal noise. Exact: Welch "
        "and F tests, for Gaussian data. Published: the paper's normal approximations.",
    ),
}


def follow_link() -> None:
    """Take the values that the address names. Streamlit does that only for what is drawn."""
    for key, control in CONTROLS.items():
        by_word = {control.word(option): option for option in _options(key)}
        if (word := st.query_params.get(key)) in by_word:
            st.session_state[key] = by_word[word]


def value(key: str) -> Any:
    held = st.session_state.get(key)
    return held if held in _options(key) else CONTROLS[key].default


def draw(key: str) -> Any:
    """Show the control, and return its value."""
    control, options = CONTROLS[key], _options(key)
    usual: dict[str, Any] = {"format_func": control.word, "key": key, "help": control.help}
    usual |= {"bind": "query-params", "persist_state": "session"}
    if isinstance(control.default, float):
        chosen = st.select_slider(control.label, options, control.default, **usual)
    else:
        chosen = st.selectbox(control.label, options, options.index(control.default), **usual)
    if chosen != control.default:
        session.insist_in_url(key, control.word(chosen))
    return chosen


def _options(key: str) -> list[Any]:
    # Python can save settings that the lists lack, and a control would replace those unasked.
    options, saved = CONTROLS[key].options, st.session_state["first_settings"]
    if key == "fdr":
        return sorted({*options, saved.fdr})
    extra = [saved.wavelet] if key == "wavelet" and saved.wavelet else []
    return list(dict.fromkeys([*options, *extra]))
