"""The pages, and what surrounds each of them."""

from pathlib import Path

import streamlit as st

from gclass.ui.shell.background import redrawn_on_arrival
from gclass.ui.shell.failures import explained
from gclass.ui.shell.projects import announcements, name_project_in_url, project_is_missing
from gclass.ui.shell.session import begin_run, rerun_on_reconnecting, saving
from gclass.ui.shell.sidebar import sidebar
from gclass.ui.shell.state import keep_controls

ANALYSIS = ("Summary", "Data", "Features", "Regions", "Error", "Noise", "Case")
LESSONS = {
    "angle": "Angle and bounds",
    "high_dimension": "High dimension",
    "quadratic": "Quadratic rules",
    "noisy_boundaries": "Noisy boundaries",
}
# Streamlit's top margin would push each page's main chart below the fold, and a table's own
# download would skip the guard against spreadsheet formulas.
STYLE = """<style>
.stMainBlockContainer {padding: 3.75rem 2rem 3rem}
[class*="st-key-headline_"] {gap: 0.5rem 3rem}
.stMetric [data-testid="stMetricLabel"] :is(div, p) {white-space: normal}
button[aria-label="Download as CSV"] {display: none}
[data-testid="stLayoutWrapper"]:has(
  > .st-key-announcements:empty, > [class*="st-key-sidebar_"]:empty, > [class*="st-key-unseen"]
) {display: none}
</style>"""


def run_open_page(pages: Path) -> None:
    """Run the script in this folder that the address names."""
    st.html(STYLE)
    analysis = [st.Page(pages / f"{title.lower()}.py", title=title) for title in ANALYSIS]
    # The opening page lives at "/"; a hidden twin keeps "/summary" from being "not found".
    analysis[:1] = [
        st.Page(pages / "summary.py", title="Summary", url_path="start", default=True),
        st.Page(pages / "summary.py", title="Summary", visibility="hidden"),
    ]
    lessons = [st.Page(pages / f"{name}.py", title=title) for name, title in LESSONS.items()]
    page = st.navigation({"": analysis, "Learn": lessons}, position="top")
    with st.container(key="unseen"):
        rerun_on_reconnecting()
    with explained(), redrawn_on_arrival():
        begin_run()
        if page in lessons:
            name_project_in_url()
            page.run()
        elif not project_is_missing(page.title):
            name_project_in_url()
            sidebar(page.title)
            news = st.container(key="announcements")
            with explained():
                page.run()
            # The page's own controls take their values from the address only when drawn.
            saving(keep_controls)()
            with news:
                announcements()
