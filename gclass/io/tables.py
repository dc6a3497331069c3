"""A grid of cells read as curves, in whichever layout it has."""

import re
from dataclasses import replace

import numpy as np

from gclass.errors import InputError
from gclass.io import vocabulary as words
from gclass.io.axes import is_ordered
from gclass.io.grid import Grid
from gclass.io.layout import axis_column, choose_layout
from gclass.io.long import read_long
from gclass.io.options import ReadOptions
from gclass.io.part import Part, make_part
from gclass.io.region import find_region
from gclass.io.vocabulary import is_named
from gclass.io.wide import read_rows
from gclass.io.wording import listed

_UNIT_ROW = re.compile(r"|units?")
_ORANGE_TYPE = re.compile(r"c|continuous|d|discrete|s|string|text|t|time|n|numeric")
_ORANGE_FLAG = re.compile(r"(?:(?:class|c|meta|m|ignore|i|weight|w|\S+=\S*)(?: |$))*")
_ORANGE_PREFIX = re.compile(r"([cmi]?)([CDST]?)(?<=.)#(\D.*|\d+\.\d+)")


def read_table(grid: Grid, options: ReadOptions) -> list[Part]:
    """The table's curves: one part, or one for each curve when their axes differ."""
    grid, declared = _without_orange_rows(grid)
    region = find_region(grid, True if declared is not None else options.header)
    table, top = _with_row_names(region.grid, region.top), region.top
    table = _axis_first(_without_unit_row(table, top), top)
    body = table.rows(slice(top, None))
    header, declared = _without_orange_prefixes(_header(table, top), declared)
    layout = options.layout or ("rows" if declared is not None else None)
    parts = _pairs(table, top, options) if layout in (None, "columns") else None
    if parts:
        layout = "columns"
    elif layout in (None, "long") and (parts := read_long(body, header, options)):
        layout = "long"
    elif layout == "long":
        raise InputError(
            f"{grid.name} is not a long table, which has a column each for the ID, the axis and "
            "the value. Set layout (--layout) to 'rows' or 'columns'."
        )
    elif (layout := layout or choose_layout(table, top, options)) == "columns":
        parts = [_read_columns(table, top, options, region.unit)]
    else:
        _check_overhang(table, top)
        parts = [read_rows(body, header, options, region.unit, declared)]
    parts[0] = parts[0].noted(*region.notes, first=True)
    return [replace(part, layout=layout) for part in parts]


def _without_orange_rows(grid: Grid) -> tuple[Grid, dict[int, str] | None]:
    """Orange's second and third rows give each column's type and role."""
    if len(grid) < 3 or not grid.is_word[1].any() or grid.is_number[1].any():
        return grid, None
    typed = np.mean([bool(_ORANGE_TYPE.fullmatch(cell)) for cell in grid.row(1) if cell])
    third = grid.row(2)
    flagged = all(map(_ORANGE_FLAG.fullmatch, third))
    if typed <= 0.5 or not (flagged or grid.lines[2] - grid.lines[1] > 1):
        return grid, None
    roles = {c: {"c", "class"} & set(flags.split()) for c, flags in enumerate(third) if flagged}
    declared = {
        column: "class" if is_class else "meta"
        for column, is_class in roles.items()
        if any("=" not in flag for flag in third[column].split())
    }
    return grid.rows(np.delete(np.arange(len(grid)), [1, 2] if flagged else [1])), declared


def _without_orange_prefixes(
    header: list[str] | None, declared: dict[int, str] | None
) -> tuple[list[str] | None, dict[int, str] | None]:
    """Orange's one-line header marks roles as in cD#label and mS#name."""
    marked = {
        c: match for c, name in enumerate(header or ()) if (match := _ORANGE_PREFIX.fullmatch(name))
    }
    if not header or not any(match[2] for match in marked.values()):
        return header, declared
    roles = {c: "class" if match[1] == "c" else "meta" for c, match in marked.items() if match[1]}
    return [marked[c][3] if c in marked else name for c, name in enumerate(header)], roles


def _with_row_names(table: Grid, top: int) -> Grid:
    """R's write.table gives the column of row names no header, not even an empty one."""
    if top != 1 or table.width < 2 or table.widths[0] != table.width - 1:
        return table
    if table.is_filled[1:, -1].mean() < 0.5 or len(set(table.column(0)[1:])) < len(table) - 1:
        return table
    first = table.numbers[1:, 0].real
    if (first[np.isfinite(first)] % 1 != 0).any() and is_named(table.row(0)[0], words.AXIS):
        return table
    # Shifted in place, since a copy would double the memory.
    for cells in (table.numbers, table.codes):
        cells[0] = np.roll(cells[0], 1)
    return replace(table, widths=np.concatenate([[table.width], table.widths[1:]]))


def _header(table: Grid, top: int) -> list[str] | None:
    """The header row with the most distinct names; a banner or a row of units fills its blanks."""
    rows = [table.row(row) for row in reversed(range(top))]
    if len(rows) < 2:
        return rows[0] if rows else None
    rows.sort(key=lambda row: -len(set(row) - {""}))
    return [next(filter(None, cells), "") for cells in zip(*rows, strict=True)]


def _without_unit_row(table: Grid, top: int) -> Grid:
    """Units between a header of axis values and the curves: one word, in a row with no name."""
    if len(table) - top < 2 or table.is_number[top].any():
        return table
    name, *cells = table.row(top)
    units = len(set(cells) - {""}) <= 2 and is_named(name, _UNIT_ROW)
    return table.rows(np.delete(np.arange(len(table)), top)) if units else table


def _axis_first(table: Grid, top: int) -> Grid:
    """The table with its last column moved to the front, if that is named as the axis."""
    titles = table.row(0)[-1000:] if top else [""]
    if len(titles[-1]) < 2 or not is_named(titles[-1], words.AXIS) or table.width < 2:
        return table
    values = table.numbers[table.is_number[:, -1], -1].real
    if (
        any(map(words.names_a_role, titles))
        or not is_ordered(values)
        or is_named(titles[0], words.AXIS)
    ):
        return table
    numbers, codes = (np.roll(cells, 1, axis=1) for cells in (table.numbers, table.codes))
    return replace(table, numbers=numbers, codes=codes)


def _check_overhang(table: Grid, top: int) -> None:
    """A row that runs past the header has had its cells shifted."""
    if top and table.widths[top - 1] < table.width:
        overhang = table.is_filled[top:, table.widths[top - 1] :].any(axis=1)
        if overhang.mean() <= 0.5 or table.width - table.widths[top - 1] > 1:
            row = top + overhang.argmax()
            raise InputError(
                f"{table.name}, line {table.lines[row]} has {table.widths[row]:,} cells, but the "
                f"header has {table.widths[top - 1]:,}. Put quotes around cells that hold the "
                "separator, or set separator (--separator)."
            )


def _pairs(table: Grid, top: int, options: ReadOptions) -> list[Part] | None:
    """Curves that each bring their own axis, in columns x, y, x, y, ..."""
    if table.width % 2 or table.width < 4 or len(table) - top < 8:
        return None
    numbers = table.numbers[top:]
    axes = []
    for column in range(0, table.width, 2):
        axes.append(numbers[np.isfinite(numbers[:, column]), column].real)
        if len(axes[-1]) < 8 or not is_ordered(axes[-1]):
            return None
    low, high = max(x.min() for x in axes), min(x.max() for x in axes)
    titles = [{re.sub(r"[\W\d_]", "", name) for name in table.row(row)[::2]} for row in range(top)]
    repeated_title = any(len(names) == 1 and is_named(*names, words.AXIS) for names in titles)
    rising = all(is_ordered(numbers[:, c].real) for c in range(1, table.width, 2))
    if high - low < 0.5 * np.ptp(axes[0]) or (rising and not repeated_title):
        return None
    if table.is_word[top:].any():
        line = table.lines[top + table.is_word[top:].any(axis=1).argmax()]
        raise InputError(f"{table.name}, line {line} holds a word among the values. Correct it.")
    # The names stand above either column of a pair, in whichever row tells the pairs apart.
    rows = [table.text(row, slice(side, None, 2)) for row in range(top) for side in (1, 0)]
    names = max(rows, key=lambda row: len(set(row)), default=np.array([""] * len(axes)))
    unit = words.unit_in(" ".join(table.text(slice(top), 0)))
    return [
        make_part(
            table.name,
            numbers[None, np.isfinite(numbers[:, 2 * pair]), 2 * pair + 1],
            options,
            axis=axis,
            unit=unit,
            columns={"id": names[pair : pair + 1]} if len(set(names)) > 1 else {},
        )
        for pair, axis in enumerate(axes)
    ]


def _read_columns(table: Grid, top: int, options: ReadOptions, unit: str) -> Part:
    """One curve in each column: the table is turned, and its header rows become columns."""
    short = np.flatnonzero(table.widths[top:] < table.width) + top
    short = short[table.is_number[short].sum(axis=1) > (table.width == 2)]
    if len(short):
        raise InputError(
            f"{table.name}, line {table.lines[short[0]]} has {table.widths[short[0]]:,} cells "
            f"where others have {table.width:,}. The file may be cut short, or a cell may hold "
            "the separator. Correct or remove that line."
        )
    body = table.rows(slice(top, None))
    if table.width == 1:
        return read_rows(body.transposed(), None, replace(options, label_column="none"), unit)
    first = axis_column(table, top) or 0
    header = table.column(first).tolist()
    titles = table.row(top - 1) if top else [""] * table.width
    measured = body.numeric_columns | (np.arange(table.width) > first) & ~body.is_word.any(axis=0)
    for column, title in enumerate(titles):
        is_axis = (
            column < 3 and is_named(title, words.AXIS) and is_ordered(body.numbers[:, column].real)
        )
        extra = is_axis or is_named(title, words.SUMMARY) or title in options.ignore
        measured[column] &= column > first and not extra
    if not measured.any():
        raise InputError(f"{table.name} has an axis but no values. Export it again.")
    unit = next(filter(None, map(words.unit_in, header[:top])), unit)
    if top and not words.names_a_role(header[0]):
        header[0] = "id"
    # What an instrument writes above a lone curve is about the measurement, not the sample.
    start = top if measured.sum() == 1 and not any(map(words.names_a_role, header[1:top])) else 0
    numbers = _joined_complex(table, titles, measured)
    turned = replace(table, numbers=numbers).rows(slice(start, None)).columns(measured).transposed()
    turned = replace(turned, lines=np.flatnonzero(measured) + 1)
    declared = dict.fromkeys(range(top - start), "meta")
    part = read_rows(turned, header[start:], options, unit, declared)
    left_out = [
        t or f"column {c + 1}" for c, t in enumerate(titles) if not measured[c] and c != first
    ]
    left_out = [title for title in left_out if not words.IMAGINARY.search(title)]
    return part.noted(f"Not read as curves: {listed(left_out)}.") if left_out else part


def _joined_complex(table: Grid, titles: list[str], measured: np.ndarray) -> np.ndarray:
    """The numbers, with each imaginary column added to its real one and no longer `measured`."""
    real = [c for c, title in enumerate(titles) if words.REAL.search(title)]
    imaginary = [c for c, title in enumerate(titles) if words.IMAGINARY.search(title)]
    if not imaginary or len(real) != len(imaginary):
        return table.numbers
    numbers = table.numbers.astype(complex)
    numbers[:, real] += 1j * numbers[:, imaginary]
    measured[imaginary] = False
    return numbers
