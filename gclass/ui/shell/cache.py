"""Results remembered for one visitor only."""

from collections.abc import Callable, Hashable
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

from gclass.project.jobs import Job
from gclass.project.results import Results
from gclass.types import Progress, no_progress
from gclass.ui.shell import background
from gclass.ui.shell.session import project
from gclass.ui.shell.widgets import progress

Result = TypeVar("Result")

_WORKING_FOR: ContextVar[Results | None] = ContextVar("working_for", default=None)


def cached(
    function: Callable[..., Result], *args: Hashable, label: str | None = None, **unkeyed: Any
) -> Result:
    """`function(*args, **unkeyed)`, computed once and kept with the project. A long wait shows a
    spinner; with a label, the function also gets `progress=`, shown as a bar. Within
    `background.arriving`, the page does not wait.

    Streamlit's own caches hash only a sample of a large array, and outlive a deleted project.
    """
    results = _WORKING_FOR.get() or project().results
    compute = partial(_compute, results, function, args, unkeyed, label is not None)
    if _WORKING_FOR.get() or results.at_hand(function, *args):
        return compute(no_progress)
    if background.open_block():
        return background.result_of(start(function, *args, label=label, **unkeyed))
    with progress(label or "Computing") as report:
        if job := results.running(function, *args):
            while not job.wait(0.05):
                report(job.fraction)
            return job.result()
        return compute(report)


def start(
    function: Callable[..., Any], *args: Hashable, label: str | None = None, **unkeyed: Any
) -> Job:
    """Have a thread work on this call of `cached`, in place of the last with other arguments."""
    results = project().results

    def work(report: Progress) -> Any:
        _WORKING_FOR.set(results)
        return _compute(results, function, args, unkeyed, label is not None, report)

    name = background.open_block(), function.__qualname__, label
    return results.start(name, work, function, *args)


def _compute(
    results: Results,
    function: Callable[..., Result],
    args: tuple[Hashable, ...],
    unkeyed: dict[str, Any],
    reports: bool,
    report: Progress,
) -> Result:
    return results(function, *args, **unkeyed, **({"progress": report} if reports else {}))
