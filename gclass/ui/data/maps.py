"""The cohort's maps, each as an image of one band."""

import numpy as np
import streamlit as st

from gclass.analysis.maps import Raster, band_means, find_maps, positions
from gclass.dataset import Dataset
from gclass.figures.maps import band_figure, spectrum_figure
from gclass.types import Floats
from gclass.ui.data.curve import exclude_button, reveal, take_back_button
from gclass.ui.shell.cache import cached
from gclass.ui.shell.images import on_click
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import chart, plain, switch, wrapping_columns

_MOST_SAMPLED = 2000


def maps_panel(space: Workspace) -> str:
    bands, choices = wrapping_columns([1, 1], 300, key="map_controls")
    choices = choices.container(horizontal=True, vertical_alignment="bottom")
    is_prepared = False
    if space.settings.preparation.steps():
        with choices:
            is_prepared = switch("Values", ["As read", "Prepared"], key="map_values") == "Prepared"
    data = space.data if is_prepared else space.raw
    if not (maps := cached(find_maps, data)):
        st.info("No map is left among the curves in use.")
        return ""
    name = next(iter(maps))
    if len(maps) > 1:
        name = choices.selectbox("Map", list(maps), key="map_name", persist_state="session")
    rows, (raster, mean, liveliest) = maps[name], cached(_overview, data, name)
    with bands:
        low, high = _band(data, liveliest)
    # By its ID, since excluding a curve renumbers the others.
    ids = data.ids[rows]
    opened = next(map(int, np.flatnonzero(ids == st.session_state.get("map_open", ""))), None)
    image, spectra = wrapping_columns([1, 1], 300, key="map_layout")
    with image:
        hidden = raster.hidden
        chart(
            band_figure(raster, band_means(data, rows, low, high), opened),
            f"{plain(name)}: the mean over the band, at each of {len(rows):,} positions"
            + ("" if raster.is_grid else ", painted around them since they form no grid")
            + (f"; {hidden:,} lie under others" if hidden else "")
            + ". White was not measured, or is not in use. Click a position to see its spectrum.",
            key="map_band",
        )
    curves = {"Mean of the map": mean}
    if opened is not None:
        curves[f"Curve {data.ids[rows[opened]]}"] = data.values[rows[opened]]
    with spectra:
        chart(spectrum_figure(data, curves, (low, high)), key="map_spectrum")
        take_back_button(space)
        if opened is not None:
            reveal("map_spectrum", opened)
    if opened is not None:
        with choices:
            exclude_button(space, str(ids[opened]))
    state = st.session_state
    on_click(raster, ["map_band"], lambda at: state.update(map_open=str(ids[at])), key="map_clicks")
    return f"""
from gclass.analysis.maps import band_means, find_maps

curves = {"settings.preparation.apply(raw)" if is_prepared else "raw"}
rows = find_maps(curves)[{name!r}]
print(f"{{len(rows):,}} positions:", band_means(curves, rows, {low}, {high}))
"""


def _band(data: Dataset, start: int) -> tuple[float, float]:
    """A range of the axis, or one named feature."""
    axis = data.axis
    if data.feature_names is not None:
        chosen = st.selectbox("Feature", data.feature_names, start)
        return (float(axis[data.feature_names.index(chosen)]),) * 2
    reach = len(axis) // 200
    ends = axis[np.clip([start - reach, start + reach], 0, len(axis) - 1)]
    return st.select_slider(
        f"Band ({plain(data.unit)})" if data.unit else "Band",
        axis.tolist(),
        tuple(ends.tolist()),
        format_func="{:.7g}".format,
        key=f"map_band_{axis[0]}_{axis[-1]}_{len(axis)}",
        persist_state="session",
    )


def _overview(data: Dataset, name: str) -> tuple[Raster, Floats, int]:
    """A map's layout, its mean spectrum, and the point at which its spectra differ most."""
    rows = find_maps(data)[name]
    mean = sum(np.nansum(data.values[some], axis=0) for some in np.array_split(rows, 64))
    low, high = np.quantile(data.values[rows[:: 1 + len(rows) // _MOST_SAMPLED]], [0.05, 0.95], 0)
    liveliest = int(np.nan_to_num(high - low).argmax())
    return Raster.of(positions(data)[rows]), np.asarray(mean) / len(rows), liveliest
