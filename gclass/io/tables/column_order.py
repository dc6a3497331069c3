"""A table whose axis stands after its values, put in the usual order."""

from dataclasses import replace

import numpy as np

from gclass.io import vocabulary as words
from gclass.io.tables.axes import is_ordered, is_steady
from gclass.io.tables.layout import AXIS_COLUMNS, JUDGED, holds_names
from gclass.io.text.grid import Grid
from gclass.io.vocabulary import is_named
from gclass.types import Floats

# An export of one spectrum is this narrow. In a wider table only the last columns are tried.
_NARROW = 16
# Fewer values than this are in order too often by chance.
_FEWEST_POINTS = 16


def with_axes_first(table: Grid, top: int) -> Grid:
    """Each axis before its values. Frame and pixel numbers that would then pass for curves go."""
    columns = range(table.width)[-1000:] if top else ()
    titled = zip(columns, table.row(0)[-1000:], strict=False)
    if table.width < 2 or any(_describes_rows(table, top, *each) for each in titled):
        return table
    if _has_axes_second(table, top):
        return _reordered(table, np.arange(table.width) ^ 1)
    tried = range(0 if table.width <= _NARROW else table.width - AXIS_COLUMNS, table.width)
    axes = [column for column in tried if _is_named_axis(table, top, column)]
    # Axes in every other column are those of pairs, x and y.
    is_paired = axes == list(range(0, 2 * len(axes), 2))
    if not axes or (is_paired and (not _numbers_points(_values(table, top, 0)) or axes[2:])):
        return table
    if table.width > _NARROW and _is_named_axis(table, top, 0):
        return table
    before = [column for column in range(axes[-1]) if column not in axes]
    numberings = [column for column in before if _numbers_points(_values(table, top, column))]
    if before == numberings and axes[0] < AXIS_COLUMNS - 1:
        return table
    if not table.rows(slice(top, top + JUDGED)).numeric_columns[before].all():
        return table
    rest = np.setdiff1d(np.arange(table.width), [*axes, *numberings])
    return _reordered(table, np.r_[axes, rest].astype(int)) if len(rest) else table


def _describes_rows(table: Grid, top: int, column: int, title: str) -> bool:
    """Whether the column has a role. Above measurements, "y" or "Response" names the values."""
    if not words.names_a_role(title) or (table.width == 2 and is_named(title, words.AXIS)):
        return False
    is_doubtful = is_named(title, words.LIKELY_LABEL, words.SAMPLE)
    return not is_doubtful or holds_names(table.rows(slice(top, top + JUDGED)), column)


def _has_axes_second(table: Grid, top: int) -> bool:
    """Whether the columns are pairs y, x, y, x, ... A count beside values is no proof of it."""
    if table.width % 2 or len(table) - top < _FEWEST_POINTS:
        return False
    for column in range(1, table.width, 2):
        axis, values = _values(table, top, column), _values(table, top, column - 1)
        if len(axis) < _FEWEST_POINTS or not is_steady(axis) or is_ordered(values):
            return False
        if _numbers_points(axis) or table.is_word[top:, column - 1].any():
            return False
    # "Index, Time" and its like say for themselves which is which.
    return not any(is_named(title, words.AXIS) for title in table.text(slice(top), 0).tolist())


def _is_named_axis(table: Grid, top: int, column: int) -> bool:
    titles = table.text(slice(top), column).tolist()
    is_named_so = any(len(title) > 1 and is_named(title, words.AXIS) for title in titles)
    if not (is_named_so or (top and _is_x_among_ys(table, top - 1, column))):
        return False
    values = _values(table, top, column)
    is_at_edge = column in (0, table.width - 1)
    # A long table's axis is mostly in order too, but starts again with each curve.
    is_one_sweep = len(np.unique(values)) > 0.9 * len(values)
    return (is_at_edge or len(values) >= _FEWEST_POINTS) and is_ordered(values) and is_one_sweep


def _is_x_among_ys(table: Grid, row: int, column: int) -> bool:
    """One letter names an axis only if every other column is named as its values."""
    if table.width > _NARROW:
        return False
    titles = [title.rstrip("0123456789") for title in table.row(row)]
    return is_named(titles.pop(column), words.AXIS) and all(
        is_named(t, words.VALUE) for t in titles
    )


def _values(table: Grid, top: int, column: int) -> Floats:
    return table.numbers[top:, column].real[table.is_number[top:, column]]


def _numbers_points(values: Floats) -> bool:
    """Whether the values are one whole number throughout, or count up from 0 or 1."""
    steps = np.diff(values)
    counts = len(values) > 0 and values[0] in (0, 1) and (steps == 1).all()
    return bool(counts or not (steps.any() or (values % 1).any()))


def _reordered(table: Grid, order: np.ndarray) -> Grid:
    widths = np.maximum(table.widths - table.width + len(order), 0)
    numbers, codes = table.numbers[:, order], table.codes[:, order]
    return replace(table, numbers=numbers, codes=codes, widths=widths)
