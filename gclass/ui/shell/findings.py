"""The audit's findings, as every page shows them."""

from collections.abc import Iterable

import streamlit as st

from gclass.notes import Kind, Note, reworded
from gclass.ui.shell import results
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import plain
from gclass.ui.shell.wording import as_control


def study_findings(space: Workspace) -> list[Note]:
    """All that the audit says, with the sidebar's rule's error across batches."""
    return results.analysis(space).audit.findings


def headline_findings(space: Workspace) -> None:
    """What speaks against the headline error. What the audit has put right is on other pages."""
    doubts = (Kind.CONFOUNDED, Kind.BATCH)
    show_findings(note for note in study_findings(space) if note.kind in doubts)


def show_findings(found: Iterable[Note], *, with_remedies: bool = False) -> None:
    """Confounding as one warning, and what the audit has already put right as a caption."""
    grave: list[str] = []
    mended: list[str] = []
    for note in found:
        text = reworded(note, as_control) if with_remedies else note.text
        (grave if note.kind == Kind.CONFOUNDED else mended).append(plain(text))
    if grave:
        st.warning("  \n".join(grave), icon=":material/warning:")
    if mended:
        st.caption("  \n".join(mended))
