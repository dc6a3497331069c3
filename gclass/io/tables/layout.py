"""Whether a table holds one curve in each row or in each column."""

import re

import numpy as np

from gclass.errors import InputError
from gclass.io import vocabulary as words
from gclass.io.options import ReadOptions, question
from gclass.io.tables.axes import Axis, find_axis, is_ordered, joins_curve, roughness
from gclass.io.tables.positions import coordinates
from gclass.io.text.grid import Grid
from gclass.io.vocabulary import is_named

# Enough names to judge by, however large the table.
JUDGED = 300
# A Raman export may list the pixel, wavelength, wavenumber and shift of each point.
AXIS_COLUMNS = 4
_MOST_NUMBERED_CLASSES = 10
_WAVES = "wavelength", "wavenumber"


def choose_layout(table: Grid, top: int, header: list[str] | None, options: ReadOptions) -> str:
    """Either "rows" or "columns": from the names first, and the shape of the values last."""
    body = table.rows(slice(top, top + JUDGED))
    numeric = body.numeric_columns
    names = header or [""] * table.width
    corner = table.text(0, slice(1))[0] if top else ""
    across = find_axis(names[1:JUDGED])
    # Two or three numbers are in order too often by chance, and so is the first named feature of a
    # patient's few rows.
    is_long = len(body) > (8 if options.kind == "features" else 3)
    down = find_axis(body.column(0).tolist()) if is_long or table.width == 2 else None
    along, downward = _strength(across, min(len(names), JUDGED) - 1), _strength(down, len(body))
    edges = {*range(min(12, table.width)), *range(max(table.width - 12, 0), table.width)}
    labelled = [c for c in edges if _is_role(names[c], options) and holds_names(body, c)]

    # A line scan's x is in order, and named, like an axis.
    if along >= 2 and coordinates(names[:AXIS_COLUMNS]):
        return "rows"
    if _has_label_row(table, top, options) and (along < 3 or downward == 3):
        return "columns"
    if (named_axis := axis_column(table, top)) is not None and not labelled:
        # A kinetic run has a time beside each spectrum; a corner may name the header's axis.
        timed = is_named(names[named_axis], words.METADATA) and table.width > 8
        counts = down is not None and down.is_counting and named_axis == 0
        if not (along >= 2 and (timed or counts)):
            return "columns"
    if labelled or len(body) == 1:
        return "rows"
    if numeric.sum() == 1 and table.width <= 2:
        return "columns"
    if is_named(corner, words.FEATURE) and along < 2:
        return "columns"
    if not numeric[1:].all() and downward < 3:
        return "rows"
    # The first values of a few curves, or of a fading series, are in order like an axis.
    is_bare = not top or (corner.isdecimal() and across is not None and across.is_counting)
    if is_bare and table.width >= 16 and joins_curve(body.numbers[:50, :500].real):
        return "rows"
    names_rows = words.names_a_role(corner)
    if downward == 3 and along < 2 and not (names_rows and along):
        return "columns"
    # Consecutive numbers along both edges could each be the axis or the IDs.
    if along >= 2 and downward < 3 and (along > downward or names_rows):
        return "rows"
    samples_across = across is not None and across.names_samples
    samples_down = down is not None and down.names_samples
    if samples_across and not samples_down:
        # "Sample" may head either the names below it or, as in MetaboAnalyst, those beside it.
        if names_rows and not downward:
            raise _layout_question(body)
        return "columns"
    if samples_down or names_rows:
        return "rows"
    if downward and table.width == 2:
        return "columns"
    return _layout_by_shape(table, top, along, downward)


def _is_role(name: str, options: ReadOptions) -> bool:
    named = len(name) > 1 and is_named(name, words.LABEL, words.LIKELY_LABEL, words.GROUP)
    return named or name in options.named_columns


def holds_names(body: Grid, column: int) -> bool:
    """Whether the column holds words or whole numbers; a curve may be headed "Tissue" too."""
    values = body.numbers[body.is_number[:, column], column].real
    # Alone beside an axis, many different whole numbers are counts.
    are_counts = body.width == 2 and len(np.unique(values)) > _MOST_NUMBERED_CLASSES
    return not ((values % 1).any() or (are_counts and is_ordered(body.numbers[:, 1 - column].real)))


def _layout_question(body: Grid) -> InputError:
    doubt = f"{body.name}: either each row or each column could be one curve or sample."
    return question(doubt, "layout", ("rows", "columns"))


def axis_column(table: Grid, top: int) -> int | None:
    """The first of the leading columns that is named as an axis and holds one."""
    body = table.rows(slice(top, None))
    found = []
    rises: dict[str, bool] = {}
    for column in range(min(AXIS_COLUMNS, table.width - 1)):
        names = table.text(slice(top), column).tolist()
        if any(is_named(name, words.AXIS) or _is_unit(name) for name in names):
            values = body.numbers[body.is_number[:, column], column].real
            distinct = len(np.unique(values)) == len(values) > len(body) / 2
            if is_ordered(values) or (distinct and len(names[0]) > 1):
                counts = Axis(np.arange(len(values)), values).is_counting
                title = " ".join(names).lower()
                rises |= {k: bool(values[-1] > values[0]) for k in _WAVES if k in title}
                found.append((counts, title, column))
        if column == 2 and not found:
            break
    # A pixel number yields to the wavelength beside it, and that to a Raman shift.
    # A true wavenumber falls as the wavelength rises, so one that rises with it is a shift.
    shift = "shift|wavenumber" if len(rises) == 2 and len(set(rises.values())) == 1 else "shift"
    ranked = [(counts, not re.search(shift, title), column) for counts, title, column in found]
    return min(ranked)[-1] if found else 1 if _axis_follows_row_numbers(table, top) else None


def _axis_follows_row_numbers(table: Grid, top: int) -> bool:
    """R and pandas number the rows, which moves an axis of any name to the second column."""
    if top != 1 or table.width < 3 or len(table) < 9:
        return False
    corner, name, *others = table.text(0, slice(JUDGED)).tolist()
    values = table.numbers[1:2000, :JUDGED].real
    return bool(
        is_named(corner, words.COUNTER)
        and (np.diff(values[:, 0]) == 1).all()
        and table.is_word[0, 1]
        and not words.names_a_role(name)
        and _strength(find_axis(others), len(others)) < 2
        and is_ordered(values[:, 1])
        and not Axis(np.arange(len(values)), values[:, 1]).is_scattered
        and roughness(values[:, 2:].T) < 0.5
    )


def _is_unit(name: str) -> bool:
    return bool(words.unit_in(name)) and find_axis([name, name]) is None and len(name) > 1


def _strength(axis: Axis | None, names: int) -> int:
    return axis.strength if axis is not None and 2 * len(axis.members) >= names else 0


def _has_label_row(table: Grid, top: int, options: ReadOptions) -> bool:
    """Whether a row near either end holds the samples' classes, as MetaboAnalyst's does."""
    if table.width < 2:
        return False
    only_numbers = table.rows(slice(top, top + JUDGED)).numeric_columns[1:].all()
    rows = sorted({*range(min(len(table), top + 4)), *range(max(len(table) - 4, 0), len(table))})
    for row in rows:
        name, *cells = table.text(row, slice(JUDGED)).tolist()
        distinct = len(set(cells))
        if not table.is_word[row, 0]:
            continue
        named = _is_role(name, options) or name == "g"
        if table.is_word[row, 1:JUDGED].mean() > 0.8:
            unnamed = row > 0 and only_numbers and 1 < distinct <= len(cells) / 2
            if unnamed or (named and (row > 0 or distinct < len(cells))):
                return True
        elif named and distinct < len(cells) and all(map(str.isdigit, cells)):
            return row > 0 or not top or distinct <= len(cells) / 2
    return False


def _layout_by_shape(table: Grid, top: int, along: int, downward: int) -> str:
    body = table.rows(slice(top, None))
    values = body.numbers[:, 1:]
    tall = len(body) > 2 * table.width
    if not downward:
        if body.is_word[:, 0].any():
            # Names on both sides, as of genes and samples, with nothing to tell which is which.
            unclear = top and tall and not along and not _has_class_numbers(body)
            unclear = unclear and len(set(body.column(0))) == len(body)
        else:
            unclear = not top and table.width == 2 and len(body) > 10
        if not unclear:
            return "rows"
    else:
        in_rows, in_columns = roughness(values), roughness(values[:2000].T)
        if in_rows < min(0.5, in_columns / 2) or _has_class_numbers(body):
            return "rows"
        if in_columns < min(0.5, in_rows / 2):
            return "columns"
        if downward < 2 and len(body) < table.width:
            return "rows"
    raise _layout_question(body)


def _has_class_numbers(body: Grid) -> bool:
    return body.width > 3 and any(
        looks_like_classes(body.numbers[:, column], body.numbers[:, 2:-1]) for column in (1, -1)
    )


def looks_like_classes(column: np.ndarray, others: np.ndarray) -> bool:
    """Whether a column holds a few repeated whole numbers, unlike the values beside it."""
    known = column[~np.isnan(column)].real
    if not len(known) or not np.isfinite(known).all() or (known % 1 != 0).any():
        return False
    distinct = len(np.unique(known))
    beside = others[:JUDGED, :: others.shape[1] // 50 + 1].real
    beside = np.where(np.isfinite(beside), beside, 0)
    if (beside % 1 != 0).mean() > 0.5:
        return distinct <= max(0.75 * len(known), 4)
    variety = np.median([len(np.unique(other)) for other in beside.T]) if beside.size else 0
    return 1 < distinct <= variety / 2
