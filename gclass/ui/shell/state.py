"""What one tab is working on: its project, seen through the sidebar's choices."""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import Any

import streamlit as st

from gclass.analysis.editing import Edits
from gclass.analysis.examples import EXAMPLES
from gclass.analysis.reproduce import preamble
from gclass.analysis.settings import MOST_ACCURATE, Settings
from gclass.analysis.training import Pair, Study, training_set
from gclass.audit import audited
from gclass.dataset import Dataset
from gclass.errors import InputError
from gclass.evaluate.aims import Aims
from gclass.evaluate.conformal import DEFAULT_LEVEL
from gclass.prepare import Preparation
from gclass.project.archive import SUFFIX
from gclass.project.curves import Cohort
from gclass.project.project import OWN_DATA as OWN_DATA
from gclass.project.project import Project
from gclass.project.records import changed_fields
from gclass.review.naming import report_file
from gclass.simulate.curves import Truth
from gclass.ui.shell import session
from gclass.ui.shell.cache import cached

OWN_TITLE = "Your data"
# The controls that a project remembers, besides those named after a field of `Settings`.
CHOICES: dict[str, Any] = {
    "data": next(iter(EXAMPLES)),
    "example_noise": "gaussian",
    "noise_kind": "gaussian",
    "noise_level": 0.5,
    "case_rule": MOST_ACCURATE,
    "case_level": DEFAULT_LEVEL,
    **dict.fromkeys(("noise_source", "gamma_order", "symmetric_gamma_order", "noise_is")),
    "future": None,
    "correction": None,
}
_SETTINGS = [field.name for field in fields(Settings) if field.name != "preparation"]


@dataclass(frozen=True)
class Workspace:
    """The sidebar's choices, and the data that they lead to, each computed on first use."""

    project: Project
    source: str
    settings: Settings
    noise_kind: str
    noise_level: float
    noise_order: float = 2.0
    noise_measured: str | None = None
    example_noise: str = "gaussian"
    focus: Pair | None = None

    @cached_property
    def cohort(self) -> Cohort:
        """The data with their edits, and the means to change those."""
        return self.cohort_finder()()

    @property
    def loaded(self) -> Dataset:
        """The data as read."""
        return self.cohort.loaded

    @property
    def raw(self) -> Dataset:
        """The data as edited, not yet prepared."""
        return self.cohort.data

    @property
    def data(self) -> Dataset:
        """The audited and prepared data, as an `Analysis` has them."""
        as_read = cached(audited, self.raw)
        return cached(Preparation.apply, self.settings.preparation, as_read, label="Preparing")

    @property
    def study(self) -> Study:
        return cached(Study, self.data, self.settings.wavelet_for(self.data))

    @property
    def pair(self) -> Pair:
        """The two classes in focus: the sidebar's, unless `focus` names others."""
        if (pair := self.focus or self.cohort.pair) is None:
            training_set(self.raw)
        assert pair is not None
        return pair

    @property
    def aims(self) -> Aims:
        """The stated prevalences and target, while they fit the classes."""
        aims = self.project.aims(self.source)
        return aims if aims.fits(self.raw.classes) else Aims()

    @property
    def truth(self) -> Truth | None:
        """A simulation's true parameters, while edits and preparation leave them true."""
        loaded, truth = self._example()
        return truth if truth is not None and self.data == cached(audited, loaded) else None

    def cohort_finder(self) -> Callable[[], Cohort]:
        """Returns the cohort as it then stands, even on a download's thread."""
        return partial(self.project.cohort, self.source, self._example()[0])

    def prepare(self, **steps: Any) -> None:
        """Change some steps of these data's preparation, from the next run on."""
        self.project.prepare(self.source, **steps)

    def project_code(self) -> str:
        """Python that opens the project."""
        if session.is_owner():
            return f"gclass.open_project({self.project.id!r})"
        return f"gclass.open_project({report_file(self.project.name, kind='', suffix=SUFFIX)!r})"

    def code(self, body: str = "", raw: bool = False) -> str:
        """The `preamble` of these data, followed by the body."""
        if self.source == OWN_DATA:
            loading = self.project.source.code() or f"{self.project_code()}.cohort().loaded"
        elif EXAMPLES[self.source].takes_noise and self.example_noise != "gaussian":
            loading = f"gclass.example({self.source!r}, {self.example_noise!r})"
        else:
            loading = f"gclass.example({self.source!r})"
        edits = None if self.cohort.edits == Edits() else self.cohort.edits
        return preamble(loading, edits, self.settings, self.pair, raw) + body

    def _example(self) -> tuple[Dataset | None, Truth | None]:
        if self.source == OWN_DATA:
            return None, None
        if not EXAMPLES[self.source].downloads:
            noise = self.example_noise if EXAMPLES[self.source].takes_noise else ""
            return _offline_example(self.source, noise)
        if "downloaded" not in st.session_state:
            raise InputError("This example is not on this machine yet. Download it in the sidebar.")
        return st.session_state["downloaded"], None


@st.cache_resource(max_entries=32, show_spinner="Loading the example")
def _offline_example(name: str, noise: str) -> tuple[Dataset, Truth | None]:
    """Examples are nobody's data, so visitors share them."""
    return EXAMPLES[name].load(noise)


def workspace() -> Workspace:
    """The workspace that the sidebar set up for this run."""
    return st.session_state["workspace"]


def set_control(key: str, value: object) -> None:
    """Move a sidebar control on the next run; it has already been drawn in this one."""
    st.session_state.setdefault("pending", {})[key] = value


def restore_controls() -> None:
    """Start a tab's controls where the project left off. On loading, its address comes first."""
    state, project = st.session_state, session.project()
    if "remembered" not in state:
        settings = {name: getattr(project.settings, name) for name in _SETTINGS}
        usual = CHOICES | ({"data": OWN_DATA} if project.has_data else {})
        choices = {key: project.choices.get(key, default) for key, default in usual.items()}
        held = choices | settings | {"wavelet": settings["wavelet"] or "none"}
        state.update(remembered=held, first_settings=project.settings)
        state.update({key: value for key, value in held.items() if value is not None})
    state.update(state.pop("pending", {}))


def keep_controls() -> None:
    """Save the controls that this tab has moved. Another tab keeps its own view."""
    state, project = st.session_state, session.project()
    known = state.get("remembered", {})
    moved = {key: state[key] for key, value in known.items() if state.get(key, value) != value}
    if settings := {key: value for key, value in moved.items() if key in _SETTINGS}:
        unwaved = {"wavelet": None} if moved.get("wavelet") == "none" else {}
        project.set_settings(**settings | unwaved)
    project.choose(**{key: value for key, value in moved.items() if key in CHOICES})
    known.update(moved)


def linked_preparation(source: str) -> Preparation:
    """A source's preparation. An example's is in the address too, so that a link shows the same."""
    project, usual = session.project(), Preparation()
    if source in EXAMPLES and is_following_link() and "prepare" in st.query_params:
        try:
            linked = Preparation(**json.loads(st.query_params["prepare"]))
        except (ValueError, TypeError, OverflowError, RecursionError):
            linked = project.preparation(source)
        session.saving(project.prepare)(source, **vars(linked))
    preparation = project.preparation(source)
    changed = changed_fields(usual, preparation) if source in EXAMPLES else {}
    keep_in_url("prepare", json.dumps(changed, separators=(",", ":")) if changed else None)
    return preparation


def is_following_link() -> bool:
    """Whether this tab's address has yet to be applied."""
    return "link_followed" not in st.session_state


def keep_in_url(name: str, value: str | None) -> None:
    """Set or remove one query parameter."""
    if value is None:
        st.query_params.pop(name, None)
    elif st.query_params.get(name) != value:
        st.query_params[name] = value
