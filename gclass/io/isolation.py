"""A process of its own for parsers that crash, loop or take all memory on a damaged file."""

import atexit
import sys
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from gclass.io import limits

Result = TypeVar("Result")

_MOST_SECONDS = 60
_IDLE_SECONDS = 30
# One file at a time, so that a crash is never blamed on another visitor's.
_TURN = threading.Lock()


def isolated(parse: Callable[..., Result], *args: Any, **options: Any) -> Result:
    """`parse(*args, **options)`. A crash or a long wait raises, as any other failure does."""
    with _TURN:
        worker = _worker()
        try:
            # loky notices the crash of a process that it has restarted only once that has answered.
            worker.submit(int).result(_MOST_SECONDS)
            return worker.submit(parse, *args, **options).result(_MOST_SECONDS)
        except (RuntimeError, TimeoutError):
            worker.shutdown(kill_workers=True)
            _worker.cache_clear()
            raise


@cache
def _worker() -> Any:
    from joblib.externals.loky import ProcessPoolExecutor

    cap: dict[str, Any] = {}
    if sys.platform == "linux":
        import resource

        most = (2 * limits.UNPACKED_BYTES,) * 2
        cap = {"initializer": resource.setrlimit, "initargs": (resource.RLIMIT_AS, most)}
    # A crash becomes a message, so the worker need not print its stack.
    quiet = {"OPENBLAS_NUM_THREADS": "1", "PYTHONFAULTHANDLER": ""}
    atexit.register(_worker.cache_clear)
    return ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, env=quiet, **cap)
