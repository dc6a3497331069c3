"""Plotly charts that are redrawn in place.

Streamlit's own throws a changed chart away and then draws the new one twice, which flickers and
takes three times as long.
"""

import json
from importlib.resources import files
from typing import Any
from zlib import crc32

import plotly
import plotly.graph_objects as go
import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

_PLOTLY = f"/plotly-{plotly.__version__}.js"
_SCRIPT = files(__package__).joinpath("charts.js").read_text("utf-8")


def _library(_request: Request) -> Response:
    # A stated encoding spares the server from compressing 5 MB for every new browser.
    headers = {"cache-control": "max-age=31536000, immutable", "content-encoding": "identity"}
    # In one piece: each chunk of a streamed file would wait its turn behind the computing threads.
    script = (files("plotly") / "package_data" / "plotly.min.js").read_bytes()
    return Response(script, headers=headers, media_type="text/javascript")


PLOTLY_ROUTE = Route(_PLOTLY, _library)


def load_plotly() -> None:
    """Have the browser load Plotly while the server computes."""
    _mount("load_plotly", "null", "", 1)


def plot(figure: go.Figure, key: str) -> Any:
    """Draw the figure. Returns the `customdata` that was clicked since it last changed, if any."""
    spec = figure.to_json(validate=False)
    digest, seen = crc32(spec.encode()), st.session_state.setdefault("figures", {})
    last, changes = seen.get(key, (digest, 0))
    seen[key] = digest, changes + (digest != last)
    stamp = "{}.{}".format(*seen[key])
    picked = _mount(key, spec, stamp, figure.layout.height).get("picked")
    return picked.get("point") if picked and picked["stamp"] == stamp else None


def _mount(key: str, spec: str, stamp: str, height: int) -> Any:
    about = json.dumps({"plotly": _PLOTLY, "name": key, "stamp": stamp})
    component = st.components.v2.component("chart", js=_SCRIPT, isolate_styles=False)
    content = f'{about[:-1]}, "figure": {spec}}}'.encode()
    return component(key=key, data=content, height=height, on_picked_change=lambda: None)
