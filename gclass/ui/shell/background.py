"""Parts of a page that arrive later, while the rest can be used."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from gclass.project.jobs import Job

# What one run may wait in all, so that a quick result needs no placeholder and no second run.
_PATIENCE_S = 0.15
_POLL_S = 0.2


@dataclass
class _Run:
    patience: float = _PATIENCE_S
    block: str = ""
    awaited: list[Job] = field(default_factory=list)


class _PendingError(BaseException):
    """Leaves the block past any handler of failures."""


_RUN: ContextVar[_Run] = ContextVar("run")


@contextmanager
def redrawn_on_arrival() -> Iterator[None]:
    """Around a whole run, which its arriving parts share."""
    _RUN.set(run := _Run())
    st.session_state["awaited"] = run.awaited
    yield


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
    except _PendingError:
        with st.container(key=f"arriving_{len(run.awaited)}"):
            _watch(run.awaited[-1], label)
    finally:
        run.block = outer


def open_block() -> str:
    """The label of the `arriving` block that is being run, if any."""
    return _RUN.get(_Run()).block


def result_of(job: Job) -> Any:
    """The job's result if that comes at once. Otherwise the `arriving` block ends here."""
    run, start = _RUN.get(), time.monotonic()
    has_ended = job.wait(run.patience)
    run.patience -= time.monotonic() - start
    if has_ended:
        return job.result()
    run.awaited.append(job)
    raise _PendingError


@st.fragment(run_every=_POLL_S)
def _watch(job: Job, label: str) -> None:
    # A rerun from within the page's own run would keep the rest of it from being drawn.
    is_alone = bool(st.runtime.scriptrunner.get_script_run_ctx().fragment_ids_this_run)
    if is_alone and job.wait(0):
        st.rerun()
    st.progress(min(max(float(job.fraction), 0.0), 1.0), label)
