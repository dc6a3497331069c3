"""Which project a tab shows, and how its controls save to it."""

import secrets
from collections.abc import Callable
from functools import wraps
from typing import Any

import streamlit as st

from gclass.errors import GclassError
from gclass.io import Upload
from gclass.project.keys import launch_keys
from gclass.project.library import DiskLibrary, Library
from gclass.project.project import Project
from gclass.project.store import GoneError, StorageError
from gclass.ui.shell import warm_up
from gclass.ui.shell.access import GUESTS, OWNER, VISITOR_HEADER


def begin_run() -> None:
    """Find the visitor's projects and this tab's: the one in its address, else the last used."""
    state = st.session_state
    visitor = st.context.headers.get(VISITOR_HEADER, "")
    # A tab can reconnect without the cookie that it came with.
    if state.setdefault("visitor", visitor) != visitor:
        state.clear()
        state["visitor"] = visitor
    keys = launch_keys() if visitor == OWNER else None
    if keys is None:
        state["library"] = GUESTS.library(visitor or state.setdefault("guest", secrets.token_hex()))
    elif "library" not in state:
        state["library"] = DiskLibrary(keys.home)
    _switch()
    held = state.get("project")
    wanted = held.id if held else st.query_params.get("project")
    ready = warm_up.finish(for_owner=keys is not None)
    try:
        if held:
            held.store.entries()
        elif wanted:
            state["project"] = library().open(wanted)
            library().mark_used(wanted)
        else:
            state["project"] = _last_project()
        if ready and not held and ready.id == state["project"].id:
            state["project"] = ready
    except StorageError as error:
        if held:
            switch_to(_last_project(passing_over=True))
            _switch()
        else:
            state["project"] = _last_project(passing_over=True)
        why = None if isinstance(error, GoneError) else str(error)
        state["missing"] = wanted, why, bool(held or why)


@st.fragment(run_every=24 * 3600)
def rerun_on_reconnecting() -> None:
    """A browser reruns a page that has a timer when it reconnects, and no other.

    That saves what was typed meanwhile, renews the downloads, and tells of work that has expired.
    """


def library() -> Library:
    return st.session_state["library"]


def project() -> Project:
    """This tab's project, also for a page that runs without the navigation."""
    if "project" not in st.session_state:
        begin_run()
    return st.session_state["project"]


def is_owner() -> bool:
    """Whether this visitor's projects are kept on disk."""
    return project().store.path is not None


def switch_to(other: Project, **carried: Any) -> None:
    """Show another project once all callbacks have run, with this in its session state."""
    library().mark_used(other.id)
    st.session_state["next_project"] = other, carried


def delete_project(id: str) -> None:
    library().delete(id)
    if id == project().id:
        switch_to(_last_project(passing_over=True))


def saving(action: Callable[..., object]) -> Callable[..., Any]:
    """A callback that says whether it succeeded. A refusal is shown at the top of the page."""

    @wraps(action)
    def guarded(*args: Any, **keywords: Any) -> bool:
        try:
            action(*args, **keywords)
        except GclassError as error:
            st.session_state["unsaved"] = str(error)
            return False
        return True

    return guarded


def unsaved_texts() -> dict[str, tuple[str, Callable[[], None]]]:
    """By control, what was typed in this project but refused, and a callback that tries again."""
    return st.session_state.setdefault("unsaved_texts", {}).setdefault(project().id, {})


def save_texts_again() -> bool:
    """Whether any is still unsaved. Freeing space takes the user to other projects meanwhile."""
    by_project = st.session_state.get("unsaved_texts", {})
    for id, texts in by_project.items():
        if texts and id not in library().ids():
            texts.clear()
        for _, save in list(texts.values()):
            save()
    return any(by_project.values())


def bound(key: str, value: Any, save: Callable[[Any], object]) -> dict[str, Any]:
    """Keywords for a control that shows a value of the project, and saves each change to it."""
    state, shown = st.session_state, st.session_state.setdefault("shown", {})
    # Sending the browser a value that it has already could overwrite a newer one.
    if key not in state or key not in shown or shown[key] != value:
        state[key] = shown[key] = value

    def changed() -> None:
        shown[key] = state[key]
        saving(save)(shown[key])

    return {"key": key, "on_change": changed}


def drop_zone(
    label: str, name: str, take: Callable[[list[Upload]], object], **options: Any
) -> None:
    """An uploader that hands its files over and empties, so no upload mixes with the next."""
    turns = st.session_state.setdefault("upload_turns", {})
    key = f"{name}_{project().id}_{turns.get(name, 0)}"

    def changed() -> None:
        held = st.session_state[key] or []
        files = held if isinstance(held, list) else [held]
        # Streamlit would hold them until the session ends.
        for file in files:
            _streamlit().uploaded_file_mgr.remove_file(_streamlit().session_id, file.file_id)
        if files:
            turns[name] = turns.get(name, 0) + 1
            saving(take)([Upload(file.name, file.getvalue()) for file in files])

    st.file_uploader(label, key=key, on_change=changed, **options)


def unbound_in_url() -> dict[str, str]:
    """The query parameters that no control is bound to. Streamlit lets only these be set."""
    words = st.query_params.to_dict()
    with _streamlit().session_state.query_params() as address:
        return {key: text for key, text in words.items() if not address.is_bound(key)}


def _switch() -> None:
    """Keep nothing of the last project in this tab, but for what is still to be saved."""
    state = st.session_state
    if "next_project" not in state:
        return
    other, carried = state["next_project"]
    if "project" in state:
        state["project"].results.abandon_jobs()
        state["project"].release()
    lasting = ("visitor", "guest", "library", "unsaved_texts")
    kept = {key: state[key] for key in lasting if key in state}
    state.clear()
    state.update(kept, project=other, **carried)
    # Otherwise the last project's address would set this one's controls.
    with _streamlit().session_state.query_params() as address:
        # The public calls keep the parameters that controls are bound to.
        address.clear_with_no_forward_msg()
        address.set_initial_query_params("")
    st.query_params.from_dict({})
    _streamlit().uploaded_file_mgr.remove_session_files(_streamlit().session_id)


def insist_in_url(name: str, value: str) -> None:
    """Put a bound control's value in the address, which Streamlit omits after a switch."""
    if st.query_params.get(name) != value:
        with _streamlit().session_state.query_params() as address:
            address.set_with_no_forward_msg(name, value)
        st.query_params.update({})


def _last_project(passing_over: bool = False) -> Project:
    """With `passing_over`, the last that can be read."""
    for id in library().ids():
        try:
            return library().open(id)
        except StorageError:
            if not passing_over:
                raise
    return library().create()


def _streamlit() -> Any:
    return st.runtime.scriptrunner.get_script_run_ctx()
