"""How an analysis keeps its slow results. The dashboard has its own way, which outlasts a run."""

from collections.abc import Callable, Hashable
from typing import Any

from gclass.types import Progress

Remember = Callable[..., Any]
"""`remember(function, *args, label=, **unkeyed)` gives `function(*args, **unkeyed)`.

The keywords must not alter the result. A `label` marks a function that can report its progress.
"""


class Memory:
    """Computes each call once. The first that can report is given `progress`."""

    def __init__(self, progress: Progress | None = None) -> None:
        self._known: dict[Hashable, Any] = {}
        self._progress = progress

    def __call__(
        self, function: Callable[..., Any], *args: Hashable, label: str = "", **unkeyed: Any
    ) -> Any:
        if (function, args) not in self._known:
            if label and self._progress:
                unkeyed["progress"], self._progress = self._progress, None
            self._known[function, args] = function(*args, **unkeyed)
        return self._known[function, args]
