"""Where does the rule draw its boundary, and which curves lie near it?"""

import streamlit as st

from gclass.ui.regions.panel import regions_page
from gclass.ui.shell import results
from gclass.ui.shell.state import workspace
from gclass.ui.shell.widgets import heading

heading("Where is the boundary, and which curves lie near it?")
space = workspace()
st.caption(results.about_data(space))
regions_page(space)
