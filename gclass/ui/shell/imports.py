"""Imports from several threads at once."""

import sys
import threading
from functools import cache
from importlib import _bootstrap
from typing import Any


@cache
def take_turns() -> None:
    """From now on, one thread at a time loads new modules.

    Python locks each module apart. Two threads that enter one library by different modules then
    wait for each other, which it ends by giving one of them a module that is only half there.
    """
    turn, load = threading.RLock(), vars(_bootstrap)["_find_and_load"]

    def load_in_turn(name: str, importer: Any) -> Any:
        if name in sys.modules:
            return load(name, importer)
        with turn:
            return load(name, importer)

    vars(_bootstrap)["_find_and_load"] = load_in_turn
