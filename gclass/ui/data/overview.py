"""What was read: the summary, the notes, the class bands and the columns."""

from contextlib import suppress

import pandas as pd
import streamlit as st

from gclass.analysis.curve_table import curves_csv, preview
from gclass.analysis.examples import EXAMPLES
from gclass.analysis.remarks import remarks
from gclass.audit import findings
from gclass.errors import GclassError
from gclass.figures.curves import bands_caption, bands_figure
from gclass.notes import Kind
from gclass.project.sources import title_of
from gclass.ui.data.channels import channel_choice
from gclass.ui.data.options import option_controls, role_controls
from gclass.ui.data.request import answer
from gclass.ui.shell import results
from gclass.ui.shell.cache import cached
from gclass.ui.shell.failures import explained
from gclass.ui.shell.findings import show_findings
from gclass.ui.shell.listing import listing
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import chart, opened, plain, wrapping_columns
from gclass.ui.shell.wording import worded

_MOST_NOTES = 40


def what_was_read(space: Workspace) -> None:
    """One line on the data, and any reason not to trust them."""
    example = EXAMPLES.get(space.source)
    reading = space.cohort.snapshot.reading
    with explained():
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            st.subheader(plain(space.raw.summary()), anchor=False, width="content")
            if example:
                st.caption(example.about, width="content")
            elif reading:
                layout = f" {worded(reading.layout)}." if reading.layout else ""
                files = plain(title_of(space.project.source.files))
                st.caption(f"Read from {files}.{layout}", width="content")
        for remark in cached(remarks, space.raw):
            st.warning(plain(remark), icon=":material/warning:")
        grave = [note for note in cached(findings, space.raw) if note.kind == Kind.CONFOUNDED]
        show_findings(grave, with_remedies=reading is not None)
    if reading and reading.channels:
        channel_choice(reading.channels, reading.data.unit)


def overview_panel(space: Workspace) -> str:
    """The prepared classes' bands, beside anything that was changed or set aside."""
    notes: tuple[str, ...] = space.loaded.notes
    with suppress(GclassError):
        mended = [note for note in cached(findings, space.raw) if note.kind != Kind.CONFOUNDED]
        notes = tuple(dict.fromkeys([*mended, *space.data.notes]))
        if not space.raw.classes:
            st.info("No curve has a class. Add a label sheet, or pick the column under Columns.")
    steps = space.settings.preparation.describe()
    notes = (*notes, *([f"Prepared: {', '.join(steps)}."] if steps else []))
    picture, *beside = wrapping_columns([2, 1] if notes else [1], 280, key="overview")
    with picture, explained():
        chart(
            bands_figure(space.data, results.bands(space), height=310),
            bands_caption(space.data) + " Nothing was changed or set aside." * (not notes),
            key="data_bands",
        )
    for column in beside:
        column.markdown("**What was changed or set aside**")
        lines = [f"- {plain(note)}" for note in notes[:_MOST_NOTES]]
        lines += [f"- And {len(notes) - _MOST_NOTES} more."] * (len(notes) > _MOST_NOTES)
        with column.container(height=290 if len(notes) > 4 else "content", border=False):
            st.markdown("\n".join(lines))
    counts = pd.DataFrame(space.raw.class_counts.items(), columns=["Class", "Curves"])
    if len(counts) and (fold := opened("Curves per class")):
        with fold:
            listing(counts, "classes")
    return "print(raw.class_counts)\n"


def columns_panel(space: Workspace) -> None:
    """Each column's role, the controls that change it, and the first rows as read."""
    beside = []
    if reading := space.cohort.snapshot.reading:
        chosen = space.project.source.options
        role_controls(chosen, answer, reading)
        if fold := opened("How the file is written"):
            with fold:
                option_controls(chosen, answer, "loaded", is_mr=bool(reading.data.acquisitions))
        used = (reading.id_column, reading.label_column, reading.group_column)
        beside = [name for name in reading.columns if name not in used]
    shown = preview(space.loaded, beside)
    st.caption(
        f"{len(shown):,} of {len(space.loaded):,} rows as read, with the first and last "
        "values of each. Only the values are ever used to classify."
    )
    listing(shown)
    data = space.data
    st.download_button(
        "Download all prepared curves as CSV",
        lambda: curves_csv(data),
        "curves.csv",
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
        type="tertiary",
    )
