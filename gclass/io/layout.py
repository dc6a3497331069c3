"""Whether a table holds one curve in each row or in each column."""

import numpy as np

from gclass.io import vocabulary as words
from gclass.io.axes import Axis, find_axis, is_ordered, roughness
from gclass.io.grid import Grid
from gclass.io.options import Question, ReadOptions
from gclass.io.vocabulary import is_named

# Enough names to judge by, however large the table.
JUDGED = 300


def choose_layout(table: Grid, top: int, options: ReadOptions) -> str:
    """ "rows" or "columns", from the names first and the shape of the values last."""
    body = table.rows(slice(top, top + JUDGED))
    numeric = body.numeric_columns
    header = table.text(max(top - 1, 0), slice(None)).tolist() if top else [""] * table.width
    corner = table.text(0, slice(1))[0] if top else ""
    edges = header[:12] + header[-12:]
    across = find_axis(header[1:JUDGED]) if top else None
    # Two or three numbers are in order too often by chance.
    down = find_axis(body.column(0).tolist()) if len(body) > 3 or table.width == 2 else None
    along, downward = _strength(across, min(len(header), JUDGED) - 1), _strength(down, len(body))
    named_axis = axis_column(table, top)

    def is_role(name: str) -> bool:
        label = len(name) > 1 and is_named(name, words.LABEL, words.LIKELY_LABEL, words.GROUP)
        return label or name in options.named_columns

    if _has_label_row(table, top, options) and (along < 3 or downward == 3):
        return "columns"
    if named_axis is not None:
        # A kinetic run has a time beside each spectrum; a corner may name the header's axis.
        timed = is_named(header[named_axis], words.METADATA) and table.width > 8
        counts = down is not None and down.is_counting and named_axis == 0
        if not (along >= 2 and (timed or counts)) and not any(map(is_role, edges)):
            return "columns"
    if any(map(is_role, edges[1:])) or (is_role(corner) and downward < 3):
        return "rows"
    if len(body) == 1:
        return "rows"
    if numeric.sum() == 1 and table.width <= 2:
        return "columns"
    if is_named(corner, words.FEATURE) and along < 2:
        return "columns"
    if not numeric[1:].all() and downward < 3:
        return "rows"
    if downward == 3 and along < 2 and not (is_named(corner, words.ID, words.SAMPLE) and along):
        return "columns"
    if (along >= 2 and downward < 3) or (corner and words.names_a_role(corner) and not downward):
        return "rows"
    samples_across = across is not None and across.names_samples
    samples_down = down is not None and down.names_samples
    if samples_across != samples_down:
        return "columns" if samples_across else "rows"
    if corner and words.names_a_role(corner):
        return "rows"
    if downward and table.width == 2:
        return "columns"
    return _layout_by_shape(table, top, along, downward)


def axis_column(table: Grid, top: int) -> int | None:
    """The first of the leading columns that is named as an axis and holds one."""
    body = table.rows(slice(top, None))
    found = []
    for column in range(min(3, table.width - 1)):
        names = table.text(slice(top), column).tolist()
        if any(is_named(name, words.AXIS) or _is_unit(name) for name in names):
            values = body.numbers[body.is_number[:, column], column].real
            distinct = len(np.unique(values)) == len(values) > len(body) / 2
            if is_ordered(values) or (distinct and len(names[0]) > 1):
                found.append((Axis(np.arange(len(values)), values).is_counting, column))
    # A pixel number yields to the wavelength beside it.
    return min(found)[1] if found else None


def _is_unit(name: str) -> bool:
    return bool(words.unit_in(name)) and find_axis([name, name]) is None and len(name) > 1


def _strength(axis: Axis | None, names: int) -> int:
    return axis.strength if axis is not None and 2 * len(axis.members) >= names else 0


def _has_label_row(table: Grid, top: int, options: ReadOptions) -> bool:
    """Whether a row near either end holds the samples' classes, as MetaboAnalyst's does."""
    rows = sorted({*range(min(len(table), top + 4)), *range(max(len(table) - 4, 0), len(table))})
    for row in rows:
        name, *cells = table.text(row, slice(JUDGED)).tolist()
        textual = table.is_word[row, 1:JUDGED].mean() > 0.8 if cells else False
        named = is_named(name, words.LABEL, words.LIKELY_LABEL, words.GROUP)
        if (named or name in options.named_columns) and table.is_word[row, 0]:
            repeats = len(set(cells)) < len(cells)
            if textual and (row > 0 or repeats):
                return True
            if repeats and len(name) > 1 and all(map(str.isdigit, cells)):
                return row > 0 or not top or len(set(cells)) <= len(cells) / 2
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
    raise Question(
        f"{table.name}: either each of its {len(body):,} rows or each of its "
        f"{table.width - 1:,} columns could be one curve or sample.",
        "layout",
        ("rows", "columns"),
    )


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
