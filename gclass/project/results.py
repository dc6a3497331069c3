"""Results computed once. Slow ones are kept beside the project, so that it reopens at once."""

import shutil
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from time import perf_counter
from typing import Any, TypeVar

import numpy as np

from gclass.project import result_files
from gclass.project.jobs import Job
from gclass.project.result_files import identity, wait_for_writing
from gclass.types import Progress

Result = TypeVar("Result")

WORTH_KEEPING_S = 0.05
_MOST_IN_MEMORY, _MOST_BYTES_IN_MEMORY = 96, 2**30
_ABSENT: Any = object()


class Results:
    """Results by function and arguments: the latest in memory, and the slow ones in the folder.

    Those in the folder also go by the code that computed them.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self._memory: OrderedDict[Hashable, Any] = OrderedDict()
        self._jobs: dict[Hashable, Job] = {}
        self._lock = threading.Lock()

    def __call__(self, function: Callable[..., Result], *args: Any, **unkeyed: Any) -> Result:
        """`function(*args, **unkeyed)`, computed once. The keywords must not alter the result."""
        key, memory = _key(function, args), self._memory
        result = memory.get(key, _ABSENT)
        is_new = result is _ABSENT
        if is_new:
            result = self._kept_or_computed(function, args, unkeyed)
        with self._lock:
            memory[key] = result
            memory.move_to_end(key)
            if is_new:
                self._trim()
        return result

    def at_hand(self, function: Callable[..., Any], *args: Any) -> bool:
        """Whether the result is in memory."""
        return _key(function, args) in self._memory

    def start(
        self, name: Hashable, work: Callable[[Progress], Any], function: Any, *args: Any
    ) -> Job:
        """The job that works on this call. It replaces one of that name with other arguments."""
        if job := self.running(function, *args):
            return job
        if outdated := self._jobs.get(name):
            outdated.is_wanted = False
        job = self._jobs[name] = Job(_key(function, args), work)
        return job

    def running(self, function: Callable[..., Any], *args: Any) -> Job | None:
        """The job that was started for this call, even if it has ended since."""
        key = _key(function, args)
        return next((job for job in list(self._jobs.values()) if job.key == key), None)

    def abandon_jobs(self) -> None:
        while self._jobs:
            self._jobs.popitem()[1].is_wanted = False

    def clear(self) -> None:
        """Forget every result, on disk too, and those that are still being computed."""
        self.abandon_jobs()
        with self._lock:
            self._memory = OrderedDict()
        if self.folder:
            wait_for_writing()
            shutil.rmtree(self.folder, ignore_errors=True)

    def _kept_or_computed(self, function: Callable[..., Any], args: Any, unkeyed: Any) -> Any:
        path = self.folder and result_files.path_of(self.folder, function, args)
        if path:
            with suppress(*result_files.UNREADABLE):
                return result_files.read(path)
        start, memory = perf_counter(), self._memory
        result = function(*args, **unkeyed)
        if path and memory is self._memory and perf_counter() - start >= WORTH_KEEPING_S:
            result_files.write_soon(path, result)
        return result

    def _trim(self) -> None:
        """Drop the least recently used beyond the limits, but never a page's working set."""
        seen: set[int] = set()
        total = 0
        for age, key in enumerate(list(reversed(self._memory))):
            total += _bytes(self._memory[key], seen)
            if age >= _MOST_IN_MEMORY or (total > _MOST_BYTES_IN_MEMORY and age >= 12):
                del self._memory[key]


def _key(function: Callable[..., Any], args: tuple[Any, ...]) -> Hashable:
    return function.__module__, function.__qualname__, *map(identity, args)


def _bytes(value: Any, seen: set[int], depth: int = 3) -> int:
    if id(value) in seen or depth == 0:
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return value.nbytes
    parts = value if isinstance(value, dict | tuple | list) else getattr(value, "__dict__", ())
    members = list(parts.values() if isinstance(parts, dict) else parts)
    # A list with an entry for each spectrum of a map is judged by some of them.
    stride = 1 + len(members) // 1000
    return stride * sum(_bytes(member, seen, depth - 1) for member in members[::stride])
