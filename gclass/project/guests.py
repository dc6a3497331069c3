"""The work of visitors other than the owner: in memory, bounded, and for a while only."""

import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from gclass.errors import LimitError

if TYPE_CHECKING:
    from gclass.project.library import Library, MemoryLibrary

EXPIRY_HOURS = 8
MOST_BYTES_EACH = 500 * 10**6
MOST_BYTES_IN_ALL = 2 * 10**9


class Guests:
    """Each guest's projects. A full server refuses new work, and never drops anyone's."""

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._libraries: dict[str, MemoryLibrary] = {}
        self._last_seen: dict[str, float] = {}

    def library(self, guest: str) -> "Library":
        """This guest's projects, which are kept for the full time from now on."""
        from gclass.project.library import MemoryLibrary

        self.expire()
        with self._lock:
            self._last_seen[guest] = self._clock()
            if guest not in self._libraries:
                self._libraries[guest] = MemoryLibrary(lambda size: self._make_room(guest, size))
            return self._libraries[guest]

    def expire(self) -> None:
        """Erase the work of all who have been away for too long."""
        with self._lock:
            limit = self._clock() - 3600 * EXPIRY_HOURS
            gone = [guest for guest, seen in self._last_seen.items() if seen < limit]
            libraries = [self._libraries.pop(guest) for guest in gone]
            for guest in gone:
                del self._last_seen[guest]
        for library in libraries:
            for project in library.ids():
                library.delete(project)

    def _make_room(self, guest: str, size: int) -> None:
        sizes = {name: library.size for name, library in self._libraries.copy().items()}
        if sizes.get(guest, 0) + size > MOST_BYTES_EACH:
            raise LimitError(
                f"This was not saved: a visitor may keep {MOST_BYTES_EACH // 10**6} MB here. "
                "Export and delete a project, or run gclass on your own machine."
            )
        # Settings and notes are small, and must not fail because others have filled the server.
        reserve = MOST_BYTES_IN_ALL // 20 if size < 10**5 else 0
        if sum(sizes.values()) + size > MOST_BYTES_IN_ALL + reserve:
            raise LimitError(
                f"This was not saved: the {MOST_BYTES_IN_ALL // 10**9} GB that this server keeps "
                "for its visitors are in use. Try later, or run gclass on your own machine."
            )
