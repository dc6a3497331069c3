"""Short tables as plain HTML, which a browser draws several times faster than a grid."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from gclass.ui.shell.widgets import csv_button

_STYLE = """<style>
div:has(> table.listing) {overflow-x: auto}
table.listing {border-collapse: collapse; font-size: 0.875rem; white-space: nowrap}
table.listing :is(th, td) {
  padding: 0.15rem 1.5rem 0.15rem 0; text-align: left; border-bottom: 1px solid #858B9440
}
table.listing th {font-weight: 400; opacity: 0.7; white-space: normal; vertical-align: bottom}
</style>"""


def listing(
    frame: pd.DataFrame, name: str | None = None, formats: Mapping[str, str] | None = None
) -> None:
    """Up to some twenty lines that need no sorting or click; with a name, their download too.

    `formats` are by column, as for `str.format`. The download keeps every digit.
    """
    # pandas escapes every cell and heading.
    html = frame.to_html(
        index=False,
        border=0,
        classes="listing",
        na_rep="",
        float_format="{:.6g}".format,
        formatters={column: form.format for column, form in (formats or {}).items()},
    )
    st.html(_STYLE + html)
    if name:
        csv_button(frame, name)
