"""Was my upload read correctly, and how is it prepared?"""

from collections.abc import Callable
from contextlib import suppress

import streamlit as st

from gclass.analysis.maps import find_maps
from gclass.errors import GclassError
from gclass.ui.data.components import components_panel
from gclass.ui.data.editing import editing_panel
from gclass.ui.data.overview import columns_panel, overview_panel, what_was_read
from gclass.ui.data.preparation import preparation_panel
from gclass.ui.data.upload import files_panel, upload_panel
from gclass.ui.shell.cache import cached
from gclass.ui.shell.failures import explained
from gclass.ui.shell.projects import where_work_is_kept
from gclass.ui.shell.state import OWN_DATA, Workspace, workspace
from gclass.ui.shell.widgets import heading, show_code, tabs

heading("Were my data read correctly, and how are they prepared?")
upload_panel()
space = workspace()
is_mr = bool(space.loaded.acquisitions)
what_was_read(space)

# A panel may return the Python that prints its figures.
panels: dict[str, Callable[[Workspace], str | None]] = {
    "Overview": overview_panel,
    "Score plot": components_panel,
    "Columns": columns_panel,
    "Classes and curves": editing_panel,
    "Preparation": preparation_panel,
}
if cached(find_maps, space.loaded):
    from gclass.ui.data.maps import maps_panel

    panels = {"Overview": overview_panel, "Maps": maps_panel} | panels
if is_mr:
    from gclass.ui.data.mrs import mrs_panel

    panels["MR quality and phase"] = mrs_panel
if space.source == OWN_DATA:
    panels["Files"] = lambda space: files_panel(space.project)

code = ""
for tab, panel in zip(tabs(*panels, key="data_view"), panels.values(), strict=True):
    if tab.open:
        with tab, explained():
            code = panel(space) or ""
# The page stays usable, and can undo the cause, when the data leave no pair of classes.
with suppress(GclassError):
    show_code(space.code(f"print(raw.summary())\n{code}", raw=True))
st.caption(where_work_is_kept())
