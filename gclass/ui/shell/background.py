"""Parts of a page that arrive later, while the rest can be used."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gclass.project.jobs import Job

# What one run may wait in all, so that a quick result needs no placeholder and no second run.
_PATIENCE_S = 0.15
_POLL_S = 0.2


class _Awaited(NamedTuple):
    job: Job
    label: str
    bar: DeltaGenerator


@dataclass
class _Run:
    patience: float = _PATIENCE_S
    block: str = ""
    awaited: list[_Awaited] = field(default_factory=list)


class _PendingError(BaseException):
    """Takes a job out of its block, past any handler of failures."""


_RUN: ContextVar[_Run] = ContextVar("run")


@contextmanager
def redrawn_on_arrival() -> Iterator[None]:
    """Around a whole run, which its arriving parts share."""
    _RUN.set(run := _Run())
    st.session_state["awaited"] = run.awaited
    yield
    if run.awaited:
        with st.container(key="unseen_watch"):
            _watch(run.awaited)


@contextmanager
def arriving(label: str) -> Iterator[None]:
    """A block whose `cached` results are computed on threads.

    At the first that is not ready, the block ends in a progress bar. The page runs again when that
    result has arrived, so a block should ask for its results before it draws anything.
    """
    _RUN.set(run := _RUN.get(_Run()))
    outer, run.block = run.block, label
    try:
        yield
    except _PendingError as pending:
        bar = st.container(key=f"arriving_{len(run.awaited)}")
        run.awaited.append(_Awaited(pending.args[0], label, bar))
    finally:
        run.block = outer


def open_block() -> str:
    """The label of the `arriving` block that is being run, if any."""
    return _RUN.get(_Run()).block


def is_awaiting() -> bool:
    """Whether any part of the page so far has yet to arrive."""
    return bool(_RUN.get(_Run()).awaited)


def result_of(job: Job) -> Any:
    """The job's result if that comes at once. Otherwise the `arriving` block ends here."""
    run, start = _RUN.get(), time.monotonic()
    has_ended = job.wait(run.patience)
    run.patience -= time.monotonic() - start
    if has_ended:
        return job.result()
    raise _PendingError(job)


@st.fragment(run_every=_POLL_S)
def _watch(awaited: list[_Awaited]) -> None:
    for job, label, bar in awaited:
        bar.progress(min(max(float(job.fraction), 0.0), 1.0), label)
    # The page's own run must end first, or what the last page left would stay.
    context = st.runtime.scriptrunner.get_script_run_ctx()
    is_polling = context and context.fragment_ids_this_run
    if is_polling and any(each.job.wait(_PATIENCE_S / len(awaited)) for each in awaited):
        st.rerun()
