"""Empty and infinite values: what is filled in, what is set aside, and the notes that say so."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gclass.errors import InputError, Remedy
from gclass.io.tables.reach import STUNTED, are_few, covers, not_covering, stunted
from gclass.io.text.grid import as_slice
from gclass.types import Bools, Floats, Ints, Strings
from gclass.words import counted, listed

# A gap is short when it spans at most this many points, or this share of the curve.
SHORT_POINTS = 3
SHORT_SHARE = 0.05
NO_VALUES = "Set aside for having no values"
LONG_GAPS = "Set aside for gaps too long to interpolate"
# What the USGS library, netCDF and raster software write where there is no measurement.
_FILL_VALUES = np.array([-1.23e34, 9.96921e36, -3.40282e38, 3.40282e38])
# These could be measurements, unless all other values lie far above them.
_NINES = (-999, -9999, -99999)


@dataclass(frozen=True)
class Kept:
    """The usable values, which points they are, and what became of each row, as in a `Roster`.

    `usual` has the points of all but a few curves, if some were cut off for the sake of those.
    """

    values: Floats
    points: Bools
    reasons: Strings
    mended: Ints
    notes: tuple[str, ...] = ()
    usual: Bools | None = None


def without_fill_values(values: Floats, notes: list[str]) -> Floats:
    """The values, with NaN for each number that stands for a missing one."""
    low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    if low in _NINES and ((values == low) | ~(values < low / 10)).all():
        is_fill = values == low
    elif max(-low, high) > 1e34:
        is_fill = np.any([np.isclose(values, fill) for fill in _FILL_VALUES], axis=0)
    else:
        return values
    if is_fill.any():
        cells = counted(int(is_fill.sum()), "value", "values")
        notes.append(f"Took {cells} of {values[is_fill][0]:.6g}, a code for missing, as empty.")
    return np.where(is_fill, np.nan, values)


def close_gaps(
    name: str,
    values: Floats,
    axis: Floats,
    features: Sequence[str] | None,
    needed: Sequence[float] | None = None,
) -> Kept:
    """Curves with their short gaps interpolated; named features keep theirs, as NaN.

    With a `needed` axis, each curve is held against that alone, and none is cut for another.
    """
    present = np.isfinite(values)
    rows, points = _any_in_rows_and_columns(present)
    reasons, mended = np.where(rows, "", NO_VALUES), np.zeros(len(rows), int)
    if not rows.any():
        raise InputError(f"{name}: every value is empty or infinite. Export it again.")
    notes = []
    if infinite := int(np.isinf(values[~present]).sum()):
        notes.append(f"Took {counted(infinite, 'infinite value', 'infinite values')} as empty.")
    usual = None
    if features is None:
        filled = points
        faults, points = _usable(name, present, axis, needed, notes)
        reasons, rows = np.where(rows, faults, reasons), faults == ""
        if (cut := filled & ~points).any() and are_few(~present[:, cut][rows].all(axis=1)):
            usual = filled
    elif not points.all():
        # Kept, since a saved model may expect them.
        notes.append(f"Features with no values: {listed(np.array(features)[~points])}.")
        points[:] = True
    kept = values[as_slice(rows)][:, as_slice(points)]
    kept = kept.copy() if np.may_share_memory(kept, values) else np.ascontiguousarray(kept)
    gaps = _gaps(present[as_slice(rows)][:, as_slice(points)])
    row, start, stop = gaps
    cells = counted(int((stop - start).sum()), "empty cell", "empty cells")
    if len(row) and features is not None:
        kept[np.isinf(kept)] = np.nan
        notes.append(f"{cells} will be imputed, from the training rows only.")
    elif len(row):
        _interpolate(kept, axis[points], *gaps)
        np.add.at(mended, np.flatnonzero(rows)[row], stop - start)
    return Kept(kept, points, reasons, mended, tuple(notes), usual)


def _any_in_rows_and_columns(present: Bools) -> tuple[Bools, Bools]:
    return np.asarray(present.any(axis=1)), np.asarray(present.any(axis=0))


def _gaps(present: Bools) -> tuple[Ints, Ints, Ints]:
    """Each run of missing cells: its row, its first column, and the column after its last."""
    cells = np.flatnonzero(~present)
    row, column = np.divmod(cells, present.shape[1])
    opens = (np.diff(cells, prepend=-2) > 1) | (column == 0)
    return row[opens], column[opens], column[np.roll(opens, -1)] + 1


def _interpolate(values: Floats, axis: Floats, row: Ints, start: Ints, stop: Ints) -> None:
    """Fill each gap in place, from the values on either side, or the one beside it at an end."""
    gap = np.repeat(np.arange(len(row)), stop - start)
    column = start[gap] + np.arange(len(gap)) - np.searchsorted(gap, gap)
    left = np.where(start > 0, start - 1, stop)[gap]
    right = np.where(stop < len(axis), stop, start - 1)[gap]
    share = (axis[column] - axis[left]) / np.where(right > left, axis[right] - axis[left], np.inf)
    low, high = values[row[gap], left], values[row[gap], right]
    values[row[gap], column] = low + share * (high - low)


def _usable(
    name: str, present: Bools, axis: Floats, needed: Sequence[float] | None, notes: list[str]
) -> tuple[Strings, Bools]:
    """Why each curve is set aside, if it is, and the stretch of the axis that the rest cover."""
    filled, points = _any_in_rows_and_columns(present)
    # One lost value is a gap even in a lone curve; a run that no curve has is a cut-out region.
    points[1:-1] |= points[:-2] & points[2:]
    if len(present) == 1 and len(points) > 2:
        points[[0, -1]] |= present[0, [1, -2]]
    if not points.all():
        notes.append(f"Left out {counted(int((~points).sum()), 'point', 'points')} with no values.")
    index = np.flatnonzero(points)
    longest = max(SHORT_POINTS, SHORT_SHARE * len(index))
    rows = filled.copy()
    first, last = np.zeros(len(rows), int), np.full(len(rows), len(index) - 1)
    row, begins, stops = _gaps(present[:, as_slice(index)])
    leading, trailing = begins == 0, stops == len(index)
    first[row[leading]], last[row[trailing]] = stops[leading], begins[trailing] - 1
    rows[row[~leading & ~trailing & (stops - begins > longest)]] = False
    rows &= last > first
    unbroken, places = rows.copy(), axis[index]
    step = float(np.ptp(places)) / len(places)
    if needed and rows.any() and covers(places[:1], places[-1:], needed, step)[0]:
        # As below, one empty cell at an end is forgiven. Beyond the needed axis nothing is used.
        starts = np.where(rows & (first > 1), first, 0)
        ends = places[starts], places[np.where(last < len(index) - 2, last, -1)]
        if (rows := rows & covers(*ends, needed, step)).any():
            return np.select([rows, unbroken], ["", not_covering(needed)], LONG_GAPS), points
        rows = unbroken.copy()
    if rows.any():
        # A few stunted curves must not cost all the others their range.
        rows[rows] = ~stunted(first[rows].astype(float), last[rows].astype(float), 1)
        reach = last - first
        few = np.quantile(reach[rows], 0.25, method="higher")
        rows &= reach >= min(0.8 * few, few - SHORT_POINTS)
    start, end = first[rows].max(initial=0), last[rows].min(initial=len(index) - 1)
    if not rows.any() or end <= start:
        raise InputError(
            f"{name}: the curves have gaps too long to interpolate. Remove the empty regions.",
            Remedy("kind", ("features",), "To impute them instead"),
        )
    # A single empty cell at an end takes its neighbour's value; more would be extrapolation.
    start, end = start * (start > 1), end if end < len(index) - 2 else len(index) - 1
    if end - start + 1 < len(index):
        points[: index[start]] = points[index[end] + 1 :] = False
        low, high = axis[index[[start, end]]]
        limiting = rows & (((first == start) & (start > 0)) | ((last == end) & (end < last.max())))
        notes.append(
            f"Some curves end early, so all were cut to the overlap, {low:.6g}–{high:.6g}. The "
            f"shortest, by their place in the file: {listed(np.flatnonzero(limiting) + 1)}."
        )
    return np.select([rows, unbroken], ["", STUNTED], LONG_GAPS), points
