"""What the first tab would wait for, done while the browser loads its own scripts."""

import threading
from contextlib import suppress
from importlib import import_module

from gclass.project.keys import launch_keys
from gclass.project.library import DiskLibrary
from gclass.project.project import Project
from gclass.project.result_files import code_digest

_MODULES = ("streamlit.emojis", "gclass.ui.shell.results", "gclass.ui.shell.findings")
_threads: list[threading.Thread] = []
_opened: list[Project] = []


def start() -> None:
    _threads.append(threading.Thread(target=_work, daemon=True))
    _threads[-1].start()


def finish(for_owner: bool) -> Project | None:
    """The owner's last project with its curves loaded, for the first of their tabs only."""
    for thread in _threads:
        thread.join()
    with suppress(IndexError):
        return _opened.pop() if for_owner else None
    return None


def _work() -> None:
    for name in _MODULES:
        import_module(name)
    style = import_module("gclass.figures.style")
    style.new_figure([{"type": "scatter", "line": {}, "marker": {}}]).to_json()
    code_digest()
    # The page meets the same fault, and reports it without quoting the data.
    with suppress(Exception):
        if (keys := launch_keys()) and (ids := (library := DiskLibrary(keys.home)).ids()):
            project = library.open(ids[0])
            _ = project.data.digest
            _opened.append(project)
