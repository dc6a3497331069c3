"""Short tables as plain HTML, which a browser draws several times faster than a grid."""

import pandas as pd
import streamlit as st

from gclass.analysis.export import to_csv

_STYLE = """<style>
div:has(> table.listing) {overflow-x: auto}
table.listing {border-collapse: collapse; font-size: 0.875rem; white-space: nowrap}
table.listing :is(th, td) {
  padding: 0.3rem 1.5rem 0.3rem 0; text-align: left; border-bottom: 1px solid #858B9440
}
table.listing th {font-weight: 400; opacity: 0.7}
</style>"""


def listing(frame: pd.DataFrame, name: str | None = None) -> None:
    """Up to some twenty lines that need no sorting or click; with a name, their download too."""
    # pandas escapes every cell and heading.
    html = frame.to_html(
        index=False, border=0, classes="listing", na_rep="", float_format="{:.6g}".format
    )
    st.html(_STYLE + html)
    if name:
        st.download_button(
            "Download CSV",
            lambda: to_csv(frame),
            f"{name}.csv",
            "text/csv",
            key=f"download_{name}",
            on_click="ignore",
            icon=":material/download:",
            type="tertiary",
        )
