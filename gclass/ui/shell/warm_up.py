"""What the first tab would wait for, done while the browser loads its own scripts."""

import gc
import threading
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

from gclass.project.keys import launch_keys

if TYPE_CHECKING:
    from gclass.project.project import Project

_MODULES = (
    "streamlit.emojis",
    "gclass.ui.shell.navigation",
    "gclass.ui.summary.evidence",
    "gclass.ui.summary.rules",
)
_threads: list[threading.Thread] = []
_opened: list["Project"] = []


def start() -> None:
    _threads.append(threading.Thread(target=_work, daemon=True))
    _threads[-1].start()


def finish(for_owner: bool) -> "Project | None":
    """The owner's last project with its curves loaded, for the first of their tabs only."""
    for thread in _threads:
        thread.join()
    with suppress(IndexError):
        return _opened.pop() if for_owner else None
    return None


def _work() -> None:
    # Modules last to the end, so collecting garbage among them, now or later, only takes time.
    gc.disable()
    try:
        _load_code()
    finally:
        gc.freeze()
        gc.enable()
    # The page meets the same fault, and reports it without quoting the data.
    with suppress(Exception):
        _open_last_project()


def _load_code() -> None:
    from gclass.figures.style import new_figure
    from gclass.project.result_files import code_digest

    for name in _MODULES:
        import_module(name)
    new_figure([{"type": "scatter", "line": {}, "marker": {}}]).to_json()
    code_digest()


def _open_last_project() -> None:
    from gclass.project.library import DiskLibrary

    if (keys := launch_keys()) and (ids := (library := DiskLibrary(keys.home)).ids()):
        project = library.open(ids[0])
        _ = project.data.digest
        _opened.append(project)
