"""One curve of the cohort, opened beside the chart in which it was clicked."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from gclass.figures.curves import bands_figure
from gclass.ui.shell import results
from gclass.ui.shell.session import saving
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import chart, plain

# On a tablet the curve moves under the chart.
_LAYOUT = """<style>
[class*="st-key-beside_"] > * {flex: 1 1 300px !important; min-width: 0}
[class*="st-key-beside_"] > :first-child {flex: 1 1 min(100%, 520px) !important}
</style>"""


def chart_of_curves(space: Workspace, figure: go.Figure, caption: str, *, key: str) -> None:
    """A chart whose dots hold curves' IDs, and the curve that a click or `curve_list` opened."""
    state = st.session_state
    st.html(_LAYOUT)
    row = st.container(horizontal=True, key=f"beside_{key}")
    with row.container():
        clicked = chart(figure, caption, key=key, clickable=True)
    # The selection outlasts the click, and must not undo a later choice.
    if clicked not in (None, state.get(f"{key}_clicked")):
        state[f"{key}_open"] = clicked
    state[f"{key}_clicked"] = clicked
    # Another data set may use the same IDs.
    if state.setdefault(f"{key}_source", space.source) != space.source:
        state.update({f"{key}_source": space.source, f"{key}_open": None})
    if (id := state.get(f"{key}_open")) is not None and id in space.data.ids:
        with row.container(border=True, gap=None, key=f"{key}_detail"):
            _detail(space, id, key)
            reveal(f"{key}_detail", id)
    take_back_button(space)


def reveal(key: str, subject: object) -> None:
    """Scroll just far enough to show the element with this key, once for each subject."""
    script = f"""<script>setTimeout(() => {{ // {crc32(str(subject).encode())}
  document.querySelector(".st-key-{key}")?.scrollIntoView({{block: "nearest"}});
}}, 100);
</script>"""
    st.html(script, unsafe_allow_javascript=True)


def curve_list(label: str, ids: Sequence[str], *, key: str) -> None:
    """Opens a curve beside the chart with this key, whether or not it has a dot there."""
    state = st.session_state

    def choose() -> None:
        state[f"{key}_open"], state[f"{key}_list"] = state[f"{key}_list"], None

    st.selectbox(
        label,
        ids,
        None,
        key=f"{key}_list",
        on_change=choose,
        placeholder="The farthest first" if ids else "There is none",
        filter_mode="contains",
        disabled=not ids,
    )


def exclude_button(space: Workspace, id: str) -> None:
    st.button(
        "Exclude this curve",
        help="For a fault in its measurement. Excluding curves that are merely unusual or hard "
        "makes the error look too good.",
        on_click=saving(space.cohort.edit),
        args=(lambda edits: edits.excluding([id]), f"Exclude {id}"),
    )


def take_back_button(space: Workspace) -> None:
    """Undoes the last exclusion, if there was one."""
    for last in space.cohort.edits.excluded[-1:]:
        st.button(
            f"Take back {plain(last)}",
            on_click=saving(space.cohort.edit),
            args=(lambda edits, id=last: edits.excluding([id], False), f"Take back {last}"),
            icon=":material/undo:",
            type="tertiary",
        )


def _detail(space: Workspace, id: str, key: str) -> None:
    data, bands = space.data, results.bands(space)
    row = int(np.flatnonzero(data.ids == id)[0])
    label = "" if data.labels is None else str(data.labels[row])
    with st.container(horizontal=True, vertical_alignment="center"):
        exclude_button(space, id)
        close = {f"{key}_open": None}
        st.button("Close", on_click=st.session_state.update, args=(close,), type="tertiary")
    own = [label] if label in bands else None
    figure = bands_figure(data, bands, own, {f"Curve {id}": data.values[row]}, height=240)
    # Too narrow for the metabolites' names, or for the usual margins.
    figure.layout.annotations = ()
    figure.update_layout(margin={"l": 44, "r": 4, "t": 30, "b": 40}, yaxis_title_text="")
    chart(figure, key=f"{key}_curve")
