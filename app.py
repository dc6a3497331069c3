"""The dashboard. Start it with `gclass`."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from gclass.ui.shell.access import Gate
from gclass.ui.shell.charts import PLOTLY_ROUTE, load_plotly
from gclass.ui.shell.lifespan import lifespan


def main() -> None:
    st.set_page_config("gclass", "📈", layout="wide")
    with st.container(key="unseen_plotly"):
        load_plotly()
    # Only now: the browser loads its libraries while the server loads its own.
    from gclass.ui.shell.navigation import run_open_page

    run_open_page(Path(__file__).parent / "pages")


# With a plain script, a fresh server would run a deep-linked page without this file.
app = st.App(main, routes=[PLOTLY_ROUTE], middleware=[Middleware(Gate)], lifespan=lifespan)
