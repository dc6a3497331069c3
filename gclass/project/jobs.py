"""Work on a thread of its own, which its page need not wait for."""

import threading
from collections.abc import Callable, Hashable
from typing import Any

from gclass.types import Progress


class _AbandonedError(BaseException):
    """Passes through any handler of failures, as an interrupt does."""


class Job:
    """Starts at once. Abandoned work stops when it next reports its progress."""

    def __init__(self, key: Hashable, work: Callable[[Progress], Any]) -> None:
        self.key, self.fraction, self.is_wanted = key, 0.0, True
        self._result: Any = None
        self._failure: BaseException | None = None
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    def wait(self, seconds: float) -> bool:
        """Whether it has ended, after this long at the most."""
        self._thread.join(max(seconds, 0))
        return not self._thread.is_alive()

    def result(self) -> Any:
        """What the ended work returned, or else raised."""
        if self._failure:
            raise self._failure.with_traceback(self._place)
        return self._result

    def _run(self, work: Callable[[Progress], Any]) -> None:
        try:
            self._result = work(self._report)
        except (Exception, _AbandonedError) as failure:
            self._failure, self._place = failure, failure.__traceback__

    def _report(self, fraction: float) -> None:
        if not self.is_wanted:
            raise _AbandonedError
        self.fraction = fraction
