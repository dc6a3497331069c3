"""A table with one curve in each column."""

import re
from dataclasses import replace

import numpy as np

from gclass.errors import InputError, Remedy
from gclass.io import vocabulary as words
from gclass.io.options import ReadOptions
from gclass.io.tables.axes import Axis, is_ordered, is_steady
from gclass.io.tables.channels import choose_channel
from gclass.io.tables.layout import AXIS_COLUMNS, axis_column
from gclass.io.tables.part import Part, make_part
from gclass.io.tables.wide import read_rows
from gclass.io.text.grid import Grid, as_slice
from gclass.io.vocabulary import is_named
from gclass.notes import Kind, Note, remark
from gclass.types import Bools, Floats, Strings
from gclass.words import counted, distinct, listed

# A sample may be called "reflection 3", so only a bare quantity counts.
_QUANTITY = re.compile(rf"(?i)\W*(?:{words.RATIO.pattern}|% ?[tr]|t%)\W*(?:[(\[].*)?")
_VALUE_UNIT = re.compile(r"\b(?:counts|cts|cps|a\.u|arb)\b|^%$", re.IGNORECASE)
_IN_BRACKETS = re.compile(r"|[(\[].*[)\]]")


def without_further_axes(table: Grid, unit: str) -> tuple[Grid, str]:
    """Of a point's number, its places on other axes and one value, the last place and the value."""
    if not 3 <= table.width <= 5 or len(table) < 16 or not table.is_number.all():
        return table, unit
    steps = np.diff(table.numbers.real, axis=0)
    steady = np.array([is_steady(column) for column in table.numbers.real.T])
    *others, axis = np.flatnonzero(steady) if steady.any() else [0]
    counts = table.numbers[0, 0] in (0, 1) and (steps[:, 0] == 1).all()
    if not counts or not others or len(others) != table.width - 2:
        return table, unit
    # TopSpin gives Hz and then ppm, whose ratio is the spectrometer's frequency in MHz.
    ratio = steps[:, others[-1]] / steps[:, axis]
    if len(others) == 2 and 10 < ratio.min() > 0.9 * ratio.max():
        unit = unit or "ppm"
    kept = np.array([axis, steady.argmin()])
    numbers, codes = table.numbers[:, kept], table.codes[:, kept]
    return replace(table, numbers=numbers, codes=codes, widths=np.full(len(table), 2)), unit


def read_pairs(table: Grid, top: int, options: ReadOptions) -> list[Part] | None:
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
    titles = [
        {re.sub(r"[\W\d_]+", " ", name).strip() for name in table.row(row)[::2]}
        for row in range(top)
    ]
    repeated_title = any(len(names) == 1 and is_named(min(names), words.AXIS) for names in titles)
    rising = all(is_ordered(numbers[:, c].real) for c in range(1, table.width, 2))
    # Columns that end two by two can only be pairs.
    present = np.isfinite(numbers)
    ragged = len(set(map(len, axes))) > 1 and (present[:, ::2] == present[:, 1::2]).all()
    if not (repeated_title or (ragged and not rising)) and (
        rising or high - low < 0.5 * np.ptp(axes[0])
    ):
        return None
    _refuse_words(table, top)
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
            ordinate=_ordinate(table.text(slice(top), [2 * pair + 1])),
            columns={"id": names[pair : pair + 1]} if len(set(names)) > 1 else {},
        )
        for pair, axis in enumerate(axes)
    ]


def read_columns(table: Grid, top: int, options: ReadOptions, unit: str) -> Part:
    """The table is turned, so that its header rows describe the curves as columns would."""
    if table.widths[top:].max() == table.width - 1 and table.width <= AXIS_COLUMNS + 2:
        # Avantes names a column that it leaves out. Its row of units shows that it is the last.
        is_last = top > 1 and table.widths[top - 1] < table.width
        table = table.columns(np.arange(table.width) < table.width - is_last)
    _check_widths(table, top)
    first = axis_column(table, top) or 0
    if table.width == 1 or (first == 0 and _is_a_curve_too(table, top)):
        return _read_without_axis(table, top, options, unit)
    unit = next(filter(None, map(words.unit_in, table.text(slice(top), first).tolist())), unit)
    headings = table.text(slice(top), slice(None))
    table, top = _without_units(table, top, first)
    table, notes = _calibrated(table, top, first)
    titles = table.row(top - 1) if top else [""] * table.width
    called = np.array([title or f"column {c + 1}" for c, title in enumerate(titles)])
    measured = _curve_columns(table.rows(slice(top, None)), titles, first, options)
    left_out = [str(called[c]) for c in np.flatnonzero(~measured) if c != first]
    table = replace(table, numbers=_joined_complex(table, titles, measured))
    if not measured.any():
        raise InputError(f"{table.name} has an axis but no values. Export it again.")
    axis = table.numbers[top:, first].real
    _refuse_words_at_ends(table, top, axis, measured)
    channels = None
    if table.numeric_columns[first] and not np.iscomplexobj(table.numbers):
        values = table.numbers[top:, as_slice(measured)]
        offered = called[measured].tolist()
        kept, channels = choose_channel(table.name, offered, axis, values, options)
        measured[measured] = kept
    if channels and channels.is_made:
        others = [name for name in channels.names if name != channels.chosen]
        text = f"The spectrum is the column {channels.chosen!r}, not {listed(others, 12)}."
        notes.append(remark(text, Remedy("channel", (), "To read another")))
    names = table.text(slice(top), first).tolist()
    names_axis = any(is_named(name, words.AXIS) for name in names[:1])
    if top and not words.names_a_role(names[0]):
        # Names shared by four or more curves are classes sooner than replicates.
        heads = table.text(0, measured).tolist()
        names[0] = "id" if 4 * len(set(heads)) > len(heads) else "heading"
    # Above a lone curve stands its quantity or an instrument's setting, unless it is like S17.
    may_be_id = top == 1 and names_axis and channels is None
    is_id = may_be_id and re.fullmatch(r"[A-Za-z][\w-]*\d", titles[measured.argmax()])
    if measured.sum() == 1 and not is_id and not any(map(words.names_a_role, names[1:])):
        table, top, names = table.rows(slice(top, None)), 0, []
    turned = replace(table.columns(measured).transposed(), lines=np.flatnonzero(measured) + 1)
    if (
        np.isfinite(axis).all()
        and not table.is_word[top:, as_slice(measured)].any()
        and not Axis(np.arange(len(axis)), axis).is_scattered
    ):
        # The usual case needs no name for each point, which a folder of long curves would feel.
        named = distinct([name or f"row {row + 1}" for row, name in enumerate(names)])
        columns = {name: turned.column(row) for row, name in enumerate(named)}
        part = make_part(
            table.name, turned.numbers[:, top:], options, axis=axis, unit=unit, columns=columns
        )
    else:
        header = [*names, *table.text(slice(top, None), first).tolist()]
        part = read_rows(turned, header, options, unit, dict.fromkeys(range(top), "meta"))
    # A column that the user set aside still takes its number.
    saved = measured | (np.isin(titles, options.ignore) & (np.arange(len(titles)) > first))
    part = replace(part.listing(rows=np.cumsum(saved)[measured]), channels=channels).noted(*notes)
    part = replace(part, ordinate=_ordinate(headings[:, measured]))
    note = Note(Kind.NOT_A_FEATURE, left_out, f"Not read as curves: {listed(left_out)}.")
    return part.noted(note) if left_out else part


def _ordinate(headings: Strings) -> str:
    """What the values measure, if a row of their headings is one bare quantity throughout."""
    alike = (row[0] for row in headings.tolist() if len(set(row)) == 1)
    quantity = next(filter(_QUANTITY.fullmatch, alike), "")
    return words.ordinate_in(quantity.replace("T%", "%T"))


def _without_units(table: Grid, top: int, first: int) -> tuple[Grid, int]:
    """Below the names, a row that is the same for every curve, or all in brackets, gives units."""
    units = []
    for row in range(1, top):
        corner, *cells = table.row(row)[first:]
        alike = len(set(cells)) == 1 or all(map(_IN_BRACKETS.fullmatch, cells))
        alike |= bool(words.unit_in(corner)) and any(map(_VALUE_UNIT.search, cells))
        units += [row] * (alike and not words.names_a_role(corner))
    if not units:
        return table, top
    return table.rows(np.delete(np.arange(len(table)), units)), top - len(units)


def _calibrated(table: Grid, top: int, first: int) -> tuple[Grid, list[str]]:
    """Without the pixels at either end that have a number, but no place on the axis."""
    placed = np.flatnonzero(table.is_number[top:, first] | table.is_word[top:, first]) + top
    if not first or not len(placed) or not (lost := len(table) - top - np.ptp(placed) - 1):
        return table, []
    note = f"Left out {counted(int(lost), 'pixel', 'pixels')} outside the calibrated axis."
    return table.rows(np.r_[:top, placed[0] : placed[-1] + 1]), [note]


def _is_a_curve_too(table: Grid, top: int) -> bool:
    """Whether the first column holds neither names nor an axis."""
    values = table.numbers[top:, 0].real
    corner = table.text(0, [0])[0] if top else ""
    named = is_named(corner, words.AXIS, words.FEATURE, words.ID, words.SAMPLE)
    return not (named or table.is_word[top:, 0].any() or is_ordered(values[np.isfinite(values)]))


def _read_without_axis(table: Grid, top: int, options: ReadOptions, unit: str) -> Part:
    _refuse_words(table, top)
    measured = np.ones(table.width, bool)
    numbers = _joined_complex(table, table.row(top - 1) if top else [], measured)
    turned = replace(table, numbers=numbers).columns(measured).transposed()
    columns = {f"row {row + 1}": turned.column(row) for row in range(top * (len(turned) > 1))}
    return make_part(table.name, turned.numbers[:, top:], options, unit=unit, columns=columns)


def _refuse_words(table: Grid, top: int) -> None:
    lines = table.lines[top:][table.is_word[top:].any(axis=1)]
    if len(lines):
        raise InputError(f"{table.name}, line {lines[0]} has a word among the values. Correct it.")


def _refuse_words_at_ends(table: Grid, top: int, axis: Floats, measured: Bools) -> None:
    """A word at a place on the axis is a spoilt value, and would pass for a detail like a class."""
    for end, inner in ((0, slice(4)), (len(axis) - 1, slice(-4, None))):
        spoilt = table.is_word[top + end] & measured
        if spoilt.any() and 2 * spoilt.sum() <= measured.sum() + 1 and is_steady(axis[inner]):
            cell = str(table.text(top + end, spoilt)[0])
            raise InputError(
                f"{table.name}, line {table.lines[top + end]}: {cell!r} is not a number. "
                "Correct the cell, or leave it empty."
            )


def _check_widths(table: Grid, top: int) -> None:
    short = np.flatnonzero(table.widths[top:] < table.width) + top
    short = short[table.is_number[short].sum(axis=1) > (table.width == 2)]
    if len(short):
        raise InputError(
            f"{table.name}, line {table.lines[short[0]]} has {table.widths[short[0]]:,} cells "
            f"where others have {table.width:,}. The file may be cut short, or a cell may hold "
            "the separator. Correct or remove that line."
        )


def _curve_columns(body: Grid, titles: list[str], first: int, options: ReadOptions) -> Bools:
    """The columns of numbers after the axis, less a second axis and any means or errors."""
    measured = body.numeric_columns | ~body.is_word.any(axis=0)
    for column, title in enumerate(titles):
        named_axis = column < AXIS_COLUMNS and is_named(title, words.AXIS)
        is_axis = named_axis and is_ordered(body.numbers[body.is_number[:, column], column].real)
        extra = is_axis or is_named(title, words.SUMMARY) or title in options.ignore
        measured[column] &= column > first and not extra
    # Beside samples, a retention time or a gene's length describes the feature.
    samples = measured.copy()
    for column in {*range(min(12, len(titles))), *range(max(len(titles) - 12, 0), len(titles))}:
        samples[column] &= not is_named(titles[column], words.ANNOTATION)
    return samples if samples.any() else measured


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
