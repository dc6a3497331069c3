"""A grid of cells read as curves, in whichever layout it has."""

import re
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from gclass.errors import InputError, Remedy
from gclass.io import vocabulary as words
from gclass.io.options import ReadOptions
from gclass.io.tables.bounds import find_bounds
from gclass.io.tables.column_order import with_axes_first
from gclass.io.tables.columns import read_columns, read_pairs, without_further_axes
from gclass.io.tables.layout import choose_layout
from gclass.io.tables.long import read_long
from gclass.io.tables.near_field import read_near_field
from gclass.io.tables.part import Part
from gclass.io.tables.positions import with_positions
from gclass.io.tables.stacked import section_titles, split_stacked
from gclass.io.tables.stated_axis import read_stated_axis
from gclass.io.tables.wide import read_rows
from gclass.io.text.grid import Grid
from gclass.io.vocabulary import is_named

_ORDINATE_LINE = re.compile(r"y\D?units?|%T$", re.IGNORECASE)
_SECOND_ORDINATE_LINE = re.compile(r"y2.?units?", re.IGNORECASE)
_ORANGE_TYPE = re.compile(r"c|continuous|d|discrete|s|string|text|t|time|n|numeric")
_ORANGE_FLAG = re.compile(r"(?:(?:class|c|meta|m|ignore|i|weight|w|\S+=\S*)(?: |$))*")
_ORANGE_PREFIX = re.compile(r"([cmi]?)([CDST]?)(?<=.)#(\D.*|\d+\.\d+)")


def read_table(grid: Grid, options: ReadOptions) -> list[Part]:
    """The table's curves: one part, or one for each curve when their axes differ."""
    if parts := read_stated_axis(grid, options) or _read_stacked(grid, options):
        return [replace(part, layout="columns") for part in parts]
    return _read_one(grid, options)


def _read_stacked(grid: Grid, options: ReadOptions) -> list[Part]:
    """The curves of tables that stand one below the other, if each has an axis down its side."""
    sections = split_stacked(grid) if options.layout in (None, "columns") else []
    parts = []
    for section, title in zip_longest(sections, section_titles(sections)):
        found = _read_one(section, options)
        if found[0].layout != "columns":
            return []
        parts += [p.with_column("id", title) if title and len(p) == 1 else p for p in found]
    return parts


def _read_one(grid: Grid, options: ReadOptions) -> list[Part]:
    grid, declared = _without_orange_rows(grid)
    bounds = find_bounds(grid, True if declared is not None else options.header)
    table, top = _with_row_names(bounds.grid, bounds.top), bounds.top
    if top and (found := read_near_field(table, top, options)):
        return [replace(part, layout="long") for part in found]
    table = with_axes_first(_without_unit_row(table, top), top)
    unit = words.stated_unit(bounds.above)
    if not top and options.layout in (None, "columns"):
        table, unit = without_further_axes(table, unit)
    if not top and bounds.above and is_named(re.split(r"[ (\[]", bounds.above[-1])[0], words.AXIS):
        # Where blanks separate, "Wavelength (nm) Counts" has too many words for a header.
        unit = unit or words.unit_in(bounds.above[-1])
    # JASCO lists a detector's voltage after the spectrum, and an XYE file each value's error.
    has_further = grid.name.lower().endswith(".xye") or any(
        map(_SECOND_ORDINATE_LINE.match, bounds.above)
    )
    if has_further and not top and not options.channel:
        options = replace(options, usual_channel=options.usual_channel or "column 2")
    body = table.rows(slice(top, None))
    header, declared = _without_orange_prefixes(_header(table, top), declared)
    layout = options.layout or ("rows" if declared is not None else None)
    parts = read_pairs(table, top, options) if layout in (None, "columns") else None
    if parts:
        layout = "columns"
    elif layout in (None, "long") and (parts := read_long(body, header, options)):
        layout = "long"
    elif layout == "long":
        raise InputError(
            f"{grid.name} is not a long table, which has a column each for the ID, the axis and "
            "the value.",
            Remedy("layout", ("rows", "columns")),
        )
    elif (layout := layout or choose_layout(table, top, header, options)) == "columns":
        parts = [read_columns(table, top, options, unit)]
    else:
        _check_overhang(table, top)
        # Above a column of names, "Wavelength (nm)" describes the rest of the header.
        corner = header[0] if header and body.is_word[0, 0] else ""
        unit = unit or words.unit_in(corner if is_named(corner, words.AXIS) else "")
        parts = [read_rows(body, header, options, unit, declared, bounds.empty)]
    parts[0] = parts[0].noted(*bounds.notes, first=True)
    parts = with_positions(parts, options)
    stated = words.ordinate_in(" ".join(filter(_ORDINATE_LINE.match, bounds.above)))
    return [replace(part, layout=layout, ordinate=part.ordinate or stated) for part in parts]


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
    units = name.casefold() in ("unit", "units") or (not name and len(set(cells) - {""}) <= 2)
    return table.rows(np.delete(np.arange(len(table)), top)) if units else table


def _check_overhang(table: Grid, top: int) -> None:
    """A row that runs past the header has had its cells shifted."""
    if top and table.widths[top - 1] < table.width:
        overhang = table.is_filled[top:, table.widths[top - 1] :].any(axis=1)
        if overhang.mean() <= 0.5 or table.width - table.widths[top - 1] > 1:
            row = top + overhang.argmax()
            raise InputError(
                f"{table.name}, line {table.lines[row]} has {table.widths[row]:,} cells, but the "
                f"header has {table.widths[top - 1]:,}. Put quotes around cells that hold the "
                "separator.",
                Remedy("separator", (), "If that was misjudged"),
            )
